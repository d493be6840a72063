//! `queries`.

use super::console::{Outcome, done, say, terminal_width};
use crate::export::grid;
use crate::query::saved::{Catalogue, SavedQuery};
use std::io::{self, Write};
use std::path::PathBuf;

pub fn queries(name: Option<&str>, folder: Option<PathBuf>) -> Outcome {
    let catalogue = Catalogue::new(folder);
    if let Some(name) = name {
        return done(describe(&*catalogue.get(name)?, &mut io::stdout()));
    }
    let (mut queries, faults) = catalogue.all();
    for fault in faults {
        say(format_args!("warning: {fault}"));
    }
    queries.sort_by_key(|query| (!query.is_users, query.tags.first().cloned()));
    let row = |query: &SavedQuery| {
        let required: Vec<_> = query
            .parameters
            .iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| parameter.name.as_str())
            .collect();
        vec![query.name.clone(), query.tags.join(", "), required.join(", "), query.summary.clone()]
    };
    let table = grid(
        ["name", "tags", "needs", "summary"].map(String::from),
        queries.iter().map(|query| row(query)),
        terminal_width(),
    );
    done(writeln!(io::stdout(), "{table}"))
}

fn describe(query: &SavedQuery, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}\n", query.name, query.summary)?;
    if let Some(description) = &query.description {
        writeln!(out, "{description}\n")?;
    }
    if !query.parameters.is_empty() {
        let header = ["parameter", "value", "default", "meaning"].map(String::from);
        let rows = query.parameters.iter().map(|parameter| parameter.explanation().into());
        writeln!(out, "{}\n", grid(header, rows, terminal_width()))?;
    }
    let body: Vec<_> = query.text.lines().filter(|line| !line.trim_start().starts_with("#+")).collect();
    writeln!(out, "{}", body.join("\n").trim())
}

//! `show`.

use super::console::{Outcome, done, terminal_width};
use super::inspect::{evaluator, snapshot};
use crate::export::grid;
use crate::ingest::{self, Shown, ShownLink, View};
use crate::model::Id;
use crate::query::collect;
use crate::store::{Snapshot, StoreError};
use crate::term;
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;

pub fn show(store: &Path, id: &str, as_json: bool) -> Outcome {
    let snapshot = snapshot(store)?;
    let view = View::new(snapshot.ledger()?, &snapshot.manifest.settings)?;
    let work = match ingest::find_work(view.ledger, id, &view.settings.base) {
        Ok(work) => work,
        Err(error) => return show_other(&snapshot, &view, id, as_json).unwrap_or_else(|| Err(error.into())),
    };
    let shown = ingest::show(&view, &work)?;
    let links = links_of(&view, &work)?;
    if as_json {
        let mut all = json!(shown);
        all["links"] = json!(links);
        return done(writeln!(io::stdout(), "{all:#}"));
    }
    let Shown { iri, records, fields, edited } = shown;
    let edits = if edited.is_empty() {
        String::new()
    } else {
        format!("\nIn the graph, your edits change: {}.", edited.join(", "))
    };
    let sources = records.iter().map(|record| {
        [Some(record.format), Some(&record.id), record.version.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    });
    let disputed: Vec<_> = fields.iter().filter(|field| field.disputed).map(|field| field.name).collect();
    let rows = fields.iter().map(|field| {
        let name = format!("{}{}", field.name, if field.disputed { " *" } else { "" });
        [name]
            .into_iter()
            .chain([&field.merged].into_iter().chain(&field.said).map(|text| text.clone().unwrap_or_default()))
            .collect()
    });
    let table = grid([String::new(), "merged".into()].into_iter().chain(sources), rows, terminal_width());
    let verdict = if disputed.is_empty() {
        String::new()
    } else {
        format!("\n* The sources disagree on: {}.", disputed.join(", "))
    };
    done(writeln!(io::stdout(), "{iri}\n{table}{verdict}{edits}{}", table_of_links(links)))
}

fn links_of(view: &View<'_>, id: &Id) -> Result<Vec<ShownLink>, StoreError> {
    ingest::links_of(view, &ingest::guesses_in_force(view.ledger)?, id)
}

fn table_of_links(links: Vec<ShownLink>) -> String {
    if links.is_empty() {
        return String::new();
    }
    let rows = links.into_iter().map(|link| vec![link.action.to_owned(), link.subject, link.object, link.evidence]);
    let table = grid(["action", "subject", "object", "evidence"].map(String::from), rows, terminal_width());
    format!("\nLinked, and stated by no record:\n{table}")
}

/// The triples of a person, venue or organisation, by any of its identifiers. `None` if there are none.
fn show_other(snapshot: &Snapshot, view: &View<'_>, id: &str, as_json: bool) -> Option<Outcome> {
    let evaluator = evaluator(snapshot);
    let iri = crate::query::resolve(&evaluator, id, &snapshot.manifest.settings.base).ok()??;
    let query = "SELECT ?property ?value { ?iri op:nameKey ?key ; ?property ?value } ORDER BY ?property ?value";
    let rows = collect(evaluator.run(query, &[("iri", &[iri.clone().into()])]).ok()?)
        .ok()
        .filter(|found| !found.rows.is_empty())?
        .rows;
    let cell = |value| crate::vocab::abbreviate(&term::text(value)).unwrap_or_else(|| term::text(value).into_owned());
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().flatten().map(cell).collect()).collect();
    let readings = Id::candidates(iri.as_str(), &view.settings.base);
    let links = match readings.first().map(|id| links_of(view, id)).transpose() {
        Ok(links) => links.unwrap_or_default(),
        Err(error) => return Some(Err(error.into())),
    };
    Some(done(if as_json {
        writeln!(io::stdout(), "{:#}", json!({ "iri": iri.as_str(), "properties": rows, "links": links }))
    } else {
        writeln!(
            io::stdout(),
            "{}\n{}{}",
            iri.as_str(),
            grid(["property", "value"].map(String::from), rows, terminal_width()),
            table_of_links(links)
        )
    }))
}

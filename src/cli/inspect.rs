//! Reading a store within the command's own process: `dump`, and what other commands share.

use super::console::{Outcome, done, note_default_base, say};
use super::progress::Progress;
use crate::export::write_graph;
use crate::query::{Data, Evaluator, Options, collect};
use crate::store::{Folder, Snapshot};
use crate::{ingest, term};
use indicatif::HumanCount;
use oxigraph::io::RdfFormat;
use std::io::{self, BufWriter};
use std::path::Path;

pub fn snapshot(store: &Path) -> anyhow::Result<Snapshot> {
    Ok(ingest::open_reader(&Folder::open(store)?, &Progress::new())?.snapshot()?)
}

pub fn dump(store: &Path, format: RdfFormat) -> Outcome {
    let Snapshot { generation, manifest, .. } = snapshot(store)?;
    note_default_base(&manifest.settings, "`offprint rebuild --base-iri IRI` chooses another");
    done(write_graph(&generation, format, BufWriter::with_capacity(1 << 16, io::stdout().lock())))
}

pub fn evaluator(snapshot: &Snapshot) -> Evaluator {
    Evaluator::new(Data::Generation(snapshot.generation.clone()), Options::default(), None)
}

/// The counts that links and corrections change.
pub struct Sizes(Vec<(&'static str, u64)>);

impl Sizes {
    pub fn of(snapshot: &Snapshot) -> anyhow::Result<Self> {
        let evaluator = evaluator(snapshot);
        let mut sizes = vec![("works", snapshot.manifest.works)];
        for (name, pattern) in [
            ("people", "?it a dblp:Creator"),
            ("signatures of people with an identifier", "?it dblp:signatureCreator [ a dblp:Person ]"),
            ("venues", "?it a dblp:Stream"),
            ("funders", "?it a op:Funder"),
            ("institutions", "?it a op:Institution"),
            ("works with an institution", "?it a dblp:Publication FILTER EXISTS { ?it op:institution ?any }"),
            ("citations of held works", "?it cito:cites [ a dblp:Publication ]"),
            ("preprints tied to their article", "?it op:preprintOf ?any"),
            ("errata tied to their paper", "?it cito:corrects ?any"),
        ] {
            sizes.push((name, number(&evaluator, &format!("SELECT (COUNT(*) AS ?count) {{ {pattern} }}"))?));
        }
        Ok(Self(sizes))
    }

    pub fn say_changes(&self, now: &Self) {
        for ((name, old), (_, new)) in self.0.iter().zip(&now.0).filter(|(old, new)| old != new) {
            say(format_args!("  {name}: {} before, {} now", HumanCount(*old), HumanCount(*new)));
        }
    }
}

/// How many things match a pattern about `?it`.
pub fn count(evaluator: &Evaluator, pattern: &str) -> anyhow::Result<u64> {
    number(evaluator, &format!("SELECT (COUNT(DISTINCT ?it) AS ?count) {{ ?it {pattern} }}"))
}

fn number(evaluator: &Evaluator, query: &str) -> anyhow::Result<u64> {
    let rows = collect(evaluator.run(query, &[])?)?.rows;
    Ok(rows.iter().flatten().flatten().find_map(term::number).unwrap_or_default() as u64)
}

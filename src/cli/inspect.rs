//! Reading a store within the command's own process: `dump`, and what other commands share.

use super::console::{Outcome, done, note_default_base};
use super::progress::Progress;
use crate::export::write_graph;
use crate::query::{Data, Evaluator, Options, collect};
use crate::store::{Folder, Snapshot};
use crate::{ingest, term};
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

/// How many things match a pattern about `?it`.
pub fn count(evaluator: &Evaluator, pattern: &str) -> anyhow::Result<u64> {
    let rows =
        collect(evaluator.run(&format!("SELECT (COUNT(DISTINCT ?it) AS ?count) {{ ?it {pattern} }}"), &[])?)?.rows;
    Ok(rows.iter().flatten().flatten().find_map(term::number).unwrap_or_default() as u64)
}

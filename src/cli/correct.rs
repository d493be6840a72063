//! `correct`.

use super::console::{Outcome, counted, done, say};
use super::inspect::{self, snapshot};
use super::progress::Progress;
use crate::identity::{Correction, Corrections};
use crate::ingest::{self, CorrectionsError, View};
use crate::store::{Folder, Generation, Snapshot, StoreError};
use anyhow::anyhow;
use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

pub fn read(path: &Path, encoding: Option<&'static Encoding>, base: &str) -> anyhow::Result<Vec<(u64, Correction)>> {
    let name = path.display();
    let file: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| anyhow!("cannot read {name}: {error}"))?)
    };
    ingest::read_corrections(file, encoding, base).map_err(|error| refusal(path, &error))
}

fn refusal(path: &Path, error: &CorrectionsError) -> anyhow::Error {
    match error {
        CorrectionsError::Rows(_) => {
            anyhow!("{} has rows that cannot be applied, so nothing changed:\n{error}", path.display())
        }
        other => anyhow!("{}: {other}", path.display()),
    }
}

pub fn warn_of_unmatched(
    view: &View<'_>,
    generation: &Generation,
    rows: &[(u64, Correction)],
) -> Result<(), StoreError> {
    for (line, absence) in generation.read_index(|index| ingest::unmatched(view, index, rows))?? {
        say(format_args!("warning: line {line}: {absence}; the row is kept, and applies once that changes"));
    }
    Ok(())
}

/// Without a file, writes the current set.
pub fn correct(store: &Path, file: Option<&Path>, encoding: Option<&'static Encoding>) -> Outcome {
    let before = snapshot(store)?;
    let (held, base) = (before.ledger()?.corrections()?, &before.manifest.settings.base);
    let Some(file) = file else { return done(ingest::write_corrections(&held, base, io::stdout().lock())) };
    let rows = read(file, encoding, base)?;
    ingest::check_against(before.ledger()?, &rows)?.map_err(|error| refusal(file, &error))?;
    let wanted: Corrections = rows.iter().map(|(_, row)| row.clone()).collect();
    let (added, undone) =
        (wanted.rows().difference(held.rows()).count(), held.rows().difference(wanted.rows()).count());
    let (total, sizes_before) = (wanted.rows().len(), sizes(&before)?);
    drop(before);
    ingest::correct(&Folder::open(store)?, wanted, &Progress::new())?;

    let after = snapshot(store)?;
    let view = View::new(after.ledger()?, &after.manifest.settings)?;
    warn_of_unmatched(&view, &after.generation, &rows)?;
    say(format_args!(
        "The store has {}: {added} new, {undone} undone, {} as before.",
        counted(total, "correction"),
        total - added
    ));
    for ((name, old), (_, new)) in sizes_before.into_iter().zip(sizes(&after)?).filter(|(old, new)| old != new) {
        say(format_args!("  {name}: {} before, {} now", indicatif::HumanCount(old), indicatif::HumanCount(new)));
    }
    Ok(ExitCode::SUCCESS)
}

fn sizes(snapshot: &Snapshot) -> anyhow::Result<Vec<(&'static str, u64)>> {
    let evaluator = inspect::evaluator(snapshot);
    let patterns = [
        ("people", "a dblp:Creator"),
        ("signatures of people with an identifier", "dblp:signatureCreator [ a dblp:Person ]"),
        ("venues", "a dblp:Stream"),
        ("funders", "a op:Funder"),
        ("institutions", "a op:Institution"),
        ("works with an institution", "a dblp:Publication ; op:institution ?any"),
    ];
    patterns.into_iter().map(|(name, pattern)| Ok((name, inspect::count(&evaluator, pattern)?))).collect()
}

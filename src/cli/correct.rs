//! `correct`.

use super::arguments::CorrectArguments;
use super::console::{Outcome, counted, done, say};
use super::inspect::{Sizes, snapshot};
use super::listing::write_csv;
use super::progress::Progress;
use crate::identity::{Correction, Corrections};
use crate::ingest::{self, CaughtText, CorrectionsError, HELD, View};
use crate::store::{Folder, Generation, Ledger, StoreError};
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
pub fn correct(store: &Path, arguments: &CorrectArguments) -> Outcome {
    let before = snapshot(store)?;
    let base = &before.manifest.settings.base;
    let Some(file) = &arguments.file else {
        return done(ingest::write_corrections(&before.ledger()?.own_corrections()?, &[], base, io::stdout().lock()));
    };
    let rows = read(file, arguments.encoding, base)?;
    let mut tally = String::new();
    let mut revise = |ledger: Ledger<'_>| -> anyhow::Result<Corrections> {
        let held = ledger.own_corrections()?;
        let kept = held.rows().iter().filter(|_| arguments.add).map(|row| (HELD, row.clone()));
        let all: Vec<_> = kept.chain(rows.iter().cloned()).collect();
        ingest::check_against(ledger, &all)?.map_err(|error| refusal(file, &error))?;
        let wanted: Corrections = all.into_iter().map(|(_, row)| row).collect();
        let (total, added) = (wanted.rows().len(), wanted.beyond(&held).count());
        let undone = held.beyond(&wanted).count();
        tally = format!("{}: {added} new, {undone} undone, {} as before", counted(total, "correction"), total - added);
        Ok(wanted)
    };
    if arguments.dry_run {
        revise(before.ledger()?)?;
        say(format_args!("Nothing is changed. The store would have {tally}."));
        return done(write_catches(&before.generation, &rows, base));
    }
    let sizes_before = Sizes::of(&before)?;
    drop(before);
    ingest::correct(&Folder::open(store)?, revise, &Progress::new())?;

    let after = snapshot(store)?;
    let view = View::new(after.ledger()?, &after.manifest.settings)?;
    warn_of_unmatched(&view, &after.generation, &rows)?;
    say(format_args!("The store has {tally}."));
    sizes_before.say_changes(&Sizes::of(&after)?);
    Ok(ExitCode::SUCCESS)
}

fn write_catches(generation: &Generation, rows: &[(u64, Correction)], base: &str) -> anyhow::Result<()> {
    let mut caught = generation.read_index(|index| ingest::catches(index, rows))?;
    let mut lines = Vec::new();
    for (line, row) in rows {
        let mut catches = caught.remove(line).unwrap_or_default();
        catches.sort_by(|a, b| (b.signatures, &a.text).cmp(&(a.signatures, &b.text)));
        for CaughtText { text, signatures } in catches {
            let cells =
                [line.to_string(), row.subject_text(base), row.object().iri(base), text, signatures.to_string()];
            lines.push(cells.into());
        }
    }
    write_csv(&["line", "subject", "object", "catches", "signatures"], lines)
}

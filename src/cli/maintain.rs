//! `remove`, `enrich`, `verify`, `rebuild` and `backup`.

use super::arguments::RemoteArguments;
use super::console::{Outcome, counted, done, say};
use super::progress::Progress;
use crate::ingest::{self, Discard, Discrepancy, IndexHealth, Observer, Phase, Shape, Verdict};
use crate::query::{self, Options};
use crate::store::{Folder, Manifest};
use anyhow::{anyhow, bail};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

fn say_holdings(what: &str, manifest: &Manifest) -> Outcome {
    say(format_args!(
        "{what} The store holds {} in {}.",
        counted(manifest.works, "work"),
        counted(manifest.triples, "triple")
    ));
    Ok(ExitCode::SUCCESS)
}

pub fn remove(store: &Path, ids: &[String]) -> Outcome {
    let (records, manifest) = ingest::remove(&Folder::open(store)?, ids, &Progress::new())?;
    say_holdings(&format!("Removed {}.", counted(records, "record")), &manifest)
}

pub fn rebuild(store: &Path, shape: Shape, discard: Discard) -> Outcome {
    let manifest = ingest::rebuild(&Folder::open(store)?, shape, discard, &Progress::new())?;
    say_holdings("Rebuilt.", &manifest)
}

pub fn backup(store: &Path, target: &Path) -> Outcome {
    Folder::open(store)?.backup(target, &|| Progress::new().phase(Phase::Waiting, None))?;
    say(format_args!("Copied the store to {}, where every checksum holds.", target.display()));
    Ok(ExitCode::SUCCESS)
}

pub fn verify(store: &Path) -> Outcome {
    let verdict = ingest::verify(&Folder::open(store)?, &Progress::new())?;
    match verdict {
        Verdict::Sound { triples, index, text } => {
            for (name, health) in [("read index", index), ("text index", text)] {
                match health {
                    IndexHealth::Sound => {}
                    IndexHealth::Mended => {
                        say(format_args!("The {name} was missing or damaged, and has been built again."))
                    }
                    IndexHealth::Damaged => bail!(
                        "the {name} is damaged, and cannot be written here; the rest is sound, and `offprint backup` makes a whole copy"
                    ),
                }
            }
            say(format_args!(
                "Every checksum holds, and the graph's {} are exactly what the records and edits give.",
                counted(triples, "triple")
            ));
        }
        Verdict::Uncompared => say(
            "Every checksum holds. The graph is an older release's, and is compared with the records only where it can be upgraded.",
        ),
        Verdict::Wrong(discrepancy) => return Err(explain(discrepancy)),
    }
    Ok(ExitCode::SUCCESS)
}

fn explain(Discrepancy { missing, surplus, examples, damage }: Discrepancy) -> anyhow::Error {
    for (is_missing, triple) in &examples {
        say(format_args!("{}: {triple}", if *is_missing { "missing" } else { "surplus" }));
    }
    match damage {
        Some(damage) => damage.into(),
        None if examples.is_empty() => {
            anyhow!("the store is damaged (its graph and its read index disagree); `offprint rebuild` mends it")
        }
        None => anyhow!(
            "the graph lacks {} and has {surplus} too many; `offprint rebuild` mends it",
            counted(missing, "triple")
        ),
    }
}

pub fn enrich(store: &Path, remote: RemoteArguments, again: bool, report: Option<&Path>) -> Outcome {
    let mut out: Box<dyn Write> = match report {
        Some(path) => {
            Box::new(File::create(path).map_err(|error| anyhow!("cannot write {}: {error}", path.display()))?)
        }
        None => Box::new(io::stdout()),
    };
    let options = Options { remote: remote.into(), ..Options::default() };
    let progress = Progress::new();
    let done_now = ingest::enrich(&Folder::open(store)?, again, &progress, |generation, dois| {
        query::ask_dblp(generation, &options, dois, |warning| progress.tell(&format!("warning: {warning}")))
    })?;
    drop(progress);
    let written = done_now.unknown.iter().try_for_each(|doi| writeln!(out, "{doi}"));
    say(format_args!(
        "Asked dblp about {}: it knew {}, and did not know {}.",
        counted(done_now.asked, "DOI"),
        done_now.found,
        done_now.asked - done_now.found
    ));
    if done_now.skipped > 0 {
        say(format_args!(
            "Passed over {} of earlier runs; --again asks about them too.",
            counted(done_now.skipped, "DOI")
        ));
    }
    if done_now.without_doi > 0 {
        say(format_args!("Could not ask about {} without a DOI.", counted(done_now.without_doi, "work")));
    }
    done(written)
}

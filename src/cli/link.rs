//! `link`.

use super::console::{Outcome, SOME_REJECTED, counted, done, say};
use super::inspect::{Sizes, snapshot};
use super::progress::Progress;
use crate::ingest::{self, Linked};
use crate::matching::Matcher;
use crate::model::Scheme;
use crate::store::{Folder, Ledger};
use indicatif::HumanCount;
use std::io::{self, BufWriter};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

pub fn link(store: &Path) -> Outcome {
    let started = Instant::now();
    let before = Sizes::of(&snapshot(store)?)?;
    let Linked { links, doubtful, has_ror } = ingest::link(&Folder::open(store)?, &Progress::new())?;
    let linked = snapshot(store)?;
    let after = Sizes::of(&linked)?;
    let kinds: Vec<_> = links.iter().map(|(kind, count)| format!("{kind} {}", HumanCount(*count))).collect();
    let kinds = if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
    let total = counted(links.values().sum::<u64>(), "link");
    say(format_args!("The store has {total}{kinds}. Took {:.1} s.", started.elapsed().as_secs_f64()));
    before.say_changes(&after);

    let mut queries = Vec::new();
    for (matcher, name) in Matcher::ALL {
        let left = doubtful.iter().find(|(asked, count)| *asked == matcher && *count > 0);
        queries.extend(left.map(|(_, count)| format!("suggest-{name} {}", HumanCount(*count as u64))));
    }
    if !queries.is_empty() {
        say(format_args!("Left to review with `offprint query`: {}.", queries.join(", ")));
    }
    for set in linked.ledger()?.sets()? {
        if links.contains_key("people") && set.members.iter().any(|member| member.id.scheme() == Scheme::PersonName) {
            say(format_args!(
                "note: the set {} has people known only by name, whose works may now be others'; make it again from its sheet",
                set.name
            ));
        }
    }
    if !has_ror {
        say("note: affiliations were not linked, since ROR is not loaded; run `offprint fetch ror --link`");
    }
    Ok(ExitCode::SUCCESS)
}

/// Links after another command, whose status stands unless linking fails.
pub fn after(status: ExitCode, store: &Path, is_wanted: bool) -> Outcome {
    if is_wanted && [ExitCode::SUCCESS, SOME_REJECTED.into()].contains(&status) {
        link(store)?;
    }
    Ok(status)
}

pub fn note_staleness(store: &Path) {
    // A command that found nothing to load may have left no store.
    if snapshot(store).is_ok_and(|snapshot| snapshot.ledger().and_then(Ledger::has_guesses).unwrap_or_default()) {
        say("note: the links are from before this command; `offprint link` brings them up to date");
    }
}

pub fn undo(store: &Path) -> Outcome {
    let before = Sizes::of(&snapshot(store)?)?;
    let count = ingest::unlink(&Folder::open(store)?, &Progress::new())?;
    say(format_args!("Dropped {}. Your own corrections stay.", counted(count, "link")));
    before.say_changes(&Sizes::of(&snapshot(store)?)?);
    Ok(ExitCode::SUCCESS)
}

pub fn show(store: &Path) -> Outcome {
    let snapshot = snapshot(store)?;
    let ledger = snapshot.ledger()?;
    let (own, guesses) = (ledger.own_corrections()?, ingest::guesses_in_force(ledger)?);
    done(ingest::write_corrections(
        &own,
        &guesses,
        &snapshot.manifest.settings.base,
        BufWriter::new(io::stdout().lock()),
    ))
}

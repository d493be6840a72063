//! What `fetch` says at its end, and its exit status.

use super::console::{FAILED, INTERRUPTED, Outcome, SOME_REJECTED, counted, done, say};
use super::listing::write_listing;
use crate::fetch::{self, Credentials, Fetched, FetchedRegisters, Loaded, Registry, Sources, Standing, TargetState};
use crate::model::{Id, Years};
use indicatif::HumanCount;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Instant;

const GET_A_KEY: &str = "Get a free one at https://openalex.org/settings/api, and put it in OPENALEX_API_KEY.";
/// Of any one kind.
const LINES_SHOWN: usize = 20;
/// From here on, Crossref's faster pool saves time that one notices.
const MANY_WORKS: u64 = 500;

/// `3 DOIs and 1 ORCID`.
pub fn count_kinds<'a>(targets: impl Iterator<Item = &'a Id>) -> String {
    let mut counts = BTreeMap::<_, u64>::new();
    for target in targets {
        *counts.entry((target.scheme(), fetch::kind(target))).or_default() += 1;
    }
    let mut parts: Vec<_> = counts.into_iter().map(|((_, kind), count)| counted(count, kind)).collect();
    let last = parts.pop().unwrap_or_default();
    if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
}

fn say_some(lines: Vec<String>) {
    lines.iter().take(LINES_SHOWN).for_each(say);
    if lines.len() > LINES_SHOWN {
        say(format_args!(
            "And {} more; `offprint fetch --list` shows every target.",
            HumanCount((lines.len() - LINES_SHOWN) as u64)
        ));
    }
}

pub fn of_targets(
    fetched: &Fetched,
    credentials: &Credentials,
    sources: Sources,
    rejects: u64,
    started: Instant,
) -> Outcome {
    say_what_was_found(fetched);
    say(format_args!("{} Took {:.1} s.", changes(&fetched.loaded), started.elapsed().as_secs_f64()));
    let unknown: Vec<_> = fetched.standings.iter().filter(|standing| standing.state == TargetState::Unknown).collect();
    let status = say_what_is_wrong(fetched, &unknown, credentials, rejects)?;
    let has_said_it = fetched.closed[Registry::OpenAlex].is_some() || fetched.standings.iter().any(lacks_key);
    if credentials.openalex_key.is_none() && sources.records[Registry::OpenAlex] && !has_said_it {
        say(format_args!(
            "note: a key for OpenAlex would add lists of over 100 works, and ten times the daily budget. {GET_A_KEY}"
        ));
    }
    let works: u64 = fetched.standings.iter().map(|standing| standing.works).sum();
    if credentials.mailto.is_none() && sources.records[Registry::Crossref] && works >= MANY_WORKS {
        say("note: with your address of mail in OFFPRINT_MAILTO, Crossref allows three times the rate.");
    }
    Ok(status.into())
}

/// Under cron, it says nothing unless something changed or went wrong.
pub fn of_update(fetched: &Fetched, credentials: &Credentials) -> Outcome {
    let Loaded { new_records, changed_records, dropped_records, rejects, .. } = fetched.loaded;
    if new_records + changed_records + dropped_records > 0 || io::stderr().is_terminal() {
        say(changes(&fetched.loaded));
    }
    let is_news = |standing: &&Standing| {
        standing.state == TargetState::Unknown && !fetched.long_unknown.contains(&standing.target)
    };
    let unknown: Vec<_> = fetched.standings.iter().filter(is_news).collect();
    Ok(say_what_is_wrong(fetched, &unknown, credentials, rejects)?.into())
}

fn lacks_key(standing: &Standing) -> bool {
    standing.partial_lists.iter().any(|list| list.for_want_of_key)
}

fn say_what_was_found(fetched: &Fetched) {
    let (works, lists): (Vec<_>, Vec<_>) =
        fetched.standings.iter().partition(|standing| fetch::is_work(&standing.target));
    if !works.is_empty() {
        let found = works.iter().map(|standing| standing.works).sum();
        say(format_args!(
            "Found {} of {}.",
            HumanCount(found),
            count_kinds(works.iter().map(|standing| &standing.target))
        ));
    }
    let mut lines = Vec::new();
    for Standing { target, works, order, .. } in lists {
        let years = if order.years == Years::ALL { String::new() } else { format!(" in {}", order.years) };
        lines.push(format!("Found {} of {}{years}.", counted(*works, "work"), fetch::label(target)));
    }
    say_some(lines);
    let followed = works.iter().filter(|standing| standing.works > 0);
    say_some(
        followed
            .filter_map(|standing| Some(format!("{} was fetched as {}.", standing.target, standing.prime.as_ref()?)))
            .collect(),
    );
    if fetched.strays > 0 {
        say(format_args!(
            "Passed over {} that the institution only funded; its funder DOI fetches those.",
            counted(fetched.strays, "work")
        ));
    }
}

fn changes(loaded: &Loaded) -> String {
    let dropped = match loaded.dropped_records {
        0 => String::new(),
        count => format!(" Dropped {} that OpenAlex has merged or deleted.", counted(count, "record")),
    };
    format!(
        "{}; {} and {} changed.{dropped} The store holds {} in {}.",
        counted(loaded.new_works, "new work"),
        counted(loaded.new_records, "new record"),
        HumanCount(loaded.changed_records),
        counted(loaded.manifest.works, "work"),
        counted(loaded.manifest.triples, "triple")
    )
}

/// Returns the exit status.
fn say_what_is_wrong(
    fetched: &Fetched,
    unknown: &[&Standing],
    credentials: &Credentials,
    rejects: u64,
) -> io::Result<u8> {
    say_unknown(unknown)?;
    let partial = fetched.partial_lists();
    let is_partial = !partial.is_empty();
    say_some(partial.iter().map(|list| format!("warning: {list}.")).collect());
    let faults = fetched.faults();
    let is_unfinished = !faults.is_empty();
    say_some(faults.iter().map(|fault| format!("error: {fault}")).collect());
    let may_want_key = fetched.closed[Registry::OpenAlex].is_some() || fetched.standings.iter().any(lacks_key);
    if credentials.openalex_key.is_none() && may_want_key {
        say(format_args!("With a key, OpenAlex gives whole lists, and ten times the daily budget. {GET_A_KEY}"));
    }
    if is_unfinished || fetched.was_interrupted {
        say("The fetch is not finished. What has come is kept, and the same command goes on from there.");
    }
    Ok(if fetched.was_interrupted {
        INTERRUPTED
    } else if is_unfinished {
        FAILED
    } else if is_partial || !unknown.is_empty() || rejects > 0 {
        SOME_REJECTED
    } else {
        0
    })
}

/// The whole list is data, for a file or the next command.
fn say_unknown(unknown: &[&Standing]) -> io::Result<()> {
    if unknown.is_empty() {
        return Ok(());
    }
    let kinds = count_kinds(unknown.iter().map(|standing| &standing.target));
    if io::stdout().is_terminal() {
        say(format_args!("No source has a work for {kinds}:"));
    } else {
        let first: Vec<_> = unknown.iter().take(LINES_SHOWN).map(|standing| standing.target.as_str()).collect();
        let rest = if unknown.len() > LINES_SHOWN { " and more, all on standard output" } else { "" };
        say(format_args!("No source has a work for {kinds}: {}{rest}", first.join(", ")));
    }
    match unknown.iter().try_for_each(|standing| writeln!(io::stdout(), "{}", standing.target)) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// A table on a terminal, else CSV.
pub fn list(standings: &[Standing], registers: &FetchedRegisters) -> Outcome {
    if standings.is_empty() && registers.is_empty() {
        say("Nothing has been fetched into this store.");
        return Ok(ExitCode::SUCCESS);
    }
    let header = ["target", "kind", "sources", "years", "state", "works", "asOf", "givenBy"];
    let registers = registers.iter().map(|(register, fetched)| {
        let name = fetch::target_name(*register);
        [name, "registry", name, "", "fetched", "", &fetched.on.day(), ""].map(String::from).to_vec()
    });
    let rows = standings.iter().map(listed).chain(registers);
    done(write_listing(&header, rows))
}

fn listed(standing: &Standing) -> Vec<String> {
    let Standing { target, order, state, works, as_of, .. } = standing;
    let sources: Vec<_> =
        order.sources.asked_about(target).map(|registry| registry.to_string().to_lowercase()).collect();
    let givers: Vec<_> = order.given_by.iter().filter(|giver| !giver.is_empty()).cloned().collect();
    let state = match state {
        TargetState::Fetched => "fetched",
        TargetState::Unfinished => "unfinished",
        TargetState::Partial => "partial",
        TargetState::Unknown => "unknown",
    };
    vec![
        target.to_string(),
        fetch::kind(target).into(),
        sources.join(" "),
        order.years.to_string(),
        state.into(),
        works.to_string(),
        as_of.map(|moment| moment.day()).unwrap_or_default(),
        givers.join("; "),
    ]
}

//! `set`, and what `fetch --set` adds to one.

use super::arguments::{FetchArguments, SetArguments};
use super::console::{Outcome, SOME_REJECTED, counted, say, terminal_width};
use super::inspect::snapshot;
use super::progress::Progress;
use super::set_rows::write_rows;
use crate::export::{self, AnswerFormat};
use crate::failure::Cause;
use crate::ingest::{self, View};
use crate::input::{self, MemberRow};
use crate::model::{Id, NamedSet, Scheme, SetMember, Thing, Years};
use crate::query::saved::{Arguments, Catalogue, Paging};
use crate::query::{self, Evaluator, Options};
use crate::sets::{self, Identified, MemberFinder, RowStatus};
use crate::store::Folder;
use anyhow::anyhow;
use encoding_rs::Encoding;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

pub fn set(store: &Path, arguments: &SetArguments) -> Outcome {
    let snapshot = Arc::new(snapshot(store)?);
    let evaluator = Evaluator::of_snapshot(snapshot.clone(), Options::default(), None);
    let base = &snapshot.manifest.settings.base;
    let Some(name) = &arguments.name else { return list(&evaluator, base, "sets", &Arguments::new()) };
    if arguments.members.is_empty() && arguments.search.is_none() {
        if Path::new(name).is_file() && query::find_set(&evaluator, name).is_err() {
            return Err(Cause::Usage.because(format!("a set needs a name, as in `offprint set lab {name}`")).into());
        }
        let name = query::find_set(&evaluator, name)?.name;
        if !arguments.drop {
            return list(&evaluator, base, "set-members", &vec![("set".into(), name)]);
        }
        if snapshot.ledger()?.set(&name)?.is_none() {
            return Err(anyhow!("the set {name} is made of your own triples, which `offprint update` deletes"));
        }
        drop((evaluator, snapshot));
        ingest::revise_set(&Folder::open(store)?, &name, |_| None, &Progress::new())?;
        say(format_args!("Dropped the set {name}."));
        return Ok(ExitCode::SUCCESS);
    }

    let mut rows = Vec::new();
    for (number, argument) in (1..).zip(&arguments.members) {
        rows.extend(read_argument(argument, number, arguments.encoding)?);
    }
    let view = View::new(snapshot.ledger()?, &snapshot.manifest.settings)?;
    let finder = MemberFinder { evaluator: &evaluator, view: &view };
    let matching = arguments.search.as_ref().map_or(Ok(Vec::new()), |words| finder.matching(words))?;
    let outcomes = rows.iter().map(|row| finder.identify(row)).collect::<Result<Vec<_>, _>>()?;
    for warning in &evaluator.notes().warnings {
        say(format_args!("warning: {warning}"));
    }
    let base = base.clone();
    drop(view);
    drop((evaluator, snapshot));

    let given = sets::gathered(name, matching, &rows, &outcomes);
    let is_empty = given.members.is_empty();
    let kept = keep(store, name, |held| match held {
        Some(held) if is_empty && !held.members.is_empty() => held.clone(),
        Some(held) if arguments.add => sets::sum_of(held, given, &outcomes),
        _ => given,
    })?;
    write_rows(&rows, &outcomes, &base)?;
    say_counts(&outcomes);
    if is_empty && !kept.members.is_empty() {
        say("Nothing was found, so the set stays as it was.");
    }
    say_size(&kept);
    let is_whole = !is_empty && outcomes.iter().all(|outcome| outcome.status == RowStatus::Found);
    Ok(if is_whole { ExitCode::SUCCESS } else { SOME_REJECTED.into() })
}

fn list(evaluator: &Evaluator, base: &str, query: &str, arguments: &Arguments) -> Outcome {
    let saved = Catalogue::default().get(query)?;
    let (rows, _) = saved.answer(evaluator, saved.bound(evaluator, base, arguments)?, arguments, Paging::Never)?;
    let format = if io::stdout().is_terminal() {
        AnswerFormat::Table { width: terminal_width() }
    } else {
        AnswerFormat::Spreadsheet { marked: false }
    };
    export::write(rows, format, None, evaluator, &mut io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}

/// The rows of a file, or the one of an identifier or a name.
fn read_argument(argument: &str, number: u64, encoding: Option<&'static Encoding>) -> anyhow::Result<Vec<MemberRow>> {
    let path = Path::new(argument);
    let (name, file): (&str, Box<dyn Read>) = if argument == "-" {
        ("standard input", Box::new(io::stdin()))
    } else if path.is_file() || path.starts_with("/dev") {
        (argument, Box::new(File::open(path).map_err(|error| anyhow!("cannot read {argument}: {error}"))?))
    } else {
        return Ok(vec![typed_row(argument, number)?]);
    };
    let list = input::read_members(name, file, encoding).map_err(|error| anyhow!("cannot read {name}: {error}"))?;
    for note in &list.notes {
        say(format_args!("note: {note}"));
    }
    if list.rows.is_empty() {
        return Err(Cause::Usage.because(format!("{name} has no name and no identifier")).into());
    }
    Ok(list.rows)
}

fn typed_row(argument: &str, number: u64) -> anyhow::Result<MemberRow> {
    let path = Path::new(argument);
    let suffix = path.extension().unwrap_or_default().to_ascii_lowercase();
    let names_file =
        ["csv", "tsv", "txt", "xlsx", "xls", "ods", "bib", "ris", "json"].iter().any(|known| suffix == *known);
    if path.is_dir() || (names_file && Id::doi(argument).is_none()) {
        return Err(Cause::NotFound.because(format!("there is no file {argument}")).into());
    }
    Ok(sets::typed_row(argument, number))
}

fn keep(store: &Path, name: &str, revise: impl FnOnce(Option<&NamedSet>) -> NamedSet) -> anyhow::Result<NamedSet> {
    let mut kept = NamedSet::new(name, Vec::new());
    let note = |held: Option<&NamedSet>| {
        kept = revise(held);
        Some(kept.clone())
    };
    ingest::revise_set(&Folder::open(store)?, name, note, &Progress::new())?;
    Ok(kept)
}

fn say_counts(outcomes: &[Identified]) {
    let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
    let [found, ambiguous, unknown] = [RowStatus::Found, RowStatus::Ambiguous, RowStatus::Unknown].map(count);
    if !outcomes.is_empty() {
        say(format_args!(
            "{}: {found} found, {ambiguous} ambiguous, {unknown} unknown.",
            counted(outcomes.len(), "row")
        ));
    }
    let misnamed = outcomes.iter().filter(|outcome| outcome.has_other_name).count();
    if misnamed > 0 {
        say(format_args!(
            "warning: in {}, the identifier is of somebody with another name; it is the identifier that counts",
            counted(misnamed, "row")
        ));
    }
    if ambiguous > 0 {
        say(
            "No candidate of an ambiguous row is in the set. Give the row the right one's id, or several, and run this again.",
        );
    }
}

fn say_size(set: &NamedSet) {
    let ids: BTreeSet<_> = set.members.iter().map(|member| &member.id).collect();
    say(format_args!("The set {} has {}.", set.name, counted(ids.len(), "member")));
}

/// The members that `fetch` has been given: each person with the years that a sheet gives, or else with `--years`.
pub fn of_targets(targets: BTreeSet<&Id>, arguments: &FetchArguments) -> Vec<SetMember> {
    let mut listed = BTreeMap::<Id, Vec<Years>>::new();
    for path in arguments.targets.iter().filter(|target| Path::new(target).is_file()) {
        // `fetch` has read the file, and has said what is wrong with it.
        let Ok(list) = File::open(path).and_then(|file| input::read_members(path, file, arguments.encoding)) else {
            continue;
        };
        for row in list.rows {
            if let Err(fault) = &row.stays {
                say(format_args!("warning: {}: left out of the set, since {fault}", row.position));
            }
            for id in row.identifiers.iter().filter_map(|text| input::fetchable(text)) {
                listed.entry(id).or_default().extend(row.stays.iter().flatten());
            }
        }
    }
    let mut members = Vec::new();
    for id in targets {
        let asked = arguments.years.filter(|_| id.scheme().thing() != Thing::Work).unwrap_or(Years::ALL);
        let stays = listed.remove(id).unwrap_or_else(|| vec![Years::ALL]);
        let stays = stays.into_iter().map(|stay| if stay == Years::ALL { asked } else { stay });
        let is_funder = id.scheme() == Scheme::FunderDoi;
        members.extend(stays.map(|stay| SetMember { id: id.clone(), is_funder, stay }));
    }
    members
}

/// The status is that of `fetch`.
pub fn add_fetched(store: &Path, name: &str, members: Vec<SetMember>, status: ExitCode) -> Outcome {
    ingest::ensure_store(&Folder::open(store)?, &Progress::new())?;
    let given = NamedSet::new(name, members);
    say_size(&keep(store, name, |held| match held {
        Some(held) => sets::sum_of(held, given, &[]),
        None => given,
    })?);
    Ok(status)
}

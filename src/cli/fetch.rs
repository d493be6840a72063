//! `fetch`: from its arguments to targets.

use super::arguments::FetchArguments;
use super::console::{FAILED, INTERRUPTED, Outcome, SOME_REJECTED, counted, say};
use super::fetch_report::{self, count_kinds};
use super::progress::Progress;
use super::{fetch_registers, link, set};
use crate::failure::{Cause, suggestion};
use crate::fetch::{self, Access, Credentials, Fetcher, Given, MISSING_REFERENCES, PerRegistry, Registry, Sources};
use crate::ingest::Observer;
use crate::input;
use crate::model::{Register, SetMember};
use crate::store::{Folder, StoreError};
use anyhow::anyhow;
use signal_hook::consts::SIGINT;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

const REFERENCES_BY_DEFAULT: usize = 100;
const LONGEST_MAILTO: usize = 120;

fn usage(message: impl ToString) -> anyhow::Error {
    Cause::Usage.because(message).into()
}

pub fn fetch(store: &Path, arguments: &FetchArguments) -> Outcome {
    if arguments.list {
        let folder = Folder::open(store)?;
        return fetch_report::list(&fetch::list(&folder)?, &fetch::fetched_registers(&folder)?);
    }
    if !arguments.forget.is_empty() {
        return forget(store, arguments);
    }
    let access = access(arguments)?;
    let mut registers: Vec<_> = arguments.targets.iter().filter_map(|target| named_register(target)).collect();
    let has_others = registers.len() < arguments.targets.len();
    if arguments.targets.is_empty() && arguments.from.is_empty() {
        let folder = Folder::open(store).ok();
        registers.extend(
            folder.map(|folder| fetch::fetched_registers(&folder)).transpose()?.unwrap_or_default().into_keys(),
        );
    } else if !has_others && (arguments.years.is_some() || arguments.limit.is_some()) {
        return Err(usage("ror and retractions come whole, so they take no --years and no --limit"));
    }
    registers.sort_unstable();
    registers.dedup();
    if arguments.set.is_some() && !has_others {
        return Err(usage("ror and retractions are no members of a set"));
    }

    let mut members = Vec::new();
    let mut status = if has_others {
        fetch_targets(store, arguments, &access, &mut members)?
    } else if arguments.targets.is_empty() {
        update(store, arguments, &access, !registers.is_empty())?
    } else {
        ExitCode::SUCCESS
    };
    if !registers.is_empty() && status != INTERRUPTED.into() {
        match fetch_registers::fetch_all(&Folder::open_or_create(store)?, &registers, arguments) {
            FAILED => status = FAILED.into(),
            SOME_REJECTED if status == ExitCode::SUCCESS => status = SOME_REJECTED.into(),
            _ => {}
        }
    }
    if !arguments.link && status == ExitCode::SUCCESS {
        link::note_staleness(store);
    }
    let status = link::after(status, store, arguments.link)?;
    match &arguments.set {
        Some(name) if status != INTERRUPTED.into() => set::add_fetched(store, name, members, status),
        _ => Ok(status),
    }
}

/// A file of that name is a list of identifiers.
fn named_register(target: &str) -> Option<Register> {
    fetch::register_named(target).filter(|_| !Path::new(target).is_file())
}

/// Puts the targets among the `members` of a set.
fn fetch_targets(store: &Path, arguments: &FetchArguments, access: &Access, members: &mut Vec<SetMember>) -> Outcome {
    let started = Instant::now();
    let progress = Progress::new();
    let sources = Sources::named(&arguments.from);
    let mut given = Vec::new();
    for target in
        arguments.targets.iter().filter(|target| *target != MISSING_REFERENCES && named_register(target).is_none())
    {
        given.extend(read_target(target, arguments, &progress)?);
    }
    let wants_references = arguments.targets.iter().any(|target| target == MISSING_REFERENCES);
    if arguments.limit.is_some() && !wants_references {
        return Err(usage(
            "--limit is for missing-references; --years bounds the works of an ORCID, a ROR id, an ISSN or a funder",
        ));
    }
    if arguments.years.is_some() && given.iter().all(|target| fetch::is_work(&target.id)) {
        return Err(usage("--years bounds the works of an ORCID, a ROR id, an ISSN or a funder, and none is named"));
    }
    if let Some(Given { id, .. }) = given.iter().find(|target| sources.asked_about(&target.id).next().is_none()) {
        return Err(usage(format!("no source that --from names can be asked about the {}", fetch::label(id))));
    }

    let folder = if wants_references { Folder::open(store) } else { Folder::open_or_create(store) }?;
    let fetcher = Fetcher::open(folder, &progress)?;
    if wants_references {
        let missing =
            fetcher.missing_references(sources, arguments.limit.map_or(REFERENCES_BY_DEFAULT, usize::from))?;
        given.extend(missing.into_iter().map(|id| Given { id, by: MISSING_REFERENCES.into() }));
    }
    if given.is_empty() {
        say("Nothing to fetch: each work that is cited by an identifier is held, or has been asked for.");
        return Ok(ExitCode::SUCCESS);
    }
    let distinct: BTreeSet<_> = given.iter().map(|target| &target.id).collect();
    progress.tell(&format!("Fetching {}.", count_kinds(distinct.iter().copied())));
    if arguments.set.is_some() {
        members.extend(set::of_targets(distinct, arguments));
    }
    let stop = stop_at_ctrl_c()?;
    let fetched = fetcher.fetch(given, sources, arguments.years, access, &stop)?;
    // What follows has nothing to finish first.
    stop.store(true, Ordering::Relaxed);
    let rejects = progress.rejects();
    drop(progress);
    fetch_report::of_targets(&fetched, &access.credentials, sources, rejects, started)
}

fn update(store: &Path, arguments: &FetchArguments, access: &Access, has_registers: bool) -> Outcome {
    let nothing = || {
        let from = if arguments.from.is_empty() { "" } else { " from these sources" };
        usage(format!(
            "nothing has been fetched{from} into {}; name a DOI, an ORCID, a ROR id, an ISSN or a file of them",
            store.display()
        ))
    };
    let folder = match Folder::open(store) {
        Err(StoreError::Missing(_)) => return Err(nothing()),
        other => other?,
    };
    let progress = Progress::new();
    let stop = stop_at_ctrl_c()?;
    let fetched = Fetcher::open(folder, &progress)?.update(&arguments.from, access, &stop)?;
    // What follows has nothing to finish first.
    stop.store(true, Ordering::Relaxed);
    drop(progress);
    match fetched {
        Some(fetched) => fetch_report::of_update(&fetched, &access.credentials),
        None if has_registers => Ok(ExitCode::SUCCESS),
        None => Err(nothing()),
    }
}

fn forget(store: &Path, arguments: &FetchArguments) -> Outcome {
    let progress = Progress::new();
    let folder = Folder::open(store)?;
    let fetcher = Fetcher::open(folder.clone(), &progress)?;
    let mut targets = BTreeSet::new();
    let mut givers = Vec::new();
    let mut registers = fetch::fetched_registers(&folder)?;
    registers.retain(|register, _| arguments.forget.iter().any(|target| named_register(target) == Some(*register)));
    for target in &arguments.forget {
        if named_register(target).is_some_and(|register| registers.contains_key(&register)) {
            continue;
        }
        let giver = if target == MISSING_REFERENCES { target.clone() } else { giver_name(target) };
        if fetcher.has_targets_of(&giver) && !giver.is_empty() {
            givers.push(giver);
            continue;
        }
        let mut named: Vec<_> = input::fetchable(target).into_iter().collect();
        if named.is_empty() && Path::new(target).is_file() {
            named.extend(read_target(target, arguments, &progress)?.into_iter().map(|given| given.id));
        }
        named.retain(|id| fetcher.is_target(id));
        if named.is_empty() {
            return Err(anyhow!(
                "{target} is not among the targets, so none is forgotten; `offprint fetch --list` shows them"
            ));
        }
        targets.extend(named);
    }
    let count = fetcher.forget(targets, &givers)? + registers.len();
    registers.into_keys().try_for_each(|register| fetch::forget_register(&folder, register, &progress))?;
    drop(progress);
    say(format_args!("Forgot {}. The works stay; `offprint remove` drops one.", counted(count, "target")));
    Ok(ExitCode::SUCCESS)
}

fn giver_name(file: &str) -> String {
    if file == "-" { String::new() } else { input::lasting_path(Path::new(file)).to_string_lossy().into_owned() }
}

/// An identifier, or those of a file.
fn read_target(target: &str, arguments: &FetchArguments, progress: &Progress) -> anyhow::Result<Vec<Given>> {
    let path = Path::new(target);
    if let Some(id) = input::fetchable(target).filter(|_| !path.is_file()) {
        return Ok(vec![Given { id, by: String::new() }]);
    }
    let file: Box<dyn Read> = match target {
        "-" => Box::new(io::stdin()),
        _ if path.is_dir() => {
            return Err(usage(format!("{target} is a folder; `offprint load` reads the records in one")));
        }
        _ if path.exists() => Box::new(File::open(path).map_err(|error| anyhow!("cannot read {target}: {error}"))?),
        _ => {
            let fault = input::identifier_fault(target).unwrap_or("is no file, DOI, ORCID, ROR id or ISSN");
            return Err(usage(format!(
                "{target:?} {fault}{}",
                suggestion(target, [MISSING_REFERENCES, "retractions"])
            )));
        }
    };
    let name = if target == "-" { "standard input" } else { target };
    let list = input::read_identifiers(name, file, arguments.encoding, &arguments.column)
        .map_err(|error| anyhow!("cannot read {name}: {error}"))?;
    list.rejects.iter().for_each(|(position, cause)| progress.rejected(position, cause));
    list.notes.iter().for_each(|note| progress.tell(&format!("note: {note}")));
    if list.ids.is_empty() {
        let place = if arguments.column.is_empty() { "" } else { " in a column that --column names" };
        return Err(usage(format!("{name} has no DOI, ORCID, ROR id or ISSN to fetch{place}")));
    }
    let by = giver_name(target);
    Ok(list.ids.into_iter().map(|id| Given { id, by: by.clone() }).collect())
}

fn access(arguments: &FetchArguments) -> anyhow::Result<Access> {
    let credentials = Credentials { mailto: variable("OFFPRINT_MAILTO")?, openalex_key: variable("OPENALEX_API_KEY")? };
    if credentials.mailto.as_ref().is_some_and(|mailto| !mailto.contains('@') || mailto.len() > LONGEST_MAILTO) {
        return Err(usage("OFFPRINT_MAILTO has to be one address of mail"));
    }
    let base = |registry: Registry| {
        let given = arguments.api.iter().rfind(|api| api.source.eq_ignore_ascii_case(&registry.to_string()));
        given.map(|api| api.base.clone())
    };
    Ok(Access { credentials, bases: PerRegistry::new(base) })
}

/// A blank one counts as unset. The error does not quote it, since it may be a key.
fn variable(name: &str) -> anyhow::Result<Option<String>> {
    let value = std::env::var_os(name).unwrap_or_default();
    let value = value.to_string_lossy();
    let value = value.trim().trim_matches(['"', '\'']);
    if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(usage(format!("{name} holds a space, or a character that is not ASCII")));
    }
    Ok(Some(value.to_owned()).filter(|value| !value.is_empty()))
}

/// The first Ctrl-C sets the flag. Once it is set, Ctrl-C ends the process as usual.
fn stop_at_ctrl_c() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, stop.clone())?;
    signal_hook::flag::register(SIGINT, stop.clone())?;
    Ok(stop)
}

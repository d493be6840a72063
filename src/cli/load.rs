//! `load` and `convert`.

use super::arguments::{ConvertArguments, InputArguments};
use super::console::{Outcome, SOME_REJECTED, counted, note_default_base, say};
use super::progress::Progress;
use super::{correct, link};
use crate::export::write_graph;
use crate::failure::Cause;
use crate::ingest::{self, LoadOptions, Summary};
use crate::mapping::DEFAULT_BASE;
use crate::store::Folder;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

pub fn load(store: &Path, paths: &[PathBuf], input: &InputArguments, replace: bool, links: bool) -> Outcome {
    if replace && paths.iter().any(|path| path == Path::new("-")) {
        return Err(Cause::Usage
            .because("--replace needs files or folders: standard input has no path to remember")
            .into());
    }
    let started = Instant::now();
    ingest::check_paths(paths)?;
    let summary = ingest::load(
        &Folder::open_or_create(store)?,
        paths,
        &LoadOptions { replace, ..input.into() },
        &Progress::with_report(input.report.as_deref())?,
    )?;
    for file in &summary.unreplaced {
        say(format_args!(
            "warning: {} has rejects, so none of its earlier records is dropped; mend them and load it again",
            file.display()
        ));
    }
    let Summary { added, refreshed, distinct, .. } = summary;
    let count = indicatif::HumanCount;
    let changes = format!(
        ": {} new, {} refreshed, {} unchanged",
        count(added),
        count(refreshed),
        count(distinct - added - refreshed)
    );
    let status = report(&summary, &changes, "The store holds", input, started);
    if !links && added + refreshed + summary.dropped > 0 {
        link::note_staleness(store);
    }
    link::after(status, store, links)
}

pub fn convert(arguments: &ConvertArguments) -> Outcome {
    let (started, input) = (Instant::now(), &arguments.load.input);
    let options = LoadOptions::from(input);
    let base = options.shape.base.as_deref().unwrap_or(DEFAULT_BASE);
    let corrections =
        arguments.corrections.as_deref().map(|file| correct::read(file, input.encoding, base)).transpose()?;
    let rows = corrections.unwrap_or_default();
    let corrections = rows.iter().map(|(_, row)| row.clone()).collect();
    let summary = ingest::convert(
        &arguments.load.paths,
        &options,
        corrections,
        &Progress::with_report(input.report.as_deref())?,
        |view, generation| {
            correct::warn_of_unmatched(view, generation, &rows)?;
            write_graph(generation, arguments.format, BufWriter::with_capacity(1 << 16, io::stdout().lock()))
        },
    )?;
    note_default_base(&summary.manifest.settings, "--base-iri chooses another");
    Ok(report(&summary, "", "Wrote", input, started))
}

fn report(summary: &Summary, changes: &str, verb: &str, input: &InputArguments, started: Instant) -> ExitCode {
    let statements = if summary.statements > 0 {
        format!(", and {} of RDF", counted(summary.statements, "triple"))
    } else {
        String::new()
    };
    say(format_args!(
        "Read {} ({} distinct{changes}){statements}.",
        counted(summary.records, "record"),
        indicatif::HumanCount(summary.distinct)
    ));
    for (register, count) in &summary.registers {
        say(format_args!("Of those, {} gave {}.", register.title(), indicatif::HumanCount(*count)));
    }
    if summary.dropped > 0 {
        say(format_args!("Dropped {} that their source or file no longer has.", counted(summary.dropped, "record")));
    }
    if !summary.warnings.is_empty() {
        let kinds: Vec<_> = summary
            .warnings
            .iter()
            .map(|(kind, count)| format!("{} {}", indicatif::HumanCount(*count), kind.name()))
            .collect();
        say(format_args!(
            "Warnings: {}{}.",
            kinds.join(", "),
            if input.report.is_none() { " (--report FILE lists them)" } else { "" }
        ));
    }
    let (works, triples) = (counted(summary.manifest.works, "work"), counted(summary.manifest.triples, "triple"));
    say(format_args!(
        "{verb} {works} in {triples}. {}. Took {:.1} s.",
        counted(summary.rejects, "reject"),
        started.elapsed().as_secs_f64()
    ));
    if summary.rejects > 0 { ExitCode::from(SOME_REJECTED) } else { ExitCode::SUCCESS }
}

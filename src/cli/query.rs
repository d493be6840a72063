//! `query` and `update`, which run in a worker as the server's do.

use super::arguments::{EngineArguments, QueryArguments};
use super::console::{Outcome, say, terminal_width};
use super::progress::Progress;
use crate::export::{AnswerFormat, Wish};
use crate::failure::Cause;
use crate::ingest::{Observer, Phase};
use crate::query::saved::{Arguments, Catalogue, Form, Paging};
use crate::query::{Dataset, Notes, Options};
use crate::store::Folder;
use crate::worker::{Csv, Job, Limits, Pool, Setup, Text, Written};
use crate::{ingest, input};
use anyhow::Context;
use regex::Regex;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

const ONE_WORKER: Limits = Limits { workers: 1, queue: 0 };

/// The limits that apply where the flags name none.
pub fn setup(store: &Path, engine: &EngineArguments, timeout: Duration, megabytes: u64) -> Setup {
    let max_megabytes = Some(engine.max_memory.unwrap_or(megabytes)).filter(|&megabytes| megabytes > 0);
    Setup {
        store: store.into(),
        options: Options { max_megabytes, ..engine.into() },
        timeout: Some(engine.timeout.unwrap_or(timeout)).filter(|timeout| !timeout.is_zero()),

        ..Setup::default()
    }
}

pub fn own_setup(store: &Path, engine: &EngineArguments) -> Setup {
    setup(store, engine, Duration::ZERO, 4096)
}

fn is_sparql(argument: &str) -> bool {
    argument.contains(['{', '<', '?']) || argument.trim().contains(char::is_whitespace)
}

/// The text of a file or of standard input, and the IRI that relative ones in it are resolved against.
fn read_file(argument: &str) -> anyhow::Result<Option<(String, Option<String>)>> {
    let path = Path::new(argument);
    if argument == "-" {
        return Ok(Some((input::decode_all(io::stdin(), None)?, None)));
    }
    if !path.exists() || path.is_dir() {
        let names_file = [".rq", ".ru", ".sparql"].iter().any(|suffix| argument.ends_with(suffix))
            || (argument.contains('/') && !is_sparql(argument));
        return if names_file {
            Err(Cause::NotFound.because(format!("there is no file {argument}")).into())
        } else {
            Ok(None)
        };
    }
    let text = read_text(path)?;
    let base = std::path::absolute(path)
        .ok()
        .map(|path| format!("file://{}", crate::model::iri::escape_path(&path.to_string_lossy())));
    Ok(Some((text, base)))
}

/// Puts a style's text in the place of its file's name, since no worker reads a file that a request names.
pub fn read_style(parameters: &mut Arguments) -> anyhow::Result<Option<String>> {
    let Some((_, style)) = parameters.iter_mut().find(|(name, _)| name == "style") else { return Ok(None) };
    if style.to_lowercase().ends_with(".csl") {
        *style = read_text(Path::new(style))?;
    }
    Ok(Some(style.clone()))
}

pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let text = File::open(path).and_then(|file| input::decode_all(file, None));
    text.map_err(|error| anyhow::anyhow!("cannot read {}: {error}", path.display()))
}

pub fn query(store: &Path, arguments: QueryArguments) -> Outcome {
    let (name, mut parameters) = (arguments.query, arguments.param);
    let format = arguments.format.as_ref().and_then(|name| AnswerFormat::named(name, Form::Rows));
    if format == Some(AnswerFormat::Workbook) && io::stdout().is_terminal() {
        return Err(Cause::Usage.because("a workbook cannot be shown here; add > FILE.xlsx").into());
    }
    let wants_references = matches!(format, Some(AnswerFormat::References { .. }));
    let style = if wants_references { read_style(&mut parameters)? } else { None };
    // A file that happens to have a saved query's name, such as its earlier output, is not meant.
    let is_saved = !name.contains(['/', '.', ' ']) && Catalogue::new(arguments.queries.clone()).has(&name);
    let file = if is_saved { None } else { read_file(&name)? };
    let is_file = file.is_some();
    let text = match file.or_else(|| is_sparql(&name).then(|| (name.clone(), None))) {
        None => Text::Saved { name, file: None, arguments: parameters, paging: Paging::OnRequest },
        Some((text, _))
            if !parameters.is_empty() || (is_file && Regex::new(r"(?m)^\s*#\+|[?$]__?[A-Za-z]")?.is_match(&text)) =>
        {
            Text::Saved {
                name: if is_file { name } else { "the query".into() },
                file: Some(text),
                arguments: parameters,
                paging: Paging::OnRequest,
            }
        }
        Some((text, base)) => Text::Plain { text, dataset: Dataset::default(), base },
    };
    let csv = if matches!(text, Text::Saved { .. }) { Csv::Defused } else { Csv::Standard };
    let name = arguments.format.or_else(|| io::stdout().is_terminal().then(|| "table".into()));
    let wish = Wish { name, accept: Some("text/csv, text/turtle".into()), table_width: terminal_width(), style };
    let setup = Setup { queries: arguments.queries, explain: arguments.explain, ..own_setup(store, &arguments.engine) };
    answer(store, setup, &Job::Query { text, wish, csv }, &mut io::stdout().lock())?;
    Ok(ExitCode::SUCCESS)
}

/// Upgrades the store before a job that reads, and mends its indexes after.
pub fn answer(store: &Path, setup: Setup, job: &Job, out: &mut impl Write) -> anyhow::Result<()> {
    let mut reader = ingest::open_reader(&Folder::open(store)?, &Progress::new())?;
    if run(setup, job, out)?.index_unusable {
        say("The read index is missing or damaged, so oxigraph answered. Rebuilding the index.");
        if let Err(error) = reader.snapshot()?.generation.sound_index() {
            say(format_args!("warning: cannot rebuild it: {error}"));
        }
    }
    Ok(())
}

pub fn update(store: &Path, argument: &str, engine: EngineArguments) -> Outcome {
    let (text, base) = read_file(argument)?.unwrap_or_else(|| (argument.into(), None));
    ingest::ensure_store(&Folder::open_or_create(store)?, &Progress::new())?;
    let job = Job::Update { text, using: Dataset::default(), base };
    let pool = Pool::new(own_setup(store, &engine), ONE_WORKER)?;
    let Written { outcome, notes } = runtime()?.block_on(async move {
        let written = pool.write(job.into(), || Progress::new().phase(Phase::Waiting, None)).await;
        pool.retire(Duration::ZERO);
        written
    });
    say_notes(&notes);
    io::stderr().write_all(&outcome?.1)?;
    Ok(ExitCode::SUCCESS)
}

fn runtime() -> anyhow::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start a worker")
}

fn say_notes(notes: &Notes) {
    for lines in notes.explanation.iter().flatten() {
        say(lines.trim_end());
    }
    for warning in &notes.warnings {
        say(format_args!("warning: {warning}"));
    }
}

fn run(setup: Setup, job: &Job, out: &mut impl Write) -> anyhow::Result<Notes> {
    runtime()?.block_on(async {
        let mut answer = Pool::new(setup, ONE_WORKER)?.start(job).await?;
        let transfer = async {
            let (head, mut last) = (answer.head().await?, b'\n');
            while let Some(chunk) = answer.chunk().await? {
                out.write_all(&chunk)?;
                last = chunk.last().copied().unwrap_or(last);
            }
            out.write_all(if last == b'\n' || head.extension == "xlsx" { b"" } else { b"\n" })?;
            out.flush()?;
            for hint in head.hints.iter().filter(|hint| !answer.notes.warnings.contains(hint)) {
                say(format_args!("hint: {hint}"));
            }
            if let Some(page) = head.page.filter(|page| page.has_next) {
                say(format_args!("There is more: --param page={}", page.number + 1));
            }
            anyhow::Ok(())
        };
        let outcome = transfer.await;
        say_notes(&answer.notes);
        outcome.map(|()| answer.notes)
    })
}

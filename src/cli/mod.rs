//! The command line. Data goes to standard output; progress, warnings and reports to standard error.

mod arguments;
mod commands;
mod console;
mod correct;
mod fetch;
mod fetch_registers;
mod fetch_report;
mod help;
mod inspect;
mod link;
mod listing;
mod load;
mod maintain;
mod mcp;
mod next_step;
mod progress;
mod query;
mod report;
mod saved;
mod serve;
mod set;
mod set_rows;
mod show;
mod spark;
mod stats;
mod values;

pub use crate::worker::Allocator;

use crate::failure::{Cause, Failure};
use crate::ingest::{Discard, IngestError};
use crate::store::StoreError;
use clap::{CommandFactory, FromArgMatches};
use commands::{Cli, Command};
use console::{FAILED, Outcome, SOME_REJECTED, WRONG_USAGE, done, say};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let matches = help::grouped(Cli::command()).get_matches();
    let Cli { store, command } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let next = next_step::after(&command);
    match run(&store, command) {
        Ok(status) => {
            if let Some(step) = next.filter(|_| status == ExitCode::SUCCESS || status == SOME_REJECTED.into()) {
                next_step::suggest(&step, &store);
            }
            status
        }
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            say(format_args!("error: {error}"));
            let cause = error.downcast_ref::<Failure>().map(|failure| failure.cause);
            ExitCode::from(if matches!(cause, Some(Cause::Usage | Cause::NotFound)) { WRONG_USAGE } else { FAILED })
        }
    }
}

/// Then the reader has what it wanted, as with `| head`.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(StoreError::Io(cause)), _) | (_, Some(IngestError::Store(StoreError::Io(cause)))) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

fn run(store: &Path, command: Command) -> Outcome {
    match command {
        Command::Fetch(arguments) => fetch::fetch(store, &arguments),
        Command::Load { load, replace, link } => load::load(store, &load.paths, &load.input, replace, link),
        Command::Link { show: true, .. } => link::show(store),
        Command::Link { undo: true, .. } => link::undo(store),
        Command::Link { .. } => link::link(store),
        Command::Set(arguments) => set::set(store, &arguments),
        Command::Report(arguments) => report::report(store, arguments),
        Command::Convert(arguments) => load::convert(&arguments),
        Command::Serve(arguments) => serve::serve(store, arguments),
        Command::Mcp(arguments) => mcp::mcp(store, arguments),
        Command::Query(arguments) => query::query(store, arguments),
        Command::Update { update, engine } => query::update(store, &update, engine),
        Command::Queries { name, queries } => saved::queries(name.as_deref(), queries),
        Command::Dump { format } => inspect::dump(store, format),
        Command::Show { id, json } => show::show(store, &id, json),
        Command::Stats { json } => stats::stats(store, json),
        Command::Remove { ids } => maintain::remove(store, &ids),
        Command::Enrich { remote, again, report } => maintain::enrich(store, remote, again, report.as_deref()),
        Command::Correct(arguments) => correct::correct(store, &arguments),
        Command::Verify => maintain::verify(store),
        Command::Rebuild { shape, drop_edits, drop_named_graphs } => {
            maintain::rebuild(store, shape.into(), Discard { edits: drop_edits, named_graphs: drop_named_graphs })
        }
        Command::Backup { folder } => maintain::backup(store, &folder),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut commands::public_command(), "offprint", &mut script);
            done(io::stdout().write_all(&script))
        }
        Command::Manual { folder } => done(clap_mangen::generate_to(Cli::command(), folder)),
        Command::Worker => done(crate::worker::serve_jobs()),
        Command::Step(arguments) => spark::step(arguments),
    }
}

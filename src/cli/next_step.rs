//! What a person at a terminal may want to do after each command.

use super::commands::{Command, DEFAULT_STORE, STORE_VARIABLE};
use super::console::{say, shell_word};
use crate::fetch;
use std::io::{self, IsTerminal};
use std::path::Path;

const LINK: &str = "`offprint link` joins what is the same, without which counts are too low";
const LINK_WITH_ROR: &str =
    "`offprint fetch ror retractions --link` joins what is the same, and marks what is retracted";
const REPORT: &str = "`offprint report --output report.html` reports on all works, and `offprint serve` opens the site";
const QUERIES: &str = "`offprint queries` lists the questions that you can ask";

/// For when the command has done its work. `None` for one that speaks for itself, or to a program.
pub fn after(command: &Command) -> Option<String> {
    let step = match command {
        Command::Fetch(arguments) if arguments.list => {
            "`offprint fetch TARGET` adds a target, and `offprint fetch` brings all up to date"
        }
        Command::Fetch(arguments) if !arguments.forget.is_empty() => "`offprint fetch --list` shows the other targets",
        Command::Fetch(arguments) => match &arguments.set {
            Some(name) => return Some(report_on(name)),
            None if arguments.link => REPORT,
            None if arguments.targets.iter().all(|target| fetch::register_named(target).is_some()) => LINK,
            None => LINK_WITH_ROR,
        },
        Command::Load { link: true, .. } => REPORT,
        Command::Load { .. } | Command::Enrich { .. } | Command::Link { undo: true, .. } => LINK,
        Command::Link { show: true, .. } => {
            "`offprint correct --add FILE` rejects a link whose row has the action `different`"
        }
        Command::Link { .. } => {
            "`offprint serve` has the doubtful matches at /review, and `offprint report --output report.html` reports"
        }
        Command::Correct(arguments) if arguments.dry_run => "the same command without --dry-run applies the file",
        Command::Correct(arguments) if arguments.show => {
            "`offprint correct FILE` takes these rows back, with your changes"
        }
        Command::Correct(_) => "`offprint link` looks for the matches that your corrections bring out",
        Command::Set(arguments) => match &arguments.name {
            Some(_) if arguments.drop => "`offprint set` lists the other sets",
            Some(name) => return Some(report_on(name)),
            None => "`offprint set NAME` shows one, and `offprint set NAME staff.xlsx` makes one",
        },
        Command::Report(arguments) if arguments.show_template => {
            "`offprint report --template FILE --output report.html` uses your copy"
        }
        Command::Report(_) => "open the file. `offprint serve` shows the works behind each count",
        Command::Query(arguments) if arguments.format.is_none() => {
            "add `--format xlsx > answer.xlsx` to keep an answer, or csv, bibtex or references"
        }
        Command::Query(_) | Command::Stats { .. } => QUERIES,
        Command::Queries { name: Some(name), .. } => {
            return Some(format!(
                "`offprint query {}` runs it, with `-p NAME=VALUE` for each parameter",
                shell_word(name)
            ));
        }
        Command::Queries { .. } => "`offprint queries NAME` explains one, and `offprint query NAME` runs it",
        Command::Show { .. } => {
            "`offprint correct --help` says how to mend who is who, and `offprint update` changes any fact"
        }
        Command::Dump { .. } | Command::Convert(_) => "any RDF store reads this, and so does `offprint load FILE`",
        Command::Update { .. } => "`offprint backup DIR` keeps a copy of your edits, which no source can give back",
        Command::Remove { .. } => "`offprint stats` counts what is left",
        Command::Verify => "`offprint backup DIR` keeps a copy",
        Command::Rebuild { .. } => "`offprint verify` checks the result",
        Command::Backup { .. } => "to restore the copy, give its folder as --store, or move it into place",
        // A shell's start-up file runs it at every start.
        Command::Completions { .. } if io::stdout().is_terminal() => {
            "save this script where your shell reads completions"
        }
        Command::Completions { .. } | Command::Serve(_) | Command::Mcp(_) => return None,
        Command::Manual { .. } | Command::Worker | Command::Step(_) => return None,
    };
    Some(step.into())
}

fn report_on(set: &str) -> String {
    format!("`offprint report -p set={} --output report.html` reports on the set", shell_word(set))
}

/// Says nothing to a script or a log.
pub fn suggest(step: &str, store: &Path) {
    if !io::stderr().is_terminal() {
        return;
    }
    let usual_store = std::env::var_os(STORE_VARIABLE).unwrap_or(DEFAULT_STORE.into());
    say(format_args!("Next: {}", if store == Path::new(&usual_store) { step.into() } else { on_store(step, store) }));
}

/// Pasted as it stands, a command has to reach the same store.
fn on_store(step: &str, store: &Path) -> String {
    step.replace("`offprint ", &format!("`offprint --store {} ", shell_word(&store.to_string_lossy())))
}

//! The parts of `--help` that clap cannot make: the commands in groups along the user's path, and the examples.

use clap::Command;
use clap::builder::StyledStr;
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Get records", &["fetch", "load", "enrich"]),
    ("Join what is the same", &["link", "correct"]),
    ("Choose works, and get answers", &["set", "report", "query", "queries", "serve", "mcp"]),
    ("Look inside, and export", &["show", "stats", "dump", "convert"]),
    ("Look after the store", &["update", "remove", "verify", "rebuild", "backup"]),
    ("Get help", &["completions", "help"]),
];

/// The program's command, with its subcommands listed in groups.
pub fn grouped(command: Command) -> Command {
    let heading = *command.get_styles().get_header();
    let literal = *command.get_styles().get_literal();
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for name in names {
            // Clap adds `help` only when it parses.
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map_or("Explain a command and its flags".into(), ToString::to_string);
            let _ = writeln!(template, "  {literal}{name:<13}{literal:#}{about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

pub const EXAMPLES: &str = "\
From a ROR id or a library to a report:
  offprint fetch https://ror.org/02y72wh86   or: offprint load library.bib
  offprint fetch ror retractions --link
  offprint set lab staff.xlsx
  offprint report -p set=lab --output lab.html

Exit status: 0 done; 1 failed; 2 wrong usage; 3 done, but something was rejected.";

pub const MCP_EXAMPLES: &str = r#"In the assistant's configuration:
  {"mcpServers": {"offprint": {"command": "offprint", "args": ["mcp", "--store", "/whole/path/offprint-data"]}}}

`offprint serve` has the same tools at /mcp."#;

pub const FETCH_EXAMPLES: &str = "\
Examples:
  offprint fetch https://ror.org/02y72wh86 --years 2020-
  offprint fetch reading-list.xlsx
  offprint fetch missing-references --limit 500
  offprint fetch ror retractions --link
  offprint fetch                      bring all of those up to date

Environment:
  OPENALEX_API_KEY   a free key, without which OpenAlex's lists stop at 100 works
  OFFPRINT_MAILTO    your address, for which Crossref and DataCite allow a higher rate

Exit status: 0 all is current; 1 not finished, so run it again; 2 wrong usage; 3 done, but an identifier was rejected or \
unknown, or a list is partial.";

pub const SET_EXAMPLES: &str = "\
Examples:
  offprint set lab staff.xlsx         a sheet of names, perhaps with ORCIDs or pids, and years
  offprint set lab --add 0000-0002-1825-0097
  offprint set linkage --match '\"entity resolution\" OR \"record linkage\"'
  offprint set lab                    show its members

Exit status: 0 every row was found; 1 failed; 2 wrong usage; 3 done, but a row is ambiguous or unknown.";

pub const REPORT_EXAMPLES: &str = "\
Examples:
  offprint report -p set=lab -p from=2021 --output lab.html
  offprint report -p institution=02y72wh86 -p parts=yes --output all.xlsx

`offprint queries works` explains the parameters of a selection.";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::commands::public_command;

    #[test]
    fn every_command_is_in_one_group_and_has_one_short_line() {
        let command = public_command();
        let mut names: Vec<_> = command.get_subcommands().map(Command::get_name).chain(["help"]).collect();
        let mut listed = GROUPS.map(|(_, names)| names).concat();
        names.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, names);
        for about in command.get_subcommands().map(|own| own.get_about().unwrap().to_string()) {
            assert!(about.len() <= 65, "in a terminal of 80 columns, this would wrap: {about}");
        }
    }
}

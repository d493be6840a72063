//! What every command shares: its exit status, and its words on standard error.

use crate::mapping::{DEFAULT_BASE, Settings};
use std::io::{self, Write};
use std::process::ExitCode;

pub const FAILED: u8 = 1;
pub const WRONG_USAGE: u8 = 2;
pub const SOME_REJECTED: u8 = 3;
/// What shells report for a process that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub type Outcome = anyhow::Result<ExitCode>;

pub fn done<E: Into<anyhow::Error>>(outcome: Result<(), E>) -> Outcome {
    outcome.map(|()| ExitCode::SUCCESS).map_err(Into::into)
}

/// Writes a line to standard error. Text from files cannot steer the terminal, and a closed stream is no fault.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", line.to_string().replace(|c: char| c.is_control() && c != '\n', " "));
}

/// `1 work`, `12,704 works`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// The text as one word of a shell's command.
pub fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c)) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn terminal_width() -> Option<u16> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0)
}

pub fn note_default_base(settings: &Settings, advice: &str) {
    if settings.base == DEFAULT_BASE {
        say(format_args!("note: minted IRIs lie under the default base {DEFAULT_BASE}; {advice}"));
    }
}

//! Telling the user how a write is going: a bar on a terminal, rejects as they come, and the report file.

use super::console::say;
use crate::ingest::{Observer, Phase, reject_entry, warning_entry};
use crate::input::Position;
use crate::source::{Warning, WarningKind};
use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::time::Duration;

const REJECTS_SHOWN: u64 = 100;

pub struct Progress {
    bar: ProgressBar,
    report: RefCell<io::Result<Option<BufWriter<File>>>>,
    rejects: Cell<u64>,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::no_length(), report: RefCell::new(Ok(None)), rejects: Cell::new(0) }
    }

    pub fn with_report(path: Option<&Path>) -> anyhow::Result<Self> {
        let file = path
            .map(|path| {
                create_report(path).map_err(|error| anyhow!("cannot write the report {}: {error}", path.display()))
            })
            .transpose()?;
        let progress = Self::new();
        *progress.report.borrow_mut() = Ok(file.map(BufWriter::new));
        Ok(progress)
    }

    pub fn rejects(&self) -> u64 {
        self.rejects.get()
    }

    fn report(&self, entry: impl FnOnce() -> Value) {
        let mut report = self.report.borrow_mut();
        if let Ok(Some(file)) = &mut *report
            && let Err(error) = writeln!(file, "{}", entry())
        {
            *report = Err(error);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        if let Err(error) = self.report.replace(Ok(None)).and_then(|file| file.map_or(Ok(()), |mut file| file.flush()))
        {
            say(format_args!("warning: the report is incomplete: {error}"));
        }
    }
}

/// A forgotten file name makes the first input the report's, so only an earlier report is replaced.
fn create_report(path: &Path) -> io::Result<File> {
    let mut start = Vec::new();
    if path.is_file() && File::open(path)?.take(8).read_to_end(&mut start)? > 0 && start != b"{\"file\":" {
        return Err(io::Error::other("the file exists, and is not an earlier report"));
    }
    File::create(path)
}

impl Observer for Progress {
    fn phase(&self, phase: Phase, total: Option<u64>) {
        let message = match phase {
            Phase::Waiting => return self.bar.suspend(|| say("Waiting for another write to this store to finish.")),
            Phase::Done => return self.bar.finish_and_clear(),
            Phase::Reading => "Reading records",
            Phase::Joining => "Joining identifiers",
            Phase::Mapping => "Mapping works",
            Phase::Entities => "Mapping people and venues",
            Phase::Surveying => "Reading works",
            Phase::Matching => "Matching",
            Phase::Comparing => "Comparing triples",
            Phase::Asking => "Asking dblp",
            Phase::Fetching => "Fetching records",
            Phase::Finishing => "Writing the graph and its index",
        };
        let template = match (phase, total) {
            (_, Some(_)) => "{spinner} {msg} {bar:30} {human_pos}/{human_len} ({elapsed})",
            (Phase::Reading, _) => "{spinner} {msg}: {human_pos} ({elapsed})",
            _ => "{spinner} {msg} ({elapsed})",
        };
        self.bar.update(|state| {
            state.set_pos(0);
            state.set_len(total.unwrap_or_default());
        });
        self.bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        self.bar.set_message(message);
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    fn advance(&self, steps: u64) {
        self.bar.inc(steps);
    }

    fn extend(&self, steps: u64) {
        self.bar.inc_length(steps);
    }

    fn tell(&self, line: &str) {
        self.bar.suspend(|| say(line));
    }

    fn rejected(&self, position: &Position, cause: &str) {
        match self.rejects.replace(self.rejects.get() + 1) {
            0..REJECTS_SHOWN => self.bar.suspend(|| say(format_args!("rejected: {position}: {cause}"))),
            REJECTS_SHOWN => {
                self.bar.suspend(|| say("Further rejects are only counted; --report FILE lists them all."))
            }
            _ => {}
        }
        self.report(|| reject_entry(position, cause));
    }

    fn warned(&self, position: &Position, record: Option<&str>, warning: &Warning) {
        if matches!(warning.kind, WarningKind::Truncated | WarningKind::Skipped | WarningKind::UnreadColumns) {
            self.bar.suspend(|| say(format_args!("warning: {position}: {}", warning.detail)));
        }
        self.report(|| warning_entry(position, record, warning));
    }
}

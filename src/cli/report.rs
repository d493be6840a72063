//! `report`.

use super::arguments::ReportArguments;
use super::console::{Outcome, done, say};
use super::query::{answer, own_setup, read_style, read_text};
use crate::failure::Cause;
use crate::site::{self, ReportRequest};
use crate::worker::{Job, Setup};
use anyhow::anyhow;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub fn report(store: &Path, arguments: ReportArguments) -> Outcome {
    let Some(output) = arguments.output else { return done(io::stdout().write_all(site::shipped_report().as_bytes())) };
    let is_workbook = match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("html" | "htm") => false,
        Some("xlsx") => true,
        _ => {
            let fault = format!("{} has to end in .html or .xlsx; a browser prints the page as PDF", output.display());
            return Err(Cause::Usage.because(fault).into());
        }
    };
    let mut parameters = arguments.param;
    read_style(&mut parameters)?;
    let template = arguments.template.as_deref().map(read_text).transpose()?;
    let job = Job::Report(ReportRequest { arguments: parameters, is_workbook, is_served: false, template });
    let setup = Setup { queries: arguments.queries, ..own_setup(store, &arguments.engine) };

    // A report that fails leaves the last one as it was.
    let mut bytes = Vec::new();
    answer(store, setup, &job, &mut bytes)?;
    std::fs::write(&output, bytes).map_err(|error| anyhow!("cannot write {}: {error}", output.display()))?;
    say(format_args!("Wrote {}.", output.display()));
    Ok(ExitCode::SUCCESS)
}

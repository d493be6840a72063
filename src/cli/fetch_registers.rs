//! `fetch ror` and `fetch retractions`.

use super::arguments::FetchArguments;
use super::console::{FAILED, SOME_REJECTED, counted, say};
use super::progress::Progress;
use crate::fetch;
use crate::ingest::Summary;
use crate::model::Register;
use crate::store::Folder;
use indicatif::HumanCount;

/// Returns the exit status. One register's failure does not keep the other from being fetched.
pub fn fetch_all(folder: &Folder, registers: &[Register], arguments: &FetchArguments) -> u8 {
    let mut status = 0;
    for &register in registers {
        let api = arguments.api.iter().rfind(|api| fetch::register_named(&api.source) == Some(register));
        let is_update = arguments.targets.is_empty();
        let outcome =
            fetch::fetch_register(folder, register, api.map(|api| api.base.as_str()), is_update, &Progress::new());
        match outcome {
            Ok(None) => say(format_args!("{} has no newer release.", register.title())),
            Ok(Some(summary)) => {
                report(register, &summary);
                if summary.rejects > 0 && status == 0 {
                    status = SOME_REJECTED;
                }
            }
            Err(error) => {
                say(format_args!("error: {error}"));
                status = FAILED;
            }
        }
    }
    status
}

fn report(register: Register, summary: &Summary) {
    say(format_args!(
        "{} has {}: {} new, {} changed, {} dropped. {}.",
        register.title(),
        counted(summary.distinct, "record"),
        HumanCount(summary.added),
        HumanCount(summary.refreshed),
        HumanCount(summary.dropped),
        counted(summary.rejects, "reject"),
    ));
}

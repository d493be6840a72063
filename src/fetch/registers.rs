//! ROR and Retraction Watch, each of which comes as one file.

use super::fetcher::snapshot;
use super::moment::Moment;
use crate::ingest::{self, IngestError, Observer, Phase, Summary};
use crate::model::Register;
use crate::remote::{Api, ApiError, ApiSettings, Call};
use crate::store::{Folder, StoreError, WritableLedger};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Instant;

/// Zenodo redirects from this record to the newest release.
const ROR_RELEASES: &str = "/api/records/6347574";
const RETRACTIONS_FILE: &str = "/crossref/retraction-watch-data/-/raw/main/retraction_watch.csv";

/// Stores hold these as JSON.
pub type FetchedRegisters = BTreeMap<Register, FetchedRegister>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchedRegister {
    pub on: Moment,
    /// The name and checksum of a release that was loaded whole.
    release: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum RegisterError {
    #[error("the host of {0} {1}")]
    Remote(&'static str, ApiError),
    #[error("the host of ROR names no zip file in its newest release")]
    NoRelease,
    #[error(transparent)]
    Ingest(#[from] IngestError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The word for it as a target, and in `--api`.
pub fn target_name(register: Register) -> &'static str {
    match register {
        Register::Ror => "ror",
        Register::Retractions => "retractions",
    }
}

pub fn register_named(target: &str) -> Option<Register> {
    Register::ALL.into_iter().find(|register| target_name(*register).eq_ignore_ascii_case(target))
}

pub fn fetched_registers(folder: &Folder) -> Result<FetchedRegisters, StoreError> {
    let Some(snapshot) = snapshot(folder)? else { return Ok(FetchedRegisters::new()) };
    snapshot.ledger()?.fetched_registers()
}

/// `None` forgets it.
fn remember(
    ledger: &mut WritableLedger<'_>,
    register: Register,
    fetched: Option<FetchedRegister>,
) -> Result<(), StoreError> {
    let mut all: FetchedRegisters = ledger.read().fetched_registers()?;
    match fetched {
        Some(fetched) => all.insert(register, fetched),
        None => all.remove(&register),
    };
    ledger.set_fetched_registers(&all)
}

pub fn forget_register(folder: &Folder, register: Register, observer: &dyn Observer) -> Result<(), IngestError> {
    ingest::load_items(folder, |_| Ok(()), |ledger| remember(ledger, register, None), observer).map(drop)
}

/// `base` stands for the start of its address. `None` if the store has the newest release and `is_update` is set.
pub fn fetch_register(
    folder: &Folder,
    register: Register,
    base: Option<&str>,
    is_update: bool,
    observer: &dyn Observer,
) -> Result<Option<Summary>, RegisterError> {
    let failed = |error| RegisterError::Remote(register.title(), error);
    let mut settings =
        ApiSettings::of_files(if register == Register::Ror { "https://zenodo.org" } else { "https://gitlab.com" });
    if let Some(base) = base {
        settings.base = base.to_owned();
    }
    let host = Api::new(settings, Instant::now());
    observer.phase(Phase::Fetching, None);
    let mut fetched = FetchedRegister { on: Moment::now(), release: None };
    let download = if register == Register::Ror {
        let file =
            newest_file(&host.get(ROR_RELEASES, Call::Single).map_err(failed)?).ok_or(RegisterError::NoRelease)?;
        fetched.release = Some(format!("{} {}", file.key, file.checksum));
        if is_update && fetched_registers(folder)?.get(&register).is_some_and(|held| held.release == fetched.release) {
            ingest::load_items(folder, |_| Ok(()), |ledger| remember(ledger, register, Some(fetched)), observer)?;
            return Ok(None);
        }
        host.get_linked(&file.links.content)
    } else {
        host.get(RETRACTIONS_FILE, Call::Single)
    };
    let note = |ledger: &mut WritableLedger<'_>, is_whole: bool| {
        remember(ledger, register, Some(FetchedRegister { release: fetched.release.filter(|_| is_whole), ..fetched }))
    };
    Ok(Some(ingest::load_register(folder, register, &download.map_err(failed)?, note, observer)?))
}

#[derive(Deserialize)]
struct ZenodoRecord {
    files: Vec<ZenodoFile>,
}

#[derive(Deserialize)]
struct ZenodoFile {
    #[serde(default, alias = "filename")]
    key: String,
    #[serde(default)]
    checksum: String,
    links: ZenodoLinks,
}

#[derive(Deserialize)]
struct ZenodoLinks {
    #[serde(rename = "self")]
    content: String,
}

/// A release may still list the files of earlier ones, before its own.
fn newest_file(record: &[u8]) -> Option<ZenodoFile> {
    let files = serde_json::from_slice::<ZenodoRecord>(record).ok()?.files;
    files.into_iter().rfind(|file| file.key.is_empty() || file.key.ends_with(".zip"))
}

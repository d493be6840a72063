//! What is on disk, and how a [`Delta`] gets there.
//!
//! ```text
//! format              the store's format, as text
//! records.redb        records, edits, corrections, derived tables, and the current generation's number
//! writer.lock         held by the one writer
//! fetch.journal       what `fetch` has downloaded and not yet committed; also its lock
//! generations/N/      an immutable oxigraph store, its read index, and the lease of its readers
//! ```

mod backup;
mod draft;
mod edit;
mod error;
pub mod fault;
mod generation;
mod head;
mod ledger;
mod reader;
mod tables;
mod writer;

pub use draft::{Delta, Draft};
pub use edit::{Edit, Edits};
pub use error::{Result, StoreError};
pub use generation::Generation;
pub use head::{Giver, Head};
pub use ledger::{Ledger, Manifest, WritableLedger};
pub use reader::{Reader, Snapshot};
pub use tables::LedgerTable;
pub use writer::Writer;

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Raise it, and add a migration with a fixture, whenever older code could misread a store.
///
/// Format 2 has more formats, schemes and tables than format 1, and a longer [`Head`]. Each of those reads as it is.
pub const FORMAT: u32 = 2;
const FORMAT_FILE: &str = "format";
const FORMAT_LABEL: &str = "offprint store format ";
const RECORDS_FILE: &str = "records.redb";
const LOCK_FILE: &str = "writer.lock";

/// The folder of a store whose format this release reads.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path.join(FORMAT_FILE)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Err(StoreError::Missing(path.into()));
            }
            other => other?,
        };
        match text.trim().strip_prefix(FORMAT_LABEL).and_then(|number| number.parse().ok()) {
            Some(1..=FORMAT) => Ok(Self(path.into())),
            Some(found) if found > FORMAT => Err(StoreError::NewerFormat { path: path.into(), found }),
            _ => Err(StoreError::Foreign(path.into())),
        }
    }

    /// Makes the store if `path` is missing or an empty folder.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        if !path.join(FORMAT_FILE).exists() {
            fs::create_dir_all(path).map_err(|source| StoreError::Create { path: path.into(), source })?;
            let is_foreign = |name: &str| !name.starts_with('.') && ![LOCK_FILE, "lost+found"].contains(&name);
            let has_foreign =
                fs::read_dir(path)?.flatten().any(|entry| is_foreign(&entry.file_name().to_string_lossy()));
            // Another process may be making the same store.
            if has_foreign && !path.join(FORMAT_FILE).exists() {
                return Err(StoreError::Foreign(path.into()));
            }
            let folder = Self(path.into());
            let _lock = folder.lock(&|| ())?;
            folder.write_format(&current_format())?;
        }
        Self::open(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    fn read_format(&self) -> Result<String> {
        Ok(fs::read_to_string(self.0.join(FORMAT_FILE))?)
    }

    /// Shuts out the releases that could misread what is about to be committed.
    fn raise_format(&self) -> Result<()> {
        if self.read_format()? == current_format() { Ok(()) } else { self.write_format(&current_format()) }
    }

    fn write_format(&self, text: &str) -> Result<()> {
        let unfinished = self.0.join(".format");
        let mut file = File::create(&unfinished)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        fs::rename(unfinished, self.0.join(FORMAT_FILE))?;
        sync(&self.0)
    }

    /// Waits until no other process writes, after calling `on_wait` if one does.
    fn lock(&self, on_wait: &dyn Fn()) -> Result<File> {
        let file = File::options().create(true).append(true).open(self.0.join(LOCK_FILE))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            other => other.map_err(std::io::Error::from)?,
        }
        Ok(file)
    }

    fn records(&self) -> PathBuf {
        self.0.join(RECORDS_FILE)
    }

    fn generations(&self) -> PathBuf {
        self.0.join("generations")
    }

    fn has_generations(&self) -> bool {
        fs::read_dir(self.generations()).is_ok_and(|mut entries| entries.next().is_some())
    }

    fn generation(&self, number: u64) -> PathBuf {
        self.generations().join(number.to_string())
    }
}

fn current_format() -> String {
    format!("{FORMAT_LABEL}{FORMAT}\n")
}

fn database() -> redb::Builder {
    let mut builder = redb::Builder::new();
    builder.set_concurrency_mode(redb::ConcurrencyMode::SingleWriter).set_cache_size(128 << 20);
    builder
}

fn sync(path: &Path) -> Result<()> {
    Ok(File::open(path)?.sync_all()?)
}

//! What is on disk, and how a [`Draft`] gets there.
//!
//! ```text
//! format              the store's format, as text
//! records.redb        records, edits, corrections, derived tables, and the current generation's number
//! records.sums        a checksum for each page of that
//! writer.lock         held by the one writer
//! fetch.journal       what `fetch` has downloaded and not yet committed; also its lock
//! generations/N/      an immutable oxigraph store with its checksums, its read and text indexes, and its readers' lease
//! ```

mod backup;
mod diagnosis;
mod draft;
mod edit;
mod error;
pub mod fault;
mod generation;
mod head;
mod ledger;
mod manifest;
mod page_sums;
mod preview;
mod reader;
mod records;
mod revision;
mod rocks;
mod scratch;
mod seal;
mod tables;
mod text;
mod whole_check;
mod writer;

pub use draft::Draft;
pub use edit::{Edit, Edits};
pub use error::{Result, StoreError};
pub use generation::Generation;
pub use head::{Giver, Head};
pub use ledger::{Ledger, WritableLedger};
pub use manifest::Manifest;
pub use preview::Preview;
pub use reader::{Reader, Snapshot};
pub use revision::{Objects, Revision, Savepoint};
pub use scratch::ScratchFolder;
pub use tables::LedgerTable;
pub use writer::Writer;

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Raise it, and add a migration with a fixture, whenever older code could misread a store.
///
/// Format 2 has more formats, schemes and tables than format 1, and a longer [`Head`]. Each of those reads as it is.
/// It also has checksums beside the records and the graph, which the first write makes.
pub const FORMAT: u32 = 2;
const FORMAT_FILE: &str = "format";
const FORMAT_LABEL: &str = "offprint store format ";
const LOCK_FILE: &str = "writer.lock";

/// The folder of a store whose format this release reads.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let bytes = match fs::read(path.join(FORMAT_FILE)) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Err(StoreError::Missing(path.into()));
            }
            other => other?,
        };
        let folder = Self(path.into());
        match String::from_utf8_lossy(&bytes).trim().strip_prefix(FORMAT_LABEL).and_then(|number| number.parse().ok()) {
            Some(1..=FORMAT) => Ok(folder),
            Some(found) if found > FORMAT => Err(StoreError::NewerFormat { path: path.into(), found }),
            _ if folder.records().exists() => Err(StoreError::FormatDamaged(path.join(FORMAT_FILE))),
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
        if self.is_of_format(FORMAT) { Ok(()) } else { self.write_format(&current_format()) }
    }

    fn is_of_format(&self, format: u32) -> bool {
        self.read_format().is_ok_and(|text| text.trim() == format!("{FORMAT_LABEL}{format}"))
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
        // Locking needs no right to write, so a store that is only read can be locked too.
        let path = self.0.join(LOCK_FILE);
        let file = File::open(&path).or_else(|_| File::options().create(true).append(true).open(&path));
        // Where the file cannot be made, nobody writes, and any other will do.
        let file = file.or_else(|error| if is_read_only(&error) { File::open(&self.0) } else { Err(error) })?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            other => other.map_err(std::io::Error::from)?,
        }
        Ok(file)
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

fn is_read_only(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn sync(path: &Path) -> Result<()> {
    Ok(File::open(path)?.sync_all()?)
}

//! Opening `records.redb` so that nothing is read from it unchecked.

use super::page_sums::{SummedPages, write_sums};
use super::whole_check::check_whole;
use super::{Folder, Result, StoreError, fault, sync};
use redb::backends::FileBackend;
use redb::{Builder, ConcurrencyMode, Database, DatabaseError, ReadOnlyDatabase};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const RECORDS_FILE: &str = "records.redb";
const SUMS_FILE: &str = "records.sums";

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_concurrency_mode(ConcurrencyMode::SingleWriter).set_cache_size(128 << 20);
    builder
}

impl Folder {
    pub(super) fn records(&self) -> PathBuf {
        self.0.join(RECORDS_FILE)
    }

    pub(super) fn sums(&self) -> PathBuf {
        self.0.join(SUMS_FILE)
    }

    /// The release that wrote format 1 knows no sums, and may have written since some were made.
    fn has_sums(&self) -> bool {
        self.sums().exists() && !self.is_of_format(1)
    }

    /// Why there is no `records.redb`.
    pub(super) fn lack_of_records(&self) -> StoreError {
        if self.has_generations() {
            StoreError::BeyondMending("records.redb is missing".into())
        } else {
            StoreError::Missing(self.0.clone())
        }
    }

    /// Without sums, redb checks all tables first.
    pub(super) fn read_records(&self) -> Result<ReadOnlyDatabase, DatabaseError> {
        if !self.has_sums() {
            return builder().set_check_integrity_on_open(true).open_read_only(self.records());
        }
        builder().open_read_only_with_backend(self.summed_pages(false)?)
    }

    /// Reads every page that is in use. Nobody may be writing.
    pub(super) fn check_every_page(&self) -> Result<(), DatabaseError> {
        if self.has_sums() { check_whole(self.summed_pages(false)?) } else { self.check_by_own_checksums() }
    }

    /// The same, without the sums.
    pub(super) fn check_by_own_checksums(&self) -> Result<(), DatabaseError> {
        check_whole(FileBackend::new(File::open(self.records())?))
    }

    fn summed_pages(&self, is_written: bool) -> std::io::Result<SummedPages> {
        let open = |path| File::options().read(true).write(is_written).open(path);
        SummedPages::new(open(self.records())?, open(self.sums())?)
    }

    /// Only the writer may call it. It also repairs what a crash has left.
    pub(super) fn write_records(&self) -> Result<Database> {
        match File::options().write(true).open(self.records()).and_then(|file| file.metadata()) {
            Err(source) if super::is_read_only(&source) => {
                return Err(StoreError::ReadOnly { path: self.0.clone(), source });
            }
            Err(error) if error.kind() == ErrorKind::NotFound && !self.has_generations() => {
                self.replace_records(|_| Ok(()))?;
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(self.lack_of_records()),
            // redb would take it for a new one.
            Ok(file) if file.len() == 0 => return Err(StoreError::BeyondMending("records.redb is empty".into())),
            Err(error) => return Err(error.into()),
            Ok(_) => {}
        }
        if !self.has_sums() {
            self.make_sums()?;
        }
        Ok(builder().create_with_backend(self.summed_pages(true).map_err(DatabaseError::from)?)?)
    }

    /// Sums only a file that passes redb's own check, so that no damage is made true.
    fn make_sums(&self) -> Result<()> {
        if let Err(error) = self.check_by_own_checksums() {
            let DatabaseError::RepairAborted = error else { return Err(error.into()) };
            drop(builder().set_check_integrity_on_open(true).open(self.records())?);
        }
        let unfinished = self.0.join(".sums");
        write_sums(&File::open(self.records())?, &File::create(&unfinished)?)?;
        fault::point("sums")?;
        fs::rename(unfinished, self.sums())?;
        sync(&self.0)
    }

    /// The next writer makes them again.
    pub(super) fn drop_sums(&self) -> Result<()> {
        if self.sums().exists() {
            fs::remove_file(self.sums())?;
        }
        sync(&self.0)
    }

    /// Puts a new file in place, once `fill` has filled it. Only the writer may call it.
    pub(super) fn replace_records(&self, fill: impl FnOnce(&Database) -> Result<()>) -> Result<()> {
        // A file that a crash left half made must not have the real name.
        let unfinished = self.0.join(".records");
        File::create(&unfinished)?;
        fill(&builder().create(&unfinished)?)?;
        self.drop_sums()?;
        fs::rename(unfinished, self.records())?;
        sync(&self.0)
    }

    /// The caller holds the writer's lock.
    pub(super) fn copy_records(&self, to: &Path) -> Result<Self> {
        if !self.records().exists() {
            return Err(self.lack_of_records());
        }
        let copy = Self(to.into());
        copy_file(&self.records(), &copy.records())?;
        if self.has_sums() {
            copy_file(&self.sums(), &copy.sums())?;
        }
        if let Err(DatabaseError::RepairAborted) = copy.read_records() {
            copy.write_records()?;
        }
        Ok(copy)
    }
}

/// Unlike `fs::copy`, it makes a file that can be written, whatever the original allows.
pub(super) fn copy_file(from: &Path, to: &Path) -> Result<()> {
    std::io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
    Ok(())
}

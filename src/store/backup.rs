//! A copy of a store that is itself a store.

use super::{Folder, Reader, Result, StoreError, sync};
use std::fs;
use std::io;
use std::path::Path;
use walkdir::WalkDir;

impl Folder {
    /// Copies the records and the current generation, sharing no file with them.
    pub fn backup(&self, target: &Path, on_wait: &dyn Fn()) -> Result<()> {
        if fs::read_dir(target).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(
                io::Error::other(format!("{} is not empty; name a new or empty folder", target.display())).into()
            );
        }
        let mut reader = Reader::new(self.clone());
        reader.snapshot()?;
        let lock = self.lock(on_wait)?;
        let generation = reader.snapshot()?.generation;
        let copy = Self(target.into());
        fs::create_dir_all(copy.generations()).map_err(|source| StoreError::Create { path: target.into(), source })?;
        let format = self.read_format()?;
        fs::copy(self.records(), copy.records())?;
        // The generation is immutable and leased, so writers may go on.
        drop(lock);
        for entry in WalkDir::new(&generation.path) {
            let entry = entry.map_err(io::Error::from)?;
            let within = entry.path().strip_prefix(&generation.path).map_err(io::Error::other)?;
            let to = copy.generation(generation.number).join(within);
            if entry.file_type().is_dir() {
                fs::create_dir(to)?;
            } else {
                fs::copy(entry.path(), to)?;
            }
        }
        for entry in WalkDir::new(target) {
            sync(entry.map_err(io::Error::from)?.path())?;
        }
        // Last, so that half a copy is not taken for a store.
        copy.write_format(&format)
    }
}

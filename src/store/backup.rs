//! Copies of a store, which are checked before they count.

use super::records::copy_file;
use super::{Folder, Generation, Manifest, Result, StoreError, sync};
use redb::ReadableDatabase;
use std::fs;
use std::io;
use std::path::Path;
use walkdir::WalkDir;

impl Folder {
    /// Copies the records into an empty folder and checks them there, so the store itself is only read. Also gives
    /// their manifest, and the generation that it names.
    pub fn checked_copy(&self, target: &Path, on_wait: &dyn Fn()) -> Result<(Self, Manifest, Generation)> {
        let lock = self.lock(on_wait)?;
        let copy = self.copy_records(target)?;
        let state = self.lease_for(&copy);
        // The generation is immutable and leased, so writers may go on.
        drop(lock);
        copy.check_records()?;
        // Only now, since the check names damage better than a failed read does.
        let (manifest, generation) = state?;
        Ok((copy, manifest, generation))
    }

    /// The manifest of a copy of the records, and this store's generation that it names.
    fn lease_for(&self, copy: &Self) -> Result<(Manifest, Generation)> {
        let manifest = Manifest::read(&copy.read_records()?.begin_read()?)?;
        let manifest = manifest.ok_or_else(|| StoreError::Missing(self.0.clone()))?;
        let generation = Generation::lease(self, &manifest)?;
        let generation = generation.ok_or_else(|| StoreError::no_generation(manifest.generation))?;
        Ok((manifest, generation))
    }

    /// Copies the records and the current generation, sharing no file with them. A failure leaves no copy.
    pub fn backup(&self, target: &Path, on_wait: &dyn Fn()) -> Result<()> {
        if fs::read_dir(target).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(
                io::Error::other(format!("{} is not empty; name a new or empty folder", target.display())).into()
            );
        }
        let was_there = target.exists();
        fs::create_dir_all(target).map_err(|source| StoreError::Create { path: target.into(), source })?;
        let outcome = self.fill_backup(target, on_wait);
        if outcome.is_err() {
            // The failure that is reported matters more than one here.
            let _ = if was_there { empty(target) } else { fs::remove_dir_all(target) };
        }
        outcome
    }

    fn fill_backup(&self, target: &Path, on_wait: &dyn Fn()) -> Result<()> {
        let (copy, manifest, generation) = self.checked_copy(target, on_wait)?;
        for entry in WalkDir::new(&generation.path) {
            let entry = entry.map_err(io::Error::from)?;
            let within = entry.path().strip_prefix(&generation.path).map_err(io::Error::other)?;
            let to = copy.generation(generation.number).join(within);
            if entry.file_type().is_dir() {
                fs::create_dir_all(to)?;
            } else {
                copy_file(entry.path(), &to)?;
            }
        }
        let copied =
            Generation::lease(&copy, &manifest)?.ok_or_else(|| StoreError::no_generation(generation.number))?;
        copied.checked_graph().map_err(|error| generation.with_remedy(error))?;
        // An older release's index is its own to check.
        if manifest.is_sealed {
            copied.sound_index()?;
            copied.mend_text()?;
        }
        for entry in WalkDir::new(target) {
            sync(entry.map_err(io::Error::from)?.path())?;
        }
        // Last, so that half a copy is not taken for a store.
        copy.write_format(if manifest.is_sealed { super::current_format() } else { self.read_format()? }.as_str())
    }
}

fn empty(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
    }
    Ok(())
}

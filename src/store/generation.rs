//! One immutable state of the graph, kept on disk for as long as someone reads it.

use super::{Folder, Result, StoreError};
use crate::index::{BASE_FILE, Builder, Index, PATCH_FILE};
use oxigraph::store::{StorageError, Store};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(super) const LEASE_FILE: &str = "lease";
pub(super) const GRAPH_FOLDER: &str = "graph";

/// Which files an index was opened from, and their state then.
type Stamp = [Option<(u64, u64, i64, i64)>; 2];

pub struct Generation {
    pub number: u64,
    pub(super) path: PathBuf,
    graph: OnceLock<Store>,
    index: Mutex<Option<(Stamp, Arc<Index>)>>,
    _lease: File,
}

impl Generation {
    /// `None` if a writer has swept it away.
    pub(super) fn lease(folder: &Folder, number: u64) -> Result<Option<Self>> {
        let path = folder.generation(number);
        let lease = match File::open(path.join(LEASE_FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        lease.lock_shared()?;
        let is_there = path.join(LEASE_FILE).exists();
        Ok(is_there.then(|| Self { number, path, graph: OnceLock::new(), index: Mutex::default(), _lease: lease }))
    }

    /// Opened when first needed, since most queries need only the index.
    pub fn graph(&self) -> Result<&Store> {
        if let Some(graph) = self.graph.get() {
            return Ok(graph);
        }
        let graph = Store::open_read_only(self.path.join(GRAPH_FOLDER)).map_err(|error| match error {
            StorageError::Io(error) if error.to_string().contains("No such file") => {
                StoreError::GraphDamaged(error.to_string())
            }
            other => other.into(),
        })?;
        Ok(self.graph.get_or_init(|| graph))
    }

    /// The read index, unless it is missing or known to be damaged.
    pub fn index(&self) -> Option<Arc<Index>> {
        let stamp = [BASE_FILE, PATCH_FILE].map(|name| {
            let file = fs::metadata(self.path.join(name)).ok()?;
            Some((file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
        });
        let mut slot = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if slot.as_ref().is_none_or(|(known, _)| *known != stamp) {
            *slot = Index::open(&self.path, self.number).ok().map(|index| (stamp, Arc::new(index)));
        }
        slot.as_ref().map(|(_, index)| index.clone()).filter(|index| index.check().is_ok())
    }

    /// The read index, checked whole, and built anew if need be.
    pub fn sound_index(&self) -> Result<Arc<Index>> {
        let sound = || self.index().filter(|index| index.check_whole().is_ok());
        if let Some(index) = sound() {
            return Ok(index);
        }
        let lock = File::create(self.path.join("index.lock"))?;
        lock.lock()?;
        if sound().is_none() {
            build_index(self.graph()?, &self.path, self.number)?;
        }
        Ok(sound().ok_or_else(|| io::Error::other("the read index is damaged again right after it was built"))?)
    }
}

pub(super) fn build_index(graph: &Store, folder: &Path, number: u64) -> Result<()> {
    let mut builder = Builder::new(folder)?;
    for quad in graph.iter() {
        builder.add(quad?.as_ref())?;
    }
    Ok(builder.finish(number)?)
}

/// Deletes every generation but `current` that nobody reads. Only the writer may call it.
pub(super) fn sweep(folder: &Folder, current: u64) -> io::Result<()> {
    fs::create_dir_all(folder.generations())?;
    for entry in fs::read_dir(folder.generations())? {
        let path = entry?.path();
        let lease = File::open(path.join(LEASE_FILE)).ok();
        if path.is_dir()
            && path != folder.generation(current)
            && lease.as_ref().is_none_or(|lease| lease.try_lock().is_ok())
        {
            // A reader that was waiting for the lease finds it gone, and looks again.
            lease.iter().try_for_each(|_| fs::remove_file(path.join(LEASE_FILE)))?;
            fs::remove_dir_all(&path)?;
        }
    }
    Ok(())
}

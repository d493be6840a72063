//! Temporary folders. Those that a killed process left behind go when the next one is made.
//!
//! Each has a lease, a file that its process keeps locked. So a folder of the user's that merely has a like name is safe.

use std::fs::{self, DirEntry, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const PREFIX: &str = "offprint-";
const LEASE: &str = "scratch.lease";
const CONTENT: &str = "content";

/// An empty folder in `TMPDIR`, which is deleted when this is dropped.
pub struct ScratchFolder {
    content: PathBuf,
    _folder: TempDir,
    _lease: File,
}

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    fn within(parent: &Path) -> io::Result<Self> {
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            // One that cannot be deleted is no reason to stop.
            let _ = delete_if_abandoned(&entry);
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name only once it is locked, or another process could take it for abandoned.
        let unlocked = folder.path().join("new.lease");
        let lease = File::create(&unlocked)?;
        lease.lock()?;
        fs::rename(unlocked, folder.path().join(LEASE))?;
        let content = folder.path().join(CONTENT);
        fs::create_dir(&content)?;
        Ok(Self { content, _folder: folder, _lease: lease })
    }

    pub fn path(&self) -> &Path {
        &self.content
    }
}

fn delete_if_abandoned(entry: &DirEntry) -> io::Result<()> {
    if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
        return Ok(());
    }
    let metadata = entry.metadata()?;
    if !metadata.is_dir() || metadata.uid() != rustix::process::geteuid().as_raw() {
        return Ok(());
    }
    let lease = File::open(entry.path().join(LEASE))?;
    lease.try_lock()?;
    // The lease goes last, so that a sweep that is killed is taken up again.
    let _ = fs::remove_dir_all(entry.path().join(CONTENT));
    fs::remove_dir_all(entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_with_a_lease_that_nobody_holds_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let live = ScratchFolder::within(parent.path()).unwrap();
        let [abandoned, users] = ["offprint-a1B2c3", "offprint-backup"].map(|name| parent.path().join(name));
        for folder in [&abandoned, &users] {
            fs::create_dir_all(folder.join(CONTENT)).unwrap();
        }
        File::create(abandoned.join(LEASE)).unwrap();

        drop(ScratchFolder::within(parent.path()).unwrap());
        assert!(!abandoned.exists() && users.join(CONTENT).exists() && live.path().exists());
        drop(live);
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }
}

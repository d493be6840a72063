//! redb's check of a whole file.
//!
//! It covers redb's own notes, such as which pages are free, only where redb has the file to itself. Readers may have it
//! open, so redb is given it without locks.

use redb::{BackendError, Builder, DatabaseError, StorageBackend};

/// Nobody may be writing.
pub fn check_whole(file: impl StorageBackend) -> Result<(), DatabaseError> {
    let mut builder = Builder::new();
    builder.set_cache_size(16 << 20).set_check_integrity_on_open(true);
    builder.open_read_only_with_backend(Unlocked(file)).map(drop)
}

#[derive(Debug)]
struct Unlocked<B>(B);

impl<B: StorageBackend> StorageBackend for Unlocked<B> {
    fn len(&self) -> Result<u64, BackendError> {
        self.0.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.0.read(offset, out)
    }

    fn set_len(&self, _: u64) -> Result<(), BackendError> {
        Err(BackendError::Unsupported)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, _: u64, _: &[u8]) -> Result<(), BackendError> {
        Err(BackendError::Unsupported)
    }
}

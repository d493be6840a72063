//! Tantivy's files, each with the read index's checksums, which are tested as parts are first read.
//!
//! Tantivy's own folder tests a checksum only when asked to read a whole file, and has to be writable for its locks.

use crate::index::{IndexFile, IndexFileWriter};
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, Lock, OwnedBytes, TerminatingWrite, WatchCallback, WatchHandle, WritePtr,
};
use tantivy::{Directory, HasLen};

/// It syncs nothing: a generation counts only once all of it is written and synced.
#[derive(Clone, Debug)]
pub struct CheckedDirectory(PathBuf);

impl CheckedDirectory {
    pub fn new(folder: &Path) -> Self {
        Self(folder.into())
    }

    pub fn check_whole(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.0)? {
            let file = IndexFile::<()>::open(&entry?.path())?;
            file.touch_all();
            if file.is_damaged() {
                return Err(damaged());
            }
        }
        Ok(())
    }

    fn open(&self, path: &Path) -> Result<CheckedFile, OpenReadError> {
        let file = Arc::new(IndexFile::open(&self.0.join(path)).map_err(|error| unreadable(error, path))?);
        Ok(CheckedFile { bytes: OwnedBytes::new(MappedBytes(file.clone())), file })
    }
}

fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "a checksum does not match")
}

fn unreadable(error: io::Error, path: &Path) -> OpenReadError {
    match error.kind() {
        ErrorKind::NotFound => OpenReadError::FileDoesNotExist(path.into()),
        _ => OpenReadError::wrap_io_error(error, path.into()),
    }
}

impl Directory for CheckedDirectory {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.open(path)?))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        let file = self.open(path)?;
        Ok(file.read_bytes(0..file.len()).map_err(|error| unreadable(error, path))?.to_vec())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.0.join(path).try_exists().map_err(|error| unreadable(error, path))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        let file = File::create_new(self.0.join(path));
        let file = file.map_err(|error| OpenWriteError::wrap_io_error(error, path.into()))?;
        Ok(BufWriter::new(Box::new(CheckedWriter(Some(IndexFileWriter::new(file))))))
    }

    /// By a new file, since the generation before may share the old one.
    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        let unfinished = self.0.join(path).with_added_extension("new");
        let mut out = IndexFileWriter::new(File::create(&unfinished)?);
        out.append(data)?;
        out.finish(&())?;
        fs::rename(unfinished, self.0.join(path))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        fs::remove_file(self.0.join(path)).map_err(|error| match error.kind() {
            ErrorKind::NotFound => DeleteError::FileDoesNotExist(path.into()),
            _ => DeleteError::IoError { io_error: error.into(), filepath: path.into() },
        })
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    /// A folder is written once, before anybody reads it.
    fn acquire_lock(&self, _: &Lock) -> Result<DirectoryLock, LockError> {
        Ok(Box::new(()).into())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}

struct MappedBytes(Arc<IndexFile<()>>);

impl Deref for MappedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.unchecked_sections()
    }
}

// SAFETY: the bytes are a mapping's, which stays where it is until the last `Arc` is dropped.
#[allow(unsafe_code)]
unsafe impl stable_deref_trait::StableDeref for MappedBytes {}

struct CheckedFile {
    file: Arc<IndexFile<()>>,
    bytes: OwnedBytes,
}

impl std::fmt::Debug for CheckedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a file of {} bytes", self.len())
    }
}

impl HasLen for CheckedFile {
    fn len(&self) -> usize {
        self.bytes.len()
    }
}

impl FileHandle for CheckedFile {
    fn read_bytes(&self, range: Range<usize>) -> io::Result<OwnedBytes> {
        self.file.read(range.clone()).ok_or_else(damaged)?;
        Ok(self.bytes.slice(range))
    }
}

/// `None` once it is finished.
struct CheckedWriter(Option<IndexFileWriter>);

impl Write for CheckedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.0.as_mut().ok_or(ErrorKind::BrokenPipe)?.append(bytes)?.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for CheckedWriter {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        self.0.take().map_or(Ok(()), |out| out.finish(&()).map(drop))
    }
}

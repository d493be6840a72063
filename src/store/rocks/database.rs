//! The few calls of RocksDB's C interface that oxigraph does not offer.

// SAFETY: each pointer is made by RocksDB, has one owner, and is destroyed once, after whatever was made from it.
// RocksDB copies the options that it is given, and a database may be used from several threads.
#![allow(unsafe_code)]

use super::family::Family;
use crate::store::{Result, StoreError};
use oxrocksdb_sys as ffi;
use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, ptr, slice};

/// Four times RocksDB's own, so that more of a block repeats.
const BLOCK_BYTES: usize = 16 << 10;
/// How many sorted runs a table may have before the newest are merged.
const MOST_RUNS: c_int = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Create,
    Change,
    Read,
}

struct Owned<T> {
    pointer: *mut T,
    destroy: unsafe extern "C" fn(*mut T),
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        unsafe { (self.destroy)(self.pointer) }
    }
}

fn own<T>(pointer: *mut T, destroy: unsafe extern "C" fn(*mut T)) -> Owned<T> {
    Owned { pointer, destroy }
}

/// Makes a call that reports failure through its last argument.
#[inline]
fn checked<T>(call: impl FnOnce(*mut *mut c_char) -> T) -> Result<T> {
    let mut error = ptr::null_mut();
    let value = call(&raw mut error);
    if error.is_null() {
        return Ok(value);
    }
    let message = unsafe { CStr::from_ptr(error) }.to_string_lossy().into_owned();
    unsafe { ffi::rocksdb_free(error.cast()) };
    // The C interface gives the kind of an error only as the start of its text.
    Err(if message.starts_with("Corruption") {
        StoreError::GraphDamaged(message)
    } else {
        io::Error::other(message).into()
    })
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn options(opening: Opening) -> Owned<ffi::rocksdb_options_t> {
    unsafe {
        let table = own(ffi::rocksdb_block_based_options_create(), ffi::rocksdb_block_based_options_destroy);
        // As in oxigraph, so that each RocksDB that it builds with reads the files.
        ffi::rocksdb_block_based_options_set_format_version(table.pointer, 5);
        ffi::rocksdb_block_based_options_set_block_size(table.pointer, BLOCK_BYTES);
        ffi::rocksdb_block_based_options_set_block_restart_interval(table.pointer, 32);
        let merging =
            own(ffi::rocksdb_universal_compaction_options_create(), ffi::rocksdb_universal_compaction_options_destroy);
        ffi::rocksdb_universal_compaction_options_set_size_ratio(merging.pointer, 100);

        let owned = own(ffi::rocksdb_options_create(), ffi::rocksdb_options_destroy);
        let options = owned.pointer;
        ffi::rocksdb_options_set_block_based_table_factory(options, table.pointer);
        // The only compression that oxigraph's bundled RocksDB has.
        ffi::rocksdb_options_set_compression(options, ffi::rocksdb_lz4_compression as c_int);
        ffi::rocksdb_options_set_create_if_missing(options, (opening == Opening::Create).into());
        ffi::rocksdb_options_set_create_missing_column_families(options, (opening == Opening::Create).into());
        // Runs of like size are merged, so a small write never rewrites a large file; nor does a file's age.
        ffi::rocksdb_options_set_compaction_style(options, ffi::rocksdb_universal_compaction as c_int);
        ffi::rocksdb_options_set_universal_compaction_options(options, merging.pointer);
        ffi::rocksdb_options_set_level0_file_num_compaction_trigger(options, MOST_RUNS);
        ffi::rocksdb_options_set_ttl(options, 0);
        ffi::rocksdb_options_set_periodic_compaction_seconds(options, 0);
        // Opening then reads hardly any table.
        ffi::rocksdb_options_set_max_open_files(options, 64);
        ffi::rocksdb_options_set_max_file_opening_threads(options, 1);
        ffi::rocksdb_options_set_skip_stats_update_on_db_open(options, 1);
        ffi::rocksdb_options_set_info_log_level(options, 3);
        owned
    }
}

pub struct RocksDatabase {
    // Fields are dropped in this order.
    families: Vec<Owned<ffi::rocksdb_column_family_handle_t>>,
    database: Owned<ffi::rocksdb_t>,
    options: Owned<ffi::rocksdb_options_t>,
    folder: PathBuf,
    files_made: AtomicUsize,
}

unsafe impl Sync for RocksDatabase {}

impl RocksDatabase {
    pub fn open(folder: &Path, opening: Opening) -> Result<Self> {
        let (options, path) = (options(opening), c_path(folder)?);
        let names = Family::ALL.map(|family| family.name().as_ptr());
        let each = Family::ALL.map(|_| options.pointer.cast_const());
        let mut handles = Family::ALL.map(|_| ptr::null_mut());
        let database = checked(|error| unsafe {
            let (all, path, count) = (options.pointer, path.as_ptr(), names.len() as c_int);
            let (names, each, handles) = (names.as_ptr(), each.as_ptr(), handles.as_mut_ptr());
            if opening == Opening::Read {
                ffi::rocksdb_open_for_read_only_column_families(all, path, count, names, each, handles, 0, error)
            } else {
                ffi::rocksdb_open_column_families(all, path, count, names, each, handles, error)
            }
        })?;
        Ok(Self {
            families: handles
                .into_iter()
                .map(|handle| own(handle, ffi::rocksdb_column_family_handle_destroy))
                .collect(),
            database: own(database, ffi::rocksdb_close),
            options,
            folder: folder.into(),
            files_made: AtomicUsize::new(0),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn family(&self, family: Family) -> *mut ffi::rocksdb_column_family_handle_t {
        self.families[family as usize].pointer
    }

    pub fn new_file(&self) -> Result<SortedFile> {
        let path = self.folder.join(format!("new-{}", self.files_made.fetch_add(1, Relaxed)));
        let name = c_path(&path)?;
        unsafe {
            let environment = own(ffi::rocksdb_envoptions_create(), ffi::rocksdb_envoptions_destroy);
            let writer = ffi::rocksdb_sstfilewriter_create(environment.pointer, self.options.pointer);
            let writer = own(writer, ffi::rocksdb_sstfilewriter_destroy);
            checked(|error| ffi::rocksdb_sstfilewriter_open(writer.pointer, name.as_ptr(), error))?;
            Ok(SortedFile { writer, path })
        }
    }

    /// Moves files whose keys do not overlap into a table.
    pub fn ingest(&self, family: Family, files: &[PathBuf]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let paths = files.iter().map(|file| c_path(file)).collect::<io::Result<Vec<_>>>()?;
        let paths: Vec<_> = paths.iter().map(|path| path.as_ptr()).collect();
        checked(|error| unsafe {
            let how = ffi::rocksdb_ingestexternalfileoptions_create();
            let how = own(how, ffi::rocksdb_ingestexternalfileoptions_destroy);
            ffi::rocksdb_ingestexternalfileoptions_set_move_files(how.pointer, 1);
            let (database, family) = (self.database.pointer, self.family(family));
            ffi::rocksdb_ingest_external_file_cf(database, family, paths.as_ptr(), paths.len(), how.pointer, error);
        })
    }

    /// Merges a table into one run. [`RocksDatabase::close`] reports a failure.
    pub fn compact(&self, family: Family) {
        let (database, whole) = (self.database.pointer, ptr::null());
        unsafe { ffi::rocksdb_compact_range_cf(database, self.family(family), whole, 0, whole, 0) }
    }

    pub fn scan(&self, family: Family, mut visit: impl FnMut(&[u8], &[u8])) -> Result<()> {
        unsafe {
            let how = own(ffi::rocksdb_readoptions_create(), ffi::rocksdb_readoptions_destroy);
            ffi::rocksdb_readoptions_set_fill_cache(how.pointer, 0);
            let entries = ffi::rocksdb_create_iterator_cf(self.database.pointer, how.pointer, self.family(family));
            let _owner = own(entries, ffi::rocksdb_iter_destroy);
            ffi::rocksdb_iter_seek_to_first(entries);
            while ffi::rocksdb_iter_valid(entries) != 0 {
                let (mut key_length, mut value_length) = (0, 0);
                let key = ffi::rocksdb_iter_key(entries, &raw mut key_length);
                let value = ffi::rocksdb_iter_value(entries, &raw mut value_length);
                let value = if value_length == 0 { &[] } else { slice::from_raw_parts(value.cast(), value_length) };
                visit(slice::from_raw_parts(key.cast(), key_length), value);
                ffi::rocksdb_iter_next(entries);
            }
            checked(|error| ffi::rocksdb_iter_get_error(entries, error))
        }
    }

    /// Waits for the merges that are due, which closing would give up.
    pub fn close(self) -> Result<()> {
        checked(|error| unsafe {
            let how =
                own(ffi::rocksdb_wait_for_compact_options_create(), ffi::rocksdb_wait_for_compact_options_destroy);
            ffi::rocksdb_wait_for_compact(self.database.pointer, how.pointer, error);
        })
    }
}

/// Its keys come in order, and there is at least one.
pub struct SortedFile {
    writer: Owned<ffi::rocksdb_sstfilewriter_t>,
    path: PathBuf,
}

impl SortedFile {
    #[inline]
    pub fn put(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        let writer = self.writer.pointer;
        checked(|error| unsafe {
            ffi::rocksdb_sstfilewriter_put(
                writer,
                key.as_ptr().cast(),
                key.len(),
                value.as_ptr().cast(),
                value.len(),
                error,
            );
        })
    }

    /// Puts a key without a value, or deletes it.
    #[inline]
    pub fn set(&mut self, key: &[u8], is_there: bool) -> Result<()> {
        if is_there {
            return self.put(key, &[]);
        }
        checked(|error| unsafe {
            ffi::rocksdb_sstfilewriter_delete(self.writer.pointer, key.as_ptr().cast(), key.len(), error)
        })
    }

    pub fn finish(self) -> Result<PathBuf> {
        checked(|error| unsafe { ffi::rocksdb_sstfilewriter_finish(self.writer.pointer, error) })?;
        Ok(self.path)
    }
}

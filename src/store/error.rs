//! Why a store cannot be read or written.

use oxigraph::store::StorageError;
use std::io;
use std::path::PathBuf;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no store at {0}; make one with `offprint load PATH`, or name yours with --store")]
    Missing(PathBuf),
    #[error("{0} holds other files and is not an offprint store; name a new or empty folder")]
    Foreign(PathBuf),
    #[error("cannot make the folder {path}: {source}")]
    Create { path: PathBuf, source: io::Error },
    #[error("cannot write to the store at {path}: {source}")]
    ReadOnly { path: PathBuf, source: io::Error },
    #[error(
        "the store at {path} has format {found}, and this offprint reads up to format {}; use a newer release, unless its `format` file is damaged",
        super::FORMAT
    )]
    NewerFormat { path: PathBuf, found: u32 },
    #[error(
        "the store's graph has mapping version {0}, newer than this offprint's; use a newer release, or run `offprint rebuild`"
    )]
    NewerMapping(u32),
    #[error("the store is damaged ({0}); try `offprint rebuild`, or restore a backup")]
    Damaged(String),
    #[error("the store's graph is damaged ({0}); `offprint rebuild` derives it anew")]
    GraphDamaged(String),
    #[error("the store is damaged ({0}); `offprint rebuild` mends it")]
    Mendable(String),
    #[error("the store's records are damaged ({0}); restore a backup, unless `offprint verify` names another remedy")]
    RecordsDamaged(String),
    #[error("the store is damaged ({0}); restore a backup")]
    BeyondMending(String),
    #[error("the store is damaged where records.redb keeps {0}; restore a backup")]
    RecordsLost(String),
    #[error(
        "the store is damaged where records.redb keeps your edits; restore a backup, or give them up with `offprint rebuild --drop-edits`"
    )]
    EditsLost,
    #[error("the store is damaged ({0} names no format); restore a backup, or that file from one")]
    FormatDamaged(PathBuf),
    #[error(
        "the store is damaged, and its named graphs cannot be read ({0}); restore a backup, or give them up with `offprint rebuild --drop-named-graphs`"
    )]
    NamedGraphsLost(String),
    #[error(
        "the store is damaged ({0}), and its upgrade needs the old graph for edits and corrections to follow changed IRIs; restore a backup, or go on without that by `offprint rebuild`"
    )]
    NotUpgradable(String),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the store's records: {0}")]
    Records(Box<redb::Error>),
    #[error("the store's graph: {0}")]
    Graph(StorageError),
}

impl StoreError {
    pub(super) fn no_generation(number: u64) -> Self {
        Self::Damaged(format!("generation {number} is missing"))
    }
}

impl From<StorageError> for StoreError {
    fn from(error: StorageError) -> Self {
        match error {
            StorageError::Corruption(error) => Self::GraphDamaged(error.to_string()),
            other => Self::Graph(other),
        }
    }
}

impl From<redb::Error> for StoreError {
    fn from(error: redb::Error) -> Self {
        match error {
            redb::Error::Corrupted(cause) => Self::RecordsDamaged(format!("records.redb: {cause}")),
            redb::Error::Io(error)
                if matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof) =>
            {
                Self::RecordsDamaged(format!("records.redb: {error}"))
            }
            // Every release has written the same version of redb's format.
            redb::Error::UpgradeRequired(_) => Self::RecordsDamaged("records.redb: its header".into()),
            // Another thread was told the cause.
            redb::Error::PreviousIo => {
                io::Error::other("records.redb is damaged, or its disk is full; `offprint verify` tells which").into()
            }
            other => Self::Records(Box::new(other)),
        }
    }
}

macro_rules! from_redb {
    ($($error:ident),*) => {$(
        impl From<redb::$error> for StoreError {
            fn from(error: redb::$error) -> Self {
                redb::Error::from(error).into()
            }
        }
    )*};
}

from_redb!(DatabaseError, TransactionError, TableError, StorageError, CommitError);

impl From<postcard::Error> for StoreError {
    fn from(error: postcard::Error) -> Self {
        Self::Damaged(format!("an entry cannot be read: {error}"))
    }
}

//! Reading a store while others write to it.

use super::tables::Committed;
use super::{Folder, Generation, Ledger, Manifest, Result, StoreError};
use redb::{DatabaseError, ReadOnlyDatabase, ReadTransaction, ReadableDatabase};
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, OnceLock};

/// Keeps a store's files open between snapshots.
pub struct Reader {
    folder: Folder,
    /// With the inodes of its file and of that file's sums, by which it is noticed when one is replaced.
    database: Option<([Option<u64>; 2], Arc<ReadOnlyDatabase>)>,
    generation: Option<Arc<Generation>>,
}

/// One committed state: the records, and the graph that they give.
pub struct Snapshot {
    pub manifest: Manifest,
    pub generation: Arc<Generation>,
    tables: OnceLock<Committed>,
    transaction: ReadTransaction,
    _database: Arc<ReadOnlyDatabase>,
}

impl Snapshot {
    pub fn ledger(&self) -> Result<Ledger<'_>> {
        if let Some(tables) = self.tables.get() {
            return Ok(Ledger(tables));
        }
        let tables = Committed::committed(&self.transaction)?;
        Ok(Ledger(self.tables.get_or_init(|| tables)))
    }
}

impl Reader {
    pub fn new(folder: Folder) -> Self {
        Self { folder, database: None, generation: None }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let mut swept = None;
        loop {
            let (database, transaction, manifest) = self.begin().or_else(|_| {
                // After one failure, such as at a damaged page, redb refuses everything until it is opened again.
                self.database = None;
                self.begin()
            })?;
            let manifest = manifest.ok_or_else(|| StoreError::Missing(self.folder.path().into()))?;
            if self.generation.as_ref().is_none_or(|held| held.number != manifest.generation) {
                self.generation = Generation::lease(&self.folder, &manifest)?.map(Arc::new);
            }
            if let Some(generation) = self.generation.clone() {
                return Ok(Snapshot {
                    manifest,
                    generation,
                    tables: OnceLock::new(),
                    transaction,
                    _database: database,
                });
            }
            // A newer commit explains a generation that is gone; the same one twice does not.
            if swept.replace(manifest.generation) == Some(manifest.generation) {
                return Err(StoreError::no_generation(manifest.generation));
            }
        }
    }

    fn begin(&mut self) -> Result<(Arc<ReadOnlyDatabase>, ReadTransaction, Option<Manifest>)> {
        let database = self.database()?;
        let transaction = database.begin_read()?;
        let manifest = Manifest::read(&transaction)?;
        Ok((database, transaction, manifest))
    }

    fn database(&mut self) -> Result<Arc<ReadOnlyDatabase>> {
        let inodes =
            [self.folder.records(), self.folder.sums()].map(|path| path.metadata().ok().map(|file| file.ino()));
        if inodes[0].is_none() {
            return Err(self.folder.lack_of_records());
        }
        if let Some((_, database)) = self.database.as_ref().filter(|(known, _)| *known == inodes) {
            return Ok(database.clone());
        }
        let database = match self.folder.read_records() {
            Err(_) if !self.folder.has_generations() => return Err(StoreError::Missing(self.folder.path().into())),
            // After a crash, the file has to be opened for writing once.
            Err(DatabaseError::RepairAborted) => {
                let _lock = self.folder.lock(&|| ())?;
                drop(self.folder.write_records()?);
                self.folder.read_records()?
            }
            other => other?,
        };
        self.generation = None;
        Ok(self.database.insert((inodes, Arc::new(database))).1.clone())
    }
}

//! The one writer, and its one commit point.

use super::generation::sweep;
use super::ledger::MANIFEST;
use super::tables::{Committed, LedgerTable, Open, definition};
use super::{
    Draft, Folder, Generation, Ledger, Manifest, Result, StoreError, WritableLedger, database, fault, reader, sync,
};
use redb::{Database, ReadableDatabase, WriteTransaction};
use std::fs::{self, File};

/// Nothing that it does is seen, or kept, before [`Writer::commit`].
pub struct Writer {
    // Fields are dropped in this order.
    transaction: WriteTransaction,
    before: Option<Committed>,
    current: Option<Generation>,
    pub manifest: Manifest,
    _database: Database,
    turn: Turn,
}

/// The writer's lock. Before it is given up, whatever is neither current nor read is swept away.
struct Turn {
    folder: Folder,
    /// `None` while it is unknown which generation is current.
    current: Option<u64>,
    _lock: File,
}

impl Drop for Turn {
    fn drop(&mut self) {
        // What cannot be swept now is left to the next writer.
        let _ = self.current.map(|current| sweep(&self.folder, current));
    }
}

impl Writer {
    /// Waits for any other writer, after calling `on_wait` if there is one.
    pub fn begin(folder: &Folder, on_wait: &dyn Fn()) -> Result<Self> {
        let mut turn = Turn { folder: folder.clone(), current: None, _lock: folder.lock(on_wait)? };
        if !folder.records().exists() {
            if folder.has_generations() {
                return Err(StoreError::RecordsDamaged("records.redb is missing".into()));
            }
            // A file that a crash left half made must not have the real name.
            let unfinished = folder.path().join(".records");
            File::create(&unfinished)?;
            drop(database().create(&unfinished)?);
            fs::rename(unfinished, folder.records())?;
            sync(folder.path())?;
        }
        let database = database().open(folder.records())?;
        let committed = database.begin_read()?;
        let manifest = reader::manifest(&committed)?;
        let before = manifest.as_ref().map(|_| Committed::committed(&committed)).transpose()?;
        let manifest = manifest.unwrap_or_default();
        turn.current = Some(manifest.generation);
        sweep(folder, manifest.generation)?;
        let current = Generation::lease(folder, manifest.generation)?;
        fault::point("begin")?;
        let mut transaction = database.begin_write()?;
        transaction.set_quick_repair(true);
        Ok(Self { transaction, before, current, manifest, _database: database, turn })
    }

    pub fn folder(&self) -> &Folder {
        &self.turn.folder
    }

    /// The last committed state, if there is one.
    pub fn before(&self) -> Option<Ledger<'_>> {
        self.before.as_ref().map(|tables| Ledger(tables))
    }

    /// Only one may be open at a time.
    pub fn ledger(&self) -> Result<WritableLedger<'_>> {
        Ok(WritableLedger(Open::open(&self.transaction)?))
    }

    pub fn clear(&self, tables: &[LedgerTable]) -> Result<()> {
        tables.iter().try_for_each(|&table| Ok(self.transaction.delete_table(definition(table)).map(drop)?))
    }

    /// `None` in a new store, and in one whose generation was lost.
    pub fn current(&self) -> Option<&Generation> {
        self.current.as_ref()
    }

    /// The next generation, starting as a copy of this one.
    pub fn continued_draft(&self) -> Result<Draft> {
        let missing = || StoreError::Damaged(format!("generation {} is missing", self.manifest.generation));
        Draft::continuing(self.current().ok_or_else(missing)?, self.folder().generation(self.manifest.generation + 1))
    }

    /// The next generation, starting empty. Unless `whole`, only its index gets the default graph.
    pub fn fresh_draft(&self, whole: bool) -> Result<Draft> {
        let number = self.manifest.generation + 1;
        Draft::fresh(self.folder().generation(number), number, whole)
    }

    /// Finishes a draft on disk without making it the current one.
    pub fn seal(&self, draft: Draft) -> Result<Generation> {
        Ok(self.sealed(draft)?.0)
    }

    fn sealed(&self, draft: Draft) -> Result<(Generation, bool)> {
        let (number, has_named_graphs) = draft.finish()?;
        fault::point("sync")?;
        sync(&self.folder().generations())?;
        let lease = Generation::lease(self.folder(), number)?;
        Ok((lease.ok_or_else(|| StoreError::Damaged("a new generation vanished".into()))?, has_named_graphs))
    }

    /// Without a draft, the graph stays as it is.
    pub fn commit(mut self, draft: Option<Draft>) -> Result<Manifest> {
        if let Some(draft) = draft {
            let (next, has_named_graphs) = self.sealed(draft)?;
            self.manifest.has_named_graphs = has_named_graphs;
            self.manifest.generation = next.number;
            self.manifest.triples = next.index().map_or(0, |index| index.len() as u64);
        }
        let manifest = serde_json::to_vec(&self.manifest).map_err(std::io::Error::from)?;
        self.ledger()?.0.set(LedgerTable::Meta, MANIFEST, Some(&manifest))?;
        self.folder().raise_format()?;
        fault::point("commit")?;
        // A commit that reports failure may still have reached the disk.
        self.turn.current = None;
        self.transaction.commit()?;
        fault::point("sweep")?;
        self.turn.current = Some(self.manifest.generation);
        Ok(self.manifest)
    }
}

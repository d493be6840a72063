//! The one writer, and its one commit point.

use super::generation::sweep;
use super::manifest::MANIFEST;
use super::tables::{Committed, LedgerTable, Open, definition};
use super::{Draft, Folder, Generation, Ledger, Manifest, Result, Revision, StoreError, WritableLedger, fault, sync};
use redb::{Database, ReadableDatabase, WriteTransaction};
use std::fs::File;
use std::sync::Arc;

/// Nothing that it does is seen, or kept, before [`Writer::commit`].
pub struct Writer {
    // Fields are dropped in this order.
    transaction: WriteTransaction,
    before: Option<Committed>,
    current: Option<Arc<Generation>>,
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
        if let Some(current) = self.current {
            let _ = sweep(&self.folder, current);
        }
    }
}

impl Writer {
    /// Waits for any other writer, after calling `on_wait` if there is one.
    pub fn begin(folder: &Folder, on_wait: &dyn Fn()) -> Result<Self> {
        Self::with_lock(folder, folder.lock(on_wait)?)
    }

    /// The same, once all of the records have been checked, and mended where that loses nothing but edits that are to go.
    pub fn begin_checked(folder: &Folder, drops_edits: bool, on_wait: &dyn Fn()) -> Result<Self> {
        let lock = folder.lock(on_wait)?;
        if folder.records().exists() {
            folder.mend_records(drops_edits)?;
        }
        Self::with_lock(folder, lock)
    }

    fn with_lock(folder: &Folder, lock: File) -> Result<Self> {
        let mut turn = Turn { folder: folder.clone(), current: None, _lock: lock };
        let database = folder.write_records()?;
        let committed = database.begin_read()?;
        let manifest = Manifest::read(&committed)?;
        let before = manifest.as_ref().map(|_| Committed::committed(&committed)).transpose()?;
        let manifest = manifest.unwrap_or_default();
        turn.current = Some(manifest.generation);
        sweep(folder, manifest.generation)?;
        let current = Generation::lease(folder, &manifest)?.map(Arc::new);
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
        for &table in tables {
            self.transaction.delete_table(definition(table))?;
        }
        Ok(())
    }

    /// `None` in a new store, and in one whose generation was lost.
    pub fn current(&self) -> Option<&Generation> {
        self.current.as_deref()
    }

    /// The next generation, starting as this one.
    pub fn revision(&self) -> Result<Revision> {
        let current = self.current.clone().ok_or_else(|| StoreError::no_generation(self.manifest.generation))?;
        Revision::of(current, self.folder().generations())
    }

    /// The next generation, starting empty. Without tables it has only its index, and is never committed.
    pub fn fresh_draft(&self, has_tables: bool) -> Result<Draft> {
        Draft::fresh(&self.folder().generation(self.manifest.generation + 1), has_tables)
    }

    /// Finishes a draft on disk, and gives the manifest that would make it the current generation.
    pub fn finish(&self, draft: Draft) -> Result<(Generation, Manifest)> {
        let number = self.manifest.generation + 1;
        let named_graphs = draft.finish(&self.folder().generation(number), number)?;
        fault::point("sync")?;
        sync(&self.folder().generations())?;
        let mut manifest = Manifest {
            generation: number,
            is_sealed: true,
            named_graphs,
            has_named_graphs: named_graphs > 0,
            ..self.manifest.clone()
        };
        let next = Generation::lease(self.folder(), &manifest)?.ok_or_else(|| StoreError::no_generation(number))?;
        manifest.triples = next.read_index(|index| index.len() as u64)?;
        Ok((next, manifest))
    }

    /// Without a draft, the graph stays as it is.
    pub fn commit(mut self, draft: Option<Draft>) -> Result<Manifest> {
        if let Some(draft) = draft {
            let (next, manifest) = self.finish(draft)?;
            self.ledger()?.set_empty_graphs(&next.empty_graphs()?)?;
            self.manifest = manifest;
        }
        self.ledger()?.0.set(LedgerTable::Meta, MANIFEST, Some(&self.manifest.to_bytes()?))?;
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

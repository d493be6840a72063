//! A store's one `fetch`: its memory, its journal, and the commits that move the journal into the store.

use super::journal::Journal;
use super::memory::Memory;
use crate::ingest::{self, IngestError, Observer};
use crate::model::Id;
use crate::store::{Folder, LedgerTable, Manifest, Reader, Snapshot, StoreError, WritableLedger};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// A commit may derive the whole graph anew, at about this much a work.
const TIME_A_WORK: Duration = Duration::from_micros(700);
/// Downloading goes on for this many times as long as the next commit will take.
const DOWNLOAD_SHARE: u32 = 5;
const SHORTEST_STRETCH: Duration = Duration::from_secs(10);

/// What the commits of one run did.
#[derive(Default)]
pub struct Loaded {
    pub new_works: u64,
    pub new_records: u64,
    pub changed_records: u64,
    pub dropped_records: u64,
    pub rejects: u64,
    /// The store afterwards.
    pub manifest: Manifest,
}

pub struct Fetcher<'o> {
    pub(super) folder: Folder,
    pub(super) memory: Memory,
    pub(super) journal: Journal,
    pub(super) observer: &'o dyn Observer,
    pub(super) loaded: Loaded,
    /// The services may still count an earlier run's requests until then.
    pub(super) quiet_until: Instant,
    last_commit: Instant,
}

/// `None` before the first commit.
pub fn snapshot(folder: &Folder) -> Result<Option<Snapshot>, StoreError> {
    match Reader::new(folder.clone()).snapshot() {
        Err(StoreError::Missing(_)) => Ok(None),
        other => other.map(Some),
    }
}

fn committed(folder: &Folder) -> Result<(Memory, Manifest), StoreError> {
    let Some(snapshot) = snapshot(folder)? else { return Ok(Default::default()) };
    Ok((Memory::committed(snapshot.ledger()?.fetched()?), snapshot.manifest))
}

/// The memory as it stands, even while a `fetch` runs.
pub fn peek(folder: &Folder) -> Result<Memory, StoreError> {
    let (mut memory, _) = committed(folder)?;
    Journal::peek(folder.path(), &mut memory)?;
    Ok(memory)
}

impl<'o> Fetcher<'o> {
    /// Waits for any other.
    pub fn open(folder: Folder, observer: &'o dyn Observer) -> Result<Self, StoreError> {
        let was_just_used = Journal::was_just_used(folder.path());
        let waited = std::cell::Cell::new(false);
        let mut journal = Journal::lock(folder.path(), || {
            waited.set(true);
            observer.tell("Waiting for another fetch into this store to finish.");
        })?;
        let quiet_until = Instant::now() + Duration::from_secs(u64::from(was_just_used || waited.get()));
        let (mut memory, manifest) = committed(&folder)?;
        ingest::check_mapping(&manifest)?;
        journal.recover(&mut memory)?;
        let loaded = Loaded { manifest, ..Loaded::default() };
        Ok(Self { folder, memory, journal, observer, loaded, quiet_until, last_commit: Instant::now() })
    }

    /// The fetched works that the user removed, and that have not come back since.
    pub(super) fn removed_works(&self) -> Result<BTreeSet<Id>, StoreError> {
        let mut removed = BTreeSet::new();
        let Some(snapshot) = snapshot(&self.folder)? else { return Ok(removed) };
        let ledger = snapshot.ledger()?;
        for id in ledger.subjects(LedgerTable::Removed)? {
            if !ledger.has_members(&ledger.work_of(&id)?)? {
                removed.insert(id);
            }
        }
        Ok(removed)
    }

    /// A long download shows in the graph as it goes, at the cost of a sixth of its time at most.
    pub(super) fn is_commit_due(&self) -> bool {
        let works = u32::try_from(self.loaded.manifest.works + self.journal.records).unwrap_or(u32::MAX);
        self.journal.records > 0
            && self.last_commit.elapsed() > (TIME_A_WORK * works * DOWNLOAD_SHARE).max(SHORTEST_STRETCH)
    }

    /// The only time at which the writer's lock is held.
    pub(super) fn commit(&mut self) -> Result<(), IngestError> {
        let remember = |ledger: &mut WritableLedger<'_>| {
            self.memory.uncommitted().try_for_each(|(id, tracked)| ledger.set_fetched(id, tracked))
        };
        let journal = &self.journal;
        let (summary, works_before) =
            ingest::load_items(&self.folder, |sink| journal.send(sink), remember, self.observer)?;
        self.journal.clear()?;
        self.memory.mark_committed();
        self.last_commit = Instant::now();
        self.loaded.new_works += summary.manifest.works.saturating_sub(works_before);
        self.loaded.new_records += summary.added;
        self.loaded.changed_records += summary.refreshed;
        self.loaded.dropped_records += summary.dropped;
        self.loaded.rejects += summary.rejects;
        self.loaded.manifest = summary.manifest;
        Ok(())
    }
}

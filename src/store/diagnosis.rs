//! Which part of `records.redb` is damaged, and how the rest is saved.

use super::manifest::MANIFEST;
use super::tables::{LedgerTable, definition};
use super::{Folder, Manifest, Result, StoreError};
use redb::{ReadableDatabase, ReadableTable, TableError};

pub(super) enum Diagnosis {
    Sound,
    /// Only `records.sums` is damaged.
    Sums,
    /// These tables cannot be read. Where there are none, the damage is in redb's notes of its own.
    Tables(Vec<LedgerTable>),
}

impl Folder {
    /// Reads every page that is in use. An error is damage that only a backup mends.
    pub(super) fn diagnose(&self) -> Result<Diagnosis> {
        let mut checked = self.check_every_page().map_err(StoreError::from);
        // After a crash, the file has to be opened for writing once.
        if matches!(&checked, Err(StoreError::Records(error)) if matches!(**error, redb::Error::RepairAborted)) {
            checked = self.write_records().map(drop).and_then(|()| Ok(self.check_every_page()?));
        }
        let Err(damage) = checked else { return Ok(Diagnosis::Sound) };
        if !matches!(damage, StoreError::RecordsDamaged(_)) {
            return Err(damage);
        }
        if self.check_by_own_checksums().is_ok() {
            return Ok(Diagnosis::Sums);
        }
        self.read_records().map_err(|error| match error.into() {
            StoreError::RecordsDamaged(cause) => StoreError::BeyondMending(cause),
            other => other,
        })?;
        let mut damaged = Vec::new();
        for table in LedgerTable::ALL {
            match self.read_table(table, |_, _| Ok(())) {
                Err(StoreError::RecordsDamaged(_)) => damaged.push(table),
                other => other?,
            }
        }
        Ok(Diagnosis::Tables(damaged))
    }

    /// Opens the file anew, since redb refuses everything after one failure.
    fn read_table(&self, table: LedgerTable, mut visit: impl FnMut(&[u8], &[u8]) -> Result<()>) -> Result<()> {
        let database = self.read_records()?;
        let entries = match database.begin_read()?.open_table(definition(table)) {
            Err(TableError::TableDoesNotExist(_)) => return Ok(()),
            other => other?,
        };
        for entry in entries.iter()? {
            let (key, value) = entry?;
            visit(key.value(), value.value())?;
        }
        Ok(())
    }

    /// Fails, naming the damage and its remedy, unless every page is sound.
    pub(super) fn check_records(&self) -> Result<()> {
        match self.diagnose()? {
            Diagnosis::Sound => Ok(()),
            Diagnosis::Sums => {
                Err(StoreError::Mendable("records.sums does not fit the records, which are sound".into()))
            }
            Diagnosis::Tables(damaged) => {
                check_losses(&damaged, false)?;
                Err(StoreError::Mendable("records.redb, in a part that follows from the rest".into()))
            }
        }
    }

    /// Gets rid of damage that costs nothing, or only edits that are to go anyway. Only the writer may call it.
    pub(super) fn mend_records(&self, drops_edits: bool) -> Result<()> {
        let damaged = match self.diagnose()? {
            Diagnosis::Sound => return Ok(()),
            Diagnosis::Sums => return self.drop_sums(),
            Diagnosis::Tables(damaged) => damaged,
        };
        check_losses(&damaged, drops_edits)?;
        let mut manifest = Manifest::read(&self.read_records()?.begin_read()?)?.unwrap_or_default();
        manifest.is_stale = true;
        self.replace_records(|database| {
            let transaction = database.begin_write()?;
            for table in LedgerTable::ALL.into_iter().filter(|table| !damaged.contains(table)) {
                let mut copy = transaction.open_table(definition(table))?;
                self.read_table(table, |key, value| Ok(copy.insert(key, value).map(drop)?))?;
            }
            transaction.open_table(definition(LedgerTable::Meta))?.insert(MANIFEST, &manifest.to_bytes()?[..])?;
            Ok(transaction.commit()?)
        })
    }
}

/// Fails if any of these tables cannot be derived again.
fn check_losses(damaged: &[LedgerTable], drops_edits: bool) -> Result<()> {
    let lost: Vec<_> = damaged.iter().copied().filter(|table| !table.is_derived()).collect();
    match lost[..] {
        [] => Ok(()),
        [LedgerTable::Edits] if drops_edits => Ok(()),
        [LedgerTable::Edits] => Err(StoreError::EditsLost),
        _ => {
            let mut parts: Vec<_> = lost.into_iter().map(LedgerTable::contents).collect();
            parts.sort_unstable();
            parts.dedup();
            Err(StoreError::RecordsLost(parts.join(", and ")))
        }
    }
}

//! Which generation is current, and what holds of it. It is committed with the records.

use super::tables::{LedgerTable, definition};
use super::{Result, StoreError};
use crate::mapping::{self, Settings};
use redb::{ReadTransaction, TableError};
use serde::{Deserialize, Serialize};

/// Its key in [`LedgerTable::Meta`].
pub(super) const MANIFEST: &[u8] = b"manifest";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// 0 until the first commit.
    pub generation: u64,
    pub mapping: u32,
    pub settings: Settings,
    pub works: u64,
    pub triples: u64,
    #[serde(default)]
    pub has_named_graphs: bool,
    pub next_serial: u64,
    /// Whether the generation has checksums, and `named_graphs` counts.
    #[serde(default)]
    pub is_sealed: bool,
    #[serde(default)]
    pub named_graphs: u64,
    /// Damaged tables have been dropped, and a rebuild has yet to make them again.
    #[serde(default)]
    pub is_stale: bool,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            generation: 0,
            mapping: mapping::VERSION,
            settings: Settings::default(),
            works: 0,
            triples: 0,
            has_named_graphs: false,
            next_serial: 0,
            is_sealed: false,
            named_graphs: 0,
            is_stale: false,
        }
    }
}

impl Manifest {
    /// Whether everything has to be derived again before the store is used.
    pub fn is_outdated(&self) -> bool {
        self.mapping < mapping::VERSION || self.is_stale
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(self).map_err(std::io::Error::from)?)
    }

    /// `None` until the first commit.
    pub(super) fn read(transaction: &ReadTransaction) -> Result<Option<Self>> {
        use redb::ReadableTable;
        match transaction.open_table(definition(LedgerTable::Meta)) {
            Err(TableError::TableDoesNotExist(_)) => Ok(None),
            table => ReadableTable::get(&table?, MANIFEST)?.map(|bytes| Self::parse(bytes.value())).transpose(),
        }
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        serde_json::from_slice(bytes).map_err(|error| StoreError::Damaged(format!("its manifest: {error}")))
    }
}

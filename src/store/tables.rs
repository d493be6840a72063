//! The tables of `records.redb`, as ordered maps from bytes to bytes.

use super::{Result, StoreError};
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, TableDefinition, TableError, WriteTransaction};

/// Keys of several parts join them with a zero byte, which no identifier holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LedgerTable {
    /// The manifest, the corrections, the links, the sets, the fetched registers, and the names of empty graphs.
    Meta,
    /// Serial number to a record's text, compressed.
    Raw,
    /// Identifier and format to the `Head` of the current version.
    Heads,
    /// Subject to the user's edits of it.
    Edits,
    /// The DOIs that dblp's endpoint did not know.
    Unknown,
    /// The path of each file that has been loaded.
    Files,
    /// Identifier to what `fetch` remembers of it, as JSON.
    Fetched,
    /// Fetched identifiers whose works the user removed.
    Removed,
    // The rest follow from the above.
    /// Work, and the key of each of its records.
    Members,
    /// A work's identifier, and the key of each record that gives it beside its own.
    Namings,
    /// A work's identifier to the one that it stands for.
    WorkAliases,
    /// Identifier of a person, venue or organisation to the one that it stands for.
    Aliases,
    /// Two identifiers seen together, either way round, to the number of such works.
    Pairs,
    /// Work, and what another says about it.
    Links,
    /// Hash of an identifier, and a work whose triples depend on what it stands for.
    Uses,
    /// Entity to its `Tally`.
    Tallies,
    /// A work that corrections merge into another, to that one.
    Merges,
    /// Identifier to what the registers say of it.
    Listings,
}

impl LedgerTable {
    pub const ALL: [Self; 18] = {
        use LedgerTable::*;
        [
            Meta,
            Raw,
            Heads,
            Edits,
            Unknown,
            Files,
            Fetched,
            Removed,
            Members,
            Namings,
            WorkAliases,
            Aliases,
            Pairs,
            Links,
            Uses,
            Tallies,
            Merges,
            Listings,
        ]
    };

    pub fn is_derived(self) -> bool {
        self as usize >= Self::Members as usize
    }

    /// For messages.
    pub fn contents(self) -> &'static str {
        match self {
            Self::Meta => "the settings, your corrections and your sets",
            Self::Raw | Self::Heads | Self::Files => "the records",
            Self::Edits => "your edits",
            Self::Unknown | Self::Fetched | Self::Removed => "what has been fetched",
            _ => "look-up tables",
        }
    }

    /// Says where damage was met.
    fn placed(self, error: impl Into<StoreError>) -> StoreError {
        match error.into() {
            StoreError::RecordsDamaged(cause) => StoreError::RecordsDamaged(format!("{cause}, in {}", self.contents())),
            other => other,
        }
    }
}

const NAMES: [&str; 18] = [
    "meta",
    "raw",
    "heads",
    "edits",
    "unknown",
    "files",
    "fetched",
    "removed",
    "members",
    "namings",
    "work-aliases",
    "aliases",
    "pairs",
    "links",
    "uses",
    "tallies",
    "merges",
    "listings",
];

type Bytes = &'static [u8];

pub fn definition(table: LedgerTable) -> TableDefinition<'static, Bytes, Bytes> {
    TableDefinition::new(NAMES[table as usize])
}

pub type Visitor<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + 'a;

/// Reading, which is the same in a committed state and in an open transaction.
pub trait Read: Sync {
    fn get(&self, table: LedgerTable, key: &[u8]) -> Result<Option<Vec<u8>>>;
    fn scan(&self, table: LedgerTable, prefix: &[u8], visit: &mut Visitor<'_>) -> Result<()>;
    fn len(&self, table: LedgerTable) -> Result<u64>;
}

/// A table that the store's format did not have yet is `None`, and reads as empty.
pub struct Tables<T>(Vec<Option<T>>);

pub type Committed = Tables<ReadOnlyTable<Bytes, Bytes>>;
pub type Open<'t> = Tables<redb::Table<'t, Bytes, Bytes>>;

impl Committed {
    pub fn committed(transaction: &ReadTransaction) -> Result<Self> {
        let open = |table: LedgerTable| match transaction.open_table(definition(table)) {
            Err(TableError::TableDoesNotExist(_)) => Ok(None),
            opened => opened.map(Some).map_err(|error| table.placed(error)),
        };
        LedgerTable::ALL.into_iter().map(open).collect::<Result<_>>().map(Self)
    }
}

impl<'t> Open<'t> {
    pub fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        let open = |table| transaction.open_table(definition(table)).map(Some).map_err(|error| table.placed(error));
        LedgerTable::ALL.into_iter().map(open).collect::<Result<_>>().map(Self)
    }

    /// `None` removes the entry.
    pub fn set(&mut self, table: LedgerTable, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let entries = self.0[table as usize].as_mut().expect("a write opens every table");
        let outcome = match value {
            Some(value) => entries.insert(key, value),
            None => entries.remove(key),
        };
        outcome.map(drop).map_err(|error| table.placed(error))
    }
}

impl<T: ReadableTable<Bytes, Bytes> + Sync> Read for Tables<T> {
    fn get(&self, table: LedgerTable, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(entries) = &self.0[table as usize] else { return Ok(None) };
        Ok(entries.get(key).map_err(|error| table.placed(error))?.map(|value| value.value().to_vec()))
    }

    fn scan(&self, table: LedgerTable, prefix: &[u8], visit: &mut Visitor<'_>) -> Result<()> {
        let Some(entries) = &self.0[table as usize] else { return Ok(()) };
        for entry in entries.range(prefix..).map_err(|error| table.placed(error))? {
            let (key, value) = entry.map_err(|error| table.placed(error))?;
            let Some(rest) = key.value().strip_prefix(prefix) else { break };
            visit(rest, value.value())?;
        }
        Ok(())
    }

    fn len(&self, table: LedgerTable) -> Result<u64> {
        self.0[table as usize].as_ref().map_or(Ok(0), |table| Ok(table.len()?))
    }
}

//! The tables of `records.redb`, as ordered maps from bytes to bytes.

use super::Result;
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, TableDefinition, TableError, WriteTransaction};

/// Keys of several parts join them with a zero byte, which no identifier holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LedgerTable {
    /// The manifest and the corrections.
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
    /// Hash of an identifier, and a work whose triples depend on its alias.
    Uses,
    /// Entity to its `Tally`.
    Tallies,
}

const NAMES: [&str; 16] = [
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
        let open = |name: &&str| match transaction.open_table(TableDefinition::new(name)) {
            Err(TableError::TableDoesNotExist(_)) => Ok(None),
            table => Ok(Some(table?)),
        };
        NAMES.iter().map(open).collect::<Result<_>>().map(Self)
    }
}

impl<'t> Open<'t> {
    pub fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        NAMES
            .iter()
            .map(|name| Ok(Some(transaction.open_table(TableDefinition::new(name))?)))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// `None` removes the entry.
    pub fn set(&mut self, table: LedgerTable, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let table = self.0[table as usize].as_mut().expect("a write opens every table");
        match value {
            Some(value) => table.insert(key, value)?,
            None => table.remove(key)?,
        };
        Ok(())
    }
}

impl<T: ReadableTable<Bytes, Bytes> + Sync> Read for Tables<T> {
    fn get(&self, table: LedgerTable, key: &[u8]) -> Result<Option<Vec<u8>>> {
        let Some(table) = &self.0[table as usize] else { return Ok(None) };
        Ok(table.get(key)?.map(|value| value.value().to_vec()))
    }

    fn scan(&self, table: LedgerTable, prefix: &[u8], visit: &mut Visitor<'_>) -> Result<()> {
        let Some(table) = &self.0[table as usize] else { return Ok(()) };
        for entry in table.range(prefix..)? {
            let (key, value) = entry?;
            let Some(rest) = key.value().strip_prefix(prefix) else { break };
            visit(rest, value.value())?;
        }
        Ok(())
    }

    fn len(&self, table: LedgerTable) -> Result<u64> {
        self.0[table as usize].as_ref().map_or(Ok(0), |table| Ok(table.len()?))
    }
}

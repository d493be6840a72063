//! The tables of `records.redb`, as ordered maps from bytes to bytes.

use super::Result;
use redb::{ReadOnlyTable, ReadTransaction, ReadableTable, TableDefinition, WriteTransaction};

/// Keys of several parts join them with a zero byte, which no identifier holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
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
    // The rest follow from the above.
    /// Work, and the key of each of its records.
    Members,
    /// dblp key or OpenAlex id to DOI.
    WorkAliases,
    /// Identifier of a person or a venue to the one that it stands for.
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

const NAMES: [&str; 12] = [
    "meta",
    "raw",
    "heads",
    "edits",
    "unknown",
    "members",
    "work-aliases",
    "aliases",
    "pairs",
    "links",
    "uses",
    "tallies",
];

type Bytes = &'static [u8];

pub fn definition(table: Table) -> TableDefinition<'static, Bytes, Bytes> {
    TableDefinition::new(NAMES[table as usize])
}

pub type Visitor<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + 'a;

/// Reading, which is the same in a committed state and in an open transaction.
pub trait Read: Sync {
    fn get(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>>;
    fn scan(&self, table: Table, prefix: &[u8], visit: &mut Visitor<'_>) -> Result<()>;
    fn len(&self, table: Table) -> Result<u64>;
}

pub struct Tables<T>(Vec<T>);

pub type Committed = Tables<ReadOnlyTable<Bytes, Bytes>>;
pub type Open<'t> = Tables<redb::Table<'t, Bytes, Bytes>>;

impl Committed {
    pub fn committed(transaction: &ReadTransaction) -> Result<Self> {
        NAMES
            .iter()
            .map(|name| Ok(transaction.open_table(TableDefinition::new(name))?))
            .collect::<Result<_>>()
            .map(Self)
    }
}

impl<'t> Open<'t> {
    pub fn open(transaction: &'t WriteTransaction) -> Result<Self> {
        NAMES
            .iter()
            .map(|name| Ok(transaction.open_table(TableDefinition::new(name))?))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// `None` removes the entry.
    pub fn set(&mut self, table: Table, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        let table = &mut self.0[table as usize];
        match value {
            Some(value) => table.insert(key, value)?,
            None => table.remove(key)?,
        };
        Ok(())
    }
}

impl<T: ReadableTable<Bytes, Bytes> + Sync> Read for Tables<T> {
    fn get(&self, table: Table, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.0[table as usize].get(key)?.map(|value| value.value().to_vec()))
    }

    fn scan(&self, table: Table, prefix: &[u8], visit: &mut Visitor<'_>) -> Result<()> {
        for entry in self.0[table as usize].range(prefix..)? {
            let (key, value) = entry?;
            let Some(rest) = key.value().strip_prefix(prefix) else { break };
            visit(rest, value.value())?;
        }
        Ok(())
    }

    fn len(&self, table: Table) -> Result<u64> {
        Ok(self.0[table as usize].len()?)
    }
}

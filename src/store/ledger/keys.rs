//! How the keys of the tables are spelt.

use crate::model::{Format, Id, Thing};
use crate::store::{LedgerTable, Result, StoreError};

pub const CORRECTIONS: &[u8] = b"corrections";
/// All that the last `link` wrote, with the evidence.
pub const GUESSES: &[u8] = b"guesses";
/// The rows of those that the user's corrections leave standing.
pub const GUESSES_IN_FORCE: &[u8] = b"guesses in force";
pub const FETCHED_REGISTERS: &[u8] = b"fetched registers";
/// Before each set's name.
pub const SETS: &[u8] = b"set ";
pub const EMPTY_GRAPHS: &[u8] = b"empty graphs";

pub fn set_key(name: &str) -> Vec<u8> {
    [SETS, name.as_bytes()].concat()
}

pub fn prefix(id: &Id) -> Vec<u8> {
    let mut key = id.key();
    key.push(0);
    key
}

pub fn joined(id: &Id, rest: &[u8]) -> Vec<u8> {
    [&prefix(id), rest].concat()
}

pub fn head_key(id: &Id, format: Format) -> Vec<u8> {
    joined(id, &[format.tag])
}

pub fn id(key: &[u8]) -> Result<Id> {
    Id::from_key(key).ok_or_else(|| StoreError::Damaged("a key is no identifier".into()))
}

/// The identifier that a key starts with, and the rest. A scheme's byte may be zero too.
pub fn split(key: &[u8]) -> Result<(Id, &[u8])> {
    let end = key.iter().skip(1).position(|&byte| byte == 0).map_or(key.len(), |at| at + 1);
    Ok((id(&key[..end])?, key.get(end + 1..).unwrap_or_default()))
}

pub fn alias_table(id: &Id) -> LedgerTable {
    if id.scheme().thing() == Thing::Work { LedgerTable::WorkAliases } else { LedgerTable::Aliases }
}

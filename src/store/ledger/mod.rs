//! The tables as what they mean, read in a committed state or in an open transaction.

mod keys;
mod writable;

pub use writable::WritableLedger;

use super::tables::{LedgerTable, Read};
use super::{Edits, Head, Result, StoreError};
use crate::identity::{Aliases, Correction, Corrections, Guess, RegisterListing};
use crate::mapping::Tally;
use crate::model::{Format, Id, Link, NamedSet, Scheme};
use crate::term;
use keys::{
    CORRECTIONS, EMPTY_GRAPHS, FETCHED_REGISTERS, GUESSES, GUESSES_IN_FORCE, SETS, alias_table, head_key, id, prefix,
    set_key, split,
};
use oxigraph::model::{NamedOrBlankNode, NamedOrBlankNodeRef};
use serde::de::DeserializeOwned;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy)]
pub struct Ledger<'a>(pub(super) &'a dyn Read);

impl Ledger<'_> {
    pub fn len(self, table: LedgerTable) -> Result<u64> {
        self.0.len(table)
    }

    fn value<T: DeserializeOwned>(self, table: LedgerTable, key: &[u8]) -> Result<Option<T>> {
        Ok(self.0.get(table, key)?.map(|bytes| postcard::from_bytes(&bytes)).transpose()?)
    }

    fn collect<T>(self, table: LedgerTable, prefix: &[u8], read: impl Fn(&[u8], &[u8]) -> Result<T>) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.0.scan(table, prefix, &mut |rest, value| read(rest, value).map(|item| found.push(item)))?;
        Ok(found)
    }

    fn rows(self, key: &[u8]) -> Result<Vec<Correction>> {
        Ok(self.value(LedgerTable::Meta, key)?.unwrap_or_default())
    }

    /// All that apply: the user's, and the guesses that they leave standing.
    pub fn corrections(self) -> Result<Corrections> {
        Ok(self.rows(CORRECTIONS)?.into_iter().chain(self.rows(GUESSES_IN_FORCE)?).collect())
    }

    pub fn own_corrections(self) -> Result<Corrections> {
        Ok(self.rows(CORRECTIONS)?.into_iter().collect())
    }

    /// Sorted, with those that the user has overridden.
    pub fn guesses(self) -> Result<Vec<Guess>> {
        Ok(self.value(LedgerTable::Meta, GUESSES)?.unwrap_or_default())
    }

    /// Sorted.
    pub fn rows_of_guesses_in_force(self) -> Result<Vec<Correction>> {
        self.rows(GUESSES_IN_FORCE)
    }

    /// Changes whenever the corrections or the guesses do, and is far quicker than reading them.
    pub fn digest_of_layers(self) -> Result<[u64; 3]> {
        let digest = |key| self.0.get(LedgerTable::Meta, key).map(|bytes| xxh3_64(&bytes.unwrap_or_default()));
        Ok([digest(CORRECTIONS)?, digest(GUESSES)?, digest(GUESSES_IN_FORCE)?])
    }

    /// By their names.
    pub fn sets(self) -> Result<Vec<NamedSet>> {
        self.collect(LedgerTable::Meta, SETS, |_, bytes| Ok(postcard::from_bytes(bytes)?))
    }

    pub fn set(self, name: &str) -> Result<Option<NamedSet>> {
        self.value(LedgerTable::Meta, &set_key(name))
    }

    pub fn has_guesses(self) -> Result<bool> {
        Ok(self.0.get(LedgerTable::Meta, GUESSES_IN_FORCE)?.is_some())
    }

    pub fn listing(self, id: &Id) -> Result<Option<RegisterListing>> {
        self.value(LedgerTable::Listings, &id.key())
    }

    /// Those of the identifiers of one scheme.
    pub fn listings(self, scheme: Scheme) -> Result<Vec<RegisterListing>> {
        self.collect(LedgerTable::Listings, &[scheme.into()], |_, value| Ok(postcard::from_bytes(value)?))
    }

    pub fn fetched_registers<T: DeserializeOwned + Default>(self) -> Result<T> {
        let json = self.0.get(LedgerTable::Meta, FETCHED_REGISTERS)?;
        let damaged = |error| StoreError::RecordsDamaged(format!("the fetched registers cannot be read: {error}"));
        Ok(json.map(|json| serde_json::from_slice(&json)).transpose().map_err(damaged)?.unwrap_or_default())
    }

    /// The named graphs without triples. With the read index, they are a second copy of all named graphs.
    pub fn empty_graphs(self) -> Result<Vec<NamedOrBlankNode>> {
        let names: Vec<Vec<u8>> = self.value(LedgerTable::Meta, EMPTY_GRAPHS)?.unwrap_or_default();
        Ok(names.iter().filter_map(|name| term::decode(name)?.try_into().ok()).collect())
    }

    pub fn head(self, id: &Id, format: Format) -> Result<Option<Head>> {
        self.head_at(&head_key(id, format))
    }

    fn head_at(self, key: &[u8]) -> Result<Option<Head>> {
        self.0.get(LedgerTable::Heads, key)?.map(|bytes| Head::decode(&bytes)).transpose()
    }

    /// The records that have this identifier of their own.
    pub fn heads(self, id: &Id) -> Result<Vec<Head>> {
        self.collect(LedgerTable::Heads, &prefix(id), |_, value| Head::decode(value))
    }

    pub fn heads_of_scheme(self, scheme: Scheme) -> Result<Vec<Head>> {
        self.collect(LedgerTable::Heads, &[scheme.into()], |_, value| Head::decode(value))
    }

    pub fn for_each_head(self, mut visit: impl FnMut(Head) -> Result<()>) -> Result<()> {
        self.0.scan(LedgerTable::Heads, &[], &mut |_, value| visit(Head::decode(value)?))
    }

    pub fn heads_where(self, is_wanted: impl Fn(&Head) -> bool) -> Result<Vec<Head>> {
        let mut heads = Vec::new();
        self.for_each_head(|head| {
            if is_wanted(&head) {
                heads.push(head);
            }
            Ok(())
        })?;
        Ok(heads)
    }

    /// The records of a work.
    pub fn members(self, work: &Id) -> Result<Vec<Head>> {
        self.heads_listed(LedgerTable::Members, work)
    }

    /// The records that give this identifier beside their own.
    pub fn heads_naming(self, id: &Id) -> Result<Vec<Head>> {
        self.heads_listed(LedgerTable::Namings, id)
    }

    fn heads_listed(self, table: LedgerTable, id: &Id) -> Result<Vec<Head>> {
        let missing = || StoreError::Damaged(format!("a record of {id} is missing"));
        self.collect(table, &prefix(id), |key, _| self.head_at(key)?.ok_or_else(missing))
    }

    /// The files that have been loaded from this path, or from within it.
    pub fn files_under(self, root: &Path) -> Result<Vec<PathBuf>> {
        let start = root.as_os_str().as_bytes();
        let mut files = self.collect(LedgerTable::Files, start, |rest, _| {
            Ok(PathBuf::from(OsStr::from_bytes(&[start, rest].concat())))
        })?;
        files.retain(|file| file.starts_with(root));
        Ok(files)
    }

    pub fn has_members(self, work: &Id) -> Result<bool> {
        Ok(!self.collect(LedgerTable::Members, &prefix(work), |_, _| Ok(()))?.is_empty())
    }

    pub fn text(self, head: &Head) -> Result<String> {
        let lost = || StoreError::Damaged(format!("the text of {} is lost", head.origin.id));
        let packed = self.0.get(LedgerTable::Raw, &head.serial.to_be_bytes())?.ok_or_else(lost)?;
        let size = zstd::zstd_safe::get_frame_content_size(&packed).ok().flatten().ok_or_else(lost)?;
        thread_local!(static UNPACKER: std::cell::RefCell<zstd::bulk::Decompressor<'static>> = Default::default());
        let text = UNPACKER.with_borrow_mut(|unpacker| unpacker.decompress(&packed, size as usize)).ok();
        text.filter(|text| xxh3_64(text) == head.text_hash)
            .and_then(|text| String::from_utf8(text).ok())
            .ok_or_else(lost)
    }

    /// The identifiers that the keys of a table start with, each once.
    pub fn subjects(self, table: LedgerTable) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        self.0.scan(table, &[], &mut |key, _| {
            let (id, _) = split(key)?;
            if ids.last() != Some(&id) {
                ids.push(id);
            }
            Ok(())
        })?;
        Ok(ids)
    }

    pub fn alias(self, of: &Id) -> Result<Option<Id>> {
        self.0.get(alias_table(of), &of.key())?.map(|key| id(&key)).transpose()
    }

    /// The work that corrections merge this one into, or else itself.
    pub fn merged(self, work: Id) -> Result<Id> {
        self.0.get(LedgerTable::Merges, &work.key())?.map_or(Ok(work), |key| id(&key))
    }

    pub fn merges(self) -> Result<Aliases> {
        Ok(self.collect(LedgerTable::Merges, &[], |from, into| Ok((id(from)?, id(into)?)))?.into_iter().collect())
    }

    /// The work that any of its identifiers stands for.
    pub fn work_of(self, id: &Id) -> Result<Id> {
        self.merged(self.alias(id)?.unwrap_or_else(|| id.clone()))
    }

    pub fn aliases<'i>(self, of: impl IntoIterator<Item = &'i Id>) -> Result<Aliases> {
        let mut aliases = Aliases::default();
        for id in of {
            aliases.extend(self.alias(id)?.map(|alias| (id.clone(), alias)));
        }
        Ok(aliases)
    }

    /// The identifiers seen together with this one, better or lesser.
    pub fn partners(self, of: &Id) -> Result<Vec<Id>> {
        self.collect(LedgerTable::Pairs, &prefix(of), |key, _| id(key))
    }

    /// Every lesser identifier with each better one that it was seen with.
    pub fn pairs(self) -> Result<Vec<(Id, Id)>> {
        let mut pairs = Vec::new();
        self.0.scan(LedgerTable::Pairs, &[], &mut |key, _| {
            let (first, rest) = split(key)?;
            let second = id(rest)?;
            // The table has each pair both ways round.
            if second < first {
                pairs.push((first, second));
            }
            Ok(())
        })?;
        Ok(pairs)
    }

    pub fn links(self, work: &Id) -> Result<Vec<(Link, Id)>> {
        self.collect(LedgerTable::Links, &prefix(work), |key, _| Ok(postcard::from_bytes(key)?))
    }

    /// The works that depend on what this identifier stands for, and rarely a few more.
    pub fn users(self, of: &Id) -> Result<Vec<Id>> {
        self.collect(LedgerTable::Uses, &Self::use_hash(of).to_be_bytes(), |key, _| id(key))
    }

    /// The identifier that a key of a table is.
    pub fn id_of(key: &[u8]) -> Result<Id> {
        id(key)
    }

    pub fn use_hash(of: &Id) -> u64 {
        xxh3_64(&of.key())
    }

    pub fn use_key(hash: u64, work: &Id) -> Vec<u8> {
        [&hash.to_be_bytes()[..], &work.key()].concat()
    }

    pub fn tally(self, entity: &Id) -> Result<Tally> {
        Ok(self.value(LedgerTable::Tallies, &entity.key())?.unwrap_or_default())
    }

    pub fn edits(self, subject: NamedOrBlankNodeRef<'_>) -> Result<Edits> {
        Ok(self.value(LedgerTable::Edits, &term::encode(subject))?.unwrap_or_default())
    }

    pub fn for_each_edits(self, mut visit: impl FnMut(NamedOrBlankNode, Edits) -> Result<()>) -> Result<()> {
        self.0.scan(LedgerTable::Edits, &[], &mut |key, value| {
            let subject = term::decode(key).and_then(|term| term.try_into().ok());
            let subject = subject.ok_or_else(|| StoreError::Damaged("an edit has no subject".into()))?;
            visit(subject, postcard::from_bytes(value)?)
        })
    }

    pub fn fetched<T: DeserializeOwned>(self) -> Result<Vec<(Id, T)>> {
        let damaged = |error| StoreError::RecordsDamaged(format!("a target of `fetch` cannot be read: {error}"));
        self.collect(LedgerTable::Fetched, &[], |key, json| {
            Ok((id(key)?, serde_json::from_slice(json).map_err(damaged)?))
        })
    }

    pub fn is_unknown_to_dblp(self, doi: &Id) -> Result<bool> {
        Ok(self.0.get(LedgerTable::Unknown, &doi.key())?.is_some())
    }
}

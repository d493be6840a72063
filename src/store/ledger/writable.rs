//! Writing to the tables, within the writer's transaction.

use super::Ledger;
use super::keys::{
    CORRECTIONS, EMPTY_GRAPHS, FETCHED_REGISTERS, GUESSES, GUESSES_IN_FORCE, alias_table, head_key, joined, set_key,
};
use crate::identity::{Correction, Corrections, Guess, RegisterListing};
use crate::mapping::Tally;
use crate::model::{Id, Link, NamedSet, Origin};
use crate::store::tables::Open;
use crate::store::{Edits, Head, LedgerTable, Result};
use crate::term;
use oxigraph::model::{NamedOrBlankNode, NamedOrBlankNodeRef};
use serde::Serialize;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub struct WritableLedger<'t>(pub(in crate::store) Open<'t>);

impl WritableLedger<'_> {
    pub fn read(&self) -> Ledger<'_> {
        Ledger(&self.0)
    }

    fn put(&mut self, table: LedgerTable, key: &[u8], value: Option<&impl Serialize>) -> Result<()> {
        self.0.set(table, key, value.map(postcard::to_stdvec).transpose()?.as_deref())
    }

    fn mark(&mut self, table: LedgerTable, key: &[u8], present: bool) -> Result<()> {
        self.0.set(table, key, present.then_some(&[]))
    }

    pub fn set_own_corrections(&mut self, corrections: &Corrections) -> Result<()> {
        self.put(LedgerTable::Meta, CORRECTIONS, Some(&corrections.rows()))
    }

    pub fn put_set(&mut self, name: &str, set: Option<&NamedSet>) -> Result<()> {
        self.put(LedgerTable::Meta, &set_key(name), set)
    }

    pub fn set_guesses(&mut self, guesses: &[Guess]) -> Result<()> {
        self.put(LedgerTable::Meta, GUESSES, Some(&guesses).filter(|guesses| !guesses.is_empty()))
    }

    pub fn set_guesses_in_force(&mut self, rows: &[&Correction]) -> Result<()> {
        self.put(LedgerTable::Meta, GUESSES_IN_FORCE, Some(&rows).filter(|rows| !rows.is_empty()))
    }

    pub fn set_listing(&mut self, id: &Id, listing: Option<&RegisterListing>) -> Result<()> {
        self.put(LedgerTable::Listings, &id.key(), listing)
    }

    pub fn set_merge(&mut self, work: &Id, into: Option<&Id>) -> Result<()> {
        self.0.set(LedgerTable::Merges, &work.key(), into.map(Id::key).as_deref())
    }

    pub fn set_fetched_registers(&mut self, state: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(state).map_err(std::io::Error::from)?;
        self.0.set(LedgerTable::Meta, FETCHED_REGISTERS, Some(&json))
    }

    pub(in crate::store) fn set_empty_graphs(&mut self, names: &[NamedOrBlankNode]) -> Result<()> {
        let names: Vec<_> = names.iter().map(term::encode).collect();
        self.put(LedgerTable::Meta, EMPTY_GRAPHS, Some(&names).filter(|names| !names.is_empty()))
    }

    /// Stores a version of a record, whose text zstd has compressed.
    pub fn put_record(&mut self, head: &Head, packed: &[u8]) -> Result<()> {
        self.0.set(LedgerTable::Raw, &head.serial.to_be_bytes(), Some(packed))?;
        self.put_head(head)
    }

    pub fn put_head(&mut self, head: &Head) -> Result<()> {
        self.0.set(LedgerTable::Heads, &head_key(&head.origin.id, head.origin.format), Some(&head.encode()?))
    }

    pub fn remove_record(&mut self, head: &Head) -> Result<()> {
        self.0.set(LedgerTable::Raw, &head.serial.to_be_bytes(), None)?;
        self.remove_head(head)
    }

    pub fn remove_head(&mut self, head: &Head) -> Result<()> {
        self.0.set(LedgerTable::Heads, &head_key(&head.origin.id, head.origin.format), None)
    }

    pub fn set_member(&mut self, work: &Id, origin: &Origin, present: bool) -> Result<()> {
        self.mark(LedgerTable::Members, &joined(work, &head_key(&origin.id, origin.format)), present)
    }

    pub fn set_naming(&mut self, id: &Id, origin: &Origin, present: bool) -> Result<()> {
        self.mark(LedgerTable::Namings, &joined(id, &head_key(&origin.id, origin.format)), present)
    }

    pub fn add_file(&mut self, file: &Path) -> Result<()> {
        self.mark(LedgerTable::Files, file.as_os_str().as_bytes(), true)
    }

    pub fn set_alias(&mut self, of: &Id, alias: Option<&Id>) -> Result<()> {
        self.0.set(alias_table(of), &of.key(), alias.map(Id::key).as_deref())
    }

    /// Returns whether the pair came or went.
    pub fn count_pair(&mut self, a: &Id, b: &Id, change: i64) -> Result<bool> {
        let before: i64 = self.read().value(LedgerTable::Pairs, &joined(a, &b.key()))?.unwrap_or(0);
        let after = Some(before + change).filter(|&count| count > 0);
        self.put(LedgerTable::Pairs, &joined(a, &b.key()), after.as_ref())?;
        self.put(LedgerTable::Pairs, &joined(b, &a.key()), after.as_ref())?;
        Ok((before > 0) != after.is_some())
    }

    pub fn set_link(&mut self, work: &Id, link: Link, other: &Id, present: bool) -> Result<()> {
        self.mark(LedgerTable::Links, &joined(work, &postcard::to_stdvec(&(link, other))?), present)
    }

    /// By a [`Ledger::use_key`].
    pub fn set_use(&mut self, key: &[u8], present: bool) -> Result<()> {
        self.mark(LedgerTable::Uses, key, present)
    }

    pub fn set_tally(&mut self, entity: &Id, tally: &Tally) -> Result<()> {
        self.put(LedgerTable::Tallies, &entity.key(), Some(tally).filter(|tally| !tally.is_empty()))
    }

    pub fn set_edits(&mut self, subject: NamedOrBlankNodeRef<'_>, edits: &Edits) -> Result<()> {
        self.put(LedgerTable::Edits, &term::encode(subject), Some(edits).filter(|edits| !edits.is_empty()))
    }

    pub fn set_fetched(&mut self, id: &Id, state: Option<&impl Serialize>) -> Result<()> {
        let json = state.map(serde_json::to_vec).transpose().map_err(std::io::Error::from)?;
        self.0.set(LedgerTable::Fetched, &id.key(), json.as_deref())
    }

    /// Keeps a later `fetch` from bringing the work back unasked.
    pub fn note_removal(&mut self, id: &Id) -> Result<()> {
        let was_fetched = self.read().0.get(LedgerTable::Fetched, &id.key())?.is_some();
        self.mark(LedgerTable::Removed, &id.key(), was_fetched)
    }

    pub fn set_unknown_to_dblp(&mut self, doi: &Id, unknown: bool) -> Result<()> {
        self.mark(LedgerTable::Unknown, &doi.key(), unknown)
    }
}

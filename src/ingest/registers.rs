//! Keeping the table of listings in step with the registers' records, and reading it for the pure steps.

use super::view::read_record;
use crate::identity::{self, RegisterListing, Registers};
use crate::model::{Id, Register, Scheme};
use crate::store::{Ledger, LedgerTable, Result, StoreError, WritableLedger};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// The pure steps cannot fail, so a read that does counts as no listing until [`StoredRegisters::check`] tells of it.
pub struct StoredRegisters<'a> {
    /// `None` while no register is loaded.
    ledger: Option<Ledger<'a>>,
    failure: Mutex<Option<StoreError>>,
}

impl<'a> StoredRegisters<'a> {
    pub fn new(ledger: Ledger<'a>) -> Result<Self> {
        let is_any_loaded = ledger.len(LedgerTable::Listings)? > 0;
        Ok(Self { ledger: is_any_loaded.then_some(ledger), failure: Mutex::default() })
    }

    pub fn check(&self) -> Result<()> {
        crate::store::locked(&self.failure).take().map_or(Ok(()), Err)
    }
}

impl Registers for StoredRegisters<'_> {
    fn listing(&self, id: &Id) -> Option<RegisterListing> {
        self.ledger?.listing(id).unwrap_or_else(|error| {
            *crate::store::locked(&self.failure) = Some(error);
            None
        })
    }
}

#[derive(Default)]
pub struct Relisted {
    /// The identifiers of which the registers now say something else.
    pub ids: Vec<Id>,
    /// Funder DOIs and withdrawn ROR ids that have begun to stand for a body.
    pub moves: BTreeMap<Id, Id>,
}

/// Derives the listings again from all records of the registers, which do not grow with the store.
pub fn relist(before: Option<Ledger<'_>>, ledger: &mut WritableLedger<'_>, registers: &[Register]) -> Result<Relisted> {
    if registers.is_empty() {
        return Ok(Relisted::default());
    }
    let read = ledger.read();
    let mut heads = Vec::new();
    for register in registers {
        heads.extend(read.heads_of_scheme(record_scheme(*register))?);
    }
    let records: Result<Vec<_>> = heads.par_iter().map(|head| read_record(read, head)).collect();
    let listings = identity::listings(records?);
    let mut gone = read.subjects(LedgerTable::Listings)?;
    gone.retain(|id| registers.contains(&Register::listing(id)) && !listings.contains_key(id));

    let mut found = Relisted::default();
    for (id, listing) in
        gone.iter().map(|id| (id, None)).chain(listings.iter().map(|(id, listing)| (id, Some(listing))))
    {
        if ledger.read().listing(id)?.as_ref() != listing {
            ledger.set_listing(id, listing)?;
        }
        if let Some(before) = before
            && before.listing(id)?.as_ref() != listing
        {
            found.ids.push(id.clone());
            if let Some(RegisterListing::StandsFor(head)) = listing {
                found.moves.insert(id.clone(), head.clone());
            }
        }
    }
    Ok(found)
}

pub fn record_scheme(register: Register) -> Scheme {
    match register {
        Register::Ror => Scheme::Ror,
        Register::Retractions => Scheme::Register,
    }
}

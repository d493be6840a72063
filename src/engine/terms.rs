//! The index's terms, and after them those that only this query has. A term has just one id.

use crate::index::{self, Cursor, Index, TermId, UNBOUND, is_inline};
use crate::term;
use oxigraph::model::{Literal, Term};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Terms {
    pub index: Arc<Index>,
    first_own: TermId,
    own: Vec<Arc<[u8]>>,
    ids: FxHashMap<Arc<[u8]>, TermId>,
}

/// A term's id, or its bytes if it has none yet. Threads find these; one of them then numbers the new.
pub enum Found {
    Id(TermId),
    New(Vec<u8>),
}

impl Terms {
    pub fn new(index: Arc<Index>) -> Self {
        Self { first_own: index.end(), index, own: Vec::new(), ids: FxHashMap::default() }
    }

    pub fn find_bytes(&self, bytes: Vec<u8>) -> Found {
        self.ids
            .get(&bytes[..])
            .copied()
            .or_else(|| self.index.id_of_bytes(&bytes))
            .map_or(Found::New(bytes), Found::Id)
    }

    /// `term` is canonical.
    pub fn find(&self, term: &Term) -> Found {
        index::inline(term.as_ref()).map_or_else(|| self.find_bytes(term::encode(term)), Found::Id)
    }

    pub fn number(&mut self, found: Found) -> TermId {
        match found {
            Found::Id(id) => id,
            Found::New(bytes) => *self.ids.entry(bytes.into()).or_insert_with_key(|bytes| {
                self.own.push(bytes.clone());
                self.first_own + self.own.len() as TermId - 1
            }),
        }
    }

    pub fn intern(&mut self, term: impl Into<Term>) -> TermId {
        let found = self.find(&term::canonical(term.into()));
        self.number(found)
    }

    /// The ids of false and of true.
    pub fn booleans(&mut self) -> [TermId; 2] {
        [false, true].map(|value| self.intern(Literal::from(value)))
    }

    /// The encoded term of an id that is neither unbound nor inline.
    pub fn bytes<'a>(&'a self, id: TermId, cursor: &'a mut Cursor) -> &'a [u8] {
        match id.checked_sub(self.first_own) {
            Some(position) => &self.own[position as usize],
            None => self.index.bytes(id, cursor),
        }
    }

    /// The first byte of a bound id's encoding.
    #[inline]
    pub fn kind(&self, id: TermId) -> u8 {
        match id.checked_sub(self.first_own) {
            _ if is_inline(id) => term::TYPED,
            Some(position) => self.own[position as usize][0],
            None => self.index.kind(id),
        }
    }

    pub fn term(&self, id: TermId, cursor: &mut Cursor) -> Option<Term> {
        match id {
            UNBOUND => None,
            _ if is_inline(id) => self.index.term(id, cursor),
            _ => term::decode(self.bytes(id, cursor)),
        }
    }
}

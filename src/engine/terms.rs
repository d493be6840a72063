//! The index's terms, and after them those that only this query has. A term has just one id.

use crate::index::{self, Cursor, Index, TermId, UNBOUND, inline_integer, is_inline};
use crate::term;
use hashbrown::HashTable;
use oxigraph::model::{Literal, Term};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use xxhash_rust::xxh3::xxh3_64;

/// Threads that number new terms at once seldom want the same shard.
const SHARDS: usize = 32;

pub struct Terms {
    pub index: Arc<Index>,
    first_own: TermId,
    own: boxcar::Vec<Box<[u8]>>,
    own_ids: [Mutex<HashTable<TermId>>; SHARDS],
    booleans: OnceLock<[TermId; 2]>,
}

impl Terms {
    pub fn new(index: Arc<Index>) -> Self {
        Self {
            first_own: index.end(),
            index,
            own: boxcar::Vec::new(),
            own_ids: Default::default(),
            booleans: OnceLock::new(),
        }
    }

    /// The id of an encoded term that is no inline integer.
    pub fn intern_bytes(&self, bytes: Vec<u8>) -> TermId {
        if let Some(id) = self.index.id_of_bytes(&bytes) {
            return id;
        }
        let hash = xxh3_64(&bytes);
        let own = |id: &TermId| &self.own[(id - self.first_own) as usize][..];
        // The table itself uses the lowest bits and the highest.
        let mut ids = self.own_ids[(hash >> 40) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = ids.find(hash, |id| own(id) == bytes) {
            return id;
        }
        let id = self.first_own + self.own.push(bytes.into()) as TermId;
        ids.insert_unique(hash, id, |id| xxh3_64(own(id)));
        id
    }

    pub fn intern_canonical(&self, term: &Term) -> TermId {
        index::inline(term.as_ref()).unwrap_or_else(|| self.intern_bytes(term::encode(term)))
    }

    pub fn intern(&self, term: impl Into<Term>) -> TermId {
        self.intern_canonical(&term::canonical(term.into()))
    }

    #[inline]
    pub fn integer(&self, value: i64) -> TermId {
        inline_integer(value).unwrap_or_else(|| self.intern(Literal::from(value)))
    }

    #[inline]
    pub fn boolean(&self, value: bool) -> TermId {
        self.booleans.get_or_init(|| [false, true].map(|value| self.intern(Literal::from(value))))[usize::from(value)]
    }

    /// Such ids depend on which thread came first, so no order may follow from them.
    pub fn is_own(&self, id: TermId) -> bool {
        id >= self.first_own && !is_inline(id)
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
        if is_inline(id) {
            return term::TYPED;
        }
        match id.checked_sub(self.first_own) {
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

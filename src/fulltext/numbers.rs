//! The read index's id for each entry, kept once it is known.
//!
//! Reading an entry's IRI and looking that up takes longer than all else that a query does with a hit.

use super::TextIndex;
use crate::index::{Index, TermId, UNBOUND};
use oxigraph::model::NamedNodeRef;
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, PoisonError};
use tantivy::{DocAddress, Result};

pub struct EntryNumbers {
    index: Arc<Index>,
    /// By segment and entry. `UNBOUND` until it is first wanted.
    ids: Vec<Vec<AtomicU32>>,
}

impl TextIndex {
    /// `None` if the index lacks one of them, as a damaged one may.
    pub(super) fn ids_of(&self, entries: &[DocAddress], index: &Arc<Index>) -> Result<Option<Vec<TermId>>> {
        let numbers = self.numbers_in(index);
        let id_of = |&entry: &DocAddress| {
            let known = &numbers.ids[entry.segment_ord as usize][entry.doc_id as usize];
            if known.load(Relaxed) == UNBOUND {
                let id = index.id(NamedNodeRef::new_unchecked(&self.iri(entry)?).into());
                known.store(id.unwrap_or(UNBOUND), Relaxed);
            }
            Ok(known.load(Relaxed))
        };
        let ids: Vec<_> = entries.par_iter().with_min_len(1024).map(id_of).collect::<Result<_>>()?;
        Ok((!ids.contains(&UNBOUND)).then_some(ids))
    }

    /// An index that was built again has other ids.
    fn numbers_in(&self, index: &Arc<Index>) -> Arc<EntryNumbers> {
        let mut held = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(numbers) = held.as_ref().filter(|numbers| Arc::ptr_eq(&numbers.index, index)) {
            return numbers.clone();
        }
        let mut ids = Vec::new();
        for segment in self.searcher.segment_readers() {
            ids.push((0..segment.max_doc()).map(|_| AtomicU32::new(UNBOUND)).collect());
        }
        held.insert(Arc::new(EntryNumbers { index: index.clone(), ids })).clone()
    }
}

//! The user's changes to the default graph, kept apart from what the records give.

use crate::term;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Triple};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The edits of one subject, by predicate.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits(pub BTreeMap<String, Edit>);

/// The edit of one property. Objects are encoded terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    /// The records have no say: the values are those inserted.
    pub overrides: bool,
    pub inserted: BTreeSet<Vec<u8>>,
    pub deleted: BTreeSet<Vec<u8>>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the user has decided about this triple, so that the records neither add nor remove it.
    pub fn decides(&self, triple: &Triple) -> bool {
        self.0.get(triple.predicate.as_str()).is_some_and(|edit| {
            let object = term::encode(&triple.object);
            edit.overrides || edit.deleted.contains(&object) || edit.inserted.contains(&object)
        })
    }

    /// Returns whether it was not among the insertions yet.
    pub fn insert(&mut self, triple: &Triple) -> bool {
        let edit = self.0.entry(triple.predicate.as_str().into()).or_default();
        let object = term::encode(&triple.object);
        edit.deleted.remove(&object);
        edit.inserted.insert(object)
    }

    pub fn inserted<'a>(&'a self, subject: &'a NamedOrBlankNode) -> impl Iterator<Item = Triple> {
        self.0.iter().flat_map(move |(predicate, edit)| {
            let objects = edit.inserted.iter().filter_map(|object| term::decode(object));
            objects.map(move |object| Triple::new(subject.clone(), NamedNode::new_unchecked(predicate), object))
        })
    }

    pub fn absorb(&mut self, other: Self) {
        for (predicate, mut edit) in other.0 {
            let own = self.0.entry(predicate).or_default();
            own.overrides |= edit.overrides;
            own.inserted.append(&mut edit.inserted);
            own.deleted.append(&mut edit.deleted);
        }
    }
}

//! The base's file: where its dictionary is, and the pairs of each property.

use super::adjacency::{Adjacency, AdjacencyEntry};
use super::file::{IndexFile, Span};
use super::{Direction, Property, TermId};
use serde::{Deserialize, Serialize};

pub type Base = IndexFile<Directory>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Directory {
    pub terms: u32,
    /// The first id of each kind of term, in the order of their first bytes.
    pub kind_starts: [TermId; 6],
    /// Where the dictionary's blocks start in the file, and the last one ends.
    pub block_starts: Span,
    /// Sorted.
    pub properties: Vec<PropertyEntry>,
    /// How many different subjects, and objects, the default graph has.
    pub default_keys: [usize; 2],
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PropertyEntry {
    pub property: Property,
    pub forward: AdjacencyEntry,
    pub backward: AdjacencyEntry,
}

impl Base {
    pub fn properties(&self, graph: TermId) -> &[PropertyEntry] {
        let entries = &self.directory.properties;
        let start = entries.partition_point(|entry| entry.property.graph < graph);
        &entries[start..entries.partition_point(|entry| entry.property.graph <= graph)]
    }

    pub fn property(&self, property: Property) -> Option<&PropertyEntry> {
        let entries = &self.directory.properties;
        entries.binary_search_by_key(&property, |entry| entry.property).ok().map(|at| &entries[at])
    }

    pub fn adjacency(&self, property: Property, direction: Direction) -> Adjacency<'_> {
        let Some(entry) = self.property(property) else { return Adjacency::default() };
        let pairs = if direction == Direction::Forward { &entry.forward } else { &entry.backward };
        pairs.open(self).unwrap_or_default()
    }
}

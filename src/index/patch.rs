//! The changes since the base was built, in layers that generations share. Each is several times the size of the next,
//! so a small write makes a small file.

use super::changes::Changes;
use super::file::{checksum, temporary_file};
use super::layer::{ChangedPairs, Layer, Pair};
use super::{Direction, PATCH_FILE, Property, TermId, damaged};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

/// Names the files of one generation's index, by their checksums.
#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub generation: u64,
    pub base: u64,
    /// The oldest first.
    pub layers: Vec<u64>,
    /// How many terms and pairs have been written since the base, whether or not they were undone.
    pub churn: usize,
}

impl Listing {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(folder.join(PATCH_FILE))?;
        let (body, sum) = bytes.split_last_chunk::<8>().ok_or_else(damaged)?;
        if checksum(body) != u64::from_le_bytes(*sum) {
            return Err(damaged());
        }
        postcard::from_bytes(body).map_err(|_| damaged())
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let mut file = temporary_file(folder)?;
        file.write_all(&[&bytes[..], &checksum(&bytes).to_le_bytes()].concat())?;
        file.as_file().sync_all()?;
        file.persist(folder.join(PATCH_FILE))?;
        Ok(())
    }
}

pub fn layer_name(checksum: u64) -> String {
    format!("index.{checksum:016x}")
}

pub struct Patch {
    pub layers: Vec<Arc<Layer>>,
    pub churn: usize,
    pub term_count: u32,
    properties: BTreeMap<Property, PatchedProperty>,
}

#[derive(Default)]
struct PatchedProperty {
    /// A pair that came and went counts in both.
    added: usize,
    removed: usize,
    changes: [OnceLock<Changes>; 2],
}

impl Patch {
    pub fn new(layers: Vec<Arc<Layer>>, churn: usize) -> Self {
        let mut properties = BTreeMap::<Property, PatchedProperty>::new();
        for (&property, spans) in layers.iter().flat_map(|layer| &layer.directory.properties) {
            let (added, removed) = spans.counts();
            let sum = properties.entry(property).or_default();
            sum.added += added;
            sum.removed += removed;
        }
        Self { term_count: layers.iter().map(|layer| layer.term_count()).sum(), layers, churn, properties }
    }

    pub fn term(&self, mut position: u32) -> &[u8] {
        for layer in &self.layers {
            if position < layer.term_count() {
                return layer.term(position);
            }
            position -= layer.term_count();
        }
        &[]
    }

    pub fn position(&self, term: &[u8]) -> Option<u32> {
        let mut before = 0;
        for layer in &self.layers {
            if let Some(position) = layer.position(term) {
                return Some(before + position);
            }
            before += layer.term_count();
        }
        None
    }

    pub fn all_properties(&self) -> impl Iterator<Item = Property> {
        self.properties.keys().copied()
    }

    pub fn properties(&self, graph: TermId) -> impl Iterator<Item = Property> {
        let of_graph = Property { graph, predicate: 0 }..=Property { graph, predicate: TermId::MAX };
        self.properties.range(of_graph).map(|(property, _)| *property)
    }

    /// How many triples were added and removed.
    pub fn counts(&self, property: Property) -> (usize, usize) {
        self.properties.get(&property).map_or((0, 0), |patched| (patched.added, patched.removed))
    }

    /// How a property differs from the base's, from one pair to another.
    pub fn pairs_within(&self, property: Property, least: Pair, greatest: Pair) -> ChangedPairs {
        let mut pairs = ChangedPairs::default();
        for layer in self.layers.iter().filter(|layer| layer.directory.properties.contains_key(&property)) {
            pairs.extend(&layer.pairs_within(property, least, greatest));
        }
        pairs
    }

    pub fn pairs(&self, property: Property) -> ChangedPairs {
        self.pairs_within(property, (0, 0), (TermId::MAX, TermId::MAX))
    }

    pub fn changes(&self, property: Property, direction: Direction) -> Option<&Changes> {
        let slot = &self.properties.get(&property)?.changes[direction as usize];
        Some(slot.get_or_init(|| Changes::new(&self.pairs(property), direction)))
    }
}

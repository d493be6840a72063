//! The changes since the base was built. The file names its generation and its base.

use super::changes::Changes;
use super::file::checksum;
use super::{Direction, Property, TermId, damaged};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

/// Subject and object.
pub type Pair = (TermId, TermId);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Contents {
    pub generation: u64,
    pub base: u64,
    /// The encoded terms that the base lacks. Their ids follow the base's.
    pub terms: Vec<Box<[u8]>>,
    /// For each property, the pairs that the base lacks and those that it has but the graph has not.
    pub properties: BTreeMap<Property, (Vec<Pair>, Vec<Pair>)>,
}

impl Contents {
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let bytes = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let mut file = super::builder::temporary_file(path)?;
        file.write_all(&[&bytes[..], &checksum(&bytes).to_le_bytes()].concat())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}

pub struct Patch {
    pub contents: Contents,
    positions: OnceLock<FxHashMap<Box<[u8]>, u32>>,
    changes: FxHashMap<Property, [OnceLock<Changes>; 2]>,
}

impl Patch {
    pub fn open(path: &Path, generation: u64, base: u64) -> io::Result<Self> {
        let bytes = std::fs::read(path)?;
        let (body, _) =
            bytes.split_last_chunk().filter(|(body, sum)| checksum(body).to_le_bytes() == **sum).ok_or_else(damaged)?;
        let contents: Contents = postcard::from_bytes(body).map_err(|_| damaged())?;
        if (contents.generation, contents.base) != (generation, base) {
            return Err(damaged());
        }
        Ok(Self::new(contents))
    }

    pub fn new(contents: Contents) -> Self {
        let changes = contents.properties.keys().map(|&property| (property, Default::default())).collect();
        Self { contents, positions: OnceLock::new(), changes }
    }

    pub fn terms(&self) -> &[Box<[u8]>] {
        &self.contents.terms
    }

    pub fn position(&self, term: &[u8]) -> Option<u32> {
        self.positions.get_or_init(|| self.terms().iter().cloned().zip(0..).collect()).get(term).copied()
    }

    pub fn properties(&self, graph: TermId) -> impl Iterator<Item = Property> {
        let of_graph = Property { graph, predicate: 0 }..=Property { graph, predicate: TermId::MAX };
        self.contents.properties.range(of_graph).map(|(property, _)| *property)
    }

    /// How many triples were added and removed.
    pub fn counts(&self, property: Property) -> (usize, usize) {
        self.contents.properties.get(&property).map_or((0, 0), |(added, removed)| (added.len(), removed.len()))
    }

    pub fn changes(&self, property: Property, direction: Direction) -> Option<&Changes> {
        let slot = &self.changes.get(&property)?[direction as usize];
        Some(slot.get_or_init(|| Changes::new(&self.contents.properties[&property], direction)))
    }
}

//! One file of a patch: the terms that some writes brought, and the pairs that they added and removed.

use super::file::{IndexFile, IndexFileWriter, Span};
use super::{Property, TermId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io;

/// Subject and object.
pub type Pair = (TermId, TermId);

/// Both are sorted. What lies below lacks the added pairs, and has the removed ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedPairs {
    pub added: Vec<Pair>,
    pub removed: Vec<Pair>,
}

impl ChangedPairs {
    pub fn len(&self) -> usize {
        self.added.len() + self.removed.len()
    }

    /// Goes on to later changes, which may undo these.
    pub fn extend(&mut self, later: &Self) {
        let added = sum_of(without(&self.added, &later.removed), without(&later.added, &self.removed));
        let removed = sum_of(without(&self.removed, &later.added), without(&later.removed, &self.added));
        *self = Self { added, removed };
    }
}

fn without(pairs: &[Pair], unwanted: &[Pair]) -> Vec<Pair> {
    pairs.iter().copied().filter(|pair| unwanted.binary_search(pair).is_err()).collect()
}

fn sum_of(mut pairs: Vec<Pair>, more: Vec<Pair>) -> Vec<Pair> {
    pairs.extend(more);
    // This sort merges what is sorted already.
    pairs.sort();
    pairs
}

/// A layer in memory.
#[derive(Default)]
pub struct Contents {
    /// The encoded terms that nothing below has. Their ids follow those below.
    pub terms: Vec<Box<[u8]>>,
    pub properties: BTreeMap<Property, ChangedPairs>,
}

impl Contents {
    pub fn size(&self) -> usize {
        self.terms.len() + self.properties.values().map(ChangedPairs::len).sum::<usize>()
    }

    pub fn extend(&mut self, later: Self) {
        self.terms.extend(later.terms);
        for (property, pairs) in later.properties {
            self.properties.entry(property).or_default().extend(&pairs);
        }
        self.properties.retain(|_, pairs| pairs.len() > 0);
    }

    pub fn write(&self, file: &File) -> io::Result<Layer> {
        let mut out = IndexFileWriter::new(file.try_clone()?);
        let mut bounds = 0_u64.to_le_bytes().to_vec();
        for term in &self.terms {
            bounds.extend((out.append(term)?.end as u64).to_le_bytes());
        }
        let mut order: Vec<_> = (0..self.terms.len() as u32).collect();
        order.par_sort_unstable_by_key(|&position| &self.terms[position as usize]);
        let order: Vec<_> = order.into_iter().flat_map(u32::to_le_bytes).collect();
        let mut directory = LayerDirectory {
            term_bounds: out.append(&bounds)?,
            term_order: out.append(&order)?,
            properties: BTreeMap::new(),
        };
        let bytes_of = |pairs: &[Pair]| pairs.iter().flat_map(|&pair| encode(pair)).collect::<Vec<_>>();
        for (&property, pairs) in &self.properties {
            let added = out.append(&bytes_of(&pairs.added))?;
            directory.properties.insert(property, PairSpans { added, removed: out.append(&bytes_of(&pairs.removed))? });
        }
        out.finish(&directory)?;
        Layer::map(file)
    }
}

/// Big-endian, so that the bytes sort as the pairs do.
fn encode((subject, object): Pair) -> [u8; 8] {
    (u64::from(subject) << 32 | u64::from(object)).to_be_bytes()
}

fn decode(bytes: &[u8; 8]) -> Pair {
    let both = u64::from_be_bytes(*bytes);
    ((both >> 32) as TermId, both as TermId)
}

pub type Layer = IndexFile<LayerDirectory>;

#[derive(Serialize, Deserialize)]
pub struct LayerDirectory {
    /// Where each term starts in the file, and the last one ends.
    term_bounds: Span,
    /// The terms' positions, in the order of their bytes.
    term_order: Span,
    pub properties: BTreeMap<Property, PairSpans>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PairSpans {
    added: Span,
    removed: Span,
}

impl PairSpans {
    /// How many pairs are added and removed.
    pub fn counts(&self) -> (usize, usize) {
        (self.added.len() / 8, self.removed.len() / 8)
    }
}

impl Layer {
    pub fn term_count(&self) -> u32 {
        (self.directory.term_order.len() / 4) as u32
    }

    pub fn size(&self) -> usize {
        let counts = self.directory.properties.values().map(PairSpans::counts);
        self.term_count() as usize + counts.map(|(added, removed)| added + removed).sum::<usize>()
    }

    pub fn term(&self, position: u32) -> &[u8] {
        self.item(&self.directory.term_bounds, position as usize)
    }

    pub fn position(&self, term: &[u8]) -> Option<u32> {
        let order = self.read(self.directory.term_order.clone())?.as_chunks().0;
        let rank = order.binary_search_by(|&position| self.term(u32::from_le_bytes(position)).cmp(term)).ok()?;
        Some(u32::from_le_bytes(order[rank]))
    }

    /// A property's changes from one pair to another.
    pub fn pairs_within(&self, property: Property, least: Pair, greatest: Pair) -> ChangedPairs {
        let Some(spans) = self.directory.properties.get(&property) else { return ChangedPairs::default() };
        let within = |span: &Span| {
            let pairs = self.read(span.clone()).unwrap_or_default().as_chunks().0;
            let start = pairs.partition_point(|pair| decode(pair) < least);
            pairs[start..].iter().map(decode).take_while(|pair| *pair <= greatest).collect()
        };
        ChangedPairs { added: within(&spans.added), removed: within(&spans.removed) }
    }

    pub fn pairs(&self, property: Property) -> ChangedPairs {
        self.pairs_within(property, (0, 0), (TermId::MAX, TermId::MAX))
    }

    pub fn contents(&self) -> Contents {
        Contents {
            terms: (0..self.term_count()).map(|position| self.term(position).into()).collect(),
            properties: self.directory.properties.keys().map(|&property| (property, self.pairs(property))).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_changes_undo_earlier_ones_and_join_the_rest() {
        let mut pairs = ChangedPairs { added: vec![(1, 1), (3, 3)], removed: vec![(5, 5), (7, 7)] };
        pairs.extend(&ChangedPairs { added: vec![(2, 2), (5, 5)], removed: vec![(1, 1), (6, 6)] });
        assert_eq!(pairs, ChangedPairs { added: vec![(2, 2), (3, 3)], removed: vec![(6, 6), (7, 7)] });
    }

    #[test]
    fn a_layer_gives_back_its_terms_and_pairs() {
        let property = Property { graph: 0, predicate: 9 };
        let pairs = ChangedPairs { added: vec![(1, 300), (2, 1), (2, TermId::MAX)], removed: vec![(256, 2)] };
        let terms = [&b"pear"[..], b"apple", b"plum"].map(Box::from).to_vec();
        let contents = Contents { terms, properties: [(property, pairs.clone())].into() };
        let layer = contents.write(&tempfile::tempfile().unwrap()).unwrap();
        assert_eq!((layer.size(), layer.term(2), layer.pairs(property)), (7, &b"plum"[..], pairs));
        assert_eq!([&b"apple"[..], b"pear", b"pea"].map(|term| layer.position(term)), [Some(1), Some(0), None]);
        assert_eq!(layer.pairs_within(property, (2, 0), (2, TermId::MAX)).len(), 2);
    }
}

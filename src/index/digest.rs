//! A number for the triples of the default graph, by which two indexes are compared.

use super::{Cursor, DEFAULT_GRAPH, Direction, Index, TermId};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

impl Index {
    /// It depends neither on the ids of the terms nor on the history of the graph.
    pub fn digest(&self) -> u64 {
        let hash_of = |cursor: &mut Cursor, id: TermId| xxh3_64(self.bytes(id, cursor));
        let hashes: Vec<_> = (1..self.end()).into_par_iter().map_init(Cursor::default, hash_of).collect();
        self.release_pages();
        // An inline integer has one id everywhere.
        let hash = |id: TermId| hashes.get(id as usize - 1).copied().unwrap_or(id.into());
        let sum_of = |predicate: TermId| {
            let mut sum = 0_u64;
            self.pairs(predicate, Direction::Forward).for_each(|subject, objects| {
                for object in objects.iter() {
                    let triple = [subject, predicate, object].map(|id| hash(id).to_le_bytes());
                    sum = sum.wrapping_add(xxh3_64(triple.as_flattened()));
                }
            });
            self.release_pages();
            sum
        };
        self.predicates(DEFAULT_GRAPH).into_par_iter().map(sum_of).reduce(|| 0, u64::wrapping_add)
    }
}

//! One graph of the index, or the merge of several, as a query's FROM asks for.

use super::changes::Changes;
use super::layer::ChangedPairs;
use super::{ALL_IDS, DEFAULT_GRAPH, Direction, Index, Property, Relation, Statistics, TermId};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

pub struct GraphView {
    index: Arc<Index>,
    graphs: Vec<TermId>,
    /// For each predicate, in either direction: what the other graphs add to the one that has most of it.
    merged: OnceLock<FxHashMap<TermId, [OnceLock<Changes>; 2]>>,
}

impl GraphView {
    pub fn of(index: Arc<Index>, mut graphs: Vec<TermId>) -> Self {
        graphs.sort_unstable();
        graphs.dedup();
        Self { index, graphs, merged: OnceLock::new() }
    }

    pub fn default_graph(index: Arc<Index>) -> Self {
        Self::of(index, vec![DEFAULT_GRAPH])
    }

    /// Tells apart the views of one query, of which only its default graph is a merge.
    pub fn name(&self) -> TermId {
        if let [only] = self.graphs[..] { only } else { DEFAULT_GRAPH }
    }

    /// Sorted.
    pub fn predicates(&self) -> Vec<TermId> {
        let mut all: Vec<_> = self.graphs.iter().flat_map(|&graph| self.index.predicates(graph)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn properties(&self, predicate: TermId) -> impl Iterator<Item = Property> {
        self.graphs.iter().map(move |&graph| Property { graph, predicate })
    }

    /// Upper bounds, for a merge.
    pub fn statistics(&self, predicate: TermId) -> Statistics {
        let mut sum = Statistics::default();
        for one in self.properties(predicate).map(|property| self.index.statistics(property)) {
            sum.triples += one.triples;
            sum.subjects += one.subjects;
            sum.objects += one.objects;
        }
        sum
    }

    /// How many values a key has. For a merge it is an upper bound, which costs no merging.
    pub fn most_values(&self, predicate: TermId, direction: Direction, key: TermId) -> usize {
        self.properties(predicate).map(|property| self.index.relation(property, direction).values(key).len()).sum()
    }

    /// The number of a predicate's triples.
    pub fn size(&self, predicate: TermId) -> usize {
        if self.graphs.len() > 1 {
            return self.relation(predicate, Direction::Forward).count_within(&ALL_IDS).pairs;
        }
        self.statistics(predicate).triples
    }

    /// The number of different subjects or objects of all its triples, if the index has it at hand.
    pub fn counted_keys(&self, direction: Direction) -> Option<usize> {
        let is_as_built = self.graphs == [DEFAULT_GRAPH] && self.index.patch.properties(DEFAULT_GRAPH).next().is_none();
        is_as_built.then(|| self.index.base.directory.default_keys[direction as usize])
    }

    pub fn relation(&self, predicate: TermId, direction: Direction) -> Relation<'_> {
        if let [graph] = self.graphs[..] {
            return self.index.relation(Property { graph, predicate }, direction);
        }
        let merged =
            self.merged.get_or_init(|| self.predicates().into_iter().map(|id| (id, Default::default())).collect());
        let largest = self.properties(predicate).max_by_key(|&property| self.index.statistics(property).triples);
        let Some((largest, changes)) = largest.zip(merged.get(&predicate)) else { return Relation::default() };
        let changes =
            changes[direction as usize].get_or_init(|| Changes::new(&self.difference_from(largest), direction));
        Relation::new(self.index.base.adjacency(largest, direction), Some(changes))
    }

    /// The pairs to add to a property's base, and to take from it, to get those of all the graphs.
    fn difference_from(&self, largest: Property) -> ChangedPairs {
        let ChangedPairs { mut added, mut removed } = self.index.patch.pairs(largest);
        let mut others = Vec::new();
        for property in self.properties(largest.predicate).filter(|property| *property != largest) {
            let relation = self.index.relation(property, Direction::Forward);
            relation.for_each(|subject, objects| others.extend(objects.iter().map(|object| (subject, object))));
        }
        others.sort_unstable();
        removed.retain(|pair| others.binary_search(pair).is_err());
        let stored = self.index.unpatched(largest);
        added.extend(others.into_iter().filter(|&(subject, object)| !stored.values(subject).contains(object)));
        added.sort_unstable();
        added.dedup();
        ChangedPairs { added, removed }
    }
}

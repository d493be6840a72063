//! Every statement, sorted by graph, subject, predicate and object whatever the index's history.

use super::{Cursor, DEFAULT_GRAPH, Direction, Index, Property, TermId, damaged, is_inline};
use crate::term;
use oxigraph::model::{NamedOrBlankNode, Quad, Triple};
use std::io;

impl Index {
    /// Those of the default graph.
    pub fn for_each_triple<E: From<io::Error>>(&self, visit: impl FnMut(Triple) -> Result<(), E>) -> Result<(), E> {
        OrderedWalk::of(self).walk(DEFAULT_GRAPH, visit)
    }

    /// Those of the named graphs.
    pub fn for_each_named_quad<E: From<io::Error>>(
        &self,
        mut visit: impl FnMut(Quad) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut walk = OrderedWalk::of(self);
        let mut graphs = self.named_graphs();
        walk.sort(&mut graphs);
        for graph in graphs {
            let name = self.term(graph, &mut Cursor::default()).and_then(|name| name.try_into().ok());
            let name: NamedOrBlankNode = name.ok_or_else(damaged)?;
            walk.walk(graph, |triple| visit(triple.in_graph(name.clone())))?;
        }
        Ok(())
    }
}

struct OrderedWalk<'a> {
    index: &'a Index,
    /// For each term of the patch, the base's first id after it.
    places: Vec<TermId>,
    /// By id. All are false between two graphs.
    is_listed: Vec<bool>,
}

impl<'a> OrderedWalk<'a> {
    fn of(index: &'a Index) -> Self {
        let place = |position| index.search(index.patch.term(position)).unwrap_or_else(|next| next);
        let places = (0..index.patch.term_count).map(place).collect();
        Self { index, places, is_listed: vec![false; index.end() as usize] }
    }

    /// A term of the patch comes just before the base's first one after it, and those with one place go by their bytes.
    fn sort(&self, ids: &mut [TermId]) {
        ids.sort_unstable_by_key(|&id| match id.checked_sub(self.index.sorted_end()).filter(|_| !is_inline(id)) {
            Some(position) => (self.places[position as usize], false, self.index.patch.term(position)),
            None => (id, true, &[][..]),
        });
    }

    fn walk<E: From<io::Error>>(
        &mut self,
        graph: TermId,
        mut visit: impl FnMut(Triple) -> Result<(), E>,
    ) -> Result<(), E> {
        let index = self.index;
        let mut cursor = Cursor::default();
        let mut read = |id| index.term(id, &mut cursor).ok_or_else(damaged);
        let mut predicates = index.predicates(graph);
        self.sort(&mut predicates);
        let mut relations = Vec::new();
        let mut subjects = Vec::new();
        for predicate in predicates {
            let relation = index.relation(Property { graph, predicate }, Direction::Forward);
            relation.for_each(|subject, _| {
                if !std::mem::replace(&mut self.is_listed[subject as usize], true) {
                    subjects.push(subject);
                }
            });
            relations.push((read(predicate)?, relation));
        }
        index.check()?;
        self.sort(&mut subjects);
        let mut objects = Vec::new();
        for id in subjects {
            self.is_listed[id as usize] = false;
            let subject = read(id)?;
            for (predicate, relation) in &relations {
                relation.values(id).append_to(&mut objects);
                self.sort(&mut objects);
                for object in objects.drain(..) {
                    visit(term::triple(subject.clone(), predicate.clone(), read(object)?).ok_or_else(damaged)?)?;
                }
            }
        }
        Ok(())
    }
}

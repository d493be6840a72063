//! What stays the same throughout a query: its terms, its graphs, its clock and its limits.

use super::terms::Terms;
use super::{Flow, Halt};
use crate::index::{GraphView, Index, TermId};
use crate::sparql::algebra;
use crate::sparql::replay::Replays;
use oxigraph::model::{Literal, NamedNode, Term};
use oxiri::Iri;
use oxsdatatypes::DateTime;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

#[derive(Clone, Copy, Default)]
pub struct Allowance {
    pub megabytes: Option<u64>,
    pub deadline: Option<Instant>,
    pub explain: bool,
}

pub struct Environment {
    pub(super) terms: Terms,
    pub(super) replays: Replays,
    pub(super) base: Option<Iri<String>>,
    pub(super) allowance: Allowance,
    pub(super) default_graph: Arc<GraphView>,
    /// Sorted. `None` for those of the index.
    listed_graphs: Option<Vec<TermId>>,
    stored_graphs: OnceLock<Vec<TermId>>,
    now: OnceLock<DateTime>,
}

impl Environment {
    /// `all_graphs` are the store's named graphs, for a query that [`needs_empty_graphs`].
    pub fn new(
        index: Arc<Index>,
        query: &Query,
        all_graphs: Option<Vec<Term>>,
        replays: Replays,
        allowance: Allowance,
    ) -> Self {
        let terms = Terms::new(index.clone());
        let ids = |names: &[NamedNode]| names.iter().map(|name| terms.intern(name.clone())).collect::<Vec<_>>();
        let default_graph = Arc::new(match query.dataset() {
            Some(dataset) => GraphView::of(index, ids(&dataset.default)),
            None => GraphView::default_graph(index),
        });
        let mut listed_graphs = match query.dataset().and_then(|dataset| dataset.named.as_ref()) {
            Some(named) => Some(ids(named)),
            None => all_graphs.map(|names| names.into_iter().map(|name| terms.intern(name)).collect()),
        };
        if let Some(graphs) = &mut listed_graphs {
            graphs.sort_unstable();
            graphs.dedup();
        }
        Self {
            terms,
            replays,
            base: query.base_iri().cloned(),
            allowance,
            default_graph,
            listed_graphs,
            stored_graphs: OnceLock::new(),
            now: OnceLock::new(),
        }
    }

    /// Sorted.
    pub(super) fn named_graphs(&self) -> &[TermId] {
        match &self.listed_graphs {
            Some(graphs) => graphs,
            None => self.stored_graphs.get_or_init(|| self.terms.index.named_graphs()),
        }
    }

    pub(super) fn has_graph(&self, name: TermId) -> bool {
        self.named_graphs().binary_search(&name).is_ok()
    }

    pub(super) fn view(&self, graphs: Vec<TermId>) -> Arc<GraphView> {
        Arc::new(GraphView::of(self.terms.index.clone(), graphs))
    }

    pub(super) fn now(&self) -> Term {
        Literal::from(*self.now.get_or_init(DateTime::now)).into()
    }

    pub(super) fn check_time(&self) -> Flow {
        if self.allowance.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Halt::OutOfTime);
        }
        Ok(())
    }

    /// How many ids an operator may put by before it has to sum them up or pass them on: a 32nd of the memory.
    pub(super) fn spare_cells(&self) -> usize {
        const MOST: u64 = 8 << 20;
        self.allowance.megabytes.map_or(MOST, |megabytes| megabytes.saturating_mul(1 << 13).clamp(1 << 16, MOST))
            as usize
    }
}

/// Whether a graph without triples could add to the answer. The index does not know of those.
pub fn needs_empty_graphs(query: &Query) -> bool {
    algebra::contains(
        algebra::root(query),
        |part| matches!(part, GraphPattern::Graph { inner, .. } if !needs_triple(inner)),
    )
}

fn needs_triple(pattern: &GraphPattern) -> bool {
    match pattern {
        GraphPattern::Bgp { patterns } => !patterns.is_empty(),
        GraphPattern::Path { path, .. } => !algebra::may_be_empty(path),
        GraphPattern::Join { left, right } => needs_triple(left) || needs_triple(right),
        GraphPattern::Union { left, right } => needs_triple(left) && needs_triple(right),
        GraphPattern::Group { inner, variables, .. } => !variables.is_empty() && needs_triple(inner),
        GraphPattern::Graph { .. } | GraphPattern::Service { .. } => false,
        other => algebra::children(other).first().is_some_and(|first| needs_triple(first)),
    }
}

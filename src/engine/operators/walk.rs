//! Where a property path leads from one node.

use crate::engine::planning::PathShape;
use crate::engine::table::Column;
use crate::index::{Direction, GraphView, Relation, TermId};
use rustc_hash::FxHashSet;

/// A route with its columns opened.
pub enum Walk<'a> {
    Links(Vec<Relation<'a>>),
    Sequence(Box<Walk<'a>>, Box<Walk<'a>>),
    Either(Box<Walk<'a>>, Box<Walk<'a>>),
    Repeat { walk: Box<Walk<'a>>, may_stay: bool, may_go_on: bool },
}

impl<'a> Walk<'a> {
    pub fn open(route: &PathShape, graph: &'a GraphView) -> Self {
        let open = |route| Box::new(Self::open(route, graph));
        match route {
            PathShape::Link(predicate, direction) => Self::Links(vec![graph.relation(*predicate, *direction)]),
            PathShape::Except(excluded, direction) => {
                let allowed = graph.predicates().into_iter().filter(|id| !excluded.contains(id));
                Self::Links(allowed.map(|id| graph.relation(id, *direction)).collect())
            }
            PathShape::Sequence(a, b) => Self::Sequence(open(a), open(b)),
            PathShape::Either(a, b) => Self::Either(open(a), open(b)),
            PathShape::Repeat { route, may_stay, may_go_on } => {
                Self::Repeat { walk: open(route), may_stay: *may_stay, may_go_on: *may_go_on }
            }
        }
    }

    /// One step along any triple, either way. It starts from every node of the graph.
    pub fn anywhere(graph: &'a GraphView) -> Self {
        let along = |direction| Box::new(Self::open(&PathShape::Except(Vec::new(), direction), graph));
        Self::Either(along(Direction::Forward), along(Direction::Backward))
    }

    /// Whether it may take no step at all.
    pub fn may_stay(&self) -> bool {
        match self {
            Self::Links(_) => false,
            Self::Sequence(a, b) => a.may_stay() && b.may_stay(),
            Self::Either(a, b) => a.may_stay() || b.may_stay(),
            Self::Repeat { walk, may_stay, .. } => *may_stay || walk.may_stay(),
        }
    }

    /// Whether its first step can be taken from there.
    pub fn leaves(&self, node: TermId) -> bool {
        match self {
            Self::Links(relations) => relations.iter().any(|links| !links.values(node).is_empty()),
            Self::Sequence(a, b) => a.leaves(node) || (a.may_stay() && b.leaves(node)),
            Self::Either(a, b) => a.leaves(node) || b.leaves(node),
            Self::Repeat { walk, .. } => walk.leaves(node),
        }
    }

    /// Appends where it leads from `start`, some nodes perhaps twice.
    pub fn ends(&self, start: TermId, ends: &mut Column) {
        match self {
            Self::Links(relations) => {
                for links in relations {
                    links.values(start).append_to(ends);
                }
            }
            Self::Sequence(a, b) => {
                let mut middles = Vec::new();
                a.ends(start, &mut middles);
                middles.sort_unstable();
                middles.dedup();
                for middle in middles {
                    b.ends(middle, ends);
                }
            }
            Self::Either(a, b) => {
                a.ends(start, ends);
                b.ends(start, ends);
            }
            Self::Repeat { walk, may_stay, may_go_on } => {
                if *may_stay {
                    ends.push(start);
                }
                if *may_go_on { walk.closure(start, ends) } else { walk.ends(start, ends) }
            }
        }
    }

    /// Appends where it leads if it is taken once or more.
    fn closure(&self, start: TermId, ends: &mut Column) {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        let mut next = ends.len();
        let mut from = Some(start);
        while let Some(node) = from {
            self.ends(node, &mut found);
            ends.extend(found.drain(..).filter(|&end| seen.insert(end)));
            from = ends.get(next).copied();
            next += 1;
        }
    }

    /// Appends every node from which its first step can be taken.
    pub fn starts(&self, starts: &mut Column) {
        match self {
            Self::Links(relations) => {
                for links in relations {
                    links.for_each(|key, _| starts.push(key));
                }
            }
            Self::Sequence(a, _) if !a.may_stay() => a.starts(starts),
            Self::Sequence(a, b) | Self::Either(a, b) => {
                a.starts(starts);
                b.starts(starts);
            }
            Self::Repeat { walk, .. } => walk.starts(starts),
        }
    }
}

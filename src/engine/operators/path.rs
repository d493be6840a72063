//! Property paths, walked from whichever end is known, once for each different start.

use super::join::join;
use super::scan::Known;
use crate::engine::Declined;
use crate::engine::execution::{Evaluated, Execution};
use crate::engine::planning::{PathPattern, Route, Wanted};
use crate::engine::table::{Column, IdTable};
use crate::engine::variables::Vars;
use crate::index::{Direction, Index, Relation, TermId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::iter::repeat_n;

/// A route with its columns opened.
enum Walk<'a> {
    Links(Vec<Relation<'a>>),
    Sequence(Box<Walk<'a>>, Box<Walk<'a>>),
    Either(Box<Walk<'a>>, Box<Walk<'a>>),
    /// A walk of no steps stays at a node of the graph: a key of one of `nodes`.
    Repeat {
        walk: Box<Walk<'a>>,
        nodes: Vec<Relation<'a>>,
        may_go_on: bool,
    },
}

impl<'a> Walk<'a> {
    fn open(route: &Route, index: &'a Index) -> Self {
        let open = |route| Box::new(Self::open(route, index));
        let all = |direction| index.predicates().into_iter().map(move |id| (id, index.relation(id, direction)));
        match route {
            Route::Link(predicate, direction) => Self::Links(vec![index.relation(*predicate, *direction)]),
            Route::Except(excluded, direction) => {
                Self::Links(all(*direction).filter(|(id, _)| !excluded.contains(id)).map(|(_, links)| links).collect())
            }
            Route::Sequence(a, b) => Self::Sequence(open(a), open(b)),
            Route::Either(a, b) => Self::Either(open(a), open(b)),
            Route::Repeat { route, may_stay, may_go_on } => {
                let nodes = if *may_stay {
                    all(Direction::Forward).chain(all(Direction::Backward)).map(|(_, links)| links).collect()
                } else {
                    Vec::new()
                };
                Self::Repeat { walk: open(route), nodes, may_go_on: *may_go_on }
            }
        }
    }

    /// Appends where it leads from `start`. As in oxigraph, only a sequence or a negated set reaches a node twice.
    fn ends(&self, start: TermId, ends: &mut Column) {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        match self {
            Self::Links(relations) => relations.iter().for_each(|links| links.values(start).append_to(ends)),
            Self::Sequence(a, b) => {
                a.ends(start, &mut found);
                found.into_iter().for_each(|middle| b.ends(middle, ends));
            }
            Self::Either(a, b) => {
                [a, b].iter().for_each(|walk| walk.ends(start, &mut found));
                ends.extend(found.into_iter().filter(|&end| seen.insert(end)));
            }
            Self::Repeat { walk, nodes, may_go_on } => {
                if nodes.iter().any(|links| !links.values(start).is_empty()) {
                    seen.insert(start);
                    ends.push(start);
                }
                let (mut from, mut next) = (start, ends.len());
                loop {
                    walk.ends(from, &mut found);
                    ends.extend(found.drain(..).filter(|&end| seen.insert(end)));
                    let Some(&node) = ends.get(next).filter(|_| *may_go_on) else { break };
                    (from, next) = (node, next + 1);
                }
            }
        }
    }

    /// Appends every node that it may lead from.
    fn starts(&self, starts: &mut Column) {
        match self {
            Self::Repeat { walk, nodes, .. } if nodes.is_empty() => walk.starts(starts),
            Self::Links(relations) | Self::Repeat { nodes: relations, .. } => {
                relations.iter().for_each(|links| links.for_each(|key, _| starts.push(key)))
            }
            Self::Sequence(first, _) => first.starts(starts),
            Self::Either(a, b) => [a, b].iter().for_each(|walk| walk.starts(starts)),
        }
    }
}

pub fn path(execution: &mut Execution<'_>, table: &IdTable, pattern: &PathPattern, wanted: Wanted) -> Evaluated {
    let index = execution.terms.index.clone();
    let vars: Vars = [pattern.subject, pattern.object].iter().filter_map(|place| place.var()).collect();
    let (start, end, free, route) = match (Known::of(pattern.subject, table), Known::of(pattern.object, table)) {
        // One walk from a constant serves every row.
        (Some(subject), Some(object))
            if (subject.is_free() && !object.is_free())
                || matches!((subject, object), (Known::Column(_), Known::Term(_))) =>
        {
            (object, subject, pattern.subject, pattern.route.reversed())
        }
        (Some(subject), Some(object)) if !subject.is_free() => (subject, object, pattern.object, pattern.route.clone()),
        _ => {
            let mut starts = Vec::new();
            Walk::open(&pattern.route, &index).starts(&mut starts);
            starts.sort_unstable();
            starts.dedup();
            let seeds = pattern
                .subject
                .var()
                .map_or_else(IdTable::unit, |var| IdTable::with_len(starts.len()).with(var, starts));
            if table.is_unit() {
                return path(execution, &seeds, pattern, wanted);
            }
            let all =
                execution.uncapped(|execution| path(execution, &seeds, pattern, Wanted { columns: vars, ..wanted }))?;
            return join(execution, table, &all, wanted);
        }
    };
    let (walk, room) = (Walk::open(&route, &index), execution.room((table.vars() | vars).with(0)));
    let (mut reached, mut spans) = (Vec::new(), FxHashMap::default());
    let (mut rows, mut ends) = (Vec::new(), Vec::new());
    for (row, from) in (0..table.len()).filter_map(|row| Some((row, start.at(row)?))) {
        let span = spans.entry(from).or_insert_with(|| {
            let first = reached.len();
            walk.ends(from, &mut reached);
            reached[first..].sort_unstable();
            first..reached.len()
        });
        let found = &reached[span.clone()];
        match end.at(row) {
            Some(end) => rows.extend(found.binary_search(&end).ok().map(|_| row as u32)),
            None => {
                rows.extend(repeat_n(row as u32, found.len()));
                ends.extend_from_slice(found);
            }
        }
        if rows.len().max(reached.len()) > room {
            return Err(Declined::TooLarge);
        } else if rows.len() > execution.cap {
            break;
        }
    }
    let found = table.only(wanted.columns).gather(&rows);
    Ok(match free.var().filter(|_| end.is_free()) {
        Some(var) => found.with(var, ends),
        None => found,
    })
}

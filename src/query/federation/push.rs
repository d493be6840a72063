//! Where in a remote pattern VALUES may stand without changing what it matches for them.

use crate::sparql::algebra::{self, Variables};
use spargebra::algebra::GraphPattern::{self, *};

/// The variables that triple patterns bind in every solution, outside any limit or aggregate.
pub fn pushable(pattern: &GraphPattern) -> Variables {
    match pattern {
        Bgp { .. } => algebra::in_scope(pattern),
        // A path of length zero matches a given term even if the graph lacks it.
        Path { path, .. } if algebra::may_be_empty(path) => Variables::new(),
        Path { .. } => algebra::in_scope(pattern),
        Join { left, right } => &pushable(left) | &pushable(right),
        Union { left, right } => &pushable(left) & &pushable(right),
        LeftJoin { left: inner, .. }
        | Minus { left: inner, .. }
        | Lateral { left: inner, .. }
        | Filter { inner, .. }
        | Extend { inner, .. }
        | Graph { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | OrderBy { inner, .. } => pushable(inner),
        Project { inner, variables } => &pushable(inner) & &variables.iter().cloned().collect(),
        Slice { .. } | Group { .. } | Values { .. } | Service { .. } => Variables::new(),
    }
}

/// Joins `values` as deep as its variables are all [`pushable`], since an endpoint may evaluate an
/// OPTIONAL over all its data before it joins what stands outside.
pub fn push(pattern: &mut GraphPattern, values: &GraphPattern) {
    let variables = algebra::in_scope(values);
    let takes = |child: &GraphPattern| pushable(child).is_superset(&variables);
    match pattern {
        Union { left, right } => {
            push(left, values);
            push(right, values);
        }
        Join { left, right } if !takes(left) && takes(right) => push(right, values),
        other => match algebra::children_mut(other).into_iter().next().filter(|first| takes(first)) {
            Some(first) => push(first, values),
            None => *other = algebra::join(values.clone(), std::mem::take(other)),
        },
    }
}

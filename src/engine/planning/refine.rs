//! Improvements to a finished pipeline: fewer columns, and no rows that nothing will look at.

use super::node::Place;
use super::pipeline::{Branch, Operator, Step, Wanted};
use crate::engine::table::Repeats;
use crate::engine::variables::Vars;

/// Makes a final sort keep only its first rows. OPTIONAL and BIND never drop a row, so those just
/// before it need to see only the first rows too, if they leave the keys alone.
pub fn limit_order(steps: &mut Vec<Step<'_>>, rows: usize) {
    let Some((Step { operator: Operator::Order { keys, limit }, estimate, .. }, before)) = steps.split_last_mut()
    else {
        return;
    };
    (*limit, *estimate) = (Some(rows), estimate.min(rows as f64));
    let (keys, estimate) = (*keys, *estimate);
    let key_vars: Vars = keys.iter().map(|key| key.var).collect();
    let bound_before = |at: usize| before[..at].iter().fold(Vars::default(), |vars, step| vars | always_bound(step));
    let leaves_keys = |at: &usize| match &before[*at].operator {
        Operator::Optional(branch) => (branch.output & key_vars).is_subset(bound_before(*at)),
        Operator::Extend(var, _) => !key_vars.contains(*var),
        _ => false,
    };
    if let Some(at) = (0..before.len()).rev().take_while(leaves_keys).last() {
        before[at..].iter_mut().for_each(|step| step.estimate = step.estimate.min(estimate));
        steps.insert(at, Step::new(Operator::Order { keys, limit: Some(rows) }, estimate));
    }
}

fn always_bound(step: &Step<'_>) -> Vars {
    match &step.operator {
        Operator::Scan { pattern, .. } => pattern.iter().filter_map(|place| place.var()).collect(),
        _ => Vars::default(),
    }
}

/// Tells each step what is still wanted after it, and returns the columns needed before the first.
pub fn prune(steps: &mut [Step<'_>], wanted: Wanted) -> Vars {
    bound_scans(steps);
    steps.iter_mut().rev().fold(wanted, prune_step).columns
}

fn prune_step(wanted: Wanted, step: &mut Step<'_>) -> Wanted {
    step.wanted = wanted;
    let vars_of = |places: &[Place]| places.iter().filter_map(|place| place.var()).collect();
    let without = |var| Wanted { columns: wanted.columns - Vars::default().with(var), ..wanted };
    match &mut step.operator {
        Operator::Scan { pattern, .. } => wanted.and(vars_of(pattern)),
        Operator::Path(path) => wanted.and(vars_of(&[path.subject, path.object])),
        Operator::Values(table) => wanted.and(table.vars()),
        Operator::Subquery { shared, seed, steps } => {
            prune(steps, wanted.and(*shared));
            wanted.and(*shared | *seed)
        }
        Operator::Optional(branch) => {
            wanted.and(prune_branch(branch, Wanted { columns: wanted.columns & branch.output, ..wanted }))
        }
        Operator::Exists(branch, mark) => without(*mark).and(prune_branch(branch, Wanted::any_of(Vars::default()))),
        Operator::SemiJoin { branch, .. } => wanted.and(prune_branch(branch, Wanted::any_of(Vars::default()))),
        Operator::Minus { shared, steps } => {
            prune(steps, Wanted::any_of(*shared));
            wanted.and(*shared)
        }
        Operator::Union(branches) => {
            let columns = branches.iter_mut().fold(Vars::default(), |needed, steps| needed | prune(steps, wanted));
            Wanted { columns, ..wanted }
        }
        Operator::Filter(expression) => wanted.and(expression.vars()),
        Operator::Extend(var, expression) => without(*var).and(expression.vars()),
        Operator::Group(grouping) => Wanted { columns: grouping.inputs(), repeats: grouping.repeats() },
        Operator::Distinct(vars) => Wanted::any_of(*vars),
        Operator::Order { keys, limit } => Wanted {
            columns: wanted.columns | keys.iter().map(|key| key.var).collect(),
            repeats: if limit.is_some() { Repeats::Listed } else { wanted.repeats },
        },
        Operator::Slice { steps, .. } => {
            prune(steps, Wanted { repeats: Repeats::Listed, ..wanted });
            Wanted::default()
        }
    }
}

fn prune_branch(branch: &mut Branch<'_>, wanted: Wanted) -> Vars {
    branch.input = prune(&mut branch.steps, wanted.and(Vars::default().with(branch.row)));
    branch.input
}

/// Tells each scan where the filters just after it want one of its ends to lie.
fn bound_scans(steps: &mut [Step<'_>]) {
    let mut waiting = Vec::new();
    for step in steps.iter_mut().rev() {
        match &mut step.operator {
            Operator::Filter(condition) => waiting.extend(condition.bounds()),
            Operator::Scan { pattern: [subject, _, object], bounds } => {
                *bounds = waiting.drain(..).find(|bounds| [*subject, *object].contains(&Place::Var(bounds.var)));
            }
            _ => waiting.clear(),
        }
    }
}

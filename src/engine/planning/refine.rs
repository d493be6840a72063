//! Improvements to a finished pipeline: fewer columns, and no rows that nothing will look at.

use super::node::Place;
use super::pipeline::{Branch, Operator, Step, Wanted};
use crate::engine::expression::Expression;
use crate::engine::table::Repeats;
use crate::engine::variables::Vars;

/// Tells the last step that only its first rows will be read.
pub fn limit(steps: &mut Vec<Step<'_>>, rows: usize) {
    let Some((last, before)) = steps.split_last_mut() else { return };
    let (Operator::Distinct { limit, .. } | Operator::Order { limit, .. }) = &mut last.operator else { return };
    *limit = Some(rows);
    last.estimate = last.estimate.min(rows as f64);
    let Operator::Order { keys, .. } = last.operator else { return };

    // OPTIONAL and BIND never drop a row, so those just before a sort need to see only its first rows, if they leave the
    // keys alone.
    let key_vars: Vars = keys.iter().map(|key| key.var).collect();
    let leaves_keys = |&at: &usize| match &before[at].operator {
        Operator::Optional(branch) => (branch.output & key_vars).is_subset(bound_by_scans(&before[..at])),
        Operator::Extend(var, _) => !key_vars.contains(*var),
        _ => false,
    };
    if let Some(first) = (0..before.len()).rev().take_while(leaves_keys).last() {
        let estimate = last.estimate;
        for step in &mut before[first..] {
            step.estimate = step.estimate.min(estimate);
        }
        steps.insert(first, Step::new(Operator::Order { keys, limit: Some(rows) }, estimate));
    }
}

fn bound_by_scans(steps: &[Step<'_>]) -> Vars {
    let mut vars = Vars::default();
    for step in steps {
        if let Operator::Scan(scan) = &step.operator {
            vars |= scan.pattern.vars();
        }
    }
    vars
}

/// Tells each step what is still wanted after it, and returns what is needed before the first.
pub fn refine(steps: &mut Vec<Step<'_>>, mut wanted: Wanted) -> Wanted {
    for at in (0..steps.len()).rev() {
        if matches!(steps[at].operator, Operator::Extend(var, _) if !wanted.columns.contains(var)) {
            steps.remove(at);
        } else {
            steps[at].wanted = wanted;
            wanted = needed_by(&mut steps[at].operator, wanted);
        }
    }
    narrow_scans(steps);
    squeeze_between_hops(steps);
    wanted
}

fn needed_by(operator: &mut Operator<'_>, wanted: Wanted) -> Wanted {
    let without = |var| Wanted { columns: wanted.columns.without(var), ..wanted };
    match operator {
        Operator::Scan(scan) => wanted.and(scan.pattern.vars() | scan.other_than.into_iter().collect()),
        Operator::Path(path) => wanted.and(path.vars()),
        Operator::Join { side, shared, seed } => {
            refine(&mut side.steps, wanted.and(*shared));
            wanted.and(*shared | *seed)
        }
        Operator::Optional(branch) => {
            wanted.and(refine_branch(branch, Wanted { columns: wanted.columns & branch.output, ..wanted }))
        }
        Operator::Exists(branch, mark) => without(*mark).and(refine_branch(branch, Wanted::any_of(Vars::default()))),
        Operator::SemiJoin { branch, .. } => wanted.and(refine_branch(branch, Wanted::any_of(Vars::default()))),
        Operator::Minus { side, shared } => {
            refine(&mut side.steps, Wanted::any_of(*shared));
            wanted.and(*shared)
        }
        Operator::Union(branches) => {
            let columns = branches.iter_mut().flat_map(|steps| refine(steps, wanted).columns.iter()).collect();
            Wanted { columns, ..wanted }
        }
        Operator::Graph { name, steps } => wanted.and(refine(steps, wanted.and(Vars::of(*name))).columns),
        Operator::PerRow(pattern) => wanted.and(pattern.inputs.iter().map(|(_, var)| *var).collect()),
        Operator::Filter(expression) => read_by(expression, wanted),
        Operator::Extend(var, expression) => read_by(expression, without(*var)),
        Operator::Key(var, expression) => read_by(expression, wanted.and(Vars::of(*var))),
        Operator::Group(grouping) => Wanted { columns: grouping.inputs(), repeats: grouping.repeats() },
        Operator::Distinct { vars, .. } | Operator::Describe { resources: vars, .. } => Wanted::any_of(*vars),
        Operator::Order { keys, limit } => Wanted {
            columns: wanted.columns | keys.iter().map(|key| key.var).collect(),
            repeats: if limit.is_some() { Repeats::Listed } else { wanted.repeats },
        },
        Operator::Slice { steps, .. } => {
            refine(steps, Wanted { repeats: Repeats::Listed, ..wanted });
            Wanted::default()
        }
        Operator::Squeeze => wanted,
    }
}

/// Each solution draws its own random value.
fn read_by(expression: &Expression, wanted: Wanted) -> Wanted {
    let repeats = if expression.is_volatile() { Repeats::Listed } else { wanted.repeats };
    Wanted { columns: wanted.columns | expression.vars(), repeats }
}

fn refine_branch(branch: &mut Branch<'_>, wanted: Wanted) -> Vars {
    branch.input = refine(&mut branch.steps, wanted.and(Vars::of(branch.row))).columns;
    branch.input
}

/// Tells each scan which ids of one of its ends the expressions just after it reject, or cannot tell apart.
fn narrow_scans(steps: &mut [Step<'_>]) {
    for at in 0..steps.len() {
        let (step, later) = steps[at..].split_at_mut(1);
        let Operator::Scan(scan) = &mut step[0].operator else { continue };
        let [subject, _, object] = scan.pattern.places;
        for (distance, reader) in later.iter().enumerate() {
            let (expression, is_filter) = match reader.operator {
                Operator::Filter(condition) => (condition, true),
                Operator::Extend(_, expression) if distance == 0 => (expression, false),
                _ => break,
            };
            if is_filter && expression.as_equality() == Some(subject.var().into_iter().chain(object.var()).collect()) {
                scan.only_loops = true;
                break;
            }
            let Some(var) = expression.only_var().filter(|&var| [subject, object].contains(&Place::Var(var))) else {
                continue;
            };
            let is_last_reader = distance == 0 && !reader.wanted.columns.contains(var);
            if let Some(ranges) = expression.key_ranges(is_filter, is_last_reader) {
                scan.narrowed = Some((var, ranges));
                break;
            }
        }
    }
}

/// A hop that drops the variable it came from makes equal rows. They are merged before a later hop multiplies them.
fn squeeze_between_hops(steps: &mut Vec<Step<'_>>) {
    let mut bound = Vars::default();
    let mut hops: Vec<Hop> = Vec::new();
    for step in steps.iter() {
        let vars = match &step.operator {
            Operator::Scan(scan) => scan.pattern.vars(),
            Operator::Path(path) => path.vars(),
            _ => Vars::default(),
        };
        let kept = step.wanted.columns;
        hops.push(Hop { adds_column: (vars - bound).meets(kept), drops_start: !(vars & bound).is_subset(kept) });
        bound |= vars;
    }
    for at in (0..steps.len()).rev() {
        let Step { wanted, estimate, .. } = steps[at];
        if wanted.repeats == Repeats::Listed || !hops[at].adds_column || !hops[at].drops_start {
            continue;
        }
        let mut later = (at + 1..steps.len()).take_while(|&later| !steps[later].operator.gathers());
        if later.any(|later| hops[later].adds_column && steps[later].estimate > estimate * 1.2) {
            steps.insert(at + 1, Step { wanted, ..Step::new(Operator::Squeeze, estimate) });
            hops.insert(at + 1, Hop::default());
        }
    }
}

#[derive(Default)]
struct Hop {
    adds_column: bool,
    drops_start: bool,
}

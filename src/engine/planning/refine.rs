//! Improvements to a finished pipeline: fewer columns, and fewer rows before a LIMIT.

use super::pipeline::{Branch, Operator, Step};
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

/// Tells each step which columns are still needed after it, and returns those needed before the first.
pub fn prune(steps: &mut [Step<'_>], wanted: Vars) -> Vars {
    steps.iter_mut().rev().fold(wanted, |keep, step| {
        step.keep = keep;
        let one = |var| Vars::default().with(var);
        match &mut step.operator {
            Operator::Scan { pattern, .. } => keep | pattern.iter().filter_map(|place| place.var()).collect(),
            Operator::Path(path) => keep | [path.subject, path.object].iter().filter_map(|place| place.var()).collect(),
            Operator::Values(table) => keep | table.vars(),
            Operator::Subquery { shared, seed, steps } => {
                prune(steps, keep | *shared);
                keep | *shared | *seed
            }
            Operator::Optional(branch) => keep | prune_branch(branch, keep & branch.output),
            Operator::Exists(branch, mark) => (keep - one(*mark)) | prune_test(branch),
            Operator::SemiJoin { branch, .. } => keep | prune_test(branch),
            Operator::Minus { shared, steps } => {
                prune(steps, *shared);
                keep | *shared
            }
            Operator::Union(branches) => {
                branches.iter_mut().fold(Vars::default(), |needed, steps| needed | prune(steps, keep))
            }
            Operator::Filter(expression) => keep | expression.vars(),
            Operator::Extend(var, expression) => (keep - one(*var)) | expression.vars(),
            Operator::Group(grouping) => {
                let inputs = grouping
                    .aggregates
                    .iter()
                    .flat_map(|aggregate| aggregate.distinct.unwrap_or_default().iter().chain(aggregate.input));
                inputs.chain(grouping.keys.iter().copied()).collect()
            }
            Operator::Distinct(vars) => *vars,
            Operator::Order { keys, .. } => keep | keys.iter().map(|key| key.var).collect(),
            Operator::Slice { steps, .. } => {
                prune(steps, keep);
                Vars::default()
            }
        }
    })
}

fn prune_branch(branch: &mut Branch<'_>, wanted: Vars) -> Vars {
    branch.input = prune(&mut branch.steps, wanted.with(branch.row));
    branch.input
}

fn prune_test(branch: &mut Branch<'_>) -> Vars {
    if let Some(Step { operator: Operator::Scan { once, .. }, .. }) = branch.steps.last_mut() {
        *once = true;
    }
    prune_branch(branch, Vars::default())
}

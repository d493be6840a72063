//! Turning an equality in a FILTER into a join.
//!
//! The patterns on either side get a key under one variable, so that they can be joined by hashing. Equal values have
//! equal keys, so no solution is lost; and the filter stays, so none is gained.

use super::node::{Formula, JoinKey, Node, NodeKind, Place};
use crate::engine::variables::{Var, Vars};

/// Where the node is a join with a side for each key.
pub fn join_within(node: &mut Node, keys: [JoinKey; 2]) {
    let [left_read, right_read] = keys.each_ref().map(|key| key.expression.vars());
    if let Some(part) = node.part_for(left_read | right_read) {
        return join_within(part, keys);
    }
    let NodeKind::Join(operands, filters) = &mut node.kind else { return };
    let Some((left, right)) = binders(operands, left_read).zip(binders(operands, right_read)) else { return };
    // Values of one subject are side by side already.
    if left.iter().any(|at| right.contains(at)) || subjects_of(operands, &left).meets(subjects_of(operands, &right)) {
        return;
    }
    let left_star = with_star(operands, &left, vars_around(operands, &right), &right);
    let right_star = with_star(operands, &right, vars_around(operands, &left), &left_star);

    let mut remaining: Vec<_> = operands.drain(..).map(Some).collect();
    for (side, key) in [left_star, right_star].into_iter().zip(keys) {
        operands.push(keyed(side.into_iter().filter_map(|at| remaining[at].take()).collect(), filters, key));
    }
    operands.extend(remaining.into_iter().flatten());
    let NodeKind::Join(operands, filters) = node.take().kind else { return };
    *node = Node::join(operands, filters);
}

/// Where one key reads only the `outer` row and the other only the node. Returns that of the outer row.
pub fn join_with_outer(node: &mut Node, outer: Vars, keys: [JoinKey; 2]) -> Option<JoinKey> {
    let [mut own, mut other] = keys;
    if other.expression.vars().meets(node.possible) {
        std::mem::swap(&mut own, &mut other);
    }
    let read = own.expression.vars();
    if !node.settles(read, outer) || other.expression.vars().meets(node.possible) {
        return None;
    }
    let binding = match &node.kind {
        NodeKind::Join(operands, _) => binders(operands, read)?,
        _ => vec![0],
    };
    let whole = node.take();
    let (operands, mut filters) = match whole.kind {
        NodeKind::Join(operands, filters) => (operands, filters),
        kind => (vec![Node { kind, ..whole }], Vec::new()),
    };
    let side = with_star(&operands, &binding, outer, &[]);
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for (at, operand) in operands.into_iter().enumerate() {
        if side.contains(&at) { inside.push(operand) } else { outside.push(operand) }
    }
    outside.push(keyed(inside, &mut filters, own));
    *node = Node::join(outside, filters);
    Some(other)
}

/// The positions of operands that give these variables their final values.
fn binders(operands: &[Node], read: Vars) -> Option<Vec<usize>> {
    let mut side = Vec::new();
    for var in read.iter() {
        let candidates: Vec<_> = (0..operands.len()).filter(|&at| operands[at].possible.contains(var)).collect();
        let binder = match candidates[..] {
            [only] => only,
            _ => candidates.into_iter().find(|&at| operands[at].certain.contains(var))?,
        };
        if !side.contains(&binder) {
            side.push(binder);
        }
    }
    Some(side)
}

fn subject(node: &Node) -> Option<Var> {
    if let NodeKind::Scan(scan) = &node.kind { scan.places[0].var() } else { None }
}

fn subjects_of(operands: &[Node], side: &[usize]) -> Vars {
    side.iter().filter_map(|&at| subject(&operands[at])).collect()
}

/// The variables of a side, and of the triples about its subjects.
fn vars_around(operands: &[Node], side: &[usize]) -> Vars {
    let subjects = subjects_of(operands, side);
    let is_near = |&at: &usize| side.contains(&at) || subject(&operands[at]).is_some_and(|var| subjects.contains(var));
    (0..operands.len()).filter(is_near).flat_map(|at| operands[at].certain.iter()).collect()
}

/// A side with those triples about its subjects that make it smaller, or join it to the other side by a further variable.
fn with_star(operands: &[Node], side: &[usize], other_vars: Vars, taken: &[usize]) -> Vec<usize> {
    let subjects = subjects_of(operands, side);
    let helps = |node: &Node| {
        let NodeKind::Scan(scan) = &node.kind else { return false };
        let [Place::Var(subject), Place::Term(_), object] = scan.places else { return false };
        subjects.contains(subject) && object.var().is_none_or(|var| other_vars.contains(var))
    };
    (0..operands.len()).filter(|at| side.contains(at) || (helps(&operands[*at]) && !taken.contains(at))).collect()
}

/// The join of a side, under the filters that read nothing else, and with a key.
fn keyed(operands: Vec<Node>, filters: &mut Vec<Formula>, key: JoinKey) -> Node {
    let certain: Vars = operands.iter().flat_map(|node| node.certain.iter()).collect();
    let own_filters = filters.extract_if(.., |filter| filter.may_move() && filter.vars.is_subset(certain)).collect();
    let side = Node::join(operands, own_filters);
    let values = side.profile.grouped(key.expression.vars()).rows;
    let (certain, possible) = (side.certain.with(key.var), side.possible.with(key.var));
    let profile = side.profile.clone().with_values(key.var, values);
    let kind = match side.kind {
        NodeKind::Keyed(inner, mut keys) => {
            keys.push(key);
            NodeKind::Keyed(inner, keys)
        }
        kind => NodeKind::Keyed(Node { kind, ..side }.into(), vec![key]),
    };
    Node { kind, certain, possible, profile }
}

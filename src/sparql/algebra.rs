//! Walking SPARQL's algebra, and what can be told about a pattern's variables.

use crate::vocab::rdf;
use oxigraph::model::{BlankNode, NamedNode, NamedNodeRef, Term, Variable};
use spargebra::Query;
use spargebra::algebra::{
    AggregateExpression, Expression, Function, GraphPattern, OrderExpression, PropertyPathExpression, QueryDataset,
};
use spargebra::term::{GroundTerm, NamedNodePattern, TermPattern, TriplePattern};
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_128;

pub type Variables = BTreeSet<Variable>;

/// Defines each accessor once for shared and once for exclusive references.
macro_rules! accessors {
    ($root:ident, $children:ident, $expressions:ident, $operands:ident, $iter:ident, $($mut:tt)?) => {
        pub fn $root(query: & $($mut)? Query) -> & $($mut)? GraphPattern {
            let (Query::Select { pattern, .. } | Query::Construct { pattern, .. } | Query::Describe { pattern, .. } | Query::Ask { pattern, .. }) = query;
            pattern
        }

        /// Not those inside EXISTS.
        pub fn $children(pattern: & $($mut)? GraphPattern) -> Vec<& $($mut)? GraphPattern> {
            use GraphPattern::*;
            match pattern {
                Bgp { .. } | Path { .. } | Values { .. } => Vec::new(),
                Join { left, right } | LeftJoin { left, right, .. } | Lateral { left, right } | Union { left, right } | Minus { left, right } => vec![left, right],
                Filter { inner, .. } | Graph { inner, .. } | Extend { inner, .. } | OrderBy { inner, .. } | Project { inner, .. } | Distinct { inner }
                | Reduced { inner } | Slice { inner, .. } | Group { inner, .. } | Service { inner, .. } => vec![inner],
            }
        }

        /// Those of this node alone.
        pub fn $expressions(pattern: & $($mut)? GraphPattern) -> Vec<& $($mut)? Expression> {
            use GraphPattern::*;
            match pattern {
                Filter { expr: expression, .. } | Extend { expression, .. } | LeftJoin { expression: Some(expression), .. } => vec![expression],
                OrderBy { expression, .. } => expression.$iter().map(|(OrderExpression::Asc(key) | OrderExpression::Desc(key))| key).collect(),
                Group { aggregates, .. } => aggregates.$iter().filter_map(|(_, aggregate)| match aggregate {
                    AggregateExpression::FunctionCall { expr, .. } => Some(expr),
                    AggregateExpression::CountSolutions { .. } => None,
                }).collect(),
                _ => Vec::new(),
            }
        }

        pub fn $operands(expression: & $($mut)? Expression) -> Vec<& $($mut)? Expression> {
            use Expression::*;
            match expression {
                NamedNode(_) | Literal(_) | Variable(_) | Bound(_) | Exists(_) => Vec::new(),
                Or(a, b) | And(a, b) | Equal(a, b) | SameTerm(a, b) | Greater(a, b) | GreaterOrEqual(a, b) | Less(a, b) | LessOrEqual(a, b)
                | Add(a, b) | Subtract(a, b) | Multiply(a, b) | Divide(a, b) => vec![a, b],
                UnaryPlus(a) | UnaryMinus(a) | Not(a) => vec![a],
                If(a, b, c) => vec![a, b, c],
                In(a, list) => [& $($mut)? **a].into_iter().chain(list).collect(),
                Coalesce(list) | FunctionCall(_, list) => list.$iter().collect(),
            }
        }
    };
}

accessors!(root, children, expressions, operands, iter,);
accessors!(root_mut, children_mut, expressions_mut, operands_mut, iter_mut, mut);

/// Visits an expression and all within it, but not within EXISTS.
pub fn visit_expression<'a>(expression: &'a Expression, visit: &mut impl FnMut(&'a Expression)) {
    visit(expression);
    for operand in operands(expression) {
        visit_expression(operand, visit);
    }
}

/// Visits operands before what holds them.
pub fn rewrite_expression(expression: &mut Expression, rewrite: &mut impl FnMut(&mut Expression)) {
    for operand in operands_mut(expression) {
        rewrite_expression(operand, rewrite);
    }
    rewrite(expression);
}

/// The patterns of the EXISTS within an expression.
pub fn tested_mut(expression: &mut Expression) -> Vec<&mut GraphPattern> {
    match expression {
        Expression::Exists(pattern) => vec![pattern],
        other => operands_mut(other).into_iter().flat_map(tested_mut).collect(),
    }
}

/// Visits a pattern and all within it, within EXISTS too.
pub fn visit<'a>(pattern: &'a GraphPattern, each: &mut dyn FnMut(&'a GraphPattern)) {
    each(pattern);
    for child in children(pattern) {
        visit(child, each);
    }
    for expression in expressions(pattern) {
        visit_expression(expression, &mut |part| {
            if let Expression::Exists(tested) = part {
                visit(tested, each);
            }
        });
    }
}

/// Like [`visit`], but inner patterns come first.
pub fn rewrite(pattern: &mut GraphPattern, each: &mut dyn FnMut(&mut GraphPattern)) {
    for child in children_mut(pattern) {
        rewrite(child, each);
    }
    for tested in expressions_mut(pattern).into_iter().flat_map(tested_mut) {
        rewrite(tested, each);
    }
    each(pattern);
}

/// Like [`rewrite`], for the basic graph patterns that are evaluated here and not within a SERVICE.
pub fn rewrite_local_triples<E>(
    pattern: &mut GraphPattern,
    each: &mut dyn FnMut(Vec<TriplePattern>) -> Result<GraphPattern, E>,
) -> Result<(), E> {
    match pattern {
        GraphPattern::Service { .. } => {}
        GraphPattern::Bgp { patterns } => *pattern = each(std::mem::take(patterns))?,
        other => {
            for child in children_mut(other) {
                rewrite_local_triples(child, each)?;
            }
            for tested in expressions_mut(other).into_iter().flat_map(tested_mut) {
                rewrite_local_triples(tested, each)?;
            }
        }
    }
    Ok(())
}

pub fn has_predicate(triple: &TriplePattern, predicate: NamedNodeRef<'_>) -> bool {
    matches!(&triple.predicate, NamedNodePattern::NamedNode(own) if *own == predicate)
}

/// The class, if the triple says that its subject is of one.
pub fn stated_class(triple: &TriplePattern) -> Option<&NamedNode> {
    match &triple.object {
        TermPattern::NamedNode(class) if has_predicate(triple, rdf::TYPE) => Some(class),
        _ => None,
    }
}

pub fn contains(pattern: &GraphPattern, test: impl Fn(&GraphPattern) -> bool) -> bool {
    let mut found = false;
    visit(pattern, &mut |part| found = found || test(part));
    found
}

/// Whether two evaluations may give two values.
pub fn is_volatile(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::FunctionCall(
            Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode | Function::Now,
            _
        )
    ) || operands(expression).into_iter().any(is_volatile)
}

/// The variables that a solution may bind.
pub fn in_scope(pattern: &GraphPattern) -> Variables {
    let mut variables = Variables::new();
    pattern.on_in_scope_variable(|variable| variables.extend([variable.clone()]));
    variables
}

/// Variables that every solution binds.
pub fn certain(pattern: &GraphPattern) -> Variables {
    use GraphPattern::*;
    match pattern {
        Bgp { .. } | Path { .. } => in_scope(pattern),
        Join { left, right } | Lateral { left, right } => &certain(left) | &certain(right),
        Union { left, right } => &certain(left) & &certain(right),
        LeftJoin { left: inner, .. }
        | Minus { left: inner, .. }
        | Filter { inner, .. }
        | Extend { inner, .. }
        | OrderBy { inner, .. }
        | Distinct { inner }
        | Reduced { inner }
        | Slice { inner, .. }
        | Graph { inner, .. }
        | Service { inner, silent: false, .. } => certain(inner),
        Project { inner, variables } | Group { inner, variables, .. } => {
            &certain(inner) & &variables.iter().cloned().collect()
        }
        Values { variables, bindings } => variables
            .iter()
            .enumerate()
            .filter(|(at, _)| bindings.iter().all(|row| row[*at].is_some()))
            .map(|(_, name)| name.clone())
            .collect(),
        Service { .. } => Variables::new(),
    }
}

/// The variables of an expression, those within EXISTS included.
pub fn used_by(expression: &Expression) -> Variables {
    let mut variables = Variables::new();
    visit_expression(expression, &mut |part| match part {
        Expression::Variable(name) | Expression::Bound(name) => variables.extend([name.clone()]),
        Expression::Exists(tested) => variables.extend(mentioned(tested)),
        _ => {}
    });
    variables
}

/// Every variable that stands anywhere in a pattern.
pub fn mentioned(pattern: &GraphPattern) -> Variables {
    let mut variables: Variables = expressions(pattern).into_iter().flat_map(used_by).collect();
    match pattern {
        GraphPattern::Graph { name: NamedNodePattern::Variable(name), .. }
        | GraphPattern::Service { name: NamedNodePattern::Variable(name), .. }
        | GraphPattern::Extend { variable: name, .. } => variables.extend([name.clone()]),
        GraphPattern::Project { variables: listed, .. } | GraphPattern::Group { variables: listed, .. } => {
            variables.extend(listed.iter().cloned())
        }
        leaf if children(leaf).is_empty() => variables.extend(in_scope(leaf)),
        _ => {}
    }
    for child in children(pattern) {
        variables.extend(mentioned(child));
    }
    variables
}

pub fn triple_patterns(pattern: &GraphPattern) -> Vec<&TriplePattern> {
    let mut triples = Vec::new();
    visit(pattern, &mut |part| {
        if let GraphPattern::Bgp { patterns } = part {
            triples.extend(patterns);
        }
    });
    triples
}

/// The conditions that `&&` joins.
pub fn conjuncts(expression: &Expression) -> Vec<&Expression> {
    match expression {
        Expression::And(a, b) => [conjuncts(a), conjuncts(b)].concat(),
        other => vec![other],
    }
}

/// The conditions that `||` joins.
pub fn disjuncts(expression: &Expression) -> Vec<&Expression> {
    match expression {
        Expression::Or(a, b) => [disjuncts(a), disjuncts(b)].concat(),
        other => vec![other],
    }
}

/// Whether a path may have no steps.
pub fn may_be_empty(path: &PropertyPathExpression) -> bool {
    use PropertyPathExpression::*;
    match path {
        NamedNode(_) | NegatedPropertySet(_) => false,
        ZeroOrMore(_) | ZeroOrOne(_) => true,
        Reverse(inner) | OneOrMore(inner) => may_be_empty(inner),
        Sequence(a, b) => may_be_empty(a) && may_be_empty(b),
        Alternative(a, b) => may_be_empty(a) || may_be_empty(b),
    }
}

/// One that no query has.
pub fn fresh_variable() -> Variable {
    Variable::new_unchecked(BlankNode::default().as_str())
}

/// Whether it is the name of a variable that the parser or a rewrite made, which is a long random number.
pub fn is_generated(name: &str) -> bool {
    name.len() > 20 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Makes variables of a pattern's blank nodes, which could not be projected out of a subquery around it.
pub fn name_blank_nodes(node: &mut GraphPattern) {
    name_blank_nodes_by(node, |label| format!("{:032x}", xxh3_128(label.as_bytes())));
}

/// `name_of` gives the variable's name for a blank node's label.
pub fn name_blank_nodes_by(node: &mut GraphPattern, name_of: impl Fn(&str) -> String) {
    let name = |place: &mut TermPattern| {
        if let TermPattern::BlankNode(label) = place {
            *place = Variable::new_unchecked(name_of(label.as_str())).into();
        }
    };
    match node {
        GraphPattern::Bgp { patterns } => {
            for triple in patterns {
                name(&mut triple.subject);
                name(&mut triple.object);
            }
        }
        GraphPattern::Path { subject, object, .. } => {
            name(subject);
            name(object);
        }
        _ => {}
    }
}

pub fn is_variable(term: &TermPattern, variable: &Variable) -> bool {
    matches!(term, TermPattern::Variable(name) if name == variable)
}

pub fn join(left: GraphPattern, right: GraphPattern) -> GraphPattern {
    match (left, right) {
        (GraphPattern::Bgp { patterns }, other) | (other, GraphPattern::Bgp { patterns }) if patterns.is_empty() => {
            other
        }
        (left, right) => GraphPattern::Join { left: left.into(), right: right.into() },
    }
}

pub fn project(inner: GraphPattern, variables: impl IntoIterator<Item = Variable>) -> GraphPattern {
    GraphPattern::Project { inner: inner.into(), variables: variables.into_iter().collect() }
}

pub fn distinct(inner: GraphPattern) -> GraphPattern {
    GraphPattern::Distinct { inner: inner.into() }
}

pub fn slice(inner: GraphPattern, start: usize, length: usize) -> GraphPattern {
    GraphPattern::Slice { inner: inner.into(), start, length: Some(length) }
}

pub fn select(pattern: GraphPattern) -> Query {
    Query::Select { dataset: None, pattern, base_iri: None }
}

pub fn dataset_mut(query: &mut Query) -> &mut Option<QueryDataset> {
    let (Query::Select { dataset, .. }
    | Query::Construct { dataset, .. }
    | Query::Describe { dataset, .. }
    | Query::Ask { dataset, .. }) = query;
    dataset
}

/// The columns of a SELECT, in order.
pub fn columns(pattern: &GraphPattern) -> Vec<Variable> {
    match pattern {
        GraphPattern::Project { variables, .. } => variables.clone(),
        GraphPattern::Slice { inner, .. } | GraphPattern::Distinct { inner } | GraphPattern::Reduced { inner } => {
            columns(inner)
        }
        other => in_scope(other).into_iter().collect(),
    }
}

/// `None` for a term that holds a blank node, which no query can name.
pub fn ground(term: Term) -> Option<GroundTerm> {
    term.try_into().ok()
}

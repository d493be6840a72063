//! Aggregates of ours in place of oxigraph's AVG, which divides as its `/` does, its MIN and MAX, which have its order,
//! and its GROUP_CONCAT, which takes only strings.

use crate::sparql::algebra;
use crate::sparql::number::{Arithmetic, Number};
use crate::sparql::order::Rank;
use crate::term;
use oxigraph::model::{Literal, NamedNode, Term};
use oxigraph::sparql::{AggregateFunctionAccumulator, SparqlEvaluator};
use spargebra::algebra::{AggregateExpression, AggregateFunction, GraphPattern};
use std::cmp::Ordering;

pub fn mend(pattern: &mut GraphPattern, mut evaluator: SparqlEvaluator) -> SparqlEvaluator {
    let mut replaced = Vec::new();
    algebra::rewrite(pattern, &mut |node| {
        let GraphPattern::Group { aggregates, .. } = node else { return };
        for (_, aggregate) in aggregates {
            if let AggregateExpression::FunctionCall { name, .. } = aggregate
                && let Some(start) = Running::start(name)
            {
                let iri = NamedNode::new_unchecked(format!("urn:offprint:aggregate:{}", replaced.len()));
                *name = AggregateFunction::Custom(iri.clone());
                replaced.push((iri, start));
            }
        }
    });
    for (iri, start) in replaced {
        evaluator = evaluator.with_custom_aggregate_function(iri, move || Box::new(start.clone()));
    }
    evaluator
}

/// A sum or a text of `None` has met an unfit value.
#[derive(Clone)]
enum Running {
    Mean { sum: Option<Number>, count: i64 },
    Extreme { wanted: Ordering, best: Option<(Rank, Term)> },
    Joined { separator: String, parts: Option<Vec<String>> },
}

impl Running {
    fn start(function: &AggregateFunction) -> Option<Self> {
        Some(match function {
            AggregateFunction::Avg => Self::Mean { sum: Some(Number::Integer(0)), count: 0 },
            AggregateFunction::Min => Self::Extreme { wanted: Ordering::Less, best: None },
            AggregateFunction::Max => Self::Extreme { wanted: Ordering::Greater, best: None },
            AggregateFunction::GroupConcat { separator } => {
                Self::Joined { separator: separator.clone().unwrap_or_else(|| " ".into()), parts: Some(Vec::new()) }
            }
            _ => return None,
        })
    }
}

impl AggregateFunctionAccumulator for Running {
    fn accumulate(&mut self, value: Term) {
        match self {
            Self::Mean { sum, count } => {
                *sum = sum.zip(Number::of(&value.into())).and_then(|(sum, number)| sum.apply(Arithmetic::Add, number));
                *count += 1;
            }
            Self::Extreme { wanted, best } => {
                let rank = Rank::of(&value.clone().into());
                if best.as_ref().is_none_or(|(held, _)| rank.compare(held) == *wanted) {
                    *best = Some((rank, value));
                }
            }
            Self::Joined { parts: Some(parts), .. } if value.is_literal() || value.is_named_node() => {
                parts.push(term::text(&value).into_owned());
            }
            Self::Joined { parts, .. } => *parts = None,
        }
    }

    fn finish(&mut self) -> Option<Term> {
        match self {
            Self::Mean { sum, count } => Some(sum.as_ref()?.mean_of(*count)?.into()),
            Self::Extreme { best, .. } => best.take().map(|(_, term)| term),
            Self::Joined { separator, parts } => Some(Literal::from(parts.as_ref()?.join(separator)).into()),
        }
    }
}

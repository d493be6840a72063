//! The order of terms in ORDER BY, which SPARQL leaves partly open and both engines share.

use oxigraph::model::Term;
use oxsdatatypes::{Decimal, Double, Duration};
use spareval::ExpressionTerm::{self, *};
use std::cmp::Ordering;

/// Terms sort by this first. Those of one kind can be compared by value.
pub fn kind(term: &ExpressionTerm) -> String {
    match term {
        BlankNode(_) => "1".into(),
        NamedNode(_) => "2".into(),
        StringLiteral(_) => "3".into(),
        LangStringLiteral { .. } | DirLangStringLiteral { .. } => "4".into(),
        number if approximate(number).is_some_and(|number| !number.is_nan()) => "5".into(),
        Triple(_) => "7".into(),
        other => match Term::from(other.clone()) {
            Term::Literal(literal) => format!("6{}", literal.datatype().as_str()),
            _ => String::new(),
        },
    }
}

fn approximate(term: &ExpressionTerm) -> Option<Double> {
    match term {
        IntegerLiteral(number) => Some((*number).into()),
        DecimalLiteral(number) => Some((*number).into()),
        FloatLiteral(number) => Some((*number).into()),
        DoubleLiteral(number) => Some(*number),
        _ => None,
    }
}

fn duration(term: &ExpressionTerm) -> Option<Duration> {
    match term {
        DurationLiteral(duration) => Some(*duration),
        DayTimeDurationLiteral(duration) => Some((*duration).into()),
        YearMonthDurationLiteral(duration) => Some((*duration).into()),
        _ => None,
    }
}

/// As oxigraph compares: by value where that is defined, else by spelling. Only [`kind`] makes it total.
pub fn compare(a: &ExpressionTerm, b: &ExpressionTerm) -> Ordering {
    by_value(a, b).unwrap_or_else(|| match (Term::from(a.clone()), Term::from(b.clone())) {
        (Term::Literal(a), Term::Literal(b)) => {
            (a.value(), a.datatype(), a.language()).cmp(&(b.value(), b.datatype(), b.language()))
        }
        (Term::Triple(a), Term::Triple(b)) => {
            let parts = |triple: oxigraph::model::Triple| {
                [triple.subject.into(), triple.predicate.into(), triple.object].map(ExpressionTerm::from)
            };
            parts(*a)
                .iter()
                .zip(&parts(*b))
                .map(|(a, b)| compare(a, b))
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        }
        (a, b) => {
            let rank = |term: &Term| (term.is_triple(), term.is_literal(), term.is_named_node());
            rank(&a).cmp(&rank(&b))
        }
    })
}

fn by_value(a: &ExpressionTerm, b: &ExpressionTerm) -> Option<Ordering> {
    match (a, b) {
        (BlankNode(a), BlankNode(b)) => a.as_str().partial_cmp(b.as_str()),
        (NamedNode(a), NamedNode(b)) => a.as_str().partial_cmp(b.as_str()),
        (StringLiteral(a), StringLiteral(b)) => a.partial_cmp(b),
        (IntegerLiteral(a), IntegerLiteral(b)) => a.partial_cmp(b),
        (DecimalLiteral(a), DecimalLiteral(b)) => a.partial_cmp(b),
        (IntegerLiteral(a), DecimalLiteral(b)) => Decimal::from(*a).partial_cmp(b),
        (DecimalLiteral(a), IntegerLiteral(b)) => a.partial_cmp(&Decimal::from(*b)),
        (DateTimeLiteral(a), DateTimeLiteral(b)) => a.partial_cmp(b),
        (DateLiteral(a), DateLiteral(b)) => a.partial_cmp(b),
        (TimeLiteral(a), TimeLiteral(b)) => a.partial_cmp(b),
        (GYearLiteral(a), GYearLiteral(b)) => a.partial_cmp(b),
        (GYearMonthLiteral(a), GYearMonthLiteral(b)) => a.partial_cmp(b),
        (GMonthLiteral(a), GMonthLiteral(b)) => a.partial_cmp(b),
        (GMonthDayLiteral(a), GMonthDayLiteral(b)) => a.partial_cmp(b),
        (GDayLiteral(a), GDayLiteral(b)) => a.partial_cmp(b),
        _ => approximate(a)
            .zip(approximate(b))
            .map_or_else(|| duration(a)?.partial_cmp(&duration(b)?), |(a, b)| a.partial_cmp(&b)),
    }
}

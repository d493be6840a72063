//! The order of terms in ORDER BY, MIN and MAX, which SPARQL leaves partly open and both engines share.

use super::calendar;
use super::number::Number;
use oxigraph::model::Term;
use oxsdatatypes::Decimal;
use spareval::ExpressionTerm::{self, *};
use std::cmp::Ordering;

/// A term's place in a total order. Terms of equal value have the same place.
#[derive(Clone, Debug, PartialEq)]
pub struct Rank {
    /// Blank nodes, IRIs, strings, strings with a language, numbers, other literals by datatype, and triples.
    pub kind: String,
    /// Of a number. It is never NaN.
    pub roughly: f64,
    /// Of a number that a double cannot tell from its neighbours, or of a date or a duration.
    pub exactly: Decimal,
    /// Of what has no value.
    pub spelling: String,
}

impl Rank {
    pub fn of(term: &ExpressionTerm) -> Self {
        let of_kind =
            |kind: &str| Self { kind: kind.into(), roughly: 0.0, exactly: Decimal::default(), spelling: String::new() };
        let spelt = |kind: &str, spelling: String| Self { spelling, ..of_kind(kind) };
        if let Some(number) = Number::of(term).filter(|number| !number.as_double().is_nan()) {
            // Adding zero makes a negative zero positive.
            return Self {
                roughly: number.as_double() + 0.0,
                exactly: number.as_decimal().unwrap_or_default(),
                ..of_kind("5")
            };
        }
        let literal = match Term::from(term.clone()) {
            Term::BlankNode(node) => return spelt("1", node.into_string()),
            Term::NamedNode(iri) => return spelt("2", iri.into_string()),
            Term::Triple(triple) => return spelt("7", triple.to_string()),
            Term::Literal(literal) => literal,
        };
        let datatype = match term {
            StringLiteral(text) => return spelt("3", text.clone()),
            _ if let Some(language) = literal.language() => {
                return spelt("4", format!("{}\0{language}", literal.value()));
            }
            GYearLiteral(_) | GYearMonthLiteral(_) => crate::vocab::xsd::DATE,
            DayTimeDurationLiteral(_) | YearMonthDurationLiteral(_) => oxigraph::model::vocab::xsd::DURATION,
            _ => literal.datatype(),
        };
        match calendar::seconds(term) {
            Some(exactly) => Self { exactly, ..of_kind(&format!("6{}", datatype.as_str())) },
            None => spelt(&format!("6{} ", datatype.as_str()), literal.value().into()),
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let by_value = self.roughly.total_cmp(&other.roughly).then(self.exactly.cmp(&other.exactly));
        self.kind.cmp(&other.kind).then(by_value).then_with(|| self.spelling.cmp(&other.spelling))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use oxigraph::model::{Literal, NamedNode};

    fn rank(text: &str) -> Rank {
        let (datatype, value) = text.split_once(' ').unwrap();
        let datatype = NamedNode::new_unchecked(format!("http://www.w3.org/2001/XMLSchema#{datatype}"));
        Rank::of(&Term::from(Literal::new_typed_literal(value, datatype)).into())
    }

    #[test]
    fn values_ascend_whatever_their_types_and_zones() {
        let ascending = [
            "string 9",
            "double -INF",
            "decimal 0.333333333333333333",
            "decimal 0.333333333333333334",
            "float 2.5",
            "integer 9007199254740992",
            "integer 9007199254740993",
            "gYear 2010",
            "gYearMonth 2010-06",
            "date 2024-03-02",
            "date soon",
            "dateTime 2020-01-01T12:00:00+05:00",
            "dateTime 2020-01-01T08:00:00",
            "dateTime 2020-01-01T09:00:00Z",
            "dayTimeDuration P27D",
            "yearMonthDuration P1M",
            "duration P32D",
        ];
        for pair in ascending.windows(2) {
            assert_eq!(rank(pair[0]).compare(&rank(pair[1])), Ordering::Less, "{pair:?}");
        }
        assert_eq!(rank("integer 1").compare(&rank("double 1")), Ordering::Equal);
    }
}

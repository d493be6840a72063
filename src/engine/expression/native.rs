//! The operations that are done here, for their usual types of operand.

use super::Value;
use crate::sparql::calendar;
use crate::sparql::functions::{self, Words};
use crate::sparql::number::{Arithmetic, Number};
use crate::sparql::replace::Replacer;
use memchr::memmem::Finder;
use oxigraph::model::{NamedNode, Term};
use oxiri::Iri;
use regex::bytes::Regex;
use spargebra::algebra::Function;
use std::cmp::Ordering;

pub enum Native {
    /// Always left to oxigraph.
    None,
    Equal,
    Compare(fn(Ordering) -> bool),
    Arithmetic(Arithmetic),
    Function(Function),
    /// The cast.
    Integer,
    /// CONTAINS with a constant text.
    Contains(Box<Finder<'static>>),
    Regex(Regex),
    Replace(Replacer),
    /// With the query's base.
    Iri(Option<Iri<String>>),
    /// One that both engines take from us.
    Own(functions::Function),
    HasWords,
    /// `op:hasWords` with a constant text.
    Words(Words),
}

fn text(text: impl Into<String>) -> Value<'static> {
    Value::Text(text.into().into())
}

impl Native {
    /// The outer `None` leaves these operands to oxigraph; the inner one is an error.
    #[expect(clippy::option_option, reason = "see above")]
    pub fn apply(&self, operands: &[Value<'_>]) -> Option<Option<Value<'static>>> {
        use Value::{Boolean, Other, Text};
        let own = |function: functions::Function| {
            function(&operands.iter().filter_map(|value| value.clone().into_term()).collect::<Vec<_>>())
                .map(Value::from)
        };
        Some(Some(match (self, operands) {
            (Self::Equal, [Value::Number(a), Value::Number(b)]) => Boolean(a.compare(*b)?.is_eq()),
            (Self::Equal, [Text(a), Text(b)]) => Boolean(a == b),
            (Self::Equal, [Boolean(a), Boolean(b)]) => Boolean(a == b),
            (Self::Compare(holds), [Value::Number(a), Value::Number(b)]) => Boolean(holds(a.compare(*b)?)),
            (Self::Compare(holds), [Text(a), Text(b)]) => Boolean(holds(a.cmp(b))),
            (Self::Equal | Self::Compare(_), [Other(a), Other(b)]) if a.is_literal() && b.is_literal() => {
                let order = calendar::compare(&(**a).clone().into(), &(**b).clone().into())?;
                let holds = if let Self::Compare(holds) = self { *holds } else { Ordering::is_eq };
                return Some(order.map(holds).map(Boolean));
            }
            (Self::Arithmetic(operation), [Value::Number(a), Value::Number(b)]) => {
                return Some(a.apply(*operation, *b).map(Value::Number));
            }
            (Self::Integer, [Boolean(value)]) => Value::Number(Number::Integer((*value).into())),
            (Self::Integer, [Value::Number(integer @ Number::Integer(_))]) => Value::Number(*integer),
            (Self::Contains(part), [Text(subject), _]) => Boolean(part.find(subject.as_bytes()).is_some()),
            (Self::Regex(pattern), [Text(subject), ..]) => Boolean(pattern.is_match(subject.as_bytes())),
            (Self::Regex(pattern), [Other(subject), ..]) => {
                return Some(functions::string_text(subject).map(|text| Boolean(pattern.is_match(text.as_bytes()))));
            }
            (Self::Regex(_), _) => return Some(None),
            (Self::Replace(replacer), [Text(subject), ..]) => text(replacer.apply(subject)),
            (Self::Replace(_), _) => return Some(own(functions::replace)),
            (Self::Function(function), _) => function_of(function, operands)?,
            (Self::Iri(_), [Other(iri)]) if iri.is_named_node() => Other(iri.clone()),
            (Self::Iri(base), [Text(iri)]) => {
                let absolute = base.as_ref().map_or_else(|| Iri::parse(iri.to_string()), |base| base.resolve(iri));
                return Some(
                    absolute.ok().map(|iri| Other(Box::new(NamedNode::new_unchecked(iri.into_inner()).into()))),
                );
            }
            (Self::Iri(_), _) => return Some(None),
            (Self::Words(words), [Text(key)]) => Boolean(words.are_in(key.as_bytes())),
            (Self::Words(words), [other]) => {
                let Some(Term::Literal(key)) = other.clone().into_term() else { return Some(None) };
                Boolean(words.are_in(key.value().as_bytes()))
            }
            (Self::Own(function), _) => return Some(own(*function)),
            (Self::HasWords, _) => return Some(own(functions::has_words_of)),
            _ => return None,
        }))
    }
}

fn function_of(function: &Function, operands: &[Value<'_>]) -> Option<Value<'static>> {
    use Value::{Boolean, Other, Text};
    Some(match (function, operands) {
        (Function::Str, [Text(own)]) => text(&**own),
        (Function::Str, [Value::Number(Number::Integer(integer))]) => text(integer.to_string()),
        (Function::Str, [Other(term)]) if term.is_named_node() || term.is_literal() => text(crate::term::text(term)),
        (Function::Lang, [Text(_) | Value::Number(_) | Boolean(_)]) => text(""),
        (Function::LCase, [Text(a)]) => text(a.to_lowercase()),
        (Function::UCase, [Text(a)]) => text(a.to_uppercase()),
        (Function::StrLen, [Text(a)]) => Value::Number(Number::Integer(a.chars().count() as i64)),
        (Function::Contains, [Text(a), Text(b)]) => Boolean(a.contains(&**b)),
        (Function::StrStarts, [Text(a), Text(b)]) => Boolean(a.starts_with(&**b)),
        (Function::StrEnds, [Text(a), Text(b)]) => Boolean(a.ends_with(&**b)),
        (Function::StrBefore, [Text(a), Text(b)]) => text(a.split_once(&**b).map_or("", |(before, _)| before)),
        (Function::StrAfter, [Text(a), Text(b)]) => text(a.split_once(&**b).map_or("", |(_, after)| after)),
        (Function::SubStr, [Text(a), Value::Number(Number::Integer(start @ 1..)), rest @ ..]) => {
            let length = match rest {
                [] => usize::MAX,
                [Value::Number(Number::Integer(length @ 0..))] => *length as usize,
                _ => return None,
            };
            text(a.chars().skip(*start as usize - 1).take(length).collect::<String>())
        }
        (Function::Concat, parts) => text(
            parts
                .iter()
                .map(|part| if let Text(part) = part { Some(&**part) } else { None })
                .collect::<Option<String>>()?,
        ),
        _ => return None,
    })
}

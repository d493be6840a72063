//! What an expression gives.

use crate::index::TermId;
use crate::sparql::number::Number;
use oxigraph::model::{Literal, Term};
use spareval::ExpressionTerm;
use std::borrow::Cow;

#[derive(Clone)]
pub enum Value<'e> {
    /// Not decoded yet, and no inline integer.
    Id(TermId),
    Boolean(bool),
    Number(Number),
    /// A string without a language.
    Text(Cow<'e, str>),
    /// Canonical, and none of the above.
    Other(Box<Term>),
}

impl From<Term> for Value<'_> {
    fn from(term: Term) -> Self {
        match ExpressionTerm::from(term) {
            ExpressionTerm::BooleanLiteral(value) => Self::Boolean(value.into()),
            ExpressionTerm::StringLiteral(text) => Self::Text(text.into()),
            other => Number::of(&other).map_or_else(|| Self::Other(Box::new(other.into())), Self::Number),
        }
    }
}

impl Value<'_> {
    /// `None` for an id.
    pub fn into_term(self) -> Option<Term> {
        match self {
            Self::Id(_) => None,
            Self::Boolean(value) => Some(Literal::from(value).into()),
            Self::Number(number) => Some(number.into()),
            Self::Text(text) => Some(Literal::from(text.into_owned()).into()),
            Self::Other(term) => Some(*term),
        }
    }

    pub fn borrowed(&self) -> Value<'_> {
        if let Self::Text(text) = self { Value::Text(Cow::Borrowed(text)) } else { self.clone() }
    }
}

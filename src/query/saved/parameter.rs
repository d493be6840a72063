//! What a variable such as `?__year_integer` asks for.

use crate::query::selection::Criterion;
use crate::term::canonical;
use crate::vocab::xsd;
use oxigraph::model::{Literal, NamedNode, Term, Variable};
use serde::Serialize;
use spareval::ExpressionTerm;

#[derive(Clone, Debug, Serialize)]
pub struct Parameter {
    pub name: String,
    pub required: bool,
    pub kind: ValueKind,
    pub description: Option<String>,
    /// As the file has them. [`Parameter::defaults`] works them out.
    #[serde(skip)]
    pub(super) default: Vec<String>,
    /// The values that it may have. An empty list stands for those in the data.
    pub choices: Option<Vec<String>>,
    /// What it means to the selection, if the query has one.
    pub selects: Option<Criterion>,
    /// One name may stand in several variables, each with its own suffix.
    #[serde(skip)]
    pub(super) variables: Vec<(Variable, ValueKind)>,
}

const THIS_YEAR: &str = "this year";

impl Parameter {
    /// An integer's may be `this year`, or some years before it: `this year - 4`.
    pub fn defaults(&self) -> Vec<String> {
        let worked_out = |text: &String| {
            let year = years_back(text).filter(|_| self.kind == ValueKind::Integer).map(|back| this_year() - back);
            year.map_or_else(|| text.clone(), |year| year.to_string())
        };
        self.default.iter().map(worked_out).collect()
    }

    /// Its name, the values that it takes, its default and its meaning.
    pub fn explanation(&self) -> [String; 4] {
        let values = match &self.choices {
            Some(choices) if !choices.is_empty() => format!("one of {}", choices.join(", ")),
            _ => self.kind.expected(),
        };
        let default = if self.required { "(required)".into() } else { self.defaults().join(", ") };
        [self.name.clone(), values, default, self.description.clone().unwrap_or_default()]
    }

    pub(super) fn is_year(&self) -> bool {
        self.kind == ValueKind::Integer && self.default.iter().any(|text| years_back(text).is_some())
    }
}

pub(super) fn this_year() -> i64 {
    oxsdatatypes::DateTime::now().year()
}

fn years_back(text: &str) -> Option<i64> {
    match text.strip_prefix(THIS_YEAR)?.trim() {
        "" => Some(0),
        rest => rest.strip_prefix('-')?.trim().parse::<u16>().ok().map(i64::from),
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "type", content = "of")]
pub enum ValueKind {
    Text,
    Iri,
    Integer,
    Number,
    Typed(String),
    Tagged(String),
}

/// A parameter's name, whether it is required, and its kind; `None` for an ordinary variable.
pub fn read_variable(
    variable: &Variable,
    namespace: impl Fn(&str) -> Option<String>,
) -> Result<Option<(String, bool, ValueKind)>, String> {
    let Some(rest) = variable.as_str().strip_prefix('_') else { return Ok(None) };
    let (required, rest) = rest.strip_prefix('_').map_or((true, rest), |rest| (false, rest));
    let words: Vec<_> = rest.split('_').collect();
    let kind = match words[..] {
        ["", ..] => return Ok(None),
        [_] | [_, "literal"] => ValueKind::Text,
        [_, "iri"] => ValueKind::Iri,
        [_, "integer"] | [_, "xsd", "integer"] => ValueKind::Integer,
        [_, "number"] => ValueKind::Number,
        [_, tag] if Literal::new_language_tagged_literal("", tag).is_ok() => ValueKind::Tagged(tag.to_lowercase()),
        [_, prefix, name] => ValueKind::Typed(
            namespace(prefix).ok_or_else(|| format!("{variable} names the undeclared prefix {prefix}:"))? + name,
        ),
        _ => {
            return Err(format!(
                "{variable} is no parameter: a name is letters and digits, and then perhaps a type such as _iri"
            ));
        }
    };
    Ok(Some((words[0].to_owned(), required, kind)))
}

impl ValueKind {
    /// What a value has to be, in words.
    pub fn expected(&self) -> String {
        match self {
            Self::Text | Self::Tagged(_) => "text".into(),
            Self::Iri => "an IRI or an identifier".into(),
            Self::Integer => "an integer".into(),
            Self::Number => "a number".into(),
            Self::Typed(datatype) => {
                format!("a value of {}", crate::vocab::abbreviate(datatype).as_ref().unwrap_or(datatype))
            }
        }
    }

    pub(super) fn term(&self, value: &str) -> Option<Term> {
        let typed = |datatype: NamedNode| {
            let term = Term::from(Literal::new_typed_literal(value.trim(), datatype));
            Some(term.clone())
                .filter(|_| !matches!(term.into(), ExpressionTerm::OtherTypedLiteral { .. }))
                .map(canonical)
        };
        let text = || unicode_normalization::UnicodeNormalization::nfc(value).collect::<String>();
        match self {
            Self::Text => Some(Literal::from(text()).into()),
            Self::Tagged(tag) => Some(Literal::new_language_tagged_literal_unchecked(text(), tag).into()),
            Self::Iri => {
                NamedNode::new(value.trim().trim_start_matches('<').trim_end_matches('>')).ok().map(Into::into)
            }
            Self::Integer => typed(xsd::INTEGER.into()),
            Self::Number => {
                [xsd::INTEGER, xsd::DECIMAL, xsd::DOUBLE].into_iter().find_map(|datatype| typed(datatype.into()))
            }
            Self::Typed(datatype) => {
                let datatype = NamedNode::new(datatype).ok()?;
                let checked = [
                    xsd::DATE,
                    xsd::DATE_TIME,
                    xsd::G_YEAR,
                    xsd::G_YEAR_MONTH,
                    xsd::BOOLEAN,
                    xsd::DECIMAL,
                    xsd::DOUBLE,
                    xsd::FLOAT,
                    xsd::INT,
                    xsd::LONG,
                ];
                if checked.contains(&datatype.as_ref()) {
                    typed(datatype)
                } else {
                    Some(canonical(Literal::new_typed_literal(value, datatype).into()))
                }
            }
        }
    }
}

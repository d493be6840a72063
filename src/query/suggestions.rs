//! The matchers' rows within a query: `SERVICE match:people { [] match:subject ?subject ; match:score ?score }`.
//!
//! Each predicate names a column. A row that has no value in it leaves the variable unbound.

use super::Evaluator;
use crate::failure::{Cause, Failure};
use crate::ingest;
use crate::matching::{Cell, Matcher, Suggestion};
use crate::sparql::algebra;
use crate::sparql::replay::{MATCHERS, Replays, Rows};
use oxigraph::model::{Literal, NamedNode, Term, Variable};
use spargebra::algebra::GraphPattern;
use spargebra::term::{NamedNodePattern, TermPattern};

pub fn add_suggestions(
    evaluator: &Evaluator,
    pattern: &mut GraphPattern,
    replays: &mut Replays,
) -> Result<(), Failure> {
    let mut outcome = Ok(());
    algebra::rewrite(pattern, &mut |node| {
        if let GraphPattern::Service { name: NamedNodePattern::NamedNode(name), inner, .. } = node
            && let Some(name) = name.as_str().strip_prefix(MATCHERS)
            && outcome.is_ok()
        {
            outcome = rows(evaluator, name, inner).map(|rows| *node = replays.add(rows));
        }
    });
    outcome
}

fn rows(evaluator: &Evaluator, name: &str, pattern: &GraphPattern) -> Result<Rows, Failure> {
    let names = Matcher::ALL.map(|(_, name)| name).join(", ");
    let unknown = || Cause::Invalid.because(format!("there is no matcher {name:?}; there are {names}"));
    let (matcher, _) = Matcher::ALL.into_iter().find(|(_, known)| *known == name).ok_or_else(unknown)?;
    let misuse =
        || Cause::Invalid.because("a matcher's SERVICE holds only patterns such as `[] match:subject ?subject`");
    let (columns, variables): (Vec<_>, Vec<_>) = columns(pattern).ok_or_else(misuse)?.into_iter().unzip();
    let snapshot =
        evaluator.records.as_ref().ok_or_else(|| Cause::Invalid.because("an update cannot ask a matcher"))?;
    let settings = &snapshot.manifest.settings;
    let suggestions = ingest::suggest(snapshot.ledger()?, settings, matcher)?;
    let row =
        |suggestion: Suggestion| columns.iter().map(|column| value(&suggestion, column, &settings.base)).collect();
    Ok(Rows { variables, rows: suggestions.into_iter().map(row).collect() })
}

fn columns(pattern: &GraphPattern) -> Option<Vec<(&str, Variable)>> {
    let GraphPattern::Bgp { patterns } = pattern else { return None };
    let mut columns: Vec<(&str, Variable)> = Vec::new();
    for triple in patterns {
        let (NamedNodePattern::NamedNode(column), TermPattern::Variable(variable)) =
            (&triple.predicate, &triple.object)
        else {
            return None;
        };
        if columns.iter().any(|(_, known)| known == variable) {
            return None;
        }
        columns.push((column.as_str().strip_prefix(MATCHERS)?, variable.clone()));
    }
    Some(columns)
}

fn value(suggestion: &Suggestion, column: &str, base: &str) -> Option<Term> {
    let Suggestion { row, is_open, cells } = suggestion;
    let text = |text: String| Term::from(Literal::from(text));
    Some(match column {
        "action" => text(format!("{}{}", if *is_open { "# " } else { "" }, row.action())),
        "subject" if row.subject().is_none() || row.action() == "cites" => text(row.subject_text(base)),
        "subject" => NamedNode::new_unchecked(row.subject_text(base)).into(),
        "object" if *is_open => return None,
        "object" => NamedNode::new_unchecked(row.object().iri(base)).into(),
        _ => match &cells.0.iter().find(|(name, _)| *name == column)?.1 {
            Cell::Text(words) => text(words.clone()),
            Cell::Number(number) => Literal::from(*number).into(),
            Cell::Flag(flag) => Literal::from(*flag).into(),
            Cell::Thing(id) => NamedNode::new_unchecked(id.iri(base)).into(),
        },
    })
}

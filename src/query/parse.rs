//! From text to algebra, with errors that a person can act on.

use super::misuse::{Misuse, misuse};
use super::standard::show_aliases_to_having;
use super::tokens::tokens;
use crate::failure::{Cause, Failure, suggestion};
use crate::sparql::algebra;
use crate::vocab::PREFIXES;
use oxigraph::model::NamedNode;
use serde::{Deserialize, Serialize};
use spargebra::algebra::QueryDataset;
use spargebra::{GraphUpdateOperation, Query, SparqlParser, SparqlSyntaxError, Update};
use std::sync::LazyLock;

static PARSER: LazyLock<SparqlParser> = LazyLock::new(|| {
    PREFIXES.into_iter().fold(SparqlParser::new(), |parser, (prefix, iri)| {
        parser.with_prefix(prefix, iri).expect("our namespaces are IRIs")
    })
});

/// The graphs that the protocol's parameters name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Dataset {
    pub default: Vec<String>,
    pub named: Vec<String>,
}

impl Dataset {
    /// `None` when no graph is named.
    pub fn to_algebra(&self) -> Result<Option<QueryDataset>, Failure> {
        // Virtuoso's links have the parameter, and leave it empty.
        let iris = |iris: &[String]| {
            iris.iter().filter(|iri| !iri.trim().is_empty()).map(|iri| named_node(iri)).collect::<Result<Vec<_>, _>>()
        };
        let (default, named) = (iris(&self.default)?, iris(&self.named)?);
        // That is rdflib's name for the default graph, which its Dataset sends with every query.
        let names_none = named.is_empty() && default.iter().all(|graph| graph.as_str() == "urn:x-rdflib:default");
        Ok((!names_none).then_some(QueryDataset { default, named: Some(named) }))
    }
}

pub fn named_node(iri: &str) -> Result<NamedNode, Failure> {
    NamedNode::new(iri).map_err(|error| Cause::Invalid.because(format!("{iri:?} is not an IRI: {error}")))
}

fn parser(base: Option<&str>) -> SparqlParser {
    base.and_then(|base| PARSER.clone().with_base_iri(base).ok()).unwrap_or_else(|| PARSER.clone())
}

pub fn parse_query(text: &str, base: Option<&str>) -> Result<Query, Failure> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut query = parser(base).parse_query(text).map_err(|error| {
        if is_update(text, base) {
            return Cause::Invalid.because("this is an update, not a query; send it as `update`");
        }
        explain(error, text, |text| parser(base).parse_query(text).err())
    })?;
    show_aliases_to_having(algebra::root_mut(&mut query));
    Ok(query)
}

pub fn is_update(text: &str, base: Option<&str>) -> bool {
    parser(base).parse_update(text).is_ok_and(|update| !update.operations.is_empty())
}

pub fn parse_update(text: &str, base: Option<&str>) -> Result<Update, Failure> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut update = parser(base).parse_update(text).map_err(|error| match parser(base).parse_query(text) {
        Ok(_) => Cause::Invalid.because("this is a query, not an update; send it as `query`"),
        Err(_) => explain(error, text, |text| parser(base).parse_update(text).err()),
    })?;
    for operation in &mut update.operations {
        if let GraphUpdateOperation::DeleteInsert { pattern, .. } = operation {
            show_aliases_to_having(pattern);
        }
    }
    Ok(update)
}

/// With room for the longest keyword, a fault near the end is not taken for the end itself.
fn padded(text: &str) -> String {
    format!("{text}{:20}", "")
}

/// The parser's own message lists every character that could have come next.
fn explain(error: SparqlSyntaxError, text: &str, error_in: impl Fn(&str) -> Option<SparqlSyntaxError>) -> Failure {
    let (end, text) = (text.len(), &padded(text));
    let at = |offset: usize, cause: String| {
        let before = &text[..offset.min(end)];
        let (line, column) =
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        Cause::Invalid.because(format!("line {line}, column {column}: {cause}"))
    };
    if let Some((offset, prefix)) = undeclared_prefix(text) {
        return at(
            offset,
            format!("the prefix {prefix}: is not declared{}", suggestion(prefix, PREFIXES.map(|(known, _)| known))),
        );
    }
    if let Some(Misuse { offset, cause }) = misuse(text, |text| error_in(text).is_none()) {
        return at(offset, cause);
    }
    let message = error_in(text).unwrap_or(error).to_string();
    let located = || {
        let (place, expected) = message.strip_prefix("error at ")?.split_once(": expected ")?;
        let (line, column) = place.split_once(':')?;
        let line_start: usize =
            text.split_inclusive('\n').take(line.parse::<usize>().ok()?.checked_sub(1)?).map(str::len).sum();
        let within: usize =
            text[line_start..].chars().take(column.parse::<usize>().ok()?.checked_sub(1)?).map(char::len_utf8).sum();
        Some((line_start + within, expected.trim_start_matches("one of ").split(", ").collect::<Vec<_>>()))
    };
    let Some((mut offset, expected)) = located() else { return Cause::Invalid.because(message) };
    // What it says in words is a rule that was broken; the rest are tokens.
    let rules: Vec<_> = expected
        .iter()
        .copied()
        .filter(|item| item.contains(' ') && !item.contains(['[', ']', '"', '\'']) && *item != "Prefix not found")
        .collect();
    if !rules.is_empty() {
        return at(offset, rules.join("; "));
    }
    // It takes as many characters as a keyword has before it finds that they are another word.
    let is_keyword =
        |item: &&str| item.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
    if let Some(keyword) = expected.first().filter(|_| expected.iter().all(is_keyword)) {
        offset -= text[..offset].chars().rev().take(keyword.len()).map(char::len_utf8).sum::<usize>();
    }
    let word: String = text[offset..].split_whitespace().next().unwrap_or_default().chars().take(40).collect();
    at(
        offset,
        if word.is_empty() {
            "unexpected end; is a brace, a bracket or a quotation mark still open?".into()
        } else {
            format!("unexpected `{word}`")
        },
    )
}

fn undeclared_prefix(text: &str) -> Option<(usize, &str)> {
    let mut declared: Vec<_> = PREFIXES.iter().map(|(prefix, _)| *prefix).collect();
    let mut is_declaration = false;
    for token in tokens(text) {
        let is_name = token.text.starts_with(|first: char| first.is_alphabetic() || first == ':');
        match token.text.split_once(':').filter(|_| is_name) {
            Some((prefix, _)) if is_declaration => declared.push(prefix),
            Some((prefix, _)) if !declared.contains(&prefix) => return Some((token.start, prefix)),
            _ => {}
        }
        is_declaration = token.is("PREFIX");
    }
    None
}

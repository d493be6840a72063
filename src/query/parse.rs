//! From text to algebra, with errors that a person can act on.

use super::standard::show_aliases_to_having;
use crate::failure::{Cause, Failure, suggestion};
use crate::sparql::algebra;
use crate::vocab::PREFIXES;
use oxigraph::model::NamedNode;
use regex::Regex;
use serde::{Deserialize, Serialize};
use spargebra::algebra::QueryDataset;
use spargebra::{GraphUpdateOperation, Query, SparqlParser, SparqlSyntaxError, Update};
use std::sync::LazyLock;

static PARSER: LazyLock<SparqlParser> = LazyLock::new(|| {
    PREFIXES.into_iter().fold(SparqlParser::new(), |parser, (prefix, iri)| {
        parser.with_prefix(prefix, iri).expect("our namespaces are IRIs")
    })
});

/// Comments, strings, IRIs and variables, which are passed over; and prefixed names, with any `PREFIX` before them.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let passed = r#"#[^\n]*|"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|<[^<>\s]*>|[?$@]\w+|_:[\w.-]*"#;
    Regex::new(&format!(r"{passed}|(?<declares>(?i:prefix)\s*)?(?<prefix>(?:\p{{L}}[\w.-]*)?):[\w:%-]*"))
        .expect("a valid pattern")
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
        // rdflib's name for the default graph, which its Dataset sends with every query.
        if self.named.is_empty() && self.default == ["urn:x-rdflib:default"] {
            return Ok(None);
        }
        let iris = |iris: &[String]| iris.iter().map(|iri| named_node(iri)).collect::<Result<Vec<_>, _>>();
        let dataset = QueryDataset { default: iris(&self.default)?, named: Some(iris(&self.named)?) };
        Ok((self.default.len() + self.named.len() > 0).then_some(dataset))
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
    let mut query = parser(base).parse_query(text).map_err(|error| match parser(base).parse_update(text) {
        Ok(update) if !update.operations.is_empty() => {
            Cause::Invalid.because("this is an update, not a query; send it as `update`")
        }
        _ => explain(&parser(base).parse_query(&padded(text)).err().unwrap_or(error), text),
    })?;
    show_aliases_to_having(algebra::root_mut(&mut query));
    Ok(query)
}

pub fn parse_update(text: &str, base: Option<&str>) -> Result<Update, Failure> {
    let text = text.trim_start_matches('\u{FEFF}');
    let mut update = parser(base).parse_update(text).map_err(|error| match parser(base).parse_query(text) {
        Ok(_) => Cause::Invalid.because("this is a query, not an update; send it as `query`"),
        Err(_) => explain(&parser(base).parse_update(&padded(text)).err().unwrap_or(error), text),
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
fn explain(error: &SparqlSyntaxError, text: &str) -> Failure {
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
    let message = error.to_string();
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
    TOKEN.captures_iter(text).find_map(|token| {
        let prefix = token.name("prefix")?;
        declared.extend(token.name("declares").map(|_| prefix.as_str()));
        (!declared.contains(&prefix.as_str())).then(|| (prefix.start(), prefix.as_str()))
    })
}

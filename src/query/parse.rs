//! From text to algebra, with errors that a person can act on.

use crate::failure::{Cause, Failure, suggestion};
use crate::vocab::PREFIXES;
use oxigraph::model::NamedNode;
use regex::Regex;
use serde::{Deserialize, Serialize};
use spargebra::algebra::QueryDataset;
use spargebra::{Query, SparqlParser, SparqlSyntaxError, Update};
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
    parser(base).parse_query(text).map_err(|error| match parser(base).parse_update(text) {
        Ok(update) if !update.operations.is_empty() => {
            Cause::Invalid.because("this is an update, not a query; send it as `update`")
        }
        _ => explain(&error, text),
    })
}

pub fn parse_update(text: &str, base: Option<&str>) -> Result<Update, Failure> {
    let text = text.trim_start_matches('\u{FEFF}');
    parser(base).parse_update(text).map_err(|error| match parser(base).parse_query(text) {
        Ok(_) => Cause::Invalid.because("this is a query, not an update; send it as `query`"),
        Err(_) => explain(&error, text),
    })
}

/// The parser's own message lists every character that could have come next.
fn explain(error: &SparqlSyntaxError, text: &str) -> Failure {
    if let Some((offset, prefix)) = undeclared_prefix(text) {
        let before = &text[..offset];
        let (line, column) =
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|&c| c != '\n').count() + 1);
        let nearest = suggestion(prefix, PREFIXES.map(|(known, _)| known));
        return Cause::Invalid
            .because(format!("line {line}, column {column}: the prefix {prefix}: is not declared{nearest}"));
    }
    let message = error.to_string();
    let located = || {
        let (place, expected) = message.strip_prefix("error at ")?.split_once(": expected ")?;
        let (line, column) = place.split_once(':')?;
        Some((line.parse::<usize>().ok()?, column.parse::<usize>().ok()?, expected))
    };
    let Some((line, column, expected)) = located() else { return Cause::Invalid.because(message) };
    let near: String =
        text.lines().nth(line - 1).unwrap_or_default().chars().skip(column.saturating_sub(30)).take(50).collect();
    // What it says in words is a rule that was broken; the rest are tokens.
    let expectations = expected.trim_start_matches("one of ").split(", ");
    let (rules, tokens): (Vec<_>, Vec<_>) = expectations
        .filter(|item| !item.contains(['[', ']']) && *item != "Prefix not found")
        .partition(|item| item.contains(' ') && !item.contains(['"', '\'']));
    let cause = match (&rules[..], tokens.len()) {
        ([], 1..=6) => format!("expected {}", tokens.join(" or ")),
        ([], _) => "this is not valid SPARQL".to_owned(),
        _ => rules.join("; "),
    };
    let place = if near.trim().is_empty() { "at the end".to_owned() } else { format!("near `{}`", near.trim()) };
    Cause::Invalid.because(format!("line {line}, column {column}: {cause}, {place}"))
}

fn undeclared_prefix(text: &str) -> Option<(usize, &str)> {
    let mut declared: Vec<_> = PREFIXES.iter().map(|(prefix, _)| *prefix).collect();
    TOKEN.captures_iter(text).find_map(|token| {
        let prefix = token.name("prefix")?;
        declared.extend(token.name("declares").map(|_| prefix.as_str()));
        (!declared.contains(&prefix.as_str())).then(|| (prefix.start(), prefix.as_str()))
    })
}

//! What a template may ask of the store.

use super::Visit;
use super::answers::{ListWish, plain_rows};
use crate::failure::Failure;
use crate::fulltext::{self, TextPart, TextSearch};
use crate::query::saved::Arguments;
use crate::sparql::replay::Rows;
use crate::{matching, query};
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind, Value};
use serde_json::{Value as Json, json};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// The keywords of `query` and `table` that are no parameters of the saved query.
const OWN_KEYWORDS: [&str; 3] = ["rows", "list", "total"];

fn value(outcome: Result<Json, Failure>) -> Result<Value, Error> {
    outcome
        .map(|json| Value::from(Serde(json)))
        .map_err(|failure| Error::new(ErrorKind::InvalidOperation, failure.message))
}

pub fn register(environment: &mut Environment<'static>, visit: &Arc<Visit>) {
    let mut add = |name: &'static str, function: fn(&Visit, &str) -> Result<Json, Failure>| {
        let visit = visit.clone();
        environment
            .add_function(name, move |argument: Option<&str>| value(function(&visit, argument.unwrap_or_default())));
    };
    add("resolve", Visit::resolve);
    add("minted_name", Visit::minted_name);
    add("provenance", Visit::provenance);
    add("bibtex", Visit::bibtex);
    add("citation", Visit::citation);
    add("saved", Visit::saved);
    add("catalogue", Visit::catalogue);
    add("ontology", |_, subject| ontology(subject));

    let own = visit.clone();
    environment.add_function("status", move |status: u16| {
        own.status.store(status, Ordering::Relaxed);
        ""
    });
    let own = visit.clone();
    environment.add_function("form", move |name: &str, given: Value| value(own.form(name, pairs(&given)?)));
    let own = visit.clone();
    environment.add_function("network", move |name: &str, given: Value| value(own.network(name, pairs(&given)?)));
    let own = visit.clone();
    environment.add_function("query", move |name: &str, given: Option<Value>, named: Kwargs| {
        let mut arguments = given.as_ref().map_or(Ok(Vec::new()), pairs)?;
        arguments.extend(named_arguments(&named)?);
        let wish = ListWish { id: named.get("list")?, size: named.get("rows")?, total: named.get("total")? };
        value(own.query(name, arguments, wish))
    });
    environment.add_filter("marked", marked);
    environment.add_filter("name_search", fulltext::name_search);
    environment.add_filter("country", |code: &str| matching::country_name(code).unwrap_or(code).to_owned());
}

/// A list of names with their values.
pub fn pairs(list: &Value) -> Result<Arguments, Error> {
    let mut arguments = Arguments::new();
    for pair in list.try_iter()? {
        arguments.push((pair.get_item_by_index(0)?.to_string(), pair.get_item_by_index(1)?.to_string()));
    }
    Ok(arguments)
}

/// A list repeats its parameter, and `none` leaves it out.
pub fn values_of(given: &Value) -> Vec<String> {
    if given.as_str().is_some() || given.is_number() {
        return vec![given.to_string()];
    }
    given.try_iter().into_iter().flatten().map(|value| value.to_string()).collect()
}

pub fn named_arguments(named: &Kwargs) -> Result<Arguments, Error> {
    let mut arguments = Arguments::new();
    for key in named.args().filter(|key| !OWN_KEYWORDS.contains(key)) {
        arguments.extend(values_of(&named.get(key)?).into_iter().map(|value| (key.to_owned(), value)));
    }
    Ok(arguments)
}

/// All the statements of the vocabulary, or those about one term.
fn ontology(subject: &str) -> Result<Json, Failure> {
    let mut triples = query::ontology()?;
    let wanted = format!("<{subject}>");
    triples.retain(|triple| subject.is_empty() || triple.subject.to_string() == wanted);
    Ok(json!(plain_rows(&Rows::of_triples(triples))))
}

/// A text in passages that do and do not match any of the searches.
fn marked(text: &str, part: &str, searches: Vec<String>, width: Option<usize>) -> Value {
    let search = TextSearch::parse(&fulltext::any_of(&searches)).ok().flatten().unwrap_or(TextSearch::Any(Vec::new()));
    Value::from(Serde(fulltext::marked(text, TextPart::named(part).unwrap_or(TextPart::Title), &search, width)))
}

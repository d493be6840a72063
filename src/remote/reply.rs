//! Reading an endpoint's reply as it really is.

use super::RemoteError;
use crate::sparql::replay::Rows;
use crate::term::canonical;
use oxigraph::model::{BlankNode, Term};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsParser};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use spareval::QueryResults;

/// What QLever puts before an error that it meets after status 200.
const LATE_ERROR: &str = "!!!!>>#";

/// dblp ends its results with `meta`, at which the standard's parser stops.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    head: &'a RawValue,
    #[serde(borrow)]
    results: &'a RawValue,
    meta: Option<serde_json::Value>,
}

pub fn rows(body: &[u8]) -> Result<Rows, RemoteError> {
    let unreadable = |error: &dyn std::fmt::Display| {
        let text = String::from_utf8_lossy(body);
        RemoteError::Failed(match text.split_once(LATE_ERROR) {
            Some((_, message)) => format!("broke off its answer with an error: {}", excerpt(message)),
            None if is_html(&text) => "sent a web page instead of results, perhaps a check for robots".into(),
            None => format!("sent no readable SPARQL results ({error}){}", complaint(body)),
        })
    };
    if body.trim_ascii_start().starts_with(b"<") {
        let is_whole = body.trim_ascii_end().ends_with(b"sparql>");
        return (if is_whole { parse(QueryResultsFormat::Xml, body) } else { Err("they do not end".into()) })
            .map_err(|error| unreadable(&error));
    }
    let Envelope { head, results, meta } = serde_json::from_slice(body).map_err(|error| unreadable(&error))?;
    let standard = format!(r#"{{"head":{head},"results":{results}}}"#);
    let rows = parse(QueryResultsFormat::Json, standard.as_bytes()).map_err(|error| unreadable(&error))?;
    match meta.and_then(|meta| meta["result-size-total"].as_u64()) {
        Some(total) if total > rows.rows.len() as u64 => {
            Err(RemoteError::TooMuch(format!("sent only {} of {total} rows", rows.rows.len())))
        }
        _ => Ok(rows),
    }
}

fn parse(format: QueryResultsFormat, body: &[u8]) -> Result<Rows, String> {
    let parsed = QueryResultsParser::from_format(format).for_slice(body).map_err(|error| error.to_string())?;
    let QueryResults::Solutions(solutions) = parsed.into() else { return Err("they are not rows".into()) };
    let mut rows = Rows::collect(solutions).map_err(|error| error.to_string())?;
    // A blank node's label means something only within its reply.
    let mut fresh = FxHashMap::<BlankNode, BlankNode>::default();
    for cell in rows.rows.iter_mut().flatten() {
        *cell = cell.take().map(|term| match term {
            Term::BlankNode(node) => fresh.entry(node).or_default().clone().into(),
            other => canonical(other),
        });
    }
    Ok(rows)
}

fn is_html(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.to_ascii_lowercase().contains("<html")
}

fn excerpt(text: &str) -> String {
    crate::model::text::tidy(&text.chars().take(300).collect::<String>())
}

/// `: ` and what the body of an error says, or nothing.
pub fn complaint(body: &[u8]) -> String {
    let json = serde_json::from_slice::<serde_json::Value>(body).ok();
    let text = String::from_utf8_lossy(&body[..body.len().min(2000)]);
    let said = excerpt(json.as_ref().and_then(|json| json["exception"].as_str()).unwrap_or(&text));
    if said.is_empty() || is_html(&text) { String::new() } else { format!(": {said}") }
}

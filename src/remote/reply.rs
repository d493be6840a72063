//! Reading a service's reply as it really is.

use super::RemoteError;
use crate::sparql::replay::Rows;
use crate::term::canonical;
use oxigraph::model::{BlankNode, Term};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsParser};
use quick_xml::events::Event;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use spareval::QueryResults;

/// What QLever puts before an error that it meets after status 200.
const LATE_ERROR: &str = "!!!!>>#";

#[derive(Default)]
pub struct Results {
    pub rows: Rows,
    /// What is wrong with each row that had to be left out.
    pub faults: Vec<String>,
}

/// Endpoints add members of their own, such as dblp's `meta`, at which the standard's parser stops.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    head: &'a RawValue,
    #[serde(borrow)]
    results: Bindings<'a>,
    meta: Option<Value>,
}

#[derive(Deserialize)]
struct Bindings<'a> {
    #[serde(borrow)]
    bindings: Vec<&'a RawValue>,
}

/// A document of results, cut so that any of its rows can be parsed without the others.
struct CutResults<'a> {
    format: QueryResultsFormat,
    opening: String,
    rows: Vec<&'a str>,
    separator: &'static str,
    closing: &'a str,
    /// The number of rows that the endpoint says it found.
    total: Option<u64>,
}

pub fn results(body: &[u8]) -> Result<Results, RemoteError> {
    let text = String::from_utf8_lossy(body);
    let unreadable = |error: String| {
        RemoteError::Failed(match text.split_once(LATE_ERROR) {
            Some((_, message)) => format!("broke off its answer with an error: {}", excerpt(message)),
            None if is_html(&text) => "sent a web page instead of results, perhaps a check for robots".into(),
            None => format!("sent no readable SPARQL results ({error}){}", complaint(body)),
        })
    };
    let whole = str::from_utf8(body).map_err(|error| unreadable(error.to_string()))?;
    let cut = if whole.trim_start().starts_with('<') { cut_xml(whole) } else { cut_json(whole) }.map_err(unreadable)?;
    if let Some(total) = cut.total.filter(|total| *total > cut.rows.len() as u64) {
        return Err(RemoteError::TooMuch(format!("sent only {} of {total} rows", cut.rows.len())));
    }
    let mut results = match cut.parse(&cut.rows) {
        Ok(rows) => Results { rows, faults: Vec::new() },
        Err(_) => cut.parse_each_row().map_err(unreadable)?,
    };
    // A blank node's label means something only within its reply.
    let mut fresh = FxHashMap::<BlankNode, BlankNode>::default();
    for cell in results.rows.rows.iter_mut().flatten() {
        *cell = cell.take().map(|term| match term {
            Term::BlankNode(node) => fresh.entry(node).or_default().clone().into(),
            other => canonical(other),
        });
    }
    Ok(results)
}

fn cut_json(text: &str) -> Result<CutResults<'_>, String> {
    let Envelope { head, results, meta } = serde_json::from_str(text).map_err(|error| error.to_string())?;
    Ok(CutResults {
        format: QueryResultsFormat::Json,
        opening: format!(r#"{{"head":{head},"results":{{"bindings":["#),
        rows: results.bindings.into_iter().map(RawValue::get).collect(),
        separator: ",",
        closing: "]}}",
        total: meta.and_then(|meta| meta["result-size-total"].as_u64()),
    })
}

fn cut_xml(text: &str) -> Result<CutResults<'_>, String> {
    if !text.trim_end().ends_with("sparql>") {
        return Err("they do not end".into());
    }
    let mut reader = quick_xml::Reader::from_str(text);
    let mut spans = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(tag) if tag.local_name().as_ref() == b"result" => {
                reader.read_to_end(tag.name()).map_err(|error| error.to_string())?;
            }
            Event::Empty(tag) if tag.local_name().as_ref() == b"result" => {}
            Event::Eof => break,
            _ => continue,
        }
        spans.push(start..reader.buffer_position() as usize);
    }
    Ok(CutResults {
        format: QueryResultsFormat::Xml,
        opening: text[..spans.first().map_or(text.len(), |span| span.start)].to_owned(),
        closing: &text[spans.last().map_or(text.len(), |span| span.end)..],
        rows: spans.into_iter().map(|span| &text[span]).collect(),
        separator: "",
        total: None,
    })
}

impl CutResults<'_> {
    fn parse(&self, rows: &[&str]) -> Result<Rows, String> {
        let document = [&self.opening, &rows.join(self.separator), self.closing].concat();
        let parsed = QueryResultsParser::from_format(self.format).for_slice(&document);
        let QueryResults::Solutions(solutions) = parsed.map_err(|error| error.to_string())?.into() else {
            return Err("they are not rows".into());
        };
        Rows::collect(solutions).map_err(|error| error.to_string())
    }

    fn parse_each_row(&self) -> Result<Results, String> {
        let mut results = Results { rows: self.parse(&[])?, faults: Vec::new() };
        for row in &self.rows {
            match self.parse(&[row]) {
                Ok(parsed) => results.rows.rows.extend(parsed.rows),
                Err(error) => results.faults.push(format!("{}, in {}", excerpt(&error), excerpt(row))),
            }
        }
        Ok(results)
    }
}

fn is_html(text: &str) -> bool {
    text.trim_start().starts_with('<') && text.to_ascii_lowercase().contains("<html")
}

fn excerpt(text: &str) -> String {
    crate::model::text::tidy(&text.chars().take(300).collect::<String>())
}

/// `: ` and what the body of an error says, or nothing.
pub fn complaint(body: &[u8]) -> String {
    let json: Value = serde_json::from_slice(body).unwrap_or_default();
    // Where QLever, OpenAlex, Crossref and DataCite put their words.
    let places = ["/exception", "/error", "/message", "/message/0/message", "/errors/0/title"];
    let words: Vec<_> = places.iter().filter_map(|place| json.pointer(place)?.as_str()).collect();
    let text = String::from_utf8_lossy(&body[..body.len().min(2000)]);
    let said = if words.is_empty() { excerpt(&text) } else { excerpt(&words.join(": ")) };
    if said.is_empty() || is_html(&text) { String::new() } else { format!(": {said}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(body: &str) -> (Vec<String>, usize) {
        let Results { rows, faults } = results(body.as_bytes()).unwrap();
        (rows.rows.into_iter().flatten().flatten().map(|term| term.to_string()).collect(), faults.len())
    }

    #[test]
    fn an_invalid_term_costs_only_its_row() {
        let iris = ["urn:a", "no iri", "urn:b"];
        let json = iris.map(|iri| format!(r#"{{"x":{{"type":"uri","value":"{iri}"}}}}"#)).join(",");
        let json = format!(r#"{{"results":{{"bindings":[{json}],"ordered":true}},"head":{{"vars":["x"]}}}}"#);
        let xml = iris.map(|iri| format!("<result><binding name='x'><uri>{iri}</uri></binding></result>")).join("\n");
        let xml = format!("<sparql><head><variable name='x'/></head><results>{xml}</results></sparql>");
        for body in [json, xml] {
            assert_eq!(values(&body), (vec!["<urn:a>".to_owned(), "<urn:b>".to_owned()], 1));
        }
    }
}

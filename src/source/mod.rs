//! What a document says: one reader for each format, giving a [`Record`] and warnings.

mod crossref;
mod dblp;
mod dblp_endpoint;
mod dblp_search;
mod dblp_xml;
mod json;
mod l3s;
mod metacan;
mod metacan_predictions;
mod openalex;
mod series;
mod warning;

pub use dblp_endpoint::ANSWER_KEY as DBLP_ANSWER_KEY;
pub use warning::{Warning, WarningKind};

use crate::model::{Format, Record};
use json::Json;
use serde_json::Value;
use warning::Warnings;

/// How the text of a document is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    DblpXml,
    L3sPage,
}

impl From<Format> for Syntax {
    fn from(format: Format) -> Self {
        match format {
            Format::DblpXml => Self::DblpXml,
            Format::L3s => Self::L3sPage,
            _ => Self::Json,
        }
    }
}

/// Why a document gave no record.
#[derive(Debug, thiserror::Error)]
pub enum NotARecord {
    #[error("invalid JSON: {cause}")]
    Json {
        cause: String,
        /// Counted from 0, within the document.
        line: u64,
    },
    #[error("invalid XML: {0}")]
    Xml(#[from] quick_xml::Error),
    #[error("not a Crossref, OpenAlex, MetaCan or dblp work{0}")]
    Unknown(String),
    #[error("an error message, not a record: {0}")]
    ErrorReply(String),
    #[error("a {format} record without a valid {field}")]
    Unidentified { format: &'static str, field: &'static str },
}

pub fn read(syntax: Syntax, text: &str) -> Result<(Record, Vec<Warning>), NotARecord> {
    let warnings = Warnings::default();
    let mut record = match syntax {
        Syntax::Json => read_json(Json::root(&parse_json(text)?, &warnings)),
        Syntax::DblpXml => dblp_xml::read(text, &warnings),
        Syntax::L3sPage => l3s::read(text, &warnings),
    }?;
    warning::review(&mut record, text, &warnings);
    Ok((record, warnings.into_vec()))
}

fn parse_json(text: &str) -> Result<Value, NotARecord> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let faulty = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let near: String =
            faulty[faulty.floor_char_boundary(error.column().saturating_sub(20))..].chars().take(40).collect();
        let cause = format!("{}, near `{}`", message.split(" at line ").next().unwrap_or(&message), near.trim());
        NotARecord::Json { cause, line: error.line().saturating_sub(1) as u64 }
    })
}

fn read_json(json: Json<'_>) -> Result<Record, NotARecord> {
    let id = json.get("id").str().unwrap_or_default();
    if let Some(kind) = json.get("message-type").str() {
        match kind {
            "work" => crossref::read(json.get("message")),
            _ => Err(NotARecord::Unknown(format!(": a Crossref reply of type \"{kind}\""))),
        }
    } else if json.has("DOI") {
        crossref::read(json)
    } else if json.get("message").has("DOI") {
        crossref::read(json.get("message"))
    } else if json.has(DBLP_ANSWER_KEY) {
        dblp_endpoint::read(json)
    } else if json.has("info") {
        dblp_search::read(json.get("info"))
    } else if json.has("key") && json.has("title") {
        dblp_search::read(json)
    } else if id.contains("openalex.org/") || (json.has("id") && json.has("cited_by_count")) {
        openalex::read(json)
    } else if json.has("id") && ["title", "doi", "cited_by"].iter().any(|key| json.has(key)) {
        metacan::read(json)
    } else if let Some(message) = json.get("error").str().or(json.get("message").str()) {
        Err(NotARecord::ErrorReply(message.chars().take(200).collect()))
    } else if json.has("doi") || json.has("title") {
        Err(NotARecord::Unknown(": it has no \"DOI\", \"id\" or \"key\" to tell which it is".into()))
    } else {
        Err(NotARecord::Unknown(String::new()))
    }
}

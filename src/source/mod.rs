//! What a document says: one reader for each format, giving a [`Record`] and warnings.

// The table, and what the readers share.
mod bearers;
mod dates;
mod entry_ids;
mod fields;
mod finding;
mod formats;
mod json;
mod people;
mod place;
mod series;
mod tex;
mod values;
mod warning;

// The readers.
mod bibtex;
mod bibtex_names;
mod crossref;
mod csl;
mod datacite;
mod dblp;
mod dblp_endpoint;
mod dblp_search;
mod dblp_xml;
mod l3s;
mod lens;
mod metacan;
mod metacan_predictions;
mod openalex;
mod openalex_table;
mod pubmed;
mod pubmed_xml;
mod retraction_watch;
mod ris;
mod ror;
mod scopus;
mod wos;

#[cfg(test)]
mod tests;

pub use dblp_endpoint::ANSWER_KEY as DBLP_ANSWER_KEY;
pub use fields::{Pairs, document};
pub use formats::{DBLP_ENDPOINT, Syntax};
pub use ror::is_table as is_ror_table;
pub use tex::group_end as tex_group_end;
pub use warning::{Warning, WarningKind};

use crate::model::{Deletion, Format, Record};
use fields::Fields;
use finding::Finding;
use formats::Reading;
use json::Json;
use serde::de::DeserializeOwned;
use warning::Warnings;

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
    #[error("not a Crossref, OpenAlex, MetaCan or dblp work, nor DataCite's or CSL-JSON{0}")]
    Unknown(String),
    #[error("an error message, not a record: {0}")]
    ErrorReply(String),
    #[error("a {format} record without a valid {field}")]
    Unidentified { format: &'static str, field: &'static str },
    #[error("an entry with no identifier, title or author")]
    Blank,
    /// No fault: it comes with records, and is none.
    #[error("{0}, which holds no works")]
    Companion(&'static str),
}

type Read = Result<Finding, NotARecord>;

/// Reads a new document by the format that it proves to have.
pub fn recognise(syntax: Syntax, text: &str) -> Result<(Record, Vec<Warning>), NotARecord> {
    let warnings = Warnings::default();
    let (format, finding) = read_by_first_format(syntax, text, &warnings)?;
    let record = finding.into_record(format, &warnings)?;
    if record.entry.is_none() {
        warning::review(&record, text, &warnings);
    }
    Ok((record, warnings.into_vec()))
}

/// Reads a stored document by the format that it was stored with, whatever it would be taken for now.
pub fn read(format: Format, text: &str) -> Result<Record, NotARecord> {
    let warnings = Warnings::default();
    let finding = match formats::reading(format) {
        Reading::Json(_, read) => read(Json::root(&parse_json(text)?, &warnings)),
        Reading::Fields(_, _, read) => read(&Fields::new(parse_json(text)?, &warnings)),
        Reading::Text(_, read) => read(text, &warnings),
    };
    finding?.into_record(format, &warnings)
}

fn read_by_first_format(syntax: Syntax, text: &str, warnings: &Warnings) -> Result<(Format, Finding), NotARecord> {
    if syntax == Syntax::Json {
        let value = parse_json(text)?;
        let json = Json::root(&value, warnings);
        for (format, reading) in formats::all() {
            if let Reading::Json(recognises, read) = reading
                && recognises(json)
            {
                return Ok((format, read(json)?));
            }
        }
        return Err(why_unknown(json));
    }
    for (format, reading) in formats::all() {
        if let Reading::Text(own, read) = reading
            && *own == syntax
        {
            return Ok((format, read(text, warnings)?));
        }
    }
    let fields = Fields::new(parse_json(text)?, warnings);
    let (format, read) = reader_of(syntax, &fields).ok_or(NotARecord::Unknown(String::new()))?;
    Ok((format, read(&fields)?))
}

type FieldsReader = fn(&Fields<'_>) -> Read;

fn reader_of(syntax: Syntax, fields: &Fields<'_>) -> Option<(Format, FieldsReader)> {
    formats::all().find_map(|(format, reading)| match reading {
        Reading::Fields(own, recognises, read) if *own == syntax && recognises(fields) => Some((format, *read)),
        _ => None,
    })
}

/// Whether a table with these columns holds records, or names deleted ones.
pub fn is_header(columns: &[String]) -> bool {
    let warnings = Warnings::default();
    let fields = Fields::new(columns.iter().map(|column| (column.clone(), String::new())).collect(), &warnings);
    reader_of(Syntax::Row, &fields).is_some() || openalex_table::lists_deletions(columns)
}

/// The columns of a row that its reader does not ask for. `None` if the row is no record.
pub fn unread_columns(row: &Pairs) -> Option<Vec<String>> {
    let warnings = Warnings::default();
    let (_, read) = reader_of(Syntax::Row, &Fields::new(row.clone(), &warnings))?;
    let fields = Fields::watched(row.clone(), &warnings);
    read(&fields).ok().map(|_| fields.unasked())
}

/// `None` for a row of any other table than a list of deleted records.
pub fn deletion(row: &Pairs) -> Option<Result<Deletion, NotARecord>> {
    openalex_table::deletion(row)
}

fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, NotARecord> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let faulty = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let near: String =
            faulty[faulty.floor_char_boundary(error.column().saturating_sub(20))..].chars().take(40).collect();
        let cause = format!("{}, near `{}`", message.split(" at line ").next().unwrap_or(&message), near.trim());
        NotARecord::Json { cause, line: error.line().saturating_sub(1) as u64 }
    })
}

fn why_unknown(json: Json<'_>) -> NotARecord {
    let error = json.get("error").or(json.get("message")).or(json.get("errors").first().get("title"));
    if openalex::is_manifest(json) {
        NotARecord::Companion("the manifest of an OpenAlex snapshot")
    } else if let Some(kind) = json.get("message-type").str() {
        NotARecord::Unknown(format!(": a Crossref reply of type \"{kind}\""))
    } else if let Some(message) = error.str() {
        NotARecord::ErrorReply(message.chars().take(200).collect())
    } else if json.has("itemType") || json.get("data").has("itemType") {
        NotARecord::Unknown(": an item in Zotero's own JSON; export the library as CSL JSON, BibTeX or RIS".into())
    } else if json.has_any("doi DOI title") {
        NotARecord::Unknown(": it has no \"DOI\", \"id\", \"key\" or \"type\" that tells which it is".into())
    } else {
        NotARecord::Unknown(String::new())
    }
}

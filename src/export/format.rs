//! The formats of answers, with their names and media types.

use crate::query::saved::Form;
use oxigraph::io::{JsonLdProfileSet, RdfFormat};
use oxigraph::sparql::results::QueryResultsFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerFormat {
    Results(QueryResultsFormat),
    Rdf(RdfFormat),
    Table {
        width: Option<u16>,
    },
    /// CSV in which text stays text. `marked` adds the byte order mark by which Excel knows UTF-8.
    Spreadsheet {
        marked: bool,
    },
    BibTex,
    CslJson,
    Ris,
    GraphMl,
    Workbook,
    /// Formatted in a CSL style.
    References {
        is_html: bool,
    },
}

/// A format, its names, and its media types; the first of each is its own.
pub(super) type FormatNames = (AnswerFormat, &'static [&'static str], &'static [&'static str]);

/// Each list is in the order of preference. A boolean has the first seven.
const FOR_ROWS: [FormatNames; 13] = [
    (
        AnswerFormat::Results(QueryResultsFormat::Json),
        &["json", "srj"],
        &["application/sparql-results+json", "application/json"],
    ),
    (
        AnswerFormat::Results(QueryResultsFormat::Xml),
        &["xml", "srx"],
        &["application/sparql-results+xml", "application/xml", "text/xml"],
    ),
    (AnswerFormat::Results(QueryResultsFormat::Csv), &["csv"], &["text/csv"]),
    (AnswerFormat::Results(QueryResultsFormat::Tsv), &["tsv"], &["text/tab-separated-values", "text/tsv"]),
    (AnswerFormat::Table { width: None }, &["table", "txt"], &["text/plain"]),
    (AnswerFormat::Spreadsheet { marked: true }, &["excel"], &["text/csv"]),
    (AnswerFormat::Workbook, &["xlsx"], &["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"]),
    (AnswerFormat::BibTex, &["bibtex", "bib"], &["application/x-bibtex", "text/x-bibtex"]),
    (AnswerFormat::CslJson, &["csl", "csl-json", "csljson"], &["application/vnd.citationstyles.csl+json"]),
    (AnswerFormat::GraphMl, &["graphml"], &["application/graphml+xml"]),
    (AnswerFormat::Ris, &["ris"], &["application/x-research-info-systems"]),
    (AnswerFormat::References { is_html: false }, &["references"], &["text/plain"]),
    (AnswerFormat::References { is_html: true }, &["references-html", "html"], &["text/html"]),
];

const FOR_GRAPHS: [FormatNames; 7] = [
    (
        AnswerFormat::Rdf(RdfFormat::Turtle),
        &["ttl", "turtle", "table"],
        &["text/turtle", "application/x-turtle", "application/turtle"],
    ),
    (AnswerFormat::Rdf(RdfFormat::NTriples), &["nt", "ntriples"], &["application/n-triples", "text/plain"]),
    (
        AnswerFormat::Rdf(RdfFormat::RdfXml),
        &["rdf", "xml", "rdfxml", "rdf+xml"],
        &["application/rdf+xml", "application/xml", "text/xml"],
    ),
    (
        AnswerFormat::Rdf(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() }),
        &["jsonld", "json", "json-ld"],
        &["application/ld+json", "application/json"],
    ),
    (AnswerFormat::Rdf(RdfFormat::NQuads), &["nq", "nquads"], &["application/n-quads"]),
    (AnswerFormat::Rdf(RdfFormat::TriG), &["trig"], &["application/trig"]),
    (AnswerFormat::Rdf(RdfFormat::N3), &["n3"], &["text/n3", "text/rdf+n3"]),
];

pub(super) fn formats_of(form: Form) -> &'static [FormatNames] {
    match form {
        Form::Rows => &FOR_ROWS,
        Form::Boolean => &FOR_ROWS[..7],
        Form::Graph => &FOR_GRAPHS,
    }
}

impl AnswerFormat {
    /// Each format of a form, with its name.
    pub fn all(form: Form) -> impl Iterator<Item = (&'static str, Self)> {
        formats_of(form).iter().map(|(format, names, _)| (names[0], *format))
    }

    /// By one of its names or media types.
    pub fn named(name: &str, form: Form) -> Option<Self> {
        // In a URL that was not escaped, `rdf+xml` arrives with a space.
        let name = name.trim().to_ascii_lowercase().replace(' ', "+");
        formats_of(form)
            .iter()
            .find(|(_, names, types)| names.iter().chain(*types).any(|known| *known == name))
            .map(|(format, ..)| *format)
    }

    pub fn media_type(self) -> &'static str {
        let same = |other: Self| match (self, other) {
            (Self::Table { .. }, Self::Table { .. }) | (Self::Spreadsheet { .. }, Self::Spreadsheet { .. }) => true,
            _ => self == other,
        };
        FOR_ROWS
            .iter()
            .chain(&FOR_GRAPHS)
            .find(|(format, ..)| same(*format))
            .map_or("application/octet-stream", |(_, _, types)| types[0])
    }

    /// That of a file in this format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Table { .. } | Self::References { is_html: false } => "txt",
            Self::References { is_html: true } => "html",
            Self::Spreadsheet { .. } => "csv",
            Self::BibTex => "bib",
            Self::CslJson => "json",
            _ => FOR_ROWS
                .iter()
                .chain(&FOR_GRAPHS)
                .find(|(format, ..)| *format == self)
                .map_or("txt", |(_, names, _)| names[0]),
        }
    }

    pub fn content_type(self) -> String {
        let media_type = self.media_type();
        if media_type.starts_with("text/") || matches!(self, Self::BibTex | Self::Ris) {
            format!("{media_type}; charset=utf-8")
        } else {
            media_type.into()
        }
    }
}

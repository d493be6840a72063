//! The formats of answers, and choosing one by name or by `Accept`.

use crate::failure::{Cause, Failure, suggestion};
use crate::query::saved::Form;
use oxigraph::io::{JsonLdProfileSet, RdfFormat};
use oxigraph::sparql::results::QueryResultsFormat;
use serde::{Deserialize, Serialize};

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
type FormatNames = (AnswerFormat, &'static [&'static str], &'static [&'static str]);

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

fn entries(form: Form) -> &'static [FormatNames] {
    match form {
        Form::Rows => &FOR_ROWS,
        Form::Boolean => &FOR_ROWS[..7],
        Form::Graph => &FOR_GRAPHS,
    }
}

impl AnswerFormat {
    /// Each format of a form, with its name.
    pub fn all(form: Form) -> impl Iterator<Item = (&'static str, Self)> {
        entries(form).iter().map(|(format, names, _)| (names[0], *format))
    }

    /// By one of its names or media types.
    pub fn named(name: &str, form: Form) -> Option<Self> {
        // In a URL that was not escaped, `rdf+xml` arrives with a space.
        let name = name.trim().to_ascii_lowercase().replace(' ', "+");
        entries(form)
            .iter()
            .find(|(_, names, types)| names.iter().chain(*types).any(|known| *known == name))
            .map(|entry| entry.0)
    }

    pub fn media_type(self) -> &'static str {
        let same = |other: Self| match (self, other) {
            (Self::Table { .. }, Self::Table { .. }) | (Self::Spreadsheet { .. }, Self::Spreadsheet { .. }) => true,
            _ => self == other,
        };
        FOR_ROWS
            .iter()
            .chain(&FOR_GRAPHS)
            .find(|entry| same(entry.0))
            .map_or("application/octet-stream", |entry| entry.2[0])
    }

    /// That of a file in this format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Table { .. } | Self::References { is_html: false } => "txt",
            Self::References { is_html: true } => "html",
            Self::Spreadsheet { .. } => "csv",
            Self::BibTex => "bib",
            Self::CslJson => "json",
            _ => FOR_ROWS.iter().chain(&FOR_GRAPHS).find(|entry| entry.0 == self).map_or("txt", |entry| entry.1[0]),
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

/// What the caller said about the format, which can be settled only once the query's form is known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wish {
    /// Wins over `accept`.
    pub name: Option<String>,
    pub accept: Option<String>,
    pub table_width: Option<u16>,
    /// For references: a CSL style's name, or its XML.
    pub style: Option<String>,
}

impl Wish {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub fn choose(&self, form: Form) -> Result<AnswerFormat, Failure> {
        let format = if let Some(name) = &self.name {
            let names = || AnswerFormat::all(form).map(|(name, _)| name);
            let all = names().collect::<Vec<_>>().join(", ");
            AnswerFormat::named(name, form).ok_or_else(|| {
                Cause::Usage
                    .because(format!("this answer has no format {name:?}, only {all}{}", suggestion(name, names())))
            })?
        } else {
            let types =
                || AnswerFormat::all(form).map(|(_, format)| format.media_type()).collect::<Vec<_>>().join(", ");
            self.best(form).map(|(format, _)| format).ok_or_else(|| {
                Cause::NotAcceptable.because(format!("Accept allows none of this answer's types: {}", types()))
            })?
        };
        Ok(match format {
            AnswerFormat::Table { .. } => AnswerFormat::Table { width: self.table_width },
            AnswerFormat::References { .. }
                if self.liking("text/html").is_some_and(|html| html.1 == EXACT && html.0 > 0) =>
            {
                AnswerFormat::References { is_html: true }
            }
            other => other,
        })
    }

    /// Whether a page is asked for by name, and liked at least as well as any data.
    pub fn prefers_html(&self, form: Form) -> bool {
        match &self.name {
            Some(name) => name == "html",
            None => self.liking("text/html").is_some_and(|html| {
                html.1 == EXACT && html.0 > 0 && self.best(form).is_none_or(|(_, data)| html >= data)
            }),
        }
    }

    fn best(&self, form: Form) -> Option<(AnswerFormat, Liking)> {
        // Whoever accepts text or HTML has not asked for references by that.
        let offered = entries(form).iter().filter(|entry| !matches!(entry.0, AnswerFormat::References { .. }));
        let rated = offered.filter_map(|(format, _, types)| {
            let own = self.liking(types[0]);
            // Another name for it counts only when it is spelt out, and the type itself is not.
            let others = types[1..].iter().filter_map(|other| self.liking(other)).filter(|liking| liking.1 == EXACT);
            let liking = own.filter(|own| own.1 == EXACT).or(others.max()).or(own)?;
            (liking.0 > 0).then_some((*format, liking))
        });
        rated.rev().max_by_key(|(_, liking)| *liking)
    }

    /// Read leniently, since Java's clients send `*; q=.2`, which parsers of the standard refuse.
    fn liking(&self, media_type: &str) -> Option<Liking> {
        let accept =
            self.accept.as_deref().filter(|accept| !accept.trim().is_empty()).unwrap_or("*/*").to_ascii_lowercase();
        let matching = accept.split(',').filter_map(|range| {
            let mut parts = range.split(';').map(str::trim);
            let exactness = match parts.next()? {
                "*" | "*/*" => 0,
                wanted if wanted == media_type => EXACT,
                wanted => {
                    wanted.strip_suffix("/*").filter(|&kind| media_type.split('/').next() == Some(kind)).map(|_| 1)?
                }
            };
            let quality = parts.find_map(|parameter| parameter.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
            Some(((quality.clamp(0.0, 1.0) * 1000.0) as u16, exactness))
        });
        matching.max_by_key(|&(quality, exactness)| (exactness, quality))
    }
}

/// A quality in thousandths, and how exactly the range names the type.
type Liking = (u16, u8);
const EXACT: u8 = 2;

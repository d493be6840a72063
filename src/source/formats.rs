//! The table of formats.

use super::fields::Fields;
use super::json::Json;
use super::warning::Warnings;
use super::{
    Read, bibtex, crossref, csl, datacite, dblp_endpoint, dblp_search, dblp_xml, l3s, lens, metacan, openalex,
    openalex_table, pubmed, pubmed_xml, retraction_watch, ris, ror, scopus, wos,
};
use crate::model::{Format, Source};
use serde::{Deserialize, Deserializer};

/// How the text of a document is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    DblpXml,
    PubMedXml,
    L3sPage,
    // The rest are cut into named values as they are read, and kept as `fields::document` writes those.
    Bibtex,
    Ris,
    Medline,
    WosText,
    /// Of a table, with a value for every column.
    Row,
}

/// A format's syntax, how it is told from the others of that syntax, and how it is read.
pub(super) enum Reading {
    Json(fn(Json<'_>) -> bool, fn(Json<'_>) -> Read),
    Fields(Syntax, fn(&Fields<'_>) -> bool, fn(&Fields<'_>) -> Read),
    /// The only format of its syntax.
    Text(Syntax, fn(&str, &Warnings) -> Read),
}

pub(super) struct FormatRow {
    /// What stores hold for it. It never changes, and is never used again.
    tag: u8,
    name: &'static str,
    source: Source,
    pub reading: Reading,
}

const fn row(tag: u8, name: &'static str, source: Source, reading: Reading) -> FormatRow {
    FormatRow { tag, name, source, reading }
}

fn any(_: &Fields<'_>) -> bool {
    true
}

/// In the order of rank, the best first. A document has the first format that recognises it.
///
/// Each format is a record of its own, so one never replaces another.
#[rustfmt::skip]
static FORMATS: [FormatRow; 27] = {
    use Reading::{Fields, Json, Text};
    use Source::*;
    [
        row(25, "ror",            Ror,      Json(ror::recognises, ror::read)),
        row(26, "retraction-watch", RetractionWatch, Fields(Syntax::Row, retraction_watch::recognises, retraction_watch::read)),
        row(0,  "dblp-sparql",    Dblp,     Json(dblp_endpoint::recognises, dblp_endpoint::read)),
        row(1,  "dblp-xml",       Dblp,     Text(Syntax::DblpXml, dblp_xml::read)),
        row(2,  "dblp-search",    Dblp,     Json(dblp_search::recognises, dblp_search::read)),
        row(3,  "dblp-l3s",       Dblp,     Text(Syntax::L3sPage, l3s::read)),
        row(4,  "crossref",       Crossref, Json(crossref::recognises, crossref::read)),
        row(7,  "datacite",       DataCite, Json(datacite::recognises, datacite::read)),
        row(8,  "pubmed-xml",     PubMed,   Text(Syntax::PubMedXml, pubmed_xml::read)),
        row(9,  "pubmed-text",    PubMed,   Fields(Syntax::Medline, any, pubmed::read)),
        row(5,  "openalex",       OpenAlex, Json(openalex::recognises_whole, openalex::read)),
        row(10, "openalex-cut",   OpenAlex, Json(openalex::recognises, openalex::read)),
        row(11, "openalex-table", OpenAlex, Fields(Syntax::Row, openalex_table::recognises, openalex_table::read)),
        row(6,  "metacan",        MetaCan,  Json(metacan::recognises, metacan::read)),
        row(12, "metacan",        MetaCan,  Fields(Syntax::Row, metacan::recognises_row, metacan::read_row)),
        row(13, "scopus-table",   Scopus,   Fields(Syntax::Row, scopus::recognises_row, scopus::read)),
        row(14, "scopus-bibtex",  Scopus,   Fields(Syntax::Bibtex, scopus::recognises_bibtex, scopus::read_bibtex)),
        row(15, "scopus-ris",     Scopus,   Fields(Syntax::Ris, scopus::recognises_ris, scopus::read_ris)),
        row(16, "wos-text",       Wos,      Fields(Syntax::WosText, any, wos::read)),
        row(17, "wos-table",      Wos,      Fields(Syntax::Row, wos::recognises_row, wos::read_row)),
        row(18, "wos-bibtex",     Wos,      Fields(Syntax::Bibtex, wos::recognises_bibtex, wos::read_bibtex)),
        row(19, "wos-ris",        Wos,      Fields(Syntax::Ris, wos::recognises_ris, wos::read_ris)),
        row(20, "lens",           Lens,     Fields(Syntax::Row, lens::recognises, lens::read)),
        row(21, "csl-crossref",   Csl,      Json(csl::recognises_crossrefs, csl::read_crossrefs)),
        row(22, "csl",            Csl,      Json(csl::recognises, csl::read)),
        row(23, "bibtex",         Bibtex,   Fields(Syntax::Bibtex, any, bibtex::read)),
        row(24, "ris",            Ris,      Fields(Syntax::Ris, any, ris::read)),
    ]
};

/// What `enrich` keeps.
pub const DBLP_ENDPOINT: Format = format_at(2);

const fn format_at(rank: u8) -> Format {
    let FormatRow { tag, name, source, .. } = FORMATS[rank as usize];
    Format { rank, tag, source, name }
}

pub(super) fn all() -> impl Iterator<Item = (Format, &'static Reading)> {
    (0..).zip(&FORMATS).map(|(rank, row)| (format_at(rank), &row.reading))
}

pub(super) fn reading(format: Format) -> &'static Reading {
    &FORMATS[usize::from(format.rank)].reading
}

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tag = u8::deserialize(deserializer)?;
        let found = all().map(|(format, _)| format).find(|format| format.tag == tag);
        found.ok_or_else(|| serde::de::Error::custom("an unknown format"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_on_disk_never_change() {
        let on_disk = "dblp-sparql dblp-xml dblp-search dblp-l3s crossref openalex metacan datacite pubmed-xml pubmed-text \
            openalex-cut openalex-table metacan scopus-table scopus-bibtex scopus-ris wos-text wos-table wos-bibtex wos-ris \
            lens csl-crossref csl bibtex ris ror retraction-watch";
        for (tag, name) in (0_u8..).zip(on_disk.split(' ')) {
            assert_eq!(postcard::from_bytes::<Format>(&[tag]).unwrap().name, name);
        }
    }

    #[test]
    fn each_format_has_a_tag_of_its_own_and_ranks_with_its_source() {
        assert!(all().all(|(format, _)| postcard::from_bytes(&[format.tag]) == Ok(format)));
        assert!(FORMATS.is_sorted_by_key(|row| row.source));
        assert_eq!(DBLP_ENDPOINT.name, "dblp-sparql");
    }
}

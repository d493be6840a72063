//! What a file holds, from its first bytes.

use crate::model::text::pattern;
use crate::source::{self, Syntax};
use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfParser};
use regex::{Captures, Regex};
use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

const OLD_OFFICE: &[u8] = b"\xD0\xCF\x11\xE0";

const LIST_OF_IDENTIFIERS: &str = "a list of identifiers, not records; `offprint fetch FILE` downloads their records";

const HEAD_BYTES: u64 = 1 << 16;

/// The first bytes of a stream, and the whole stream.
pub fn peek<R: Read>(mut bytes: R) -> io::Result<(Vec<u8>, impl Read)> {
    let mut head = Vec::new();
    let failure = bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).err();
    match failure {
        Some(error) if head.is_empty() => Err(error),
        // What comes before the cut in a broken download is still worth reading.
        failure => Ok((head.clone(), Cursor::new(head).chain(DelayedError(failure)).chain(bytes))),
    }
}

struct DelayedError(Option<io::Error>);

impl Read for DelayedError {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.as_ref().map_or(Ok(0), |error| Err(io::Error::new(error.kind(), error.to_string())))
    }
}

pub enum Content {
    Empty,
    Json,
    Xml(Syntax),
    Bibtex,
    Tagged(Syntax),
    L3sPage,
    Csv,
    Rdf(RdfFormat),
    Unknown(String),
}

static JSON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^[\x1E\s]*(\{\s*("|\}|$)|\[\s*([\[\]"0-9]|\{|null|$))"#));
static JSON_LD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^[\[\s]*\{(\s*"[^"]*"\s*:\s*"[^"]*"\s*,)*\s*"@(context|graph|id)""#));
static JSON_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\u{FEFF}?(\{\s*"|\[\s*\{)"#));
static TURTLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^(\s*#.*\n)*\s*(@?(prefix|base|version)\s|graph\s|_:|<[a-z][\w+.-]*:[^\s<>]*>\s*[<a{])")
});
static XML_ROOT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?s)^(?:\s*(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>))*\s*<([\w:]+)[\s>]")
});
static L3S: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*dc:identifier\s+DBLP "));

/// The first line that one of these formats is sure to have.
static TAGGED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mR)^\u{FEFF}?(?:[ \t]*(?<bibtex>@[A-Za-z]+\s*[{(])|[ \t]*(?<ris>TY  ?- )|(?<medline>PMID- )|FN .*(?:Science|Clarivate|Thomson|ISI)|PT [A-Z] *$)",
    )
});

/// Formats that we know and do not read: how their text starts, and what to do instead.
static UNREAD: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let known = [
        (
            r"<(?:doi_records?|crossref_result|doi_batch)\b",
            "Crossref's XML, which is not read; get the JSON of api.crossref.org/works/DOI",
        ),
        (
            r"<resource\b[^>]*datacite\.org",
            "DataCite's XML, which is not read; get the JSON of api.datacite.org/dois/DOI",
        ),
        (
            r"<xml>\s*<records>|(?m)^%0 [A-Z]",
            "EndNote's own format, which is not read; export with the style RefMan (RIS)",
        ),
        (
            r"zotero\.org/namespaces/export",
            "Zotero's RDF, which is not read; export the library as CSL JSON, BibTeX or RIS",
        ),
        (
            r"^SQLite format 3",
            "a database, such as Zotero's or Mendeley's; export the library as CSL JSON, BibTeX or RIS",
        ),
        (
            r"<(?:\w+:)?(?:mods|modsCollection|Sources)\b[^>]*xmlns|loc\.gov/MARC21",
            "MODS, MARC or Word's XML, which is not read; import it into Zotero, and export RIS",
        ),
        (
            r"<pmc-articleset|<article-meta>",
            "an article's full text in JATS, which is not read; load its record from PubMed or Crossref",
        ),
        (r"(?m)^RT (?:Journal|Book|Conference)", "RefWorks' tagged format, which is not read; export RIS"),
        (r"^Scopus\s+EXPORT DATE", "Scopus's plain text, which is not read; export CSV, RIS or BibTeX"),
        (
            r"^1[.:] [^\n]*(?s:.*)PMID: \d",
            "PubMed's summary or abstract text, which is not read; save in the format PubMed",
        ),
        (r"^%PDF-", "a PDF, not a record; add it to Zotero, which finds its record, and export that"),
        (r"^PAR1", "Parquet, which is not read; load the JSON Lines of the same records"),
    ];
    known.into_iter().map(|(start, advice)| (pattern(start), advice)).collect()
});

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

/// Records are known by content alone. A file's name only settles which syntax its RDF has.
pub fn content(head: &[u8], name: &str) -> Content {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let root = XML_ROOT.captures(text).map(|found| found[1].to_ascii_lowercase());
    let named = name
        .rsplit('.')
        .take(2)
        .filter(|suffix| !["txt", "json", "xml"].contains(suffix))
        .find_map(RdfFormat::from_extension);
    let unread = || UNREAD.iter().find(|(start, _)| start.is_match(text)).map(|(_, advice)| (*advice).to_owned());
    match root.as_deref() {
        _ if text.is_empty() => Content::Empty,
        _ if looks_like_utf16(head, text) => Content::Unknown(
            "not UTF-8; it looks like UTF-16 without a byte order mark, so try --encoding utf-16le".into(),
        ),
        _ if JSON_LD.is_match(text) && !text.contains("\"@score\"") => {
            Content::Rdf(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() })
        }
        _ if JSON.is_match(text) && !text.contains('{') && super::listing::is_list(text) => {
            Content::Unknown(LIST_OF_IDENTIFIERS.into())
        }
        _ if JSON.is_match(text) => Content::Json,
        _ if TURTLE.is_match(text) => Content::Rdf(named.unwrap_or_else(|| triples_syntax(text))),
        Some("html") => Content::Unknown(format!("a web page, not a record{}", page_title(text))),
        Some(root) if root.starts_with("pubmed") => Content::Xml(Syntax::PubMedXml),
        Some(_) if let Some(advice) = unread() => Content::Unknown(advice),
        Some(_) if text.contains("http://www.w3.org/1999/02/22-rdf-syntax-ns#") => Content::Rdf(RdfFormat::RdfXml),
        Some(root) if root.starts_with("dblp") || super::xml::is_record(Syntax::DblpXml, root.as_bytes()) => {
            Content::Xml(Syntax::DblpXml)
        }
        _ if L3S.is_match(text) => Content::L3sPage,
        _ if super::csv::find_header(text, &source::is_header).is_some() => Content::Csv,
        _ if let Some(line) = TAGGED.captures(text).filter(|_| !text.starts_with("%PDF-") && !text.contains('\0')) => {
            tagged(&line)
        }
        _ if JSON_LINE.is_match(text) && named.is_none() => Content::Json,
        _ => named.map_or_else(|| Content::Unknown(unread().unwrap_or_else(|| unknown(head, text))), Content::Rdf),
    }
}

fn looks_like_utf16(head: &[u8], text: &str) -> bool {
    text.contains('\0')
        && text.matches('\0').count() > text.len() / 4
        && ["\0\"\0", "\0e\0"].iter().any(|pair| text.contains(pair))
        && !head.starts_with(b"SQLite")
        && !head.starts_with(OLD_OFFICE)
}

/// For a match of [`TAGGED`].
fn tagged(line: &Captures<'_>) -> Content {
    if line.name("bibtex").is_some() {
        Content::Bibtex
    } else if line.name("ris").is_some() {
        Content::Tagged(Syntax::Ris)
    } else if line.name("medline").is_some() {
        Content::Tagged(Syntax::Medline)
    } else {
        Content::Tagged(Syntax::WosText)
    }
}

/// TriG includes Turtle and N-Triples, but not N-Quads.
fn triples_syntax(text: &str) -> RdfFormat {
    let whole_lines = text.rsplit_once('\n').map_or(text, |(lines, _)| lines);
    let is_lines = RdfParser::from_format(RdfFormat::NQuads).for_slice(whole_lines).all(|quad| quad.is_ok());
    if is_lines { RdfFormat::NQuads } else { RdfFormat::TriG }
}

fn page_title(html: &str) -> String {
    let title = html.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    title.map_or_else(String::new, |(title, _)| format!(": {:?}", title.trim()))
}

fn has_column(header: &str, name: &str) -> bool {
    header.split([',', ';', '\t']).any(|cell| super::table::column_name(cell) == name)
}

/// What to say of a table with this header, which is none of those that are read.
pub fn other_table(header: &str) -> String {
    let advice = if has_column(header, "item_type") {
        "Zotero's table, which is not read; export the library as CSL JSON, BibTeX or RIS"
    } else if has_column(header, "pmid") && has_column(header, "citation") {
        "PubMed's table, which is not read; save in the format PubMed"
    } else {
        "a table, but no export of Scopus, Web of Science, Lens or OpenAlex, nor MetaCan's, which has the columns id, doi and title; if it lists DOIs or ORCIDs, `offprint fetch FILE` downloads their records"
    };
    advice.into()
}

fn unknown(head: &[u8], text: &str) -> String {
    match head {
        [b'B', b'Z', b'h', ..] | [0xFD, b'7', b'z', ..] | [b'7', b'z', 0xBC, ..] => {
            "compressed with bzip2, xz or 7-Zip; unpack it first, or pipe it to `offprint load -`".into()
        }
        _ if head.starts_with(OLD_OFFICE) => {
            "an .xls workbook or another old office document; save it as .xlsx or CSV".into()
        }
        _ if let Some(header) =
            text.lines().next().filter(|header| has_column(header, "doi") || has_column(header, "title")) =>
        {
            other_table(header)
        }
        _ if head.contains(&0) => "a binary file, not a record".into(),
        _ if super::listing::is_list(text) => LIST_OF_IDENTIFIERS.into(),
        _ => format!(
            "not a record or RDF; it starts with {:?}",
            text.lines().next().unwrap_or_default().chars().take(60).collect::<String>()
        ),
    }
}

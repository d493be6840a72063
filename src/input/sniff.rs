//! What a file holds, from its first bytes.

use oxigraph::io::{JsonLdProfileSet, RdfFormat, RdfParser};
use regex::Regex;
use std::io::{self, Cursor, Read};
use std::sync::LazyLock;

const HEAD_BYTES: u64 = 1 << 16;

/// The first bytes of a stream, and the whole stream.
pub fn peek<R: Read>(mut bytes: R) -> io::Result<(Vec<u8>, impl Read)> {
    let mut head = Vec::new();
    let failure = bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).err();
    match failure {
        Some(error) if head.is_empty() => Err(error),
        // What comes before the cut in a broken download is still worth reading.
        failure => Ok((head.clone(), Cursor::new(head).chain(Failure(failure)).chain(bytes))),
    }
}

struct Failure(Option<io::Error>);

impl Read for Failure {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.as_ref().map_or(Ok(0), |error| Err(io::Error::new(error.kind(), error.to_string())))
    }
}

pub enum Content {
    Empty,
    Json,
    DblpXml,
    L3sPage,
    Csv,
    Rdf(RdfFormat),
    Unknown(String),
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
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
    match root.as_deref() {
        _ if text.is_empty() => Content::Empty,
        _ if text.contains('\0') && text.matches('\0').count() > text.len() / 4 && text.contains("\0\"\0") => {
            Content::Unknown(
                "not UTF-8; it looks like UTF-16 without a byte order mark, so try --encoding utf-16le".into(),
            )
        }
        _ if JSON_LD.is_match(text) && !text.contains("\"@score\"") => {
            Content::Rdf(RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() })
        }
        _ if JSON.is_match(text) => Content::Json,
        _ if TURTLE.is_match(text) => Content::Rdf(named.unwrap_or_else(|| triples_syntax(text))),
        Some("html") => Content::Unknown(format!("a web page, not a record{}", page_title(text))),
        Some(_) if text.contains("http://www.w3.org/1999/02/22-rdf-syntax-ns#") => Content::Rdf(RdfFormat::RdfXml),
        Some(root) if root.starts_with("dblp") || super::xml::is_record(root.as_bytes()) => Content::DblpXml,
        _ if L3S.is_match(text) => Content::L3sPage,
        _ if super::csv::is_export(text) => Content::Csv,
        _ if JSON_LINE.is_match(text) && named.is_none() => Content::Json,
        _ => named.map_or_else(|| Content::Unknown(unknown(head, text)), Content::Rdf),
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

fn unknown(head: &[u8], text: &str) -> String {
    match head {
        [b'B', b'Z', b'h', ..] | [0xFD, b'7', b'z', ..] | [b'7', b'z', 0xBC, ..] => {
            "compressed with bzip2, xz or 7-Zip; unpack it first, or pipe it to `offprint load -`".into()
        }
        _ if text.lines().next().is_some_and(|header| {
            header.to_lowercase().split([',', ';', '\t']).any(|name| ["doi", "title"].contains(&name.trim_matches('"')))
        }) =>
        {
            "a table, but not MetaCan's export, which has the columns id, doi and title".into()
        }
        _ if head.contains(&0) => "a binary file, not a record".into(),
        _ => format!(
            "not a record or RDF; it starts with {:?}",
            text.lines().next().unwrap_or_default().chars().take(60).collect::<String>()
        ),
    }
}

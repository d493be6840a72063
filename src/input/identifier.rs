//! The identifiers that `fetch` can ask about, in an argument or a cell as somebody typed it.

use crate::model::text::pattern;
use crate::model::{Id, Scheme};
use regex::Regex;
use std::sync::LazyLock;

const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
const LABELS: [&str; 5] = ["doi", "orcid", "ror", "issn", "eissn"];

/// A separator, and the start of another DOI.
static NEXT_DOI: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)[,;|](?:10\.\d{4,9}/|https?://|doi:)"));
/// What bioRxiv and Oxford add to a DOI in their addresses: a version, and an article's number.
static PAGE_OF_DOI: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(rxiv\.org/content/10\.\d+/[\d.]+\d)(?:v\d|\.[a-z]).*$|(oup\.com/.*/10\.1093/[^/]+/[^/]+)/\d+(?:/.*)?$")
});
static ORCID_SHAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:\d{4}-){3}\d{3}[\dx]\b"));
static ISSN_SHAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:[ep]?-?issn(?:-l)?:? ?)?(\d{4}[- –]?\d{3}[\dx])$"));
static DOI_ATTEMPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b10[.,]\d{4}|doi\.org|doi:"));

/// How surely a cell names the thing that its row is about. The surest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sureness {
    Doi,
    /// A publisher's address, or OpenAlex's id.
    Link,
    /// DOIs among other text, as in a citation or a list of references.
    Citation,
    Person,
    /// An institution, a funder or a journal.
    Body,
}

pub struct Named {
    pub ids: Vec<Id>,
    pub sureness: Sureness,
    /// Whether the cell holds nothing else.
    pub is_bare: bool,
    /// The words beside them that were meant for identifiers too.
    pub mistyped: Vec<String>,
}

impl Named {
    fn alone(id: Id, sureness: Sureness) -> Self {
        Self { ids: vec![id], sureness, is_bare: true, mistyped: Vec::new() }
    }
}

/// The one identifier that the text is, or that it links to.
pub fn fetchable(text: &str) -> Option<Id> {
    let text = unwrapped(text);
    whole(text).or_else(|| linked_doi(text))
}

/// In a file, eight digits are more often a PubMed id than an ISSN, unless the column's name says so.
pub fn named_in(cell: &str, is_issn_column: bool) -> Option<Named> {
    // Markdown's links and emphasis.
    let cell = cell.replace("](", " ").replace("**", " ");
    let text = unwrapped(&cell);
    let whole = |text: &str| whole(text).filter(|_| is_issn_column || !is_eight_digits(text));
    if let Some(id) = whole(text) {
        return Some(Named::alone(id.clone(), sureness(&id)));
    }
    if let Some(id) = linked_doi(text) {
        return Some(Named::alone(id, Sureness::Link));
    }
    let mut ids = Vec::new();
    let mut mistyped = Vec::new();
    let mut is_bare = true;
    for word in words(text) {
        let id = match whole(unwrapped(word)) {
            Some(id) if id.scheme() == Scheme::Doi => Id::doi_within(word),
            other => other.or_else(|| Id::doi_within(word)),
        };
        let is_mistyped = id.is_none() && word.contains(|c: char| c.is_ascii_digit()) && fault(word).is_some();
        if is_mistyped {
            mistyped.push(unwrapped(word).to_owned());
        }
        is_bare &=
            id.is_some() || is_mistyped || LABELS.contains(&word.trim_end_matches(':').to_ascii_lowercase().as_str());
        ids.extend(id);
    }
    if !is_bare {
        // In prose, a range of pages may pass for an ISSN.
        let has_doi = ids.iter().any(|id| id.scheme() == Scheme::Doi);
        ids.retain(|id| if has_doi { id.scheme() == Scheme::Doi } else { id.scheme() != Scheme::Issn });
    }
    if !ids.iter().any(|id| id.scheme() == Scheme::Issn) {
        mistyped.retain(|word| !ISSN_SHAPE.is_match(word));
    }
    let sureness = ids.iter().map(sureness).min()?.max(Sureness::Citation);
    Some(Named { ids, sureness, is_bare, mistyped })
}

/// What is wrong with a text that was meant for an identifier. `None` if it looks like none.
pub fn fault(text: &str) -> Option<&'static str> {
    let text = unwrapped(text);
    if ORCID_SHAPE.is_match(text) {
        Some("is no ORCID, since its last character does not fit the others")
    } else if Id::ror(text).is_some() || text.contains("ror.org/") {
        Some("is no ROR id, since its last two digits do not fit the rest")
    } else if DOI_ATTEMPT.is_match(text) {
        Some("is no DOI, which is written like 10.1145/2831129")
    } else if ISSN_SHAPE.is_match(text) && !is_eight_digits(text) {
        Some("is no ISSN, since its last character does not fit the others")
    } else {
        None
    }
}

fn sureness(id: &Id) -> Sureness {
    match id.scheme() {
        Scheme::Doi => Sureness::Doi,
        Scheme::OpenAlexWork => Sureness::Link,
        Scheme::Orcid => Sureness::Person,
        _ => Sureness::Body,
    }
}

fn is_eight_digits(text: &str) -> bool {
    text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Without the quotation marks, brackets and commas of a list in some program's syntax.
fn unwrapped(text: &str) -> &str {
    let is_padding = |c: char| c.is_whitespace() || QUOTES.contains(&c) || "\u{FEFF}\u{200B},;".contains(c);
    let mut text = text.trim_start_matches(|c| is_padding(c) || "[(<{=".contains(c)).trim_end_matches(is_padding);
    // A bracket that the DOI opens is its own.
    for (opening, closing) in [('[', ']'), ('(', ')'), ('<', '>'), ('{', '}')] {
        if text.ends_with(closing) && text.matches(closing).count() > text.matches(opening).count() {
            text = text[..text.len() - 1].trim_end_matches(is_padding);
        }
    }
    text
}

fn whole(text: &str) -> Option<Id> {
    let address = text.split_once('?').filter(|(path, _)| path.contains(".org/"));
    let text = address.map_or(text, |(path, _)| path);
    if let Some(doi) = Id::doi(text) {
        let is_one =
            !doi.as_str().contains(char::is_whitespace) && !doi.as_str().contains('"') && !NEXT_DOI.is_match(text);
        let funder = Id::funder_doi(doi.as_str().trim_end_matches(['.', '/'])).filter(Id::is_in_funder_registry);
        return is_one.then(|| funder.unwrap_or(doi));
    }
    let text = text.trim_end_matches('.').replace(['\u{2010}', '\u{2011}', '\u{2212}'], "-");
    let issn = || match ISSN_SHAPE.captures(&text) {
        Some(found) => Id::issn(&found[1]),
        // A date has eight digits too.
        None => Id::issn(&text).filter(|_| text.contains(['/', ':'])),
    };
    // A short one is more likely a room or a week.
    let work = || Id::openalex(Scheme::OpenAlexWork, &text).filter(|_| text.len() > 6);
    Id::orcid(&text).or_else(|| Id::ror(&text)).or_else(issn).or_else(work).filter(Id::is_sound)
}

/// The DOI in a publisher's address.
pub fn linked_doi(text: &str) -> Option<Id> {
    let is_address = text.starts_with("http") && !text.contains(char::is_whitespace) && !NEXT_DOI.is_match(text);
    let address = text.split(['#', '?']).next().filter(|path| path.contains("/10.")).unwrap_or(text);
    let address = address.split('#').next().filter(|_| is_address)?;
    Id::doi_within(&PAGE_OF_DOI.replace(address, "$1$2"))
}

/// A DOI keeps its own commas and semicolons.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text.split(|c: char| c.is_whitespace() || c == '"') {
        if run.contains("10.") {
            let mut start = 0;
            for next in NEXT_DOI.find_iter(run) {
                words.push(&run[start..next.start()]);
                start = next.start() + 1;
            }
            words.push(&run[start..]);
        } else {
            words.extend(run.split([',', ';', '|']));
        }
    }
    words.retain(|word| !unwrapped(word).is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(cell: &str) -> String {
        named_in(cell, false).into_iter().flat_map(|named| named.ids).map(|id| id.path()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_cell_gives_its_identifiers_in_any_usual_spelling() {
        for (cell, expected) in [
            ("  \"10.5555/AB\",", "doi/10.5555/ab"),
            ("['doi:10.5555/a']", "doi/10.5555/a"),
            ("<https://doi.org/10.5555/a%2Cb?via=x>", "doi/10.5555/a,b"),
            ("10.5555/s01(99)", "doi/10.5555/s01(99)"),
            ("https://example.org/doi/10.5555/a/full#top", "doi/10.5555/a"),
            ("10.5555/a,10.5555/b; 10.5555/c", "doi/10.5555/a doi/10.5555/b doi/10.5555/c"),
            ("['10.5555/a', '10.5555/b']", "doi/10.5555/a doi/10.5555/b"),
            ("3. Test, A. Pages 0003-987X. https://doi.org/10.5555/a.", "doi/10.5555/a"),
            ("http://dx.doi.org/10.13039/100000001", "funder/10.13039/100000001"),
            ("Josiah Carberry (0000-0002-1825-0097)", "orcid/0000-0002-1825-0097"),
            ("ror.org/02Y72WH86, ISSN 0003-987x", "ror/02y72wh86 issn/0003-987X"),
            ("eISSN: 1932-6203", "issn/1932-6203"),
            ("https://openalex.org/W12", "openalex/W12"),
            ("**10.5555/a**", "doi/10.5555/a"),
            ("- [A title](https://doi.org/10.5555/a)", "doi/10.5555/a"),
            ("https://www.biorxiv.org/content/10.1101/2020.01.02.123456v2.full", "doi/10.1101/2020.01.02.123456"),
            (
                "https://academic.oup.com/nar/advance-article/doi/10.1093/nar/gkab1/6412345?login=true",
                "doi/10.1093/nar/gkab1",
            ),
            ("1932-62-03", ""),
            ("19326203", ""),
            ("pages 1932-6203", ""),
            ("W12", ""),
        ] {
            assert_eq!(paths(cell), expected, "{cell}");
        }
    }

    #[test]
    fn a_wrong_check_digit_is_named() {
        for (text, kind) in
            [("0000-0002-1825-0098", "ORCID"), ("02y72wh87", "ROR"), ("1932-6204", "ISSN"), ("10.5555", "DOI")]
        {
            assert!(fetchable(text).is_none() && fault(text).unwrap().contains(kind), "{text}");
        }
    }
}

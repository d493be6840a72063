//! DOIs as references hold them: inside text, and with what typesetting added.

use super::{Id, Scheme};
use regex::Regex;
use std::sync::LazyLock;

static IN_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)(?:doi\.org/|\b|doi)(10\.\d{4,9}(?:/|%2F)[^\s"“”]+)"#).expect("a valid pattern")
});

/// What follows a DOI without a space, and is no part of it.
static RUN_ON: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i);jsessionid=|(?:%C2)?%A0|,(?:\d{4}|[a-z]{4,})\W*$").expect("a valid pattern"));

/// What publishers' addresses add after a DOI.
const PAGE_ENDINGS: [&str; 6] = ["/abstract", "/full", "/fulltext", "/epdf", "/pdf", ".pdf"];

impl Id {
    /// The first DOI within a text.
    pub fn doi_within(text: &str) -> Option<Self> {
        if !text.contains("10.") {
            return None;
        }
        let found = IN_TEXT.captures(text)?.get(1)?;
        let word_so_far = text[..found.start()].rsplit(' ').next().unwrap_or_default();
        let mut doi = without_closing_marks(RUN_ON.split(found.as_str()).next().unwrap_or_default());
        let doi = if word_so_far.contains("://") || word_so_far.ends_with("doi.org/") {
            doi = doi.split(['?', '&']).next().unwrap_or(doi);
            doi = PAGE_ENDINGS.iter().find_map(|ending| doi.strip_suffix(ending)).unwrap_or(doi);
            Self::doi(&format!("doi.org/{doi}"))?
        } else {
            Self::doi(doi)?
        };
        let doi = doi.retyped().unwrap_or(doi);
        let text = doi.as_str();
        let is_cut_by_a_line = text.ends_with(['-', '_']) || text.matches('(').count() > text.matches(')').count();
        (!is_cut_by_a_line && !doi.is_in_funder_registry()).then_some(doi)
    }

    /// The same with a full stop that follows it, which is its own if a work has just that DOI.
    pub fn doi_cited_in(text: &str) -> Option<Self> {
        let doi = Self::doi_within(text)?;
        let with_stop = format!("{doi}.");
        Self::doi(&with_stop).filter(|_| text.to_ascii_lowercase().contains(&with_stop)).or(Some(doi))
    }

    pub fn is_arxivs_doi(&self) -> bool {
        self.scheme() == Scheme::Doi && self.as_str().starts_with("10.48550/")
    }

    /// The DOI without a sentence's full stop, spaces or a typesetter's hyphens. `None` if it has none of them.
    pub fn retyped(&self) -> Option<Self> {
        let text = self.as_str();
        let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.ends_with(['.', ',', ';', '/']);
        if is_plain || self.scheme() != Scheme::Doi {
            return None;
        }
        let is_invisible = |c: char| c.is_whitespace() || matches!(c, '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}');
        let typed = text.replace(is_invisible, "").replace(|c| matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}'), "-");
        Self::doi(typed.trim_end_matches(['.', ',', ';', '/'])).filter(|doi| doi != self)
    }
}

/// Without the punctuation of the sentence around it. A bracket that the DOI opens is its own.
fn without_closing_marks(mut doi: &str) -> &str {
    // Bounds the counting below; no sentence ends in more.
    for _ in 0..8 {
        let opening = match doi.chars().next_back() {
            Some(')') => '(',
            Some(']') => '[',
            Some('>') => '<',
            Some('}') => '{',
            Some('.' | ',' | ';' | ':' | '\'') => {
                doi = &doi[..doi.len() - 1];
                continue;
            }
            _ => break,
        };
        let (rest, closing) = doi.split_at(doi.len() - 1);
        if doi.matches(opening).count() >= doi.matches(closing).count() {
            break;
        }
        doi = rest;
    }
    doi
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doi_is_found_without_the_sentence_around_it() {
        for (text, doi) in [
            ("Test, A. (2020). doi:10.5555/AB.1.", Some("10.5555/ab.1")),
            ("A study (https://doi.org/10.5555%2Fs01(99)2).", Some("10.5555/s01(99)2")),
            ("Test A, 2001, J TESTS, V7, DOI [10.5555/a, 10.5555/b]", Some("10.5555/a")),
            ("See http://example.org/doi/10.5555/b\u{2010}c/full?x=1 too", Some("10.5555/b-c")),
            ("DOI 10.5555/1:2<3::A>3.0.CO;2-#", Some("10.5555/1:2<3::a>3.0.co;2-#")),
            ("https://doi.org/10.5555/a.010,2006;", Some("10.5555/a.010")),
            ("https://example.org/doi/10.5555/a/abstract;jsessionid=1", Some("10.5555/a")),
            ("doi:10.5555/01-02(89, )90205-4", None),
            ("doi:10.5555/978-3- 540", None),
            ("Version 110.5555/2", None),
        ] {
            assert_eq!(Id::doi_within(text).as_ref().map(Id::as_str), doi, "{text}");
        }
    }
}

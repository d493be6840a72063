//! Identifiers, valid by construction, and the IRIs that they have.

use super::iri::{escape_name, escape_path, unescape, unescape_name};
use super::{Scheme, check_digit};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::LazyLock;

const FUNDER_PREFIX: &str = "10.13039/";

/// An identifier in its one canonical spelling. The better of two sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id {
    scheme: Scheme,
    value: Box<str>,
}

/// Schemes whose spellings, bare, labelled or as an address, are one pattern. Its group is the value.
static SPELLINGS: LazyLock<Vec<(Scheme, Regex)>> = LazyLock::new(|| {
    let patterns = [
        (
            Scheme::Arxiv,
            r"(?:arxiv[: ]\s*|\S*arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.|abs/)?(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?(?:\s+\[\S+\])?",
        ),
        (Scheme::ScopusWork, r"(?:(?:\S*[?&]eid=)?2-s2\.0-|\S*scopus\S*/pages/publications/)(\d{5,})(?:[?&]\S*)?"),
        (Scheme::WosWork, r"(?:\S*/)?(?:wos|isi):([a-z0-9]{5,})"),
        (Scheme::Lens, r"(?:\S*lens\.org/(?:lens/scholar/article/)?)?((?:\d{3}-){4}\d\d[\dx])(?:/main)?"),
        (Scheme::ResearcherId, r"(?:\S*/author/record/|\S*/rid/)?([a-z]{1,3}-\d{4}-\d{4})"),
        (Scheme::Topic, r"\S*openalex\.org/(T\d+|(?:subfield|field|domain)s/\d+)"),
        (
            Scheme::Pmid,
            r"(?:pmid[: ]\s*|medline:|\S*pubmed\.ncbi\.nlm\.nih\.gov/|\S*ncbi\.nlm\.nih\.gov/pubmed/)?0*([1-9]\d{0,8})(?:\.0|/)?",
        ),
        (Scheme::ScopusAuthor, r"(?:\S*[?&]authorid=|scopus[: ]\s*)?(\d{10,11})(?:&\S*)?"),
        (Scheme::Goal, r"\S*(?:metadata\.un\.org/sdg|openalex\.org/sdgs)/(\d\d?)"),
    ];
    let compile =
        |pattern: &str| Regex::new(&format!("(?i)^{}$", pattern.replace(r"\d", "[0-9]"))).expect("a valid pattern");
    patterns.into_iter().map(|(scheme, pattern)| (scheme, compile(pattern))).collect()
});

impl Id {
    fn new(scheme: Scheme, value: impl Into<Box<str>>) -> Self {
        Self { scheme, value: value.into() }
    }

    /// A DOI: bare, after `doi:` or as a resolver's address, in any case.
    pub fn doi(text: &str) -> Option<Self> {
        let text = text.trim();
        let address = after_host(text, &["doi.org/", "dx.doi.org/"]);
        let bare = address.or_else(|| strip_label(text, "doi")).unwrap_or(text);
        // An address is escaped, and so is a DOI whose one compulsory slash is missing.
        let unescaped = (address.is_some() || !bare.contains('/')).then(|| unescape(bare)).flatten();
        let bare = unescaped.as_deref().unwrap_or(bare);
        let bare = after_host(bare, &["doi.org/"]).unwrap_or(bare);
        let (registrant, suffix) = bare.strip_prefix("10.")?.split_once('/')?;
        let valid = registrant.starts_with(|c: char| c.is_ascii_digit())
            && registrant.bytes().all(|b| b.is_ascii_digit() || b == b'.')
            && !suffix.is_empty()
            && !suffix.contains(char::is_control);
        valid.then(|| Self::new(Scheme::Doi, bare.to_ascii_lowercase()))
    }

    pub fn funder_doi(text: &str) -> Option<Self> {
        Self::doi(text).map(|doi| Self::new(Scheme::FunderDoi, doi.value))
    }

    /// A dblp key such as `conf/hpcc/HanJKLYKY06`, or an address of its record.
    pub fn dblp_key(text: &str) -> Option<Self> {
        let text = text.trim();
        let pages = ["dblp.org/rec/", "dblp.uni-trier.de/rec/", "dblp.l3s.de/d2r/resource/publications/"];
        let key = after_host(text, &pages).map(without_page_suffix);
        let key = key.or_else(|| strip_label(text, "dblp")).unwrap_or(text);
        let key = key.strip_prefix("bibtex/").unwrap_or(key);
        let valid = is_dblp_path(key) && key.starts_with(|c: char| c.is_ascii_lowercase());
        valid.then(|| Self::new(Scheme::DblpKey, key))
    }

    pub fn pid(text: &str) -> Option<Self> {
        let text = text.trim();
        let pid = after_host(text, &["dblp.org/pid/", "dblp.uni-trier.de/pid/"]).map(without_page_suffix);
        let pid = pid.or_else(|| strip_label(text, "pid")).unwrap_or(text);
        is_dblp_path(pid).then(|| Self::new(Scheme::Pid, pid))
    }

    /// A dblp stream such as `conf/chi`, or its IRI.
    pub fn stream(text: &str) -> Option<Self> {
        let text = text.trim();
        let path =
            after_host(text, &["dblp.org/streams/", "dblp.org/db/"]).or(text.strip_prefix("streams/")).unwrap_or(text);
        let path = path.trim_end_matches("index.html").trim_end_matches('/');
        let (kind, name) = path.split_once('/')?;
        let valid = ["conf", "journals", "series", "repos"].contains(&kind) && !name.contains('/');
        (valid && is_dblp_path(path)).then(|| Self::new(Scheme::Stream, path))
    }

    /// An OpenAlex id of the given scheme, bare or as an address.
    pub fn openalex(scheme: Scheme, text: &str) -> Option<Self> {
        let text = text.trim();
        let path = after_host(text, &["openalex.org/", "api.openalex.org/"]);
        let bare = path.and_then(|path| path.rsplit('/').next()).or_else(|| strip_label(text, "openalex"));
        let bare = bare.unwrap_or(text).to_ascii_uppercase();
        let letter = match scheme {
            Scheme::OpenAlexWork => 'W',
            Scheme::OpenAlexAuthor => 'A',
            Scheme::OpenAlexSource => 'S',
            Scheme::OpenAlexInstitution => 'I',
            _ => return None,
        };
        let digits = bare.strip_prefix(letter)?;
        let valid = !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit());
        valid.then(|| Self::new(scheme, bare))
    }

    /// An ORCID whose check character is right, with or without its hyphens.
    pub fn orcid(text: &str) -> Option<Self> {
        let text = text.trim();
        let bare = after_host(text, &["orcid.org/"]).or_else(|| strip_label(text, "orcid"));
        let digits = bare_digits(bare.unwrap_or(text).trim_end_matches('/'), 16)?;
        let groups = [&digits[..4], &digits[4..8], &digits[8..12], &digits[12..]];
        check_digit::orcid_is_sound(&digits).then(|| Self::new(Scheme::Orcid, groups.join("-")))
    }

    pub fn ror(text: &str) -> Option<Self> {
        let text = text.trim();
        let bare = after_host(text, &["ror.org/"]).or_else(|| strip_label(text, "ror"));
        let bare = bare.unwrap_or(text).trim_end_matches('/').to_ascii_lowercase();
        let valid = matches!(bare.as_bytes(), [b'0', middle @ .., b'0'..=b'9', b'0'..=b'9']
            if middle.len() == 6 && middle.iter().all(u8::is_ascii_alphanumeric));
        valid.then(|| Self::new(Scheme::Ror, bare))
    }

    pub fn issn(text: &str) -> Option<Self> {
        let text = text.trim();
        let bare = after_host(text, &["issn.org/resource/issn/", "portal.issn.org/resource/issn/"]);
        let digits = bare_digits(bare.or_else(|| strip_label(text, "issn")).unwrap_or(text), 8)?;
        // Publishers deposit all zeros for "none", which would join unrelated journals.
        (digits != "00000000").then(|| Self::new(Scheme::Issn, format!("{}-{}", &digits[..4], &digits[4..])))
    }

    pub fn l3s_author(iri: &str) -> Option<Self> {
        let slug = after_host(iri, &["dblp.l3s.de/d2r/resource/authors/"])?;
        let valid = !slug.is_empty()
            && oxigraph::model::NamedNode::new([Scheme::L3sAuthor.namespace()?, slug].concat()).is_ok();
        valid.then(|| Self::new(Scheme::L3sAuthor, slug))
    }

    /// Whether its check digit, if it has one, is right. One that a user types need not be, since stores may name it.
    pub fn is_sound(&self) -> bool {
        match self.scheme {
            Scheme::Issn => check_digit::is_multiple_of_eleven(&self.value),
            Scheme::Ror => check_digit::ror_is_sound(&self.value),
            _ => true,
        }
    }

    /// An identifier of one of the schemes in [`SPELLINGS`].
    pub fn spelt(scheme: Scheme, text: &str) -> Option<Self> {
        let (_, pattern) = SPELLINGS.iter().find(|(known, _)| *known == scheme)?;
        let value = pattern.captures(text.trim())?.get(1)?.as_str();
        Some(match scheme {
            Scheme::WosWork => Self::new(scheme, format!("WOS:{}", value.to_ascii_uppercase())),
            Scheme::ScopusWork => Self::new(scheme, format!("2-s2.0-{value}")),
            Scheme::Lens | Scheme::ResearcherId => Self::new(scheme, value.to_ascii_uppercase()),
            _ => Self::new(scheme, value),
        })
    }

    /// An identifier of ours, made from a name.
    pub fn minted(scheme: Scheme, name: &str) -> Self {
        debug_assert!(scheme.is_minted());
        Self::new(scheme, name)
    }

    /// Every identifier that `text` could be, as people type them, the likeliest first.
    pub fn candidates(text: &str, base: &str) -> Vec<Self> {
        let text = text.trim().trim_start_matches('<');
        let text = if text.contains('<') { text } else { text.trim_end_matches('>') };
        if let Some(minted) = text.strip_prefix(base) {
            return Self::from_path(minted).into_iter().collect();
        }
        let digest = text.strip_prefix("work/").unwrap_or(text);
        let is_digest = digest.len() == 16 && digest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if is_digest && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            return vec![Self::new(Scheme::Content, digest)];
        }
        if let Some(doi) = Self::doi(text) {
            let mut both = vec![Self::new(Scheme::FunderDoi, doi.value.clone()), doi];
            if !both[0].is_in_funder_registry() {
                both.reverse();
            }
            return both;
        }
        // Pids start with digits or one letter, and keys with a word.
        let keyed = Self::dblp_key(text).filter(|key| key.value.find('/') > Some(1));
        let stream = Self::stream(text);
        let pid = Self::pid(text).filter(|_| keyed.is_none());
        let openalex =
            [Scheme::OpenAlexWork, Scheme::OpenAlexAuthor, Scheme::OpenAlexSource, Scheme::OpenAlexInstitution];
        [stream, keyed, pid, Self::orcid(text), Self::ror(text), Self::issn(text), Self::l3s_author(text)]
            .into_iter()
            .chain(openalex.map(|scheme| Self::openalex(scheme, text)))
            .chain(SPELLINGS.iter().map(|(scheme, _)| Self::spelt(*scheme, text)))
            .flatten()
            .collect()
    }

    /// Reads what [`Id::path`] wrote.
    pub fn from_path(path: &str) -> Option<Self> {
        let (word, rest) = path.split_once('/')?;
        let scheme = Scheme::of_word(word)?;
        let value = if scheme.is_minted() { unescape_name(rest) } else { unescape(rest) }?;
        (!value.is_empty()).then(|| Self::new(scheme, value))
    }

    /// The scheme and the value, as part of an IRI.
    pub fn path(&self) -> String {
        let escape = if self.scheme.is_minted() { escape_name } else { escape_path };
        format!("{}/{}", self.scheme.word(), escape(&self.value))
    }

    pub fn iri(&self, base: &str) -> String {
        match self.scheme.namespace() {
            Some(namespace) if self.scheme == Scheme::L3sAuthor => [namespace, &self.value].concat(),
            Some(namespace) => [namespace, &escape_path(&self.value)].concat(),
            None => [base, &self.path()].concat(),
        }
    }

    /// A DOI's IRI as dblp spells it, in upper case.
    pub fn iri_in_dblp(&self) -> String {
        Self::new(self.scheme, self.value.to_ascii_uppercase()).iri("")
    }

    pub fn is_in_funder_registry(&self) -> bool {
        self.value.starts_with(FUNDER_PREFIX)
    }

    pub fn scheme(&self) -> Scheme {
        self.scheme
    }

    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// The bytes of a table key.
    pub fn key(&self) -> Vec<u8> {
        [&[u8::from(self.scheme)], self.value.as_bytes()].concat()
    }

    pub fn from_key(key: &[u8]) -> Option<Self> {
        let (&scheme, value) = key.split_first()?;
        Some(Self::new(scheme.try_into().ok()?, str::from_utf8(value).ok()?))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.value)
    }
}

fn strip_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

fn after_host<'a>(text: &'a str, hosts: &[&str]) -> Option<&'a str> {
    let text = ["https://", "http://", "www."]
        .iter()
        .fold(text, |text, prefix| strip_ignoring_case(text, prefix).unwrap_or(text));
    hosts.iter().find_map(|host| strip_ignoring_case(text, host))
}

/// What follows `doi:` or `DOI `.
fn strip_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    Some(strip_ignoring_case(text, label)?.strip_prefix([':', ' '])?.trim_start())
}

fn without_page_suffix(path: &str) -> &str {
    let path = path.split(['?', '#']).next().unwrap_or(path);
    [".html", ".xml", ".bib"].iter().find_map(|suffix| path.strip_suffix(suffix)).unwrap_or(path)
}

fn is_dblp_path(path: &str) -> bool {
    path.contains('/')
        && path.split('/').all(|part| !part.is_empty())
        && path.split('/').next().is_some_and(|first| !first.contains('.'))
        && path.bytes().all(|b| b.is_ascii_alphanumeric() || b"/-_+.=".contains(&b))
}

/// `length` digits without their separators. The last may be an X.
fn bare_digits(text: &str, length: usize) -> Option<String> {
    let digits = text.replace(['-', ' ', '\u{2013}'], "").to_ascii_uppercase();
    let body = digits.strip_suffix('X').unwrap_or(&digits);
    (digits.len() == length && body.bytes().all(|b| b.is_ascii_digit())).then_some(digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "http://example.org/id/";

    #[test]
    fn usual_spellings_give_one_iri() {
        for (text, iri) in [
            ("10.5555/AbC", "https://doi.org/10.5555/abc"),
            (" DOI: 10.5555/abc", "https://doi.org/10.5555/abc"),
            ("<http://dx.doi.org/10.5555%2FABC>", "https://doi.org/10.5555/abc"),
            ("doi.org%2F10.1007%2F11847366%5F90", "https://doi.org/10.1007/11847366_90"),
            ("10.5555/(x)1:2<3::a>4;2-#", "https://doi.org/10.5555/(x)1:2%3C3::a%3E4;2-%23"),
            ("10.5555/É%41", "https://doi.org/10.5555/É%2541"),
            ("DBLP:conf/chi/Atwood89", "https://dblp.org/rec/conf/chi/Atwood89"),
            ("https://dblp.org/rec/conf/chi/1997.html?view=bibtex", "https://dblp.org/rec/conf/chi/1997"),
            ("y/JXuYu", "https://dblp.org/pid/y/JXuYu"),
            ("https://dblp.org/pid/78/459-1.html", "https://dblp.org/pid/78/459-1"),
            ("conf/chi", "https://dblp.org/streams/conf/chi"),
            ("000000021694233x", "https://orcid.org/0000-0002-1694-233X"),
            ("https://openalex.org/works/w12", "https://openalex.org/W12"),
            ("ror.org/021NXHR62", "https://ror.org/021nxhr62"),
            ("PMID: 123", "https://pubmed.ncbi.nlm.nih.gov/123"),
            ("https://pubmed.ncbi.nlm.nih.gov/123/", "https://pubmed.ncbi.nlm.nih.gov/123"),
            ("arXiv:1501.04916v2", "https://arxiv.org/abs/1501.04916"),
            ("https://arxiv.org/pdf/hep-th/9901001.pdf", "https://arxiv.org/abs/hep-th/9901001"),
            ("2-s2.0-85000000001", "https://www.scopus.com/inward/record.uri?eid=2-s2.0-85000000001"),
            ("ISI:A1993BA40A00065", "https://www.webofscience.com/wos/woscc/full-record/WOS:A1993BA40A00065"),
            ("57000000001", "https://www.scopus.com/authid/detail.uri?authorId=57000000001"),
            ("aab-1234-2020", "https://www.webofscience.com/wos/author/record/AAB-1234-2020"),
            ("ISSN 0167819x", "http://example.org/id/issn/0167-819X"),
        ] {
            let found = Id::candidates(text, BASE);
            assert_eq!(found.first().map(|id| id.iri(BASE)).as_deref(), Some(iri), "{text}");
            assert_eq!(Id::candidates(iri, BASE).first(), found.first(), "{iri}");
        }
    }

    #[test]
    fn a_wrong_check_character_is_no_orcid() {
        assert_eq!(Id::orcid("0000-0002-1825-0098"), None);
    }

    #[test]
    fn any_name_gives_a_valid_iri_that_leads_back_to_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let pick =
                |random: &mut fastrand::Rng| if random.bool() { random.char(' '..='~') } else { random.char(..) };
            let name: String = (0..6).map(|_| pick(&mut random)).collect();
            let id = Id::minted(Scheme::PersonName, &name);
            assert!(oxigraph::model::NamedNode::new(id.iri(BASE)).is_ok(), "{name:?}");
            assert_eq!(Id::candidates(&id.iri(BASE), BASE), [id]);
        }
    }
}

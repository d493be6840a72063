//! The kinds of identifier: their rank, their tag on disk, and where their IRIs lie.

use serde::{Deserialize, Serialize};

/// A kind of identifier. Among those of one [`Thing`], the better comes first. A new one may stand anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "u8", try_from = "u8")]
pub enum Scheme {
    Doi,
    DblpKey,
    OpenAlexWork,
    Pmid,
    Arxiv,
    ScopusWork,
    WosWork,
    Lens,
    /// A digest of what an entry without any identifier says.
    Content,
    Pid,
    Orcid,
    OpenAlexAuthor,
    ScopusAuthor,
    ResearcherId,
    L3sAuthor,
    PersonName,
    FunderDoi,
    Ror,
    OpenAlexInstitution,
    OrganisationName,
    Stream,
    OpenAlexSource,
    Issn,
    VenueName,
    Volume,
    Event,
    Grant,
    Topic,
    Goal,
    /// A register as a whole, or a row of one whose rows have no public identifier.
    Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    Work,
    Person,
    Organisation,
    Venue,
    Other,
}

struct SchemeRow {
    scheme: Scheme,
    /// What stores hold for it, which never changes.
    tag: u8,
    /// Its name within our IRIs.
    word: &'static str,
    thing: Thing,
    /// `None` for those that we mint.
    namespace: Option<&'static str>,
}

const fn public(scheme: Scheme, tag: u8, word: &'static str, thing: Thing, namespace: &'static str) -> SchemeRow {
    SchemeRow { scheme, tag, word, thing, namespace: Some(namespace) }
}

const fn minted(scheme: Scheme, tag: u8, word: &'static str, thing: Thing) -> SchemeRow {
    SchemeRow { scheme, tag, word, thing, namespace: None }
}

const OPENALEX: &str = "https://openalex.org/";

static SCHEMES: [SchemeRow; 30] = [
    public(Scheme::Doi, 0, "doi", Thing::Work, "https://doi.org/"),
    public(Scheme::DblpKey, 1, "dblp", Thing::Work, "https://dblp.org/rec/"),
    public(Scheme::OpenAlexWork, 2, "openalex", Thing::Work, OPENALEX),
    public(Scheme::Pmid, 18, "pmid", Thing::Work, "https://pubmed.ncbi.nlm.nih.gov/"),
    public(Scheme::Arxiv, 19, "arxiv", Thing::Work, "https://arxiv.org/abs/"),
    public(Scheme::ScopusWork, 20, "scopus", Thing::Work, "https://www.scopus.com/inward/record.uri?eid="),
    public(Scheme::WosWork, 21, "wos", Thing::Work, "https://www.webofscience.com/wos/woscc/full-record/"),
    public(Scheme::Lens, 22, "lens", Thing::Work, "https://www.lens.org/lens/scholar/article/"),
    minted(Scheme::Content, 23, "work", Thing::Work),
    public(Scheme::Pid, 3, "pid", Thing::Person, "https://dblp.org/pid/"),
    public(Scheme::Orcid, 4, "orcid", Thing::Person, "https://orcid.org/"),
    public(Scheme::OpenAlexAuthor, 5, "author", Thing::Person, OPENALEX),
    public(
        Scheme::ScopusAuthor,
        24,
        "scopus-author",
        Thing::Person,
        "https://www.scopus.com/authid/detail.uri?authorId=",
    ),
    public(Scheme::ResearcherId, 25, "researcherid", Thing::Person, "https://www.webofscience.com/wos/author/record/"),
    public(Scheme::L3sAuthor, 6, "l3s", Thing::Person, "https://dblp.l3s.de/d2r/resource/authors/"),
    minted(Scheme::PersonName, 7, "person", Thing::Person),
    public(Scheme::FunderDoi, 8, "funder", Thing::Organisation, "https://doi.org/"),
    public(Scheme::Ror, 9, "ror", Thing::Organisation, "https://ror.org/"),
    public(Scheme::OpenAlexInstitution, 26, "institution", Thing::Organisation, OPENALEX),
    minted(Scheme::OrganisationName, 10, "organisation", Thing::Organisation),
    public(Scheme::Stream, 11, "stream", Thing::Venue, "https://dblp.org/streams/"),
    public(Scheme::OpenAlexSource, 12, "source", Thing::Venue, OPENALEX),
    minted(Scheme::Issn, 13, "issn", Thing::Venue),
    minted(Scheme::VenueName, 14, "venue", Thing::Venue),
    minted(Scheme::Volume, 15, "volume", Thing::Other),
    minted(Scheme::Event, 16, "event", Thing::Other),
    minted(Scheme::Grant, 17, "grant", Thing::Other),
    public(Scheme::Topic, 27, "topic", Thing::Other, OPENALEX),
    public(Scheme::Goal, 28, "goal", Thing::Other, "https://metadata.un.org/sdg/"),
    minted(Scheme::Register, 29, "register", Thing::Other),
];

impl Scheme {
    fn row(self) -> &'static SchemeRow {
        &SCHEMES[self as usize]
    }

    pub fn thing(self) -> Thing {
        self.row().thing
    }

    pub fn is_minted(self) -> bool {
        self.namespace().is_none()
    }

    /// Whether it is made from a name, and so may stand for several things.
    pub fn is_name(self) -> bool {
        matches!(self, Self::PersonName | Self::OrganisationName | Self::VenueName)
    }

    pub(super) fn namespace(self) -> Option<&'static str> {
        self.row().namespace
    }

    pub(super) fn word(self) -> &'static str {
        self.row().word
    }

    pub(super) fn of_word(word: &str) -> Option<Self> {
        SCHEMES.iter().find(|row| row.word == word).map(|row| row.scheme)
    }
}

impl From<Scheme> for u8 {
    fn from(scheme: Scheme) -> Self {
        scheme.row().tag
    }
}

impl TryFrom<u8> for Scheme {
    type Error = &'static str;

    fn try_from(tag: u8) -> Result<Self, Self::Error> {
        SCHEMES.iter().find(|row| row.tag == tag).map(|row| row.scheme).ok_or("an unknown kind of identifier")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_rank_and_each_tag_leads_back() {
        for (position, row) in SCHEMES.iter().enumerate() {
            assert_eq!(row.scheme as usize, position);
            assert_eq!(Scheme::try_from(row.tag), Ok(row.scheme));
        }
    }

    #[test]
    fn tags_on_disk_never_change() {
        let on_disk = "doi dblp openalex pid orcid author l3s person funder ror organisation stream source issn venue \
            volume event grant pmid arxiv scopus wos lens work scopus-author researcherid institution topic goal register";
        for (tag, word) in (0..).zip(on_disk.split(' ')) {
            assert_eq!(Scheme::try_from(tag).map(Scheme::word), Ok(word));
        }
    }
}

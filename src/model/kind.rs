//! What kind of thing a work is.

use super::text::{fold, is_among};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Kind {
    Article,
    InProceedings,
    InCollection,
    ReferenceEntry,
    Proceedings,
    EditedBook,
    Book,
    PhdThesis,
    MastersThesis,
    /// For another degree, such as a bachelor's.
    OtherThesis,
    Report,
    Preprint,
    Dataset,
    Software,
    /// A blog post, a poster, or whatever else is posted and is no preprint.
    Post,
    /// A figure, a table or a supplement of another work.
    Component,
    Grant,
    PeerReview,
    Journal,
    Issue,
    Other,
}

/// Each kind with the word that our exports add where their own types do not tell it.
const WORDS: [(Kind, &str); 21] = [
    (Kind::Article, "article"),
    (Kind::InProceedings, "conference paper"),
    (Kind::InCollection, "chapter"),
    (Kind::ReferenceEntry, "reference entry"),
    (Kind::Proceedings, "proceedings"),
    (Kind::EditedBook, "edited book"),
    (Kind::Book, "book"),
    (Kind::PhdThesis, "PhD thesis"),
    (Kind::MastersThesis, "Master's thesis"),
    (Kind::OtherThesis, "other thesis"),
    (Kind::Report, "report"),
    (Kind::Preprint, "preprint"),
    (Kind::Dataset, "dataset"),
    (Kind::Software, "software"),
    (Kind::Post, "post"),
    (Kind::Component, "component"),
    (Kind::Grant, "grant"),
    (Kind::PeerReview, "peer review"),
    (Kind::Journal, "journal"),
    (Kind::Issue, "journal issue"),
    (Kind::Other, "other"),
];

impl Kind {
    pub const UNKNOWN: &str = "unknown";

    pub fn all() -> impl Iterator<Item = Self> {
        WORDS.into_iter().map(|(kind, _)| kind)
    }

    pub fn word(self) -> &'static str {
        WORDS[self as usize].1
    }

    pub fn of_word(word: &str) -> Option<Self> {
        WORDS.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(word)).map(|(kind, _)| kind)
    }

    /// What the word of one of our exports says, which may be that the kind is unknown.
    pub fn stated(word: &str) -> Option<Option<Self>> {
        Self::of_word(word).map(Some).or((word == Self::UNKNOWN).then_some(None))
    }

    /// Whether it lies in a volume.
    pub fn is_part(self) -> bool {
        matches!(self, Self::InProceedings | Self::InCollection | Self::ReferenceEntry)
    }

    pub fn is_volume(self) -> bool {
        matches!(self, Self::Book | Self::EditedBook | Self::Proceedings)
    }

    pub fn is_thesis(self) -> bool {
        matches!(self, Self::PhdThesis | Self::MastersThesis | Self::OtherThesis)
    }

    /// The kind of a thesis for a degree, spelt out or abbreviated. `None` if the text names no level.
    pub fn of_degree(degree: &str) -> Option<Self> {
        let folded = fold(&degree.replace('.', ""));
        let has = |words: &str| folded.split(' ').any(|word| is_among(word, words));
        let has_stem = |stems: &str| stems.split(' ').any(|stem| folded.contains(stem));
        if has_stem("doctor doktor doutor dottor habil phd") || has("md dphil edd dsc scd jd dma dba dnp psyd dr") {
            Some(Self::PhdThesis)
        } else if has_stem("master magist maestr mestr mathesis")
            || has("ma ms msc mba meng mphil mres mfa med mph llm masc march mtech msw mpa mmus me")
        {
            Some(Self::MastersThesis)
        } else if has_stem("bachelor bathesis undergrad honors honours licen diplom")
            || has("ba bs bsc beng bfa llb other")
        {
            Some(Self::OtherThesis)
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_leads_back_to_its_kind() {
        assert!(Kind::all().all(|kind| Kind::of_word(kind.word()) == Some(kind)));
    }

    #[test]
    fn a_degree_has_its_level() {
        for degree in ["MD", "M.D.", "Doctor of Medicine (MD)", "Ph.D."] {
            assert_eq!(Kind::of_degree(degree), Some(Kind::PhdThesis), "{degree}");
        }
        for degree in ["M.Sc.", "Master of Arts", "MEng"] {
            assert_eq!(Kind::of_degree(degree), Some(Kind::MastersThesis), "{degree}");
        }
        assert_eq!(Kind::of_degree("Bachelor of Science"), Some(Kind::OtherThesis));
        assert_eq!(Kind::of_degree("Thesis"), None);
    }
}

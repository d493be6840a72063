//! The classes of each kind of work, and the way back.

use super::writer::Word;
use crate::model::Kind;
use crate::vocab::{bibtex, dblp, dcmitype, op, swrc};
use std::collections::BTreeMap;

pub struct KindClasses {
    pub legacy: Word,
    /// dblp's or, where it has none, ours. The saved queries give its local name as `kind`.
    pub class: Option<Word>,
    pub bibtex_type: Word,
    pub medium: Word,
}

pub fn classes(kind: Kind) -> KindClasses {
    let (legacy, class, bibtex_type) = match kind {
        Kind::Article => (swrc::ARTICLE, Some(dblp::ARTICLE), bibtex::ARTICLE),
        Kind::InProceedings => (swrc::IN_PROCEEDINGS, Some(dblp::INPROCEEDINGS), bibtex::INPROCEEDINGS),
        Kind::InCollection => (swrc::IN_COLLECTION, Some(dblp::INCOLLECTION), bibtex::INCOLLECTION),
        Kind::ReferenceEntry => (swrc::IN_COLLECTION, Some(dblp::REFERENCE), bibtex::INCOLLECTION),
        Kind::Proceedings => (swrc::PROCEEDINGS, Some(dblp::EDITORSHIP), bibtex::PROCEEDINGS),
        Kind::EditedBook => (swrc::BOOK, Some(dblp::EDITORSHIP), bibtex::BOOK),
        Kind::Book => (swrc::BOOK, Some(dblp::BOOK), bibtex::BOOK),
        Kind::PhdThesis => (swrc::PHD_THESIS, Some(dblp::BOOK), bibtex::PHDTHESIS),
        Kind::MastersThesis => (swrc::MASTER_THESIS, Some(dblp::BOOK), bibtex::MASTERSTHESIS),
        Kind::OtherThesis => (swrc::THESIS, Some(dblp::BOOK), bibtex::MISC),
        Kind::Report => (swrc::TECHNICAL_REPORT, Some(dblp::INFORMAL), bibtex::TECHREPORT),
        Kind::Preprint => (swrc::UNPUBLISHED, Some(dblp::INFORMAL), bibtex::MISC),
        Kind::Dataset => (swrc::MISC, Some(dblp::DATA), bibtex::MISC),
        Kind::Software => (swrc::MISC, Some(op::SOFTWARE), bibtex::MISC),
        Kind::Post => (swrc::MISC, Some(op::POST), bibtex::MISC),
        Kind::Component => (swrc::MISC, Some(op::COMPONENT), bibtex::MISC),
        Kind::Grant => (swrc::MISC, Some(op::GRANT), bibtex::MISC),
        Kind::PeerReview => (swrc::MISC, Some(op::PEER_REVIEW), bibtex::MISC),
        Kind::Journal => (swrc::MISC, Some(op::JOURNAL), bibtex::MISC),
        Kind::Issue => (swrc::MISC, Some(op::ISSUE), bibtex::MISC),
        Kind::Other => (swrc::MISC, None, bibtex::MISC),
    };
    let medium = match kind {
        Kind::Proceedings | Kind::EditedBook => dcmitype::COLLECTION,
        Kind::Dataset => dcmitype::DATASET,
        _ => dcmitype::TEXT,
    };
    KindClasses { legacy, class, bibtex_type, medium }
}

/// Each class once, under the name that saved queries give as `kind`.
pub fn kind_classes() -> BTreeMap<&'static str, Word> {
    let all = Kind::all().filter_map(|kind| classes(kind).class);
    all.filter_map(|class| Some((class.as_str().rsplit_once('#')?.1, class))).collect()
}

/// The kind of a work with these classes. Where an edit has made them disagree, its BibTeX type decides.
pub fn kind_of(types: &[String], bibtex_type: &str) -> Option<Kind> {
    let typed_so = || Kind::all().filter(|kind| classes(*kind).bibtex_type.as_str() == bibtex_type);
    let has_class =
        |kind: &Kind| classes(*kind).class.is_none_or(|class| types.iter().any(|own| own == class.as_str()));
    typed_so().find(has_class).or_else(|| typed_so().next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_classes_of_each_kind_lead_back_to_it() {
        for kind in Kind::all() {
            let KindClasses { class, bibtex_type, .. } = classes(kind);
            let types: Vec<_> = class.iter().map(|class| class.as_str().to_owned()).collect();
            assert_eq!(kind_of(&types, bibtex_type.as_str()), Some(kind));
        }
    }
}

//! A work's references and its ties to other works, retractions among them.

use super::writer::integer;
use super::{Mapper, Part};
use crate::model::{Field, Flag, Link, Nature, Notice, Reference};
use crate::vocab::{cito, dblp, dcterms, op, rdf};
use oxigraph::model::Literal;
use rustc_hash::FxHashSet;

impl Mapper<'_> {
    pub(super) fn references(&mut self) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        if let Some(count) = facts.cited_by {
            out.add(node, op::CITED_BY_COUNT, integer(count));
        }
        let mut worded = FxHashSet::default();
        for Reference { work, text } in &facts.references {
            let text = text.as_deref().filter(|_| out.keeps(Part::ReferenceText));
            let Some(work) = work else {
                out.text(node, op::REFERENCE_TEXT, text);
                continue;
            };
            let cited = out.iri(work);
            out.legacy(node, dcterms::REFERENCES, cited.clone());
            out.add(node, cito::CITES, cited.clone());
            if text.is_some() && worded.insert(work) {
                let reference = out.owned("reference", &self.work.id, &work.as_str().replace('/', ":"));
                out.add(node, op::REFERENCE, reference.clone());
                out.add(&reference, rdf::TYPE, op::REFERENCE_CLASS);
                out.add(&reference, op::REFERENCE_TO, cited);
                out.text(&reference, op::CITED_AS, text);
            }
        }
    }

    /// These also describe a work that has no record of its own.
    pub(super) fn links(&mut self) {
        let mut notices = Vec::new();
        for (link, other) in &self.work.facts.links {
            let predicate = match link {
                Link::UpdatedBy(notice) => {
                    notices.push(*notice);
                    continue;
                }
                Link::Updates(notice) if notice.nature.retracts() => cito::RETRACTS,
                Link::PreprintOf => op::PREPRINT_OF,
                Link::VersionOf => dblp::IS_VERSION_OF,
                Link::SupplementTo => op::SUPPLEMENT_TO,
                Link::Related => dcterms::RELATION,
                Link::Updates(_) | Link::HasPreprint | Link::PartOf => continue,
            };
            let other = self.resolver.by_rule(other);
            if *other != self.work.id {
                self.out.add(&self.node, predicate, self.out.iri(other));
            }
        }
        self.standing(notices);
    }

    /// Whether the work is retracted, may be, or has been reinstated.
    fn standing(&mut self, mut notices: Vec<Notice>) {
        let (out, node, facts) = (&mut self.out, &self.node, &self.work.facts);
        if facts.flags.contains_key(&Flag::WithdrawnInDblp) {
            notices.push(Notice { nature: Nature::Withdrawal, date: None });
        }
        let notice = Notice::in_force(&notices);
        let flagged = facts.flags.get(&Flag::Retracted).copied();
        // Flags and titles stay as they are after a reinstatement, so the notice outranks them.
        let (retracted, is_suspected) = match notice.map(|notice| notice.nature) {
            Some(Nature::Retraction | Nature::Removal) => (Some(true), false),
            Some(Nature::Reinstatement) => (Some(false), false),
            Some(Nature::Withdrawal | Nature::PartialRetraction) => (flagged, true),
            None => (flagged, facts.get(Field::Title).is_some_and(announces_retraction)),
        };
        if let Some(retracted) = retracted {
            out.add(node, op::RETRACTED, Literal::from(retracted));
        }
        if is_suspected && retracted != Some(true) {
            out.add(node, op::RETRACTION_SUSPECTED, Literal::from(true));
        }
        let day = notice.and_then(|notice| notice.date).map(|day| day.to_string());
        out.text(node, op::NOTICE_NATURE, notice.map(|notice| notice.nature.name()).or(facts.get(Field::NoticeNature)));
        out.text(node, op::NOTICE_DATE, day.as_deref().or(facts.get(Field::NoticeDate)));
    }
}

/// "RETRACTED: ..." does; "Retracted publications in medicine" does not.
fn announces_retraction(title: &str) -> bool {
    let heading = title.trim_start_matches('[').split([':', ']']).next().unwrap_or_default().to_ascii_lowercase();
    ["RETRACTED ", "WITHDRAWN "].iter().any(|mark| title.starts_with(mark) && title.contains(char::is_lowercase))
        || ["retracted", "retracted article", "retracted chapter", "withdrawn"].contains(&heading.trim())
}

//! A work's references, and its ties to other works.

use super::writer::integer;
use super::{Mapper, Part};
use crate::identity::Correction;
use crate::model::{Id, Link, Reference};
use crate::vocab::{cito, dblp, dcterms, op, rdf};
use oxigraph::model::NamedNodeRef;
use rustc_hash::FxHashSet;

impl Mapper<'_> {
    pub(super) fn references(&mut self) {
        let facts = &self.work.facts;
        if let Some(count) = facts.cited_by {
            self.out.add(&self.node, op::CITED_BY_COUNT, integer(count));
        }
        let mut worded = FxHashSet::default();
        for Reference { work, text } in &facts.references {
            let corrected = text.as_ref().and_then(|text| self.rows.cited(text)).map(|cited| self.resolve(cited));
            let text = text.as_deref().filter(|_| self.out.keeps(Part::ReferenceText));
            let Some(work) = corrected.as_ref().filter(|cited| **cited != self.work.id).or(work.as_ref()) else {
                self.out.text(&self.node, op::REFERENCE_TEXT, text);
                continue;
            };
            self.standing_of_cited(work);
            let (out, node) = (&mut self.out, &self.node);
            let cited = out.iri(work);
            out.legacy(node, dcterms::REFERENCES, cited.clone());
            out.add(node, cito::CITES, cited.clone());
            if text.is_some() && worded.insert(work.clone()) {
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
        for (link, other) in &self.work.facts.links {
            let predicate = match link {
                Link::Updates(notice) if notice.nature.retracts() => cito::RETRACTS,
                Link::PreprintOf => op::PREPRINT_OF,
                Link::VersionOf => dblp::IS_VERSION_OF,
                Link::SupplementTo => op::SUPPLEMENT_TO,
                Link::Related => dcterms::RELATION,
                Link::Updates(_) | Link::UpdatedBy(_) | Link::HasPreprint | Link::PartOf => continue,
            };
            self.tie(predicate, other);
        }
        for row in std::mem::take(&mut self.rows.relations) {
            let is_preprint = matches!(row, Correction::Preprint { .. });
            self.tie(if is_preprint { op::PREPRINT_OF } else { cito::CORRECTS }, row.object());
        }
    }

    fn tie(&mut self, predicate: NamedNodeRef<'_>, other: &Id) {
        let other = self.resolve(other);
        if other != self.work.id {
            self.out.add(&self.node, predicate, self.out.iri(&other));
        }
    }
}

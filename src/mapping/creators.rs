//! A work's authors and editors, and their signatures.

use super::Mapper;
use super::tally::{Facet, Role};
use super::writer::{Word, integer};
use crate::model::name::without_homonym_number;
use crate::model::{Byline, Contributor, Id, Scheme};
use crate::vocab::{dblp, dc, foaf, op, rdf, schema, swrc};
use oxigraph::model::{Literal, NamedNode};

struct CreatorTerms {
    label: &'static str,
    predicate: Word,
    legacy: Word,
    signature: Word,
}

const AUTHOR: CreatorTerms =
    CreatorTerms { label: "", predicate: dblp::AUTHORED_BY, legacy: foaf::MAKER, signature: dblp::AUTHOR_SIGNATURE };
const EDITOR: CreatorTerms = CreatorTerms {
    label: "editor-",
    predicate: dblp::EDITED_BY,
    legacy: swrc::EDITOR,
    signature: dblp::EDITOR_SIGNATURE,
};

/// The signature of a work's author, counted from 1.
pub fn signature_of(work: &Id, position: u32, settings: &super::Settings) -> NamedNode {
    super::TripleWriter::new(settings).owned("signature", work, &format!("{}{position}", AUTHOR.label))
}

impl Mapper<'_> {
    pub(super) fn creators(&mut self) {
        let (authors, editors) = (&self.work.facts.authors, &self.work.facts.editors);
        for (position, person) in (1..).zip(&authors.people) {
            let corrected = self.rows.author(position, person);
            self.signature(&AUTHOR, authors, position, person, corrected);
        }
        for (position, person) in (1..).zip(&editors.people) {
            self.signature(&EDITOR, editors, position, person, None);
        }
        let names: Vec<_> = authors.people.iter().map(|person| without_homonym_number(person.name())).collect();
        self.out.text(&self.node, op::BYLINE, names.join("; ").as_str());
        // A chapter's record names the editors of its book, who are not its creators.
        let count = if names.is_empty() { editors.people.len() } else { names.len() };
        if authors.truncated {
            self.out.add(&self.node, op::AUTHORS_TRUNCATED, Literal::from(true));
        } else if count > 0 {
            self.out.add(&self.node, dblp::NUMBER_OF_CREATORS, integer(count as i64));
        }
    }

    fn signature(
        &mut self,
        terms: &CreatorTerms,
        byline: &Byline,
        position: u32,
        person: &Contributor,
        corrected: Option<&Id>,
    ) {
        let role = if person.is_group { Role::Group } else { Role::Person };
        let creator = self.entity(&corrected.cloned().unwrap_or_else(|| person.best_id()), &person.ids, role);
        for (source, name) in &person.names {
            self.mention(&creator, Facet::Name(*source, name.clone()));
        }
        let (out, node) = (&mut self.out, &self.node);
        let creator = out.iri(&creator);
        let signature = out.owned("signature", &self.work.id, &format!("{}{position}", terms.label));
        out.add(node, terms.predicate, creator.clone());
        out.add(node, dblp::CREATED_BY, creator.clone());
        out.legacy(node, terms.legacy, creator.clone());
        out.legacy(node, dc::CREATOR, creator.clone());
        if person.is_corresponding {
            out.add(node, op::CORRESPONDING_AUTHOR, creator.clone());
            out.add(&signature, op::CORRESPONDING, Literal::from(true));
        }
        out.add(node, dblp::HAS_SIGNATURE, signature.clone());
        out.add(&signature, rdf::TYPE, dblp::SIGNATURE);
        out.add(&signature, rdf::TYPE, terms.signature);
        out.add(&signature, dblp::SIGNATURE_CREATOR, creator);
        out.add(&signature, dblp::SIGNATURE_PUBLICATION, node.clone());
        if !byline.unordered {
            out.add(&signature, dblp::SIGNATURE_ORDINAL, integer(position));
        }
        out.text(&signature, dblp::SIGNATURE_DBLP_NAME, person.name());
        out.text(&signature, schema::GIVEN_NAME, person.given.as_deref());
        out.text(&signature, schema::FAMILY_NAME, person.family.as_deref());
        out.text(&signature, schema::HONORIFIC_SUFFIX, person.suffix.as_deref());
        for orcid in person.ids.iter().filter(|id| id.scheme() == Scheme::Orcid) {
            out.add(&signature, dblp::SIGNATURE_ORCID, out.iri(orcid));
        }
        self.affiliations(&signature, person);
    }

    fn affiliations(&mut self, signature: &NamedNode, person: &Contributor) {
        let mut institutions: Vec<_> =
            person.institutions.iter().map(|found| self.organisation(found, Role::Institution)).collect();
        for text in &person.affiliations {
            self.out.text(signature, op::AFFILIATION, text.as_str());
            institutions.extend(self.institutions_in(text));
        }
        for institution in institutions {
            self.out.add(signature, op::INSTITUTION, self.out.iri(&institution));
            self.out.add(&self.node, op::INSTITUTION, self.out.iri(&institution));
            if person.is_corresponding {
                self.out.add(&self.node, op::CORRESPONDING_INSTITUTION, self.out.iri(&institution));
            }
        }
    }
}

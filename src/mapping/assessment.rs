//! What research offices ask about a work: its licences, fees, impact, topics and development goals.

use super::Mapper;
use super::tally::{Facet, Role};
use super::writer::{checked_iri, date, double, integer};
use crate::model::{Concept, Measure, Source};
use crate::vocab::{dcterms, op, rdf};
use oxigraph::model::NamedNode;

impl Mapper<'_> {
    pub(super) fn assessment(&mut self) {
        self.licenses();
        self.measures();
        let facts = &self.work.facts;
        for (position, path) in facts.topics.iter().enumerate() {
            let levels: Vec<_> = path.iter().map(|level| self.concept(level)).collect();
            for (narrower, broader) in path.iter().zip(path.iter().skip(1)) {
                self.mention(&narrower.id, Facet::Parent(broader.id.clone()));
            }
            self.out.add(&self.node, op::HAS_TOPIC, levels[0].clone());
            if position == 0 {
                self.out.add(&self.node, op::PRIMARY_TOPIC, levels[0].clone());
            }
        }
        for goal in &facts.goals {
            let goal = self.concept(goal);
            self.out.add(&self.node, op::DEVELOPMENT_GOAL, goal);
        }
    }

    fn concept(&mut self, concept: &Concept) -> NamedNode {
        self.mention(&concept.id, Facet::Role(Role::Concept));
        if let Some(name) = &concept.name {
            self.mention(&concept.id, Facet::Name(Source::OpenAlex, name.clone()));
        }
        self.out.iri(&concept.id)
    }

    fn licenses(&mut self) {
        let (out, node) = (&mut self.out, &self.node);
        for (number, license) in (1..).zip(&self.work.facts.licenses) {
            let terms = out.owned("license", &self.work.id, &format!("{number}"));
            out.add(node, op::LICENSE_TERMS, terms.clone());
            out.add(&terms, rdf::TYPE, op::LICENSE_TERMS_CLASS);
            for subject in [node, &terms] {
                out.text(subject, op::LICENSE_CLASS, license.class);
            }
            // A query that counts the subjects of dcterms:license counts works.
            if let Some(address) = &license.address {
                out.add(node, dcterms::LICENSE, checked_iri(address));
                out.add(&terms, op::LICENSE_ADDRESS, checked_iri(address));
            }
            out.text(&terms, op::LICENSED_VERSION, license.applies_to.as_deref());
            if let Some(start) = license.start {
                out.add(&terms, op::LICENSE_START, date(start));
            }
        }
    }

    fn measures(&mut self) {
        for (measure, &value) in &self.work.facts.measures {
            let whole = || integer(value.round() as i64).into();
            let (predicate, value) = match measure {
                Measure::Fwci => (op::FWCI, double(value)),
                Measure::CitationPercentile => (op::CITATION_PERCENTILE, double(value)),
                Measure::ListedFee => (op::LISTED_FEE, whole()),
                Measure::ListedFeeUsd => (op::LISTED_FEE_USD, whole()),
                Measure::PaidFee => (op::PAID_FEE, whole()),
                Measure::PaidFeeUsd => (op::PAID_FEE_USD, whole()),
            };
            self.out.add(&self.node, predicate, value);
        }
    }
}

//! What models said about a work, each on a node of its own.

use super::writer::{Word, checked_iri, double};
use super::{Mapper, Part};
use crate::model::Aspect;
use crate::vocab::{op, rdf};
use oxigraph::model::{Literal, NamedNode};

fn predicate(aspect: Aspect) -> Word {
    match aspect {
        Aspect::Category => op::PREDICTED_CATEGORY,
        Aspect::Domain => op::PREDICTED_DOMAIN,
        Aspect::StudyDesign => op::PREDICTED_STUDY_DESIGN,
        Aspect::Genre => op::PREDICTED_GENRE,
        Aspect::Tier => op::PREDICTED_TIER,
        Aspect::Confidence => op::CONFIDENCE,
        Aspect::Note => op::NOTE,
        Aspect::AboutCaSystem => op::PREDICTED_ABOUT_CA_SYSTEM,
        Aspect::AboutCaTopic => op::PREDICTED_ABOUT_CA_TOPIC,
        Aspect::Provisional => op::PROVISIONAL,
        Aspect::MaturityGatePassed => op::MATURITY_GATE_PASSED,
        Aspect::Disagreement => op::DISAGREEMENT,
        Aspect::ThresholdUncertainty => op::THRESHOLD_UNCERTAINTY,
    }
}

pub fn score_predicate(facet: &str, label: &str) -> NamedNode {
    checked_iri(format!("{}_{facet}_{label}", op::SCORE.as_str()))
}

impl Mapper<'_> {
    pub(super) fn predictions(&mut self) {
        let out = &mut self.out;
        if !out.keeps(Part::Scores) {
            return;
        }
        for prediction in &self.work.facts.predictions {
            let node = out.owned("prediction", &self.work.id, &format!("{}-{}", prediction.method, prediction.model));
            out.add(&self.node, op::PREDICTION, node.clone());
            out.add(&node, rdf::TYPE, op::PREDICTION_CLASS);
            out.text(&node, op::METHOD, prediction.method.as_str());
            out.text(&node, op::MODEL, prediction.model.as_str());
            out.text(&node, op::MODEL_VERSION, prediction.version.as_deref());
            // MetaCan says of all its labels that no human has validated them.
            out.text(&node, op::VALIDATION_STATUS, prediction.status.as_deref().unwrap_or("unvalidated"));
            for (aspect, label) in &prediction.labels {
                out.text(&node, predicate(*aspect), label.as_str());
            }
            for (aspect, verdict) in &prediction.verdicts {
                out.add(&node, predicate(*aspect), Literal::from(*verdict));
            }
            for (aspect, measure) in &prediction.measures {
                out.add(&node, predicate(*aspect), double(*measure));
            }
            for (facet, label, score) in &prediction.scores {
                out.add(&node, score_predicate(facet, label), double(*score));
            }
        }
    }
}

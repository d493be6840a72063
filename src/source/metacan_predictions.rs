//! MetaCan's labels and scores, one [`Prediction`] for each model.

use super::json::Json;
use crate::model::{Aspect, Prediction, SCORE_LABELS};

const LABELS: [(&str, Aspect); 3] =
    [("domain", Aspect::Domain), ("study_design", Aspect::StudyDesign), ("genre", Aspect::Genre)];

const VERDICTS: [(&str, Aspect); 2] =
    [("about_ca_system", Aspect::AboutCaSystem), ("about_ca_topic", Aspect::AboutCaTopic)];

pub fn read(work: Json<'_>) -> Vec<Prediction> {
    let baseline = work.get("machine_scores").or(work.get("score")).or(work);
    let classifier = work.get("prediction");
    let screen = work.get("screen");
    let labels = work.get("direct_labels").or(work.get("labels"));
    (["codex", "gemma", "candidate", "consensus"].into_iter().map(|model| classified(classifier, model)))
        .chain(["opus", "gpt"].into_iter().map(|model| scored(baseline, model)))
        .chain(["opus", "gpt", "grok"].into_iter().map(|model| screened(screen, model)))
        .chain(labels.objects().map(labelled))
        .filter(|found| !(found.labels.is_empty() && found.scores.is_empty() && found.verdicts.is_empty()))
        .collect()
}

fn new(method: &str, model: &str) -> Prediction {
    Prediction { method: method.into(), model: model.into(), ..Prediction::default() }
}

impl Prediction {
    fn label(&mut self, aspect: Aspect, json: Json<'_>) {
        self.labels.extend(json.texts().map(|label| (aspect, label)));
    }

    fn verdict(&mut self, aspect: Aspect, json: Json<'_>) {
        self.verdicts.extend(json.boolean().map(|verdict| (aspect, verdict)));
    }

    fn measure(&mut self, aspect: Aspect, json: Json<'_>) {
        self.measures.extend(json.number().map(|measure| (aspect, measure)));
    }

    fn score(&mut self, facet: &str, label: &str, json: Json<'_>) {
        self.scores.extend(json.number().map(|score| (facet.into(), label.into(), score)));
    }
}

/// `candidate` and `consensus` combine the other two.
fn classified(json: Json<'_>, model: &str) -> Prediction {
    let mut found = new("classifier", model);
    found.version = json.get("model_version").or(json.get("classifier_version")).text();
    found.status = json.get("prediction_status").or(json.get("interpretation")).text();
    let of_model = |key: &str| json.get(&format!("{key}_{model}"));
    for (key, aspect) in LABELS {
        found.label(aspect, of_model(key));
    }
    for (key, aspect) in VERDICTS {
        found.verdict(aspect, of_model(key));
    }
    for suffix in ["categories", "union", "intersection"] {
        found.label(Aspect::Category, json.get(&format!("{model}_{suffix}")));
    }
    for (facet, labels) in SCORE_LABELS {
        let vector = of_model(&format!("{facet}_scores"));
        if vector.items().count() == labels.len() {
            for (label, score) in labels.iter().zip(vector.items()) {
                found.score(facet, label, score);
            }
        } else {
            vector.bad::<()>(&format!("a list of {} scores", labels.len()));
        }
        // One generation names its scores. A bare `methods` could be a domain or a genre.
        let named = json.get("scores").get(model);
        for label in labels {
            let is_unique = SCORE_LABELS.iter().filter(|(_, others)| others.contains(label)).count() == 1;
            let spelt = ["_", ".", ":"].map(|joint| format!("{facet}{joint}{label}"));
            let keys = spelt.iter().map(String::as_str).chain(is_unique.then_some(*label));
            let score = keys.fold(of_model(&format!("{facet}_{label}_score")), |score, key| score.or(named.get(key)));
            found.score(facet, label, score);
        }
    }
    if model == "candidate" {
        found.measure(Aspect::Disagreement, json.get("teacher_disagreement_score"));
        found.measure(Aspect::ThresholdUncertainty, json.get("threshold_uncertainty_score"));
    }
    found
}

fn scored(json: Json<'_>, model: &str) -> Prediction {
    let mut found = new("baseline", model);
    found.score("baseline", "screening", json.get(&format!("score_{model}")).or(json.get(model)));
    if !found.scores.is_empty() {
        found.status = json.get("validation_status").text();
        found.measure(Aspect::Disagreement, json.get("score_spread").or(json.get("spread")));
        found.verdict(Aspect::Provisional, json.get("provisional"));
        found.verdict(Aspect::MaturityGatePassed, json.get("maturity_gate_passed"));
        found.label(Aspect::Note, json.get("note"));
    }
    found
}

fn screened(json: Json<'_>, model: &str) -> Prediction {
    let mut found = new("screen", model);
    let said = json.get(model);
    found.label(Aspect::Tier, said.get("tier").or(json.get(&format!("{model}_tier"))));
    for (key, aspect) in [("genre", Aspect::Genre), ("confidence", Aspect::Confidence), ("reason", Aspect::Note)] {
        found.label(aspect, said.get(key));
    }
    found.verdict(Aspect::AboutCaTopic, said.get("about_ca"));
    found
}

fn labelled(json: Json<'_>) -> Prediction {
    let mut found = new("direct", &json.get("model").text().unwrap_or_else(|| "unnamed".into()));
    found.status = json.get("status").text();
    for (key, aspect) in
        LABELS.into_iter().chain([("categories", Aspect::Category), ("confidence", Aspect::Confidence)])
    {
        found.label(aspect, json.get(key));
    }
    for (key, aspect) in VERDICTS {
        found.verdict(aspect, json.get(key));
    }
    found
}

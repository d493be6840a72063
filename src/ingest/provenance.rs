//! Which links made something what it is.

use super::linking::guesses_in_force;
use super::view::{SettledCorrections, View};
use crate::identity::{Correction, Guess};
use crate::model::text::fold;
use crate::model::{Id, ListField, Thing};
use crate::store::{Generation, Result, Snapshot, locked};
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::sync::{Arc, Mutex, Weak};

#[derive(Debug, Serialize)]
pub struct ShownLink {
    pub action: &'static str,
    pub subject: String,
    pub object: String,
    pub evidence: String,
}

/// Keeps a store's links between one page and the next, since reading them all takes longer than a page may.
#[derive(Default)]
pub struct LinkMemory(Mutex<Option<RememberedLinks>>);

#[derive(Clone)]
struct RememberedLinks {
    /// Weak, so that it does not keep an old generation from being swept.
    generation: Weak<Generation>,
    layers: [u64; 3],
    corrections: SettledCorrections,
    guesses: Arc<[Guess]>,
}

impl LinkMemory {
    /// A view of the snapshot, and the guesses in force.
    pub fn view<'a>(&self, snapshot: &'a Snapshot) -> Result<(View<'a>, Arc<[Guess]>)> {
        let ledger = snapshot.ledger()?;
        let settings = &snapshot.manifest.settings;
        let generation = Arc::downgrade(&snapshot.generation);
        let layers = ledger.digest_of_layers()?;
        let known = locked(&self.0).clone();
        if let Some(known) = known.filter(|known| known.generation.ptr_eq(&generation) && known.layers == layers) {
            return Ok((View::resumed(ledger, settings, known.corrections)?, known.guesses));
        }
        let view = View::new(ledger, settings)?;
        let guesses: Arc<[Guess]> = guesses_in_force(ledger)?.into();
        let corrections = view.settled_corrections();
        *locked(&self.0) = Some(RememberedLinks { generation, layers, corrections, guesses: guesses.clone() });
        Ok((view, guesses))
    }
}

/// Those of the guesses in force that are about it; for a work, also about its people, affiliations, funders and venue.
pub fn links_of(view: &View<'_>, guesses: &[Guess], id: &Id) -> Result<Vec<ShownLink>> {
    let mut mentioned = FxHashSet::default();
    let mut affiliations = FxHashSet::default();
    if id.scheme().thing() == Thing::Work && !guesses.is_empty() {
        mentioned.extend(view.describe(id)?.depends_on.into_iter().filter(|id| id.scheme().thing() != Thing::Work));
        let facts = view.work(id)?.facts;
        let texts = facts.contributors().flat_map(|person| &person.affiliations).map(String::as_str);
        affiliations.extend(texts.chain(facts.list(ListField::Affiliation)).map(fold));
    }
    let is_it = |other: &Id| view.settled.get(other).unwrap_or(other) == id;
    let mut shown = Vec::new();
    for Guess { row, evidence } in guesses {
        let is_about = match row {
            Correction::Institution { text, .. } => !affiliations.is_empty() && affiliations.contains(&fold(text)),
            other => other.subject().is_some_and(|subject| is_it(subject) || mentioned.contains(subject)),
        };
        if is_about || is_it(row.object()) {
            let base = &view.settings.base;
            shown.push(ShownLink {
                action: row.action(),
                subject: row.subject_text(base),
                object: row.object().iri(base),
                evidence: evidence.clone(),
            });
        }
    }
    Ok(shown)
}

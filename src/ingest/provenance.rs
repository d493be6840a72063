//! Which links made something what it is, and how much of the store is linked and not stated.

use super::Silent;
use super::linking::{LinkCounts, count_links, guesses_in_force};
use super::view::{SettledCorrections, View};
use crate::identity::{Correction, Guess};
use crate::matching::WorkProfile;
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
        let (ledger, settings) = (snapshot.ledger()?, &snapshot.manifest.settings);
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
        let facts = view.work(id)?.0.facts;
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

#[derive(Debug, Default, Serialize)]
pub struct LinkCensus {
    pub links: LinkCounts,
    /// Empty where there are no links.
    pub stated_and_linked: Vec<Comparand>,
}

#[derive(Debug, Serialize)]
pub struct Comparand {
    pub count: &'static str,
    /// By the records and the user's corrections alone.
    pub stated: usize,
    pub with_links: usize,
}

pub fn link_census(view: &View<'_>) -> Result<LinkCensus> {
    let links = count_links(&view.ledger.rows_of_guesses_in_force()?);
    if links.is_empty() {
        return Ok(LinkCensus::default());
    }
    let unlinked = View::with(view.ledger, view.settings, view.ledger.own_corrections()?.into())?;
    let count = |view: &View<'_>| view.profiles(&view.works()?, &Silent).map(|works| counts(&works));
    let pairs = count(&unlinked)?.into_iter().zip(count(view)?);
    let compared = pairs.map(|((count, stated), (_, with_links))| Comparand { count, stated, with_links });
    Ok(LinkCensus { links, stated_and_linked: compared.collect() })
}

fn counts(works: &[WorkProfile]) -> [(&'static str, usize); 7] {
    let signers = || works.iter().flat_map(|work| &work.signers);
    let distinct = |ids: &mut dyn Iterator<Item = &Id>| ids.collect::<FxHashSet<_>>().len();
    let funders = works.iter().flat_map(|work| &work.organisations).filter(|mention| mention.is_funder);
    [
        ("works", works.len()),
        ("people", distinct(&mut signers().map(|signer| &signer.person))),
        ("signatures with an identifier", signers().filter(|signer| !signer.person.scheme().is_name()).count()),
        ("works with an institution", works.iter().filter(|work| work.has_institution).count()),
        ("references in words only", works.iter().map(|work| work.references.len()).sum()),
        ("funders", distinct(&mut funders.map(|mention| &mention.id))),
        ("venues", distinct(&mut works.iter().filter_map(|work| Some(&work.venue.as_ref()?.id)))),
    ]
}

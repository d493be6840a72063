//! Which links made something what it is, and how much of the store is linked and not stated.

use super::Silent;
use super::linking::{LinkCounts, count_links, guesses_in_force};
use super::view::View;
use crate::identity::{Correction, Guess};
use crate::matching::WorkProfile;
use crate::model::text::fold;
use crate::model::{Id, ListField, Thing};
use crate::store::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct ShownLink {
    pub action: &'static str,
    pub subject: String,
    pub object: String,
    pub evidence: String,
}

/// For a work, also those of its people, affiliations, funders and venue.
pub fn links_of(view: &View<'_>, id: &Id) -> Result<Vec<ShownLink>> {
    let guesses = guesses_in_force(view.ledger)?;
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
        let is_about = match &row {
            Correction::Institution { text, .. } => !affiliations.is_empty() && affiliations.contains(&fold(text)),
            other => other.subject().is_some_and(|subject| is_it(subject) || mentioned.contains(subject)),
        };
        if is_about || is_it(row.object()) {
            let base = &view.settings.base;
            shown.push(ShownLink {
                action: row.action(),
                subject: row.subject_text(base),
                object: row.object().iri(base),
                evidence,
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

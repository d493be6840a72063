//! The institutions that an affiliation's text names.

mod countries;
mod gazetteer;
mod locate;
mod text;
mod wording;

pub use countries::country_name;
pub use wording::{is_generic_word, is_passed_over, without_qualifier};

use super::proposal::{Cells, Proposal, Suggestion, listed, with_doubt};
use super::words::tokens;
use super::{Holdings, WorkProfile};
use crate::identity::{Correction, Corrections};
use crate::model::text::fold;
use crate::model::{Body, BodyStatus, Id, Scheme, Site};
use gazetteer::Gazetteer;
use locate::locate;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A text on signatures that have no institution. Those that fold alike are one.
#[derive(Clone, Copy)]
struct Unplaced<'a> {
    text: &'a str,
    signatures: usize,
    works: usize,
    last_work: &'a WorkProfile,
}

pub struct AffiliationMatch<'a> {
    unplaced: Unplaced<'a>,
    institution: Id,
    name: String,
    country: Option<String>,
    doubt: Option<&'static str>,
    evidence: String,
}

pub fn propose<'a>(holdings: &Holdings<'a>) -> Vec<AffiliationMatch<'a>> {
    let mut found = matches(holdings, &unplaced(holdings.works));
    // As `suggest-affiliations` does by default.
    found.retain(|found| found.doubt.is_none() || (found.doubt != Some(locate::TIED) && found.unplaced.signatures > 1));
    found
}

fn matches<'a>(holdings: &Holdings<'a>, texts: &[Unplaced<'a>]) -> Vec<AffiliationMatch<'a>> {
    if texts.is_empty() {
        return Vec::new();
    }
    // The store's own institutions are too few to show that a name is one body's only.
    let stand_ins = if holdings.bodies.is_empty() { stated_institutions(holdings.works) } else { Vec::new() };
    let lack = holdings.bodies.is_empty().then_some("ROR is not loaded");
    let gazetteer = Gazetteer::of(if lack.is_some() { &stand_ins } else { holdings.bodies });
    let match_one = |unplaced: &Unplaced<'a>| {
        let mut found = locate(&gazetteer, unplaced.text);
        // A text that gets an institution is not worth the user's time for a doubtful second one.
        if found.iter().any(|located| located.doubt.is_none()) {
            found.retain(|located| located.doubt.is_none());
        }
        let unplaced = *unplaced;
        found.into_iter().map(move |located| AffiliationMatch {
            unplaced,
            institution: located.body.id.clone(),
            name: located.body.name.clone(),
            country: located.body.sites.first().and_then(|site| site.country.clone()),
            doubt: located.doubt.or(lack),
            evidence: located.evidence,
        })
    };
    texts.par_iter().flat_map_iter(match_one).collect()
}

fn unplaced(works: &[WorkProfile]) -> Vec<Unplaced<'_>> {
    let mut by_text = FxHashMap::<&str, Unplaced<'_>>::default();
    for work in works {
        let signers = work.signers.iter().filter(|signer| signer.institutions.is_empty());
        for text in signers.flat_map(|signer| &signer.affiliations).chain(&work.loose_affiliations) {
            let seen = by_text.entry(text).or_insert(Unplaced { text, signatures: 0, works: 1, last_work: work });
            seen.signatures += 1;
            seen.works += usize::from(seen.last_work.id != work.id);
            seen.last_work = work;
        }
    }
    let mut spellings: Vec<(String, Unplaced<'_>)> =
        by_text.into_par_iter().map(|(text, seen)| (fold(text), seen)).collect();
    // Of those that fold alike, the commonest is first.
    spellings.par_sort_unstable_by(|(key, seen), (other_key, other)| {
        (key, Reverse(seen.signatures), seen.text).cmp(&(other_key, Reverse(other.signatures), other.text))
    });
    let mut texts = Vec::new();
    for alike in spellings.chunk_by(|a, b| a.0 == b.0).filter(|alike| !alike[0].0.is_empty()) {
        let signatures = alike.iter().map(|(_, seen)| seen.signatures).sum();
        texts.push(Unplaced { signatures, works: alike.iter().map(|(_, seen)| seen.works).sum(), ..alike[0].1 });
    }
    texts
}

/// Whether an institution or an affiliation of the work is in the country of this code.
pub fn is_from_country(work: &WorkProfile, country: &str) -> bool {
    let mut institutions = work.organisations.iter().filter(|mention| !mention.is_funder);
    let texts = work.affiliations();
    let mut codes = texts.flat_map(|text| countries::mentions(&tokens(text))).flat_map(|mention| mention.codes);
    institutions.any(|mention| mention.country.as_deref() == Some(country))
        || codes.any(|code| countries::includes(code, country))
}

fn stated_institutions(works: &[WorkProfile]) -> Vec<Arc<Body>> {
    let mut bodies = BTreeMap::new();
    for mention in works.iter().flat_map(|work| &work.organisations).filter(|mention| !mention.is_funder) {
        let Some(name) = &mention.name else { continue };
        bodies.entry(&mention.id).or_insert_with(|| {
            let site = mention.country.clone().map(|country| Site { city: None, region: None, country: Some(country) });
            let named = Body::named(mention.id.clone(), name.clone());
            Arc::new(Body { status: Some(BodyStatus::Active), sites: site.into_iter().collect(), ..named })
        });
    }
    bodies.into_values().collect()
}

/// As `affiliation` rows, each with what else it would catch. A text that names no one body gets an open row.
pub fn suggestions(holdings: &Holdings<'_>) -> Vec<Suggestion> {
    let texts = unplaced(holdings.works);
    let mut found = matches(holdings, &texts);
    found.retain(|found| found.doubt != Some(locate::TIED));
    let mut suggestions = listed(found, holdings.verdicts);
    let proposed: FxHashSet<_> = suggestions.iter().map(|suggestion| suggestion.row.subject_text("")).collect();
    let nobody = Id::minted(Scheme::OrganisationName, "");
    for unplaced in texts.iter().filter(|unplaced| !proposed.contains(unplaced.text)) {
        let row = Correction::Institution { text: unplaced.text.into(), institution: nobody.clone() };
        suggestions.push(Suggestion { row, is_open: true, cells: unplaced.cells() });
    }
    for suggestion in &mut suggestions {
        let (text, institution) = (suggestion.row.subject_text(""), suggestion.row.object().clone());
        suggestion.row = Correction::Affiliation { text, institution };
    }
    suggestions.sort_by(|a, b| a.row.cmp(&b.row));
    add_catches(&mut suggestions, holdings.works);
    suggestions
}

/// The rows are sorted, and all are `affiliation` rows.
fn add_catches(suggestions: &mut [Suggestion], works: &[WorkProfile]) {
    const SHOWN: usize = 3;
    let rows: Corrections = suggestions.iter().map(|suggestion| suggestion.row.clone()).collect();
    let mut signatures = BTreeMap::<&str, usize>::new();
    for work in works {
        for text in work.affiliations() {
            *signatures.entry(text).or_default() += 1;
        }
    }
    let mut caught = vec![Vec::new(); suggestions.len()];
    for (text, count) in signatures {
        for row in rows.rows_within(text) {
            caught[row].push((Reverse(count), text));
        }
    }
    for (suggestion, mut texts) in suggestions.iter_mut().zip(caught) {
        let total = texts.iter().map(|(count, _)| count.0).sum();
        let own = fold(&suggestion.row.subject_text(""));
        texts.sort_unstable();
        let others: Vec<_> =
            texts.into_iter().map(|(_, text)| text).filter(|text| fold(text) != own).take(SHOWN).collect();
        suggestion.cells =
            std::mem::take(&mut suggestion.cells).number("catches", total).text("alsoCatches", others.join(" | "));
    }
}

impl Unplaced<'_> {
    fn cells(&self) -> Cells {
        Cells::default()
            .number("signatures", self.signatures)
            .number("works", self.works)
            .text("title", &self.last_work.title)
    }
}

impl Proposal for AffiliationMatch<'_> {
    fn row(&self) -> Correction {
        Correction::Institution { text: self.unplaced.text.into(), institution: self.institution.clone() }
    }

    fn is_sure(&self) -> bool {
        self.doubt.is_none()
    }

    fn evidence(&self) -> String {
        with_doubt(&self.evidence, self.doubt)
    }

    fn cells(&self) -> Cells {
        self.unplaced
            .cells()
            .text("objectName", &self.name)
            .text("country", self.country.as_deref().unwrap_or_default())
    }
}

//! The odds that a signature is a candidate's, against those of 1 that it is somebody's whom the store lacks.
//!
//! The weights are a conditional logit, fitted on half of the names of dblp's search results and of Scopus's exports.
//! `benches/suggestions.py` scores the other half.

use super::clues::{ClueKind, Overlap};
use super::name::NameFit;
use super::roster::{BorneName, Identity};

/// A listed name counts as borne by at least so many, however small the store.
const BEARERS_OF_COMMON_FAMILY: u32 = 60;
const BEARERS_OF_COMMON_GIVEN: u32 = 40;

/// What a whole affiliation or an institution counts, in parts of an affiliation.
const WORKPLACE: f32 = 2.5;

fn when(condition: bool) -> f32 {
    f32::from(u8::from(condition))
}

/// Of the sum of each weight times its feature.
fn odds(terms: &[(f32, f32)]) -> f64 {
    f64::from(terms.iter().map(|(weight, feature)| weight * feature).sum::<f32>()).min(60.0).exp()
}

/// What the names alone say. `is_shared` is whether several people are known to bear the name.
pub fn of_name(name: &BorneName, fit: NameFit, candidate: &Identity<'_>, is_shared: bool) -> f64 {
    let ln = |count: u32| (count as f32).ln();
    let floor = |is_common, bearers| if is_common { bearers } else { 1 };
    let family = ln(name.with_family.max(floor(name.name.has_common_family(), BEARERS_OF_COMMON_FAMILY)));
    let given = ln(name.with_given.max(floor(name.name.has_common_given(), BEARERS_OF_COMMON_GIVEN)));
    let by_fit = match fit {
        NameFit::Equal => 4.63,
        NameFit::Initials => 1.59,
        NameFit::SomeInitials => 1.26,
        NameFit::MiddleName => -0.28,
        NameFit::Shortened => -3.32,
    };
    let by_commonness = if matches!(fit, NameFit::Initials | NameFit::SomeInitials) {
        odds(&[(-0.65, family), (-0.41, ln(name.with_short_name))])
    } else {
        odds(&[(-0.40, family), (0.09, given), (-0.147, family * given)])
    };
    by_commonness
        * odds(&[
            (by_fit, 1.0),
            (1.96, when(name.name.given.len() > 1 && matches!(fit, NameFit::Equal | NameFit::Initials))),
            (0.34, ln(candidate.seats.len() as u32)),
            (-0.92, when(candidate.is_numbered)),
            (1.11, when(is_shared)),
            (-0.43, when(is_shared && candidate.is_numbered)),
        ])
}

/// The factor by which the rest changes that.
pub fn of_overlap(overlap: &Overlap, years_apart: Option<u16>, candidate: &Identity<'_>) -> f64 {
    let coauthors = overlap.count(ClueKind::Coauthor);
    let workplace = WORKPLACE * when(overlap.count(ClueKind::Workplace) > 0);
    odds(&[
        (1.03, overlap.weight(ClueKind::Coauthor).min(1.0)),
        (0.64, f32::from(overlap.joint_works).ln_1p()),
        (1.99, coauthors as f32 / f32::from(overlap.possible_coauthors.max(1))),
        (1.37, overlap.weight(ClueKind::CoauthorByInitial).sqrt().min(2.0)),
        (2.07, f32::from(overlap.second_circle).ln_1p()),
        // Under a shared name without a number, dblp files the works that it has not told apart.
        (1.01, when(coauthors > 0 && candidate.is_numbered)),
        (2.01, overlap.weight(ClueKind::PartOfAffiliation).max(workplace).ln_1p()),
        (1.10, when(overlap.count(ClueKind::Venue) > 0)),
        (1.35, overlap.weight(ClueKind::Topic).ln_1p()),
        (-0.30, f32::from(years_apart.unwrap_or(2)).ln_1p()),
    ])
}

//! The odds that a signature is a candidate's, against those of 1 that it is somebody's whom the store lacks.
//!
//! The weights are a conditional logit, fitted on half of the names of dblp's search results and of Scopus's exports.
//! `benches/suggestions.py` scores the other half.

use super::clues::{ClueKind, Overlap};
use super::directory::{BorneName, Identity};
use super::name::NameFit;

/// A listed name counts as borne by at least so many, however small the store.
const BEARERS_OF_COMMON_FAMILY: u32 = 60;
const BEARERS_OF_COMMON_GIVEN: u32 = 40;

const NAME_WEIGHTS: [f32; 15] = [9.0, -4.0, -3.0, -3.0, -6.0, -0.8, -0.5, -0.3, -0.5, -0.5, -1.0, -1.0, 0.5, 0.0, 0.0];
const OVERLAP_WEIGHTS: [f32; 8] = [3.0, 1.0, 4.0, 2.0, 1.0, 1.0, 2.0, -0.5];

fn when(condition: bool) -> f32 {
    f32::from(u8::from(condition))
}

fn sum<const N: usize>(weights: &[f32; N], features: [f32; N]) -> f32 {
    weights.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
}

pub fn name_features(name: &BorneName, fit: NameFit, candidate: &Identity<'_>, is_shared: bool) -> [f32; 15] {
    let ln = |count: u32| (count as f32).ln();
    let floor = |is_common, bearers| if is_common { bearers } else { 1 };
    let family = ln(name.with_family.max(floor(name.name.has_common_family(), BEARERS_OF_COMMON_FAMILY)));
    let given = ln(name.with_given.max(floor(name.name.has_common_given(), BEARERS_OF_COMMON_GIVEN)));
    let by_initials = when(matches!(fit, NameFit::Initials | NameFit::SomeInitials));
    [
        1.0,
        when(fit == NameFit::MiddleName),
        when(fit == NameFit::Initials),
        when(fit == NameFit::SomeInitials),
        when(fit == NameFit::Shortened),
        family * (1.0 - by_initials),
        given * (1.0 - by_initials),
        family * given * (1.0 - by_initials) / 10.0,
        family * by_initials,
        ln(name.with_short_name) * by_initials,
        when(candidate.is_numbered),
        when(is_shared),
        ln(candidate.seats.len() as u32),
        when(name.name.given.len() > 1 && matches!(fit, NameFit::Equal | NameFit::Initials)),
        when(name.name.has_common_family()),
    ]
}

pub fn overlap_features(overlap: &Overlap, years_apart: Option<u16>) -> [f32; 8] {
    let weight = |kind| overlap.weight(kind).ln_1p();
    [
        overlap.weight(ClueKind::Coauthor).min(1.0),
        weight(ClueKind::Coauthor),
        overlap.weight(ClueKind::CoauthorByInitial).sqrt().min(2.0),
        when(overlap.count(ClueKind::Workplace) > 0),
        weight(ClueKind::PartOfAffiliation),
        when(overlap.count(ClueKind::Venue) > 0),
        weight(ClueKind::Topic),
        f32::from(years_apart.unwrap_or(2)).ln_1p(),
    ]
}

/// What the names alone say. `is_shared` is whether several people are known to bear the name.
pub fn of_name(name: &BorneName, fit: NameFit, candidate: &Identity<'_>, is_shared: bool) -> f64 {
    f64::from(sum(&NAME_WEIGHTS, name_features(name, fit, candidate, is_shared))).exp()
}

/// The factor by which the rest changes that.
pub fn of_overlap(overlap: &Overlap, years_apart: Option<u16>) -> f64 {
    f64::from(sum(&OVERLAP_WEIGHTS, overlap_features(overlap, years_apart))).min(60.0).exp()
}

//! One node for a funder or an institution that a work's records name in several ways.

use crate::model::text::fold;
use crate::model::{Facts, Id, Organisation};
use rustc_hash::FxHashMap;

pub fn prefer_identified(facts: &mut Facts) {
    unify(facts.funding.iter_mut().map(|funding| &mut funding.funder).collect());
    let people = facts.authors.people.iter_mut().chain(&mut facts.editors.people);
    unify(people.flat_map(|person| &mut person.institutions).chain(&mut facts.institutions).collect());
}

/// Each takes the best identifier of its name. Two identifiers of one scheme stay two.
fn unify(organisations: Vec<&mut Organisation>) {
    if organisations.len() < 2 {
        return;
    }
    let keys: Vec<_> = organisations.iter().map(|found| found.name.as_ref().map(|(_, name)| fold(name))).collect();
    let mut best: FxHashMap<&str, Id> = FxHashMap::default();
    for (key, found) in keys.iter().zip(&organisations).filter_map(|(key, found)| Some((key.as_ref()?, found))) {
        if best.get(key.as_str()).is_none_or(|known| found.best_id().scheme() < known.scheme()) {
            best.insert(key, found.best_id().clone());
        }
    }
    for (key, found) in keys.iter().zip(organisations).filter_map(|(key, found)| Some((key.as_ref()?, found))) {
        let best = &best[key.as_str()];
        if best.scheme() < found.best_id().scheme() || found.best_id().scheme().is_name() {
            found.ids = [best.clone()].into();
        }
    }
}

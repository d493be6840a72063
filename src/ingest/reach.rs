//! Which works a change reaches, where no table of the ledger says so.
//!
//! The graph is the reverse table of citations and affiliations, but for what the user's edits have taken from it.

use super::view::View;
use crate::identity::{Correction, Corrections};
use crate::index::{Cursor, Direction, Index, TermId};
use crate::mapping::owner_of_node;
use crate::model::{Id, Thing};
use crate::store::{Generation, Ledger, Result};
use crate::term;
use crate::vocab::{cito, op};
use oxigraph::model::{NamedNode, NamedNodeRef, Term};
use rayon::prelude::*;

pub const AFFILIATIONS: [NamedNodeRef<'static>; 2] = [op::AFFILIATION, op::UNASSIGNED_AFFILIATION];

/// The identifiers that the corrections now lead elsewhere.
pub fn resettled(before: &View<'_>, after: &View<'_>) -> Result<Vec<Id>> {
    let mut ids = Vec::new();
    let new_only = after.settled.keys().filter(|id| !before.settled.contains_key(id));
    for id in before.settled.keys().chain(new_only) {
        let (old, new) = (before.settled.get(id), after.settled.get(id));
        // Unless a rule or a register leads it elsewhere, an identifier that no correction names stays itself.
        if old != new && (old.unwrap_or(id) != new.unwrap_or(id) || after.uncorrected(id)? != *id) {
            ids.push(id.clone());
        }
    }
    Ok(ids)
}

/// The works that these identifiers stand for, as far as any record says something of them.
pub fn described<'a>(ledger: Ledger<'_>, ids: impl Iterator<Item = &'a Id>) -> Result<Vec<Id>> {
    let mut works = Vec::new();
    for id in ids.filter(|id| id.scheme().thing() == Thing::Work) {
        let work = ledger.work_of(id)?;
        if ledger.has_members(&work)? || !ledger.links(id)?.is_empty() {
            works.push(work);
        }
    }
    Ok(works)
}

/// The works that may cite one among these.
pub fn citers<'a>(before: &View<'_>, generation: &Generation, ids: impl Iterator<Item = &'a Id>) -> Result<Vec<Id>> {
    let mut cited = Vec::new();
    for id in ids.filter(|id| id.scheme().thing() == Thing::Work) {
        cited.push(NamedNode::new_unchecked(before.cited(id)?.iri(&before.settings.base)));
    }
    if cited.is_empty() {
        return Ok(Vec::new());
    }
    let objects = |index: &Index| cited.iter().filter_map(|iri| index.id(iri.into())).collect();
    works_pointing(before, generation, cito::CITES, objects)
}

/// The works that these rows say something about, beside what [`resettled`] finds.
pub fn corrected(view: &View<'_>, generation: &Generation, rows: &[&Correction]) -> Result<Vec<Id>> {
    let mut works = Vec::new();
    let mut affiliations = Vec::new();
    for &row in rows {
        use Correction::*;
        match row {
            Author { work, .. }
            | Signed { work, .. }
            | Cites { work, .. }
            | Preprint { subject: work, .. }
            | Erratum { subject: work, .. } => {
                works.push(view.ledger.merged(work.clone())?);
                works.extend(view.ledger.users(work)?);
            }
            Affiliation { .. } | Institution { .. } => affiliations.push(row.clone()),
            Same { .. } | Different { .. } | Duplicate { .. } | Rejected(_) => {}
        }
    }
    if !affiliations.is_empty() {
        let rows: Corrections = affiliations.into_iter().collect();
        for predicate in AFFILIATIONS {
            let objects = |index: &Index| {
                let is_caught = |cursor: &mut Cursor, id: TermId| {
                    let text = index.term(id, cursor)?;
                    rows.institutions(&term::text(&text)).first().map(|_| id)
                };
                let texts = objects_of(index, predicate).into_par_iter();
                texts.map_init(Cursor::default, is_caught).flatten().collect()
            };
            works.extend(works_pointing(view, generation, predicate, objects)?);
        }
    }
    Ok(works)
}

/// Each once.
pub fn objects_of(index: &Index, predicate: NamedNodeRef<'_>) -> Vec<TermId> {
    let mut objects = Vec::new();
    if let Some(predicate) = index.id(predicate.into()) {
        index.pairs(predicate, Direction::Backward).for_each(|object, _| objects.push(object));
    }
    objects
}

/// The works whose nodes have one of these objects, or may have had it before an edit.
fn works_pointing(
    view: &View<'_>,
    generation: &Generation,
    predicate: NamedNodeRef<'_>,
    objects: impl Fn(&Index) -> Vec<TermId>,
) -> Result<Vec<Id>> {
    let mut subjects = generation.read_index(|index| {
        let Some(predicate) = index.id(predicate.into()) else { return Vec::new() };
        let relation = index.pairs(predicate, Direction::Backward);
        let mut cursor = Cursor::default();
        let mut subjects = Vec::new();
        for object in objects(index) {
            subjects.extend(relation.values(object).iter().filter_map(|subject| index.term(subject, &mut cursor)));
        }
        subjects
    })?;
    view.ledger.for_each_edits(|subject, edits| {
        if edits.0.contains_key(predicate.as_str()) {
            subjects.push(subject.into());
        }
        Ok(())
    })?;
    let base = &view.settings.base;
    let mut works = Vec::new();
    for subject in subjects {
        let Term::NamedNode(node) = subject else { continue };
        let mut ids = owner_of_node(node.as_str(), base).into_iter().chain(Id::candidates(node.as_str(), base));
        works.extend(ids.find(|id| id.scheme().thing() == Thing::Work));
    }
    Ok(works)
}

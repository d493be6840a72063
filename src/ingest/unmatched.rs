//! Which corrections have, as yet, nothing to apply to.

use super::View;
use super::reach::objects_of;
use crate::identity::Correction;
use crate::index::{Cursor, Direction, Index};
use crate::mapping::signature_of;
use crate::model::Id;
use crate::store::Result;
use crate::vocab::{dblp, op, owl};
use oxigraph::model::{NamedNode, NamedNodeRef};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// The line of each such row, and what is absent. `view` and `index` have the rows applied.
pub fn unmatched(view: &View<'_>, index: &Index, rows: &[(u64, Correction)]) -> Result<Vec<(u64, String)>> {
    let backward =
        |predicate: NamedNodeRef<'_>| index.id(predicate.into()).map(|id| index.pairs(id, Direction::Backward));
    let is_mentioned = |id: &Id| -> Result<bool> {
        let iri = index.id(NamedNode::new_unchecked(id.iri(&view.settings.base)).as_ref().into());
        let is_alias = iri.zip(backward(owl::SAME_AS)).is_some_and(|(iri, same)| !same.values(iri).is_empty());
        Ok(is_alias || !view.ledger.tally(id)?.is_empty() || !view.ledger.partners(id)?.is_empty())
    };
    let caught = caught_affiliations(view, index);
    let absence = |(line, row): &(u64, Correction)| {
        let absence = match row {
            Correction::Same { subject, .. } | Correction::Different { subject, .. } => (!is_mentioned(subject)?)
                .then(|| format!("the store does not hold {}", subject.iri(&view.settings.base))),
            Correction::Author { work, position, .. } if has_signature(view, index, work, *position) => None,
            Correction::Author { work, position, .. } => {
                let (held, ..) = view.work(&view.ledger.alias(work)?.unwrap_or_else(|| work.clone()))?;
                let absence = if held.origins.is_empty() {
                    format!("the store does not hold the work {work}")
                } else {
                    format!("{work} has no author {position}")
                };
                (held.facts.authors.people.len() < *position as usize).then_some(absence)
            }
            Correction::Affiliation { text, .. } => {
                (!caught.contains(row)).then(|| format!("no affiliation contains {text:?}"))
            }
        };
        Ok(absence.map(|absence| (*line, absence)))
    };
    rows.par_iter().map(absence).filter_map(Result::transpose).collect()
}

/// Spares most rows the reading of their work's records.
fn has_signature(view: &View<'_>, index: &Index, work: &Id, position: u32) -> bool {
    let signature = signature_of(work, position, view.settings);
    let ids = index.id(dblp::SIGNATURE_CREATOR.into()).zip(index.id(signature.as_ref().into()));
    ids.is_some_and(|(creator, signature)| !index.pairs(creator, Direction::Forward).values(signature).is_empty())
}

/// The `affiliation` rows whose text is in some affiliation.
fn caught_affiliations<'a>(view: &'a View<'_>, index: &Index) -> BTreeSet<&'a Correction> {
    let rows = view.corrections.rows().iter();
    let rows: Vec<_> = rows.filter(|row| matches!(row, Correction::Affiliation { .. })).collect();
    if rows.is_empty() {
        return BTreeSet::new();
    }
    let catching = |cursor: &mut Cursor, id| {
        index.term(id, cursor).map(|text| view.corrections.rows_within(&crate::term::text(&text))).unwrap_or_default()
    };
    let texts = objects_of(index, op::AFFILIATION).into_par_iter();
    let positions: BTreeSet<_> = texts.map_init(Cursor::default, catching).flatten_iter().collect();
    positions.into_iter().map(|position| rows[position]).collect()
}

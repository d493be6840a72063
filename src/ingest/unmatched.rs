//! Which corrections have, as yet, nothing to apply to, and which affiliations a row applies to.

use super::View;
use super::reach::{AFFILIATIONS, objects_of};
use crate::identity::{Correction, Corrections};
use crate::index::{Cursor, Direction, Index};
use crate::mapping::signature_of;
use crate::model::text::fold;
use crate::model::{Id, Thing};
use crate::store::Result;
use crate::vocab::{dblp, owl};
use oxigraph::model::{NamedNode, NamedNodeRef};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The line of each such row, and what is absent. `view` and `index` have the rows applied.
pub fn unmatched(view: &View<'_>, index: &Index, rows: &[(u64, Correction)]) -> Result<Vec<(u64, String)>> {
    let caught = catches(index, rows);
    let absence = |(line, row): &(u64, Correction)| -> Result<Option<(u64, String)>> {
        Ok(absence_of(view, index, row, caught.contains_key(line))?.map(|absence| (*line, absence)))
    };
    rows.par_iter().map(absence).filter_map(Result::transpose).collect()
}

/// `has_caught` is whether the row applies to any affiliation.
fn absence_of(view: &View<'_>, index: &Index, row: &Correction, has_caught: bool) -> Result<Option<String>> {
    use Correction::*;
    Ok(match row {
        Same { subject, .. } | Different { subject, .. } if subject.scheme().thing() != Thing::Work => {
            (!is_mentioned(view, index, subject)?)
                .then(|| format!("the store does not hold {}", subject.iri(&view.settings.base)))
        }
        Author { work, position, .. } | Signed { work, position, .. }
            if has_signature(view, index, work, *position) =>
        {
            None
        }
        Affiliation { .. } | Institution { .. } if has_caught => None,
        Affiliation { text, .. } => Some(format!("no affiliation contains {text:?}")),
        Institution { text, .. } => Some(format!("no affiliation is {text:?}")),
        Rejected(_) => None,
        _ => absence_in_work(view, row)?,
    })
}

fn is_mentioned(view: &View<'_>, index: &Index, id: &Id) -> Result<bool> {
    let same = index.id(owl::SAME_AS.into()).map(|id| index.pairs(id, Direction::Backward));
    let iri = index.id(NamedNode::new_unchecked(id.iri(&view.settings.base)).as_ref().into());
    let is_alias = iri.zip(same).is_some_and(|(iri, same)| !same.values(iri).is_empty());
    Ok(is_alias || !view.ledger.tally(id)?.is_empty() || !view.ledger.partners(id)?.is_empty())
}

fn absence_in_work(view: &View<'_>, row: &Correction) -> Result<Option<String>> {
    let Some(subject) = row.subject() else { return Ok(None) };
    let id = view.ledger.work_of(subject)?;
    if !view.ledger.has_members(&id)? {
        return Ok(Some(format!("the store does not hold the work {subject}")));
    }
    Ok(match row {
        Correction::Author { position, .. } | Correction::Signed { position, .. } => {
            (view.work(&id)?.facts.authors.people.len() < *position as usize)
                .then(|| format!("{subject} has no author {position}"))
        }
        Correction::Cites { text, .. } => {
            let references = view.work(&id)?.facts.references;
            let wanted = fold(text);
            let mut texts = references.iter().filter_map(|reference| reference.text.as_ref());
            (!texts.any(|own| own == text || fold(own) == wanted)).then(|| format!("{subject} has no such reference"))
        }
        Correction::Different { object, .. } => {
            (view.ledger.work_of(object)? == id).then(|| format!("the records give {subject} and {object} to one work"))
        }
        _ => None,
    })
}

/// Spares most rows the reading of their work's records.
fn has_signature(view: &View<'_>, index: &Index, work: &Id, position: u32) -> bool {
    let signature = signature_of(work, position, view.settings);
    let ids = index.id(dblp::SIGNATURE_CREATOR.into()).zip(index.id(signature.as_ref().into()));
    ids.is_some_and(|(creator, signature)| !index.pairs(creator, Direction::Forward).values(signature).is_empty())
}

/// An affiliation that a row applies to.
pub struct CaughtText {
    pub text: String,
    pub signatures: usize,
}

/// What the `affiliation` and `institution` rows catch, by their lines. One that catches nothing is left out.
pub fn catches(index: &Index, rows: &[(u64, Correction)]) -> BTreeMap<u64, Vec<CaughtText>> {
    let mut partial = BTreeMap::<&Correction, Vec<u64>>::new();
    let mut whole = FxHashMap::<String, Vec<u64>>::default();
    for (line, row) in rows {
        match row {
            Correction::Affiliation { .. } => partial.entry(row).or_default().push(*line),
            Correction::Institution { text, .. } => whole.entry(fold(text)).or_default().push(*line),
            _ => {}
        }
    }
    if partial.is_empty() && whole.is_empty() {
        return BTreeMap::new();
    }
    let searched: Corrections = partial.keys().map(|row| (*row).clone()).collect();
    let partial: Vec<_> = partial.into_values().collect();
    let mut caught = BTreeMap::<u64, Vec<CaughtText>>::new();
    let catching = |predicate: NamedNodeRef<'_>, cursor: &mut Cursor, id| {
        let text = crate::term::text(&index.term(id, cursor)?).into_owned();
        let mut lines: Vec<_> = searched.rows_within(&text).into_iter().flat_map(|row| partial[row].clone()).collect();
        lines.extend(whole.get(&fold(&text)).into_iter().flatten());
        let signatures = index.pairs(index.id(predicate.into())?, Direction::Backward).values(id).len();
        (!lines.is_empty()).then_some((lines, CaughtText { text, signatures }))
    };
    for predicate in AFFILIATIONS {
        let texts = objects_of(index, predicate).into_par_iter();
        let found: Vec<_> =
            texts.map_init(Cursor::default, |cursor, id| catching(predicate, cursor, id)).flatten().collect();
        for (lines, CaughtText { text, signatures }) in found {
            for line in lines {
                caught.entry(line).or_default().push(CaughtText { text: text.clone(), signatures });
            }
        }
    }
    caught
}

//! Which corrections have, as yet, nothing to apply to.

use super::View;
use crate::identity::Correction;
use crate::index::{Cursor, Direction, Index};
use crate::model::Id;
use crate::model::text::fold;
use crate::store::Result;
use crate::vocab::{op, owl};
use oxigraph::model::{NamedNode, NamedNodeRef};
use std::cell::LazyCell;

/// The line of each such row, and what is absent. `view` and `index` have the rows applied.
pub fn unmatched(view: &View<'_>, index: &Index, rows: &[(u64, Correction)]) -> Result<Vec<(u64, String)>> {
    let backward =
        |predicate: NamedNodeRef<'_>| index.id(predicate.into()).map(|id| index.pairs(id, Direction::Backward));
    let is_mentioned = |id: &Id| -> Result<bool> {
        let iri = index.id(NamedNode::new_unchecked(id.iri(&view.settings.base)).as_ref().into());
        let is_alias = iri.zip(backward(owl::SAME_AS)).is_some_and(|(iri, same)| !same.values(iri).is_empty());
        Ok(is_alias || !view.ledger.tally(id)?.is_empty() || !view.ledger.partners(id)?.is_empty())
    };
    let affiliations = LazyCell::new(|| {
        let (mut texts, mut cursor) = (String::new(), Cursor::default());
        let mut add = |id| {
            texts.extend(index.term(id, &mut cursor).map(|text| format!(" {} \n", fold(&crate::term::text(&text)))))
        };
        backward(op::AFFILIATION).into_iter().for_each(|relation| relation.for_each(|id, _| add(id)));
        texts
    });
    let mut found = Vec::new();
    for (line, row) in rows {
        let absence = match row {
            Correction::Same { subject, .. } | Correction::Different { subject, .. } => (!is_mentioned(subject)?)
                .then(|| format!("the store does not hold {}", subject.iri(&view.settings.base))),
            Correction::Author { work, position, .. } => {
                let (held, ..) = view.work(&view.ledger.alias(work)?.unwrap_or_else(|| work.clone()))?;
                let absence = if held.origins.is_empty() {
                    format!("the store does not hold the work {work}")
                } else {
                    format!("{work} has no author {position}")
                };
                (held.facts.authors.people.len() < *position as usize).then_some(absence)
            }
            Correction::Affiliation { text, .. } => (!affiliations.contains(&format!(" {} ", fold(text))))
                .then(|| format!("no affiliation contains {text:?}")),
        };
        found.extend(absence.map(|absence| (*line, absence)));
    }
    Ok(found)
}

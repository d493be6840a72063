//! Numbers that sort as a column's terms do. Most ids are in that order already, and are not decoded.

use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND, is_inline};
use crate::sparql::order::Rank;
use crate::term;
use rustc_hash::FxHashMap;

/// Above the rank of any IRI or string.
const OTHER_LITERALS: u64 = 1 << 63;

/// Equal values get equal ranks.
pub fn ranks(terms: &Terms, column: &[TermId]) -> Vec<u64> {
    let text_end = terms.index.kind_start(term::TAGGED);
    if column.iter().fold(true, |in_order, &id| in_order & ((id < text_end) | is_inline(id))) {
        return column.iter().map(|&id| id.into()).collect();
    }
    let mut special = FxHashMap::default();
    for &id in column {
        if id >= text_end && !is_inline(id) {
            special.insert(id, 0);
        }
    }
    let (texts, mut others): (Vec<TermId>, Vec<TermId>) =
        special.keys().partition(|&&id| terms.kind(id) <= term::STRING);
    let has_sorted_texts = column.iter().any(|&id| id != UNBOUND && id < text_end);
    special.extend(ranks_of_texts(terms, texts, has_sorted_texts));

    let integers_are_alone = others.is_empty();
    if !integers_are_alone {
        others.extend(column.iter().filter(|&&id| is_inline(id) && special.insert(id, 0).is_none()));
    }
    special.extend(ranks_of_values(terms, others));

    let rank = |&id: &TermId| {
        if id < text_end || (is_inline(id) && integers_are_alone) { u64::from(id) << 32 } else { special[&id] }
    };
    column.iter().map(rank).collect()
}

/// A text that the index's base lacks goes just before the first one there that follows it.
fn ranks_of_texts(terms: &Terms, ids: Vec<TermId>, among_sorted_texts: bool) -> Vec<(TermId, u64)> {
    let mut cursor = Cursor::default();
    let mut texts: Vec<_> = ids.into_iter().map(|id| (terms.bytes(id, &mut cursor).to_vec(), id)).collect();
    texts.sort_unstable();
    let mut ranks = Vec::new();
    for (rank, (bytes, id)) in (1..).zip(texts) {
        let next = if among_sorted_texts { terms.index.search(&bytes).unwrap_or_else(|next| next) } else { 1 };
        ranks.push((id, (u64::from(next - 1) << 32) + rank));
    }
    ranks
}

fn ranks_of_values(terms: &Terms, ids: Vec<TermId>) -> Vec<(TermId, u64)> {
    let mut cursor = Cursor::default();
    let decode = |id| Some((id, Rank::of(&terms.term(id, &mut cursor)?.into())));
    let mut values: Vec<_> = ids.into_iter().filter_map(decode).collect();
    values.sort_unstable_by(|a, b| a.1.compare(&b.1));
    let mut ranks = Vec::new();
    for (rank, equals) in (OTHER_LITERALS..).zip(values.chunk_by(|a, b| a.1.compare(&b.1).is_eq())) {
        ranks.extend(equals.iter().map(|(id, _)| (*id, rank)));
    }
    ranks
}

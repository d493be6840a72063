//! Numbers that sort as a column's terms do. Most ids are in that order already, and are not decoded.

use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND, is_inline};
use crate::sparql::order;
use crate::term;
use rustc_hash::FxHashMap;
use spareval::ExpressionTerm;

/// Above the rank of any IRI or string.
const OTHER_LITERALS: u64 = 1 << 63;

/// Equal values get equal ranks. Also tells whether the column has literals of several kinds.
pub fn ranks(terms: &Terms, column: &[TermId]) -> (Vec<u64>, bool) {
    let (first_string, text_end) = (terms.index.kind_start(term::STRING), terms.index.kind_start(term::TAGGED));
    let (mut has_integers, mut has_strings, mut special) = (false, false, FxHashMap::default());
    for &id in column {
        has_integers |= is_inline(id);
        has_strings |= (first_string..text_end).contains(&id);
        if id >= text_end && !is_inline(id) {
            special.insert(id, 0);
        }
    }
    let (texts, mut others): (Vec<TermId>, Vec<TermId>) =
        special.keys().partition(|&&id| terms.kind(id) <= term::STRING);
    has_strings |= texts.iter().any(|&id| terms.kind(id) == term::STRING);
    let mut cursor = Cursor::default();

    // A text that the base lacks goes just before the first one there that follows it.
    let is_among_base = column.iter().any(|&id| id != UNBOUND && id < text_end);
    let mut texts: Vec<_> = texts.into_iter().map(|id| (terms.bytes(id, &mut cursor).to_vec(), id)).collect();
    texts.sort_unstable();
    for (rank, (bytes, id)) in (1..).zip(texts) {
        let next = if is_among_base { terms.index.search(&bytes).unwrap_or_else(|next| next) } else { 1 };
        special.insert(id, (u64::from(next - 1) << 32) + rank);
    }

    let ranks_integers = has_integers && !others.is_empty();
    if ranks_integers {
        others.extend(column.iter().filter(|&&id| is_inline(id) && special.insert(id, 0).is_none()));
    }
    let decode = |id| terms.term(id, &mut cursor).map(ExpressionTerm::from).map(|term| (order::kind(&term), term, id));
    let mut others: Vec<_> = others.into_iter().filter_map(decode).collect();
    let compare = |a: &(String, ExpressionTerm, TermId), b: &(String, ExpressionTerm, TermId)| {
        a.0.cmp(&b.0).then_with(|| order::compare(&a.1, &b.1))
    };
    others.sort_unstable_by(compare);
    for (rank, equals) in (OTHER_LITERALS..).zip(others.chunk_by(|a, b| compare(a, b).is_eq())) {
        special.extend(equals.iter().map(|(.., id)| (*id, rank)));
    }

    let kinds = others.chunk_by(|a, b| a.0 == b.0).count().max(has_integers.into()) + usize::from(has_strings);
    let rank = |&id: &TermId| {
        if id < text_end || (is_inline(id) && !ranks_integers) { u64::from(id) << 32 } else { special[&id] }
    };
    (column.iter().map(rank).collect(), kinds > 1)
}

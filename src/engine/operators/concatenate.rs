//! GROUP_CONCAT, on the terms' bytes.

use super::aggregate::Members;
use crate::engine::stretches::{in_stretches, joined};
use crate::engine::table::Column;
use crate::engine::terms::{Found, Terms};
use crate::index::{Cursor, TermId, UNBOUND};
use crate::term;

pub fn concatenations(terms: &mut Terms, members: Members<'_>, values: &[TermId], separator: &str) -> Column {
    let mut ends = members.fold(0, |size, _| *size += 1);
    let mut listed = 0;
    ends.iter_mut().for_each(|end| listed += std::mem::replace(end, listed));
    let mut by_group = vec![UNBOUND; values.len()];
    for (row, &id) in values.iter().enumerate() {
        let end = &mut ends[members.of_row.map_or(0, |groups| groups[row] as usize)];
        by_group[*end] = id;
        *end += 1;
    }
    let found = in_stretches(ends.len(), 1024, |groups| {
        let (mut cursor, start) = (Cursor::default(), |group: usize| group.checked_sub(1).map_or(0, |at| ends[at]));
        groups.map(|group| concatenation(terms, &by_group[start(group)..ends[group]], separator, &mut cursor)).collect()
    });
    joined(found).into_iter().map(|found| terms.number(found)).collect()
}

/// It has a language if all its parts have the same. A part that is no string leaves it unbound.
fn concatenation(terms: &Terms, parts: &[TermId], separator: &str, cursor: &mut Cursor) -> Found {
    if !parts.iter().all(|&id| id != UNBOUND && [term::STRING, term::TAGGED].contains(&terms.kind(id))) {
        return Found::Id(UNBOUND);
    }
    if let [only] = parts {
        return Found::Id(*only);
    }
    let (mut head, mut text) = (vec![term::STRING], Vec::new());
    for (position, &id) in parts.iter().enumerate() {
        let (own_head, value) = term::split_value(terms.bytes(id, cursor));
        if position == 0 {
            head = own_head.to_vec();
        } else {
            text.extend_from_slice(separator.as_bytes());
            if head != own_head {
                head.splice(.., [term::STRING]);
            }
        }
        text.extend_from_slice(value);
    }
    terms.find_bytes([head, text].concat())
}

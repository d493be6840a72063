//! GROUP_CONCAT, on the terms' bytes. It joins the texts of literals and IRIs into a plain string.

use super::aggregate::Members;
use crate::engine::stretches::{in_stretches, joined};
use crate::engine::table::Column;
use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND, integer_of};
use crate::term;

pub fn concatenations(terms: &Terms, Members { partition, values, .. }: Members<'_>, separator: &str) -> Column {
    let strings = terms.index.kind_start(term::STRING)..terms.index.kind_start(term::TAGGED);
    if partition.groups == partition.rows && values.iter().all(|id| strings.contains(id)) {
        return partition.fold(UNBOUND, |only, row| *only = values[row]);
    }
    let starts = starts_of_groups(&partition.sizes(None));
    let mut next_free = starts.clone();
    let mut by_group = vec![UNBOUND; values.len()];
    for (row, &id) in values.iter().enumerate() {
        let group = partition.of_row.map_or(0, |groups| groups[row] as usize);
        by_group[next_free[group]] = id;
        next_free[group] += 1;
    }
    joined(in_stretches(partition.groups, 1024, |groups| {
        let mut cursor = Cursor::default();
        let id =
            |group: usize| concatenation(terms, &by_group[starts[group]..starts[group + 1]], separator, &mut cursor);
        groups.map(id).map(|id| id.unwrap_or(UNBOUND)).collect()
    }))
}

/// Where each starts if they follow one another, and where the last one ends.
fn starts_of_groups(sizes: &[u64]) -> Vec<usize> {
    let mut starts = vec![0];
    let mut end = 0;
    for &size in sizes {
        end += size as usize;
        starts.push(end);
    }
    starts
}

/// `None` if a part has no text.
fn concatenation(terms: &Terms, parts: &[TermId], separator: &str, cursor: &mut Cursor) -> Option<TermId> {
    if parts.contains(&UNBOUND) {
        return None;
    }
    if let [only] = *parts
        && terms.kind(only) == term::STRING
    {
        return Some(only);
    }
    let mut bytes = vec![term::STRING];
    for (position, &id) in parts.iter().enumerate() {
        if position > 0 {
            bytes.extend_from_slice(separator.as_bytes());
        }
        match integer_of(id) {
            Some(integer) => bytes.extend_from_slice(integer.to_string().as_bytes()),
            None => bytes.extend_from_slice(term::text_of_encoded(terms.bytes(id, cursor))?),
        }
    }
    Some(terms.intern_bytes(bytes))
}

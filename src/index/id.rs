//! Terms as numbers. 0 is no term, the dictionary's come next, and the upper half holds integers.

use crate::vocab::xsd;
use oxigraph::model::TermRef;
use std::ops::RangeInclusive;

pub type TermId = u32;

pub const UNBOUND: TermId = 0;
pub const ALL_IDS: RangeInclusive<TermId> = 1..=TermId::MAX;
pub const FIRST_INLINE: TermId = 1 << 31;
const ZERO: i64 = 3 << 30;

pub fn is_inline(id: TermId) -> bool {
    id >= FIRST_INLINE
}

/// The id of an integer within ±2^30. These ids are in the order of their values.
pub fn inline_integer(value: i64) -> Option<TermId> {
    TermId::try_from(value.checked_add(ZERO)?).ok().filter(|&id| is_inline(id))
}

pub fn integer_of(id: TermId) -> Option<i64> {
    is_inline(id).then(|| i64::from(id) - ZERO)
}

pub fn inline(term: TermRef<'_>) -> Option<TermId> {
    match term {
        TermRef::Literal(literal) if literal.datatype() == xsd::INTEGER => {
            inline_integer(literal.value().parse().ok()?)
        }
        _ => None,
    }
}

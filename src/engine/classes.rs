//! Numbering the different rows of some columns, which grouping, DISTINCT and expressions all need.

use super::stretches::{PARALLEL_ROWS, in_stretches, positions};
use crate::index::{TermId, UNBOUND, is_inline};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;
/// Many keys are hashed in this many parts, each on one core and small enough for its cache.
const PARTS: usize = 128;

pub struct Classes {
    /// For each row.
    pub of_row: Vec<u32>,
    /// For each class, its first row.
    pub firsts: Vec<u32>,
}

/// Things of one kind have neighbouring ids, so a plain array usually serves as their table.
#[derive(Clone, Copy)]
struct Neighbourhood {
    least: TermId,
    len: usize,
}

impl Neighbourhood {
    /// That of the column's integers or of its other terms, whichever its middle has. Empty if it is too sparse.
    fn of(column: &[TermId], most_for_each_row: usize) -> Self {
        let integers = column.get(column.len() / 2).is_some_and(|&id| is_inline(id));
        let (least, greatest) = column.iter().fold((TermId::MAX, 0), |(least, greatest), &id| {
            let counts = id != UNBOUND && is_inline(id) == integers;
            (least.min(if counts { id } else { TermId::MAX }), greatest.max(if counts { id } else { 0 }))
        });
        let len = greatest.checked_sub(least).map_or(0, |extent| extent as usize + 1);
        Self { least, len: if len <= column.len() * most_for_each_row { len } else { 0 } }
    }

    #[inline]
    fn place(self, id: TermId) -> Option<usize> {
        Some(id.wrapping_sub(self.least) as usize).filter(|&place| place < self.len)
    }
}

/// The first row of each class, in the order of the rows.
pub fn first_rows(columns: &[&[TermId]], len: usize) -> Vec<u32> {
    let [column] = columns else { return Classes::of(columns, len).first_rows() };
    let near = Neighbourhood::of(column, 512);
    let (mut bits, mut others) = (vec![0_u64; near.len.div_ceil(64)], rustc_hash::FxHashSet::default());
    let (mut rows, mut count) = (vec![0; len], 0);
    for (row, &id) in column.iter().enumerate() {
        rows[count] = row as u32;
        count += usize::from(match near.place(id) {
            Some(place) => {
                let (word, bit) = (&mut bits[place / 64], 1 << (place % 64));
                std::mem::replace(word, *word | bit) & bit == 0
            }
            None => others.insert(id),
        });
    }
    rows.truncate(count);
    rows
}

impl Classes {
    pub fn of(columns: &[&[TermId]], len: usize) -> Self {
        let Some((first, rest)) = columns.split_first() else {
            return Self { of_row: vec![0; len], firsts: if len > 0 { vec![0] } else { Vec::new() } };
        };
        rest.iter().fold(Self::of_column(first), |classes, column| classes.split_by(column))
    }

    fn of_column(column: &[TermId]) -> Self {
        let mut firsts = Vec::new();
        let mut class_in = |slot: &mut u32, row: usize| {
            if *slot == NONE {
                *slot = firsts.len() as u32;
                firsts.push(row as u32);
            }
            *slot
        };
        let is_sorted = column.is_sorted();
        let near = Neighbourhood::of(if is_sorted { &[] } else { column }, 16);
        let (mut slots, mut others, mut last) = (vec![NONE; near.len], FxHashMap::default(), None);
        let class = |(row, &id): (usize, &TermId)| match (near.place(id), last) {
            (Some(place), _) => class_in(&mut slots[place], row),
            (None, Some((known, class))) if known == id => class,
            (None, _) if is_sorted => last.insert((id, class_in(&mut { NONE }, row))).1,
            (None, _) => last.insert((id, class_in(others.entry(id).or_insert(NONE), row))).1,
        };
        Self { of_row: column.iter().enumerate().map(class).collect(), firsts }
    }

    /// A further column often follows from those before, as a name does from its person; that costs no hashing.
    fn split_by(mut self, column: &[TermId]) -> Self {
        let len = column.len();
        if self.firsts.len() == len {
            return self;
        }
        let usual: Vec<_> = self.firsts.iter().map(|&row| column[row as usize]).collect();
        let parts = if len < PARALLEL_ROWS { 1 } else { PARTS };
        let dealt = in_stretches(len, PARALLEL_ROWS, |rows| {
            let mut dealt = vec![Vec::new(); parts];
            for row in rows.filter(|&row| usual[self.of_row[row] as usize] != column[row]) {
                let key = [self.of_row[row], column[row]];
                dealt[(key[0] ^ key[1]) as usize & (parts - 1)].push((key, row as u32));
            }
            dealt
        });
        let number = |part: usize| numbered(dealt.iter().flat_map(|dealt| &dealt[part]));
        let found: Vec<_> = if parts > 1 { (0..parts).into_par_iter().map(number).collect() } else { vec![number(0)] };
        for (part, Self { of_row, firsts }) in found.into_iter().enumerate() {
            let rows = dealt.iter().flat_map(|dealt| &dealt[part]).map(|&(_, row)| row as usize);
            rows.zip(of_row).for_each(|(row, class)| self.of_row[row] = self.firsts.len() as u32 + class);
            self.firsts.extend(firsts);
        }
        self
    }

    /// The same classes, numbered in the order of their ids in `column`.
    pub fn sorted_by(mut self, column: &[TermId]) -> Self {
        let mut order: Vec<u64> =
            (0..).zip(&self.firsts).map(|(class, &row)| u64::from(column[row as usize]) << 32 | class).collect();
        order.sort_unstable();
        let mut renumbered = vec![0; order.len()];
        (0..).zip(&order).for_each(|(new, &old)| renumbered[old as u32 as usize] = new);
        self.of_row.iter_mut().for_each(|class| *class = renumbered[*class as usize]);
        Self { firsts: order.iter().map(|&old| self.firsts[old as u32 as usize]).collect(), ..self }
    }

    fn first_rows(self) -> Vec<u32> {
        if self.firsts.is_sorted() {
            return self.firsts;
        }
        positions(self.of_row.len(), |row| self.firsts[self.of_row[row] as usize] as usize == row)
    }
}

/// The classes of some keys, each of which comes with its row.
fn numbered<'k>(keys: impl Iterator<Item = &'k ([u32; 2], u32)> + Clone) -> Classes {
    let mut known = FxHashMap::with_capacity_and_hasher(keys.clone().count().min(PARALLEL_ROWS), Default::default());
    let mut firsts = Vec::new();
    let class = |&([high, low], row): &([u32; 2], u32)| {
        *known.entry(u64::from(high) << 32 | u64::from(low)).or_insert_with(|| {
            firsts.push(row);
            firsts.len() as u32 - 1
        })
    };
    Classes { of_row: keys.map(class).collect(), firsts }
}

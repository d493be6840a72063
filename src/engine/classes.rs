//! Numbering the different rows of some columns, which grouping, DISTINCT and expressions all need.

use super::stretches::{PARALLEL_ROWS, in_stretches, positions};
use crate::index::{TermId, UNBOUND, is_inline};
use rustc_hash::{FxHashMap, FxHashSet};

const NONE: u32 = u32::MAX;
/// Many keys are hashed in parts of about this size, each on one core and small enough for its cache.
const PART_ROWS: usize = 1 << 14;
const MOST_PARTS: usize = 512;

#[derive(Default)]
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
        let mut least = TermId::MAX;
        let mut greatest = 0;
        for &id in column {
            let counts = id != UNBOUND && is_inline(id) == integers;
            least = least.min(if counts { id } else { TermId::MAX });
            greatest = greatest.max(if counts { id } else { 0 });
        }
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
    let mut seen_near = vec![0_u64; near.len.div_ceil(64)];
    let mut seen_elsewhere = FxHashSet::default();
    let mut rows = vec![0; len];
    let mut count = 0;
    for (row, &id) in column.iter().enumerate() {
        let is_new = match near.place(id) {
            Some(place) => {
                let before = seen_near[place / 64];
                seen_near[place / 64] |= 1 << (place % 64);
                seen_near[place / 64] != before
            }
            None => seen_elsewhere.insert(id),
        };
        rows[count] = row as u32;
        count += usize::from(is_new);
    }
    rows.truncate(count);
    rows
}

/// A row that differs from the first of its class in a further column.
#[derive(Clone, Copy)]
struct Deviant {
    class: u32,
    id: TermId,
    row: u32,
}

impl Classes {
    pub fn of(columns: &[&[TermId]], len: usize) -> Self {
        let Some((first, rest)) = columns.split_first() else {
            return Self { of_row: vec![0; len], firsts: if len > 0 { vec![0] } else { Vec::new() } };
        };
        let mut classes = if first.is_sorted() { Self::of_runs(first) } else { Self::of_column(first) };
        for column in rest {
            classes.split_by(column);
        }
        classes
    }

    fn of_runs(column: &[TermId]) -> Self {
        if column.is_sorted_by(|a, b| a < b) {
            let rows: Vec<_> = (0..column.len() as u32).collect();
            return Self { of_row: rows.clone(), firsts: rows };
        }
        let firsts = positions(column.len(), |row| row == 0 || column[row] != column[row - 1]);
        let mut class = 0;
        let class_of = |row: usize| {
            class += u32::from(row > 0 && column[row] != column[row - 1]);
            class
        };
        Self { of_row: (0..column.len()).map(class_of).collect(), firsts }
    }

    fn of_column(column: &[TermId]) -> Self {
        let near = Neighbourhood::of(column, 16);
        let mut classes_near = vec![NONE; near.len];
        let mut classes_elsewhere = FxHashMap::default();
        let mut firsts = Vec::new();
        let mut of_row = vec![0; column.len()];
        for (row, &id) in column.iter().enumerate() {
            let class = match near.place(id) {
                Some(place) => &mut classes_near[place],
                None if row > 0 && column[row - 1] == id => {
                    of_row[row] = of_row[row - 1];
                    continue;
                }
                None => classes_elsewhere.entry(id).or_insert(NONE),
            };
            if *class == NONE {
                *class = firsts.len() as u32;
                firsts.push(row as u32);
            }
            of_row[row] = *class;
        }
        Self { of_row, firsts }
    }

    /// A further column often follows from those before, as a name does from its person; that costs no hashing.
    fn split_by(&mut self, column: &[TermId]) {
        let len = column.len();
        if self.firsts.len() == len {
            return;
        }
        let usual: Vec<_> = self.firsts.iter().map(|&row| column[row as usize]).collect();
        let parts = if len <= PARALLEL_ROWS { 1 } else { (len / PART_ROWS).next_power_of_two().min(MOST_PARTS) };
        let dealt = in_stretches(len, PARALLEL_ROWS, |rows| {
            let mut dealt = vec![Vec::new(); parts];
            for row in rows {
                let deviant = Deviant { class: self.of_row[row], id: column[row], row: row as u32 };
                if deviant.id != usual[deviant.class as usize] {
                    dealt[(deviant.class ^ deviant.id) as usize & (parts - 1)].push(deviant);
                }
            }
            dealt
        });
        let deviants = |part: usize| dealt.iter().flat_map(move |dealt| &dealt[part]);
        let numbered =
            in_stretches(parts, 1, |parts| parts.map(|part| Self::of_deviants(deviants(part))).collect::<Vec<_>>());
        for (part, new) in numbered.into_iter().flatten().enumerate() {
            for (deviant, class) in deviants(part).zip(new.of_row) {
                self.of_row[deviant.row as usize] = self.firsts.len() as u32 + class;
            }
            self.firsts.extend(new.firsts);
        }
    }

    fn of_deviants<'d>(deviants: impl Iterator<Item = &'d Deviant> + Clone) -> Self {
        let count = deviants.clone().count();
        let mut known = FxHashMap::with_capacity_and_hasher(count.min(PART_ROWS * 4), Default::default());
        let mut classes = Self { of_row: Vec::with_capacity(count), firsts: Vec::new() };
        for deviant in deviants {
            let class = known.entry(u64::from(deviant.class) << 32 | u64::from(deviant.id)).or_insert_with(|| {
                classes.firsts.push(deviant.row);
                classes.firsts.len() as u32 - 1
            });
            classes.of_row.push(*class);
        }
        classes
    }

    /// The same classes, numbered in the order of what `key` makes of their first rows.
    pub fn sorted_by(mut self, key: impl Fn(u32) -> u32) -> Self {
        // With the class in its lower half, a key sorts as one number.
        let mut order: Vec<u64> =
            (0..).zip(&self.firsts).map(|(class, &row)| u64::from(key(row)) << 32 | class).collect();
        if order.is_sorted() {
            return self;
        }
        order.sort_unstable();
        let mut renumbered = vec![0; order.len()];
        let mut firsts = Vec::with_capacity(order.len());
        for entry in order {
            let class = entry as u32 as usize;
            renumbered[class] = firsts.len() as u32;
            firsts.push(self.firsts[class]);
        }
        for class in &mut self.of_row {
            *class = renumbered[*class as usize];
        }
        Self { firsts, ..self }
    }

    fn first_rows(self) -> Vec<u32> {
        if self.firsts.is_sorted() {
            return self.firsts;
        }
        let mut is_first = vec![false; self.of_row.len()];
        for &row in &self.firsts {
            is_first[row as usize] = true;
        }
        positions(is_first.len(), |row| is_first[row])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_share_a_class_exactly_if_they_are_equal() {
        let mut random = fastrand::Rng::with_seed(1);
        // Dense, sparse and inline ids, in tables on both sides of the size at which threads share them.
        for (len, spread) in [(0, 1), (1, 1), (500, 1), (500, 9_000_000), (PARALLEL_ROWS * 3, 7)] {
            let mut columns =
                [(); 3].map(|()| (0..len).map(|_| random.u32(..40).wrapping_mul(spread * 11)).collect::<Vec<_>>());
            for width in [1, 2, 3, 1] {
                let some: Vec<&[TermId]> = columns[..width].iter().map(Vec::as_slice).collect();
                let mut first_of = FxHashMap::default();
                let mut first = |row: usize| {
                    *first_of.entry(some.iter().map(|ids| ids[row]).collect::<Vec<_>>()).or_insert(row as u32)
                };
                let mut expected: Vec<u32> = (0..len).map(&mut first).collect();
                let classes = Classes::of(&some, len).sorted_by(|row| !row);
                assert_eq!(
                    classes.of_row.iter().map(|&class| classes.firsts[class as usize]).collect::<Vec<_>>(),
                    expected
                );
                expected.sort_unstable();
                expected.dedup();
                assert_eq!(first_rows(&some, len), expected);
                if width == 3 {
                    columns[0].sort_unstable();
                }
            }
        }
    }
}

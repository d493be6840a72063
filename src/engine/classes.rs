//! Numbering the different rows of some columns, which grouping, DISTINCT and expressions all need.

use super::table::positions;
use crate::index::TermId;
use rustc_hash::FxHashMap;

const NONE: u32 = u32::MAX;

pub struct Classes {
    /// For each row.
    pub of_row: Vec<u32>,
    /// For each class, its first row.
    pub firsts: Vec<u32>,
}

impl Classes {
    pub fn of(columns: &[impl AsRef<[TermId]>], len: usize) -> Self {
        let Some((first, rest)) = columns.split_first() else {
            return Self { of_row: vec![0; len], firsts: if len > 0 { vec![0] } else { Vec::new() } };
        };
        rest.iter().fold(Self::of_column(first.as_ref()), |classes, column| classes.split_by(column.as_ref()))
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
        let (least, greatest) =
            column.iter().fold((TermId::MAX, 0), |(least, greatest), &id| (least.min(id), greatest.max(id)));
        let extent = greatest.saturating_sub(least) as usize;
        // Things of one kind have neighbouring ids, so a plain array usually serves as the table.
        let of_row = if extent <= column.len() * 16 {
            let mut slots = vec![NONE; extent + 1];
            column.iter().enumerate().map(|(row, id)| class_in(&mut slots[(id - least) as usize], row)).collect()
        } else {
            let (mut slots, mut last) = (FxHashMap::default(), None);
            let mut class = |row, id| match last {
                Some((known, class)) if known == id => class,
                _ => last.insert((id, class_in(slots.entry(id).or_insert(NONE), row))).1,
            };
            column.iter().enumerate().map(|(row, &id)| class(row, id)).collect()
        };
        Self { of_row, firsts }
    }

    /// A further column often follows from those before, as a name does from its person; that costs no hashing.
    fn split_by(mut self, column: &[TermId]) -> Self {
        let mut others = FxHashMap::default();
        for (row, (class, &id)) in self.of_row.iter_mut().zip(column).enumerate() {
            if column[self.firsts[*class as usize] as usize] != id {
                *class = *others.entry(u64::from(*class) << 32 | u64::from(id)).or_insert_with(|| {
                    self.firsts.push(row as u32);
                    self.firsts.len() as u32 - 1
                });
            }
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

    /// The first row of each class, in the order of the rows.
    pub fn first_rows(self) -> Vec<u32> {
        if self.firsts.is_sorted() {
            return self.firsts;
        }
        positions(self.of_row.len(), |row| self.firsts[self.of_row[row] as usize] as usize == row)
    }
}

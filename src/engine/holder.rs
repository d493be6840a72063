//! Where rows end up that a step needs all of.

use super::Flow;
use super::table::IdTable;

/// Each thread fills a holder of its own, and these are then put together in the order of their rows.
pub trait Holder: Send + Sync + Sized {
    /// Another of its kind, without rows.
    fn empty(&self) -> Self;
    fn add(&mut self, table: IdTable) -> Flow;
    fn absorb(&mut self, later: Self) -> Flow;
}

/// Batches, as they came.
#[derive(Default)]
pub struct Pile {
    pub tables: Vec<IdTable>,
    pub rows: usize,
    /// Its ids, with one more for each row.
    pub cells: usize,
}

impl Pile {
    pub fn push(&mut self, table: IdTable) {
        self.rows = self.rows.saturating_add(table.len());
        self.cells = self.cells.saturating_add(table.cells());
        self.tables.push(table);
    }

    pub fn append(&mut self, later: Self) {
        for table in later.tables {
            self.push(table);
        }
    }

    /// All its rows, which it then no longer has.
    pub fn take(&mut self) -> IdTable {
        IdTable::concat(std::mem::take(self).tables)
    }
}

impl Holder for Pile {
    fn empty(&self) -> Self {
        Self::default()
    }

    fn add(&mut self, table: IdTable) -> Flow {
        self.push(table);
        Ok(())
    }

    fn absorb(&mut self, later: Self) -> Flow {
        self.append(later);
        Ok(())
    }
}

/// Rows of which `condense` drops those that cannot matter. It runs each time that they have grown fourfold.
pub struct Condenser<'c> {
    pile: Pile,
    condense: &'c (dyn Fn(IdTable) -> IdTable + Sync),
    least_rows: usize,
    due_at: usize,
}

impl<'c> Condenser<'c> {
    pub fn new(least_rows: usize, condense: &'c (dyn Fn(IdTable) -> IdTable + Sync)) -> Self {
        Self { pile: Pile::default(), condense, least_rows, due_at: least_rows }
    }

    /// How many rows were left, if nothing has been added since it last condensed.
    pub fn condensed_rows(&self) -> Option<usize> {
        (self.pile.tables.len() == 1 && self.due_at > self.least_rows).then_some(self.pile.rows)
    }

    pub fn finish(mut self) -> IdTable {
        let is_condensed = self.condensed_rows().is_some();
        let table = self.pile.take();
        if is_condensed { table } else { (self.condense)(table) }
    }
}

impl Holder for Condenser<'_> {
    fn empty(&self) -> Self {
        Self::new(self.least_rows, self.condense)
    }

    fn add(&mut self, table: IdTable) -> Flow {
        self.pile.push(table);
        if self.pile.rows >= self.due_at {
            let condensed = (self.condense)(self.pile.take());
            self.due_at = self.least_rows + condensed.len() * 4;
            self.pile.push(condensed);
        }
        Ok(())
    }

    fn absorb(&mut self, later: Self) -> Flow {
        later.pile.tables.into_iter().try_for_each(|table| self.add(table))
    }
}

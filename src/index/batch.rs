//! Several keys with their values. Short loops over these arrays are several times as fast as
//! finding each key and reading its values in one.

use super::{TermId, Values};

pub const BATCH: usize = 512;

#[derive(Clone, Copy)]
pub struct Batch<'r> {
    pub keys: &'r [TermId],
    /// For each key, where its values start in `values`, and how many they are.
    pub starts: &'r [u32],
    pub lens: &'r [u32],
    pub values: Values<'r>,
}

impl<'r> Batch<'r> {
    #[inline]
    pub fn values_at(self, at: usize) -> Values<'r> {
        self.values.part(self.starts[at] as usize, self.lens[at] as usize)
    }
}

/// Room for a batch of a base's keys.
pub struct Places {
    pub starts: [u32; BATCH],
    pub lens: [u32; BATCH],
}

impl Places {
    pub fn new() -> Self {
        Self { starts: [0; BATCH], lens: [0; BATCH] }
    }
}

/// Keys with copies of their values, which makes a batch of those that a patch has changed.
#[derive(Default)]
pub(super) struct CopiedBatch {
    keys: Vec<TermId>,
    starts: Vec<u32>,
    lens: Vec<u32>,
    values: Vec<TermId>,
}

impl CopiedBatch {
    /// More are not copied for a reader that may only count them.
    const MOST_VALUES: usize = 64;

    /// Returns whether it had room for them.
    #[inline]
    pub fn push(&mut self, key: TermId, values: Values<'_>) -> bool {
        let fits = self.keys.len() < BATCH && values.len() <= Self::MOST_VALUES;
        if fits {
            self.keys.push(key);
            self.starts.push(self.values.len() as u32);
            self.lens.push(values.len() as u32);
            values.append_to(&mut self.values);
        }
        fits
    }

    /// Visits its keys, if it has any, and forgets them.
    pub fn flush<E>(&mut self, visit: impl FnOnce(Batch<'_>) -> Result<(), E>) -> Result<(), E> {
        if !self.keys.is_empty() {
            visit(Batch {
                keys: &self.keys,
                starts: &self.starts,
                lens: &self.lens,
                values: Values::Listed(&self.values),
            })?;
            self.keys.clear();
            self.starts.clear();
            self.lens.clear();
            self.values.clear();
        }
        Ok(())
    }
}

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
pub(super) struct Places {
    pub starts: [u32; BATCH],
    pub lens: [u32; BATCH],
}

impl Places {
    pub fn new() -> Self {
        Self { starts: [0; BATCH], lens: [0; BATCH] }
    }
}

//! Rows that stand for several equal solutions. Counting then needs no row for each.

use super::IdTable;
use crate::engine::stretches::for_each_row;
use std::ops::Range;

/// The weights of this many rows stay in the nearest cache.
const CACHED_ROWS: usize = 2048;

/// What later steps need to know about solutions that agree in every column that they read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeats {
    /// Each has to be a row.
    #[default]
    Listed,
    /// How many there are. Only then does a table have weights.
    Counted,
    /// Nothing: one is as good as several.
    Ignored,
}

impl IdTable {
    /// That many solutions that bind nothing.
    pub fn of_count(count: u64, repeats: Repeats) -> Self {
        match repeats {
            Repeats::Listed => Self::with_len(count as usize),
            Repeats::Counted if count > 1 => Self::unit().times(vec![count]),
            Repeats::Counted | Repeats::Ignored => Self::with_len(count.min(1) as usize),
        }
    }

    /// How many solutions each row stands for; `None` for one each.
    pub fn weights(&self) -> Option<&[u64]> {
        self.weights.as_deref().map(Vec::as_slice)
    }

    /// At most `u64::MAX`, like each weight.
    pub fn solutions(&self) -> u64 {
        self.weights().map_or(self.len as u64, total)
    }

    pub fn unweighted(self) -> Self {
        Self { weights: None, ..self }
    }

    /// Each row's weight multiplied by a factor, which is not 0.
    pub fn times(self, mut factors: Vec<u64>) -> Self {
        multiply(&mut factors, self.weights().unwrap_or_default());
        Self { weights: factors.iter().any(|&weight| weight > 1).then(|| factors.into()), ..self }
    }

    /// Each row as many times as `copies` says, for a few rows at a time. Where repeats are listed, that is once at most.
    pub fn repeated(&self, repeats: Repeats, copies: impl Fn(Range<usize>) -> Vec<u64>) -> Self {
        let has_columns = !self.columns.is_empty();
        let mut solutions = 0_u64;
        let mut rows = vec![0; if has_columns { self.len } else { 0 }];
        let mut kept = 0;
        // Most joins match once, so weights are listed only from the first that is greater.
        let mut kept_weights = Vec::new();
        for start in (0..self.len).step_by(CACHED_ROWS) {
            let mut weights = copies(start..self.len.min(start + CACHED_ROWS));
            multiply(&mut weights, self.weights().map_or(&[], |own| &own[start..]));
            if !has_columns {
                solutions = solutions.saturating_add(total(&weights));
                continue;
            }
            let kept_before = kept;
            for (row, &weight) in (start as u32..).zip(&weights) {
                rows[kept] = row;
                kept += usize::from(weight > 0);
            }
            if repeats == Repeats::Counted && weights.iter().fold(0, |bits, weight| bits | weight) > 1 {
                kept_weights.resize(kept_before, 1);
                kept_weights.extend(rows[kept_before..kept].iter().map(|&row| weights[row as usize - start]));
            }
        }
        if !has_columns {
            return Self::of_count(solutions, repeats);
        }
        let table = self.clone().unweighted().gather(&rows[..kept]);
        if kept_weights.is_empty() {
            return table;
        }
        kept_weights.resize(kept, 1);
        Self { weights: Some(kept_weights.into()), ..table }
    }

    pub(super) fn weights_or_ones(&self) -> Vec<u64> {
        let own = self.weights();
        for_each_row(self.len, |row| own.map_or(1, |weights| weights[row]))
    }
}

fn multiply(weights: &mut [u64], factors: &[u64]) {
    for (weight, factor) in weights.iter_mut().zip(factors) {
        *weight = weight.saturating_mul(*factor);
    }
}

fn total(weights: &[u64]) -> u64 {
    // Halves cannot overflow, so the processor can add several at once.
    let low: u64 = weights.iter().map(|weight| weight & u64::from(u32::MAX)).sum();
    let high: u64 = weights.iter().map(|weight| weight >> 32).sum();
    high.saturating_mul(1 << 32).saturating_add(low)
}

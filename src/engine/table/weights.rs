//! Rows that stand for several equal solutions. Counting then needs no row for each.

use super::IdTable;
use crate::engine::stretches::{PARALLEL_ROWS, for_each_row, in_stretches, joined};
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
        self.weights().map_or(self.len as u64, |weights| total(weights.iter().copied()))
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
    pub fn repeated(&self, repeats: Repeats, copies: impl Fn(Range<usize>) -> Vec<u64> + Sync) -> Self {
        let weighed = |stretch: Range<usize>| {
            let (end, copies) = (stretch.end, &copies);
            stretch.step_by(CACHED_ROWS).map(move |start| {
                let mut weights = copies(start..end.min(start + CACHED_ROWS));
                multiply(&mut weights, self.weights().map_or(&[], |own| &own[start..]));
                (start, weights)
            })
        };
        if self.columns.is_empty() {
            let sum = |stretch| total(weighed(stretch).map(|(_, weights)| total(weights)));
            return Self::of_count(total(in_stretches(self.len, PARALLEL_ROWS / 2, sum)), repeats);
        }
        let parts = in_stretches(self.len, PARALLEL_ROWS / 2, |stretch| {
            let (mut rows, mut kept, mut count) = (vec![0; stretch.len()], Vec::new(), 0);
            for (start, weights) in weighed(stretch) {
                let before = count;
                for (row, &weight) in (start as u32..).zip(&weights) {
                    rows[count] = row;
                    count += usize::from(weight > 0);
                }
                // Most joins match once, so weights are kept only from the first that is greater.
                if repeats == Repeats::Counted && weights.iter().fold(0, |bits, weight| bits | weight) > 1 {
                    kept.resize(before, 1);
                    kept.extend(rows[before..count].iter().map(|&row| weights[row as usize - start]));
                }
            }
            rows.truncate(count);
            (rows, kept)
        });
        let is_weighted = parts.iter().any(|(_, weights)| !weights.is_empty());
        let (rows, mut weights): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let weights = is_weighted.then(|| {
            weights.iter_mut().zip(&rows).for_each(|(weights, rows)| weights.resize(rows.len(), 1));
            joined(weights).into()
        });
        Self { weights, ..self.clone().unweighted().gather(&joined(rows)) }
    }

    pub(super) fn weights_or_ones(&self) -> Vec<u64> {
        let own = self.weights();
        for_each_row(self.len, |row| own.map_or(1, |weights| weights[row]))
    }
}

fn multiply(weights: &mut [u64], factors: &[u64]) {
    weights.iter_mut().zip(factors).for_each(|(weight, factor)| *weight = weight.saturating_mul(*factor));
}

fn total(weights: impl IntoIterator<Item = u64>) -> u64 {
    weights.into_iter().fold(0, u64::saturating_add)
}

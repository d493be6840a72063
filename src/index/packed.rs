//! A column of numbers, each stored in as few bits as its distance from the least one needs.

use super::base::Base;
use super::file::{IndexFileWriter, Span};
use serde::{Deserialize, Serialize};
use std::io;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PackedEntry {
    span: Span,
    pub len: usize,
    least: u32,
    width: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Packed<'a> {
    bytes: &'a [u8],
    least: u32,
    width: u32,
}

impl PackedEntry {
    pub fn write(numbers: impl Iterator<Item = u32> + Clone, out: &mut IndexFileWriter) -> io::Result<Self> {
        let (least, greatest, len) =
            numbers.clone().fold((u32::MAX, 0, 0), |(low, high, len), n| (low.min(n), high.max(n), len + 1));
        let width = u32::BITS - greatest.saturating_sub(least).leading_zeros();
        let mut bytes = Vec::with_capacity(len * width as usize / 8 + 16);
        let (mut word, mut bits) = (0_u64, 0);
        for number in numbers {
            word |= u64::from(number - least) << bits;
            bits += width;
            if bits >= 32 {
                bytes.extend_from_slice(&(word as u32).to_le_bytes());
                (word, bits) = (word >> 32, bits - 32);
            }
        }
        // Reading takes eight bytes at a time, also for the last number.
        bytes.extend_from_slice(&u128::from(word).to_le_bytes());
        Ok(Self { span: out.append(&bytes)?, len, least, width })
    }

    pub fn open<'a>(&self, base: &'a Base) -> Option<Packed<'a>> {
        Some(Packed { bytes: base.read(self.span.clone())?, least: self.least, width: self.width })
    }
}

impl Packed<'_> {
    #[inline]
    pub fn get(&self, position: usize) -> u32 {
        let bit = position * self.width as usize;
        let word = word_at(self.bytes, bit / 8);
        self.least + ((word >> (bit % 8)) & ((1 << self.width) - 1)) as u32
    }

    /// How many of the first `len`, which are sorted, are less than `number`.
    pub fn first_from(&self, number: u32, len: usize) -> usize {
        let (mut low, mut high) = (0, len);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.get(middle) < number { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// The position of `number` within a sorted stretch.
    pub fn find(&self, number: u32, mut start: usize, end: usize) -> Option<usize> {
        let mut size = end.checked_sub(start).filter(|&size| size > 0)?;
        while size > 1 {
            let half = size / 2;
            start += if self.get(start + half) <= number { half } else { 0 };
            size -= half;
        }
        (self.get(start) == number).then_some(start)
    }
}

#[inline]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let mut word = [0; 8];
    word.copy_from_slice(&bytes[at..at + 8]);
    u64::from_le_bytes(word)
}

//! Variables as small numbers, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

pub type Var = usize;

const WORDS: usize = 8;
pub const MOST_VARIABLES: usize = WORDS * 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vars([u64; WORDS]);

impl Vars {
    pub fn of(var: Var) -> Self {
        Self::default().with(var)
    }

    pub fn contains(self, var: Var) -> bool {
        self.0[var / 64] & (1 << (var % 64)) != 0
    }

    pub fn with(mut self, var: Var) -> Self {
        self.0[var / 64] |= 1 << (var % 64);
        self
    }

    pub fn without(mut self, var: Var) -> Self {
        self.0[var / 64] &= !(1 << (var % 64));
        self
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Var> {
        (0..WORDS).flat_map(move |word| {
            let remaining = std::iter::successors(Some(self.0[word]), |bits| Some(bits & bits.wrapping_sub(1)));
            remaining.take_while(|&bits| bits != 0).map(move |bits| word * 64 + bits.trailing_zeros() as usize)
        })
    }

    fn combined(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

impl FromIterator<Var> for Vars {
    fn from_iter<T: IntoIterator<Item = Var>>(vars: T) -> Self {
        vars.into_iter().fold(Self::default(), Self::with)
    }
}

impl BitOr for Vars {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.combined(other, |a, b| a | b)
    }
}

impl BitOrAssign for Vars {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for Vars {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.combined(other, |a, b| a & b)
    }
}

impl Sub for Vars {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }
}

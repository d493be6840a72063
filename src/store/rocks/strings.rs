//! The table of texts, in the order of their hashes. Hashes are spread evenly, so their first bytes choose a file.

use super::database::RocksDatabase;
use super::encoding::TextHash;
use super::family::Family;
use crate::spill::{Bin, Spill};
use crate::store::{Result, locked};
use rayon::prelude::*;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const TERMS_PER_FILE: usize = if cfg!(test) { 20 } else { 1 << 18 };

pub struct StringBins {
    spill: Spill,
    bins: Vec<Mutex<Bin>>,
}

impl StringBins {
    pub fn new(folder: &Path, terms: usize) -> io::Result<Self> {
        let bins = (0..=terms / TERMS_PER_FILE).map(|_| Mutex::default()).collect();
        Ok(Self { spill: Spill::new(folder)?, bins })
    }

    pub fn add(&self, hash: TextHash, text: &[u8]) -> io::Result<()> {
        let fraction = usize::from(u16::from_be_bytes([hash[0], hash[1]]));
        let mut bin = locked(&self.bins[(fraction * self.bins.len()) >> 16]);
        self.spill.push(&mut bin, &[&hash, &(text.len() as u64).to_le_bytes(), text])
    }

    pub fn write(self, database: &RocksDatabase) -> Result<()> {
        let bins = self.bins.into_iter().map(|bin| bin.into_inner().unwrap_or_else(PoisonError::into_inner));
        let bins: Vec<_> = bins.filter(|bin| bin.size() > 0).collect();
        let files: Result<Vec<_>> = bins.into_par_iter().map(|bin| write_file(&self.spill, &bin, database)).collect();
        database.ingest(Family::Strings, &files?)
    }
}

fn write_file(spill: &Spill, bin: &Bin, database: &RocksDatabase) -> Result<PathBuf> {
    let mut bytes = Vec::with_capacity(bin.size());
    spill.append_whole(bin, &mut bytes)?;
    let mut texts = Vec::new();
    let mut unread = &bytes[..];
    while let Some((hash, rest)) = unread.split_first_chunk()
        && let Some((length, rest)) = rest.split_first_chunk()
    {
        let (text, rest) = rest.split_at(u64::from_le_bytes(*length) as usize);
        texts.push((u128::from_be_bytes(*hash), text));
        unread = rest;
    }
    texts.sort_unstable_by_key(|&(hash, _)| hash);
    texts.dedup_by_key(|(hash, _)| *hash);
    let mut file = database.new_file()?;
    for (hash, text) in texts {
        file.put(&hash.to_be_bytes(), text)?;
    }
    file.finish()
}

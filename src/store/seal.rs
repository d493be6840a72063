//! The checksum of each file of a generation's graph.
//!
//! RocksDB checks the blocks that it reads. But it takes a damaged end of its own list of files for an unfinished write,
//! and oxigraph's evaluator may pass over an error or meet it again for ever.

use super::generation::GRAPH_FOLDER;
use super::{Result, StoreError, locked, rocks};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Mutex;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const SEAL_FILE: &str = "checksums";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct FileSum {
    length: u64,
    hash: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Seal(BTreeMap<String, FileSum>);

/// How much of a graph is read to check it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrutiny {
    /// Of the tables, only the lengths.
    Light,
    /// Each table, unless this process has read it already.
    Full,
}

impl Seal {
    /// Seals a generation. A table that it shares with the one before keeps its sum, and is not read.
    pub fn write(generation: &Path, before: &Self) -> Result<()> {
        let folder = generation.join(GRAPH_FOLDER);
        let names = fs::read_dir(&folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let sum = |name: String| match before.0.get(&name).filter(|_| rocks::is_table(&name)) {
            Some(&sum) => Ok((name, sum)),
            None => sum_of(&folder.join(&name)).map(|sum| (name, sum)),
        };
        let sums = names.collect::<io::Result<Vec<_>>>()?.into_par_iter().map(sum).collect::<io::Result<_>>()?;
        let bytes = postcard::to_stdvec(&Self(sums))?;
        let mut file = File::create(generation.join(SEAL_FILE))?;
        file.write_all(&[&bytes[..], &xxh3_64(&bytes).to_le_bytes()].concat())?;
        Ok(file.sync_all()?)
    }

    pub fn read(generation: &Path) -> Result<Self> {
        let bytes = fs::read(generation.join(SEAL_FILE)).map_err(|error| unreadable(generation, SEAL_FILE, error))?;
        match bytes.split_last_chunk() {
            Some((body, hash)) if xxh3_64(body).to_le_bytes() == *hash => Ok(postcard::from_bytes(body)?),
            _ => Err(damaged(generation, SEAL_FILE, "does not match its checksum")),
        }
    }

    pub fn check(&self, generation: &Path, scrutiny: Scrutiny) -> Result<()> {
        let check = |(name, &sum): (&String, &FileSum)| {
            let within = format!("{GRAPH_FOLDER}/{name}");
            let is_read = scrutiny == Scrutiny::Full || !rocks::is_table(name);
            match matches(&generation.join(&within), sum, is_read) {
                Ok(true) => Ok(()),
                Ok(false) => Err(damaged(generation, &within, "does not match its checksum")),
                Err(error) => Err(unreadable(generation, &within, error)),
            }
        };
        if scrutiny == Scrutiny::Full {
            self.0.par_iter().try_for_each(check)
        } else {
            self.0.iter().try_for_each(check)
        }
    }
}

fn matches(path: &Path, sum: FileSum, is_read: bool) -> io::Result<bool> {
    static SOUND: Mutex<BTreeSet<(u64, i64, i64, FileSum)>> = Mutex::new(BTreeSet::new());
    let file = fs::metadata(path)?;
    let stamp = (file.ino(), file.mtime(), file.mtime_nsec(), sum);
    if file.len() != sum.length || !is_read || locked(&SOUND).contains(&stamp) {
        return Ok(file.len() == sum.length);
    }
    let is_sound = sum_of(path)? == sum;
    // A small file is as quickly read again.
    if is_sound && sum.length > 1 << 20 {
        locked(&SOUND).insert(stamp);
    }
    Ok(is_sound)
}

fn sum_of(path: &Path) -> io::Result<FileSum> {
    let mut file = File::open(path)?;
    let mut hasher = Xxh3::new();
    let mut buffer = vec![0; 1 << 16];
    let mut length = 0;
    while let count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        length += count as u64;
    }
    Ok(FileSum { length, hash: hasher.digest() })
}

fn damaged(generation: &Path, within: &str, fault: &str) -> StoreError {
    let number = generation.file_name().unwrap_or_default().display();
    StoreError::GraphDamaged(format!("generations/{number}/{within} {fault}"))
}

fn unreadable(generation: &Path, within: &str, error: io::Error) -> StoreError {
    if error.kind() == ErrorKind::NotFound { damaged(generation, within, "is missing") } else { error.into() }
}

//! Where replies wait for the next commit, so that downloading needs no writer's lock, and a kill loses nothing.
//!
//! Each entry has a reply's records together with what it changed in the [`Memory`]. An entry that was cut short fails
//! its checksum, and is dropped with all after it; its requests are then simply made again.

use super::memory::{Memory, Tracked};
use super::registry::Registry;
use crate::input::{Item, Position, Sink};
use crate::model::{Deletion, Id, Source};
use crate::source::Syntax;
use serde::{Deserialize, Serialize};
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::Xxh3;

const FILE: &str = "fetch.journal";
/// Two lengths and a checksum.
const PREFACE_BYTES: u64 = 24;
/// Neither JSON nor an identifier can hold it.
const SEPARATOR: u8 = 0x1E;

/// Records, compressed as they come, each with a label for messages.
pub struct Packer(zstd::Encoder<'static, Vec<u8>>);

impl Packer {
    pub fn new() -> io::Result<Self> {
        zstd::Encoder::new(Vec::new(), 1).map(Self)
    }

    pub fn push(&mut self, registry: Registry, id: &str, json: &str) -> io::Result<()> {
        write!(self.0, "{registry}'s record of {id}{0}{json}{0}", char::from(SEPARATOR))
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.0.finish()
    }
}

/// The documents in a [`Packer`]'s bytes, or in none.
fn unpack(packed: &[u8]) -> io::Result<Vec<Item>> {
    let mut documents = Vec::new();
    if packed.is_empty() {
        return Ok(documents);
    }
    let mut texts = BufReader::new(zstd::Decoder::with_buffer(packed)?).split(SEPARATOR);
    while let Some((label, json)) = texts.next().zip(texts.next()) {
        let position = Position { file: String::from_utf8_lossy(&label?).into(), line: 1 };
        let text = String::from_utf8(json?).map_err(io::Error::other)?;
        documents.push(Item::Document(position, Syntax::Json, text));
    }
    Ok(documents)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Note {
    tracked: Vec<(Id, Tracked)>,
    records: u64,
    /// By OpenAlex.
    deleted: Vec<Id>,
}

/// Whoever has it is the only `fetch` of its store.
pub struct Journal {
    file: File,
    /// How many records wait.
    pub records: u64,
}

impl Journal {
    /// Waits for any other `fetch`, after calling `on_wait` if there is one.
    pub fn lock(store: &Path, on_wait: impl Fn()) -> io::Result<Self> {
        let file = File::options().create(true).read(true).append(true).open(store.join(FILE))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()?;
            }
            other => other?,
        }
        Ok(Self { file, records: 0 })
    }

    /// Whether an earlier run may have sent requests a moment ago, which the services still count.
    pub fn was_just_used(store: &Path) -> bool {
        let age = |modified| SystemTime::now().duration_since(modified).unwrap_or_default();
        store
            .join(FILE)
            .metadata()
            .and_then(|file| file.modified())
            .is_ok_and(|time| age(time) < Duration::from_secs(3))
    }

    /// Adds what an earlier run left, and cuts off what it did not finish writing.
    pub fn recover(&mut self, memory: &mut Memory) -> io::Result<()> {
        let mut entries = Entries::of(&self.file)?;
        while let Some((note, _)) = entries.next()? {
            self.records += note.records;
            memory.replay(note.tracked);
        }
        self.file.set_len(entries.end)
    }

    /// The same without the lock, and so without any change.
    pub fn peek(store: &Path, memory: &mut Memory) -> io::Result<()> {
        let file = match File::open(store.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            other => other?,
        };
        let mut entries = Entries::of(&file)?;
        while let Some((note, _)) = entries.next()? {
            memory.replay(note.tracked);
        }
        Ok(())
    }

    /// `packed` is a [`Packer`]'s, or empty.
    pub fn append(&mut self, memory: &mut Memory, packed: &[u8], records: u64, deleted: Vec<Id>) -> io::Result<()> {
        let note = serde_json::to_vec(&Note { tracked: memory.take_unjournalled(), records, deleted })?;
        let preface = [note.len() as u64, packed.len() as u64, checksum(&note, packed)].map(u64::to_le_bytes);
        self.records += records;
        self.file.write_all(&[preface.as_flattened(), &note, packed].concat())
    }

    pub fn send(&self, sink: &mut Sink<'_>) -> io::Result<()> {
        let mut entries = Entries::of(&self.file)?;
        while let Some((note, packed)) = entries.next()? {
            let mut items = Vec::new();
            for id in note.deleted {
                items.push(Item::Deletion(Deletion { source: Source::OpenAlex, id, day: None }));
            }
            items.extend(unpack(&packed)?);
            if items.into_iter().try_for_each(&mut *sink).is_break() {
                return Ok(());
            }
        }
        // The memory that is about to be committed says that every record came.
        if entries.end < self.file.metadata()?.len() {
            return Err(io::Error::other(format!("{FILE} is damaged; run the command again")));
        }
        Ok(())
    }

    /// After a commit. If the process dies first, the next one commits the same again, to no effect.
    pub fn clear(&mut self) -> io::Result<()> {
        self.records = 0;
        self.file.set_len(0)
    }
}

fn checksum(note: &[u8], packed: &[u8]) -> u64 {
    let mut hasher = Xxh3::new();
    hasher.update(note);
    hasher.update(packed);
    hasher.digest()
}

struct Entries<'a> {
    reader: BufReader<&'a File>,
    /// Of the last sound entry.
    end: u64,
}

impl<'a> Entries<'a> {
    fn of(mut file: &'a File) -> io::Result<Self> {
        file.rewind()?;
        Ok(Self { reader: BufReader::new(file), end: 0 })
    }

    fn next(&mut self) -> io::Result<Option<(Note, Vec<u8>)>> {
        let preface = self.read(PREFACE_BYTES)?;
        let [note_bytes, packed_bytes, expected] = preface.as_chunks().0 else { return Ok(None) };
        let note = self.read(u64::from_le_bytes(*note_bytes))?;
        let packed = self.read(u64::from_le_bytes(*packed_bytes))?;
        if checksum(&note, &packed) != u64::from_le_bytes(*expected) {
            return Ok(None);
        }
        self.end += PREFACE_BYTES + (note.len() + packed.len()) as u64;
        Ok(Some((serde_json::from_slice(&note)?, packed)))
    }

    /// Fewer at the file's end.
    fn read(&mut self, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.by_ref().take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ops::ControlFlow;

    fn add(journal: &mut Journal, memory: &mut Memory, doi: &str) {
        let mut packer = Packer::new().unwrap();
        packer.push(Registry::Crossref, doi, &format!(r#"{{"DOI":"{doi}"}}"#)).unwrap();
        memory.change(&Id::doi(doi).unwrap());
        journal.append(memory, &packer.finish().unwrap(), 1, Vec::new()).unwrap();
    }

    #[test]
    fn cut_anywhere_it_keeps_each_record_together_with_the_memory_of_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut journal = Journal::lock(folder.path(), || ()).unwrap();
        add(&mut journal, &mut Memory::default(), "10.5555/a");
        let first_ends = journal.file.metadata().unwrap().len() as usize;
        add(&mut journal, &mut Memory::default(), "10.5555/b");
        let whole = std::fs::read(folder.path().join(FILE)).unwrap();
        for length in 0..=whole.len() {
            std::fs::write(folder.path().join(FILE), &whole[..length]).unwrap();
            let mut memory = Memory::default();
            journal.recover(&mut memory).unwrap();
            add(&mut journal, &mut memory, "10.5555/c");
            let mut texts = Vec::new();
            let mut keep = |item| {
                if let Item::Document(_, _, text) = item {
                    texts.push(text);
                }
                ControlFlow::Continue(())
            };
            journal.send(&mut keep).unwrap();
            let remembered: Vec<_> = memory.iter().map(|(id, _)| format!(r#"{{"DOI":"{id}"}}"#)).collect();
            assert_eq!(texts, remembered);
            assert_eq!(texts.len(), 1 + usize::from(length >= first_ends) + usize::from(length == whole.len()));
        }
    }
}

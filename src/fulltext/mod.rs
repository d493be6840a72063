//! The text index of a generation: which works and names have these words, and how well they fit.
//!
//! It is derived from the read index, and keyed by IRI. A thing's entry depends only on its own triples, so a write
//! replaces the entries of the subjects that it touches, and shares all other files with the generation before.

mod clauses;
mod directory;
mod entries;
mod fields;
mod lexemes;
mod marking;
mod numbers;
mod ranking;
mod syntax;
mod tokenizer;
mod words;
mod writing;

pub use entries::changed_subjects;
pub use fields::{SearchScope, Searched, TextPart};
pub use lexemes::QUOTES;
pub use marking::marked;
pub use ranking::Hit;
pub use syntax::{TextSearch, any_of, name_search, slip_in};
pub use words::is_syllabic;
pub use writing::{write_changed, write_whole};

use crate::index::{Index, TermId};
use directory::CheckedDirectory;
use fields::TextFields;
use numbers::EntryNumbers;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};
use tantivy::schema::Value;
use tantivy::{DocAddress, ReloadPolicy, Searcher, TantivyDocument};

pub const TEXT_FOLDER: &str = "text";

/// Change it whenever the same graph would give other entries. An index of another layout counts as damaged.
const LAYOUT: &str = "1";

pub struct TextIndex {
    searcher: Searcher,
    fields: TextFields,
    directory: CheckedDirectory,
    numbers: Mutex<Option<Arc<EntryNumbers>>>,
}

impl TextIndex {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let directory = CheckedDirectory::new(folder);
        let open = || {
            let reader = open_index(&directory)?.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
            tantivy::Result::Ok(reader.searcher())
        };
        Ok(Self {
            searcher: open().map_err(io_error)?,
            fields: TextFields::new(),
            directory,
            numbers: Mutex::default(),
        })
    }

    /// Checks every byte now. A search checks only what it reads.
    pub fn check_whole(&self) -> io::Result<()> {
        self.directory.check_whole()
    }

    /// The best first, and equals by their IRIs. Beyond `limit`, only those that tie with the last one within it.
    pub fn ranked(&self, search: &TextSearch, among: &[SearchScope], limit: Option<usize>) -> io::Result<Vec<Hit>> {
        ranking::ranked(self, search, among, limit).map_err(io_error)
    }

    /// The IRIs of the works that have all that is asked for.
    pub fn matching(&self, search: &TextSearch) -> io::Result<Vec<String>> {
        let entries = ranking::matching(self, search).map_err(io_error)?;
        entries.into_iter().map(|entry| self.iri(entry).map_err(io_error)).collect()
    }

    /// The same works by their ids in `index`, or `None` if it lacks one.
    pub fn matching_ids(&self, search: &TextSearch, index: &Arc<Index>) -> io::Result<Option<Vec<TermId>>> {
        ranking::matching(self, search).and_then(|entries| self.ids_of(&entries, index)).map_err(io_error)
    }

    fn iri(&self, entry: DocAddress) -> tantivy::Result<String> {
        let stored: TantivyDocument = self.searcher.doc(entry)?;
        Ok(stored.get_first(self.fields.iri).and_then(|iri| iri.as_str()).unwrap_or_default().to_owned())
    }
}

fn open_index(directory: &CheckedDirectory) -> tantivy::Result<tantivy::Index> {
    let mut index = tantivy::Index::open(directory.clone())?;
    if index.load_metas()?.payload.as_deref() != Some(LAYOUT) {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "the text index has another layout").into());
    }
    index.set_tokenizers(tokenizer::tokenizers());
    Ok(index)
}

fn io_error(error: tantivy::TantivyError) -> io::Error {
    io::Error::other(format!("the text index: {error}"))
}

#[cfg(test)]
mod tests;

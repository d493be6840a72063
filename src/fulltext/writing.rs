//! Writing a text index: whole, or as the one before with some entries replaced.

use super::directory::CheckedDirectory;
use super::entries::EntryReader;
use super::fields::TextFields;
use super::tokenizer::tokenizers;
use super::{LAYOUT, io_error, open_index};
use crate::index::{Index, TermId, link_or_copy};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy, NoMergePolicy};
use tantivy::{IndexSettings, IndexWriter, Term};

const BYTES_PER_THREAD: usize = 128 << 20;
/// The least that tantivy takes. It clears a table in proportion, which a small write would wait for.
const BYTES_FOR_FEW: usize = 15_000_000;
const ENTRIES_PER_THREAD: usize = 5000;
const MOST_THREADS: usize = 4;
/// A small write never waits for larger segments to be merged.
const LARGEST_MERGED: usize = 50_000;

/// `folder` is new or empty. Like all that is read from the read index, it counts only if that is still sound afterwards.
pub fn write_whole(folder: &Path, index: &Index) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let write = || {
        // A search reads one IRI of a block.
        let settings = IndexSettings { docstore_blocksize: 2048, ..IndexSettings::default() };
        let mut text = tantivy::Index::create(CheckedDirectory::new(folder), TextFields::new().schema, settings)?;
        text.set_tokenizers(tokenizers());
        let subjects = EntryReader::new(index).subjects();
        let writer = writer_for(&text, subjects.len())?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        add_and_commit(writer, index, &subjects)
    };
    write().map_err(io_error)?;
    sync_new_files(folder)
}

/// Shares the files of `before`. If that index is missing or damaged, the new one is written whole.
pub fn write_changed(before: &Path, folder: &Path, index: &Index, subjects: &[TermId]) -> io::Result<()> {
    fs::create_dir(folder)?;
    if share_files(before, folder).is_ok() && (subjects.is_empty() || replace_entries(folder, index, subjects).is_ok())
    {
        return sync_new_files(folder);
    }
    fs::remove_dir_all(folder)?;
    write_whole(folder, index)
}

fn share_files(before: &Path, folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(before)? {
        let entry = entry?;
        link_or_copy(&entry.path(), &folder.join(entry.file_name()))?;
    }
    Ok(())
}

fn replace_entries(folder: &Path, index: &Index, subjects: &[TermId]) -> tantivy::Result<()> {
    let writer = writer_for(&open_index(&CheckedDirectory::new(folder))?, subjects.len())?;
    let mut policy = LogMergePolicy::default();
    policy.set_min_layer_size(100);
    policy.set_max_docs_before_merge(LARGEST_MERGED);
    policy.set_del_docs_ratio_before_merge(0.5);
    writer.set_merge_policy(Box::new(policy));
    let mut reader = EntryReader::new(index);
    let fields = TextFields::new();
    for iri in subjects.iter().filter_map(|&subject| reader.iri(subject)) {
        writer.delete_term(Term::from_field_text(fields.iri, &iri));
    }
    add_and_commit(writer, index, subjects)
}

fn writer_for(text: &tantivy::Index, entries: usize) -> tantivy::Result<IndexWriter> {
    let threads = (entries / ENTRIES_PER_THREAD).clamp(1, rayon::current_num_threads().min(MOST_THREADS));
    let bytes = if entries < ENTRIES_PER_THREAD { BYTES_FOR_FEW } else { BYTES_PER_THREAD };
    let options = IndexWriterOptions::builder().num_worker_threads(threads).memory_budget_per_thread(bytes);
    text.writer_with_options(options.num_merge_threads(1).build())
}

fn add_and_commit(mut writer: IndexWriter, index: &Index, subjects: &[TermId]) -> tantivy::Result<()> {
    let mut reader = EntryReader::new(index);
    let fields = TextFields::new();
    let mut added = Ok(0);
    for entry in subjects.iter().filter_map(|&subject| reader.entry(subject, &fields)) {
        added = writer.add_document(entry);
        if added.is_err() {
            break;
        }
    }
    index.release_pages();
    // This has the cause, such as a full disk, of which `added` knows only that a thread failed.
    let mut commit = writer.prepare_commit()?;
    added?;
    commit.set_payload(LAYOUT);
    commit.commit()?;
    writer.wait_merging_threads()
}

fn sync_new_files(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.metadata()?.nlink() == 1 {
            File::open(entry.path())?.sync_all()?;
        }
    }
    File::open(folder)?.sync_all()
}

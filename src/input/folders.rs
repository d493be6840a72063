//! Which files a path holds, and the name by which a store remembers each.

use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub fn files(path: &Path) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> {
    // A store may lie in the folder that it was loaded from.
    let is_store = |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("records.redb").exists();
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    entries
        .filter_entry(move |entry| {
            entry.depth() == 0 || !(is_litter(&entry.file_name().to_string_lossy()) || is_store(entry))
        })
        .filter(|entry| !entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()))
        .map(|entry| entry.map(DirEntry::into_path))
}

/// What systems and editors leave beside a user's files, and the notes that people keep there.
pub fn is_litter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    (name.starts_with('.') && name != "." && name != "..")
        || name.starts_with("~$")
        || ["__macosx", "thumbs.db", "desktop.ini", "_success", "readme", "readme.md", "readme.txt"]
            .contains(&name.as_str())
}

/// The same for every way to spell a path, from any working folder. A link to a file stays itself, as its target may change.
pub fn lasting_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = match absolute.parent().zip(absolute.file_name()).filter(|_| !absolute.is_dir()) {
        Some((folder, name)) => folder.canonicalize().map(|folder| folder.join(name)),
        None => absolute.canonicalize(),
    };
    resolved.unwrap_or(absolute)
}

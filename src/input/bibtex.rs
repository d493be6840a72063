//! Cuts a BibTeX file into entries that each stand alone, with their `@string`s and `crossref` resolved.
//!
//! A line that starts an entry ends the one before, so a brace too few costs one entry and not the rest of the file.

use super::bibtex_syntax::{Block, Macros, Scanner};
use super::lines::Lines;
use super::{FileSink, MAX_RECORD_BYTES, Stoppage, text, too_large};
use crate::model::text::is_among;
use crate::source::{Pairs, Syntax, WarningKind};
use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::BufRead;
use std::sync::LazyLock;

static ENTRY_START: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*@[A-Za-z]+\s*(?:\{|\([^\s,()]*,\s*$)").expect("a valid pattern"));

/// The types that others refer to by `crossref`. Only these are remembered, so that memory does not grow with the rest.
const PARENT_TYPES: &str = "proceedings mvproceedings book mvbook collection mvcollection reference periodical xdata";

/// What an entry takes from its parent. A DOI or an abstract is the parent's own.
const INHERITED: &str = "booktitle journal journaltitle editor publisher address location organization year month date \
    series volume number isbn issn edition eventtitle venue language";

#[derive(Default)]
struct Library {
    macros: Macros,
    /// What each hands down, by its key in lower case.
    parents: FxHashMap<String, Pairs>,
    /// The entries, with their lines, whose parent is yet to come, as BibTeX wants it.
    orphans: BTreeMap<String, Vec<(u64, Pairs)>>,
}

pub fn frame(text: impl BufRead, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut library = Library::default();
    let outcome = library.read(Lines::new(text), out);
    for (key, orphans) in library.orphans {
        for (line, entry) in orphans {
            out.warn(
                line,
                WarningKind::BadField,
                format!("its crossref {key} is no book or proceedings in this file"),
            )?;
            out.fields(line, Syntax::Bibtex, &entry)?;
        }
    }
    outcome
}

fn value<'e>(entry: &'e Pairs, wanted: &str) -> Option<&'e str> {
    entry.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
}

impl Library {
    fn read(&mut self, mut lines: Lines<impl BufRead>, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        let mut stretch = Vec::new();
        let mut first_line = 1;
        let mut open_braces = 0_usize;
        while let Some((number, line)) = lines.next()? {
            let is_in_comment =
                || stretch.trim_ascii_start().get(..8).is_some_and(|start| start.eq_ignore_ascii_case(b"@comment"));
            if line.trim_ascii_start().starts_with(b"@")
                && (open_braces == 0 || (ENTRY_START.is_match(line) && !is_in_comment()))
            {
                self.take(first_line, &stretch, out)?;
                stretch.clear();
                first_line = number;
                open_braces = 0;
            }
            for at in memchr::memchr2_iter(b'{', b'}', line) {
                open_braces = if line[at] == b'{' { open_braces + 1 } else { open_braces.saturating_sub(1) };
            }
            stretch.extend_from_slice(line);
            stretch.push(b'\n');
            if stretch.len() > MAX_RECORD_BYTES {
                return Err(Stoppage::at(first_line, too_large()));
            }
        }
        self.take(first_line, &stretch, out)
    }

    /// Takes the lines from the start of one entry to the start of the next.
    fn take(&mut self, first_line: u64, stretch: &[u8], out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        let decoded = String::from_utf8_lossy(stretch);
        let is_utf8 = str::from_utf8(stretch).is_ok();
        let mut scanner = Scanner::new(&decoded, first_line);
        while let Some((line, block)) = scanner.next_block(&mut self.macros) {
            match block {
                Err(cause) => out.reject(line, cause)?,
                Ok(Block { entry, .. }) if !is_utf8 && entry.iter().any(|(_, value)| value.contains('\u{FFFD}')) => {
                    out.reject(line, text::NOT_UTF8)?;
                }
                Ok(Block { entry, undefined }) => {
                    for name in undefined {
                        out.warn(
                            line,
                            WarningKind::BadField,
                            format!("no @string defines {name}, so it is read as text"),
                        )?;
                    }
                    self.place(line, entry, out)?;
                }
            }
        }
        Ok(())
    }

    fn place(&mut self, line: u64, mut entry: Pairs, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        let entry_type = value(&entry, "@type").unwrap_or_default().to_owned();
        let parent_key = value(&entry, "crossref").or(value(&entry, "xdata")).map(|key| key.trim().to_lowercase());
        let parent_key = parent_key.filter(|key| !key.is_empty());
        let parent = parent_key.as_ref().and_then(|key| self.parents.get(key));
        let is_orphan = parent_key.is_some() && parent.is_none();
        if let Some(parent) = parent {
            inherit(&mut entry, parent);
        }
        if is_among(&entry_type, PARENT_TYPES) {
            let key = value(&entry, "@key").unwrap_or_default().to_lowercase();
            let heritage = heritage(&entry);
            for (line, mut orphan) in self.orphans.remove(&key).unwrap_or_default() {
                inherit(&mut orphan, &heritage);
                out.fields(line, Syntax::Bibtex, &orphan)?;
            }
            self.parents.insert(key, heritage);
        }
        match parent_key {
            // These hold data for other entries, or settings for a style.
            _ if ["xdata", "set", "control", "ieeetranbstctl"].contains(&entry_type.as_str()) => Ok(()),
            Some(key) if is_orphan => {
                self.orphans.entry(key).or_default().push((line, entry));
                Ok(())
            }
            _ => out.fields(line, Syntax::Bibtex, &entry),
        }
    }
}

fn heritage(parent: &Pairs) -> Pairs {
    let mut heritage: Pairs = parent.iter().filter(|(name, _)| is_among(name, INHERITED)).cloned().collect();
    heritage.extend(value(parent, "title").map(|title| ("booktitle".to_owned(), title.to_owned())));
    heritage
}

fn inherit(entry: &mut Pairs, heritage: &Pairs) {
    let is_book = value(entry, "@type").is_some_and(|own| is_among(own, PARENT_TYPES));
    for (name, text) in heritage.iter().filter(|(name, _)| !(is_book && name == "booktitle")) {
        if value(entry, name).is_none() {
            entry.push((name.clone(), text.clone()));
        }
    }
}

//! The syntax of BibTeX: entries, fields, and values joined from texts and macros.

use super::{MAX_RECORD_BYTES, text, too_large};
use crate::model::text::is_among;
use crate::source::{Pairs, tex_group_end};
use regex::Regex;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// What counts between entries: a comment, which hides its line; an entry's start; and a field that lies outside any.
static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?m)(?<comment>%.*)|@\s*(?<type>[A-Za-z]+)\s*[{(]|^[ \t,]*(?<field>[A-Za-z][\w-]*)[ \t]*=[ \t]*[{"0-9]"#,
    )
    .expect("a valid pattern")
});

const UNCLOSED: &str = "an entry that is cut short, or lacks a closing brace or quotation mark";

/// The `@string`s so far.
#[derive(Default)]
pub struct Macros {
    texts: FxHashMap<String, String>,
    /// Of all that were defined. Each may double the one before.
    bytes: usize,
}

pub struct Block {
    /// With its `@type` and `@key`. Names are in lower case.
    pub entry: Pairs,
    /// The macros that it uses and that nothing defines.
    pub undefined: Vec<String>,
}

pub struct Scanner<'t> {
    rest: &'t str,
    /// The text from the start of the last block, and that block's line.
    counted: (&'t str, u64),
    undefined: Vec<String>,
    /// Of the values of the current block.
    bytes: usize,
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, first_line: u64) -> Self {
        Self { rest: text, counted: (text, first_line), undefined: Vec::new(), bytes: 0 }
    }

    /// The next entry or fault, with its line. Nothing follows a fault.
    pub fn next_block(&mut self, macros: &mut Macros) -> Option<(u64, Result<Block, String>)> {
        loop {
            let (entry_type, line) = match self.next_landmark()? {
                (Some(entry_type), line) => (entry_type, line),
                (None, line) => {
                    return self.fail(line, "a field outside any entry; is an @ or a brace missing?".into());
                }
            };
            let closing = if self.rest.starts_with('(') { ')' } else { '}' };
            if entry_type == "comment" || entry_type == "preamble" {
                let end =
                    if closing == '}' { tex_group_end(self.rest) } else { Some(self.rest.rfind(')').unwrap_or(0)) };
                let Some(end) = end else {
                    return self.fail(line, format!("a @{entry_type} that is never closed, and hides what follows"));
                };
                self.rest = &self.rest[end + 1..];
                continue;
            }
            self.rest = &self.rest[1..];
            self.bytes = if entry_type == "string" { macros.bytes } else { 0 };
            let key = self.key();
            let mut entry = match self.fields(closing, macros) {
                Ok(fields) => fields,
                Err(cause) => return self.fail(line, cause),
            };
            let undefined = std::mem::take(&mut self.undefined);
            if entry_type == "string" {
                macros.bytes = self.bytes;
                macros.texts.extend(entry);
                continue;
            }
            if LANDMARK
                .captures_iter(self.rest)
                .find(|found| found.name("comment").is_none())
                .is_some_and(|next| next.name("field").is_some())
            {
                return self
                    .fail(line, "an entry with a closing brace too many, so that it ends before its fields do".into());
            }
            entry.extend([("@type".to_owned(), entry_type), ("@key".to_owned(), key.to_owned())]);
            return Some((line, Ok(Block { entry, undefined })));
        }
    }

    fn fail(&mut self, line: u64, cause: String) -> Option<(u64, Result<Block, String>)> {
        // Another entry may start on the same line.
        let next = LANDMARK.captures_iter(self.rest).find(|found| found.name("type").is_some());
        self.rest = next.filter(|_| cause != UNCLOSED).map_or("", |found| &self.rest[found.get_match().start()..]);
        self.undefined.clear();
        Some((line, Err(cause)))
    }

    /// Moves to an entry's opening brace, and gives its type and line. A stray field has no type.
    fn next_landmark(&mut self) -> Option<(Option<String>, u64)> {
        let found = LANDMARK.captures_iter(self.rest).find(|found| found.name("comment").is_none())?;
        let (since, line) = self.counted;
        let from_here = &self.rest[found.get_match().start()..];
        self.counted = (from_here, line + text::line_ends(&since.as_bytes()[..since.len() - from_here.len()]));
        self.rest = &self.rest[found.get_match().end() - 1..];
        Some((found.name("type").map(|name| name.as_str().to_ascii_lowercase()), self.counted.1))
    }

    /// Keys may be missing, and Scopus's hold spaces.
    fn key(&mut self) -> &'t str {
        let end = self.rest.find([',', '=', '}']).unwrap_or(0);
        let (key, rest) = self.rest.split_at(end);
        let is_field = rest.strip_prefix('=').is_some_and(|value| {
            value.trim_start().starts_with(['{', '"']) || key.ends_with(' ') || !value.contains(',')
        });
        let end = if is_field { 0 } else { end + rest.find([',', '}']).unwrap_or(0) };
        let (key, rest) = self.rest.split_at(end);
        self.rest = rest;
        key.trim()
    }

    fn fields(&mut self, closing: char, macros: &Macros) -> Result<Pairs, String> {
        let mut fields = Pairs::new();
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            if let Some(rest) = self.rest.strip_prefix(closing) {
                self.rest = rest;
                return Ok(fields);
            }
            if self.rest.starts_with('%') {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            let end = self.rest.find(['=', ',', '{', '}', '"']).ok_or(UNCLOSED)?;
            let (name, rest) = self.rest.split_at(end);
            let name = name.trim();
            self.rest =
                rest.strip_prefix('=').filter(|_| !name.is_empty() && !name.contains('\n')).ok_or_else(|| {
                    let near: String = self.rest.lines().next().unwrap_or_default().chars().take(40).collect();
                    format!(
                        "an entry in which no field starts at {near:?}; is a brace, a quotation mark or an = missing?"
                    )
                })?;
            fields.push((name.to_lowercase(), self.value(closing, macros)?));
        }
    }

    fn value(&mut self, closing: char, macros: &Macros) -> Result<String, String> {
        let mut value = String::new();
        loop {
            let rest = self.rest.trim_start();
            let (part, length) = if rest.starts_with(['{', '"']) {
                let end =
                    if rest.starts_with('{') { tex_group_end(rest) } else { quotation_end(rest) }.ok_or(UNCLOSED)?;
                (&rest[1..end], end + 1)
            } else {
                let word = &rest[..rest.find([',', '#', '\n', '%', closing]).ok_or(UNCLOSED)?];
                (self.expand(word.trim(), macros), word.len())
            };
            self.bytes += part.len();
            if self.bytes > MAX_RECORD_BYTES {
                return Err(too_large());
            }
            value.push_str(part);
            self.rest = rest[length..].trim_start();
            match self.rest.strip_prefix('#') {
                Some(rest) => self.rest = rest,
                None => return Ok(value),
            }
        }
    }

    /// Styles define the months, whose names the reader knows.
    fn expand<'w>(&mut self, word: &'w str, macros: &'w Macros) -> &'w str {
        let name = word.to_lowercase();
        if let Some(text) = macros.texts.get(&name) {
            return text;
        }
        let is_month =
            name.get(..3).is_some_and(|start| is_among(start, "jan feb mar apr may jun jul aug sep oct nov dec"));
        if word.starts_with(char::is_alphabetic) && !is_month {
            self.undefined.push(word.to_owned());
        }
        word
    }
}

/// Where the quotation that `text` starts with ends. A mark within braces, or that of an umlaut, does not end it.
fn quotation_end(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for at in memchr::memchr3_iter(b'{', b'}', b'"', text.as_bytes()).skip(1) {
        match text.as_bytes()[at] {
            b'{' => depth += 1,
            b'}' => depth = depth.checked_sub(1)?,
            _ if depth == 0 && !text[..at].ends_with('\\') => return Some(at),
            _ => {}
        }
    }
    None
}

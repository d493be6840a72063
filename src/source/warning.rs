//! What a reader could not use, or finds doubtful, in a record that still loads.

use crate::model::{Field, Id, Record};
use regex::Regex;
use std::cell::RefCell;
use std::sync::LazyLock;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: WarningKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WarningKind {
    BadField,
    BadIdentifier,
    NoYear,
    NoTitle,
    NamelessAuthor,
    SharedIdentifier,
    RepeatedIdentifier,
    ReplacementCharacter,
    Garbled,
    UnreadColumns,
    Truncated,
    Skipped,
}

impl WarningKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::BadField => "bad-field",
            Self::BadIdentifier => "bad-identifier",
            Self::NoYear => "no-year",
            Self::NoTitle => "no-title",
            Self::NamelessAuthor => "nameless-author",
            Self::SharedIdentifier => "shared-identifier",
            Self::RepeatedIdentifier => "repeated-identifier",
            Self::ReplacementCharacter => "replacement-character",
            Self::Garbled => "garbled-text",
            Self::UnreadColumns => "unread-columns",
            Self::Truncated => "truncated",
            Self::Skipped => "skipped",
        }
    }
}

#[derive(Default)]
pub struct Warnings(RefCell<Vec<Warning>>);

impl Warnings {
    pub fn push(&self, kind: WarningKind, detail: impl Into<String>) {
        self.0.borrow_mut().push(Warning { kind, detail: detail.into() });
    }

    /// Warns that the `value` under `name` is not what was `expected`.
    pub fn not<T>(&self, kind: WarningKind, name: &str, expected: &str, value: &str) -> Option<T> {
        self.push(kind, format!("\"{name}\" is not {expected}: {}", &value[..value.floor_char_boundary(80)]));
        None
    }

    /// An identifier with a sound check digit, or else a warning.
    pub fn id(&self, name: &str, text: &str, parse: impl Fn(&str) -> Option<Id>) -> Option<Id> {
        parse(text)
            .filter(Id::is_sound)
            .or_else(|| self.not(WarningKind::BadIdentifier, name, "a valid identifier", text))
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0.into_inner()
    }
}

/// The checks that are the same for every format.
pub fn review(record: &Record, text: &str, warnings: &Warnings) {
    let facts = &record.facts;
    if facts.date.is_none() {
        warnings.push(WarningKind::NoYear, "no year of publication");
    }
    if facts.get(Field::Title).is_none() {
        warnings.push(WarningKind::NoTitle, "no title");
    }
    if text.contains('\u{FFFD}') {
        warnings.push(WarningKind::ReplacementCharacter, "holds U+FFFD, the mark of a lost character");
    }
    let backspace = || BACKSPACE.find(text).filter(|_| text.starts_with(['{', '[']));
    if let Some(found) = GARBLED.find(text).or_else(backspace) {
        let near = &text
            [text.floor_char_boundary(found.start().saturating_sub(15))..text.floor_char_boundary(found.end() + 15)];
        let detail =
            format!("holds control characters, which are dropped, or text that was decoded wrongly, near {near:?}");
        warnings.push(WarningKind::Garbled, detail);
    }
}

/// A control character other than white space, or UTF-8 that was read as Latin-1; each also as JSON and XML escape it.
static GARBLED: LazyLock<Regex> = LazyLock::new(|| {
    let raw = r"[\x00-\x08\x0E-\x1D\x7F-\x9F]|Ã[\xA0-\xBF]|Â[\xA0-\xBF]|â€";
    let escaped = r"\\u00(?i:0[0-8ef]|1[0-9a-f]|7f|[89][0-9a-f]|c[23]\\u00[ab][0-9a-f]|e2\\u20ac)|&#(?:x[89][0-9A-Fa-f]|12[89]|1[34][0-9]|15[0-9]);";
    Regex::new(&[raw, escaped].join("|")).expect("a valid pattern")
});

/// As JSON escapes it: after any backslashes that stand for themselves.
static BACKSPACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^\\](?:\\\\)*\\b").expect("a valid pattern"));

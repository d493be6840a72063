//! Text as sources deposit it, made plain; and the keys by which texts are compared.

use super::markup::without_markup;
use regex::Regex;
use std::borrow::Cow;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const ON_THE_LINE: &str = "0123456789+-=()n";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ";

/// Text without markup, entities, control characters or stray spaces, in NFC.
pub fn plain(text: &str) -> String {
    let mut text = Cow::Borrowed(text);
    // Some publishers escape twice, and a few three times.
    for _ in 0..3 {
        match html_escape::decode_html_entities(text.as_ref()) {
            Cow::Owned(decoded) => text = decoded.into(),
            Cow::Borrowed(_) => break,
        }
    }
    if text.contains('<') {
        text = without_markup(&text).into();
    }
    tidy(&text)
}

/// Text in NFC with single spaces.
pub fn tidy(text: &str) -> String {
    // Most text is tidy already.
    let is_printable_ascii = text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    if is_printable_ascii && !text.starts_with(' ') && !text.ends_with(' ') && !text.contains("  ") {
        return text.into();
    }
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}');
    let spaced = join_words(text.split(is_gap), text.len());
    if spaced.is_ascii() || is_nfc_quick(spaced.chars()) == IsNormalized::Yes { spaced } else { spaced.nfc().collect() }
}

fn join_words<'a>(words: impl Iterator<Item = &'a str>, capacity: usize) -> String {
    let mut joined = String::with_capacity(capacity);
    for word in words.filter(|word| !word.is_empty()) {
        if !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(word);
    }
    joined
}

/// The text in Unicode's raised characters, if it has one for each.
pub fn superscript(text: &str) -> Option<String> {
    let raise = |c| RAISED.chars().nth(ON_THE_LINE.find(if matches!(c, '−' | '–') { '-' } else { c })?);
    text.chars().map(raise).collect()
}

/// The character that a raised one stands for.
pub fn lowered(raised: char) -> Option<char> {
    ON_THE_LINE.chars().nth(RAISED.chars().position(|known| known == raised)?)
}

/// Lower-case words without accents or punctuation.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut push = |c: char| match c {
        '\'' | '\u{2019}' => {}
        'ß' => folded.push_str("ss"),
        'æ' => folded.push_str("ae"),
        'œ' => folded.push_str("oe"),
        'þ' => folded.push_str("th"),
        'ø' => folded.push('o'),
        'ł' => folded.push('l'),
        'đ' | 'ð' => folded.push('d'),
        'ı' => folded.push('i'),
        'ς' => folded.push('σ'),
        c if c.is_alphanumeric() => folded.push(c),
        _ => folded.push(' '),
    };
    if text.is_ascii() {
        text.chars().for_each(|c| push(c.to_ascii_lowercase()));
    } else {
        text.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_combining_mark(c)).for_each(push);
    }
    join_words(folded.split(' '), folded.len())
}

/// Text that a spreadsheet will not take for a formula.
pub fn defused(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}

/// Whether a list of words that are parted by spaces has this one.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// For a pattern that is written in the program.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

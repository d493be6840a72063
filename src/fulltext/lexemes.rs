//! A typed search, cut into its words, operators and brackets.

use super::TextPart;
use super::syntax::SearchWord;
use super::words::{for_each_word, is_apostrophe, is_letter};
use crate::model::Years;
use std::ops::RangeInclusive;

/// Where an open span of years starts or ends.
const ALL_YEARS: RangeInclusive<u16> = 1000..=2100;
/// Deeper brackets are punctuation.
const DEEPEST: usize = 40;
pub const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];

#[derive(PartialEq)]
pub enum Lexeme {
    Words { words: Vec<SearchWord>, is_quoted: bool },
    Part(TextPart),
    And,
    Or,
    Not,
    Open,
    Close,
}

/// Whether a character leaves the words on its two sides together, as in "COVID-19" and "C++".
fn is_within_compound(c: char) -> bool {
    is_letter(c) || is_apostrophe(c) || matches!(c, '-' | '\u{2010}' | '.' | '+' | '#' | '*')
}

/// Each closing bracket has its opening one.
pub fn lexemes_of(text: &str, has_operators: bool) -> Vec<Lexeme> {
    let mut lexemes = Vec::new();
    let mut depth = 0;
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|c| !is_within_compound(c)).unwrap_or(rest.len()).max(first.len_utf8());
        let (piece, mut after) = rest.split_at(length);
        match piece {
            "AND" if has_operators => lexemes.push(Lexeme::And),
            "OR" if has_operators => lexemes.push(Lexeme::Or),
            "NOT" if has_operators => lexemes.push(Lexeme::Not),
            // Between phrases or brackets, these are no words.
            "and" | "or" | "not" if is_after_phrase(&lexemes) && after.trim_start().starts_with(opens_phrase) => {
                lexemes.push(match piece {
                    "and" => Lexeme::And,
                    "or" => Lexeme::Or,
                    _ => Lexeme::Not,
                });
            }
            "(" => {
                depth += 1;
                if depth <= DEEPEST {
                    lexemes.push(Lexeme::Open);
                }
            }
            ")" if depth > 0 => {
                if depth <= DEEPEST {
                    lexemes.push(Lexeme::Close);
                }
                depth -= 1;
            }
            _ if QUOTES.contains(&first) => {
                if let Some((quoted, beyond)) = after.split_once(QUOTES) {
                    let star = if beyond.starts_with('*') { "*" } else { "" };
                    lexemes.extend(words_of(&[quoted, star].concat(), true));
                    after = beyond;
                }
            }
            // With a space after it, it is more likely a pasted title: "The author: a review".
            _ if let Some(value) = after.strip_prefix(':').filter(|value| value.starts_with(|c: char| c != ' '))
                && let Some(part) = TextPart::named(piece) =>
            {
                lexemes.push(Lexeme::Part(part));
                after = value;
                if part == TextPart::Year
                    && let Some((years, beyond)) = span_of_years(value)
                {
                    lexemes.extend(each_year(years));
                    after = beyond;
                }
            }
            _ => lexemes.extend(words_of(piece, false)),
        }
        rest = after;
    }
    lexemes
}

fn is_after_phrase(lexemes: &[Lexeme]) -> bool {
    matches!(lexemes.last(), Some(Lexeme::Close | Lexeme::Words { is_quoted: true, .. }))
}

fn opens_phrase(c: char) -> bool {
    c == '(' || QUOTES.contains(&c)
}

/// The years at the start of a text, such as `2019-2021`, `2020-` or `<2000`, and the text after them.
pub fn span_of_years(text: &str) -> Option<(RangeInclusive<u16>, &str)> {
    let (span, rest) = text.split_at(text.find(|c: char| c.is_whitespace() || ",;)".contains(c)).unwrap_or(text.len()));
    let bound = span.trim_start_matches(['<', '>', '=']);
    let Years { first, last } = bound.parse().ok().filter(|years| *years != Years::ALL)?;
    let first = first.unwrap_or(*ALL_YEARS.start());
    let last = last.unwrap_or(*ALL_YEARS.end());
    let years = match &span[..span.len() - bound.len()] {
        "" | "=" => first..=last,
        ">" => last + 1..=*ALL_YEARS.end(),
        ">=" => first..=*ALL_YEARS.end(),
        "<" => *ALL_YEARS.start()..=first - 1,
        "<=" => *ALL_YEARS.start()..=last,
        _ => return None,
    };
    (!years.is_empty()).then_some((years, rest))
}

/// "2019-2021" as `(2019 OR 2020 OR 2021)`.
fn each_year(years: RangeInclusive<u16>) -> Vec<Lexeme> {
    let last = *years.end();
    let mut lexemes = vec![Lexeme::Open];
    for year in years {
        lexemes.extend(words_of(&year.to_string(), false));
        lexemes.push(if year < last { Lexeme::Or } else { Lexeme::Close });
    }
    lexemes
}

fn words_of(text: &str, is_quoted: bool) -> Option<Lexeme> {
    let mut words: Vec<SearchWord> = Vec::new();
    let mut pieces = text.split('*').peekable();
    while let Some(piece) = pieces.next() {
        for_each_word(piece, |word| words.push(SearchWord { text: word.to_owned(), is_prefix: false }));
        let is_starred = pieces.peek().is_some_and(|next| !next.starts_with(is_letter)) && piece.ends_with(is_letter);
        if let Some(last) = words.last_mut().filter(|_| is_starred) {
            last.is_prefix = true;
        }
    }
    (!words.is_empty()).then_some(Lexeme::Words { words, is_quoted })
}

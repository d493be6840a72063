//! What somebody who types a search means. Any text is one: what fits no rule is punctuation.

use super::TextPart;
use super::lexemes::{Lexeme, lexemes_of, span_of_years};
use super::words::{for_each_word, normalised};
use std::iter::Peekable;

const MOST_WORDS: usize = 2000;
/// Parts the searches that [`any_of`] joins. No keyboard has it.
const BETWEEN_SEARCHES: char = '\u{1E}';

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextSearch {
    Phrase(SearchPhrase),
    /// `is_loose` where no AND was written, so that a ranking may do without some of its plain words.
    All {
        parts: Vec<Self>,
        is_loose: bool,
    },
    Any(Vec<Self>),
    Not(Box<Self>),
}

/// One word, or several in a row: in quotation marks, joined by hyphens, or in a script without spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchPhrase {
    pub part: Option<TextPart>,
    pub words: Vec<SearchWord>,
    pub is_quoted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchWord {
    pub text: String,
    pub is_prefix: bool,
}

impl SearchPhrase {
    /// Whether it was typed with no syntax.
    pub fn is_plain(&self) -> bool {
        self.part.is_none() && !self.is_quoted && self.words.iter().all(|word| !word.is_prefix)
    }
}

/// One search for what any of these finds. A stray bracket or quotation mark in one does not reach the next.
pub fn any_of(searches: &[String]) -> String {
    searches.join(&BETWEEN_SEARCHES.to_string())
}

/// A search for all the words of a typed name, or unless `is_whole` for their starts. An initial is always a start.
pub fn name_search(text: &str, is_whole: bool) -> String {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word.to_owned()));
    let has_several = words.len() > 1;
    for word in words.iter_mut().filter(|word| !is_whole || (has_several && word.len() == 1)) {
        word.push('*');
    }
    words.join(" AND ")
}

/// Other catalogues' syntax, which is only punctuation here, and would give the opposite of what was meant.
pub fn slip_in(text: &str) -> Option<String> {
    for value in text.split_whitespace().filter_map(|word| word.strip_prefix("year:")) {
        if value.contains(['-', '–', '<', '>', '[']) && !value.starts_with('(') && span_of_years(value).is_none() {
            return Some(format!("year:{value} is no span of years, as year:2019-2021, year:2020- and year:<2000 are"));
        }
    }
    let word = text
        .split_whitespace()
        .skip(1)
        .find_map(|word| word.strip_prefix('-').filter(|rest| rest.starts_with(char::is_alphabetic)))?;
    Some(format!("a dash does not leave a word out of a search; for that, write NOT {word}"))
}

impl TextSearch {
    /// `None` if the text has no word.
    pub fn parse(text: &str) -> Result<Option<Self>, String> {
        let mut searches = Vec::new();
        let mut count = 0;
        for text in normalised(text).split(BETWEEN_SEARCHES) {
            let mut lexemes = lexemes_of(text, true);
            if !lexemes.iter().any(|lexeme| matches!(lexeme, Lexeme::Words { .. })) {
                lexemes = lexemes_of(text, false);
            }
            for lexeme in &lexemes {
                if let Lexeme::Words { words, .. } = lexeme {
                    count += words.len();
                }
            }
            if count > MOST_WORDS {
                return Err(format!("a search has at most {MOST_WORDS} words"));
            }
            searches.extend(alternatives(&mut lexemes.into_iter().peekable(), None));
        }
        Ok(joined(searches, Self::Any))
    }

    /// Its phrases but those under NOT, in the order of the text.
    pub fn wanted_phrases(&self) -> Vec<&SearchPhrase> {
        match self {
            Self::Phrase(phrase) => vec![phrase],
            Self::All { parts, .. } | Self::Any(parts) => parts.iter().flat_map(Self::wanted_phrases).collect(),
            Self::Not(_) => Vec::new(),
        }
    }
}

fn joined(mut parts: Vec<TextSearch>, join: impl FnOnce(Vec<TextSearch>) -> TextSearch) -> Option<TextSearch> {
    if parts.len() > 1 { Some(join(parts)) } else { parts.pop() }
}

type Lexemes = Peekable<std::vec::IntoIter<Lexeme>>;

/// Reads up to a closing bracket, and takes that too.
fn alternatives(lexemes: &mut Lexemes, part: Option<TextPart>) -> Option<TextSearch> {
    let mut found = Vec::new();
    loop {
        found.extend(conjunction(lexemes, part));
        if lexemes.next() != Some(Lexeme::Or) {
            return joined(found, TextSearch::Any);
        }
    }
}

fn conjunction(lexemes: &mut Lexemes, outer_part: Option<TextPart>) -> Option<TextSearch> {
    let mut parts = Vec::new();
    let mut is_loose = true;
    let mut is_negated = false;
    let mut part = outer_part;
    while let Some(lexeme) = lexemes.next_if(|lexeme| !matches!(lexeme, Lexeme::Or | Lexeme::Close)) {
        let operand = match lexeme {
            Lexeme::Words { words, is_quoted } => Some(TextSearch::Phrase(SearchPhrase { part, words, is_quoted })),
            Lexeme::Open => alternatives(lexemes, part),
            Lexeme::Part(named) => {
                part = Some(named);
                continue;
            }
            Lexeme::Not => {
                is_negated = !is_negated;
                continue;
            }
            Lexeme::And | Lexeme::Or | Lexeme::Close => {
                is_loose = false;
                continue;
            }
        };
        match operand {
            Some(operand) if is_negated => parts.push(TextSearch::Not(operand.into())),
            // Brackets around plain words, as a pasted title has them, change nothing.
            Some(TextSearch::All { parts: inner, is_loose: true }) => parts.extend(inner),
            other => parts.extend(other),
        }
        is_negated = false;
        part = outer_part;
    }
    joined(parts, |parts| TextSearch::All { parts, is_loose })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(search: &TextSearch) -> String {
        let list = |parts: &[TextSearch], sign| format!("({})", parts.iter().map(spelt).collect::<Vec<_>>().join(sign));
        match search {
            TextSearch::Phrase(SearchPhrase { part, words, is_quoted }) => {
                let words: Vec<_> = words
                    .iter()
                    .map(|word| format!("{}{}", word.text, if word.is_prefix { "*" } else { "" }))
                    .collect();
                let part = part.map(|part| format!("{part:?}:")).unwrap_or_default();
                part + &if *is_quoted { format!("'{}'", words.join(" ")) } else { words.join("-") }
            }
            TextSearch::All { parts, is_loose } => list(parts, if *is_loose { " " } else { " & " }),
            TextSearch::Any(parts) => list(parts, " | "),
            TextSearch::Not(inner) => format!("!{}", spelt(inner)),
        }
    }

    fn read(text: &str) -> String {
        TextSearch::parse(text).unwrap().as_ref().map(spelt).unwrap_or_default()
    }

    #[test]
    fn operators_bind_as_in_other_catalogues() {
        for (text, expected) in [
            ("a b OR c AND d", "((a b) | (c & d))"),
            ("(a OR b) c NOT d", "((a | b) c !d)"),
            ("“entity resolution” OR \"record link*\"", "('entity resolution' | 'record link*')"),
            ("Title:(a OR b) author:\"Han, J\" c", "((Title:a | Title:b) Author:'han j' c)"),
            ("\"a\" or \"b c\"* year:2019-2020", "('a' | ('b c*' (Year:2019 | Year:2020)))"),
            ("a and b or not c", "(a and b or not c)"),
            ("COVID-19,C++ 数据库", "(covid-19 c++ 数-据-库)"),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn stray_punctuation_is_passed_over() {
        for (text, expected) in [
            ("a) (b \"c", "(a b c)"),
            ("OR a AND", "a"),
            ("NOT", "not"),
            ("The author: a review (part 2)", "(the author a review part 2)"),
            ("http://x * [y] ^2 ~ title:", "(http x y 2 title)"),
            ("\"\" () ?", ""),
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
        assert_eq!(read(&format!("{}a", "(".repeat(100_000))), "a");
        assert_eq!(read(&any_of(&["(a \"b".into(), "c\" d".into()])), "((a b) | (c d))");
    }

    #[test]
    fn a_name_that_is_being_typed_has_no_syntax() {
        assert_eq!(read(&name_search("Test, Zoë OR \"title:x", false)), "(test* & zoe* & or* & title* & x*)");
        assert_eq!(read(&name_search("Test, Z.", true)), "(test & z*)");
        assert_eq!(read(&name_search("R", true)), "r");
    }

    #[test]
    fn too_many_words_are_refused() {
        assert!(TextSearch::parse(&"a ".repeat(MOST_WORDS)).is_ok());
        assert!(TextSearch::parse(&"a ".repeat(MOST_WORDS + 1)).is_err());
    }
}

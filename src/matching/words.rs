//! Text as words, with the punctuation between them, and the ways in which two runs of words can agree.

use crate::model::text::fold;
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3Default;

/// What stands between two words. The wider sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Space,
    Dash,
    Dot,
    /// A comma, a bracket or their like, or the start or end of the text.
    Break,
}

#[derive(Clone, Debug)]
pub struct TextWord {
    /// Folded.
    pub word: String,
    pub before: Gap,
    pub after: Gap,
    /// Whether it has at most one small letter for every two capitals, as `CNRS` and `CNPq` do.
    pub is_in_capitals: bool,
}

impl TextWord {
    pub fn is_number(&self) -> bool {
        self.word.contains(|c: char| c.is_ascii_digit())
    }
}

pub fn tokens(text: &str) -> Vec<TextWord> {
    let is_of_word = |c: char| c.is_alphanumeric() || matches!(c, '\'' | '\u{2019}' | '\u{300}'..='\u{36F}');
    let mut tokens: Vec<TextWord> = Vec::new();
    let mut gap = Gap::Break;
    for piece in text.split_inclusive(|c| !is_of_word(c)) {
        let written = piece.trim_end_matches(|c| !is_of_word(c));
        let word = squeezed(written);
        if !word.is_empty() {
            if let Some(last) = tokens.last_mut() {
                last.after = gap;
            }
            let capitals = written.chars().filter(|c| c.is_uppercase()).count();
            let is_in_capitals = capitals >= 2 * written.chars().filter(|c| c.is_lowercase()).count().max(1);
            tokens.push(TextWord { word, before: gap, after: Gap::Break, is_in_capitals });
            gap = Gap::Space;
        }
        gap = gap.max(match piece[written.len()..].chars().next() {
            None | Some(' ' | '&') => Gap::Space,
            Some('-' | '\u{2010}'..='\u{2015}') => Gap::Dash,
            Some('.') => Gap::Dot,
            Some(_) => Gap::Break,
        });
    }
    tokens
}

/// Folded, and without spaces, so that `sub-group` is `subgroup`.
pub fn squeezed(text: &str) -> String {
    let mut folded = fold(text);
    folded.retain(|c| c != ' ');
    folded
}

/// Before folding drops them, so that "C++" is not "C".
pub fn with_signs_spelt(text: &str) -> String {
    text.replace('&', " and ").replace("++", " plus plus").replace('#', " sharp")
}

/// `Würzburg` folds to `wurzburg`, and is also written `Wuerzburg`.
pub fn without_umlaut_spellings(folded: &str) -> String {
    folded.replace("ue", "u").replace("oe", "o").replace("ae", "a")
}

/// An organisation's or a venue's name, folded, and without a leading article.
pub fn plain_name(name: &str) -> String {
    let folded = fold(&name.replace('&', " and "));
    folded.strip_prefix("the ").unwrap_or(&folded).to_owned()
}

/// The same on every machine. Two texts that share one only become candidates, or lend a little evidence.
pub fn key(parts: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

pub fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "and"
            | "at"
            | "by"
            | "for"
            | "in"
            | "of"
            | "on"
            | "the"
            | "to"
            | "with"
            | "de"
            | "del"
            | "der"
            | "des"
            | "di"
            | "du"
            | "et"
            | "fur"
            | "la"
            | "le"
            | "und"
            | "y"
    )
}

/// `phys` for `physical`, and `natl` for `national`.
pub fn abbreviates(short: &str, word: &str) -> bool {
    let is_contracted = || {
        let mut letters = word.chars();
        short.len() >= 3
            && short.chars().next() == word.chars().next()
            && short.chars().last() == word.chars().last()
            && short.chars().all(|letter| letters.any(|own| own == letter))
    };
    word.starts_with(short) || is_contracted()
}

/// How many of `words` are found in `text` in their order, by `agree`.
pub fn in_order<A, B>(words: &[A], text: &[B], agree: impl Fn(&A, &B) -> bool) -> usize {
    let mut best = vec![0; text.len() + 1];
    for word in words {
        let mut diagonal = 0;
        for (place, other) in text.iter().enumerate() {
            let above = best[place + 1];
            best[place + 1] = if agree(word, other) { diagonal + 1 } else { above.max(best[place]) };
            diagonal = above;
        }
    }
    best[text.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_knows_the_widest_gap_on_either_side() {
        let found = tokens("Univ. d’Évora-Sud, (CNPq)");
        let outline: Vec<_> =
            found.iter().map(|token| (token.word.as_str(), token.after, token.is_in_capitals)).collect();
        let expected = [
            ("univ", Gap::Dot, false),
            ("devora", Gap::Dash, false),
            ("sud", Gap::Break, false),
            ("cnpq", Gap::Break, true),
        ];
        assert_eq!(outline, expected);
    }

    #[test]
    fn an_abbreviation_is_a_start_or_a_contraction() {
        assert!(abbreviates("phys", "physical") && abbreviates("natl", "national"));
        assert!(!abbreviates("nl", "national") && !abbreviates("physical", "phys"));
    }

    #[test]
    fn words_count_only_in_their_order() {
        assert_eq!(in_order(&["a", "b", "c", "d"], &["x", "c", "a", "b", "y", "d"], |a, b| a == b), 3);
    }
}

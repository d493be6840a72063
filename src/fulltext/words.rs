//! The words of a text, as both the index and a search spell them.

use crate::model::text::fold;
use std::borrow::Cow;
use unicode_normalization::char::is_combining_mark;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// From α to ω, with the final sigma in its place.
const GREEK_LETTERS: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

/// Whether it is a word by itself: Chinese and Japanese have no spaces, and Korean joins particles to its words.
pub fn is_syllabic(c: char) -> bool {
    matches!(c, '\u{3005}'..='\u{3007}' | '\u{3041}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}'
        | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
        && c.is_alphanumeric()
}

fn is_greek(c: char) -> bool {
    matches!(c, '\u{370}'..='\u{3FF}' | '\u{1F00}'..='\u{1FFF}')
}

fn name_of_greek(letter: char) -> Option<&'static str> {
    let place = u32::from(letter.to_lowercase().next()?).checked_sub(u32::from('α'))?;
    GREEK_LETTERS.get(place as usize).copied()
}

pub fn is_apostrophe(c: char) -> bool {
    matches!(c, '\'' | '\u{2019}')
}

pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Full-width and other variant characters become the usual ones. Soft hyphens go, and so does ™, which would spell TM.
pub fn normalised(text: &str) -> Cow<'_, str> {
    let is_dropped = |c: char| matches!(c, '\u{AD}' | '\u{200C}' | '\u{200D}' | '™');
    if text.is_ascii() || (is_nfkc_quick(text.chars()) == IsNormalized::Yes && !text.contains(is_dropped)) {
        return text.into();
    }
    text.chars().filter(|&c| !is_dropped(c)).nfkc().collect::<String>().into()
}

/// Visits each word, in lower case and without accents.
pub fn for_each_word(text: &str, mut visit: impl FnMut(&str)) {
    let text = normalised(text);
    let mut word = String::new();
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let is_alone = || !is_greek(previous) && !text[at + c.len_utf8()..].starts_with(is_greek);
        if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_lowercase());
        } else if c == ' ' {
            finish(&mut word, &mut visit);
        } else if is_syllabic(c) {
            finish(&mut word, &mut visit);
            visit(c.encode_utf8(&mut [0; 4]));
        } else if let Some(name) = name_of_greek(c).filter(|_| is_alone()) {
            // As a symbol: "TGF-β" is "TGF-beta".
            finish(&mut word, &mut visit);
            visit(name);
        } else if is_letter(c) {
            word.push(c);
        } else if is_apostrophe(c) && word != "l" && word != "d" {
            // "O'Brien" is one word, and "l'analyse" two.
        } else {
            word.push_str(sign_of_language(&word, &text[at..]));
            finish(&mut word, &mut visit);
        }
        previous = c;
    }
    finish(&mut word, &mut visit);
}

/// What makes "C++" and "C#" other words than "C".
fn sign_of_language(word: &str, after: &str) -> &'static str {
    match word.len() {
        1.. if after.starts_with("++") => "++",
        1 if after.starts_with('#') && word.starts_with(char::is_alphabetic) => "#",
        _ => "",
    }
}

fn finish(word: &mut String, visit: &mut impl FnMut(&str)) {
    if !word.is_ascii() {
        *word = fold(word).replace(' ', "");
    }
    if !word.is_empty() {
        visit(word);
        word.clear();
    }
}

pub fn stem(word: &str) -> Cow<'_, str> {
    frostem::Stemmer::new(frostem::Algorithm::English).stem(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_has_the_words_that_people_see_in_it() {
        for (text, expected) in [
            ("Søren O'Brien-Müller", "soren obrien muller"),
            ("Mu\u{308}ller, STRAßE", "muller strasse"),
            ("C, C++11 and C# (not A+B or #1)", "c c++ 11 and c# not a b or 1"),
            ("AI技术のデータ", "ai 技 术 の デ ー タ"),
            ("ﾃﾞｰﾀ・ＡＩ", "デ ー タ ai"),
            ("TGF-β1 and Λόγος", "tgf beta 1 and λογοσ"),
            ("l’analyse de Zoë's Java™ ef\u{AD}ﬁciency", "l analyse de zoes java efficiency"),
            ("?! --", ""),
        ] {
            let mut words = Vec::new();
            for_each_word(text, |word| words.push(word.to_owned()));
            assert_eq!(words.join(" "), expected);
        }
    }
}

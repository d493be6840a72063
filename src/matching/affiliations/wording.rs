//! The words of a body's or a place's name: which of them count, and one spelling for each.

use crate::matching::words::{TextWord, is_filler, tokens, without_umlaut_spellings};
use crate::model::text::is_among;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

pub fn is_passed_over(word: &str) -> bool {
    (is_filler(word) && word != "a")
        || is_among(word, "da do dos das della degli studi e i en fuer zu van het voor d l")
}

/// One spelling for the words that languages and abbreviations spell in many ways.
pub fn usual(word: &str) -> &str {
    match word {
        _ if word.starts_with("univers")
            && is_among(
                &word[7..],
                "ity ities ita itat itaet itas itet iteit itatea itatii ite iti idad idade itesi itetet it",
            ) =>
        {
            "university"
        }
        "univ" | "uni" | "u" | "uniwersytet" | "univerzita" | "univerza" => "university",
        "inst" | "institut" | "instituto" | "istituto" | "instytut" | "instituut" | "institutet" => "institute",
        "centre" | "centro" | "ctr" | "centrum" | "zentrum" => "center",
        "natl" | "nacional" | "nazionale" => "national",
        "hosp" | "hopital" | "ospedale" | "hospitals" => "hospital",
        "saint" => "st",
        "sciences" | "sci" => "science",
        "laboratories" | "lab" | "labs" => "laboratory",
        "technologies" | "technol" => "technology",
        "coll" => "college",
        "sch" => "school",
        "childrens" => "children",
        "organisation" => "organization",
        _ => word,
    }
}

fn spelt_plainly(word: &str) -> String {
    without_umlaut_spellings(usual(word))
}

pub fn telling_words(tokens: &[TextWord]) -> Vec<String> {
    tokens.iter().filter(|token| !is_passed_over(&token.word)).map(|token| spelt_plainly(&token.word)).collect()
}

/// ROR puts a company's country after its name, in brackets.
pub fn without_qualifier(name: &str) -> &str {
    name.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map_or(name, |(name, _)| name)
}

/// A city's name, as the gazetteer holds it.
pub fn plain_place(name: &str) -> String {
    plain_words(&tokens(name))
}

pub fn plain_words(tokens: &[TextWord]) -> String {
    telling_words(tokens).join(" ")
}

/// Whether the word says what a body is or does, and not which one it is.
pub fn is_generic_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| include_str!("generic-words.txt").split_ascii_whitespace().map(spelt_plainly).collect());
    WORDS.contains(&spelt_plainly(word))
}

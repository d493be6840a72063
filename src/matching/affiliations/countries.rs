//! The countries that an affiliation names.

use crate::matching::words::{Gap, TextWord, tokens};
use crate::model::text::is_among;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::LazyLock;

const MOST_WORDS: usize = 5;

/// Each has a code of ISO 3166, and the names of that country or of its states.
const LINES: &str = include_str!("countries.txt");

static NAMES: LazyLock<FxHashMap<String, Vec<&'static str>>> = LazyLock::new(|| {
    let mut codes = FxHashMap::<String, Vec<_>>::default();
    for (code, names) in LINES.lines().filter_map(|line| line.split_once(' ')) {
        for name in names.split(", ") {
            codes.entry(joined(&tokens(name))).or_default().push(code);
        }
    }
    codes
});

/// The first name of a code's line.
pub fn country_name(code: &str) -> Option<&'static str> {
    LINES.lines().find_map(|line| line.strip_prefix(code)?.strip_prefix(' '))?.split(", ").next()
}

pub fn joined(tokens: &[TextWord]) -> String {
    tokens.iter().map(|token| token.word.as_str()).collect::<Vec<_>>().join(" ")
}

pub struct CountryMention {
    pub span: Range<usize>,
    pub codes: &'static [&'static str],
}

/// A name counts where it ends a part of the text, unlike that in "China Medical University" or "Jordan Street".
pub fn mentions(tokens: &[TextWord]) -> Vec<CountryMention> {
    let mut found = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let ends = (start + 1..=tokens.len().min(start + MOST_WORDS)).rev();
        let named = ends.filter_map(|end| Some((end, NAMES.get(&joined(&tokens[start..end]))?))).next();
        let Some((end, codes)) = named else {
            if is_state_and_zip_code(&tokens[start..]) {
                found.push(CountryMention { span: start..start + 1, codes: &["US"] });
            }
            start += 1;
            continue;
        };
        let ends_part = tokens[end - 1].after >= Gap::Dash
            || tokens.get(end).is_some_and(|next| next.is_number() || is_among(&next.word, "and email usa"));
        if ends_part {
            found.push(CountryMention { span: start..end, codes });
        }
        start = end;
    }
    found
}

/// As in `PA 19085`.
fn is_state_and_zip_code(tokens: &[TextWord]) -> bool {
    const STATES: &str = "ak al ar az ca co ct dc de fl ga hi ia id il in ks ky la ma md me mi mn mo ms mt nc nd ne nh nj nm nv \
        ny oh ok or pa ri sc sd tn tx ut va vt wa wi wv wy";
    let [state, code, ..] = tokens else { return false };
    let is_zip_code = code.before == Gap::Space && code.word.len() == 5 && code.word.parse::<u32>().is_ok();
    is_zip_code && state.is_in_capitals && is_among(&state.word, STATES)
}

/// Writers and ROR differ on whether these are countries of their own.
pub fn includes(named: &str, code: &str) -> bool {
    named == code
        || matches!(
            (named, code),
            ("CN", "HK" | "MO" | "TW")
                | ("HK" | "MO", "CN")
                | ("US", "PR")
                | ("PR", "US")
                | ("FR", "NC" | "RE" | "GP" | "GF" | "MQ" | "PF")
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(text: &str) -> Vec<&'static str> {
        mentions(&tokens(text)).iter().flat_map(|mention| mention.codes).copied().collect()
    }

    #[test]
    fn a_country_ends_a_part_and_the_longest_name_counts() {
        assert_eq!(named("China Test Hall, Jordan Street, New Mexico 87501, U.S.A."), ["US", "US"]);
        assert_eq!(named("Shenyang 110819, Peoples R China"), ["CN"]);
        assert_eq!(named("Tbilisi, Georgia"), ["GE", "US"]);
    }
}

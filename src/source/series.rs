//! The name of a conference series, from the name of one of its meetings; and of a book series.

use crate::model::text::{fold, is_among, tidy};
use regex::Regex;
use std::sync::LazyLock;

static EDITION: LazyLock<Regex> = LazyLock::new(|| {
    let tens = "twenty|thirty|forty|fou?rty|fifty|sixty|seventy";
    let ordinals =
        "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|[a-z]+teenth|[a-z]+tieth";
    let pattern = format!(
        r"(?ix) \(\s*(?:IEEE\s+)?Cat\.?\s*No[^)]*\) | ^\W*(?:(?:19|20)\d\d\W*)?proceedings\b\W*(?:of\s+)?(?:the\s+)? | \bproceedings\W*$
        | \b\d+\s?(?:st|nd|rd|th)\b | \b(?:(?:{tens})[\s-])?(?:{ordinals})\b
        | \b(?:19|20)\d\d\b | ['’]\s?\d\d\b"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// A year of two or four digits, or an ordinal, after an acronym: `SC15`, `MICRO-50`.
static ATTACHED_YEAR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\p{L})[\s-]*(?:19|20)?\d\d$").expect("a valid pattern"));

/// Words that the names of all meetings have.
const OF_ANY_MEETING: &str = "a an the of on and in for to proceeding proceedings proc companion adjunct extended abstracts \
    publication volume annual biennial international intl national joint world european asia pacific conference conferences \
    conf symposium workshop workshops meeting congress convention forum colloquium summit seminar acm ieee";

/// Whether nothing in a meeting's name tells it from others: "the 2018 International Conference".
pub fn says_nothing(name: &str) -> bool {
    let bare = fold(&EDITION.replace_all(name, " "));
    bare.split_whitespace().all(|word| word.bytes().all(|byte| byte.is_ascii_digit()) || is_among(word, OF_ANY_MEETING))
}

/// Whether other meetings may have this name too. ACM cuts its names before "on", and leaves "the ACM SIGPLAN workshop".
pub fn is_vague(name: &str) -> bool {
    let is_cut = name.starts_with("the ") || name.starts_with("Proceeding") || name.starts_with("Companion");
    says_nothing(name) || (is_cut && !name.contains(" on "))
}

/// Those that hold the papers of unrelated conferences.
pub fn is_known_book_series(title: &str) -> bool {
    let title = fold(title);
    ["lecture notes in ", "communications in computer", "ifip advances", "ceur workshop"]
        .iter()
        .any(|start| title.starts_with(start))
}

pub fn names_book_series(title: &str) -> bool {
    static SERIES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^(lecture notes|ifip|springer|(communications|studies|notes|texts|topics|methods) (in|on))\b|\bseries\b").expect("a valid pattern")
    });
    SERIES.is_match(title)
}

/// The name without year and ordinal, unless that says nothing.
pub fn from_name(name: &str) -> Option<String> {
    let bare = tidy(&EDITION.replace_all(name, " "));
    let bare = bare.replace("( ", "(").replace(" )", ")").replace("-)", ")").replace(" ()", "");
    let bare = bare.replace(" ,", ",").replace(" :", ":").replace(" .", ".");
    let bare = bare.trim_matches(|c: char| c.is_whitespace() || ",.:;-/".contains(c));
    let bare = bare.strip_prefix("The ").or(bare.strip_prefix("the ")).unwrap_or(bare);
    (!says_nothing(bare)).then(|| bare.to_owned())
}

pub fn from_acronym(acronym: &str) -> Option<String> {
    from_name(&ATTACHED_YEAR.replace(acronym, "$1"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meetings_of_one_series_get_one_name() {
        for (acronym, series) in
            [("SC15", "SC"), ("CHI '18", "CHI"), ("W4A 2019", "W4A"), ("I3D", "I3D"), ("ICSE-2004", "ICSE")]
        {
            assert_eq!(from_acronym(acronym).as_deref(), Some(series));
        }
        for name in [
            "2008 IEEE Conference on Cluster Computing (CLUSTER)",
            "Proceedings of the Twenty-First IEEE Conference on Cluster Computing (CLUSTER '19)",
            "3rd IEEE Conference on Cluster Computing (CLUSTER 2001). Proceedings.",
        ] {
            assert_eq!(from_name(name).as_deref(), Some("IEEE Conference on Cluster Computing (CLUSTER)"));
        }
        assert_eq!(from_name("Proceedings of the 2nd ACM International Conference"), None);
    }
}

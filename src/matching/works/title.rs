//! A title without what databases add to it, and how two compare.

use crate::matching::words::{is_filler, with_signs_spelt};
use crate::model::text::{fold, is_among, pattern};
use regex::Regex;
use std::sync::LazyLock;

/// No comparison reads further, so that its time is bounded.
const MOST_BYTES: usize = 400;

/// What a title says that its work is, with respect to the work of the remaining title.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Erratum,
    /// A reply, a comment, a review of a book, or a notice of retraction.
    Response,
}

#[derive(Default)]
pub struct Title {
    /// Folded.
    pub words: String,
    /// The title in its own language, which some databases give in brackets after the English one.
    pub original: Option<String>,
    pub mark: Option<Mark>,
}

/// The closer sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// They differ in a number or a letter, as two parts of a series do.
    Sequel,
    Different,
    Unknown,
    /// They differ in a few letters that may be a slip, or may make another word, as "Iran" and "Iraq".
    Reworded,
    /// One has a subtitle or a heading that the other lacks.
    Contained,
    Near,
    Equal,
}

static ERRATUM: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?:(?:author|publisher)(?:'s)? )?(?:errat(?:um|a)|corrigend(?:um|a)|corrections?|addendum)";
    let before = format!(r"^{word}(?: (?:to|for)\b\s*[:-]?|\s*:|\s+-|\.\s)|^(?:errat(?:um|a)|corrigendum)\b");
    pattern(&format!(
        r"(?i){before}|[:(-]\s*{word}\)?\.?$|\(vol\.? \w+, (?:pg|art)[^)]*\)\.?$|\([^()]*\(\d{{4}}\) \d+.*\)\)$"
    ))
});
static RESPONSE: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?:(?:the )?authors?'?s?'? )?(?:reply|response|comments?|commentary|rejoinder|discussion|retraction(?: note| notice)?|expression of concern|book review)";
    pattern(&format!(
        r#"(?i)^(?:{word}|re)(?: (?:to|on|of))?\s*[:"“'‘]|^(?:reply to|comments? on)\b|[:.(-]\s*{word}\)?\.?$"#
    ))
});
static RETRACTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:retracted(?: article)?|withdrawn)\s*:|\(retracted article.*\)$"));
/// Such as `[Review] [16 refs]`, `[French]` or `.[Erratum appears in ...]`.
static NOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\s.]\[([^\[\]]*)\]?[\s.]*$"));

impl Title {
    pub fn of(written: &str) -> Self {
        let mut rest = written.trim();
        let mut original = None;
        while let Some(note) = NOTE.captures(rest).filter(|note| note.get_match().start() > 3) {
            let text = fold(&note[1]);
            if is_set_apart(&text) {
                break;
            }
            if text.split(' ').count() > 3 && !text.contains("erratum") {
                original = Some(text);
            }
            rest = &rest[..note.get_match().start()];
        }
        let rest = RETRACTED.replace(rest, "");
        let marks = [(&*ERRATUM, Mark::Erratum), (&*RESPONSE, Mark::Response)];
        let marked = marks.into_iter().find(|(wording, _)| wording.is_match(&rest));
        let rest = marked.map_or_else(|| rest.clone(), |(wording, _)| wording.replace_all(&rest, " "));
        let mut words = fold(&with_signs_spelt(&rest));
        words.truncate(words.floor_char_boundary(MOST_BYTES));
        Self { words, original, mark: marked.map(|(_, mark)| mark) }
    }

    pub fn word_count(&self) -> usize {
        // Chinese and Japanese have no spaces, and a word in about two characters.
        let ideographs = self.words.chars().filter(|c| *c >= '\u{3040}').count();
        self.words.split_whitespace().count() + ideographs / 2
    }

    pub fn versions(&self) -> impl Iterator<Item = &str> {
        [self.words.as_str()].into_iter().chain(self.original.as_deref()).filter(|words| !words.is_empty())
    }

    pub fn likeness(&self, other: &Self) -> Likeness {
        let pairs = self.versions().flat_map(|one| other.versions().map(move |other| compare(one, other)));
        pairs.max().unwrap_or(Likeness::Unknown)
    }
}

/// A note such as `[Part 2]` or `[II]` tells two works apart, and `[16 refs]` does not.
fn is_set_apart(note: &str) -> bool {
    let is_numbered = note.split(' ').count() <= 2 && note.split(' ').any(counts) && !note.contains("ref");
    is_numbered || note.starts_with("part ")
}

fn compare(one: &str, other: &str) -> Likeness {
    let [a, b] = [one, other].map(|words| words.replace(' ', ""));
    if a == b {
        return Likeness::Equal;
    }
    let [shorter, longer] = if a.len() < b.len() { [&a, &b] } else { [&b, &a] };
    let is_contained =
        shorter.len() >= 12 && (longer.starts_with(shorter.as_str()) || longer.ends_with(shorter.as_str()));
    let slips = longer.len() / 16;
    let is_near = longer.len() - shorter.len() <= slips && strsim::levenshtein(&a, &b) <= slips;
    if !is_near && !is_contained {
        return Likeness::Different;
    }
    let [ours, theirs] = [unshared(one, other), unshared(other, one)];
    if (is_near || ours.contains(&"part") || theirs.contains(&"part"))
        && ours.concat() != theirs.concat()
        && ours.iter().chain(&theirs).any(|word| counts(word))
    {
        return Likeness::Sequel;
    }
    if is_near && are_spellings(&ours, &theirs) {
        return Likeness::Near;
    }
    // A slip of the pen leaves most of a word. "Men" for "women" is none.
    let [ours, theirs] = [ours.concat(), theirs.concat()];
    let may_be_slip = strsim::levenshtein(&ours, &theirs) <= 1 + ours.len().min(theirs.len()) / 8;
    let is_small =
        ours.len().max(theirs.len()) <= 3 && ![&ours, &theirs].iter().any(|word| is_among(word, "no non not"));
    if is_contained {
        Likeness::Contained
    } else if may_be_slip || is_small {
        Likeness::Reworded
    } else {
        Likeness::Different
    }
}

/// Whether two runs of words differ only in fillers, plurals, British spelling, or a letter of a long word.
fn are_spellings(ours: &[&str], theirs: &[&str]) -> bool {
    let [ours, theirs] = [ours, theirs].map(|words| {
        let telling = words.iter().filter(|word| !is_filler(word));
        let plain = |word: &&str| word.trim_end_matches('s').replace("our", "or").replace("ae", "e").replace('z', "s");
        telling.map(plain).collect::<Vec<_>>()
    });
    let is_slip = |(one, other): (&String, &String)| {
        let is_long = one.is_ascii() && one.len().max(other.len()) >= 8;
        one == other || (is_long && one.get(..1) == other.get(..1) && strsim::damerau_levenshtein(one, other) == 1)
    };
    ours.concat() == theirs.concat() || (ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_slip))
}

fn unshared<'a>(words: &'a str, other: &str) -> Vec<&'a str> {
    words.split(' ').filter(|word| !is_among(word, other)).collect()
}

fn counts(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) || is_among(word, "i ii iii iv v vi vii viii ix x b c d one two three")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn likeness(one: &str, other: &str) -> Likeness {
        Title::of(one).likeness(&Title::of(other))
    }

    #[test]
    fn what_databases_add_is_left_out() {
        for added in [
            "[Tests of sub-groups & sets]. [Review] [16 refs] [Romanian]",
            "Tests of subgroups and sets.[Erratum appears in J Tests. 2010 May;202(4):943]",
            "RETRACTED: Tests of subgroups and sets",
            "Essais de groupes [Tests of subgroups and sets]",
        ] {
            assert_eq!(likeness(added, "Tests of Subgroups and Sets"), Likeness::Equal, "{added}");
            assert_eq!(Title::of(added).mark, None, "{added}");
        }
    }

    #[test]
    fn an_erratum_and_a_reply_are_marked() {
        for (title, mark) in [
            ("Erratum to: Tests of sets", Some(Mark::Erratum)),
            ("Author Correction: Tests of sets", Some(Mark::Erratum)),
            ("Tests of sets (vol 360, pg 542, 2009)", Some(Mark::Erratum)),
            ("Tests of sets - Reply", Some(Mark::Response)),
            ("Comment on \"Tests of sets\"", Some(Mark::Response)),
        ] {
            let read = Title::of(title);
            assert_eq!((read.words.as_str(), read.mark), ("tests of sets", mark));
        }
        assert_eq!(Title::of("Correction of errors in sets").mark, None);
    }

    #[test]
    fn a_slip_is_near_and_another_word_or_number_is_not() {
        let title = |word| format!("Long-term outcomes of the trial of {word} in primary care settings");
        assert_eq!(likeness(&title("haemoglobin"), &title("hemoglobin")), Likeness::Near);
        assert_eq!(likeness(&title("women"), &title("men")), Likeness::Different);
        assert_eq!(likeness(&title("tumours"), &title("tumor")), Likeness::Near);
        for [one, other] in [["Iran", "Iraq"], ["UK", "US"], ["hypertension", "hypotension"], ["Gambia", "Zambia"]] {
            assert!(likeness(&title(one), &title(other)) < Likeness::Contained, "{one}");
        }
        assert!(
            likeness("中国东部地区城市化对气候的影响研究", "中国西部地区城市化对气候的影响研究") < Likeness::Contained
        );
        assert_eq!(likeness(&format!("{} [I]", title("x")), &format!("{} [II]", title("x"))), Likeness::Sequel);
        assert_eq!(likeness(&title("type 1"), &title("type 2")), Likeness::Sequel);
        assert_eq!(likeness("Sparse tests of sets", "Sparse tests of sets: part II"), Likeness::Sequel);
        assert_eq!(likeness("Sparse tests of sets", "Sparse tests of sets: a survey"), Likeness::Contained);
    }
}

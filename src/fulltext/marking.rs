//! Where a text has the words of a search, for showing them in their context.

use super::clauses::term_in;
use super::syntax::{SearchPhrase, SearchWord};
use super::words::{for_each_word, is_apostrophe, is_letter, is_syllabic};
use super::{TextPart, TextSearch};
use serde::Serialize;
use std::ops::Range;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Passage {
    pub text: String,
    pub is_match: bool,
}

/// A word as the index spells it, and where it is written.
struct PlacedWord {
    word: String,
    place: Range<usize>,
}

/// The whole text, parted at its matches. With a `width` in bytes, only about so much from before the first match on,
/// and nothing if there is none.
pub fn marked(text: &str, part: TextPart, search: &TextSearch, width: Option<usize>) -> Vec<Passage> {
    let words = placed_words(text);
    let matches = matches(&words, part, search);
    let shown = match (width, matches.first()) {
        (None, _) => 0..text.len(),
        (Some(width), Some(first)) => excerpt(text, &words, first, width),
        (Some(_), None) => return Vec::new(),
    };
    let mut passages = Vec::new();
    let mut add = |text: &str, is_match| {
        if !text.is_empty() {
            passages.push(Passage { text: text.into(), is_match });
        }
    };
    if shown.start > 0 {
        add("… ", false);
    }
    let mut done = shown.start;
    for place in matches.into_iter().take_while(|place| place.end <= shown.end) {
        add(&text[done..place.start], false);
        add(&text[place.clone()], true);
        done = place.end;
    }
    add(&text[done..shown.end], false);
    if shown.end < text.len() {
        add(" …", false);
    }
    passages
}

fn placed_words(text: &str) -> Vec<PlacedWord> {
    let is_within_word = |c: char| (is_letter(c) && !is_syllabic(c)) || is_apostrophe(c) || "+#\u{AD}".contains(c);
    let mut words = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let end = start + rest.find(|c| !is_within_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
        for_each_word(&text[start..end], |word| words.push(PlacedWord { word: word.into(), place: start..end }));
        start = end;
    }
    words
}

/// In order, with those that touch or overlap as one.
fn matches(words: &[PlacedWord], part: TextPart, search: &TextSearch) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for SearchPhrase { part: named, words: wanted, .. } in search.wanted_phrases() {
        if named.is_some_and(|named| named != part) {
            continue;
        }
        let fits = |(own, wanted): (&PlacedWord, &SearchWord)| {
            let is_alike = || {
                own.word.bytes().next() == wanted.text.bytes().next()
                    && term_in(*named, &own.word) == term_in(*named, &wanted.text)
            };
            if wanted.is_prefix { own.word.starts_with(&wanted.text) } else { is_alike() }
        };
        // The words of a name may come in any order.
        let in_a_row = if *named == Some(TextPart::Author) { 1 } else { wanted.len() };
        for run in wanted.chunks(in_a_row) {
            for own in words.windows(run.len()).filter(|own| own.iter().zip(run).all(fits)) {
                places.push(own[0].place.start..own[run.len() - 1].place.end);
            }
        }
    }
    places.sort_unstable_by_key(|place| place.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for place in places {
        match joined.last_mut() {
            Some(last) if place.start <= last.end => last.end = last.end.max(place.end),
            _ => joined.push(place),
        }
    }
    joined
}

/// Whole words, of which a third come before the match.
fn excerpt(text: &str, words: &[PlacedWord], first: &Range<usize>, width: usize) -> Range<usize> {
    let earliest = first.start.saturating_sub(width / 3);
    let start = words.iter().map(|word| word.place.start).find(|&start| start >= earliest);
    let start = start.filter(|_| earliest > 0).unwrap_or(0);
    let latest = (start + width).max(first.end);
    let end = words.iter().map(|word| word.place.end).take_while(|&end| end <= latest).last();
    start..end.filter(|_| latest < text.len()).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, part: TextPart, search: &str, width: Option<usize>) -> String {
        let passages = marked(text, part, &TextSearch::parse(search).unwrap().unwrap(), width);
        passages.iter().map(|p| if p.is_match { format!("[{}]", p.text) } else { p.text.clone() }).collect()
    }

    #[test]
    fn what_the_index_would_find_is_marked() {
        for (text, search, expected) in [
            ("Zoë's Queries, queried", "zoes query", "[Zoë's] [Queries], [queried]"),
            ("C, C++ and C#", "c++", "C, [C++] and C#"),
            ("Entity resolution of an entity", "\"entity resolution\"", "[Entity resolution] of an entity"),
            ("Optimal graphs, not trees", "optim* NOT trees author:graphs", "[Optimal] graphs, not trees"),
            ("COVID-19 in 19 lands", "covid-19 covid", "[COVID-19] in 19 lands"),
            ("大数据库的数", "数据", "大[数据]库的数"),
        ] {
            assert_eq!(shown(text, TextPart::Title, search, None), expected);
        }
        assert_eq!(
            shown("Ann Test; Ann Tests", TextPart::Author, "author:\"test, ann\"", None),
            "[Ann] [Test]; [Ann] Tests"
        );
    }

    #[test]
    fn an_excerpt_has_whole_words_around_the_first_match() {
        let text = "One two three four five sechs sieben acht neun zwölf.";
        assert_eq!(shown(text, TextPart::Abstract, "five", Some(18)), "… four [five] sechs …");
        assert_eq!(shown(text, TextPart::Abstract, "two", Some(18)), "One [two] three four …");
        assert_eq!(shown(text, TextPart::Abstract, "zwolf", Some(18)), "… neun [zwölf].");
        assert_eq!(shown(text, TextPart::Abstract, "ten", Some(18)), "");
    }
}

//! How well the words of one reference fit one work.
//!
//! A reference is not parsed into fields, since styles are too many. Each candidate's own fields are looked for in it.

use crate::matching::words::{Gap, TextWord, abbreviates, in_order, is_filler, tokens, with_signs_spelt};
use crate::matching::works::{Accord, Card, first_number};
use crate::model::Kind;
use crate::model::text::{fold, is_among};

/// No reference is longer; the rest is a note, or a whole list in one piece.
const MOST_WORDS: usize = 150;

const PROCEEDINGS: &str = "proc proceedings inproc inproceedings conf conference symp symposium workshop";
const JOURNAL: &str = "journal trans transactions review rev letters lett notices magazine commun";

pub struct Citation {
    pub tokens: Vec<TextWord>,
    /// The words without spaces.
    letters: String,
    /// Where each word starts in `letters`.
    starts: Vec<usize>,
    /// The folded text before each colon.
    before_colons: Vec<String>,
    pub years: Vec<u16>,
    pub numbers: Vec<String>,
    /// The first page, where it gives a range or says that it is a page.
    page: Option<String>,
    is_of_preprint: bool,
    is_of_proceedings: bool,
    is_of_journal: bool,
}

#[derive(Default)]
pub struct ReferenceFit {
    pub points: i32,
    pub agreeing: Vec<&'static str>,
    pub differing: Vec<&'static str>,
}

impl ReferenceFit {
    fn add(&mut self, field: &'static str, points: i32) {
        self.points += points;
        if points > 0 { self.agreeing.push(field) } else { self.differing.push(field) }
    }
}

impl Citation {
    pub fn of(text: &str) -> Self {
        let mut tokens = tokens(&with_signs_spelt(text));
        tokens.truncate(MOST_WORDS);
        let mut reference = Self {
            letters: String::new(),
            starts: Vec::new(),
            before_colons: text.split(':').rev().skip(1).take(8).map(fold).collect(),
            years: Vec::new(),
            numbers: Vec::new(),
            page: None,
            is_of_preprint: tokens.iter().any(|token| is_among(&token.word, "arxiv corr biorxiv medrxiv preprint")),
            is_of_proceedings: names_proceedings(&tokens),
            is_of_journal: tokens.iter().any(|token| is_among(&token.word, JOURNAL)),
            tokens: Vec::new(),
        };
        for (place, token) in tokens.iter().enumerate() {
            reference.starts.push(reference.letters.len());
            reference.letters.push_str(&token.word);
            let number = first_number(&token.word);
            if number.is_empty() {
                continue;
            }
            let is_labelled =
                place > 0 && is_among(&tokens[place - 1].word, "p pp pages page") || token.word == format!("p{number}");
            let opens_range = token.before != Gap::Dash
                && token.after == Gap::Dash
                && token.word == number
                && tokens.get(place + 1).is_some_and(|next| next.word.parse::<u32>().is_ok());
            if is_labelled || opens_range {
                reference.page = Some(number.clone());
            } else if token.before != Gap::Dash || !tokens[place - 1].is_number() {
                reference.years.extend(number.parse::<u16>().ok().filter(|year| (1500..2100).contains(year)));
            }
            reference.numbers.push(number);
        }
        Self { tokens, ..reference }
    }

    fn has_word(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.word == word) || (word.len() > 4 && self.letters.contains(word))
    }

    pub fn fit(&self, card: &Card<'_>) -> ReferenceFit {
        let mut fit = ReferenceFit::default();
        let named = card.surnames.split_whitespace().filter(|surname| self.has_word(surname)).count();
        let has_first = self.has_word(card.first_surname());
        let title = self.title_points(card);
        if title == 0 && !has_first {
            return fit;
        }
        match named {
            _ if card.surnames.is_empty() => {}
            0 => fit.add("authors", -3),
            _ if named == card.surnames.split(' ').count() || (has_first && self.has_word("al")) => {
                fit.add("authors", 3)
            }
            _ => fit.add("authors", if has_first { 2 } else { 1 }),
        }
        if let Some(year) = card.work.year {
            match self.years.iter().map(|cited| cited.abs_diff(year)).min() {
                Some(0) => fit.add("year", 2),
                Some(1) => fit.add("year", -1),
                Some(_) => fit.add("year", -4),
                None => {}
            }
        }
        self.fit_place(card, title, &mut fit);
        if title > 0 {
            fit.add("title", title);
        } else if self.unexplained_words(card) > 3 {
            fit.add("title", -3);
        } else {
            self.fit_short_form(card, named, &mut fit);
        }
        if self.is_of_preprint != card.is_preprint() {
            fit.add("being a preprint", -3);
        }
        if card.title.mark.is_some() {
            fit.add("being an erratum or a reply", -4);
        }
        fit
    }

    /// A short form has no title to give, and Web of Science's only the first author, so each detail has to hold.
    fn fit_short_form(&self, card: &Card<'_>, named: usize, fit: &mut ReferenceFit) {
        let initial = self.initial_of_first(card);
        fit.points += 1 + i32::from(named == 1 && initial.agrees());
        if initial.differs() {
            fit.add("the first author's initial", -4);
        }
        if series_letter(&card.work.container)
            .is_some_and(|letter| self.tokens.iter().skip(2).all(|token| token.word != letter))
        {
            fit.add("the journal's series", -4);
        }
        let is_own = |number: &String| {
            let own = [&card.volume, &card.first_page, &first_number(&card.work.issue)];
            own.contains(&number)
                || self.years.iter().any(|year| Some(*year) == card.work.year && year.to_string() == *number)
        };
        let has_other_number = self.numbers.iter().any(|number| number.len() >= 3 && !is_own(number));
        let is_page_settled = fit.agreeing.contains(&"page") || fit.differing.contains(&"page");
        if has_other_number && !is_page_settled && !card.first_page.is_empty() {
            fit.add("page", -3);
        }
    }

    /// Where the reference opens with the first author's family name and initials, in either order.
    fn initial_of_first(&self, card: &Card<'_>) -> Accord {
        let opening = &self.tokens[..self.tokens.len().min(3)];
        let Some(place) = opening.iter().position(|token| token.word == card.first_surname()) else {
            return Accord::Unknown;
        };
        let name = card.work.creators().first().map(|author| fold(&author.name)).unwrap_or_default();
        let given = name.rsplit_once(' ').map_or("", |(given, _)| given);
        let others = || opening.iter().filter(|token| token.word != card.first_surname());
        if others().any(|token| given.split(' ').any(|word| word.chars().next() == token.word.chars().next())) {
            Accord::Agrees
        } else if !given.is_empty() && opening.get(usize::from(place == 0)).is_some_and(|token| token.word.len() <= 2) {
            Accord::Differs
        } else {
            Accord::Unknown
        }
    }

    /// `title` is what the title has scored.
    fn fit_place(&self, card: &Card<'_>, title: i32, fit: &mut ReferenceFit) {
        let has_title = title > 0;
        if !card.first_page.is_empty() && card.first_page != "1" {
            let is_given = self.numbers.contains(&card.first_page);
            if is_given && (has_title || self.page.as_ref().is_none_or(|page| *page == card.first_page)) {
                fit.add("page", 3);
            } else if self.page.as_ref().is_some_and(|page| page != "1") {
                // A title that is only alike, on another page, is a sister paper's.
                fit.add("page", if title >= 5 { -2 } else { -5 });
            }
        }
        let has_volume = !card.volume.is_empty() && self.numbers.contains(&card.volume);
        if has_volume {
            fit.add("volume", 2);
        }
        let venue = card.venue_words();
        let found = in_order(&venue, &self.tokens, |word, token| {
            (token.word.len() > 1 || token.word == "j" || word.len() == 1) && abbreviates(&token.word, word)
        });
        let has_venue = !venue.is_empty() && 3 * found >= 2 * venue.len();
        if has_venue {
            fit.add("venue", if has_title { 1 } else { 2 });
        }
        let is_titled_like_a_journal = card.title.words.split(' ').any(|word| is_among(word, JOURNAL));
        // A paper may stand in its proceedings and in a journal too, or in two journals.
        let is_elsewhere = match card.work.kind {
            _ if has_volume => false,
            Some(Kind::Article) if self.is_of_journal => {
                !has_venue && !card.volume.is_empty() && self.numbers.len() > 2
            }
            Some(Kind::Article) => self.is_of_proceedings && !fold(&card.work.container).starts_with("proc"),
            Some(Kind::InProceedings) => self.is_of_journal && !self.is_of_proceedings && !is_titled_like_a_journal,
            _ => false,
        };
        if is_elsewhere {
            fit.add("where it appeared", -5);
        }
    }

    /// From 0, where the title is not in it, to 6.
    fn title_points(&self, card: &Card<'_>) -> i32 {
        let whole = self.points_for(&card.title.words);
        // People leave out a subtitle.
        let written = &card.work.title;
        let subtitle = [": ", " - ", "? "].into_iter().filter_map(|mark| written.find(mark)).min();
        match subtitle.map(|start| fold(&written[..start])) {
            Some(main) if whole < 5 && !self.has_subtitle_after(&main) => whole.max(self.points_for(&main) - 1),
            _ => whole,
        }
    }

    fn has_subtitle_after(&self, main: &str) -> bool {
        self.before_colons.iter().any(|words| words.ends_with(main))
    }

    fn points_for(&self, title: &str) -> i32 {
        let words: Vec<_> = title.split_whitespace().collect();
        let letters = words.concat();
        let is_long = words.len() >= 4 || letters.len() >= 25;
        if let Some(start) = self.letters.find(&letters).filter(|_| !letters.is_empty()) {
            let is_break = |offset: usize| match self.starts.binary_search(&offset) {
                Ok(place) => self.tokens[place].before >= Gap::Dot || self.tokens[place].is_number(),
                Err(_) => offset == self.letters.len(),
            };
            // Within a longer run of words, it may be part of another title.
            return match (is_break(start), is_break(start + letters.len()), is_long) {
                (true, true, true) => 6,
                (true, true, false) => 5,
                (_, _, true) => 4,
                _ => 2,
            };
        }
        let telling: Vec<_> = words.iter().filter(|word| !is_filler(word)).collect();
        let is_alike = |word: &&&str, token: &TextWord| {
            **word == token.word
                || (word.len() > 4
                    && word.len().abs_diff(token.word.len()) <= 1
                    && strsim::levenshtein(word, &token.word) <= 1)
        };
        let found = in_order(&telling, &self.tokens, is_alike);
        match telling.len() - found {
            _ if found < 3 => 0,
            0 => 5,
            missing if 5 * missing <= telling.len() => 4,
            missing if 2 * missing <= telling.len() => 2,
            _ => 0,
        }
    }

    /// How many words are neither an author's nor the venue's, and so probably another title's.
    fn unexplained_words(&self, card: &Card<'_>) -> usize {
        let known = fold(&format!("{} {}", card.work.container, card.work.title));
        let names: Vec<_> = card.work.creators().iter().take(30).map(|signer| fold(&signer.name)).collect();
        let is_explained = |word: &str| {
            known.split(' ').any(|own| abbreviates(word, own)) || names.iter().any(|name| is_among(word, name))
        };
        self.tokens
            .iter()
            .filter(|token| token.word.len() > 3 && !token.is_number() && !is_explained(&token.word))
            .count()
    }
}

/// By a word for them, or by `. In CHI`, whose space may be lost.
fn names_proceedings(tokens: &[TextWord]) -> bool {
    let is_in_acronym =
        |pair: &[TextWord]| pair[0].word == "in" && pair[0].before >= Gap::Dot && pair[1].is_in_capitals;
    let is_run_together = |token: &TextWord| {
        token.is_in_capitals && token.before >= Gap::Dot && token.word.len() > 4 && token.word.starts_with("in")
    };
    tokens.iter().any(|token| is_among(&token.word, PROCEEDINGS))
        || tokens.windows(2).any(is_in_acronym)
        || tokens.iter().any(is_run_together)
}

/// The `B` of "Physical Review B".
fn series_letter(container: &str) -> Option<String> {
    let folded = fold(container.split(':').next()?);
    let (_, last) = folded.rsplit_once(' ')?;
    is_among(last, "a b c d e f g").then(|| last.to_owned())
}

//! What a citation of a work would print, in the form in which it is compared.

use super::title::Title;
use crate::matching::WorkProfile;
use crate::matching::words::{abbreviates, in_order, is_filler, squeezed, without_umlaut_spellings};
use crate::model::name::{name_key, surname};
use crate::model::text::{fold, is_among};
use crate::model::{Kind, Scheme};

/// Further authors add nothing to a comparison.
const MOST_SURNAMES: usize = 12;

pub struct Card<'a> {
    pub work: &'a WorkProfile,
    pub title: Title,
    /// Folded, and parted by spaces.
    pub surnames: String,
    pub volume: String,
    pub first_page: String,
    pub last_page: Option<u32>,
}

/// Of a field that either of two works may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accord {
    Agrees,
    Unknown,
    Differs,
}

impl Accord {
    pub fn of(one: &str, other: &str) -> Self {
        if one.is_empty() || other.is_empty() { Self::Unknown } else { Self::when(one == other) }
    }

    pub fn when(agrees: bool) -> Self {
        if agrees { Self::Agrees } else { Self::Differs }
    }

    pub fn agrees(self) -> bool {
        self == Self::Agrees
    }

    pub fn differs(self) -> bool {
        self == Self::Differs
    }
}

/// The first number in a text, without leading zeros: `S12` and `012` are 12.
pub fn first_number(text: &str) -> String {
    let number = text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
    number.unwrap_or_default().trim_start_matches('0').to_owned()
}

impl<'a> Card<'a> {
    pub fn of(work: &'a WorkProfile) -> Self {
        let creators = work.creators().iter().take(MOST_SURNAMES);
        let surnames: Vec<_> = creators.map(|signer| surname(&name_key(&signer.name)).to_owned()).collect();
        let (first, last) = work.pages.split_once(['-', '\u{2013}']).unwrap_or((&work.pages, ""));
        let (first_page, last) = (first_number(first), first_number(last));
        // MEDLINE writes 1676-87.
        let last_page = format!("{}{last}", &first_page[..first_page.len().saturating_sub(last.len())]);
        Self {
            work,
            title: Title::of(&work.title),
            surnames: surnames.join(" ").trim().to_owned(),
            volume: first_number(&work.volume),
            first_page,
            last_page: last_page.parse().ok(),
        }
    }

    pub fn first_surname(&self) -> &str {
        self.surnames.split(' ').next().unwrap_or_default()
    }

    pub fn is_preprint(&self) -> bool {
        let work = self.work;
        let is_server =
            |word| is_among(word, "arxiv biorxiv medrxiv chemrxiv psyarxiv socarxiv ssrn corr preprint preprints");
        work.kind == Some(Kind::Preprint)
            || work.id.is_arxivs_doi()
            || (work.container.is_empty() && work.id.scheme() == Scheme::Arxiv)
            || fold(&work.container).split(' ').next().is_some_and(is_server)
    }

    /// The words of its container that tell it from others.
    pub fn venue_words(&self) -> Vec<String> {
        let is_telling = |word: &&str| {
            !is_filler(word)
                && !word.contains(|c: char| c.is_ascii_digit())
                && !is_among(word, "proceedings proc annual international int intl conference conf")
        };
        fold(&self.work.container).split_whitespace().filter(is_telling).map(str::to_owned).collect()
    }

    pub fn authors(&self, other: &Self) -> Accord {
        if self.surnames.is_empty() || other.surnames.is_empty() {
            return Accord::Unknown;
        }
        let fewest = self.surnames.split(' ').count().min(other.surnames.split(' ').count());
        Accord::when(2 * self.shared_authors(other).max(other.shared_authors(self)) > fewest)
    }

    /// Sources disagree on which part of a name is the family's, and on how to spell `ü`.
    fn shared_authors(&self, other: &Self) -> usize {
        let plain = |name: &str| without_umlaut_spellings(&squeezed(name));
        let creators = other.work.creators().iter().take(MOST_SURNAMES);
        let names: Vec<_> = creators.map(|signer| (name_key(&signer.name), plain(&signer.name))).collect();
        let is_shared = |surname: &&str| {
            let plain = plain(surname);
            let is_misspelt = |word: &str| surname.len() > 4 && strsim::levenshtein(word, surname) <= 1;
            names.iter().any(|(words, whole)| {
                words.split(' ').any(|word| word == *surname || is_misspelt(word))
                    || (plain.len() > 4 && whole.contains(&plain))
            })
        };
        self.surnames.split(' ').filter(is_shared).count()
    }

    /// Whether the two have the same people, in the same order.
    pub fn has_byline_of(&self, other: &Self) -> bool {
        !self.surnames.is_empty() && self.surnames == other.surnames
    }

    pub fn venue(&self, other: &Self) -> Accord {
        if self.work.venue.as_ref().zip(other.work.venue.as_ref()).is_some_and(|(a, b)| a.id == b.id) {
            return Accord::Agrees;
        }
        let (ours, theirs) = (self.venue_words(), other.venue_words());
        let [shorter, longer] = if ours.len() <= theirs.len() { [ours, theirs] } else { [theirs, ours] };
        if shorter.is_empty() {
            return Accord::Unknown;
        }
        let found = in_order(&shorter, &longer, |a, b| abbreviates(a, b) || abbreviates(b, a));
        Accord::when(5 * found >= 4 * shorter.len() || self.has_acronym_of(other) || other.has_acronym_of(self))
    }

    /// Whether its container starts with the initials of the other's, as `ICIS: Digital Innovation` does.
    fn has_acronym_of(&self, other: &Self) -> bool {
        let spelt_out = fold(&other.work.container);
        let words = spelt_out.split(' ').filter(|word| !is_filler(word));
        let initials: String = words.filter_map(|word| word.chars().next()).filter(|c| c.is_alphabetic()).collect();
        self.venue_words().first().is_some_and(|word| word.len() >= 3 && initials.contains(word.as_str()))
    }

    /// A range that starts at 1 is often only a count of pages, and a lone number a count or an article's.
    pub fn pages(&self, other: &Self) -> Accord {
        let range = |card: &Self| Some(card.first_page.parse::<u32>().ok()?..=card.last_page?);
        let (Some(ours), Some(theirs)) = (range(self), range(other)) else { return Accord::Unknown };
        let is_count = |count: &std::ops::RangeInclusive<u32>, pages: &std::ops::RangeInclusive<u32>| {
            let is_lone = count.start() == count.end();
            (*count.start() == 1 && *pages.start() != 1)
                || (is_lone && *count.end() == (pages.end() + 1).saturating_sub(*pages.start()))
        };
        if ours.start() == theirs.start() || (ours.end() == theirs.end() && ours.start().abs_diff(*theirs.start()) == 1)
        {
            Accord::Agrees
        } else if is_count(&ours, &theirs) || is_count(&theirs, &ours) {
            Accord::Unknown
        } else {
            Accord::Differs
        }
    }
}

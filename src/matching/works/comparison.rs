//! What two works have in common, and what that makes them.

use super::card::{Accord, Card, first_number};
use super::title::{Likeness, Mark};
use crate::model::{Kind, Scheme};

/// A shorter title, such as "Editorial", is borne by many works.
const FEWEST_TELLING_WORDS: usize = 3;
/// A title of so many is no column's, and outweighs one slip in the numbering.
const FEWEST_UNIQUE_WORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    Same,
    /// The first is the second's.
    Preprint,
    Erratum,
}

pub struct Comparison {
    title: Likeness,
    is_title_telling: bool,
    is_title_unique: bool,
    /// Whether each takes one page at most, as an abstract does.
    are_brief: bool,
    is_deep_in_volume: bool,
    authors: Accord,
    has_one_byline: bool,
    /// The second's year less the first's.
    years_later: Option<i32>,
    venue: Accord,
    volume: Accord,
    issue: Accord,
    pages: Accord,
    /// Whether both start and end on the same two different pages.
    has_one_range: bool,
    /// As every paper of an online journal does, and the first of each issue elsewhere.
    starts_at_one: bool,
    /// Whether one is called a journal's and the other a conference's.
    are_of_two_kinds: bool,
    /// Whether both are articles without a volume, as a yearly column may be.
    are_unnumbered_articles: bool,
    /// What speaks for two works, whatever else agrees.
    pub obstacle: Option<&'static str>,
}

impl Comparison {
    pub fn of(one: &Card<'_>, other: &Card<'_>) -> Self {
        let is_range = |card: &Card<'_>| card.last_page.is_some_and(|last| last.to_string() != card.first_page);
        let kinds = [one.work.kind, other.work.kind];
        Self {
            title: one.title.likeness(&other.title),
            is_title_telling: one.title.word_count().min(other.title.word_count()) >= FEWEST_TELLING_WORDS,
            is_title_unique: one.title.word_count().min(other.title.word_count()) >= FEWEST_UNIQUE_WORDS,
            are_brief: !is_range(one) && !is_range(other),
            is_deep_in_volume: one.first_page.len() >= 3,
            authors: one.authors(other),
            has_one_byline: one.has_byline_of(other),
            years_later: one.work.year.zip(other.work.year).map(|(a, b)| i32::from(b) - i32::from(a)),
            venue: one.venue(other),
            volume: Accord::of(&one.volume, &other.volume),
            issue: Accord::of(&first_number(&one.work.issue), &first_number(&other.work.issue)),
            pages: one.pages(other),
            has_one_range: is_range(one) && (&one.first_page, one.last_page) == (&other.first_page, other.last_page),
            starts_at_one: one.first_page == "1",
            are_of_two_kinds: kinds.contains(&Some(Kind::Article)) && kinds.contains(&Some(Kind::InProceedings)),
            are_unnumbered_articles: kinds == [Some(Kind::Article); 2]
                && one.volume.is_empty()
                && other.volume.is_empty(),
            obstacle: obstacle(one, other),
        }
    }

    /// What the first is to the second, and whether that is sure.
    pub fn verdict(&self, one: &Card<'_>, other: &Card<'_>) -> Option<(Kinship, bool)> {
        if self.authors.differs() && one.title.mark != Some(Mark::Erratum) {
            let is_reprinted = self.title == Likeness::Equal && self.is_title_telling && self.is_at_one_spot();
            return (is_reprinted && one.title.mark == other.title.mark).then_some((Kinship::Same, false));
        }
        match (one.title.mark, other.title.mark) {
            (Some(Mark::Erratum), None) if !other.is_preprint() => {
                self.of_erratum().map(|is_sure| (Kinship::Erratum, is_sure))
            }
            (ours, theirs) if ours != theirs => None,
            _ if one.is_preprint() && !other.is_preprint() => {
                self.of_preprint(other).map(|is_sure| (Kinship::Preprint, is_sure))
            }
            _ if one.is_preprint() != other.is_preprint() => None,
            _ => self.of_duplicate().map(|is_sure| (Kinship::Same, is_sure && self.obstacle.is_none())),
        }
    }

    fn years_apart(&self) -> Option<u32> {
        self.years_later.map(i32::unsigned_abs)
    }

    fn is_at_one_spot(&self) -> bool {
        self.pages.agrees() && !self.volume.differs() && (self.volume.agrees() || self.years_apart() == Some(0))
    }

    /// Whether they cannot be one work, even by way of a third that has less to say.
    pub fn rules_out_one_work(&self) -> bool {
        let is_elsewhere =
            if self.pages.differs() { !self.has_one_slip() } else { self.volume.differs() && !self.pages.agrees() };
        self.obstacle.is_some() || (self.title == Likeness::Sequel && !self.pages.agrees()) || is_elsewhere
    }

    /// Whether all agrees but the venue's name, the issue or the pages, and the rest shows that to be a slip.
    fn has_one_slip(&self) -> bool {
        let is_same_paper = self.title >= Likeness::Near && self.is_title_unique && self.authors.agrees();
        let is_slip = match [self.venue, self.issue, self.pages].map(Accord::differs) {
            [true, false, false] => self.issue.agrees(),
            // Where each issue starts at page 1, a column has the same page in every one.
            [false, true, false] => self.pages.agrees() && self.is_deep_in_volume,
            [false, false, true] => self.venue.agrees() && (self.issue.agrees() || self.are_brief),
            _ => false,
        };
        is_same_paper && self.years_apart() == Some(0) && self.volume.agrees() && is_slip
    }

    /// Like each `of_` below: `None` if they are no such kin, or else whether that is sure.
    fn of_duplicate(&self) -> Option<bool> {
        if self.years_apart().is_some_and(|years| years > 1) {
            None
        } else if self.has_one_slip() {
            Some(true)
        } else if self.is_at_one_spot()
            && !self.issue.differs()
            && (!self.starts_at_one || self.title >= Likeness::Contained)
        {
            self.of_duplicate_on_one_page()
        } else {
            self.of_duplicate_by_title()
        }
    }

    /// Abstracts and letters share a page, so that alone is not enough.
    fn of_duplicate_on_one_page(&self) -> Option<bool> {
        match self.title {
            Likeness::Equal | Likeness::Near if self.is_title_telling => {
                Some(self.authors.agrees() || !self.venue.differs())
            }
            Likeness::Equal | Likeness::Near | Likeness::Contained if self.starts_at_one => {
                Some(self.authors.agrees() && self.venue.agrees() && self.volume.agrees() && self.issue.agrees())
            }
            Likeness::Equal | Likeness::Near | Likeness::Contained | Likeness::Reworded => {
                Some(self.authors.agrees() && (self.has_one_range || !self.venue.differs()))
            }
            Likeness::Unknown => self.authors.agrees().then_some(!self.venue.differs()),
            // Two parts of a series do not fill the same pages, so such a number is a footnote's.
            Likeness::Sequel if self.has_one_range => {
                self.authors.agrees().then_some(self.volume.agrees() && self.issue.agrees())
            }
            Likeness::Different => {
                let is_whole_match = self.has_one_range && self.has_one_byline && !self.venue.differs();
                is_whole_match.then_some((self.volume.agrees() || self.venue.agrees()) && !self.issue.differs())
            }
            Likeness::Sequel => None,
        }
    }

    fn of_duplicate_by_title(&self) -> Option<bool> {
        if !self.is_title_telling || self.title < Likeness::Reworded {
            return None;
        }
        let conflicts =
            [self.venue, self.volume, self.issue, self.pages].into_iter().filter(|field| field.differs()).count();
        let is_sure = if self.title >= Likeness::Near {
            // Databases date a paper by its conference or its volume, and an article by its print or its posting.
            let explains_year = self.venue.agrees()
                && (self.volume.agrees() || (self.is_title_unique && !self.are_unnumbered_articles));
            let may_be_versions = self.are_of_two_kinds && !self.venue.agrees();
            self.authors.agrees() && !may_be_versions && (self.years_apart() == Some(0) || explains_year)
        } else {
            let is_in_one_issue = self.venue.agrees() && self.volume.agrees() && self.issue.agrees();
            self.title == Likeness::Contained && self.has_one_byline && is_in_one_issue
        };
        // Works that differ in several of these are versions, such as a conference's paper and a journal's.
        let is_worth_a_look =
            if self.title >= Likeness::Near { conflicts <= 1 } else { conflicts == 0 && self.authors.agrees() };
        (is_worth_a_look && (self.authors.agrees() || self.venue.agrees())).then_some(is_sure && conflicts == 0)
    }

    fn of_preprint(&self, article: &Card<'_>) -> Option<bool> {
        let is_in_time = self.years_later.is_none_or(|years| (-1..=4).contains(&years));
        let is_paper =
            matches!(article.work.kind, None | Some(Kind::Article | Kind::InProceedings | Kind::InCollection));
        (self.is_title_telling && self.authors.agrees() && self.title >= Likeness::Reworded && is_paper)
            .then_some(self.title >= Likeness::Near && is_in_time)
    }

    fn of_erratum(&self) -> Option<bool> {
        let is_earlier = self.years_later.is_none_or(|years| years <= 0);
        (self.is_title_telling && self.title >= Likeness::Contained && is_earlier && !self.venue.differs())
            .then_some(self.title >= Likeness::Near && (self.authors.agrees() || self.venue.agrees()))
    }

    fn fields(&self) -> [(&'static str, Accord); 6] {
        let year = self.years_apart().map_or(Accord::Unknown, |years| Accord::when(years == 0));
        [
            ("authors", self.authors),
            ("year", year),
            ("venue", self.venue),
            ("volume", self.volume),
            ("issue", self.issue),
            ("pages", self.pages),
        ]
    }

    /// For ordering candidates, up to 100.
    pub fn score(&self) -> usize {
        let title = match self.title {
            Likeness::Equal => 40,
            Likeness::Near => 35,
            Likeness::Contained | Likeness::Reworded => 25,
            _ => 10,
        };
        let points = |(_, accord): (_, Accord)| match accord {
            Accord::Agrees => 10,
            Accord::Unknown => 6,
            Accord::Differs => 0,
        };
        title + self.fields().into_iter().map(points).sum::<usize>()
    }

    pub fn in_words(&self) -> String {
        let mut parts = vec![
            match self.title {
                Likeness::Equal => "the same title",
                Likeness::Near => "nearly the same title",
                Likeness::Contained => "one title is part of the other",
                Likeness::Reworded => "the titles differ in a word",
                Likeness::Unknown => "a title is missing",
                Likeness::Different | Likeness::Sequel => "another title",
            }
            .to_owned(),
        ];
        for (accord, heading) in [(Accord::Agrees, "agree"), (Accord::Differs, "differ")] {
            let names: Vec<_> =
                self.fields().into_iter().filter(|field| field.1 == accord).map(|field| field.0).collect();
            if !names.is_empty() {
                parts.push(format!("they {heading} in {}", names.join(", ")));
            }
        }
        parts.join("; ")
    }
}

fn obstacle(one: &Card<'_>, other: &Card<'_>) -> Option<&'static str> {
    let (one, other) = (one.work, other.work);
    let is_listed_twice = one.catalogued_as.iter().any(|ours| {
        other.catalogued_as.iter().any(|theirs| ours.scheme() == theirs.scheme()) && !other.catalogued_as.contains(ours)
    });
    if one.id.scheme() == Scheme::Doi && other.id.scheme() == Scheme::Doi {
        Some("each has a DOI of its own")
    } else if is_listed_twice {
        Some("dblp, PubMed or arXiv lists them as two")
    } else if one.kind.and_then(genre).zip(other.kind.and_then(genre)).is_some_and(|(a, b)| a != b) {
        Some("they are of different kinds")
    } else if Accord::of(&first_number(&one.edition), &first_number(&other.edition)).differs() {
        Some("they are different editions")
    } else {
        None
    }
}

/// Sources disagree on whether a paper is an article or a chapter, but hardly on whether it is a thesis or a data set.
fn genre(kind: Kind) -> Option<Kind> {
    match kind {
        Kind::Other => None,
        Kind::Article | Kind::InProceedings | Kind::InCollection | Kind::ReferenceEntry => Some(Kind::Article),
        _ if kind.is_thesis() => Some(Kind::OtherThesis),
        _ if kind.is_volume() => Some(Kind::Book),
        other => Some(other),
    }
}

//! What the user's rows leave to guesses: they override a link, and a rejected suggestion does not come back.

use super::settlement::last_of;
use super::{Aliases, Correction, Corrections, Guess};
use crate::model::text::fold;
use crate::model::{Id, Scheme};
use rustc_hash::{FxHashMap, FxHashSet};

/// A row's subject, as far as it is no identifier alone.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Topic {
    Seat(Id, u32),
    Reference(Id, String),
    Affiliation(String),
}

pub struct Verdicts<'a> {
    own: &'a Corrections,
    /// What the identifiers in the user's rows stand for, since guesses may name them otherwise.
    heads: Aliases,
    /// Each pair both ways round.
    apart: FxHashSet<(Id, Id)>,
    /// Identities that may share signatures, but are not to be joined as a whole. Both ways round.
    unjoinable: Vec<(Id, Id)>,
    decided: FxHashSet<Topic>,
    rejected: FxHashSet<(Topic, Id)>,
}

impl<'a> Verdicts<'a> {
    pub fn new(own: &'a Corrections, heads: Aliases) -> Self {
        let mut verdicts = Self {
            own,
            heads,
            apart: FxHashSet::default(),
            unjoinable: Vec::new(),
            decided: FxHashSet::default(),
            rejected: FxHashSet::default(),
        };
        for row in own.rows() {
            match row {
                Correction::Different { subject, object } => verdicts.keep_apart(subject, object),
                Correction::Rejected(guess) => {
                    let object = verdicts.head(guess.object()).clone();
                    verdicts.rejected.extend(verdicts.topic(guess).map(|topic| (topic, object)));
                }
                Correction::Affiliation { .. } => {}
                other => verdicts.decided.extend(verdicts.topic(other)),
            }
        }
        verdicts
    }

    /// For a rejected signature, which joining its name to the person would move too.
    pub fn never_join(&mut self, signer: &Id, person: &Id) {
        let (signer, person) = (signer.clone(), self.head(person).clone());
        self.unjoinable.extend([(signer.clone(), person.clone()), (person, signer)]);
    }

    fn keep_apart(&mut self, one: &Id, other: &Id) {
        let (one, other) = (self.head(one).clone(), self.head(other).clone());
        self.apart.extend([(one.clone(), other.clone()), (other, one)]);
    }

    fn head<'i>(&'i self, id: &'i Id) -> &'i Id {
        self.heads.get(id).unwrap_or(id)
    }

    fn topic(&self, row: &Correction) -> Option<Topic> {
        use Correction::*;
        Some(match row {
            Author { work, position, .. } | Signed { work, position, .. } => {
                Topic::Seat(self.head(work).clone(), *position)
            }
            Cites { work, text, .. } => Topic::Reference(self.head(work).clone(), fold(text)),
            Affiliation { text, .. } | Institution { text, .. } => Topic::Affiliation(fold(text)),
            _ => return None,
        })
    }

    pub fn are_apart(&self, one: &Id, other: &Id) -> bool {
        !self.apart.is_empty() && self.apart.contains(&(self.head(one).clone(), self.head(other).clone()))
    }

    /// Whether the user has left this row's question open.
    pub fn allow(&self, row: &Correction) -> bool {
        if self.own.rows().is_empty() {
            return true;
        }
        let object = self.head(row.object());
        let Some(topic) = self.topic(row) else {
            return row.subject().is_none_or(|subject| !self.are_apart(subject, object));
        };
        let is_settled_otherwise = match row {
            Correction::Signed { name, .. } => {
                let name = Id::minted(Scheme::PersonName, name);
                self.own.same.contains_key(&name) || self.are_apart(&name, object)
            }
            Correction::Institution { text, .. } => !self.own.rows_within(text).is_empty(),
            _ => false,
        };
        !is_settled_otherwise && !self.decided.contains(&topic) && !self.rejected.contains(&(topic, object.clone()))
    }

    /// The guesses that stand beside the user's rows. Together they hold no contradiction and no circle.
    pub fn in_force<'g>(&self, guesses: &'g [Guess]) -> Vec<&'g Guess> {
        let mut standing: Vec<_> = guesses.iter().filter(|guess| self.allow(&guess.row)).collect();
        if self.own.rows().is_empty() {
            return standing;
        }
        let mut joins = Joins::new(self);
        standing.retain(|guess| match &guess.row {
            Correction::Same { subject, object } | Correction::Duplicate { subject, object } => {
                joins.admit(subject, object)
            }
            _ => true,
        });
        // The user may name a work or a person by any of the identifiers that the guesses join.
        let named = self.heads.keys().chain(joins.next.keys());
        let ends = named.map(|id| (id.clone(), last_of(&joins.next, self.head(id)).clone()));
        let joined = Verdicts::new(self.own, ends.collect());
        standing.retain(|guess| {
            matches!(guess.row, Correction::Same { .. } | Correction::Duplicate { .. }) || joined.allow(&guess.row)
        });
        standing
    }
}

/// Chains of `same` rows as they grow, each with the identifiers that it must not reach.
struct Joins {
    next: Aliases,
    /// By the end of a chain.
    barred: FxHashMap<Id, Vec<Id>>,
}

impl Joins {
    fn new(verdicts: &Verdicts<'_>) -> Self {
        let mut joins = Self { next: Aliases::default(), barred: FxHashMap::default() };
        for row in verdicts.own.rows() {
            if let Correction::Same { subject, object } | Correction::Duplicate { subject, object } = row {
                for (from, to) in [(subject, object), (verdicts.head(subject), verdicts.head(object))] {
                    if !joins.next.contains_key(from) && last_of(&joins.next, to) != from {
                        joins.next.insert(from.clone(), to.clone());
                    }
                }
            }
        }
        for (one, other) in verdicts.apart.iter().chain(&verdicts.unjoinable) {
            joins.barred.entry(last_of(&joins.next, one).clone()).or_default().push(other.clone());
        }
        joins
    }

    fn would_meet(&self, subject: &Id, object: &Id) -> bool {
        let end = last_of(&self.next, object);
        self.barred.get(subject).is_some_and(|barred| barred.iter().any(|other| last_of(&self.next, other) == end))
    }

    fn admit(&mut self, subject: &Id, object: &Id) -> bool {
        let end = last_of(&self.next, object).clone();
        if self.next.contains_key(subject) || end == *subject || self.would_meet(subject, object) {
            return false;
        }
        if let Some(barred) = self.barred.remove(subject) {
            self.barred.entry(end).or_default().extend(barred);
        }
        self.next.insert(subject.clone(), object.clone());
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(text: &str) -> Id {
        Id::candidates(text, "-").remove(0)
    }

    fn same(subject: &str, object: &str) -> Correction {
        Correction::Same { subject: id(subject), object: id(object) }
    }

    fn different(subject: &str, object: &str) -> Correction {
        Correction::Different { subject: id(subject), object: id(object) }
    }

    /// Which of the guesses stand. A9 is an alias of A1.
    fn standing<const N: usize>(own: Correction, guessed: [Correction; N]) -> [bool; N] {
        let guesses = guessed.map(|row| Guess { row, evidence: String::new() });
        let own = Corrections::from_iter([own]);
        let verdicts = Verdicts::new(&own, [(id("A9"), id("A1"))].into_iter().collect());
        let standing = verdicts.in_force(&guesses);
        std::array::from_fn(|place| standing.contains(&&guesses[place]))
    }

    #[test]
    fn different_holds_through_aliases_and_chains() {
        assert_eq!(standing(different("1/1", "A9"), [same("A1", "1/1")]), [false]);
        assert_eq!(standing(different("A1", "A2"), [same("A1", "1/1"), same("A2", "1/1")]), [true, false]);
        assert_eq!(standing(different("A1", "1/1"), [same("A1", "A2"), same("A2", "1/1")]), [true, false]);
    }

    #[test]
    fn the_users_same_leaves_no_second_object_and_no_circle() {
        assert_eq!(
            standing(same("A1", "A2"), [same("A1", "1/1"), same("A2", "A1"), same("A3", "A1")]),
            [false, false, true]
        );
    }

    #[test]
    fn a_verdict_reaches_what_the_guesses_join() {
        let signed = |work, person| Correction::Signed {
            work: id(work),
            position: 1,
            name: "A. Test".into(),
            person: id(person),
        };
        let merged = Correction::Duplicate { subject: id("W1"), object: id("10.5555/a") };
        let decided = Correction::Author { work: id("W1"), position: 1, person: id("1/2") };
        assert_eq!(standing(decided, [merged, signed("10.5555/a", "1/1")]), [true, false]);
        let rejected = Correction::Rejected(signed("W1", "A2").into());
        assert_eq!(standing(rejected, [same("A2", "1/1"), signed("W1", "1/1")]), [true, false]);
    }

    #[test]
    fn a_rejected_text_stays_open_for_another_institution() {
        let row = |text: &str, ror| Correction::Institution { text: text.into(), institution: id(ror) };
        let rejection = Correction::Rejected(row("TEST lab.", "0aaaaaa42").into());
        assert_eq!(standing(rejection, [row("Test Lab", "0aaaaaa42"), row("Test Lab", "0bbbbbb17")]), [false, true]);
        assert_eq!(standing(row("test lab", "0aaaaaa42"), [row("Test Lab", "0bbbbbb17")]), [false]);
    }
}

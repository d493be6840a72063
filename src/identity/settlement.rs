//! Where the identifiers that corrections name end up, given the rules' aliases and the registers.

use super::{Aliases, Correction, Corrections, Registers, head_of};
use crate::model::{Id, Scheme, Thing};
use rustc_hash::FxHashSet;

impl Corrections {
    /// The identifiers whose aliases [`Corrections::settle`] needs.
    pub fn wanted(&self) -> FxHashSet<&Id> {
        let mut wanted = FxHashSet::default();
        for row in self.rows().iter().filter(|row| !matches!(row, Correction::Rejected(_))) {
            wanted.insert(row.object());
            if matches!(row, Correction::Same { .. } | Correction::Different { .. } | Correction::Duplicate { .. }) {
                wanted.extend(row.subject());
            }
        }
        wanted
    }

    /// Those of [`Corrections::wanted`] that [`Corrections::merges`] needs.
    pub fn merged_ids(&self) -> impl Iterator<Item = &Id> {
        let rows = self.rows().iter().filter(|row| row.merges_works());
        rows.flat_map(|row| row.subject().into_iter().chain([row.object()]))
    }

    /// Each work that is merged into another, with that one. It is the object's, unless only the subject has a DOI.
    pub fn merges(&self, rules: &Aliases) -> Aliases {
        let has_doi = |id: &Id| id.scheme() == Scheme::Doi;
        let mut merged = Aliases::default();
        // The rows that may not join two DOIs sort last, and have to see the works before the user's rows join any.
        for row in self.rows().iter().rev().filter(|row| row.merges_works()) {
            let Some(subject) = row.subject() else { continue };
            let [subject, object] =
                [subject, row.object()].map(|id| last_of(&merged, rules.get(id).unwrap_or(id)).clone());
            if subject == object
                || (has_doi(&subject) && has_doi(&object) && matches!(row, Correction::Duplicate { .. }))
            {
                continue;
            }
            if has_doi(&subject) && !has_doi(&object) {
                merged.insert(object, subject);
            } else {
                merged.insert(subject, object);
            }
        }
        merged.keys().map(|work| (work.clone(), last_of(&merged, work).clone())).collect()
    }

    /// Where each identifier that the corrections name ends up, and each work that they merge.
    pub fn settle(&self, rules: &Aliases, registers: &dyn Registers) -> Aliases {
        let (works, entities): (Vec<_>, Vec<_>) =
            self.wanted().into_iter().partition(|id| id.scheme().thing() == Thing::Work);
        let mut settled = self.merges(rules);
        for work in works {
            if let Some(head) = rules.get(work) {
                settled.insert(work.clone(), settled.get(head).unwrap_or(head).clone());
            }
        }
        let mut heads = Aliases::default();
        for &id in &entities {
            let head = head_of(id, rules, registers);
            if head != *id {
                heads.insert(id.clone(), head);
            }
        }
        let mut kept_apart = FxHashSet::default();
        for (lesser, better) in &self.different {
            let head = heads.get(lesser).unwrap_or(lesser);
            if head == heads.get(better).unwrap_or(better) {
                kept_apart.insert(if head == lesser { better } else { lesser });
            }
        }
        // A row that joins a ROR id to its own funder DOI says what the register does, whose direction then counts.
        let by_row = |id: &Id| {
            let object = self.same.get(id)?;
            (registers.head(object).as_ref() != Some(id)).then_some(object)
        };
        let next = |id: &Id| by_row(id).or_else(|| heads.get(id).filter(|_| !kept_apart.contains(id)));
        settled.extend(entities.into_iter().map(|id| (id.clone(), self.follow(id, next).clone())));
        settled
    }

    fn follow<'a>(&self, start: &'a Id, next: impl Fn(&Id) -> Option<&'a Id>) -> &'a Id {
        let mut path = vec![start];
        let mut last = start;
        while let Some(step) = next(last) {
            if let Some(again) = path.iter().position(|seen| *seen == step) {
                // A correction that points against a rule wins over it.
                return path[again..]
                    .iter()
                    .copied()
                    .min_by_key(|id| (self.same.contains_key(id), *id))
                    .unwrap_or(last);
            }
            path.push(step);
            last = step;
        }
        last
    }
}

/// The end of a chain that has no circle.
pub(super) fn last_of<'a>(chains: &'a Aliases, mut id: &'a Id) -> &'a Id {
    while let Some(next) = chains.get(id) {
        id = next;
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::{Listings, RegisterListing};

    fn id(text: &str) -> Id {
        Id::candidates(text, "-").remove(0)
    }

    fn aliases(pairs: &[(&str, &str)]) -> Aliases {
        pairs.iter().map(|(from, to)| (id(from), id(to))).collect()
    }

    fn same(subject: &str, object: &str) -> Correction {
        Correction::Same { subject: id(subject), object: id(object) }
    }

    #[test]
    fn a_merged_work_keeps_its_doi_whichever_way_the_row_points() {
        let rows: Corrections = [same("10.5555/a", "W1"), same("W2", "W1")].into_iter().collect();
        assert_eq!(rows.merges(&Aliases::default()), aliases(&[("W1", "10.5555/a"), ("W2", "10.5555/a")]));
    }

    #[test]
    fn only_the_user_merges_two_dois() {
        let rules = aliases(&[("W1", "10.5555/b")]);
        let guessed = Corrections::from_iter([Correction::Duplicate { subject: id("W1"), object: id("10.5555/a") }]);
        assert_eq!(guessed.merges(&rules), Aliases::default());
        let stated = Corrections::from_iter([same("W1", "10.5555/a")]);
        assert_eq!(stated.merges(&rules), aliases(&[("10.5555/b", "10.5555/a")]));
    }

    #[test]
    fn a_ror_id_stays_the_head_of_its_funder_doi_unless_the_two_differ() {
        let (doi, ror) = (id("10.13039/1"), id("0aaaaaa42"));
        let registers = Listings::from([(doi.clone(), RegisterListing::StandsFor(ror.clone()))]);
        let settled = |row| Corrections::from_iter([row]).settle(&Aliases::default(), &registers)[&doi].clone();
        assert_eq!(settled(same("0aaaaaa42", "10.13039/1")), ror);
        assert_eq!(settled(Correction::Different { subject: ror, object: doi.clone() }), doi);
    }
}

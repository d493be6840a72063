//! What a task's outcome changes in the [`Memory`], and what it makes the next task. Nothing here does I/O.

use super::memory::{Heard, Memory, Pass, Said};
use super::moment::Moment;
use super::plan::Plan;
use super::registry::{Registry, Sighting};
use super::task::{Haul, Question, Task};
use crate::model::{Id, Scheme, Years};
use crate::remote::ApiError;
use std::collections::BTreeSet;

/// From 1,000 rows to 3.
const MOST_HALVINGS: u32 = 8;

/// One task's outcome, on its way into the memory.
pub struct Lesson<'a> {
    pub memory: &'a mut Memory,
    pub plan: &'a mut Plan,
    pub registry: Registry,
    pub asked_at: Moment,
    pub sequels: Vec<Task>,
    /// OpenAlex's records that are no more.
    pub deleted: Vec<Id>,
}

impl Lesson<'_> {
    pub fn answered(&mut self, question: Question, haul: &Haul) {
        match question {
            Question::Page { target, years, pass } => self.page(target, years, pass, haul),
            Question::Batch { dois, since } => self.batch(&dois, since.is_some(), haul),
            Question::Single(work) => self.single(&work, haul),
        }
    }

    /// For any error but [`ApiError::Closed`].
    pub fn refused(&mut self, question: Question, error: &ApiError) {
        match (question, error) {
            (Question::Single(work), ApiError::NotFound(_)) => {
                let was_held = self.memory.get(&work).is_some_and(|tracked| tracked.is_found_in(self.registry));
                self.hear(&work, Said::Unknown);
                if was_held && work.scheme() == Scheme::OpenAlexWork {
                    self.deleted.push(work);
                }
            }
            (Question::Page { target, .. }, ApiError::NotFound(_)) => {
                self.end_pass(&target, self.asked_at, Said::Unknown)
            }
            (Question::Page { target, years, pass }, ApiError::TooMuch(_)) if pass.halvings < MOST_HALVINGS => {
                self.ask(Question::Page { target, years, pass: Pass { halvings: pass.halvings + 1, ..pass } });
            }
            (Question::Page { target, years, pass }, ApiError::LostPlace(_))
                if pass.cursor.is_some() && !pass.has_restarted =>
            {
                self.ask(Question::Page {
                    target,
                    years,
                    pass: Pass { cursor: None, received: 0, has_restarted: true, ..pass },
                });
            }
            (Question::Page { target, pass, .. }, _) => {
                if matches!(error, ApiError::LostPlace(_)) || pass.has_failed {
                    self.memory.change(&target).passes[self.registry] = None;
                } else {
                    self.memory.change(&target).passes[self.registry] = Some(Pass { has_failed: true, ..pass }.into());
                }
                self.fail(target, error.to_string());
            }
            // One odd DOI must not cost the others of its batch.
            (Question::Batch { mut dois, since }, _) if dois.len() > 1 => {
                let later = dois.split_off(dois.len() / 2);
                self.ask(Question::Batch { dois, since });
                self.ask(Question::Batch { dois: later, since });
            }
            (Question::Batch { dois, .. }, _) => dois.into_iter().for_each(|doi| self.ask(Question::Single(doi))),
            (Question::Single(work), _) => self.fail(work, error.to_string()),
        }
    }

    fn page(&mut self, target: Id, years: Years, earlier: Pass, haul: &Haul) {
        for sighting in &haul.sightings {
            self.sight(sighting, std::slice::from_ref(&target), Said::Listed);
        }
        // A list may grow or shrink while it is read.
        let total = if earlier.cursor.is_none() { haul.total } else { earlier.total.min(haul.total) };
        let received = earlier.received + haul.received;
        let pass = Pass {
            cursor: haul.cursor.clone(),
            own_id: haul.own_id.clone(),
            received,
            total,
            has_failed: false,
            ..earlier
        };
        let may_go_on = self.plan.may_turn_pages(self.registry);
        if pass.cursor.is_none() || !may_go_on {
            let part = Said::PartOfList { received, total, for_want_of_key: pass.cursor.is_some() };
            self.end_pass(&target, pass.began, if received < total { part } else { Said::WholeList });
        } else if haul.total > 0 && received > 2 * haul.total.max(total) + haul.received {
            // DataCite starts again, in silence, at a cursor that it cannot decode.
            self.memory.change(&target).passes[self.registry] = None;
            self.fail(target, format!("has sent {received} records of a list of {total}, and so goes in a circle"));
        } else {
            self.memory.change(&target).passes[self.registry] = Some(pass.clone().into());
            self.ask(Question::Page { target, years, pass });
        }
    }

    fn end_pass(&mut self, target: &Id, began: Moment, said: Said) {
        let tracked = self.memory.change(target);
        tracked.passes[self.registry] = None;
        tracked.heard[self.registry] = Some(Heard { at: began, said });
    }

    fn batch(&mut self, dois: &[Id], is_of_changes: bool, haul: &Haul) {
        let mut missed: BTreeSet<_> = dois.iter().collect();
        for sighting in &haul.sightings {
            let targets = sighting.doi.as_ref().map(|doi| self.memory.targets_of(doi)).unwrap_or_default();
            self.sight(sighting, &targets, Said::InBatch);
            if let Some(doi) = &sighting.doi {
                missed.remove(doi);
            }
        }
        let said = if is_of_changes {
            Said::InBatch
        } else if self.registry == Registry::Crossref {
            Said::NotInBatch
        } else {
            Said::Unknown
        };
        for doi in missed {
            self.hear(doi, said);
        }
    }

    fn single(&mut self, work: &Id, haul: &Haul) {
        let targets = self.memory.targets_of(work);
        let was_held = self.memory.get(work).is_some_and(|tracked| tracked.is_found_in(self.registry));
        self.hear(work, Said::Singly);
        for sighting in &haul.sightings {
            self.sight(sighting, &targets, Said::Singly);
            let answered = sighting.ids().find(|id| id.scheme() == work.scheme());
            let Some(prime) = answered.filter(|id| *id != work) else { continue };
            if work.scheme() == Scheme::OpenAlexWork && was_held {
                self.deleted.push(work.clone());
            }
            // Only a DOI's own agency can say that it is an alias.
            if work.scheme() == Scheme::OpenAlexWork || self.registry != Registry::OpenAlex {
                self.memory.change(work).stands_for = Some(prime.clone());
            }
        }
    }

    fn sight(&mut self, sighting: &Sighting, targets: &[Id], said: Said) {
        if targets.is_empty() {
            return;
        }
        for id in sighting.ids() {
            let tracked = self.memory.bring(id, targets);
            tracked.heard[self.registry] = Some(Heard { at: self.asked_at, said });
            tracked.has_doi = sighting.doi.is_some();
            tracked.stands_for = None;
        }
    }

    fn hear(&mut self, work: &Id, said: Said) {
        self.memory.change(work).heard[self.registry] = Some(Heard { at: self.asked_at, said });
        // A few real DOIs end in a full stop, so one is taken for the sentence's only after a miss.
        let is_miss = matches!(said, Said::NotInBatch | Said::Unknown);
        let first_choice = self.plan.targets.get(work).and_then(|sources| sources.asked_about(work).next());
        if is_miss
            && first_choice == Some(self.registry)
            && let Some(mended) = work.retyped()
        {
            let targets = self.memory.targets_of(work);
            self.memory.bring(&mended, &targets);
            self.memory.change(work).stands_for = Some(mended);
        }
    }

    fn ask(&mut self, question: Question) {
        self.sequels.push(Task { registry: self.registry, question });
    }

    fn fail(&mut self, id: Id, cause: String) {
        self.plan.failed.insert((id, self.registry), cause);
    }
}

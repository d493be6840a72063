//! What is left to ask, which follows from the [`Memory`] and the targets of this run. Nothing here does I/O.

use super::memory::{Memory, Pass, Said, Tracked};
use super::moment::Moment;
use super::order::{Sources, Unfinished, is_work};
use super::registry::{PerRegistry, Registry};
use super::task::{Question, Task};
use crate::model::{Id, Scheme};
use std::collections::{BTreeMap, BTreeSet};

/// How long a registry's finished part of a run stands while another's is unfinished. A nightly run asks it again.
const HOURS_FRESH: u64 = 20;
/// How long the answers of a run stand while nobody goes on with it.
const HOURS_RESUMABLE: u64 = 72;
/// An index may show a change only after some hours, and under its time of deposit.
const HOURS_OF_OVERLAP: u64 = 24;
/// With more DOIs missed than this, most are DataCite's, and its batches spare Crossref a request for each.
const FEW_MISSES: usize = 20;

#[derive(Default)]
pub struct Plan {
    /// The targets of this run, each with the sources that it asks.
    pub targets: BTreeMap<Id, Sources>,
    /// Whether to ask only for what changed.
    pub is_update: bool,
    pub has_key: bool,
    /// Works that the user removed.
    pub unwanted: BTreeSet<Id>,
    /// Why a registry is asked no more in this run.
    pub closed: PerRegistry<Option<String>>,
    /// Likewise for one identifier.
    pub failed: BTreeMap<(Id, Registry), String>,
}

impl Plan {
    /// Notes that a run has begun for each target, unless one is unfinished. Returns whether any is.
    pub fn begin(&self, memory: &mut Memory, now: Moment) -> bool {
        let mut goes_on = false;
        for (target, sources) in &self.targets {
            let order = memory.change(target).order.get_or_insert_default();
            for registry in Registry::ALL.into_iter().filter(|&registry| sources.records[registry]) {
                let stands = |run: &Unfinished| {
                    let is_fresh = !run.has_ended || run.began > now.hours_earlier(HOURS_FRESH);
                    run.began <= now && is_fresh && run.resumed > now.hours_earlier(HOURS_RESUMABLE)
                };
                let earlier = order.unfinished[registry].filter(stands);
                goes_on |= earlier.is_some();
                let run = earlier.unwrap_or(Unfinished { began: now, resumed: now, has_ended: false });
                order.unfinished[registry] = Some(Unfinished { resumed: now, ..run });
            }
        }
        goes_on
    }

    /// For a run that was not interrupted.
    pub fn end(&self, memory: &mut Memory) {
        let is_whole = self.failed.is_empty() && Registry::ALL.iter().all(|&registry| self.closed[registry].is_none());
        for (target, sources) in &self.targets {
            let order = memory.change(target).order.get_or_insert_default();
            for registry in Registry::ALL.into_iter().filter(|&registry| sources.records[registry]) {
                if is_whole {
                    order.unfinished[registry] = None;
                } else if let Some(run) = &mut order.unfinished[registry] {
                    run.has_ended = self.closed[registry].is_none();
                }
            }
        }
    }

    /// The tasks of the first stage that has any. Each stage may bring up works for those after it.
    pub fn next_tasks(&self, memory: &Memory, now: Moment) -> Vec<Task> {
        let stages: [&dyn Fn() -> Vec<Task>; 5] = [
            &|| self.pages(memory, now),
            &|| self.by_openalex_id(memory, |id| self.targets.contains_key(id)),
            &|| [self.by_doi(memory, Registry::Crossref), self.by_doi(memory, Registry::OpenAlex)].concat(),
            &|| self.missed_by_crossref(memory),
            // What OpenAlex gave before and did not now may have changed, or been merged or deleted.
            &|| self.by_openalex_id(memory, |_| true),
        ];
        stages.into_iter().map(|stage| stage()).find(|tasks| !tasks.is_empty()).unwrap_or_default()
    }

    /// Since when an answer counts. `None` if no target of this run wants one from the registry.
    fn counts_since(&self, memory: &Memory, id: &Id, tracked: &Tracked, registry: Registry) -> Option<Moment> {
        let wanting = tracked
            .targets(id)
            .filter(|target| self.targets.get(target).is_some_and(|sources| sources.records[registry]));
        wanting.filter_map(|target| Some(memory.get(target)?.order.as_ref()?.unfinished[registry]?.began)).max()
    }

    fn may_ask(&self, id: &Id, registry: Registry) -> bool {
        self.closed[registry].is_none()
            && !self.unwanted.contains(id)
            && !self.failed.contains_key(&(id.clone(), registry))
    }

    /// Whether an answer is wanted, and this run has none.
    fn is_owed(&self, memory: &Memory, id: &Id, tracked: &Tracked, registry: Registry) -> bool {
        let since = self.counts_since(memory, id, tracked, registry);
        since.is_some_and(|since| tracked.heard[registry].is_none_or(|heard| heard.at < since))
    }

    fn due<'m>(
        &self,
        memory: &'m Memory,
        scheme: Scheme,
        registry: Registry,
    ) -> impl Iterator<Item = (&'m Id, &'m Tracked)> {
        memory.iter().filter(move |(id, tracked)| {
            id.scheme() == scheme
                && tracked.stands_for.is_none()
                && self.is_owed(memory, id, tracked, registry)
                && self.may_ask(id, registry)
        })
    }

    fn pages(&self, memory: &Memory, now: Moment) -> Vec<Task> {
        let mut tasks = Vec::new();
        for (target, sources) in self.targets.iter().filter(|(target, _)| !is_work(target)) {
            let Some(tracked) = memory.get(target) else { continue };
            let years = tracked.order.as_ref().map(|order| order.years).unwrap_or_default();
            for registry in sources.asked_about(target).filter(|&registry| self.may_ask(target, registry)) {
                let is_owed = self.is_owed(memory, target, tracked, registry);
                if let Some(pass) = self.next_pass(tracked, registry, is_owed, now) {
                    tasks.push(Task { registry, question: Question::Page { target: target.clone(), years, pass } });
                }
            }
        }
        tasks
    }

    fn next_pass(&self, tracked: &Tracked, registry: Registry, is_owed: bool, now: Moment) -> Option<Pass> {
        if let Some(pass) = tracked.passes[registry].as_deref().filter(|_| self.may_turn_pages(registry)) {
            return Some(pass.clone());
        }
        let whole = tracked.heard[registry].filter(|heard| heard.said == Said::WholeList && registry.lists_changes());
        let changes = whole.map(|heard| heard.at.hours_earlier(HOURS_OF_OVERLAP));
        let lacked_key = matches!(tracked.said(registry), Some(Said::PartOfList { for_want_of_key: true, .. }));
        if is_owed || (lacked_key && self.has_key) {
            return Some(Pass { began: now, since: changes.filter(|_| self.is_update), ..Pass::default() });
        }
        // Crossref's pass ends at the day on which it began, and lacks what was indexed again later.
        let is_behind = registry == Registry::Crossref && whole?.at.is_on_an_earlier_day(now);
        is_behind.then(|| Pass { began: now, since: changes, ..Pass::default() })
    }

    pub fn may_turn_pages(&self, registry: Registry) -> bool {
        self.has_key || registry != Registry::OpenAlex
    }

    fn by_openalex_id(&self, memory: &Memory, is_chosen: impl Fn(&Id) -> bool) -> Vec<Task> {
        let registry = Registry::OpenAlex;
        let due = self.due(memory, Scheme::OpenAlexWork, registry);
        let alive = due.filter(|(id, tracked)| is_chosen(id) && (tracked.order.is_some() || tracked.is_found()));
        alive.map(|(id, _)| Task { registry, question: Question::Single(id.clone()) }).collect()
    }

    fn by_doi(&self, memory: &Memory, registry: Registry) -> Vec<Task> {
        let mut anew = Vec::new();
        let mut changes = Vec::new();
        let mut oldest = Moment(u64::MAX);
        for (doi, tracked) in self.due(memory, Scheme::Doi, registry) {
            if registry != Registry::Crossref {
                anew.push(doi.clone());
                continue;
            }
            // A DOI has one registration agency.
            if tracked.is_found_in(Registry::DataCite) && !tracked.is_found_in(registry) {
                continue;
            }
            match tracked.heard[registry] {
                Some(heard) if self.is_update && heard.said == Said::Listed => {}
                Some(heard) if self.is_update && heard.said == Said::InBatch => {
                    oldest = oldest.min(heard.at);
                    changes.push(doi.clone());
                }
                _ => anew.push(doi.clone()),
            }
        }
        // If a budget ends before the list does, the next run starts with what this one left.
        anew.sort_by_cached_key(|doi| memory.get(doi).and_then(|tracked| Some(tracked.heard[registry]?.at)));
        let mut tasks = Task::batches(registry, anew, None);
        tasks.extend(Task::batches(registry, changes, Some(oldest.hours_earlier(HOURS_OF_OVERLAP))));
        tasks
    }

    fn missed_by_crossref(&self, memory: &Memory) -> Vec<Task> {
        let mut singles = Vec::new();
        for (doi, tracked) in
            memory.iter().filter(|(_, tracked)| tracked.said(Registry::Crossref) == Some(Said::NotInBatch))
        {
            // A DOI that another registry listed is hardly ever an alias, and there may be thousands.
            let is_named = tracked.targets(doi).any(|target| {
                is_work(target) && self.targets.get(target).is_some_and(|sources| sources.records[Registry::Crossref])
            });
            let is_open = tracked.stands_for.is_none() && !tracked.is_found_in(Registry::DataCite);
            if is_named && is_open && self.may_ask(doi, Registry::Crossref) {
                singles.push(Task { registry: Registry::Crossref, question: Question::Single(doi.clone()) });
            }
        }
        let mut for_datacite = Vec::new();
        for (doi, tracked) in self.due(memory, Scheme::Doi, Registry::DataCite) {
            let crossref_lacks = matches!(tracked.said(Registry::Crossref), Some(Said::NotInBatch | Said::Unknown));
            let is_alone = self.counts_since(memory, doi, tracked, Registry::Crossref).is_none();
            let has_own_list = self.is_update && tracked.said(Registry::DataCite) == Some(Said::Listed);
            if !has_own_list && (crossref_lacks || is_alone || tracked.is_found_in(Registry::DataCite)) {
                for_datacite.push(doi.clone());
            }
        }
        if for_datacite.is_empty() || (1..=FEW_MISSES).contains(&singles.len()) {
            singles
        } else {
            Task::batches(Registry::DataCite, for_datacite, None)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::memory::Heard;

    const HOUR: u64 = 3_600_000;

    fn planned(target: &Id, registries: &[Registry]) -> Plan {
        Plan { targets: [(target.clone(), Sources::named(registries))].into(), has_key: true, ..Plan::default() }
    }

    fn asked(plan: &Plan, memory: &mut Memory, hour: u64) -> Vec<Registry> {
        plan.begin(memory, Moment(hour * HOUR));
        plan.next_tasks(memory, Moment(hour * HOUR)).iter().map(|task| task.registry).collect()
    }

    #[test]
    fn a_registry_that_stays_closed_does_not_keep_the_others_from_being_asked_again() {
        let doi = Id::doi("10.5555/a").unwrap();
        let mut plan = planned(&doi, &[]);
        let mut memory = Memory::default();
        assert_eq!(asked(&plan, &mut memory, 1), [Registry::Crossref, Registry::OpenAlex]);
        memory.change(&doi).heard[Registry::Crossref] = Some(Heard { at: Moment(HOUR), said: Said::InBatch });
        plan.closed[Registry::OpenAlex] = Some("is down".into());
        plan.end(&mut memory);

        let plan = planned(&doi, &[]);
        assert_eq!(asked(&plan, &mut memory, 2), [Registry::OpenAlex]);
        assert_eq!(asked(&plan, &mut memory, 25), [Registry::Crossref, Registry::OpenAlex]);
    }

    #[test]
    fn a_killed_run_goes_on_unless_it_was_left_for_days() {
        let doi = Id::doi("10.5555/a").unwrap();
        let plan = planned(&doi, &[]);
        let mut memory = Memory::default();
        plan.begin(&mut memory, Moment(HOUR));
        memory.change(&doi).heard[Registry::Crossref] = Some(Heard { at: Moment(HOUR), said: Said::InBatch });
        for hour in [70, 140] {
            assert_eq!(asked(&plan, &mut memory, hour), [Registry::OpenAlex]);
        }
        assert_eq!(asked(&plan, &mut memory, 500), [Registry::Crossref, Registry::OpenAlex]);
    }

    #[test]
    fn a_list_that_was_cut_for_want_of_a_key_is_read_once_there_is_one() {
        let orcid = Id::orcid("0000-0002-1825-0097").unwrap();
        let mut plan = Plan { has_key: false, ..planned(&orcid, &[Registry::OpenAlex]) };
        let mut memory = Memory::default();
        plan.begin(&mut memory, Moment(HOUR));
        let said = Said::PartOfList { received: 100, total: 300, for_want_of_key: true };
        memory.change(&orcid).heard[Registry::OpenAlex] = Some(Heard { at: Moment(HOUR), said });
        assert_eq!(asked(&plan, &mut memory, 2), []);
        plan.has_key = true;
        assert_eq!(asked(&plan, &mut memory, 3), [Registry::OpenAlex]);
    }

    #[test]
    fn a_list_of_crossref_that_took_past_midnight_is_followed_by_its_changes() {
        let orcid = Id::orcid("0000-0002-1825-0097").unwrap();
        let plan = planned(&orcid, &[Registry::Crossref]);
        let mut memory = Memory::default();
        plan.begin(&mut memory, Moment(71 * HOUR));
        memory.change(&orcid).heard[Registry::Crossref] = Some(Heard { at: Moment(71 * HOUR), said: Said::WholeList });
        assert!(plan.next_tasks(&memory, Moment(72 * HOUR - 1)).is_empty());
        let Question::Page { pass, .. } = &plan.next_tasks(&memory, Moment(72 * HOUR))[0].question else { panic!() };
        assert_eq!((pass.since.unwrap().day(), pass.began.day()), ("1970-01-02".into(), "1970-01-04".into()));
    }
}

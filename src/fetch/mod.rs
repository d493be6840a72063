//! Which records the registries have for these targets, and which of them changed.
//!
//! ```text
//! memory -> plan -> task -> learn -> journal -> ingest
//!   ^------------------------'
//! ```
//!
//! A reply goes into the journal together with what it taught, and a commit moves both into the store at once.

mod download;
mod fetcher;
mod journal;
mod learn;
mod memory;
mod moment;
mod order;
mod plan;
mod references;
mod registers;
mod registry;
mod standing;
mod task;

pub use fetcher::{Fetcher, Loaded};
pub use order::{Sources, is_work};
pub use references::MISSING_REFERENCES;
pub use registers::{
    FetchedRegisters, fetch_register, fetched_registers, forget_register, register_named, target_name,
};
pub use registry::{Credentials, PerRegistry, Registry};
pub use standing::{Standing, TargetState};

use crate::failure::Failure;
use crate::ingest::{IngestError, Silent, open_reader};
use crate::model::{Id, Scheme, Years};
use crate::store::{Folder, StoreError};
use download::Download;
use indicatif::HumanCount;
use moment::Moment;
use plan::Plan;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct Access {
    pub credentials: Credentials,
    /// What stands for the start of a registry's address.
    pub bases: PerRegistry<Option<String>>,
}

/// A target, with the file that listed it. That is empty for an argument.
pub struct Given {
    pub id: Id,
    pub by: String,
}

pub struct Fetched {
    pub standings: Vec<Standing>,
    /// The targets that no source knew before this run either.
    pub long_unknown: BTreeSet<Id>,
    /// Each cause continues a sentence about its registry.
    pub closed: PerRegistry<Option<String>>,
    pub failed: Vec<(Id, Registry, String)>,
    pub was_interrupted: bool,
    pub strays: u64,
    pub loaded: Loaded,
}

impl Fetched {
    /// Why the run is not finished: the sources that failed altogether, then the single requests.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        for registry in Registry::ALL {
            if let Some(cause) = &self.closed[registry] {
                faults.push(format!("{registry} {cause}"));
            }
        }
        for (id, registry, cause) in &self.failed {
            faults.push(format!("asked about {id}, {registry} {cause}"));
        }
        faults
    }

    /// A sentence for each list of which a source gave only a part.
    pub fn partial_lists(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for standing in &self.standings {
            for list in &standing.partial_lists {
                let why = if list.for_want_of_key { "since later pages need a key" } else { "and then no more" };
                let received = HumanCount(list.received);
                let total = HumanCount(list.total);
                let target = label(&standing.target);
                sentences.push(format!("{} gave {received} of its {total} works of {target}, {why}", list.registry));
            }
        }
        sentences
    }
}

/// `ORCID 0000-0002-1825-0097`.
pub fn label(target: &Id) -> String {
    format!("{} {target}", kind(target))
}

pub fn kind(target: &Id) -> &'static str {
    match target.scheme() {
        Scheme::Doi => "DOI",
        Scheme::Orcid => "ORCID",
        Scheme::Ror => "ROR id",
        Scheme::Issn => "ISSN",
        Scheme::FunderDoi => "funder DOI",
        _ => "OpenAlex id",
    }
}

/// It waits for no other `fetch`, and changes nothing.
pub fn list(folder: &Folder) -> Result<Vec<Standing>, StoreError> {
    let memory = fetcher::peek(folder)?;
    Ok(standing::standings(&memory, memory.orders().map(|(id, order)| (id, order.sources))))
}

impl Fetcher<'_> {
    pub fn missing_references(&self, sources: Sources, limit: usize) -> Result<Vec<Id>, Failure> {
        let unfinished = references::unfinished(&self.memory);
        if !unfinished.is_empty() {
            return Ok(unfinished);
        }
        let generation = open_reader(&self.folder, &Silent)?.snapshot()?.generation;
        references::most_cited(generation, &self.memory, sources, limit)
    }

    /// Remembers the targets, and asks for all of their records. Without `years`, a target keeps those it has.
    pub fn fetch(
        mut self,
        given: Vec<Given>,
        sources: Sources,
        years: Option<Years>,
        access: &Access,
        stop: &AtomicBool,
    ) -> Result<Fetched, IngestError> {
        let mut plan = Plan::default();
        if let Some(years) = years {
            self.memory.set_years(given.iter().map(|target| &target.id).filter(|id| !is_work(id)), years);
        }
        for Given { id, by } in given {
            let order = self.memory.change(&id).order.get_or_insert_default();
            order.sources.add(sources);
            if !order.given_by.contains(&by) {
                order.given_by.push(by);
            }
            plan.targets.insert(id, sources);
        }
        self.run(plan, access, stop)
    }

    /// Asks these registries, or all, what changed for every target. `None` if there is none.
    pub fn update(
        self,
        registries: &[Registry],
        access: &Access,
        stop: &AtomicBool,
    ) -> Result<Option<Fetched>, IngestError> {
        let mut plan = Plan { is_update: true, unwanted: self.removed_works()?, ..Plan::default() };
        for (id, order) in self.memory.orders() {
            let sources = order.sources.among(registries);
            if sources.asked_about(id).next().is_some() {
                plan.targets.insert(id.clone(), sources);
            }
        }
        if plan.targets.is_empty() { Ok(None) } else { self.run(plan, access, stop).map(Some) }
    }

    fn run(mut self, mut plan: Plan, access: &Access, stop: &AtomicBool) -> Result<Fetched, IngestError> {
        plan.has_key = access.credentials.openalex_key.is_some();
        let standings = |memory: &_, plan: &Plan| {
            standing::standings(memory, plan.targets.iter().map(|(id, sources)| (id, *sources)))
        };
        let unknown =
            standings(&self.memory, &plan).into_iter().filter(|standing| standing.state == TargetState::Unknown);
        let long_unknown = unknown.map(|standing| standing.target).collect();

        let began = Moment::now();
        if plan.begin(&mut self.memory, began) && !plan.is_update {
            self.observer.tell("Going on with an earlier run that did not finish.");
        }
        self.journal.append(&mut self.memory, &[], 0, Vec::new())?;
        let mut download = Download::new(&mut self, &mut plan, access, began);
        download.run(stop)?;
        let strays = download.strays;
        drop(download);

        // From here on Ctrl-C ends the process, which the journal outlives.
        let was_interrupted = stop.swap(true, Relaxed);
        if was_interrupted {
            self.observer.tell("Stopping, and loading what has come. Another Ctrl-C leaves that to the next run.");
        } else {
            plan.end(&mut self.memory);
        }
        self.commit()?;
        Ok(Fetched {
            standings: standings(&self.memory, &plan),
            long_unknown,
            closed: plan.closed,
            failed: plan.failed.into_iter().map(|((id, registry), cause)| (id, registry, cause)).collect(),
            was_interrupted,
            strays,
            loaded: self.loaded,
        })
    }

    pub fn is_target(&self, id: &Id) -> bool {
        self.memory.get(id).is_some_and(|tracked| tracked.order.is_some())
    }

    pub fn has_targets_of(&self, giver: &str) -> bool {
        self.memory.orders().any(|(_, order)| order.given_by.iter().any(|known| known == giver))
    }

    /// Drops these targets, and those that only these files gave. Returns their number.
    pub fn forget(mut self, mut targets: BTreeSet<Id>, givers: &[String]) -> Result<usize, IngestError> {
        let is_theirs = |order: &order::Order| order.given_by.iter().any(|giver| givers.contains(giver));
        let theirs: Vec<_> =
            self.memory.orders().filter(|(_, order)| is_theirs(order)).map(|(id, _)| id.clone()).collect();
        for id in theirs {
            let order = self.memory.change(&id).order.get_or_insert_default();
            order.given_by.retain(|giver| !givers.contains(giver));
            if order.given_by.is_empty() {
                targets.insert(id);
            }
        }
        self.memory.forget(&targets);
        self.commit()?;
        Ok(targets.len())
    }
}

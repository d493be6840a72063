//! What a store remembers of fetching: its targets, the works that they brought, and what each registry last said.
//!
//! What is left to ask follows from this alone, so a run can end anywhere. Stores hold these types as JSON, so a new
//! field needs a default.

use super::moment::Moment;
use super::order::{Order, is_work};
use super::registry::{PerRegistry, Registry};
use crate::model::{Id, Scheme, Years};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracked {
    /// Only a target has one.
    pub order: Option<Box<Order>>,
    /// The targets that led to this work.
    pub brought_by: Vec<Id>,
    /// What to ask about instead: an alias's prime DOI, a mistyped one mended, or what OpenAlex merged it into.
    pub stands_for: Option<Id>,
    /// Of an OpenAlex id, whose work is then counted under its DOI.
    pub has_doi: bool,
    pub heard: PerRegistry<Option<Heard>>,
    /// Of the lists that are being read.
    pub passes: PerRegistry<Option<Box<Pass>>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Heard {
    /// When the registry was asked.
    pub at: Moment,
    pub said: Said,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Said {
    /// In a target's list, which will tell of its changes too.
    Listed,
    InBatch,
    Singly,
    /// Crossref's batch lacked it, as it does any alias.
    NotInBatch,
    Unknown,
    /// A list was read to its end.
    WholeList,
    PartOfList {
        received: u64,
        total: u64,
        for_want_of_key: bool,
    },
}

/// One reading of a list, from its first page to its last.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pass {
    pub began: Moment,
    /// Only what changed since.
    pub since: Option<Moment>,
    /// `None` before the first page.
    pub cursor: Option<String>,
    /// The registry's own id for the target, where its filter needs that.
    pub own_id: Option<String>,
    /// How often a page was too large.
    pub halvings: u32,
    /// Whether a cursor was refused before. Once is enough to start again.
    pub has_restarted: bool,
    /// Whether this page ended an earlier run. If it ends another, the pass is given up.
    pub has_failed: bool,
    pub received: u64,
    pub total: u64,
}

impl Tracked {
    pub fn said(&self, registry: Registry) -> Option<Said> {
        Some(self.heard[registry]?.said)
    }

    pub fn is_found_in(&self, registry: Registry) -> bool {
        matches!(self.said(registry), Some(Said::Listed | Said::InBatch | Said::Singly))
    }

    pub fn is_found(&self) -> bool {
        Registry::ALL.into_iter().any(|registry| self.is_found_in(registry))
    }

    /// The targets that it is, or was brought by.
    pub fn targets<'a>(&'a self, own: &'a Id) -> impl Iterator<Item = &'a Id> {
        self.order.as_ref().map(|_| own).into_iter().chain(&self.brought_by)
    }
}

/// Notes what changes, for the journal and for the next commit.
#[derive(Default)]
pub struct Memory {
    tracked: BTreeMap<Id, Tracked>,
    unjournalled: BTreeSet<Id>,
    uncommitted: BTreeSet<Id>,
}

impl Memory {
    pub fn committed(tracked: Vec<(Id, Tracked)>) -> Self {
        Self { tracked: tracked.into_iter().collect(), ..Self::default() }
    }

    pub fn get(&self, id: &Id) -> Option<&Tracked> {
        self.tracked.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Tracked)> {
        self.tracked.iter()
    }

    pub fn orders(&self) -> impl Iterator<Item = (&Id, &Order)> {
        self.iter().filter_map(|(id, tracked)| Some((id, tracked.order.as_deref()?)))
    }

    pub fn change(&mut self, id: &Id) -> &mut Tracked {
        self.unjournalled.insert(id.clone());
        self.uncommitted.insert(id.clone());
        self.tracked.entry(id.clone()).or_default()
    }

    pub fn targets_of(&self, id: &Id) -> Vec<Id> {
        self.get(id).into_iter().flat_map(|tracked| tracked.targets(id)).cloned().collect()
    }

    /// Makes `work` one of those that these targets bring.
    pub fn bring(&mut self, work: &Id, targets: &[Id]) -> &mut Tracked {
        let tracked = self.change(work);
        for target in targets {
            if target != work && !tracked.brought_by.contains(target) {
                tracked.brought_by.push(target.clone());
            }
        }
        tracked
    }

    /// The end of a chain of [`Tracked::stands_for`].
    pub fn prime<'a>(&'a self, mut id: &'a Id) -> &'a Id {
        // A mended DOI may be an alias. The bound is for registries that contradict themselves.
        for _ in 0..4 {
            id = self.get(id).and_then(|tracked| tracked.stands_for.as_ref()).unwrap_or(id);
        }
        id
    }

    /// How many works were found for each target that has a list.
    pub fn works_by_target(&self) -> BTreeMap<&Id, u64> {
        let mut counts = BTreeMap::new();
        for (id, tracked) in self.iter() {
            if tracked.is_found() && tracked.stands_for.is_none() && (id.scheme() == Scheme::Doi || !tracked.has_doi) {
                for target in tracked.brought_by.iter().filter(|target| !is_work(target)) {
                    *counts.entry(target).or_default() += 1;
                }
            }
        }
        counts
    }

    /// Drops these targets, and the works that only they brought.
    pub fn forget(&mut self, targets: &BTreeSet<Id>) {
        let is_touched = |(id, tracked): &(&Id, &Tracked)| tracked.targets(id).any(|target| targets.contains(target));
        let touched: Vec<_> = self.iter().filter(is_touched).map(|(id, _)| id.clone()).collect();
        for id in touched {
            let tracked = self.change(&id);
            tracked.brought_by.retain(|target| !targets.contains(target));
            if targets.contains(&id) {
                tracked.order = None;
            }
            // The list that told of its changes may be the one that goes.
            for registry in Registry::ALL {
                if let Some(heard) = tracked.heard[registry].as_mut().filter(|heard| heard.said == Said::Listed) {
                    heard.said = Said::InBatch;
                }
            }
            if tracked.targets(&id).next().is_none() {
                self.tracked.remove(&id);
            }
        }
    }

    /// A target whose years change starts anew, since its lists were those of other years.
    pub fn set_years<'a>(&mut self, targets: impl Iterator<Item = &'a Id>, years: Years) {
        let mut changed = BTreeMap::new();
        for target in targets {
            let order = self.get(target).and_then(|tracked| tracked.order.clone()).unwrap_or_default();
            if order.years != years {
                changed.insert(target.clone(), Order { years, ..*order });
            }
        }
        self.forget(&changed.keys().cloned().collect());
        for (target, order) in changed {
            self.change(&target).order = Some(order.into());
        }
    }

    pub fn take_unjournalled(&mut self) -> Vec<(Id, Tracked)> {
        let ids = std::mem::take(&mut self.unjournalled);
        ids.into_iter().filter_map(|id| self.get(&id).cloned().map(|tracked| (id, tracked))).collect()
    }

    pub fn replay(&mut self, journalled: Vec<(Id, Tracked)>) {
        self.uncommitted.extend(journalled.iter().map(|(id, _)| id.clone()));
        self.tracked.extend(journalled);
    }

    /// `None` for what has been forgotten.
    pub fn uncommitted(&self) -> impl Iterator<Item = (&Id, Option<&Tracked>)> {
        self.uncommitted.iter().map(|id| (id, self.get(id)))
    }

    pub fn mark_committed(&mut self) {
        self.unjournalled.clear();
        self.uncommitted.clear();
    }
}

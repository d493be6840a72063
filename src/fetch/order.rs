//! What the user asked for about one target. Stores hold these types as JSON, so a new field needs a default.

use super::moment::Moment;
use super::registry::{PerRegistry, Registry};
use crate::model::{Id, Thing, Years};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    pub sources: Sources,
    pub years: Years,
    /// The files that listed it, or `missing-references`. An empty text stands for an argument.
    pub given_by: Vec<String>,
    /// Set from the start of a run until one has nothing left to ask.
    pub unfinished: PerRegistry<Option<Unfinished>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unfinished {
    /// Answers since then count.
    pub began: Moment,
    /// When it was last taken up.
    #[serde(default)]
    pub resumed: Moment,
    /// Whether this registry's part came to its end, and only another's, or a failed request, is left.
    pub has_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sources {
    /// Those that are asked which works a person, an organisation or a journal has.
    pub lists: PerRegistry<bool>,
    /// Those that are asked for a work's record.
    pub records: PerRegistry<bool>,
}

impl Sources {
    /// Without any named, DataCite only fills in for Crossref: its lists are mostly versions of data sets.
    pub fn named(registries: &[Registry]) -> Self {
        let mut sources = Self::default();
        for registry in Registry::ALL {
            sources.records[registry] = registries.is_empty() || registries.contains(&registry);
            sources.lists[registry] =
                registries.contains(&registry) || (registries.is_empty() && registry != Registry::DataCite);
        }
        sources
    }

    pub fn add(&mut self, other: Self) {
        for registry in Registry::ALL {
            self.records[registry] |= other.records[registry];
            self.lists[registry] |= other.lists[registry];
        }
    }

    /// An empty list keeps all.
    pub fn among(mut self, registries: &[Registry]) -> Self {
        for registry in Registry::ALL.into_iter().filter(|one| !registries.is_empty() && !registries.contains(one)) {
            self.records[registry] = false;
            self.lists[registry] = false;
        }
        self
    }

    /// Those that are asked about the target itself.
    pub fn asked_about(self, target: &Id) -> impl Iterator<Item = Registry> {
        let chosen = if is_work(target) { self.records } else { self.lists };
        Registry::ALL.into_iter().filter(move |&registry| chosen[registry] && registry.knows(target.scheme()))
    }
}

/// Any other target has a list of works.
pub fn is_work(target: &Id) -> bool {
    target.scheme().thing() == Thing::Work
}

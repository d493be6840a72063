//! How far each target has been fetched, for the end of a run and for `--list`.

use super::memory::{Memory, Said};
use super::moment::Moment;
use super::order::{Order, Sources, is_work};
use super::registry::Registry;
use crate::model::Id;

pub struct Standing {
    pub target: Id,
    pub order: Order,
    pub state: TargetState,
    pub works: u64,
    /// What was fetched in its place.
    pub prime: Option<Id>,
    /// Of its oldest answer.
    pub as_of: Option<Moment>,
    pub partial_lists: Vec<PartialList>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetState {
    Fetched,
    /// Some source has yet to answer.
    Unfinished,
    /// A source gave only part of its list.
    Partial,
    /// Every source has answered, and none has a work of it.
    Unknown,
}

pub struct PartialList {
    pub registry: Registry,
    pub received: u64,
    pub total: u64,
    pub for_want_of_key: bool,
}

/// Each target is judged by the answers of the sources that go with it.
pub fn standings<'a>(memory: &Memory, targets: impl Iterator<Item = (&'a Id, Sources)>) -> Vec<Standing> {
    let counts = memory.works_by_target();
    let mut standings = Vec::new();
    for (target, sources) in targets {
        let prime = memory.prime(target);
        let Some((order, tracked)) = memory.get(target).and_then(|own| own.order.as_deref()).zip(memory.get(prime))
        else {
            continue;
        };
        let works = if is_work(target) {
            u64::from(tracked.is_found())
        } else {
            counts.get(target).copied().unwrap_or_default()
        };
        let mut partial_lists = Vec::new();
        let mut has_every_answer = true;
        for registry in sources.asked_about(target) {
            match tracked.said(registry) {
                Some(Said::PartOfList { received, total, for_want_of_key }) => {
                    partial_lists.push(PartialList { registry, received, total, for_want_of_key })
                }
                None | Some(Said::NotInBatch) => has_every_answer = false,
                Some(_) => {}
            }
        }
        let is_under_way =
            Registry::ALL.iter().any(|&registry| sources.records[registry] && order.unfinished[registry].is_some());
        let state = if works == 0 && has_every_answer && partial_lists.is_empty() {
            TargetState::Unknown
        } else if is_under_way {
            TargetState::Unfinished
        } else if partial_lists.is_empty() {
            TargetState::Fetched
        } else {
            TargetState::Partial
        };
        let telling = sources
            .asked_about(target)
            .filter(|&registry| !is_work(target) || works == 0 || tracked.is_found_in(registry));
        standings.push(Standing {
            target: target.clone(),
            order: order.clone(),
            state,
            works,
            prime: Some(prime).filter(|prime| *prime != target).cloned(),
            as_of: telling.filter_map(|registry| Some(tracked.heard[registry]?.at)).min(),
            partial_lists,
        });
    }
    standings
}

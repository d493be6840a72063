//! Runs a plan's tasks, a few at a time for each registry, and journals each outcome as it comes.

use super::learn::Lesson;
use super::moment::Moment;
use super::plan::Plan;
use super::registry::{PerRegistry, Registry};
use super::task::{Haul, Question, Task};
use super::{Access, Fetcher, label};
use crate::ingest::{IngestError, Observer, Phase};
use crate::model::Id;
use crate::remote::{Api, ApiError};
use indicatif::{HumanCount, HumanDuration};
use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

/// A registry's own limit may be lower.
const TASKS_AT_ONCE: usize = 4;
/// After so many identifiers in a row have been refused, the fault is not theirs.
const MOST_REFUSALS: u32 = 20;
/// A list of more works is announced.
const MANY_WORKS: u64 = 100;
const NOTABLE_WAIT: Duration = Duration::from_secs(10);

struct Lane {
    api: Arc<Api>,
    waiting: VecDeque<Task>,
    running: usize,
    refusals: u32,
    has_answered: bool,
    announced_hold: Instant,
}

struct Finished {
    task: Task,
    asked_at: Moment,
    outcome: Result<Haul, ApiError>,
}

pub struct Download<'a, 'o> {
    fetcher: &'a mut Fetcher<'o>,
    plan: &'a mut Plan,
    lanes: PerRegistry<Lane>,
    unwanted: Arc<BTreeSet<Id>>,
    sender: Sender<Finished>,
    finished: Receiver<Finished>,
    /// No answer is dated before the run, whatever the clock does.
    began: Moment,
    steps_done: u64,
    steps: u64,
    /// Records that a list gave, and that are not its target's works.
    pub strays: u64,
}

impl<'a, 'o> Download<'a, 'o> {
    pub fn new(fetcher: &'a mut Fetcher<'o>, plan: &'a mut Plan, access: &Access, began: Moment) -> Self {
        let lanes = PerRegistry::new(|registry| {
            let mut settings = registry.dialect().settings(&access.credentials);
            if let Some(base) = &access.bases[registry] {
                settings.base.clone_from(base);
            }
            Lane {
                api: Api::new(settings, fetcher.quiet_until).into(),
                waiting: VecDeque::new(),
                running: 0,
                refusals: 0,
                has_answered: false,
                announced_hold: fetcher.quiet_until,
            }
        });
        let (sender, finished) = channel();
        let unwanted = plan.unwanted.clone().into();
        Self { fetcher, plan, lanes, unwanted, sender, finished, began, steps_done: 0, steps: 0, strays: 0 }
    }

    /// Until nothing is left to ask, or `stop` is set.
    pub fn run(&mut self, stop: &AtomicBool) -> Result<(), IngestError> {
        self.observer().phase(Phase::Fetching, Some(0));
        while !stop.load(Relaxed) {
            self.start_tasks();
            if Registry::ALL.iter().all(|&registry| self.lanes[registry].running == 0) {
                if !self.queue_next_stage() {
                    break;
                }
            } else if let Ok(finished) = self.finished.recv_timeout(Duration::from_millis(100)) {
                self.take(finished)?;
                self.commit_if_due()?;
            } else {
                self.announce_waits();
            }
        }
        while let Ok(finished) = self.finished.try_recv() {
            self.take(finished)?;
        }
        Ok(())
    }

    fn observer(&self) -> &'o dyn Observer {
        self.fetcher.observer
    }

    fn now(&self) -> Moment {
        Moment::now().max(self.began)
    }

    fn queue_next_stage(&mut self) -> bool {
        let tasks = self.plan.next_tasks(&self.fetcher.memory, self.now());
        for task in &tasks {
            self.expect(match &task.question {
                Question::Page { pass, .. } => pass.total.saturating_sub(pass.received),
                _ => task.subjects().len() as u64,
            });
            self.lanes[task.registry].waiting.push_back(task.clone());
        }
        !tasks.is_empty()
    }

    fn start_tasks(&mut self) {
        let asked_at = self.now();
        for registry in Registry::ALL {
            let lane = &mut self.lanes[registry];
            while lane.running < TASKS_AT_ONCE
                && let Some(task) = lane.waiting.pop_front()
            {
                lane.running += 1;
                let api = lane.api.clone();
                let unwanted = self.unwanted.clone();
                let sender = self.sender.clone();
                // Not joined: after Ctrl-C nobody waits for a request, and nobody listens.
                std::thread::spawn(move || {
                    let outcome = catch_unwind(AssertUnwindSafe(|| task.run(&api, &unwanted)));
                    let outcome = outcome.unwrap_or_else(|_| Err(ApiError::Closed("met a fault in offprint".into())));
                    let _ = sender.send(Finished { task, asked_at, outcome });
                });
            }
        }
    }

    fn take(&mut self, Finished { task, asked_at, outcome }: Finished) -> Result<(), IngestError> {
        let registry = task.registry;
        self.lanes[registry].running -= 1;
        match &outcome {
            Ok(haul) => self.count(&task, haul),
            Err(ApiError::Closed(cause)) => {
                self.close(registry, cause);
                return Ok(());
            }
            Err(ApiError::Refused(_)) if matches!(task.question, Question::Batch { .. }) => {}
            Err(ApiError::Refused(cause)) => {
                self.lanes[registry].refusals += 1;
                if self.lanes[registry].refusals >= MOST_REFUSALS {
                    self.close(registry, cause);
                }
            }
            Err(ApiError::NotFound(_)) => self.advance(1),
            Err(ApiError::TooMuch(_) | ApiError::LostPlace(_)) => {}
        }
        let memory = &mut self.fetcher.memory;
        let mut lesson =
            Lesson { memory, plan: self.plan, registry, asked_at, sequels: Vec::new(), deleted: Vec::new() };
        match &outcome {
            Ok(haul) => lesson.answered(task.question, haul),
            Err(error) => lesson.refused(task.question, error),
        }
        let Lesson { sequels, mut deleted, .. } = lesson;
        let lane = &mut self.lanes[registry];
        // A wrong address has no work at all, which is no reason to drop one.
        if !lane.has_answered {
            deleted.clear();
        }
        if self.plan.closed[registry].is_none() {
            for sequel in sequels {
                // The halves of a refused batch come first, so that a source that refuses everything is soon found out.
                if outcome.is_err() { lane.waiting.push_front(sequel) } else { lane.waiting.push_back(sequel) }
            }
        }
        let haul = outcome.unwrap_or_default();
        Ok(self.fetcher.journal.append(&mut self.fetcher.memory, &haul.packed, haul.sightings.len() as u64, deleted)?)
    }

    fn count(&mut self, task: &Task, haul: &Haul) {
        let lane = &mut self.lanes[task.registry];
        lane.refusals = 0;
        lane.has_answered = true;
        self.strays += haul.strays;
        let Question::Page { target, pass, .. } = &task.question else {
            return self.advance(task.subjects().len() as u64);
        };
        let may_go_on = self.plan.may_turn_pages(task.registry);
        if pass.cursor.is_none() {
            self.expect(if may_go_on { haul.total.max(haul.received) } else { haul.received });
            if haul.total > MANY_WORKS && may_go_on && !self.plan.is_update {
                self.observer().tell(&format!(
                    "{} lists {} works of {}.",
                    task.registry,
                    HumanCount(haul.total),
                    label(target)
                ));
            }
        }
        self.advance(haul.received);
    }

    fn close(&mut self, registry: Registry, cause: &str) {
        self.plan.closed[registry].get_or_insert_with(|| cause.to_owned());
        self.lanes[registry].waiting.clear();
        self.lanes[registry].api.close(cause);
    }

    fn expect(&mut self, steps: u64) {
        self.steps += steps;
        self.observer().extend(steps);
    }

    fn advance(&mut self, steps: u64) {
        self.steps_done += steps;
        self.observer().advance(steps);
    }

    fn commit_if_due(&mut self) -> Result<(), IngestError> {
        if self.fetcher.is_commit_due() {
            self.fetcher.commit()?;
            self.observer().phase(Phase::Fetching, Some(self.steps));
            self.observer().advance(self.steps_done);
        }
        Ok(())
    }

    fn announce_waits(&mut self) {
        for registry in Registry::ALL {
            let held_until = self.lanes[registry].api.held_until();
            let wait = held_until.saturating_duration_since(Instant::now());
            if wait >= NOTABLE_WAIT
                && held_until > self.lanes[registry].announced_hold + NOTABLE_WAIT
                && !self.plan.is_update
            {
                self.lanes[registry].announced_hold = held_until;
                self.observer().tell(&format!("Waiting {}, as {registry} asks.", HumanDuration(wait)));
            }
        }
    }
}

impl Drop for Download<'_, '_> {
    fn drop(&mut self) {
        for registry in Registry::ALL {
            self.lanes[registry].api.close("is no longer asked");
        }
    }
}

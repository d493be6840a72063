//! Handing jobs to workers, and ending those that overstep a limit or are no longer wanted.

use super::handle::Worker;
use super::job::Frame;
use super::writes::WriteQueue;
use super::{Job, ReplyHead, Setup};
use crate::failure::{Cause, Failure};
use crate::query::Notes;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

/// How long a job has a core to itself before the next one starts beside it.
const TURN: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub workers: usize,
    /// How many jobs may wait for a worker.
    pub queue: usize,
}

pub struct Pool {
    pub(super) setup: Setup,
    pub(super) limits: Limits,
    program: PathBuf,
    /// The one used last is last.
    idle: Mutex<Vec<(Instant, Worker)>>,
    slots: Arc<Semaphore>,
    /// Writes take turns anyway, so they wait here and leave the workers to queries.
    pub(super) writes: Mutex<WriteQueue>,
    /// Quick jobs follow each other in a few workers, whose memory then stays in the processor's caches.
    turns: Arc<Semaphore>,
    waiting: AtomicUsize,
}

/// A job that is being answered. Dropping it before its end stops the work.
pub struct RunningJob {
    pool: Arc<Pool>,
    worker: Option<Worker>,
    pub deadline: Option<Instant>,
    /// Complete once the answer has ended or failed.
    pub notes: Notes,
    _slot: OwnedSemaphorePermit,
    turn: Option<OwnedSemaphorePermit>,
}

struct Waiting<'a>(&'a AtomicUsize);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

pub(super) async fn before<T>(deadline: Option<Instant>, work: impl Future<Output = T>) -> Option<T> {
    match deadline {
        Some(deadline) => timeout_at(deadline, work).await.ok(),
        None => Some(work.await),
    }
}

/// The turn ends with the work, or when its time is over.
async fn giving_up<T>(turn: Option<OwnedSemaphorePermit>, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    if let Some(_turn) = turn
        && let Ok(done) = tokio::time::timeout(TURN, &mut work).await
    {
        return done;
    }
    work.await
}

impl Pool {
    pub fn new(setup: Setup, limits: Limits) -> io::Result<Arc<Self>> {
        // On Linux this is still the running program after an upgrade has replaced its file.
        let running = Path::new("/proc/self/exe");
        let program = if running.exists() { running.into() } else { std::env::current_exe()? };
        Ok(Arc::new(Self {
            setup,
            limits,
            program,
            idle: Mutex::default(),
            slots: Semaphore::new(limits.workers).into(),
            writes: Mutex::default(),
            turns: Semaphore::new(std::thread::available_parallelism()?.get() + 1).into(),
            waiting: AtomicUsize::new(0),
        }))
    }

    /// How many workers are busy, and how many jobs wait.
    pub fn load(&self) -> (usize, usize) {
        let writes = self.writes();
        let busy = self.limits.workers - self.slots.available_permits() + usize::from(writes.is_running);
        (busy, self.waiting.load(Relaxed) + writes.len())
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Instant, Worker)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends idle workers, which hold memory and the lease of a generation that may be old.
    pub fn retire(&self, idle_for: Duration) {
        self.idle().retain(|(since, _)| since.elapsed() < idle_for);
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        // Our engine stops by itself, and needs a moment more to send the plan of what it had done.
        let grace = Duration::from_secs(self.setup.explain.into());
        self.setup.timeout.map(|timeout| Instant::now() + timeout + grace)
    }

    pub fn timed_out(&self) -> Failure {
        let seconds = self.setup.timeout.unwrap_or_default().as_secs_f64();
        Cause::Timeout
            .because(format!("stopped at the time limit of {seconds} s; simplify the query, or raise --timeout"))
    }

    /// A worker that stopped by itself does not know the flag to name.
    pub(super) fn reworded(&self, failure: Failure) -> Failure {
        if failure.cause == Cause::Timeout { self.timed_out() } else { failure }
    }

    async fn slot(&self) -> Result<OwnedSemaphorePermit, Failure> {
        if let Ok(slot) = self.slots.clone().try_acquire_owned() {
            return Ok(slot);
        }
        let Limits { workers, queue } = self.limits;
        let busy = || {
            Cause::Busy.because(format!("the server is busy: it has {workers} workers (--workers) and room for {queue} waiting requests (--queue)"))
        };
        let (ahead, _waiting) = (self.waiting.fetch_add(1, Relaxed), Waiting(&self.waiting));
        if ahead >= queue {
            return Err(busy());
        }
        before(self.deadline(), self.slots.clone().acquire_owned()).await.and_then(Result::ok).ok_or_else(busy)
    }

    pub(super) async fn worker(&self) -> io::Result<Worker> {
        loop {
            let Some((_, mut worker)) = self.idle().pop() else { break };
            if worker.is_alive() {
                return Ok(worker);
            }
        }
        Worker::start(&self.program, &self.setup).await
    }

    pub(super) fn rest(&self, worker: Worker) {
        self.idle().push((Instant::now(), worker));
    }

    /// Starts a job that only reads.
    pub async fn start(self: &Arc<Self>, job: &Job) -> Result<RunningJob, Failure> {
        let slot = self.slot().await?;
        let turn = self.turns.clone().acquire_owned().await.ok();
        let mut worker = self.worker().await?;
        worker.send(job).await?;
        Ok(RunningJob {
            pool: self.clone(),
            worker: Some(worker),
            deadline: self.deadline(),
            notes: Notes::default(),
            _slot: slot,
            turn,
        })
    }
}

impl RunningJob {
    async fn next(&mut self) -> Result<(Option<ReplyHead>, Option<Vec<u8>>), Failure> {
        let Some(mut worker) = self.worker.take() else { return Ok((None, None)) };
        // A worker that writes without a pause is always ready, and a timer alone would never fire.
        let in_time = self.deadline.is_none_or(|deadline| Instant::now() < deadline);
        let frame = giving_up(self.turn.take(), worker.frame());
        let read = before(self.deadline, frame).await.filter(|_| in_time).ok_or_else(|| self.pool.timed_out())?;
        let Ok((frame, data)) = read else { return Err(worker.cause_of_death(&self.pool.setup).await) };
        let (outcome, notes) = match frame {
            Frame::End(notes) => (Ok((None, None)), notes),
            Frame::Failed(failure, notes) => (Err(self.pool.reworded(failure)), notes),
            part => {
                self.worker = Some(worker);
                return Ok(if let Frame::ReplyHead(head) = part { (Some(head), None) } else { (None, Some(data)) });
            }
        };
        self.notes = notes;
        self.pool.rest(worker);
        outcome
    }

    /// Comes first.
    pub async fn head(&mut self) -> Result<ReplyHead, Failure> {
        self.next().await?.0.ok_or_else(|| Cause::Internal.because("a worker answered out of turn"))
    }

    /// `None` at the body's proper end.
    pub async fn chunk(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.next().await?.1)
    }

    pub async fn whole_body(&mut self) -> Result<Vec<u8>, Failure> {
        let mut body = self.chunk().await?.unwrap_or_default();
        while let Some(chunk) = self.chunk().await? {
            body.extend(chunk);
        }
        Ok(body)
    }
}

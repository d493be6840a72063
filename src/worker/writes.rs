//! Writes take turns in one worker, and those that wait meanwhile share a commit.
//!
//! The worker applies one after another, each whole or not at all, and nobody is answered before the commit. A write
//! that joins others has only a moment: if it needs more, or takes the worker down, the others are applied again
//! without it, and it then has a commit and the full limits to itself.

use super::handle::Worker;
use super::job::Frame;
use super::pool::{Pool, before};
use super::{Job, ReplyHead};
use crate::failure::{Cause, Failure};
use crate::query::Notes;
use std::collections::VecDeque;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::oneshot;
use tokio::time::Instant;

/// How long a commit takes on further writes.
const GATHERING: Duration = Duration::from_millis(100);
/// How long one of those may take.
const MOMENT: Duration = Duration::from_millis(400);

pub struct Written {
    pub outcome: Result<(ReplyHead, Vec<u8>), Failure>,
    pub notes: Notes,
}

impl From<Failure> for Written {
    fn from(failure: Failure) -> Self {
        Self { outcome: Err(failure), notes: Notes::default() }
    }
}

struct PendingWrite {
    job: Arc<Job>,
    on_wait: fn(),
    reply: oneshot::Sender<Written>,
    may_join: bool,
}

#[derive(Default)]
pub struct WriteQueue {
    waiting: VecDeque<PendingWrite>,
    pub is_running: bool,
    /// Another process has the store's lock.
    is_locked_out: bool,
}

impl WriteQueue {
    pub fn len(&self) -> usize {
        self.waiting.iter().filter(|write| !write.reply.is_closed()).count()
    }

    fn obstacle(&self) -> &'static str {
        if self.is_locked_out {
            "another process, such as `offprint load`, is writing to the store"
        } else {
            "another write is under way, and writes take turns"
        }
    }
}

impl Pool {
    pub(super) fn writes(&self) -> MutexGuard<'_, WriteQueue> {
        self.writes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once the write is on disk, or has failed. `on_wait` is called if it waits for another process.
    pub async fn write(self: &Arc<Self>, job: Arc<Job>, on_wait: fn()) -> Written {
        let (reply, mut written) = oneshot::channel();
        if let Err(failure) = self.enqueue(PendingWrite { job: job.clone(), on_wait, reply, may_join: true }) {
            return failure.into();
        }
        let written = match before(self.deadline(), &mut written).await {
            Some(written) => written,
            None => match self.withdraw(&job) {
                Some(failure) => return failure.into(),
                None => written.await,
            },
        };
        written.unwrap_or_else(|_| Cause::Internal.because("the server is stopping").into())
    }

    fn enqueue(self: &Arc<Self>, write: PendingWrite) -> Result<(), Failure> {
        let mut queue = self.writes();
        queue.waiting.retain(|write| !write.reply.is_closed());
        if queue.is_running && queue.len() >= self.limits.queue {
            let (obstacle, room) = (queue.obstacle(), self.limits.queue);
            return Err(Cause::Busy.because(format!("{obstacle}; there is room for {room} waiting writes (--queue)")));
        }
        queue.waiting.push_back(write);
        if !std::mem::replace(&mut queue.is_running, true) {
            tokio::spawn(self.clone().run_writes());
        }
        Ok(())
    }

    /// Why it has not begun, unless it has.
    fn withdraw(&self, job: &Arc<Job>) -> Option<Failure> {
        let mut queue = self.writes();
        let position = queue.waiting.iter().position(|write| Arc::ptr_eq(&write.job, job))?;
        queue.waiting.remove(position);
        Some(self.gave_up_waiting(&queue))
    }

    fn gave_up_waiting(&self, queue: &WriteQueue) -> Failure {
        let seconds = self.setup.timeout.unwrap_or_default().as_secs_f64();
        Cause::Busy
            .because(format!("{}; this one waited for {seconds} s (--timeout), and changed nothing", queue.obstacle()))
    }

    async fn run_writes(self: Arc<Self>) {
        while let Some(first) = self.next_to_lead() {
            match self.worker().await {
                Ok(worker) => self.share_commit(first, worker).await,
                Err(error) => drop(first.reply.send(Failure::from(error).into())),
            }
        }
    }

    fn next_to_lead(&self) -> Option<PendingWrite> {
        let mut queue = self.writes();
        queue.waiting.retain(|write| !write.reply.is_closed());
        queue.is_locked_out = false;
        queue.is_running = !queue.waiting.is_empty();
        queue.waiting.pop_front()
    }

    fn next_to_join(&self) -> Option<PendingWrite> {
        let mut queue = self.writes();
        queue.waiting.retain(|write| !write.reply.is_closed());
        queue.waiting.pop_front_if(|write| write.may_join)
    }

    async fn share_commit(&self, mut first: PendingWrite, mut worker: Worker) {
        let closes = Instant::now() + GATHERING;
        let applying = self.exchange(&mut worker, &first.job, self.deadline(), first.on_wait);
        let written = tokio::select! {
            written = applying => written,
            () = first.reply.closed() => return,
        };
        let mut applied = match written {
            Ok(written) => vec![(first, written)],
            Err(death) => return drop(first.reply.send(death.into())),
        };
        let moment = self.setup.timeout.map_or(MOMENT, |timeout| timeout.min(MOMENT));
        while Instant::now() < closes
            && let Some(next) = self.next_to_join()
        {
            match self.exchange(&mut worker, &next.job, Some(Instant::now() + moment), || ()).await {
                Ok(written) => applied.push((next, written)),
                Err(_) => return self.requeue(applied, next),
            }
        }
        let committed = self.exchange(&mut worker, &Job::Commit, None, || ()).await;
        if committed.is_ok() {
            self.rest(worker);
        }
        let failure = committed.and_then(|written| written.outcome).err();
        for (write, mut written) in applied {
            if let Some(failure) = failure.as_ref().filter(|_| written.outcome.is_ok()) {
                written.outcome = Err(failure.clone());
            }
            // A client that has left needs no answer.
            let _ = write.reply.send(written);
        }
    }

    fn requeue(&self, applied: Vec<(PendingWrite, Written)>, culprit: PendingWrite) {
        let mut queue = self.writes();
        queue.waiting.push_front(PendingWrite { may_join: false, ..culprit });
        for (write, _) in applied.into_iter().rev() {
            queue.waiting.push_front(write);
        }
    }

    /// A job's whole answer. After an error the worker is of no more use.
    async fn exchange(
        &self,
        worker: &mut Worker,
        job: &Job,
        mut deadline: Option<Instant>,
        on_wait: fn(),
    ) -> Result<Written, Failure> {
        let allowed = deadline.map(|deadline| deadline - Instant::now());
        worker.send(job).await?;
        let mut head = ReplyHead::default();
        let mut body = Vec::new();
        loop {
            let Some(read) = before(deadline, worker.frame()).await else {
                let queue = self.writes();
                return Err(if queue.is_locked_out { self.gave_up_waiting(&queue) } else { self.timed_out() });
            };
            let Ok((frame, data)) = read else { return Err(worker.cause_of_death(&self.setup).await) };
            match frame {
                Frame::LockedOut(is_locked_out) => {
                    self.writes().is_locked_out = is_locked_out;
                    if is_locked_out {
                        on_wait();
                    } else {
                        deadline = allowed.map(|allowed| Instant::now() + allowed);
                    }
                }
                Frame::ReplyHead(received) => head = received,
                Frame::Data(_) => body.extend(data),
                Frame::End(notes) => return Ok(Written { outcome: Ok((head, body)), notes }),
                Frame::Failed(failure, notes) => return Ok(Written { outcome: Err(self.reworded(failure)), notes }),
            }
        }
    }
}

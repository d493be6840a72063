//! Handing jobs to workers, and ending those that overstep a limit or are no longer wanted.

use super::job::{Frame, framed};
use super::{Job, ReplyHead, Setup, memory};
use crate::failure::{Cause, Failure};
use crate::query::Notes;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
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
    setup: Setup,
    limits: Limits,
    program: PathBuf,
    /// The one used last is last.
    idle: Mutex<Vec<(Instant, Worker)>>,
    slots: Arc<Semaphore>,
    /// Writes take turns anyway, so they wait here and leave the workers to queries.
    write_slot: Arc<Semaphore>,
    /// Quick jobs follow each other in a few workers, whose memory then stays in the processor's caches.
    turns: Arc<Semaphore>,
    waiting: AtomicUsize,
}

/// Dropping it ends the process.
struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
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

async fn before<T>(deadline: Option<Instant>, work: impl Future<Output = T>) -> Option<T> {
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
        let (slots, write_slot) = (Semaphore::new(limits.workers).into(), Semaphore::new(1).into());
        Ok(Arc::new(Self {
            setup,
            limits,
            program,
            idle: Mutex::default(),
            slots,
            write_slot,
            turns: Semaphore::new(std::thread::available_parallelism()?.get() + 1).into(),
            waiting: AtomicUsize::new(0),
        }))
    }

    /// How many workers are busy, and how many jobs wait.
    pub fn load(&self) -> (usize, usize) {
        (
            self.limits.workers - self.slots.available_permits() + 1 - self.write_slot.available_permits(),
            self.waiting.load(Relaxed),
        )
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Instant, Worker)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Ends idle workers, which hold memory and the lease of a generation that may be old.
    pub fn retire(&self, idle_for: Duration) {
        self.idle().retain(|(since, _)| since.elapsed() < idle_for);
    }

    fn deadline(&self) -> Option<Instant> {
        // Our engine stops by itself, and needs a moment more to send the plan of what it had done.
        let grace = Duration::from_secs(self.setup.explain.into());
        self.setup.timeout.map(|timeout| Instant::now() + timeout + grace)
    }

    pub fn timed_out(&self) -> Failure {
        let seconds = self.setup.timeout.unwrap_or_default().as_secs_f64();
        Cause::Timeout
            .because(format!("stopped at the time limit of {seconds} s; simplify the query, or raise --timeout"))
    }

    async fn slot(&self, slots: &Arc<Semaphore>) -> Result<OwnedSemaphorePermit, Failure> {
        if let Ok(slot) = slots.clone().try_acquire_owned() {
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
        before(self.deadline(), slots.clone().acquire_owned()).await.and_then(Result::ok).ok_or_else(busy)
    }

    async fn worker(&self) -> io::Result<Worker> {
        loop {
            let Some((_, mut worker)) = self.idle().pop() else { break };
            if worker.process.try_wait()?.is_none() {
                return Ok(worker);
            }
        }
        // In a group of its own, Ctrl-C reaches only the parent, which lets it finish or ends it.
        let mut command = Command::new(&self.program);
        command
            .arg0("offprint")
            .arg("worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(0)
            .kill_on_drop(true);
        let mut process = command.spawn()?;
        let (mut input, output) =
            process.stdin.take().zip(process.stdout.take()).ok_or_else(|| io::Error::other("a worker has no pipes"))?;
        input.write_all(&framed(&self.setup)?).await?;
        Ok(Worker { process, input, output: BufReader::with_capacity(1 << 16, output) })
    }

    pub async fn start(self: &Arc<Self>, job: &Job) -> Result<RunningJob, Failure> {
        let slot = self.slot(if job.writes() { &self.write_slot } else { &self.slots }).await?;
        let turn = self.turns.clone().acquire_owned().await.ok();
        let mut worker = self.worker().await?;
        worker.input.write_all(&framed(job)?).await?;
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

impl Worker {
    async fn bytes(&mut self, length: u32) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.output.read_exact(&mut bytes).await?;
        Ok(bytes)
    }

    async fn frame(&mut self) -> io::Result<(Frame, Vec<u8>)> {
        let length = self.output.read_u32_le().await?;
        let frame = postcard::from_bytes(&self.bytes(length).await?).map_err(io::Error::other)?;
        let data = if let Frame::Data(length) = frame { self.bytes(length).await? } else { Vec::new() };
        Ok((frame, data))
    }

    async fn cause_of_death(mut self, setup: &Setup) -> Failure {
        use rustix::process::Signal;
        let status = tokio::time::timeout(Duration::from_secs(2), self.process.wait()).await.ok().and_then(Result::ok);
        match status.and_then(|status| Signal::from_named_raw(status.signal()?)) {
            Some(memory::AT_CEILING) => {
                let megabytes = setup.options.max_megabytes.unwrap_or_default();
                Cause::TooHeavy.because(format!(
                    "stopped at the memory limit of {megabytes} MB; narrow the query, or raise --max-memory"
                ))
            }
            Some(Signal::ABORT | Signal::SEGV) => {
                Cause::TooHeavy.because("the query is nested too deeply, or too long, for its worker's stack")
            }
            _ => Cause::Internal.because(format!(
                "the query's worker ended unexpectedly ({})",
                status.map_or("no status".into(), |status| status.to_string())
            )),
        }
    }
}

impl RunningJob {
    async fn next(&mut self) -> Result<(Option<ReplyHead>, Option<Vec<u8>>), Failure> {
        while let Some(mut worker) = self.worker.take() {
            // A worker that writes without a pause is always ready, and a timer alone would never fire.
            let in_time = self.deadline.is_none_or(|deadline| Instant::now() < deadline);
            let frame = giving_up(self.turn.take(), worker.frame());
            let read = before(self.deadline, frame).await.filter(|_| in_time).ok_or_else(|| self.pool.timed_out())?;
            let Ok((frame, data)) = read else { return Err(worker.cause_of_death(&self.pool.setup).await) };
            let (outcome, notes) = match frame {
                Frame::End(notes) => (Ok((None, None)), notes),
                Frame::Failed(Failure { cause: Cause::Timeout, .. }, notes) => (Err(self.pool.timed_out()), notes),
                Frame::Failed(failure, notes) => (Err(failure), notes),
                Frame::Committing => {
                    self.deadline = None;
                    worker.input.write_all(&framed(&())?).await?;
                    self.worker = Some(worker);
                    continue;
                }
                part => {
                    self.worker = Some(worker);
                    return Ok(if let Frame::ReplyHead(head) = part { (Some(head), None) } else { (None, Some(data)) });
                }
            };
            self.notes = notes;
            self.pool.idle().push((Instant::now(), worker));
            return outcome;
        }
        Ok((None, None))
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

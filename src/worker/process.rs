//! The life of a worker process.

use super::reply::Reply;
use super::{Job, Session, Setup, memory};
use std::io;
use std::os::unix::process::parent_id;
use std::thread;
use std::time::Duration;

/// The parser and the evaluators recurse. Only the pages that a query reaches are ever used.
const STACK_BYTES: usize = 256 << 20;

/// Answers jobs from standard input until that ends.
pub fn serve_jobs() -> io::Result<()> {
    let parent = parent_id();
    thread::spawn(move || {
        // If the parent is killed, nobody is left to end a long query.
        while parent_id() == parent {
            thread::sleep(Duration::from_millis(500));
        }
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    });
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| {
        let mut reply = Reply::on_standard_streams()?;
        let setup: Setup = reply.receive()?;
        let (ceiling, mut session) = (setup.options.max_megabytes, Session::new(setup));
        while let Ok(job) = reply.receive() {
            memory::set_ceiling(ceiling.filter(|_| !matches!(job, Job::Commit)));
            let (outcome, notes) = session.perform(job, &mut reply);
            reply.finish(outcome, notes)?;
        }
        Ok(())
    })?;
    worker.join().map_err(|_| io::Error::other("the worker panicked"))?
}

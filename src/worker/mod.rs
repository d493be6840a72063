//! Worker processes. A thread cannot be stopped, nor kept from exhausting the stack or the memory,
//! so each request is parsed and answered in a pooled process that can be ended.

mod handle;
mod job;
mod memory;
mod pool;
mod process;
mod reply;
mod session;
mod writes;

pub use job::{Csv, Job, ReplyHead, Setup, Text};
pub use memory::Allocator;
pub use pool::{Limits, Pool, RunningJob};
pub use process::serve_jobs;
pub use session::{Responder, Session};
pub use writes::Written;

//! The parent's end of one worker: starting it, talking to it, and telling why it died.

use super::job::{Frame, framed};
use super::{Job, Setup, memory};
use crate::failure::{Cause, Failure};
use rustix::process::Signal;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(2);

/// Dropping it ends the process.
pub struct Worker {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    has_overflowed: JoinHandle<bool>,
}

impl Worker {
    pub async fn start(program: &Path, setup: &Setup) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.arg0("offprint").arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // In a group of its own, Ctrl-C reaches only the parent, which lets it finish or ends it.
        let mut process = command.process_group(0).kill_on_drop(true).spawn()?;
        let (Some(mut input), Some(output), Some(errors)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(io::Error::other("a worker has no pipes"));
        };
        input.write_all(&framed(setup)?).await?;
        let output = BufReader::with_capacity(1 << 16, output);
        Ok(Self { process, input, output, has_overflowed: tokio::spawn(pass_on(errors)) })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    pub async fn send(&mut self, job: &Job) -> io::Result<()> {
        self.input.write_all(&framed(job)?).await
    }

    async fn bytes(&mut self, length: u32) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.output.read_exact(&mut bytes).await?;
        Ok(bytes)
    }

    /// With the bytes that follow it.
    pub async fn frame(&mut self) -> io::Result<(Frame, Vec<u8>)> {
        let length = self.output.read_u32_le().await?;
        let frame = postcard::from_bytes(&self.bytes(length).await?).map_err(io::Error::other)?;
        let data = if let Frame::Data(length) = frame { self.bytes(length).await? } else { Vec::new() };
        Ok((frame, data))
    }

    pub async fn cause_of_death(&mut self, setup: &Setup) -> Failure {
        let status = timeout(PATIENCE, self.process.wait()).await.ok().and_then(Result::ok);
        if status.and_then(|status| Signal::from_named_raw(status.signal()?)) == Some(memory::AT_CEILING) {
            let megabytes = setup.options.max_megabytes.unwrap_or_default();
            return Cause::TooHeavy.because(format!(
                "stopped at the memory limit of {megabytes} MB; narrow the query, or raise --max-memory"
            ));
        }
        if matches!(timeout(PATIENCE, &mut self.has_overflowed).await, Ok(Ok(true))) {
            return Cause::TooHeavy.because("the query is nested too deeply, or too long, for its worker's stack");
        }
        let status = status.map_or("no status".into(), |status| status.to_string());
        Cause::Internal.because(format!("the query's worker ended unexpectedly ({status})"))
    }
}

/// Copies what a worker says to our own standard error, and returns whether its stack was exhausted. Rust's runtime
/// ends a process for that as for any other fatal fault, and differs only in these words.
async fn pass_on(errors: ChildStderr) -> bool {
    let mut lines = BufReader::new(errors).split(b'\n');
    let mut has_overflowed = false;
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        has_overflowed |= line.contains("has overflowed its stack");
        if !has_overflowed && !line.is_empty() {
            let _ = writeln!(io::stderr(), "{line}");
        }
    }
    has_overflowed
}

//! A worker's end of the pipes.

use super::Responder;
use super::job::{Frame, ReplyHead, framed};
use crate::failure::Failure;
use crate::query::Notes;
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;

/// An error within the first chunk still gets its own status.
const CHUNK: usize = 1 << 16;

pub struct Reply {
    input: BufReader<File>,
    output: File,
    /// Until it is sent.
    head: Option<ReplyHead>,
    body: Vec<u8>,
}

impl Reply {
    pub fn on_standard_streams() -> io::Result<Self> {
        let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
        // With room for one chunk only, a long answer is made and sent in turns. The system may refuse more.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&output, CHUNK * 8);
        Ok(Self { input: BufReader::new(input.into()), output: output.into(), head: None, body: Vec::new() })
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut length = [0; 4];
        self.input.read_exact(&mut length)?;
        let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
        self.input.read_exact(&mut bytes)?;
        postcard::from_bytes(&bytes).map_err(io::Error::other)
    }

    /// Sends all that is pending in one write.
    fn send(&mut self, last: Option<Frame>) -> io::Result<()> {
        let head = self.head.take().map(|head| Frame::ReplyHead(ReplyHead { is_whole: last.is_some(), ..head }));
        let mut bytes = head.map_or(Ok(Vec::new()), |head| framed(&head))?;
        if !self.body.is_empty() {
            bytes.extend(framed(&Frame::Data(self.body.len() as u32))?);
            bytes.append(&mut self.body);
        }
        bytes.extend(last.map_or(Ok(Vec::new()), |last| framed(&last))?);
        self.output.write_all(&bytes)
    }

    pub fn finish(&mut self, outcome: Result<(), Failure>, notes: Notes) -> io::Result<()> {
        let last = match outcome {
            Ok(()) => Frame::End(notes),
            Err(failure) => {
                (self.head, self.body) = (None, Vec::new());
                Frame::Failed(failure, notes)
            }
        };
        self.send(Some(last))
    }
}

impl Write for Reply {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.body.len() >= CHUNK {
            self.send(None)?;
        }
        let taken = &bytes[..bytes.len().min(CHUNK)];
        self.body.extend_from_slice(taken);
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Responder for Reply {
    fn begin(&mut self, head: ReplyHead) {
        self.head = Some(head);
    }

    fn locked_out(&self, is_locked_out: bool) {
        // If the parent is gone, the answer will fail too.
        let _ = framed(&Frame::LockedOut(is_locked_out)).and_then(|bytes| (&self.output).write_all(&bytes));
    }
}

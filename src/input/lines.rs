//! The lines of a text, whichever way they end.

use super::{MAX_RECORD_BYTES, Stoppage, too_large};
use std::io::BufRead;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

pub struct Lines<R> {
    text: R,
    line: Vec<u8>,
    number: u64,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(text: R) -> Self {
        Self { text, line: Vec::new(), number: 0, after_return: false }
    }

    /// The next line's number and bytes, without its end, or the byte order mark that joining files leaves.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, Stoppage> {
        self.line.clear();
        self.number += 1;
        loop {
            let chunk = self.text.fill_buf().map_err(|error| Stoppage::at(self.number, error))?;
            if chunk.is_empty() && self.line.is_empty() {
                return Ok(None);
            }
            if std::mem::take(&mut self.after_return) && chunk.starts_with(b"\n") {
                self.text.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            self.line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_return = end.is_some_and(|end| chunk[end] == b'\r');
            let length = end.map_or(chunk.len(), |end| end + 1);
            self.text.consume(length);
            if self.line.len() > MAX_RECORD_BYTES {
                return Err(Stoppage::at(self.number, too_large()));
            }
            if end.is_some() || length == 0 {
                return Ok(Some((self.number, self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line))));
            }
        }
    }
}

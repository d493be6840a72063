//! Encoded terms in the order of their bytes, in blocks. Each stores only where it differs from the one before.

use super::TermId;
use super::base::{Base, Directory};
use super::file::IndexFileWriter;
use std::cmp::Ordering;
use std::io;

const BLOCK: usize = 8;

/// The term last read, which makes reading the next ones of its block cheap.
#[derive(Default)]
pub struct Cursor {
    id: TermId,
    next: usize,
    bytes: Vec<u8>,
}

pub struct DictionaryWriter {
    directory: Directory,
    block_starts: Vec<u8>,
    previous: Vec<u8>,
    entry: Vec<u8>,
}

impl DictionaryWriter {
    pub fn new() -> Self {
        let directory = Directory { kind_starts: [1; 6], ..Directory::default() };
        Self { directory, block_starts: Vec::new(), previous: Vec::new(), entry: Vec::new() }
    }

    /// Terms come in order.
    pub fn push(&mut self, term: &[u8], out: &mut IndexFileWriter) -> io::Result<()> {
        if (self.directory.terms as usize).is_multiple_of(BLOCK) {
            self.start_block(out);
        }
        let shared = self.previous.iter().zip(term).take_while(|(a, b)| a == b).count();
        self.entry.clear();
        postcard::to_io(&(shared, &term[shared..]), &mut self.entry).map_err(io::Error::other)?;
        out.append(&self.entry)?;
        term.clone_into(&mut self.previous);
        self.directory.terms += 1;
        self.directory.kind_starts[usize::from(term[0])..].fill(self.directory.terms + 1);
        Ok(())
    }

    fn start_block(&mut self, out: &IndexFileWriter) {
        self.block_starts.extend_from_slice(&(out.position() as u64).to_le_bytes());
        self.previous.clear();
    }

    pub fn finish(mut self, out: &mut IndexFileWriter) -> io::Result<Directory> {
        self.start_block(out);
        Ok(Directory { block_starts: out.append(&self.block_starts)?, ..self.directory })
    }
}

#[derive(Clone, Copy, Default)]
struct Difference<'a> {
    /// How many bytes the term starts with that the one before does too.
    shared: usize,
    rest: &'a [u8],
}

impl<'a> Difference<'a> {
    #[inline(always)]
    fn take_from(unread: &mut &'a [u8]) -> Option<Self> {
        let ((shared, rest), after) = match **unread {
            // A length below 128 is its own byte.
            [shared @ ..128, len @ ..128, ref bytes @ ..] => {
                let (rest, after) = bytes.split_at_checked(len.into())?;
                ((shared.into(), rest), after)
            }
            _ => postcard::take_from_bytes(unread).ok()?,
        };
        *unread = after;
        Some(Self { shared, rest })
    }
}

#[derive(Clone, Copy)]
pub struct Dictionary<'a>(&'a Base);

impl<'a> Dictionary<'a> {
    pub fn new(base: &'a Base) -> Self {
        Self(base)
    }

    #[inline(always)]
    fn block(self, number: usize) -> &'a [u8] {
        self.0.item(&self.0.directory.block_starts, number)
    }

    #[inline]
    pub fn block_of(self, id: TermId) -> &'a [u8] {
        self.block((id as usize - 1) / BLOCK)
    }

    #[inline]
    pub fn read(self, id: TermId, cursor: &mut Cursor) -> &[u8] {
        if cursor.id == id {
            return &cursor.bytes;
        }
        let before_block = (id - 1) / BLOCK as TermId * BLOCK as TermId;
        if cursor.id > id || cursor.id <= before_block {
            (cursor.id, cursor.next) = (before_block, 0);
        }
        let block = self.block_of(id);
        let mut unread = block.get(cursor.next..).unwrap_or_default();
        for _ in cursor.id..id {
            let Some(Difference { shared, rest }) = Difference::take_from(&mut unread) else {
                cursor.id = 0;
                return &[];
            };
            cursor.bytes.truncate(shared);
            cursor.bytes.extend_from_slice(rest);
        }
        (cursor.id, cursor.next) = (id, block.len() - unread.len());
        &cursor.bytes
    }

    pub fn search(self, term: &[u8]) -> Result<TermId, TermId> {
        let terms = self.0.directory.terms as usize;
        let (mut low, mut high) = (0, terms.div_ceil(BLOCK));
        while high - low > 1 {
            let middle = low.midpoint(high);
            let first = Difference::take_from(&mut self.block(middle)).unwrap_or_default().rest;
            if first <= term { low = middle } else { high = middle }
        }
        let end = terms.min((low + 1) * BLOCK) as TermId + 1;
        let mut cursor = Cursor::default();
        for id in (low * BLOCK) as TermId + 1..end {
            match self.read(id, &mut cursor).cmp(term) {
                Ordering::Less => {}
                Ordering::Equal => return Ok(id),
                Ordering::Greater => return Err(id),
            }
        }
        Err(end)
    }
}

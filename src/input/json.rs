//! Cuts a stream of JSON into records, whether they come one to a line, back to back, or in a list
//! of any size. A fault costs its document: reading resumes at the next line that starts one.

use super::{FileSink, MAX_NESTING, MAX_RECORD_BYTES, Stoppage, text, too_large};
use crate::source::Syntax;
use std::fmt;
use std::io::BufRead;

/// The members under which Crossref, OpenAlex, MetaCan, dblp and DataCite list their records.
const LIST_KEYS: [&[u8]; 4] = [b"items", b"results", b"hit", b"data"];
/// The members that lead to such a list. Elsewhere, as in an abstract's index, those names are just words.
const ENVELOPE_KEYS: [&[u8]; 3] = [b"message", b"result", b"hits"];
/// Members that only a record has. Whatever lists it has are then its own.
const RECORD_KEYS: [&[u8]; 7] =
    [b"DOI", b"doi", b"issued", b"authorships", b"publication_year", b"cited_by", b"attributes"];
const MOST_UNDECIDED: usize = 8;

pub fn frame(reader: &mut impl BufRead, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut framer = Framer { line: 1, at_line_start: true, ..Framer::default() };
    loop {
        let chunk = reader.fill_buf().map_err(|error| Stoppage::at(framer.line, error))?;
        if chunk.is_empty() {
            break;
        }
        framer.feed(chunk, out)?;
        let length = chunk.len();
        reader.consume(length);
    }
    while !framer.open.is_empty() {
        framer.fail(JsonFault::CutShort, out)?;
    }
    Ok(())
}

/// Why a document is given up.
#[derive(Clone, Copy)]
enum JsonFault {
    CutShort,
    BreakInString,
    NoComma,
    Unexpected { bracket: char, line: u64 },
    TooDeep,
    TooLarge,
}

impl fmt::Display for JsonFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutShort => f.write_str("the JSON is cut short"),
            Self::BreakInString => f.write_str("the JSON is cut short, or has a line break inside a string"),
            Self::NoComma => f.write_str("the JSON is cut short, or lacks a comma"),
            Self::Unexpected { bracket, line } => write!(f, "invalid JSON: unexpected {bracket} on line {line}"),
            Self::TooDeep => write!(f, "JSON nested deeper than the limit of {MAX_NESTING} levels"),
            Self::TooLarge => f.write_str(&too_large()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    /// An object that may hold a list.
    Envelope,
    Object,
    Array,
    /// An array whose elements are documents.
    List,
}

#[derive(Default)]
struct Framer {
    line: u64,
    at_line_start: bool,
    open: Vec<Bracket>,
    /// The document being read, from `first_line` and `depth`. Within a list there is none, until an element starts.
    document: Option<Document>,
    /// For each open list, the document that it interrupts, if there is one.
    interrupted: Vec<Option<Document>>,
    /// Elements of a list whose holder may yet prove to be a record, and the list its own.
    undecided: Vec<Document>,
    /// Where the outermost value starts.
    outer_line: u64,
    in_string: bool,
    escaped: bool,
    /// The last byte outside strings and white space.
    previous: u8,
    /// After a fault: nothing counts until a line starts a document.
    skipping: bool,
    /// Whether what is being fed has been read once already.
    replaying: bool,
}

struct Document {
    bytes: Vec<u8>,
    first_line: u64,
    depth: usize,
    has_list: bool,
    is_record: bool,
}

impl Document {
    /// The name of the member whose colon was the last byte.
    fn last_key(&self) -> Option<&[u8]> {
        let quoted = self.bytes.trim_ascii_end().strip_suffix(b":")?.trim_ascii_end().strip_suffix(b"\"")?;
        Some(&quoted[memchr::memrchr(b'"', quoted)? + 1..])
    }
}

impl Framer {
    fn feed(&mut self, mut rest: &[u8], out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        while let Some(&byte) = rest.first() {
            // Runs that cannot change the state are passed over at once.
            let run = if self.skipping && !self.at_line_start {
                memchr::memchr(b'\n', rest).unwrap_or(rest.len())
            } else if self.in_string && !self.escaped {
                memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len())
            } else {
                0
            };
            if run > 0 {
                self.keep(&rest[..run]);
                rest = &rest[run..];
            } else if let Err(fault) = self.step(byte, out)? {
                // The byte is read again, since it may start the next document.
                self.fail(fault, out)?;
            } else {
                rest = &rest[1..];
                self.line += u64::from(byte == b'\n');
                self.at_line_start = byte == b'\n' || (self.at_line_start && b"\xEF\xBB\xBF\x1E".contains(&byte));
            }
            if self.document.as_ref().is_some_and(|document| document.bytes.len() > MAX_RECORD_BYTES) {
                self.fail(JsonFault::TooLarge, out)?;
            }
        }
        Ok(())
    }

    fn keep(&mut self, bytes: &[u8]) {
        if let Some(document) = &mut self.document {
            document.bytes.extend_from_slice(bytes);
        }
    }

    /// Takes one byte, or says why it cannot stand here.
    fn step(&mut self, byte: u8, out: &mut FileSink<'_, '_>) -> Result<Result<(), JsonFault>, Stoppage> {
        if self.skipping && !(self.at_line_start && matches!(byte, b'{' | b'[')) {
            return Ok(Ok(()));
        }
        self.skipping = false;
        match byte {
            b'\n' if self.in_string => return Ok(Err(JsonFault::BreakInString)),
            _ if self.in_string => {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                self.keep(&[byte]);
                return Ok(Ok(()));
            }
            b' ' | b'\t' | b'\r' | b'\n' => {
                self.keep(&[byte]);
                return Ok(Ok(()));
            }
            b'{' | b'[' => {
                if let Err(fault) = self.enter(byte) {
                    return Ok(Err(fault));
                }
            }
            // Byte order marks of joined files, record separators, and what is left of a broken list.
            0xEF | 0xBB | 0xBF | 0x1E | b',' | b']' if self.open.is_empty() => {}
            _ if self.open.is_empty() => {
                self.skipping = true;
                out.reject(
                    self.line,
                    "text that is not JSON; reading goes on at the next line that starts with { or [",
                )?;
            }
            b'}' | b']' => {
                let closed = self.open.pop();
                if matches!(closed, Some(Bracket::Object | Bracket::Envelope)) != (byte == b'}') {
                    return Ok(Err(JsonFault::Unexpected { bracket: char::from(byte), line: self.line }));
                }
                if closed == Some(Bracket::List) {
                    self.document = self.interrupted.pop().flatten();
                }
                self.keep(&[byte]);
                if let Some(document) = self.document.take_if(|document| document.depth == self.open.len()) {
                    self.finish(document, out)?;
                }
            }
            _ => {
                if self.open.last() == Some(&Bracket::List) && b"[,".contains(&self.previous) && !b",n".contains(&byte)
                {
                    out.reject(self.line, "an element of a list that is not a record")?;
                }
                self.in_string = byte == b'"';
                self.keep(&[byte]);
                if byte == b':'
                    && self.follows_key(|key| RECORD_KEYS.contains(&key))
                    && let Some(document) = &mut self.document
                {
                    document.is_record = true;
                }
            }
        }
        self.previous = byte;
        Ok(Ok(()))
    }

    fn finish(&mut self, document: Document, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        let is_member = self.interrupted.last().is_some_and(Option::is_some);
        if is_member && !document.is_record && !document.has_list && self.undecided.len() < MOST_UNDECIDED {
            self.undecided.push(document);
            return Ok(());
        }
        if document.is_record && document.has_list {
            self.undecided.retain(|element| element.depth <= document.depth + 1);
        }
        self.send_undecided(out)?;
        if document.is_record || !document.has_list {
            out.document(document.first_line, Syntax::Json, document.bytes)?;
        }
        Ok(())
    }

    fn send_undecided(&mut self, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        self.undecided.drain(..).try_for_each(|element| out.document(element.first_line, Syntax::Json, element.bytes))
    }

    fn enter(&mut self, byte: u8) -> Result<(), JsonFault> {
        let parent = self.open.last().copied();
        let expects_value = match parent {
            None => true,
            Some(Bracket::Object | Bracket::Envelope) => self.previous == b':',
            Some(Bracket::Array) => b"[,".contains(&self.previous),
            Some(Bracket::List) => b"[,}".contains(&self.previous),
        };
        if !expects_value {
            return Err(JsonFault::NoComma);
        }
        if self.open.len() >= MAX_NESTING {
            self.at_line_start = false;
            return Err(JsonFault::TooDeep);
        }
        if parent.is_none() {
            self.outer_line = self.line;
        }
        let starts_document = matches!(parent, None | Some(Bracket::List));
        // Scripts keep the replies for several DOIs in an object, under each DOI.
        let is_list_key = |key: &[u8]| LIST_KEYS.contains(&key) || (key.starts_with(b"10.") && key.contains(&b'/'));
        let is_in_record = self.document.as_ref().is_some_and(|document| document.is_record);
        if byte == b'[' && (starts_document || (!is_in_record && self.follows_key(is_list_key))) {
            self.keep(b"[");
            self.interrupted.push(self.document.take().map(|document| Document { has_list: true, ..document }));
            self.open.push(Bracket::List);
            return Ok(());
        }
        if starts_document {
            let bytes = Vec::with_capacity(2048);
            self.document = Some(Document {
                bytes,
                first_line: self.line,
                depth: self.open.len(),
                has_list: false,
                is_record: false,
            });
        }
        self.open.push(match byte {
            b'[' => Bracket::Array,
            _ if starts_document || self.follows_key(|key| ENVELOPE_KEYS.contains(&key)) => Bracket::Envelope,
            _ => Bracket::Object,
        });
        self.keep(&[byte]);
        Ok(())
    }

    /// Whether the next value is such a member of an envelope.
    fn follows_key(&self, is_wanted: impl Fn(&[u8]) -> bool) -> bool {
        self.open.last() == Some(&Bracket::Envelope)
            && self.document.as_ref().and_then(Document::last_key).is_some_and(is_wanted)
    }

    /// Rejects the open document, and reads again any later line of it that starts another.
    fn fail(&mut self, fault: JsonFault, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
        self.send_undecided(out)?;
        let document = self.document.take().filter(|document| !document.has_list);
        let in_list = self.open.contains(&Bracket::List);
        let in_indented_list = in_list && self.line > self.outer_line;
        let line = match &document {
            Some(document) => document.first_line,
            None if in_indented_list => self.line,
            None => self.outer_line,
        };
        // A list on one line has nothing beyond the place where that line is cut.
        let is_cut = matches!(fault, JsonFault::CutShort | JsonFault::BreakInString);
        let loss = if in_indented_list || (in_list && !is_cut) { "; the list is not read beyond it" } else { "" };
        out.reject(line, format!("{fault}{loss}"))?;
        self.in_string = false;
        self.escaped = false;
        self.skipping = true;
        self.open.clear();
        self.interrupted.clear();
        let Some(Document { bytes, first_line, .. }) = document.filter(|_| !self.replaying) else { return Ok(()) };
        if let Some(at) = memchr::memmem::find(&bytes, b"\n{") {
            self.line = first_line + text::line_ends(&bytes[..at]);
            self.replaying = true;
            self.feed(&bytes[at..], out)?;
            self.replaying = false;
        }
        Ok(())
    }
}

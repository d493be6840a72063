//! Which documents are in these paths: folders, archives, compression and framing, all streamed.

mod bibtex;
mod bibtex_syntax;
mod container;
mod csv;
mod delimited;
mod folders;
mod identifier;
mod json;
mod l3s;
mod lines;
mod listing;
mod member_columns;
mod member_rows;
mod member_years;
mod members;
mod rdf;
mod sheet_of_ids;
mod sniff;
mod table;
mod tagged;
mod text;
mod workbook;
mod xml;

pub use folders::{files, lasting_path};
pub use identifier::{fault as identifier_fault, fetchable, linked_doi};
pub use listing::read_identifiers;
pub use members::{MemberRow, read_members};
pub use rdf::parse as parse_rdf;
pub use table::{Row, read_table};
pub use text::decode_all;

use crate::model::Deletion;
use crate::source::{self, Pairs, Syntax, Warning, WarningKind};
use encoding_rs::Encoding;
use oxigraph::model::Quad;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The largest record. One with 15,000 authors and their affiliations takes about 10 MiB.
pub const MAX_RECORD_BYTES: usize = 64 << 20;
/// Real records nest about ten deep.
pub const MAX_NESTING: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// A path, with `!` before a member of an archive.
    pub file: Arc<str>,
    pub line: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

pub enum Item {
    /// What follows comes from the file with this [`lasting_path`], or from standard input.
    File(Option<PathBuf>),
    Deletion(Deletion),
    Document(Position, Syntax, String),
    Quad(Quad),
    Rejected(Position, String),
    Warning(Position, Warning),
}

/// Why the rest of a file was not read.
enum Stoppage {
    Unreadable {
        line: u64,
        cause: String,
    },
    /// The sink wants no more.
    Stopped,
}

impl Stoppage {
    fn at(line: u64, cause: impl fmt::Display) -> Self {
        Self::Unreadable { line, cause: cause.to_string() }
    }
}

impl From<io::Error> for Stoppage {
    fn from(error: io::Error) -> Self {
        Self::at(1, error)
    }
}

pub type Sink<'a> = dyn FnMut(Item) -> ControlFlow<()> + 'a;

/// Where the items of one file go.
struct FileSink<'a, 'b> {
    file: Arc<str>,
    sink: &'a mut Sink<'b>,
}

impl<'b> FileSink<'_, 'b> {
    fn member(&mut self, name: &str) -> FileSink<'_, 'b> {
        FileSink { file: format!("{}!{name}", self.file).into(), sink: self.sink }
    }

    fn at(&self, line: u64) -> Position {
        Position { file: self.file.clone(), line }
    }

    fn send(&mut self, item: Item) -> Result<(), Stoppage> {
        (self.sink)(item).continue_value().ok_or(Stoppage::Stopped)
    }

    fn reject(&mut self, line: u64, cause: impl fmt::Display) -> Result<(), Stoppage> {
        self.send(Item::Rejected(self.at(line), cause.to_string()))
    }

    fn warn(&mut self, line: u64, kind: WarningKind, detail: impl Into<String>) -> Result<(), Stoppage> {
        self.send(Item::Warning(self.at(line), Warning { kind, detail: detail.into() }))
    }

    fn fields(&mut self, line: u64, syntax: Syntax, pairs: &Pairs) -> Result<(), Stoppage> {
        self.send(Item::Document(self.at(line), syntax, source::document(pairs)))
    }

    fn document(&mut self, line: u64, syntax: Syntax, bytes: Vec<u8>) -> Result<(), Stoppage> {
        match String::from_utf8(bytes) {
            Ok(text) => self.send(Item::Document(self.at(line), syntax, text)),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                self.reject(line + text::line_ends(valid), text::NOT_UTF8)
            }
        }
    }

    /// Reports what kept a file from being read to its end.
    fn conclude(&mut self, outcome: Result<(), Stoppage>) -> Result<(), Stoppage> {
        match outcome {
            Err(Stoppage::Unreadable { line, cause }) => self.reject(line, cause),
            other => other,
        }
    }
}

fn too_large() -> String {
    format!("a record over the limit of {} MiB", MAX_RECORD_BYTES >> 20)
}

/// Sends everything in `paths` to `sink`, until that breaks. `-` is standard input; the file `except` is passed over.
pub fn read(paths: &[PathBuf], except: Option<&Path>, encoding: Option<&'static Encoding>, sink: &mut Sink<'_>) {
    let _stopped = paths.iter().try_for_each(|path| container::read_path(path, except, encoding, sink));
}

/// The same for a file that is in memory.
pub fn read_bytes(name: &str, mut bytes: &[u8], encoding: Option<&'static Encoding>, sink: &mut Sink<'_>) {
    let mut out = FileSink { file: name.into(), sink };
    let outcome = container::unwrap(&mut bytes, 0, encoding, &mut out);
    let _stopped = out.conclude(outcome);
}

/// Frames the documents of one uncompressed file.
fn read_text(
    bytes: &mut dyn Read,
    encoding: Option<&'static Encoding>,
    out: &mut FileSink<'_, '_>,
) -> Result<(), Stoppage> {
    let (raw_head, bytes) = sniff::peek(bytes)?;
    let (head, text) = sniff::peek(text::decode(bytes, encoding.or(xml::declared_encoding(&raw_head))))?;
    let mut text = BufReader::with_capacity(1 << 16, text);
    if source::is_ror_table(&String::from_utf8_lossy(&head)) {
        return out.warn(
            1,
            WarningKind::Skipped,
            "ROR's table has less than the JSON that comes with it, which is read",
        );
    }
    match sniff::content(&head, &out.file) {
        sniff::Content::Empty => out.reject(1, "the file is empty"),
        sniff::Content::Unknown(cause) => out.reject(1, cause),
        sniff::Content::Json => json::frame(&mut text, out),
        sniff::Content::Xml(syntax) => xml::frame(syntax, &mut text, out),
        sniff::Content::Bibtex => bibtex::frame(text, out),
        sniff::Content::Tagged(syntax) => tagged::frame(syntax, text, out),
        sniff::Content::Csv => {
            let mut records = table::Records::default();
            csv::read_rows(&String::from_utf8_lossy(&head), text, &source::is_header, |row| records.take(row, out))
                .map(drop)
        }
        sniff::Content::Rdf(format) => rdf::frame(format, &head, text, out),
        sniff::Content::L3sPage => l3s::frame(text, out),
    }
}

//! What a worker is asked, and what it sends back.

use crate::assistant::ToolCall;
use crate::export::Wish;
use crate::failure::Failure;
use crate::query::saved::{Arguments, Page, Paging};
use crate::query::{Dataset, GraphWrite, Notes, Options};
use crate::site::{PageRequest, ReportRequest};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

/// Sent once, when a worker starts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Setup {
    pub store: PathBuf,
    pub queries: Option<PathBuf>,
    pub options: Options,
    pub timeout: Option<Duration>,
    pub explain: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Text {
    Plain {
        text: String,
        dataset: Dataset,
        base: Option<String>,
    },
    /// A saved query that the catalogue has, or else the text of its file.
    Saved {
        name: String,
        file: Option<String>,
        arguments: Arguments,
        paging: Paging,
    },
}

/// What a request for CSV gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Csv {
    Standard,
    Defused,
    DefusedAndMarked,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    Query {
        text: Text,
        wish: Wish,
        csv: Csv,
    },
    Update {
        text: String,
        using: Dataset,
        base: Option<String>,
    },
    /// Makes the writes since the last one durable. No deadline or memory limit applies to it.
    Commit,
    ReadGraph {
        graph: Option<String>,
        wish: Wish,
    },
    WriteGraph(GraphWrite),
    Resource {
        identifier: String,
        wish: Wish,
    },
    Ontology {
        wish: Wish,
    },
    /// `root` is the server's public address.
    Void {
        root: String,
        wish: Wish,
    },
    ServiceDescription {
        root: String,
        writable: bool,
        wish: Wish,
    },
    OpenApi {
        root: String,
    },
    /// A line for each saved query's file that has a fault.
    CheckQueries,
    Page(PageRequest),
    Report(ReportRequest),
    Tool(ToolCall),
}

impl Job {
    pub fn writes(&self) -> bool {
        matches!(self, Self::Update { .. } | Self::WriteGraph(_))
    }

    /// For the log of slow requests.
    pub fn summary(&self) -> String {
        match self {
            Self::Query { text: Text::Plain { text, .. }, .. } | Self::Update { text, .. } => text.clone(),
            Self::WriteGraph(write) => format!("{:?} {:?}", write.method, write.graph),
            other => format!("{other:?}"),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReplyHead {
    pub status: u16,
    pub content_type: String,
    /// That of a file with this answer, for a query or a report.
    pub extension: String,
    pub page: Option<Page>,
    pub hints: Vec<String>,
    /// Whether the whole body was ready when this was sent.
    pub is_whole: bool,
}

/// An answer is `ReplyHead`, any `Data`, and `End`. `Failed` ends it at any point.
#[derive(Debug, Serialize, Deserialize)]
pub enum Frame {
    ReplyHead(ReplyHead),
    /// That many bytes follow the frame.
    Data(u32),
    End(Notes),
    Failed(Failure, Notes),
    /// A write has begun, or ceased, to wait for another process.
    LockedOut(bool),
}

/// A message's length, and the message.
pub fn framed(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

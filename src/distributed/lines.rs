//! The lines between the steps, which are no public format.
//!
//! A step writes `CHANNEL <tab> KEY <tab> MESSAGE`, and reads the same without the channel. Its input has
//! all lines of a key together, in the order of their bytes.

use super::Filter;
use crate::identity::{Claim, Cluster, Fullness, RegisterListing};
use crate::mapping::Tally;
use crate::model::{Deletion, Format, Id, Link, Origin};
use oxigraph::model::Triple;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::io::{self, BufRead, Write};

/// `Alias` sorts before all others, which lets a much-wanted identifier stream through.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Alias(Id),
    Claim(Claim),
    Cluster(Cluster),
    Deletion(Deletion),
    Known(Id, Id),
    Link(Link, Id),
    Listing(RegisterListing),
    Member(Format, String),
    Tally(Tally),
    Unplaced(Origin, String),
    Version(Origin, Fullness, String),
    Want(String),
}

pub(super) fn parse_line(line: &str) -> io::Result<(&str, Message)> {
    let (key, message) = line.split_once('\t').ok_or_else(|| io::Error::other("a line without a key"))?;
    Ok((key, serde_json::from_str(message)?))
}

pub(super) fn parse_key(key: &str) -> io::Result<Id> {
    Id::from_path(key).ok_or_else(|| io::Error::other(format!("the key {key:?} is no identifier")))
}

pub(super) fn for_each_group(
    input: impl BufRead,
    mut each: impl FnMut(Id, Vec<Message>) -> io::Result<()>,
) -> io::Result<()> {
    let mut key = String::new();
    let mut group = Vec::new();
    for line in input.lines() {
        let line = line?;
        let (next, message) = parse_line(&line)?;
        if next != key && !group.is_empty() {
            each(parse_key(&key)?, std::mem::take(&mut group))?;
        }
        next.clone_into(&mut key);
        group.push(message);
    }
    if group.is_empty() { Ok(()) } else { each(parse_key(&key)?, group) }
}

impl<W: Write> Filter<W> {
    pub(super) fn line(&mut self, channel: &str, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{channel}\t{text}")
    }

    pub(super) fn send(&mut self, channel: &str, key: &Id, message: &Message) -> io::Result<()> {
        self.line(channel, format_args!("{}\t{}", key.path(), serde_json::to_string(message)?))
    }

    /// Writes each once.
    pub(super) fn triples(&mut self, triples: Vec<Triple>) -> io::Result<()> {
        let mut seen = FxHashSet::default();
        for triple in &triples {
            if seen.insert(triple) {
                self.line("triple", format_args!("{triple} ."))?;
            }
        }
        Ok(())
    }
}

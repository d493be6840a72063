//! The part of step 1 that needs no store, and so runs on all cores: from documents to records that are ready to keep.

use crate::identity::{Evidence, Fullness};
use crate::input::{Item, Position, Sink};
use crate::model::text::fold;
use crate::model::{Field, Origin, Record};
use crate::source::{self, NotARecord, Syntax, Warning, WarningKind};
use crate::store::Result;
use rayon::prelude::*;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::mpsc::SyncSender;
use xxhash_rust::xxh3::xxh3_64;

const BATCH_BYTES: usize = 4 << 20;

/// A record that is ready to be stored.
pub struct Prepared {
    pub origin: Origin,
    pub packed: Vec<u8>,
    pub text_hash: u64,
    pub has_evidence: bool,
    pub fullness: Fullness,
    /// For an entry that somebody may have given the wrong identifier.
    pub title_hash: Option<u64>,
}

impl Prepared {
    pub fn new(record: Record, text: &str) -> Result<Self> {
        thread_local!(static PACKER: RefCell<zstd::bulk::Compressor<'static>> = RefCell::default());
        let title = record.facts.get(Field::Title).filter(|_| record.origin.format.source.is_personal());
        Ok(Self {
            packed: PACKER.with_borrow_mut(|packer| packer.compress(text.as_bytes()))?,
            text_hash: xxh3_64(text.as_bytes()),
            has_evidence: !Evidence::of(&record.facts).is_empty(),
            fullness: Fullness::of(&record),
            title_hash: title.map(|title| xxh3_64(fold(title).as_bytes())),
            origin: record.origin,
        })
    }
}

pub enum Parsed {
    Record(Position, Box<Prepared>, Vec<Warning>),
    Other(Item),
}

fn parse(item: Item) -> Result<Parsed> {
    let Item::Document(position, syntax, text) = item else { return Ok(Parsed::Other(item)) };
    Ok(match read_document(&position, syntax, &text) {
        Ok((record, warnings)) => Parsed::Record(position, Box::new(Prepared::new(record, &text)?), warnings),
        Err(instead) => Parsed::Other(*instead),
    })
}

/// The record of a document, or the reject or warning that stands in its place.
pub fn read_document(position: &Position, syntax: Syntax, text: &str) -> Result<(Record, Vec<Warning>), Box<Item>> {
    source::recognise(syntax, text).map_err(|cause| {
        let mut position = position.clone();
        Box::new(match cause {
            NotARecord::Companion(_) => {
                Item::Warning(position, Warning { kind: WarningKind::Skipped, detail: cause.to_string() })
            }
            NotARecord::Json { line, .. } => {
                position.line += line;
                Item::Rejected(position, cause.to_string())
            }
            _ => Item::Rejected(position, cause.to_string()),
        })
    })
}

/// About the memory that it takes.
fn size(item: &Item) -> usize {
    let text = match item {
        Item::Document(_, _, text) => text.len(),
        Item::Quad(quad) => crate::term::text(&quad.object).len(),
        _ => 0,
    };
    text + 200
}

pub fn parse_in_batches(produce: impl FnOnce(&mut Sink<'_>), sender: &SyncSender<Result<Vec<Parsed>>>) {
    let send = |batch: Vec<Item>| sender.send(batch.into_par_iter().map(parse).collect());
    let mut batch = Vec::new();
    let mut bytes = 0;
    produce(&mut |item| {
        bytes += size(&item);
        batch.push(item);
        if bytes >= BATCH_BYTES {
            bytes = 0;
            if send(std::mem::take(&mut batch)).is_err() {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    });
    // Nobody listens after a failure, which has been reported.
    let _ = send(batch);
}

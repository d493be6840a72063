//! Whether a change is met by a refresh or by a rebuild.

use super::refresh::Refreshed;
use super::spool::Spool;
use super::{Observer, Shape, rebuild, refresh};
use crate::identity::Corrections;
use crate::mapping;
use crate::model::{Format, Id, Register};
use crate::store::{Draft, Manifest, Result, Writer};
use std::sync::Arc;

const TRIPLES_PER_RECORD: u64 = 100;
/// Triples with longer texts count as several.
const BYTES_PER_TRIPLE: u64 = 150;
/// A refresh of no more triples is always quick.
const SMALL_REFRESH: u64 = 200_000;
/// A refresh holds its changes in memory.
const LARGEST_REFRESH: u64 = 3_000_000;
/// Where a correction or a register changes a few triples of each.
const MOST_REFRESHED_WORKS: u64 = 100_000;

/// What a write has put into the ledger, or asks for.
#[derive(Default)]
pub struct Change {
    /// The identifiers of records that came, went or changed.
    pub records: Vec<Id>,
    /// Those of which a record came, went or changed.
    pub registers: Vec<Register>,
    pub rdf: Option<Spool>,
    /// All that now apply, if the write has stored others.
    pub corrections: Option<Arc<Corrections>>,
    /// Whether a set came, went or changed.
    pub has_sets: bool,
    pub shape: Shape,
    pub extent: Extent,
    /// Whether the user has asked for a rebuild, which an upgrade has not.
    pub is_asked_for: bool,
}

impl Change {
    /// Notes a record that came, went or changed.
    pub fn note(&mut self, id: Id, format: Format) {
        match format.source.register() {
            Some(register) if self.registers.contains(&register) => {}
            Some(register) => self.registers.push(register),
            None => self.records.push(id),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    /// A refresh, unless so much changes that a rebuild is better.
    #[default]
    AsNeeded,
    /// Trusts nothing but the records' texts, the edits and the corrections.
    FromRawRecords,
    /// The same, but only for the read index.
    IndexOnly,
}

pub struct Derived {
    pub draft: Draft,
    pub works: u64,
}

/// `None` when the graph stays as it is.
pub fn derive(writer: &mut Writer, mut change: Change, observer: &dyn Observer) -> Result<Option<Draft>> {
    let old = &writer.manifest;
    let settings = change.shape.applied_to(&old.settings);
    if change.extent == Extent::AsNeeded && (old.is_stale || old.mapping != mapping::VERSION) {
        change.extent = Extent::FromRawRecords;
    }
    let can_refresh = change.extent == Extent::AsNeeded && writer.current().is_some() && settings == old.settings;
    let has_input = !change.records.is_empty() || !change.registers.is_empty() || change.rdf.is_some();
    if can_refresh && !has_input && !change.has_sets && change.corrections.is_none() {
        return Ok(None);
    }
    let Derived { draft, works } = if can_refresh && is_small(&change, old) {
        match refresh::refresh(writer, &mut change, observer)? {
            Refreshed::Done(derived) => derived,
            Refreshed::TooWide(moves) => rebuild::describe_all(writer, change, &moves, &settings, observer)?,
        }
    } else {
        rebuild::rebuild(writer, change, &settings, observer)?
    };
    let new = &mut writer.manifest;
    new.works = works;
    new.settings = settings;
    new.mapping = mapping::VERSION;
    new.is_stale = false;
    Ok(Some(draft))
}

/// Whether describing so many works twice, and holding what changes, costs more than describing all once.
pub fn is_too_wide(touched: usize, store: &Manifest) -> bool {
    touched as u64 > (store.works * 2 / 5).clamp(SMALL_REFRESH / TRIPLES_PER_RECORD, MOST_REFRESHED_WORKS)
}

/// A refresh describes a work twice, and takes RDF as it is.
fn is_small(change: &Change, store: &Manifest) -> bool {
    let described = change.records.len() as u64 * TRIPLES_PER_RECORD;
    let given = change.rdf.as_ref().map_or(0, |rdf| rdf.len.max(rdf.bytes() / BYTES_PER_TRIPLE));
    described * 5 + given <= store.triples.max(SMALL_REFRESH * 5) && described + given <= LARGEST_REFRESH
}

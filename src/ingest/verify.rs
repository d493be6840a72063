//! Whether every byte of a store is as it was written, and the graph is what the records and edits give.

use super::derive::Change;
use super::{Observer, Phase, check_mapping, derive_for_reading, open_reader};
use crate::index::Index;
use crate::store::{Folder, Generation, Result, ScratchFolder, StoreError, Writer};
use oxigraph::model::{GraphNameRef, Triple};

const EXAMPLES: usize = 10;

pub enum Verdict {
    Sound {
        triples: u64,
        index: IndexHealth,
        text: IndexHealth,
    },
    /// An older release wrote the store, and it cannot be upgraded where it is. Its checksums hold.
    Uncompared,
    Wrong(Discrepancy),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IndexHealth {
    Sound,
    Mended,
    /// And the store cannot be written.
    Damaged,
}

/// How the graph differs from what the records and edits give. Where it does not, its tables or its index disagree.
#[derive(Default)]
pub struct Discrepancy {
    pub missing: u64,
    pub surplus: u64,
    /// Some of the wrong triples, each with whether it is missing.
    pub examples: Vec<(bool, Triple)>,
    /// What the checksums say.
    pub damage: Option<StoreError>,
}

/// Works on a copy of the records, so it needs no right to write, and writers wait only while it copies.
pub fn verify(folder: &Folder, observer: &dyn Observer) -> Result<Verdict> {
    let scratch = ScratchFolder::new()?;
    let (copy, _, current) = folder.checked_copy(scratch.path(), &|| observer.phase(Phase::Waiting, None))?;
    let mut writer = Writer::begin(&copy, &|| ())?;
    check_mapping(&writer.manifest)?;
    let damage = current.checked_graph().err().map(|error| current.with_remedy(error));
    if writer.manifest.is_outdated() {
        drop((writer, current, scratch));
        if let Some(damage) = damage {
            return Err(damage);
        }
        return match open_reader(folder, observer) {
            Err(StoreError::ReadOnly { .. }) => Ok(Verdict::Uncompared),
            upgraded => upgraded.and_then(|_| verify(folder, observer)),
        };
    }
    let expected = derive_for_reading(&mut writer, Change::default(), observer)?.sound_index()?;
    drop(writer);
    observer.phase(Phase::Comparing, None);
    if let Some(damage) = damage {
        // Another program may have changed a graph that can still be read.
        let found = current.opened_unchecked().and_then(|graph| compare(&graph, &expected)).unwrap_or_default();
        return Ok(Verdict::Wrong(Discrepancy { damage: Some(damage), ..found }));
    }
    let (index, health) = index_of(&current, scratch.path())?;
    if index.digest() == expected.digest() && current.agrees_with(&index)? {
        return Ok(Verdict::Sound { triples: expected.len() as u64, index: health, text: text_health(&current) });
    }
    compare(current.graph()?, &expected).map(Verdict::Wrong)
}

fn index_of(generation: &Generation, scratch: &std::path::Path) -> Result<(std::sync::Arc<Index>, IndexHealth)> {
    if let Some(index) = generation.checked_index() {
        return Ok((index, IndexHealth::Sound));
    }
    if let Ok(index) = generation.sound_index() {
        return Ok((index, IndexHealth::Mended));
    }
    generation.build_index(scratch)?;
    Ok((Index::open(scratch, generation.number)?.into(), IndexHealth::Damaged))
}

fn text_health(generation: &Generation) -> IndexHealth {
    if generation.has_sound_text() {
        IndexHealth::Sound
    } else if generation.mend_text().is_ok() && generation.has_sound_text() {
        IndexHealth::Mended
    } else {
        IndexHealth::Damaged
    }
}

/// Slow, since oxigraph decodes each triple.
fn compare(graph: &oxigraph::store::Store, expected: &Index) -> Result<Discrepancy> {
    let mut found = Discrepancy::default();
    let mut held = 0;
    for quad in graph.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)) {
        let triple = Triple::from(quad?);
        held += 1;
        if !expected.contains(&triple) {
            found.note(false, triple);
        }
    }
    if held - found.surplus != expected.len() as u64 {
        expected.for_each_triple(|triple| -> Result<()> {
            if !graph.contains(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))? {
                found.note(true, triple);
            }
            Ok(())
        })?;
    }
    Ok(found)
}

impl Discrepancy {
    fn note(&mut self, is_missing: bool, triple: Triple) {
        if is_missing {
            self.missing += 1;
        } else {
            self.surplus += 1;
        }
        if self.examples.len() < EXAMPLES {
            self.examples.push((is_missing, triple));
        }
    }
}

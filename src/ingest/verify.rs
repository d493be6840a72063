//! Whether the graph is what the records and edits give.

use super::derive::Change;
use super::{Observer, Phase, begin, derive_for_reading};
use crate::store::{Folder, Result, StoreError};
use oxigraph::model::{GraphNameRef, Triple};

const EXAMPLES: usize = 10;

#[derive(Default)]
pub struct Verdict {
    pub expected: u64,
    pub missing: u64,
    pub surplus: u64,
    /// Some of the wrong triples, each with whether it is missing.
    pub examples: Vec<(bool, Triple)>,
    pub index_agrees: bool,
}

impl Verdict {
    pub fn is_sound(&self) -> bool {
        self.missing == 0 && self.surplus == 0 && self.index_agrees
    }

    fn note(&mut self, is_missing: bool, triple: Triple) {
        *(if is_missing { &mut self.missing } else { &mut self.surplus }) += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push((is_missing, triple));
        }
    }
}

/// Derives the graph anew from the records' texts, and compares. Changes nothing but a damaged index.
pub fn verify(folder: &Folder, observer: &dyn Observer) -> Result<Verdict> {
    super::open_reader(folder, observer)?;
    let mut writer = begin(folder, observer)?;
    let rebuilt = derive_for_reading(&mut writer, Change::default(), observer)?;
    let expected = rebuilt.sound_index()?;
    let current = writer.current().ok_or_else(|| StoreError::Damaged("its graph is missing".into()))?;
    let (graph, index) = (current.graph()?, current.sound_index()?);
    let mut verdict = Verdict { expected: expected.len() as u64, ..Verdict::default() };
    observer.phase(Phase::Comparing, Some(verdict.expected));
    let (mut held, mut indexed) = (0, 0);
    for quad in graph.quads_for_pattern(None, None, None, Some(GraphNameRef::DefaultGraph)) {
        let triple = Triple::from(quad?);
        held += 1;
        indexed += u64::from(index.contains(&triple));
        if !expected.contains(&triple) {
            verdict.note(false, triple);
        }
        if held % 10_000 == 0 {
            observer.advance(10_000);
        }
    }
    verdict.index_agrees = indexed == held && index.len() as u64 == held;
    if held - verdict.surplus != verdict.expected {
        expected.for_each_triple(|triple| -> Result<()> {
            if !graph.contains(triple.as_ref().in_graph(GraphNameRef::DefaultGraph))? {
                verdict.note(true, triple);
            }
            Ok(())
        })?;
    }
    Ok(verdict)
}

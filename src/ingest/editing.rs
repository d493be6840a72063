//! The user's writes: updates, and requests of the Graph Store Protocol. Several may share a commit.

use super::explanation::{Touch, Touches, keep_edits};
use super::{Observer, begin};
use crate::index::{Filling, Handle};
use crate::store::{Folder, Preview, Result, Revision, StoreError, Writer};
use crate::term;
use oxigraph::model::{GraphNameRef, NamedOrBlankNode, NamedOrBlankNodeRef, Quad};

/// Quads to remove, and then quads to insert.
#[derive(Default)]
pub struct Delta {
    pub remove: Vec<Quad>,
    pub insert: Vec<Quad>,
}

/// How many quads a write really removed and inserted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    pub removed: u64,
    pub inserted: u64,
}

/// Writes that will be committed together. Each sees those before it.
pub struct SharedCommit {
    // The revision lets go of its generation before the writer sweeps that.
    revision: Revision,
    writer: Writer,
    is_broken: bool,
}

impl SharedCommit {
    pub fn begin(folder: &Folder, observer: &dyn Observer) -> Result<Self> {
        let writer = begin(folder, observer)?;
        if writer.manifest.is_outdated() {
            return Err(StoreError::Mendable("it has not been upgraded".into()));
        }
        Ok(Self { revision: writer.revision()?, writer, is_broken: false })
    }

    /// Adds one write, whole or not at all.
    pub fn add<T, E: From<StoreError>>(
        &mut self,
        write: impl FnOnce(&mut Editing<'_>) -> Result<T, E>,
    ) -> Result<(T, Effect), E> {
        let savepoint = self.revision.savepoint();
        let mut editing = Editing { revision: &mut self.revision, touches: Touches::new(), effect: Effect::default() };
        let outcome = write(&mut editing);
        let Editing { touches, effect, .. } = editing;
        let Ok(value) = outcome else {
            self.revision.go_back_to(savepoint);
            return outcome.map(|value| (value, effect));
        };
        // The ledger has no way back but to give up all the writes.
        keep_edits(touches, &savepoint, &mut self.revision, &self.writer).inspect_err(|_| self.is_broken = true)?;
        Ok((value, effect))
    }

    pub fn commit(self) -> Result<()> {
        if self.is_broken {
            return Err(std::io::Error::other("another write of the same commit met a fault of the store").into());
        }
        let draft = Some(self.revision).filter(|revision| !revision.is_empty()).map(Into::into);
        self.writer.commit(draft).map(drop)
    }
}

/// One write, in any number of steps, each of which sees those before it.
pub struct Editing<'a> {
    revision: &'a mut Revision,
    touches: Touches,
    effect: Effect,
}

impl Editing<'_> {
    /// The graphs as they are so far.
    pub fn preview(&mut self) -> Result<Preview> {
        self.revision.preview()
    }

    /// Whether the last preview was of a damaged index. The next one is sound.
    pub fn has_met_damage(&self) -> bool {
        self.revision.has_met_damage()
    }

    pub fn has_graph(&self, name: NamedOrBlankNodeRef<'_>) -> Result<bool> {
        self.revision.has_graph(name)
    }

    pub fn named_graphs(&self) -> Result<Vec<NamedOrBlankNode>> {
        self.revision.named_graphs()
    }

    pub fn create_graph(&mut self, name: NamedOrBlankNodeRef<'_>) {
        self.revision.set_graph(name, true);
    }

    pub fn drop_graph(&mut self, name: NamedOrBlankNodeRef<'_>) -> Result<()> {
        self.clear(name.into())?;
        self.revision.set_graph(name, false);
        Ok(())
    }

    /// Removes every quad of a graph.
    pub fn clear(&mut self, name: GraphNameRef<'_>) -> Result<()> {
        for filling in self.revision.clear(name)? {
            self.note_deletion(filling);
            self.effect.removed += 1;
        }
        Ok(())
    }

    pub fn apply(&mut self, delta: Delta) -> Result<()> {
        for name in delta.insert.iter().filter_map(|quad| term::named_graph(quad.graph_name.as_ref())) {
            self.revision.set_graph(name, true);
        }
        let remove = self.fillings(delta.remove);
        let insert = self.fillings(delta.insert);
        for filling in remove {
            if self.revision.holds(filling)? {
                self.note_deletion(filling);
                if insert.binary_search(&filling).is_err() {
                    self.effect.removed += u64::from(self.revision.set(filling, false)?);
                }
            }
        }
        for filling @ (_, object) in insert {
            if let Some(touch) = self.touch(filling) {
                touch.inserted.push(object);
            }
            self.effect.inserted += u64::from(self.revision.set(filling, true)?);
        }
        Ok(())
    }

    /// Sorted, and each once.
    fn fillings(&mut self, quads: Vec<Quad>) -> Vec<Filling> {
        let canonical = quads.into_iter().map(term::canonical_quad);
        let mut fillings: Vec<_> = canonical.map(|quad| self.revision.filling(quad.as_ref())).collect();
        fillings.sort_unstable();
        fillings.dedup();
        fillings
    }

    fn note_deletion(&mut self, filling: Filling) {
        if let Some(touch) = self.touch(filling) {
            touch.has_deleted = true;
        }
    }

    /// `None` in a named graph.
    fn touch(&mut self, (slot, _): Filling) -> Option<&mut Touch> {
        (slot.graph == Handle::DEFAULT_GRAPH).then(|| self.touches.entry(slot).or_default())
    }
}

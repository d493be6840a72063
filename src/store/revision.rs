//! Changes to a generation. They stay in memory, as changes to its read index, until the next one is written.

use super::draft::write_tables_anew;
use super::generation::GRAPH_FOLDER;
use super::rocks::{self, GraphNames};
use super::seal::Seal;
use super::{Generation, Preview, Result, fault};
use crate::fulltext::{self, TEXT_FOLDER};
use crate::index::{Editor, Filling, Flips, Handle, Index, Slot, TermId, flipped};
use crate::term;
use oxigraph::model::{GraphNameRef, NamedOrBlankNode, NamedOrBlankNodeRef, QuadRef};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const BYTES_PER_CHANGE: usize = 100;

pub struct Revision {
    previous: Arc<Generation>,
    editor: Editor,
    graphs: GraphNames,
    /// What [`Revision::set_later`] was told, in order.
    wishes: Vec<(Filling, bool)>,
    /// For files that nobody keeps.
    scratch: PathBuf,
}

/// The changes as they were at some point.
pub struct Savepoint {
    flips: Flips,
    graphs: GraphNames,
}

/// A slot's encoded objects.
pub type Objects = BTreeSet<Vec<u8>>;

impl Revision {
    pub(super) fn of(previous: Arc<Generation>, scratch: PathBuf) -> Result<Self> {
        let index = previous.index().map_or_else(|| previous.sound_index(), Ok)?;
        Ok(Self { previous, editor: Editor::new(index), graphs: GraphNames::default(), wishes: Vec::new(), scratch })
    }

    pub fn is_empty(&self) -> bool {
        self.editor.flips.is_empty() && self.graphs.is_empty()
    }

    /// Whether what was last read from its index has to be read again.
    pub fn has_met_damage(&self) -> bool {
        self.editor.index().check().is_err()
    }

    /// What `read` gives on a sound index. Damage shows only where it is read, and the index is then built again.
    fn sound<T>(&mut self, read: impl Fn(&mut Self) -> T) -> Result<T> {
        self.editor.look_up();
        let found = read(self);
        if !self.has_met_damage() {
            return Ok(found);
        }
        self.editor.rebase(self.previous.sound_index()?);
        Ok(read(self))
    }

    pub fn filling(&mut self, quad: QuadRef<'_>) -> Filling {
        self.editor.filling(quad)
    }

    pub fn bytes(&self, handle: Handle) -> &[u8] {
        self.editor.bytes(handle)
    }

    pub fn holds(&mut self, filling: Filling) -> Result<bool> {
        self.sound(|revision| revision.editor.holds(filling))
    }

    /// Returns whether that is a change. A named graph has to be there.
    pub fn set(&mut self, filling: Filling, is_there: bool) -> Result<bool> {
        let is_change = self.holds(filling)? != is_there;
        if is_change {
            self.editor.flip(filling, is_there);
        }
        Ok(is_change)
    }

    /// Takes effect only when the generation is written, where all cores can read the index.
    pub(super) fn set_later(&mut self, quad: QuadRef<'_>, is_there: bool) {
        if let Some(name) = term::named_graph(quad.graph_name).filter(|_| is_there) {
            self.set_graph(name, true);
        }
        let filling = self.filling(quad);
        self.wishes.push((filling, is_there));
    }

    /// About the memory that writing it will take.
    pub(super) fn size(&self) -> usize {
        self.wishes.len() * BYTES_PER_CHANGE + self.editor.size() * 2
    }

    fn grant_wishes(&mut self) -> Result<()> {
        // The last one about each quad counts.
        let mut wishes = std::mem::take(&mut self.wishes);
        wishes.reverse();
        wishes.par_sort_by_key(|&(filling, _)| filling);
        wishes.dedup_by_key(|&mut (filling, _)| filling);
        for (filling, is_there) in self.sound(|revision| revision.editor.changes_among(&wishes))? {
            self.editor.flip(filling, is_there);
        }
        Ok(())
    }

    /// Removes every quad of a graph, and returns them.
    pub fn clear(&mut self, name: GraphNameRef<'_>) -> Result<Vec<Filling>> {
        let graph = self.editor.graph(name);
        let mut quads = self.sound(|revision| revision.editor.quads_of(graph))?;
        quads.sort_unstable();
        for &filling in &quads {
            self.editor.flip(filling, false);
        }
        Ok(quads)
    }

    /// A graph that goes has to be empty.
    pub fn set_graph(&mut self, name: NamedOrBlankNodeRef<'_>, is_there: bool) {
        self.graphs.insert(name.into_owned(), is_there);
    }

    pub fn has_graph(&self, name: NamedOrBlankNodeRef<'_>) -> Result<bool> {
        match self.graphs.get(&name.into_owned()) {
            Some(&is_there) => Ok(is_there),
            None => Ok(self.previous.graph()?.contains_named_graph(name)?),
        }
    }

    pub fn named_graphs(&self) -> Result<Vec<NamedOrBlankNode>> {
        let mut all: GraphNames = self.previous.named_graphs()?.into_iter().map(|name| (name, true)).collect();
        all.extend(self.graphs.clone());
        Ok(all.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name).collect())
    }

    pub fn savepoint(&self) -> Savepoint {
        Savepoint { flips: self.editor.flips.clone(), graphs: self.graphs.clone() }
    }

    pub fn go_back_to(&mut self, savepoint: Savepoint) {
        self.editor.flips = savepoint.flips;
        self.graphs = savepoint.graphs;
    }

    /// A slot's objects at the savepoint, and now.
    pub fn objects(&mut self, slot: Slot, savepoint: &Savepoint) -> Result<(Objects, Objects)> {
        let stored = self.sound(|revision| revision.editor.stored_objects(slot))?;
        let after = |flips| flipped(stored.clone(), slot, flips).into_iter().map(|object| self.bytes(object).to_vec());
        Ok((after(&savepoint.flips).collect(), after(&self.editor.flips).collect()))
    }

    /// All graphs as they are so far.
    pub fn preview(&mut self) -> Result<Preview> {
        self.sound(|revision| revision.previewed())?
    }

    fn previewed(&self) -> Result<Preview> {
        let changes = self.editor.contents()?;
        let stored = self.editor.index();
        let index = if self.is_empty() { stored.clone() } else { Arc::new(stored.with(&changes, &self.scratch)?) };
        Ok(Preview::new(self.previous.clone(), index, changes, self.graphs.clone(), self.scratch.clone()))
    }

    /// Writes the next generation, and returns how many named graphs it has.
    pub(super) fn write(mut self, path: &Path, number: u64) -> Result<u64> {
        self.grant_wishes()?;
        self.sound(|revision| revision.write_once(path, number))?
    }

    fn write_once(&self, path: &Path, number: u64) -> Result<u64> {
        let changes = self.editor.contents()?;
        let index = self.editor.index().with(&changes, &self.scratch)?;
        let retold = fulltext::changed_subjects(&index, &changes);
        make_empty(path)?;
        if !index.has_outgrown_its_base() && self.write_patch(&index, path, number)? {
            self.write_text(&index, &retold, path)?;
            fault::point("tables")?;
            let seal = self.previous.seal()?;
            let from = self.previous.path.join(GRAPH_FOLDER);
            let named_graphs = rocks::write_changes(&from, &path.join(GRAPH_FOLDER), &index, &changes, &self.graphs)?;
            Seal::write(path, &seal)?;
            return Ok(named_graphs);
        }
        // This also gives back the room of whatever has been deleted.
        drop(changes);
        make_empty(path)?;
        self.write_text(&index, &retold, path)?;
        index.write_compacted(path, number)?;
        write_tables_anew(path, number, &self.named_graphs()?.into_iter().map(|name| (name, true)).collect())
    }

    fn write_text(&self, index: &Index, subjects: &[TermId], path: &Path) -> Result<()> {
        fault::point("text")?;
        Ok(fulltext::write_changed(&self.previous.path.join(TEXT_FOLDER), &path.join(TEXT_FOLDER), index, subjects)?)
    }

    /// Returns whether the files that it shares are still there. A reader may have built the index again.
    fn write_patch(&self, index: &Index, path: &Path, number: u64) -> Result<bool> {
        match index.write_patched(&self.previous.path, path, number) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            written => Ok(written.map(|()| Index::open(path, number).is_ok())?),
        }
    }
}

fn make_empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)?;
    Ok(fault::point("create")?)
}

//! A generation while it is being written.

use super::generation::{GRAPH_FOLDER, LEASE_FILE, build_index};
use super::{Generation, Result, fault, sync};
use crate::index::{Builder, Editor, Index};
use oxigraph::model::{GraphName, Quad, Triple};
use oxigraph::store::{StorageError, Store};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

/// Canonical quads to remove, and then quads to insert.
#[derive(Default)]
pub struct Delta {
    pub remove: Vec<Quad>,
    pub insert: Vec<Quad>,
}

impl Delta {
    pub fn of_triples(remove: impl IntoIterator<Item = Triple>, insert: impl IntoIterator<Item = Triple>) -> Self {
        let in_default = |triple: Triple| triple.in_graph(GraphName::DefaultGraph);
        Self {
            remove: remove.into_iter().map(in_default).collect(),
            insert: insert.into_iter().map(in_default).collect(),
        }
    }
}

pub struct Draft {
    mode: Mode,
    graph: Store,
    path: PathBuf,
    number: u64,
}

enum Mode {
    /// From nothing, so with nothing to remove.
    Fresh { loader: Loader, index: Builder, whole: bool },
    /// From the generation before, whose index may have been unusable.
    Continuing { index: Option<Editor> },
}

/// Oxigraph's bulk loader, on a thread of its own.
struct Loader {
    sender: Option<SyncSender<Vec<Quad>>>,
    thread: Option<JoinHandle<Result<(), StorageError>>>,
}

impl Loader {
    fn start(graph: Store) -> Self {
        let (sender, batches) = sync_channel::<Vec<Quad>>(2);
        let thread = thread::spawn(move || {
            // Each thread holds a batch of 400,000 quads.
            let threads = rayon::current_num_threads().min(4);
            let mut loader =
                graph.bulk_loader().with_num_threads(threads).with_max_memory_size_in_megabytes(400 * threads);
            // RocksDB puts a loaded file above whatever it overlaps. With these on top, all the files share
            // one level and are merged once, instead of once for each of six levels.
            let mut quads = batches.into_iter().flatten();
            graph.extend(quads.by_ref().take(1000))?;
            graph.flush()?;
            loader.load_quads(quads)?;
            loader.commit()
        });
        Self { sender: Some(sender), thread: Some(thread) }
    }

    fn send(&mut self, quads: Vec<Quad>) -> Result<()> {
        // The thread stops listening only when it has failed.
        if self.sender.as_ref().is_some_and(|sender| sender.send(quads).is_ok()) { Ok(()) } else { self.finish() }
    }

    fn finish(&mut self) -> Result<()> {
        self.sender = None;
        let outcome = self.thread.take().and_then(|thread| thread.join().ok());
        Ok(outcome.ok_or_else(|| io::Error::other("the bulk loader stopped"))??)
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        // An abandoned draft is swept away, and nothing may still be writing to it then.
        let _ = self.finish();
    }
}

impl Draft {
    pub(super) fn fresh(path: PathBuf, number: u64, whole: bool) -> Result<Self> {
        fs::create_dir(&path)?;
        fault::point("create")?;
        let graph = Store::open(path.join(GRAPH_FOLDER))?;
        let mode = Mode::Fresh { loader: Loader::start(graph.clone()), index: Builder::new(&path)?, whole };
        Ok(Self { mode, graph, path, number })
    }

    pub(super) fn continuing(current: &Generation, path: PathBuf) -> Result<Self> {
        fs::create_dir(&path)?;
        current.graph()?.backup(path.join(GRAPH_FOLDER))?;
        fault::point("checkpoint")?;
        let graph = Store::open(path.join(GRAPH_FOLDER))?;
        let mode = Mode::Continuing { index: Editor::open(&current.path, current.number).ok() };
        Ok(Self { mode, graph, path, number: current.number + 1 })
    }

    /// For reading, and for making and dropping empty named graphs. Quads go through [`Draft::apply`].
    pub fn graph(&self) -> &Store {
        &self.graph
    }

    /// The read index with the changes so far, if the generation before had a usable one.
    pub fn index(&self) -> Option<Index> {
        let Mode::Continuing { index: Some(editor) } = &self.mode else { return None };
        editor.preview().ok()
    }

    pub fn apply(&mut self, mut delta: Delta) -> Result<()> {
        fault::point("apply")?;
        match &mut self.mode {
            Mode::Fresh { loader, index, whole } => {
                debug_assert!(delta.remove.is_empty());
                delta.insert.iter().try_for_each(|quad| index.add(quad.as_ref()))?;
                delta.insert.retain(|quad| *whole || !quad.graph_name.is_default_graph());
                loader.send(delta.insert)
            }
            Mode::Continuing { index } => {
                if let Some(index) = index {
                    delta.remove.iter().for_each(|quad| index.set(quad.as_ref(), false));
                    delta.insert.iter().for_each(|quad| index.set(quad.as_ref(), true));
                }
                if !delta.remove.is_empty() {
                    let mut transaction = self.graph.start_transaction()?;
                    delta.remove.iter().for_each(|quad| transaction.remove(quad));
                    transaction.commit()?;
                }
                Ok(self.graph.extend(delta.insert)?)
            }
        }
    }

    /// Flushes, closes and syncs it, and returns its number and whether it has named graphs.
    pub(super) fn finish(self) -> Result<(u64, bool)> {
        let Self { mode, graph, path, number } = self;
        fault::point("index")?;
        match mode {
            Mode::Fresh { mut loader, index, .. } => {
                loader.finish()?;
                // The loader leaves overlapping files, which would slow every later read and write.
                let (compacted, indexed) = rayon::join(|| graph.optimize(), || index.finish(number));
                compacted?;
                indexed?;
            }
            Mode::Continuing { index } => {
                if index.is_none_or(|index| index.finish(&path, number).is_err()) {
                    build_index(&graph, &path, number)?;
                }
            }
        }
        fault::point("flush")?;
        // A read-only handle's checkpoint drops, in silence, whatever was not flushed.
        graph.flush()?;
        let has_named_graphs = graph.named_graphs().next().transpose()?.is_some();
        drop(graph);
        File::create(path.join(LEASE_FILE))?.sync_all()?;
        sync(&path.join(GRAPH_FOLDER))?;
        sync(&path)?;
        Ok((number, has_named_graphs))
    }
}

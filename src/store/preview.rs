//! The graphs in the middle of a write, for the WHERE of an update.

use super::generation::GRAPH_FOLDER;
use super::rocks::{self, GraphNames};
use super::{Generation, Result};
use crate::index::{Contents, Index};
use oxigraph::store::Store;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use tempfile::TempDir;

pub struct Preview {
    pub index: Arc<Index>,
    previous: Arc<Generation>,
    changes: Contents,
    graphs: GraphNames,
    scratch: PathBuf,
    graph: OnceLock<(Store, TempDir)>,
}

impl Preview {
    pub(super) fn new(
        previous: Arc<Generation>,
        index: Arc<Index>,
        changes: Contents,
        graphs: GraphNames,
        scratch: PathBuf,
    ) -> Self {
        Self { index, previous, changes, graphs, scratch, graph: OnceLock::new() }
    }

    /// The generation that is being changed.
    pub fn previous(&self) -> &Generation {
        &self.previous
    }

    /// Written when first needed, since most updates need only the index.
    pub fn graph(&self) -> Result<&Store> {
        if self.changes.size() == 0 && self.graphs.is_empty() {
            return self.previous.graph();
        }
        if let Some((graph, _)) = self.graph.get() {
            return Ok(graph);
        }
        self.previous.seal()?;
        let folder = TempDir::new_in(&self.scratch)?;
        let (from, path) = (self.previous.path.join(GRAPH_FOLDER), folder.path().join(GRAPH_FOLDER));
        rocks::write_changes(&from, &path, &self.index, &self.changes, &self.graphs)?;
        let graph = Store::open_read_only(path)?;
        Ok(&self.graph.get_or_init(|| (graph, folder)).0)
    }
}

//! A generation while it is being written.

use super::generation::{GRAPH_FOLDER, LEASE_FILE};
use super::rocks::{self, GraphNames};
use super::seal::Seal;
use super::{Result, Revision, fault, locked, sync};
use crate::fulltext::{self, TEXT_FOLDER};
use crate::index::{Builder, Index};
use oxigraph::model::{GraphNameRef, NamedOrBlankNode, NamedOrBlankNodeRef, QuadRef, Triple};
use std::fs::{self, File};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// In bytes. Small in tests, so that they reach it.
const LARGEST_REVISION: usize = if cfg!(test) { 100 << 10 } else { 600 << 20 };

/// Any number of threads may write to it. All quads are canonical.
pub enum Draft {
    /// From nothing, so with nothing to remove.
    Fresh {
        index: Box<Builder>,
        graphs: Mutex<GraphNames>,
        has_tables: bool,
    },
    Revised(Box<Mutex<Revision>>),
}

impl From<Revision> for Draft {
    fn from(revision: Revision) -> Self {
        Self::Revised(Box::new(revision.into()))
    }
}

impl Draft {
    /// Without tables, only its index is written.
    pub(super) fn fresh(path: &Path, has_tables: bool) -> Result<Self> {
        fs::create_dir(path)?;
        fault::point("create")?;
        Ok(Self::Fresh { index: Box::new(Builder::new(path)?), graphs: Mutex::default(), has_tables })
    }

    /// Whether it holds so much in memory that a fresh one is the better way.
    pub fn is_overfull(&self) -> bool {
        matches!(self, Self::Revised(revision) if locked(revision).size() > LARGEST_REVISION)
    }

    /// Changes the default graph.
    pub fn replace(&self, removed: &[Triple], inserted: &[Triple]) -> Result<()> {
        fn in_default(triple: &Triple) -> QuadRef<'_> {
            triple.as_ref().in_graph(GraphNameRef::DefaultGraph)
        }
        match self {
            Self::Fresh { index, .. } => {
                debug_assert!(removed.is_empty());
                Ok(index.add(inserted.iter().map(in_default))?)
            }
            Self::Revised(revision) => {
                let mut revision = locked(revision);
                for (triples, is_there) in [(removed, false), (inserted, true)] {
                    for triple in triples {
                        revision.set_later(in_default(triple), is_there);
                    }
                }
                Ok(())
            }
        }
    }

    pub fn insert(&self, quad: QuadRef<'_>) -> Result<()> {
        match self {
            Self::Fresh { index, .. } => {
                if let Some(name) = crate::term::named_graph(quad.graph_name) {
                    self.create_graph(name);
                }
                Ok(index.add([quad])?)
            }
            Self::Revised(revision) => {
                locked(revision).set_later(quad, true);
                Ok(())
            }
        }
    }

    pub fn create_graph(&self, name: NamedOrBlankNodeRef<'_>) {
        match self {
            Self::Fresh { graphs, .. } => {
                locked(graphs).insert(NamedOrBlankNode::from(name), true);
            }
            Self::Revised(revision) => locked(revision).set_graph(name, true),
        }
    }

    /// Writes and syncs it, and returns how many named graphs it has.
    pub(super) fn finish(self, path: &Path, number: u64) -> Result<u64> {
        fault::point("index")?;
        let named_graphs = match self {
            Self::Fresh { index, graphs, has_tables } => {
                index.finish(number)?;
                if !has_tables {
                    File::create(path.join(LEASE_FILE))?;
                    return Ok(0);
                }
                fault::point("text")?;
                let index = Index::open(path, number)?;
                fulltext::write_whole(&path.join(TEXT_FOLDER), &index)?;
                index.check()?;
                drop(index);
                write_tables_anew(path, number, &locked(&graphs))?
            }
            Self::Revised(revision) => {
                revision.into_inner().unwrap_or_else(PoisonError::into_inner).write(path, number)?
            }
        };
        fault::point("lease")?;
        File::create(path.join(LEASE_FILE))?;
        sync(&path.join(GRAPH_FOLDER))?;
        sync(path)?;
        Ok(named_graphs)
    }
}

/// Gives a generation the tables of its index. Returns how many named graphs it has.
pub(super) fn write_tables_anew(path: &Path, number: u64, graphs: &GraphNames) -> Result<u64> {
    fault::point("tables")?;
    let named_graphs = rocks::write_whole(&path.join(GRAPH_FOLDER), &Index::open(path, number)?, graphs)?;
    Seal::write(path, &Seal::default())?;
    Ok(named_graphs)
}

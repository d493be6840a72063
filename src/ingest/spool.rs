//! RDF that has been read, waiting on disk until it is known how the graph will be written.

use crate::store::Result;
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::Quad;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

const BATCH: usize = 50_000;

pub struct Spool {
    file: BufWriter<File>,
    pub len: u64,
}

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile_in(folder)?), len: 0 })
    }

    pub fn push(&mut self, quad: &Quad) -> io::Result<()> {
        self.len += 1;
        writeln!(self.file, "{quad} .")
    }

    pub fn drain(self, each: impl FnMut(Vec<Quad>) -> Result<()>) -> Result<()> {
        let mut file = self.file.into_inner().map_err(io::Error::from)?;
        file.rewind()?;
        let quads = RdfParser::from_format(RdfFormat::NQuads).lenient().for_reader(file);
        in_batches(quads.map(|quad| Ok(quad.map_err(io::Error::from)?)), each)
    }
}

pub fn in_batches<T>(
    mut items: impl Iterator<Item = Result<T>>,
    mut each: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    loop {
        let batch = items.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?;
        if batch.is_empty() {
            return Ok(());
        }
        each(batch)?;
    }
}

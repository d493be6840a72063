//! RDF that has been read, waiting on disk until it is known how the graph will be written.

use crate::spill::{Bin, Spill, length_prefix};
use crate::store::Result;
use crate::term;
use oxigraph::model::{GraphName, NamedOrBlankNode, Quad};
use std::io;
use std::path::Path;

const BATCH_BYTES: usize = 8 << 20;

pub struct Spool {
    spill: Spill,
    quads: Bin,
    pub len: u64,
}

/// Subject, predicate, object and graph. The default graph's bytes are none.
type EncodedQuad<'a> = [&'a [u8]; 4];

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self { spill: Spill::new(folder)?, quads: Bin::default(), len: 0 })
    }

    pub fn push(&mut self, quad: &Quad) -> io::Result<()> {
        self.len += 1;
        let graph = term::graph_name(quad.graph_name.as_ref()).map(term::encode).unwrap_or_default();
        let terms = [term::encode(&quad.subject), term::encode(&quad.predicate), term::encode(&quad.object), graph];
        let mut lengths = [[0; 4]; 4];
        for (length, bytes) in lengths.iter_mut().zip(&terms) {
            *length = length_prefix(bytes)?;
        }
        self.spill.push(&mut self.quads, &[lengths.as_flattened(), &terms[0], &terms[1], &terms[2], &terms[3]])
    }

    pub fn bytes(&self) -> u64 {
        self.quads.size() as u64
    }

    pub fn drain(self, mut each: impl FnMut(&[Quad]) -> Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        let mut chunks = 0;
        loop {
            bytes.clear();
            while bytes.len() < BATCH_BYTES && self.spill.read_chunk(&self.quads, chunks, &mut bytes)? {
                chunks += 1;
            }
            if bytes.is_empty() {
                return Ok(());
            }
            let mut unread = &bytes[..];
            let mut quads = Vec::new();
            while !unread.is_empty() {
                let quad = take_quad(&mut unread).and_then(decode);
                quads.push(quad.ok_or_else(|| io::Error::other("a temporary file is damaged"))?);
            }
            each(&quads)?;
        }
    }
}

fn take_quad<'a>(unread: &mut &'a [u8]) -> Option<EncodedQuad<'a>> {
    let mut terms = EncodedQuad::default();
    for (bytes, &length) in terms.iter_mut().zip(unread.split_off(..16)?.as_chunks().0) {
        *bytes = unread.split_off(..u32::from_le_bytes(length) as usize)?;
    }
    Some(terms)
}

fn decode([subject, predicate, object, graph]: EncodedQuad<'_>) -> Option<Quad> {
    let triple = term::triple(term::decode(subject)?, term::decode(predicate)?, term::decode(object)?)?;
    if graph.is_empty() {
        return Some(triple.in_graph(GraphName::DefaultGraph));
    }
    Some(triple.in_graph(NamedOrBlankNode::try_from(term::decode(graph)?).ok()?))
}

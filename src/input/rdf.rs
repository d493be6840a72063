//! RDF in the formats that oxigraph reads.

use super::{FileSink, Item, Stoppage, text};
use crate::term::{canonical_quad, encode, map_blank_nodes};
use oxigraph::io::{RdfFormat, RdfParseError, RdfParser};
use oxigraph::model::{BlankNode, GraphName, Quad, TermRef, Triple};
use rustc_hash::FxHashMap;
use std::io::{self, BufWriter, Read, Seek, Write};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// A file that is not what it seemed has a fault on every line.
const MAX_FAULTS: usize = 100;

/// The statements that a file's blank nodes are first named after.
const OPENING_STATEMENTS: usize = 100;

/// Statements with blank nodes wait on disk for the end of the file, since only all of it tells it from another.
pub fn frame(format: RdfFormat, head: &[u8], text: impl Read, out: &mut FileSink<'_, '_>) -> Result<(), Stoppage> {
    let mut labels = Labels { known: FxHashMap::default(), content: Xxh3::new() };
    let opening: Vec<_> =
        RdfParser::from_format(format).for_slice(head).take(OPENING_STATEMENTS).map_while(Result::ok).collect();
    for quad in &opening {
        labels.hear(quad);
    }
    let mut waiting = BufWriter::new(tempfile::spooled_tempfile(1 << 20));
    let mut count = 0;
    let outcome = parse_all(format, text, out, |quad, out| {
        count += 1;
        let quad = labels.quad(canonical_quad(quad));
        let has_blank_node = quad.subject.is_blank_node()
            || quad.graph_name.is_blank_node()
            || quad.object.is_blank_node()
            || quad.object.is_triple();
        if has_blank_node { Ok(writeln!(waiting, "{quad} .")?) } else { out.send(Item::Quad(quad)) }
    });
    // A file that ends within its opening has the labels that stores of every release hold for it.
    let whole = if count > opening.len() { labels.content.digest128() >> 4 } else { 0 };
    let relabel = |node: &BlankNode| {
        BlankNode::new_from_unique_id(u128::from_str_radix(node.as_str(), 16).unwrap_or_default() ^ whole)
    };
    let mut waiting = waiting.into_inner().map_err(io::Error::from)?;
    waiting.rewind()?;
    for quad in RdfParser::from_format(RdfFormat::NQuads).lenient().for_reader(waiting) {
        out.send(Item::Quad(with_blank_nodes(quad.map_err(io::Error::from)?, relabel)))?;
    }
    outcome
}

fn with_blank_nodes(quad: Quad, mut map: impl FnMut(&BlankNode) -> BlankNode) -> Quad {
    let graph_name = match &quad.graph_name {
        GraphName::BlankNode(node) => map(node).into(),
        other => other.clone(),
    };
    map_blank_nodes(quad.into(), &mut map).in_graph(graph_name)
}

fn parse_all(
    format: RdfFormat,
    text: impl Read,
    out: &mut FileSink<'_, '_>,
    mut take: impl FnMut(Quad, &mut FileSink<'_, '_>) -> Result<(), Stoppage>,
) -> Result<(), Stoppage> {
    let mut faults = 0;
    for quad in RdfParser::from_format(format).for_reader(text) {
        match quad {
            Ok(quad) => take(quad, out)?,
            Err(RdfParseError::Io(error)) => return Err(error.into()),
            Err(RdfParseError::Syntax(error)) => {
                let line = error.location().map_or(1, |range| range.start.line + 1);
                let cause = explained(format, &error.to_string());
                faults += 1;
                // Only the line-based syntaxes and Turtle's family can resume after a fault.
                if faults == MAX_FAULTS || matches!(format, RdfFormat::RdfXml | RdfFormat::JsonLd { .. }) {
                    return Err(Stoppage::at(line, format!("{cause}; the rest of the file is not read")));
                }
                out.reject(line, cause)?;
            }
        }
    }
    Ok(())
}

/// The parser tells its faults apart only by their wording.
fn explained(format: RdfFormat, fault: &str) -> String {
    if fault.contains("UTF-8") {
        text::NOT_UTF8.to_owned()
    } else if fault.contains("LoadDocumentCallback") {
        "a remote @context is not fetched; put it in the file".to_owned()
    } else if fault.contains("No scheme found") {
        format!("invalid {format}: a relative IRI, which needs a base such as `@base <...> .`")
    } else {
        format!("invalid {format}: {fault}")
    }
}

/// The triples of a whole document, with fresh blank nodes.
pub fn parse(format: RdfFormat, base: Option<&str>, document: &[u8]) -> Result<Vec<Triple>, String> {
    let mut parser = RdfParser::from_format(format).without_named_graphs().rename_blank_nodes();
    if let Some(base) = base {
        parser = parser.with_base_iri(base).map_err(|error| error.to_string())?;
    }
    let quads = parser.for_reader(text::decode(document, None));
    quads
        .map(|quad| quad.map(|quad| canonical_quad(quad).into()).map_err(|error| format!("invalid {format}: {error}")))
        .collect()
}

/// Names blank nodes after what the file has said so far: loading it again then adds nothing,
/// while the `_:b0` of two files stay apart.
struct Labels {
    known: FxHashMap<u128, u128>,
    content: Xxh3,
}

impl Labels {
    fn hear(&mut self, quad: &Quad) {
        let terms: [TermRef<'_>; 3] =
            [quad.subject.as_ref().into(), quad.predicate.as_ref().into(), quad.object.as_ref()];
        for term in terms {
            if term.is_named_node() || term.is_literal() {
                self.content.update(&encode(term));
            }
        }
    }

    fn quad(&mut self, quad: Quad) -> Quad {
        self.hear(&quad);
        with_blank_nodes(quad, |node| self.node(node))
    }

    fn node(&mut self, node: &BlankNode) -> BlankNode {
        let id = self.known.entry(xxh3_128(node.as_str().as_bytes())).or_insert_with(|| {
            self.content.update(b"_");
            // A label that starts with a letter is valid in RDF/XML too.
            self.content.digest128() | 0xA << 124
        });
        BlankNode::new_from_unique_id(*id)
    }
}

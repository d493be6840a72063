//! RDF in the formats that oxigraph reads.

use super::{Halt, Item, Output, text};
use crate::term::{canonical_quad, encode, map_blank_nodes};
use oxigraph::io::{RdfFormat, RdfParseError, RdfParser};
use oxigraph::model::{BlankNode, GraphName, Quad, TermRef, Triple};
use rustc_hash::FxHashMap;
use std::io::Read;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// A file that is not what it seemed has a fault on every line.
const MAX_FAULTS: usize = 100;

pub fn frame(format: RdfFormat, head: &[u8], text: impl Read, out: &mut Output<'_, '_>) -> Result<(), Halt> {
    let mut labels = Labels { known: FxHashMap::default(), content: Xxh3::new() };
    // Its first statements tell one file from another, however they are laid out.
    RdfParser::from_format(format).for_slice(head).take(100).map_while(Result::ok).for_each(|quad| labels.hear(&quad));
    let mut faults = 0;
    for quad in RdfParser::from_format(format).for_reader(text) {
        match quad {
            Ok(quad) => out.send(Item::Quad(labels.quad(canonical_quad(quad))))?,
            Err(RdfParseError::Io(error)) => return Err(error.into()),
            Err(RdfParseError::Syntax(error)) => {
                let line = error.location().map_or(1, |range| range.start.line + 1);
                let cause = error.to_string();
                let cause = match () {
                    () if cause.contains("UTF-8") => text::NOT_UTF8.to_owned(),
                    () if cause.contains("LoadDocumentCallback") => {
                        "a remote @context is not fetched; put it in the file".to_owned()
                    }
                    () if cause.contains("No scheme found") => {
                        format!("invalid {format}: a relative IRI, which needs a base such as `@base <...> .`")
                    }
                    () => format!("invalid {format}: {cause}"),
                };
                faults += 1;
                // Only the line-based syntaxes and Turtle's family can resume after a fault.
                if faults == MAX_FAULTS || matches!(format, RdfFormat::RdfXml | RdfFormat::JsonLd { .. }) {
                    return Err(Halt::at(line, format!("{cause}; the rest of the file is not read")));
                }
                out.reject(line, cause)?;
            }
        }
    }
    Ok(())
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
        let named = [quad.subject.as_ref().into(), quad.predicate.as_ref().into(), quad.object.as_ref()];
        named
            .into_iter()
            .filter(|term: &TermRef<'_>| term.is_named_node() || term.is_literal())
            .for_each(|term| self.content.update(&encode(term)));
    }

    fn quad(&mut self, quad: Quad) -> Quad {
        self.hear(&quad);
        let graph_name = match &quad.graph_name {
            GraphName::BlankNode(node) => self.node(node).into(),
            other => other.clone(),
        };
        let triple = map_blank_nodes(quad.into(), &mut |node| self.node(node));
        triple.in_graph(graph_name)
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

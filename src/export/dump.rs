//! A generation as an RDF file.

use crate::store::{Generation, Result};
use crate::vocab::PREFIXES;
use oxigraph::io::{RdfFormat, RdfSerializer};
use std::io::Write;

/// Uses our prefixes where the format has a place for them.
pub fn serializer(format: RdfFormat) -> RdfSerializer {
    let plain = RdfSerializer::from_format(format);
    if matches!(format, RdfFormat::JsonLd { .. }) {
        return plain;
    }
    PREFIXES.into_iter().try_fold(plain.clone(), |with, (prefix, iri)| with.with_prefix(prefix, iri)).unwrap_or(plain)
}

/// Writes the default graph in a fixed order, then the named graphs if the format can hold them.
pub fn write_graph(generation: &Generation, format: RdfFormat, out: impl Write) -> Result<()> {
    let mut out = serializer(format).for_writer(out);
    generation.sound_index()?.for_each_triple(|triple| out.serialize_triple(&triple))?;
    if matches!(format, RdfFormat::NQuads | RdfFormat::TriG) {
        let graph = generation.graph()?;
        for name in graph.named_graphs() {
            for quad in graph.quads_for_pattern(None, None, None, Some(name?.as_ref().into())) {
                out.serialize_quad(&quad?)?;
            }
        }
    }
    Ok(out.finish()?.flush()?)
}

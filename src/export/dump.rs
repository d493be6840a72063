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

/// Writes the default graph, then the named graphs if the format can hold them, in a fixed order.
pub fn write_graph(generation: &Generation, format: RdfFormat, out: impl Write) -> Result<()> {
    let mut out = serializer(format).for_writer(out);
    let index = generation.sound_index()?;
    index.for_each_triple(|triple| out.serialize_triple(&triple))?;
    if matches!(format, RdfFormat::NQuads | RdfFormat::TriG) {
        index.for_each_named_quad(|quad| out.serialize_quad(&quad))?;
    }
    Ok(out.finish()?.flush()?)
}

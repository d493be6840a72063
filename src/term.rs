//! RDF terms as oxigraph stores them, and as bytes.

use crate::vocab::xsd;
use oxigraph::model::{
    BaseDirection, BlankNode, GraphNameRef, Literal, NamedNode, NamedOrBlankNode, NamedOrBlankNodeRef, Quad, Term,
    TermRef, Triple,
};
use spareval::ExpressionTerm;

/// The spelling that oxigraph gives a term back in: `"01"^^xsd:int` becomes the integer `1`.
pub fn canonical(term: Term) -> Term {
    match &term {
        Term::NamedNode(_) | Term::BlankNode(_) => term,
        Term::Literal(_) | Term::Triple(_) => ExpressionTerm::from(term).into(),
    }
}

pub fn canonical_quad(quad: Quad) -> Quad {
    Quad { object: canonical(quad.object), ..quad }
}

/// `None` for the default graph.
pub fn named_graph(name: GraphNameRef<'_>) -> Option<NamedOrBlankNodeRef<'_>> {
    match name {
        GraphNameRef::NamedNode(iri) => Some(iri.into()),
        GraphNameRef::BlankNode(node) => Some(node.into()),
        GraphNameRef::DefaultGraph => None,
    }
}

/// The same, as a term.
pub fn graph_name(name: GraphNameRef<'_>) -> Option<TermRef<'_>> {
    named_graph(name).map(Into::into)
}

// The first byte of an encoded term. The first three sort as SPARQL's ORDER BY does.
pub const BLANK: u8 = 1;
pub const IRI: u8 = 2;
pub const STRING: u8 = 3;
pub const TAGGED: u8 = 4;
pub const TYPED: u8 = 5;
pub const TRIPLE: u8 = 6;

/// Appends the term's bytes. Stores hold them, so their meaning never changes.
pub fn encode_into(term: TermRef<'_>, bytes: &mut Vec<u8>) {
    let mut put = |kind: u8, parts: &[&str]| {
        bytes.push(kind);
        parts.iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()));
    };
    match term {
        TermRef::BlankNode(node) => put(BLANK, &[node.as_str()]),
        TermRef::NamedNode(node) => put(IRI, &[node.as_str()]),
        TermRef::Literal(literal) => match (literal.language(), literal.direction()) {
            (Some(tag), Some(BaseDirection::Ltr)) => put(TAGGED, &[tag, "--ltr ", literal.value()]),
            (Some(tag), Some(BaseDirection::Rtl)) => put(TAGGED, &[tag, "--rtl ", literal.value()]),
            (Some(tag), None) => put(TAGGED, &[tag, " ", literal.value()]),
            _ if literal.datatype() == xsd::STRING => put(STRING, &[literal.value()]),
            _ => put(TYPED, &[literal.datatype().as_str(), " ", literal.value()]),
        },
        TermRef::Triple(triple) => {
            bytes.push(TRIPLE);
            for part in [triple.subject.as_ref().into(), triple.predicate.as_ref().into()] {
                encode_into(part, bytes);
                bytes.push(b' ');
            }
            encode_into(triple.object.as_ref(), bytes);
        }
    }
}

pub fn encode<'a>(term: impl Into<TermRef<'a>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_into(term.into(), &mut bytes);
    bytes
}

pub fn decode(bytes: &[u8]) -> Option<Term> {
    let (&kind, rest) = bytes.split_first()?;
    let text = str::from_utf8(rest).ok()?;
    Some(match kind {
        BLANK => BlankNode::new_unchecked(text).into(),
        IRI => NamedNode::new_unchecked(text).into(),
        STRING => Literal::new_simple_literal(text).into(),
        TAGGED => {
            let (tag, value) = text.split_once(' ')?;
            match tag.split_once("--") {
                Some((tag, direction)) => {
                    let direction = if direction == "ltr" { BaseDirection::Ltr } else { BaseDirection::Rtl };
                    Literal::new_directional_language_tagged_literal_unchecked(value, tag, direction).into()
                }
                None => Literal::new_language_tagged_literal_unchecked(value, tag).into(),
            }
        }
        TYPED => {
            let (datatype, value) = text.split_once(' ')?;
            Literal::new_typed_literal(value, NamedNode::new_unchecked(datatype)).into()
        }
        TRIPLE => {
            let mut parts = text.splitn(3, ' ').map(|part| decode(part.as_bytes()));
            triple(parts.next()??, parts.next()??, parts.next()??)?.into()
        }
        _ => return None,
    })
}

/// What STR gives for an encoded literal or IRI.
pub fn text_of_encoded(bytes: &[u8]) -> Option<&[u8]> {
    match bytes.split_first()? {
        (&(IRI | STRING), text) => Some(text),
        (&(TAGGED | TYPED), rest) => Some(&rest[memchr::memchr(b' ', rest)? + 1..]),
        _ => None,
    }
}

/// The triple of three terms, if each may stand in its place.
pub fn triple(subject: Term, predicate: Term, object: Term) -> Option<Triple> {
    Some(Triple::new(NamedOrBlankNode::try_from(subject).ok()?, NamedNode::try_from(predicate).ok()?, object))
}

pub fn map_blank_nodes(triple: Triple, map: &mut impl FnMut(&BlankNode) -> BlankNode) -> Triple {
    let subject = match triple.subject {
        NamedOrBlankNode::BlankNode(node) => map(&node).into(),
        named @ NamedOrBlankNode::NamedNode(_) => named,
    };
    let object = match triple.object {
        Term::BlankNode(node) => map(&node).into(),
        Term::Triple(inner) => map_blank_nodes(*inner, map).into(),
        other => other,
    };
    Triple::new(subject, triple.predicate, object)
}

/// An IRI, a literal's value, or else the term as N-Triples writes it.
pub fn text(term: &Term) -> std::borrow::Cow<'_, str> {
    match term {
        Term::NamedNode(node) => node.as_str().into(),
        Term::Literal(literal) => literal.value().into(),
        other => other.to_string().into(),
    }
}

/// The value of a numeric literal.
pub fn number(term: &Term) -> Option<f64> {
    let Term::Literal(literal) = term else { return None };
    [xsd::INTEGER, xsd::DECIMAL, xsd::DOUBLE, xsd::FLOAT]
        .contains(&literal.datatype())
        .then(|| literal.value().parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;
    use oxigraph::io::{RdfFormat, RdfParser};
    use oxigraph::store::Store;

    #[test]
    fn canonical_terms_are_oxigraphs_and_survive_encoding() {
        let turtle = r#"@prefix : <http://www.w3.org/2001/XMLSchema#> .
            :s :p "01"^^:int, "7.776088e-06"^^:double, 1.50, "1"^^:boolean, "x y"^^:integer, "a b"@en-gb, "a"@ar--rtl,
              "2020-01-01T00:00:00+00:00"^^:dateTimeStamp, "2006"^^:gYear, "PT90M"^^:duration, "", <<( :s :p "+1"^^:long )>> ."#;
        for quad in RdfParser::from_format(RdfFormat::Turtle).for_slice(turtle) {
            let (quad, store) = (quad.unwrap(), Store::new().unwrap());
            store.insert(&quad).unwrap();
            let term = canonical(quad.object);
            assert_eq!(term, store.iter().next().unwrap().unwrap().object);
            assert_eq!(decode(&encode(&term)), Some(term));
        }
    }
}

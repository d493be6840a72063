use super::predictions::score_predicate;
use crate::model::SCORE_LABELS;
use crate::vocab::{op, rdfs};
use oxigraph::io::{RdfFormat, RdfParser};
use oxigraph::model::{Graph, NamedNodeRef, Triple};

/// The mapping can emit no `op:` term but these, so this covers what no sample shows too.
#[test]
fn the_ontology_labels_and_defines_every_term_of_ours() {
    let turtle = include_str!("../../ontology/offprint.ttl");
    let ontology: Graph =
        RdfParser::from_format(RdfFormat::Turtle).for_slice(turtle).map(|quad| Triple::from(quad.unwrap())).collect();
    let scores =
        SCORE_LABELS.iter().flat_map(|(facet, labels)| labels.iter().map(|label| score_predicate(facet, label)));
    for term in op::ALL.iter().copied().map(NamedNodeRef::into_owned).chain(scores) {
        let is_class = term.as_str()[op::NAMESPACE.len()..].starts_with(char::is_uppercase);
        let wanted = [rdfs::LABEL, rdfs::COMMENT, rdfs::DOMAIN, rdfs::RANGE];
        for predicate in &wanted[..if is_class { 2 } else { 4 }] {
            assert!(ontology.object_for_subject_predicate(&term, *predicate).is_some(), "{term} lacks {predicate}");
        }
    }
}

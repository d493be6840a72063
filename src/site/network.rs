//! As much of a network as a picture can show, and how much that leaves out.

use super::Visit;
use super::answers::or_error;
use crate::failure::Failure;
use crate::query::collect;
use crate::query::saved::Arguments;
use crate::term;
use oxigraph::model::Term;
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};
use spareval::QueryResults;

const MOST_NODES: usize = 500;
const MOST_EDGES: usize = 2500;

/// A cited work that is not held is known by how others cite it.
const LABELS: &str = "SELECT ?node (MIN(?text) AS ?label) {
    { ?node rdfs:label ?text } UNION { [] op:referenceTo ?node ; op:citedAs ?text FILTER NOT EXISTS { ?node rdfs:label [] } }
} GROUP BY ?node";

/// Takes the edges as they come, so the strongest have to come first.
#[derive(Default)]
struct Picture {
    nodes: Vec<Term>,
    /// Two positions among the nodes, and a weight.
    edges: Vec<[usize; 3]>,
    /// Every node of the whole network, with its position if it is drawn.
    positions: FxHashMap<Term, Option<usize>>,
    all_edges: usize,
}

impl Picture {
    fn add(&mut self, ends: [&Term; 2], weight: usize) {
        self.all_edges += 1;
        let positions = ends.map(|end| match self.positions.get(end) {
            Some(&position) => position,
            None => *self.positions.entry(end.clone()).or_default(),
        });
        let new_nodes = positions.iter().filter(|position| position.is_none()).count();
        if self.edges.len() == MOST_EDGES || self.nodes.len() + new_nodes > MOST_NODES {
            return;
        }
        let [source, target] = ends.map(|end| self.position_of(end));
        self.edges.push([source, target, weight]);
    }

    fn position_of(&mut self, node: &Term) -> usize {
        *self.positions.entry(node.clone()).or_default().get_or_insert_with(|| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }
}

impl Visit {
    /// Of a saved query whose rows have a `source`, a `target` and a `weight`, by which they descend.
    pub(super) fn network(&self, name: &str, arguments: Arguments) -> Result<Json, Failure> {
        let mut network = or_error(self.picture(name, &arguments).and_then(|picture| self.labelled(picture)))?;
        network["name"] = json!(name);
        network["arguments"] = json!(arguments);
        Ok(network)
    }

    fn picture(&self, name: &str, arguments: &Arguments) -> Result<Picture, Failure> {
        let mut picture = Picture::default();
        if let QueryResults::Solutions(rows) = self.evaluator.evaluate(self.bound(name, arguments)?.1)? {
            for row in rows {
                let row = row?;
                if let (Some(source), Some(target)) = (row.get("source"), row.get("target")) {
                    picture.add([source, target], row.get("weight").and_then(term::number).unwrap_or(1.0) as usize);
                }
            }
        }
        Ok(picture)
    }

    fn labelled(&self, picture: Picture) -> Result<Json, Failure> {
        let things: Vec<_> = picture.nodes.iter().filter(|node| node.is_named_node()).cloned().collect();
        let mut labels = FxHashMap::default();
        if !things.is_empty() {
            for row in collect(self.evaluator.run(LABELS, &[("node", &things)])?)?.rows {
                if let [Some(node), Some(label)] = &row[..] {
                    labels.insert(node.clone(), term::text(label).into_owned());
                }
            }
        }
        let mut nodes = Vec::new();
        for node in &picture.nodes {
            nodes.push(match node {
                Term::NamedNode(iri) => json!({ "iri": iri.as_str(), "label": labels.get(node) }),
                other => json!({ "label": term::text(other) }),
            });
        }
        let Picture { edges, positions, all_edges, .. } = picture;
        Ok(json!({ "nodes": nodes, "edges": edges, "all_nodes": positions.len(), "all_edges": all_edges }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use oxigraph::model::Literal;

    #[test]
    fn a_full_picture_still_takes_edges_between_its_nodes_and_counts_the_rest() {
        let node = |number: usize| Term::from(Literal::from(number.to_string()));
        let mut picture = Picture::default();
        for pair in 0..MOST_NODES / 2 + 3 {
            picture.add([&node(2 * pair), &node(2 * pair + 1)], 2);
        }
        picture.add([&node(0), &node(MOST_NODES)], 1);
        picture.add([&node(0), &node(3)], 1);
        assert_eq!((picture.nodes.len(), picture.positions.len()), (MOST_NODES, MOST_NODES + 6));
        assert_eq!((picture.edges.len(), picture.all_edges), (MOST_NODES / 2 + 1, MOST_NODES / 2 + 5));
        assert_eq!(picture.edges.last(), Some(&[0, 3, 1]));
    }
}

//! GraphML, which Gephi and Cytoscape read. Each row is an edge.

use crate::failure::{Cause, Failure};
use crate::query::{Evaluator, collect};
use crate::sparql::replay::Rows;
use crate::term;
use crate::vocab::xsd;
use oxigraph::model::Term;
use quick_xml::escape::escape;
use rustc_hash::{FxHashMap, FxHashSet};
use std::io::Write;

/// XML cannot hold most control characters, even escaped, and turns white space in an attribute into spaces.
fn xml(term: &Term) -> String {
    escape(
        term::text(term)
            .replace(|c: char| (c < ' ' && !"\t\n\r".contains(c)) || c == '\u{FFFE}' || c == '\u{FFFF}', " "),
    )
    .replace('\t', "&#9;")
    .replace('\n', "&#10;")
    .replace('\r', "&#13;")
}

/// The ends are the columns `source` and `target`, else the first two that hold IRIs, else the
/// first two. Nodes get their labels from the graph; other columns describe the edge.
pub fn write(rows: &Rows, evaluator: &Evaluator, out: &mut impl Write) -> Result<(), Failure> {
    let columns = 0..rows.variables.len();
    let values = |at: usize| rows.rows.iter().filter_map(move |row| row[at].as_ref());
    let first_two = |columns: Vec<usize>| columns.first().copied().zip(columns.get(1).copied());
    let holds_iris = |&at: &usize| values(at).next().is_some() && values(at).all(Term::is_named_node);
    let (source, target) = (rows.column("source").zip(rows.column("target")))
        .or_else(|| first_two(columns.clone().filter(holds_iris).collect()))
        .or_else(|| first_two(columns.clone().collect()))
        .ok_or_else(|| Cause::Usage.because("GraphML needs two columns for the ends of each edge"))?;
    let loose = rows.rows.iter().filter(|row| row[source].is_none() || row[target].is_none()).count();
    if loose > 0 {
        let ends = format!("{} or {}", rows.variables[source], rows.variables[target]);
        evaluator.warn(format!("{loose} of {} rows have no {ends}, and so make no edge", rows.rows.len()));
    }
    let attributes: Vec<_> = columns.filter(|at| ![source, target].contains(at)).collect();
    let mut seen = FxHashSet::default();
    let nodes: Vec<Term> =
        values(source).chain(values(target)).filter(|node| seen.insert(term::text(node))).cloned().collect();
    let iris: Vec<_> = nodes.iter().filter(|node| node.is_named_node()).cloned().collect();
    let labelled = collect(evaluator.run("SELECT ?node ?label { ?node rdfs:label ?label }", &[("node", &iris)])?)?;
    let labels: FxHashMap<_, _> = labelled.rows.iter().filter_map(|row| row[0].as_ref().zip(row[1].as_ref())).collect();

    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">"
    )?;
    writeln!(out, "  <key id=\"label\" for=\"node\" attr.name=\"label\" attr.type=\"string\"/>")?;
    for &at in &attributes {
        let is_integer = |value: &Term| matches!(value, Term::Literal(literal) if literal.datatype() == xsd::INTEGER);
        let kind = if values(at).all(is_integer) {
            "long"
        } else if values(at).all(|value| term::number(value).is_some()) {
            "double"
        } else {
            "string"
        };
        writeln!(
            out,
            "  <key id=\"d{at}\" for=\"edge\" attr.name=\"{}\" attr.type=\"{kind}\"/>",
            rows.variables[at].as_str()
        )?;
    }
    // A weight counts something that two nodes share, which has no direction.
    writeln!(
        out,
        "  <graph edgedefault=\"{}\">",
        if rows.column("weight").is_some() { "undirected" } else { "directed" }
    )?;
    for node in &nodes {
        writeln!(
            out,
            "    <node id=\"{}\"><data key=\"label\">{}</data></node>",
            xml(node),
            xml(labels.get(node).unwrap_or(&node))
        )?;
    }
    for row in &rows.rows {
        let Some((from, to)) = row[source].as_ref().zip(row[target].as_ref()) else { continue };
        let data: String = attributes
            .iter()
            .filter_map(|&at| Some(format!("<data key=\"d{at}\">{}</data>", xml(row[at].as_ref()?))))
            .collect();
        writeln!(out, "    <edge source=\"{}\" target=\"{}\">{data}</edge>", xml(from), xml(to))?;
    }
    Ok(writeln!(out, "  </graph>\n</graphml>")?)
}

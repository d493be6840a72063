//! The question that `enrich` puts to dblp's endpoint.

use super::federation::Endpoint;
use super::{Data, Evaluator, Options, parse_query};
use crate::failure::Failure;
use crate::ingest::DblpStatement;
use crate::model::Id;
use crate::remote::DBLP_ENDPOINT;
use crate::sparql::algebra;
use crate::sparql::replay::Rows;
use crate::store::Generation;
use crate::term;
use oxigraph::model::{NamedNode, Variable};
use std::sync::Arc;

/// Plain joins only: dblp evaluates an OPTIONAL of several triples over all its data.
const QUESTION: &str = "SELECT * {
    { ?publication dblp:doi ?doi ; ?property ?value }
    UNION { ?publication dblp:doi ?doi ; dblp:hasSignature ?signature . ?signature ?property ?value }
    UNION { ?publication dblp:doi ?doi ; dblp:publishedInStream ?stream . ?stream dblp:primaryStreamTitle ?value } }";
const COLUMNS: [&str; 6] = ["doi", "publication", "signature", "stream", "property", "value"];

/// What dblp states about the publications with these DOIs. A mirror may lie in a named graph of `generation`.
pub fn ask_dblp(
    generation: &Arc<Generation>,
    options: &Options,
    dois: &[Id],
    warn: impl Fn(&str),
) -> Result<Vec<DblpStatement>, Failure> {
    let evaluator = Evaluator::new(Data::Generation(generation.clone()), options.clone(), None);
    let endpoint = Endpoint::new(&evaluator, &NamedNode::new_unchecked(DBLP_ENDPOINT))?;
    let bindings = Rows {
        variables: vec![Variable::new_unchecked("doi")],
        rows: dois.iter().map(|doi| vec![Some(NamedNode::new_unchecked(doi.iri_in_dblp()).into())]).collect(),
    };
    let question = parse_query(QUESTION, None)?;
    let mut statements = Vec::new();
    for row in endpoint.fetch(algebra::root(&question), &COLUMNS.map(Variable::new_unchecked), bindings)? {
        let cells = std::array::from_fn(|at| row[at].as_ref().map(|term| term::text(term).into_owned()));
        if let [Some(doi), Some(publication), signature, stream, property, Some(value)] = cells {
            statements.push(DblpStatement { doi, publication, signature, stream, property, value });
        }
    }
    evaluator.notes().warnings.iter().for_each(|warning| warn(warning));
    Ok(statements)
}

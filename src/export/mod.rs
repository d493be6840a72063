//! How an answer is written.

mod bibliography;
mod bibtex;
mod citation_style;
mod csl;
mod dump;
mod format;
mod graphml;
mod openapi;
mod references;
mod ris;
mod spreadsheet;
mod table;
mod tex;
mod wish;
mod workbook;

pub use dump::write_graph;
pub use format::AnswerFormat;
pub use openapi::openapi;
pub use references::ReferenceList;
pub use table::grid;
pub use wish::Wish;
pub use workbook::AnswerBook;

use crate::failure::{Cause, Failure};
use crate::query::Evaluator;
use crate::sparql::replay::Rows;
use dump::serializer;
use oxigraph::model::{LiteralRef, Term};
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use spareval::QueryResults;
use std::io::Write;
use std::sync::Arc;

/// Stops at the first error, without closing what it has opened. `evaluator` is asked about works, and `style` is
/// that of references.
pub fn write(
    results: QueryResults<'_>,
    format: AnswerFormat,
    style: Option<&str>,
    evaluator: &Evaluator,
    out: &mut impl Write,
) -> Result<(), Failure> {
    match (results, format) {
        (QueryResults::Solutions(solutions), AnswerFormat::Results(format)) => {
            let mut out = QueryResultsSerializer::from_format(format)
                .serialize_solutions_to_writer(out, solutions.variables().to_vec())?;
            for solution in solutions {
                let solution = solution?;
                // The serializer quotes a comma only in a literal, and CSV does not tell an IRI from one.
                let cells = solution.iter().map(|(variable, value)| match value {
                    Term::NamedNode(iri) if format == QueryResultsFormat::Csv && iri.as_str().contains(',') => {
                        (variable, LiteralRef::new_simple_literal(iri.as_str()).into())
                    }
                    other => (variable, other.as_ref()),
                });
                out.serialize(cells)?;
            }
            out.finish()?;
        }
        (QueryResults::Boolean(answer), AnswerFormat::Results(format)) => {
            QueryResultsSerializer::from_format(format).serialize_boolean_to_writer(out, answer).map(|_| ())?
        }
        (QueryResults::Boolean(answer), AnswerFormat::Table { .. } | AnswerFormat::Spreadsheet { .. }) => {
            writeln!(out, "{answer}")?
        }
        (QueryResults::Graph(triples), AnswerFormat::Rdf(format)) => {
            let mut out = serializer(format).for_writer(out);
            for triple in triples {
                out.serialize_triple(&triple?)?;
            }
            out.finish()?;
        }
        (QueryResults::Solutions(solutions), AnswerFormat::Spreadsheet { marked }) => {
            spreadsheet::write(solutions, marked, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::Table { width }) => {
            table::write(&Rows::collect(solutions)?, width, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::GraphMl) => {
            graphml::write(&Rows::collect(solutions)?, evaluator, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::BibTex) => {
            bibtex::write(&bibliography::entries(&Rows::collect(solutions)?, evaluator)?, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::CslJson) => {
            csl::write(&bibliography::entries(&Rows::collect(solutions)?, evaluator)?, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::Ris) => {
            ris::write(&bibliography::entries(&Rows::collect(solutions)?, evaluator)?, out)?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::References { is_html }) => {
            let list = ReferenceList::of(&Rows::collect(solutions)?, style, evaluator)?;
            out.write_all(
                if is_html { list.page() } else { list.lines().map(|line| line + "\n").collect() }.as_bytes(),
            )?
        }
        (QueryResults::Solutions(solutions), AnswerFormat::Workbook) => workbook::write(solutions, evaluator, out)?,
        (QueryResults::Boolean(answer), AnswerFormat::Workbook) => {
            workbook::write(Arc::new(Rows::of_boolean(answer)).solutions(), evaluator, out)?
        }
        (_, format) => {
            return Err(
                Cause::NotAcceptable.because(format!("this answer cannot be written as {}", format.media_type()))
            );
        }
    }
    Ok(())
}

//! What a person would see on a page or know from the manual, and an assistant has to be told.

use super::Consultation;
use crate::failure::Failure;
use crate::query::saved::{Arguments, SavedQuery};
use crate::query::{self, Criterion, collect};
use crate::sparql::algebra;
use crate::sparql::replay::Rows;
use crate::term;
use oxigraph::model::Term;
use spareval::QueryResults;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use spargebra::term::TermPattern;
use std::collections::{BTreeSet, HashSet};

const STANDINGS: [(&str, &str); 2] =
    [("op:retracted", "are RETRACTED"), ("op:retractionSuspected", "may have been withdrawn or retracted")];
const MOST_STRANGERS: usize = 3;

impl Consultation<'_> {
    /// Of the works that a table has by IRI or by DOI. Few queries have a column for it.
    pub(super) fn retractions_among(&self, table: &Rows) -> Result<Vec<String>, Failure> {
        let may_be_work = |value: &&Term| value.is_named_node() || term::text(value).starts_with("10.");
        let values: HashSet<_> = table.rows.iter().flatten().flatten().filter(may_be_work).cloned().collect();
        let values: Vec<_> = values.into_iter().collect();
        let mut notes = Vec::new();
        for (property, standing) in STANDINGS.into_iter().filter(|_| !values.is_empty()) {
            let query = format!(
                "SELECT DISTINCT ?work {{
                    {{ ?cell {property} true BIND(?cell AS ?work) }} UNION {{ ?work op:doi|dblp:doi ?cell ; {property} true }}
                }} ORDER BY ?work"
            );
            let found = collect(self.evaluator.run(&query, &[("cell", &values)])?)?;
            let works: Vec<_> = found.rows.iter().flatten().flatten().map(term::text).collect();
            if !works.is_empty() {
                notes.push(format!("These works {standing}: {}", works.join(" ")));
            }
        }
        Ok(notes)
    }

    /// Why a selection may have too few works, or too many.
    pub(super) fn warn_of_selection(&self, saved: &SavedQuery, arguments: &Arguments) -> Result<(), Failure> {
        use Criterion::{Access, Author, Coauthor, Cofunder, Funder, Institution, Keyword, Partner, Topic};
        for (name, value) in arguments {
            match saved.parameters.iter().find(|parameter| parameter.name == *name).and_then(|own| own.selects) {
                Some(Institution | Partner | Funder | Cofunder | Access | Topic | Keyword) => self.evaluator.warn(format!(
                    "{name} sees only the works whose records state one, and many state none; the query coverage has the share."
                )),
                Some(Author | Coauthor) if self.is_only_a_name(value)? => {
                    self.evaluator.warn(format!("{value} is known by name only, and may be several people."));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn is_only_a_name(&self, person: &str) -> Result<bool, Failure> {
        let Some(iri) = query::resolve(self.evaluator, person, self.base())? else { return Ok(false) };
        let answer = self.evaluator.run("ASK { ?person a dblp:AmbiguousCreator }", &[("person", &[iri.into()])])?;
        Ok(matches!(answer, QueryResults::Boolean(true)))
    }

    /// The IRIs in a query's triples that the graph has under another spelling, such as a DOI in capitals.
    pub(super) fn misspelt_iris(&self, query: &Query) -> Result<Vec<String>, Failure> {
        let mut iris = BTreeSet::new();
        for triple in algebra::triple_patterns(algebra::root(query)) {
            for place in [&triple.subject, &triple.object] {
                if let TermPattern::NamedNode(iri) = place {
                    iris.insert(iri);
                }
            }
        }
        let mut notes = Vec::new();
        for iri in iris {
            let meant = query::resolve(self.evaluator, iri.as_str(), self.base())?.filter(|meant| meant != iri);
            if let Some(meant) = meant
                && notes.len() < MOST_STRANGERS
                && query::is_mentioned(self.evaluator, &meant)?
            {
                notes.push(format!("The graph's IRI for {iri} is {meant}."));
            }
        }
        Ok(notes)
    }
}

/// A total that is only the query's own LIMIT would be taken for the number of matches.
pub fn reached_limit(query: &Query, total: usize) -> Option<String> {
    let is_reached = matches!(algebra::root(query), GraphPattern::Slice { length: Some(limit), .. } if *limit == total);
    is_reached.then(|| format!("The query's own LIMIT is {total}, so more may match."))
}

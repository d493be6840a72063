//! What a template may ask of the store.

use super::Visit;
use crate::export::{self, AnswerFormat};
use crate::failure::{Cause, Failure};
use crate::ingest::{self, View};
use crate::query::saved::{Arguments, Page, Paging};
use crate::sparql::replay::Rows;
use crate::vocab::xsd;
use crate::{query, term};
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind, Value};
use oxigraph::model::{NamedNode, Term, Triple, Variable};
use serde_json::{Map, Value as Json, json};
use spareval::QueryResults;
use std::sync::Arc;
use std::sync::atomic::Ordering;

fn value(outcome: Result<Json, Failure>) -> Result<Value, Error> {
    outcome
        .map(|json| Value::from(Serde(json)))
        .map_err(|failure| Error::new(ErrorKind::InvalidOperation, failure.message))
}

pub fn register(environment: &mut Environment<'static>, visit: &Arc<Visit>) {
    let mut add = |name: &'static str, function: fn(&Visit, &str) -> Result<Json, Failure>| {
        let visit = visit.clone();
        environment
            .add_function(name, move |argument: Option<&str>| value(function(&visit, argument.unwrap_or_default())));
    };
    add("resolve", Visit::resolve);
    add("minted_name", Visit::minted_name);
    add("sources", Visit::sources);
    add("bibtex", Visit::bibtex);
    add("saved", Visit::saved);
    add("catalogue", |visit, _| {
        let (queries, faults) = visit.catalogue.all();
        Ok(json!({ "queries": queries, "faults": faults }))
    });
    add("ontology", |_, _| Ok(json!(rows(&triple_rows(query::ontology()?)))));
    let for_status = visit.clone();
    environment.add_function("status", move |status: u16| {
        for_status.status.store(status, Ordering::Relaxed);
        ""
    });
    let visit = visit.clone();
    environment.add_function("query", move |name: &str, pairs: Option<Value>, named: Kwargs| {
        let mut arguments = Arguments::new();
        for pair in pairs.iter().flat_map(Value::try_iter).flatten() {
            arguments.push((pair.get_item_by_index(0)?.to_string(), pair.get_item_by_index(1)?.to_string()));
        }
        let size: Option<usize> = named.get("rows")?;
        arguments.extend(named_arguments(&named)?);
        value(visit.query(name, arguments, size))
    });
}

/// All but `rows`. A list repeats its parameter.
pub fn named_arguments(named: &Kwargs) -> Result<Arguments, Error> {
    let mut arguments = Arguments::new();
    for key in named.args().filter(|&key| key != "rows") {
        let given: Value = named.get(key)?;
        let is_one = given.as_str().is_some() || given.is_number();
        let values = if is_one { vec![given] } else { given.try_iter().into_iter().flatten().collect() };
        arguments.extend(values.into_iter().map(|value| (key.to_owned(), value.to_string())));
    }
    Ok(arguments)
}

impl Visit {
    pub(super) fn base(&self) -> &str {
        &self.snapshot.manifest.settings.base
    }

    /// The graph's IRI for an identifier, or nothing.
    fn resolve(&self, text: &str) -> Result<Json, Failure> {
        Ok(json!(query::resolve(&self.evaluator, text, self.base())?.map(NamedNode::into_string)))
    }

    fn minted_name(&self, iri: &str) -> Result<Json, Failure> {
        let found = query::minted_name(iri, self.base());
        Ok(json!(found.map(|minted| json!({ "name": minted.name, "class": minted.class.as_str() }))))
    }

    /// What each source said about a work, or nothing.
    fn sources(&self, iri: &str) -> Result<Json, Failure> {
        let view = View::new(self.snapshot.ledger()?, &self.snapshot.manifest.settings)?;
        Ok(json!(
            ingest::find_work(view.ledger, iri, self.base()).ok().map(|work| ingest::show(&view, &work)).transpose()?
        ))
    }

    fn bibtex(&self, iri: &str) -> Result<Json, Failure> {
        let work = Rows {
            variables: vec![Variable::new_unchecked("work")],
            rows: vec![vec![NamedNode::new(iri).ok().map(Into::into)]],
        };
        let mut text = Vec::new();
        export::write(Arc::new(work).solutions().into(), AnswerFormat::BibTex, None, &self.evaluator, &mut text)?;
        Ok(json!(String::from_utf8_lossy(&text).trim_end()))
    }

    /// A saved query's description with each parameter's choices, or its `error`.
    fn saved(&self, name: &str) -> Result<Json, Failure> {
        let mut saved = match self.catalogue.get(name) {
            Ok(saved) => (*saved).clone(),
            Err(failure) => return Ok(json!({ "error": failure.message })),
        };
        for at in 0..saved.parameters.len() {
            saved.parameters[at].choices = saved.choices(&self.evaluator, &saved.parameters[at])?;
        }
        Ok(json!(saved))
    }

    /// One page of a saved query's answer. What the visitor can mend comes back as `error`.
    fn query(&self, name: &str, mut arguments: Arguments, size: Option<usize>) -> Result<Json, Failure> {
        arguments.retain(|(_, value)| !value.is_empty());
        let given: Vec<_> = arguments.iter().filter(|(name, _)| name != "page").collect();
        let mut answer = json!({ "name": name, "arguments": form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish() });
        match self.answer(name, &arguments, size) {
            Ok(members) => {
                members.as_object().into_iter().flatten().for_each(|(key, member)| answer[key] = member.clone())
            }
            Err(failure) if failure.cause == Cause::Internal => return Err(failure),
            Err(failure) => (answer["error"], answer["rows"]) = (json!(failure.message), json!([])),
        }
        Ok(answer)
    }

    fn answer(&self, name: &str, arguments: &Arguments, size: Option<usize>) -> Result<Json, Failure> {
        let earlier_warnings = self.evaluator.notes().warnings.len();
        let (table, page) = self.page_of(name, arguments, size.map_or(Paging::AsSaved, Paging::Rows))?;
        let columns: Vec<_> = table.variables.iter().map(Variable::as_str).collect();
        let Page { number, has_next } = page.unwrap_or(Page { number: 1, has_next: false });
        let warnings = self.evaluator.notes().warnings[earlier_warnings..].to_vec();
        Ok(
            json!({ "columns": columns, "rows": rows(&table), "page": number, "has_next": has_next, "warnings": warnings }),
        )
    }

    /// Any form of answer as rows.
    pub(super) fn page_of(
        &self,
        name: &str,
        arguments: &Arguments,
        paging: Paging,
    ) -> Result<(Rows, Option<Page>), Failure> {
        let saved = self.catalogue.get(name)?;
        if saved.is_federated && !self.request.submitted {
            return Err(
                Cause::NotAllowed.because("this query calls another endpoint, so it runs only when its form is sent")
            );
        }
        let query = saved.bound(&self.evaluator, self.base(), arguments)?;
        let (results, page) = saved.answer(&self.evaluator, query, arguments, paging)?;
        let table = match results {
            QueryResults::Solutions(solutions) => Rows::collect(solutions)?,
            QueryResults::Graph(triples) => triple_rows(triples.collect::<Result<_, _>>()?),
            QueryResults::Boolean(answer) => Rows::of_boolean(answer),
        };
        Ok((table, page))
    }
}

fn triple_rows(triples: Vec<Triple>) -> Rows {
    let row = |triple: Triple| vec![Some(triple.subject.into()), Some(triple.predicate.into()), Some(triple.object)];
    Rows {
        variables: ["subject", "predicate", "object"].map(Variable::new_unchecked).into(),
        rows: triples.into_iter().map(row).collect(),
    }
}

/// Each row has plain values under its bound columns, and under `_iris` the columns that hold IRIs.
pub fn rows(table: &Rows) -> Vec<Map<String, Json>> {
    let plain = |value: &Term| match value {
        Term::Literal(literal) if literal.datatype() == xsd::BOOLEAN => json!(literal.value() == "true"),
        _ => term::number(value)
            .and_then(|_| term::text(value).parse().ok())
            .map_or_else(|| json!(term::text(value)), Json::Number),
    };
    let row = |row: &Vec<Option<Term>>| {
        let cells =
            || table.variables.iter().zip(row).filter_map(|(variable, cell)| Some((variable.as_str(), cell.as_ref()?)));
        let iris = cells().filter(|(_, value)| value.is_named_node()).map(|(name, _)| name).collect();
        cells().map(|(name, value)| (name.to_owned(), plain(value))).chain([("_iris".to_owned(), iris)]).collect()
    };
    table.rows.iter().map(row).collect()
}

//! From the values that a caller gives to a saved query that can be evaluated.

use super::parameter::this_year;
use super::{Parameter, SavedQuery, ValueKind, bind};
use crate::failure::{Cause, Failure, suggestion};
use crate::query::identifiers::is_mentioned;
use crate::query::search::is_searched_for;
use crate::query::selection::{Criterion, Selection};
use crate::query::{Evaluator, resolve};
use crate::sparql::algebra;
use crate::vocab::{dblp, foaf, owl, rdfs};
use crate::{fulltext, term};
use oxigraph::model::{Literal, Term, Variable};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use std::mem::take;

/// Names and values; a name may be repeated.
pub type Arguments = Vec<(String, String)>;

/// Arguments that choose the page and the format, and so are no mistake where no parameter has their name.
pub const RESERVED: [&str; 3] = ["page", "format", "style"];

/// A parameter with more values than this in the data is not held to them.
const MOST_CHOICES: usize = 1000;

pub(super) fn wrong(message: String) -> Failure {
    Cause::Usage.because(message)
}

/// What the parameters so far have made of a query.
struct BoundSoFar {
    query: Query,
    selection: Selection,
    given: Vec<String>,
}

/// `to=20` selects nothing, and `from=215` everything.
fn warn_if_no_year(evaluator: &Evaluator, parameter: &Parameter, values: &[String]) {
    let name = &parameter.name;
    if !matches!(parameter.selects, Some(Criterion::From | Criterion::To)) && !parameter.is_year() {
        return;
    }
    for year in values.iter().filter_map(|value| value.trim().parse::<i64>().ok()) {
        if year != 0 && !(1000..=9999).contains(&year) {
            evaluator.warn_of(name, format!("the parameter {name} is {year}, but a year has four digits"));
        } else if parameter.is_year() && year > this_year() {
            evaluator.warn_of(name, format!("the parameter {name} is {year}, which has not begun"));
        }
    }
}

impl Parameter {
    fn refusal(&self, expected: &str, value: &str) -> Failure {
        wrong(format!("the parameter {} has to be {expected}, not {value:?}", self.name))
    }
}

impl SavedQuery {
    /// The query with its parameters bound. `base` is the store's base IRI.
    pub fn bound(&self, evaluator: &Evaluator, base: &str, arguments: &Arguments) -> Result<Query, Failure> {
        if let Some((unknown, _)) = arguments.iter().find(|(name, _)| !self.takes(name)) {
            return Err(wrong(self.lacks_parameter(unknown)));
        }
        let mut so_far = BoundSoFar { query: self.query.clone(), selection: Selection::default(), given: Vec::new() };
        let mut outcome = Ok(());
        // It goes on after a wrong one, so that a form can mark them all.
        for parameter in &self.parameters {
            let bound = self.bind_one(evaluator, base, parameter, arguments, &mut so_far);
            outcome = outcome.and(bound.inspect_err(|failure| evaluator.remark(&parameter.name, &failure.message)));
        }
        outcome?;
        let BoundSoFar { mut query, mut selection, given } = so_far;
        if let Some(first) = self.needs_one_of.first()
            && !self.needs_one_of.iter().any(|name| given.contains(name))
        {
            let needed = self.needs_one_of.join(", ");
            evaluator.warn_of(first, format!("{} selects no works without one of {needed}", self.name));
            selection = Selection::of_nothing();
        }
        selection.check_years(evaluator);
        if let Some(text) = self.parameters.iter().find(|own| own.selects == Some(Criterion::Affiliation)) {
            selection.check_affiliations(evaluator, &text.name)?;
        }
        selection.apply(algebra::root_mut(&mut query))?;
        if let Some(endpoint) = &self.endpoint {
            let pattern = algebra::root_mut(&mut query);
            let columns = algebra::columns(pattern);
            *pattern = algebra::project(
                GraphPattern::Service { name: endpoint.clone().into(), inner: take(pattern).into(), silent: false },
                columns,
            );
        }
        Ok(query)
    }

    pub fn takes(&self, name: &str) -> bool {
        RESERVED.contains(&name) || self.parameters.iter().any(|parameter| parameter.name == name)
    }

    fn lacks_parameter(&self, unknown: &str) -> String {
        let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let nearest = suggestion(unknown, names.iter().copied());
        let help = if !nearest.is_empty() {
            nearest
        } else if names.is_empty() {
            "; it takes none".into()
        } else {
            format!("; it takes {}", names.join(", "))
        };
        format!("{} has no parameter {unknown:?}{help}", self.name)
    }

    fn bind_one(
        &self,
        evaluator: &Evaluator,
        base: &str,
        parameter: &Parameter,
        arguments: &Arguments,
        so_far: &mut BoundSoFar,
    ) -> Result<(), Failure> {
        let BoundSoFar { query, selection, given } = so_far;
        let values = self.values(evaluator, parameter, arguments)?;
        given.extend((!values.is_empty()).then(|| parameter.name.clone()));
        warn_if_no_year(evaluator, parameter, &values);
        if let Some(criterion) = parameter.selects {
            let terms = self.terms(evaluator, base, parameter, &criterion.kind(), false, &values)?;
            for term in terms.iter().filter(|_| !self.is_federated) {
                // One that the store knows nothing about has its warning already.
                let is_known = if let Term::NamedNode(iri) = term { is_mentioned(evaluator, iri)? } else { true };
                if is_known {
                    Selection::check_value(evaluator, criterion, &parameter.name, term)?;
                }
            }
            selection.add(evaluator, criterion, terms)?;
        }
        for (variable, kind) in &parameter.variables {
            let is_as_written = self.is_matched_as_written(variable);
            let mut terms = self.terms(evaluator, base, parameter, kind, is_as_written, &values)?;
            // Each work then has one score.
            if terms.len() > 1 && is_searched_for(algebra::root(query), variable) {
                terms = vec![Literal::from(fulltext::any_of(&values)).into()];
            }
            let filled = self.placeholders.fill(algebra::root_mut(query), variable, &terms);
            filled.map_err(|expected| parameter.refusal(expected, &values.join(", ")))?;
            if !terms.is_empty() {
                bind(query, variable, &terms);
            }
        }
        Ok(())
    }

    /// Each once.
    fn terms(
        &self,
        evaluator: &Evaluator,
        base: &str,
        parameter: &Parameter,
        kind: &ValueKind,
        is_as_written: bool,
        values: &[String],
    ) -> Result<Vec<Term>, Failure> {
        let mut terms: Vec<Term> = Vec::new();
        for value in values {
            let names_thing = *kind == ValueKind::Iri && !is_as_written;
            let term = if names_thing { resolve(evaluator, value, base)?.map(Into::into) } else { kind.term(value) };
            let term = term.ok_or_else(|| parameter.refusal(&kind.expected(), value))?;
            self.warn_if_unknown(evaluator, parameter, value, &term)?;
            terms.extend((!terms.contains(&term)).then_some(term));
        }
        Ok(terms)
    }

    /// No rows, or zeros, for a mistyped identifier would read as an answer.
    fn warn_if_unknown(
        &self,
        evaluator: &Evaluator,
        parameter: &Parameter,
        value: &str,
        term: &Term,
    ) -> Result<(), Failure> {
        let Term::NamedNode(iri) = term else { return Ok(()) };
        let looks_elsewhere = self.is_federated
            || self.query.dataset().is_some()
            || algebra::contains(algebra::root(&self.query), |part| matches!(part, GraphPattern::Graph { .. }));
        if !looks_elsewhere && !is_mentioned(evaluator, iri)? {
            let name = &parameter.name;
            evaluator.warn_of(name, format!("the parameter {name} is {value:?}, which the store knows nothing about"));
        }
        Ok(())
    }

    fn values(
        &self,
        evaluator: &Evaluator,
        parameter: &Parameter,
        arguments: &Arguments,
    ) -> Result<Vec<String>, Failure> {
        let given = arguments.iter().filter(|(name, value)| *name == parameter.name && !value.trim().is_empty());
        let values: Vec<_> = given.map(|(_, value)| value.clone()).collect();
        if values.is_empty() {
            let about = parameter.description.clone().unwrap_or_else(|| parameter.kind.expected());
            return if parameter.required {
                Err(wrong(format!("{} needs the parameter {}: {about}", self.name, parameter.name)))
            } else {
                Ok(parameter.defaults())
            };
        }
        let Some(choices) = self.choices(evaluator, parameter)? else { return Ok(values) };
        let choose = |value: &String| {
            let in_any_case = || choices.iter().find(|choice| choice.eq_ignore_ascii_case(value.trim()));
            choices.iter().find(|choice| *choice == value).or_else(in_any_case).cloned().ok_or_else(|| {
                let shown = choices.iter().take(40).cloned().collect::<Vec<_>>().join(", ");
                let more = if choices.len() > 40 { ", ..." } else { "" };
                wrong(format!("the parameter {} cannot be {value:?}; it is one of {shown}{more}", parameter.name))
            })
        };
        values.iter().map(choose).collect()
    }

    /// The values that `enumerate` lists or, for a bare name, that the store has for it.
    pub fn choices(&self, evaluator: &Evaluator, parameter: &Parameter) -> Result<Option<Vec<String>>, Failure> {
        if parameter.choices.as_ref().is_none_or(|listed| !listed.is_empty()) {
            return Ok(parameter.choices.clone());
        }
        let (variable, _) = &parameter.variables[0];
        let mut patterns = algebra::triple_patterns(algebra::root(&self.query))
            .into_iter()
            .map(|triple| GraphPattern::Bgp { patterns: vec![triple.clone()] });
        let Some(pattern) =
            patterns.find(|pattern| algebra::in_scope(pattern).contains(variable)).filter(|_| !self.is_federated)
        else {
            return Ok(None);
        };
        let rows = evaluator.rows(algebra::select(algebra::slice(
            algebra::distinct(algebra::project(pattern, [variable.clone()])),
            0,
            MOST_CHOICES + 1,
        )))?;
        let mut values: Vec<_> =
            rows.rows.iter().flatten().flatten().map(|value| term::text(value).into_owned()).collect();
        values.sort_unstable();
        Ok((1..=MOST_CHOICES).contains(&values.len()).then_some(values))
    }

    /// As the object of `dblp:doi` or `dblp:orcid`, an IRI means itself and not the thing that it identifies.
    fn is_matched_as_written(&self, variable: &Variable) -> bool {
        let identifying = [
            dblp::DOI,
            dblp::ORCID,
            dblp::SIGNATURE_ORCID,
            dblp::DOCUMENT_PAGE,
            dblp::PRIMARY_DOCUMENT_PAGE,
            owl::SAME_AS,
            foaf::HOMEPAGE,
            rdfs::SEE_ALSO,
        ];
        self.endpoint.is_some()
            || algebra::triple_patterns(algebra::root(&self.query)).into_iter().any(|triple| {
                algebra::is_variable(&triple.object, variable)
                    && identifying.iter().any(|predicate| triple.predicate == predicate.into_owned().into())
            })
    }
}

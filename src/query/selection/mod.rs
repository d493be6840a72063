//! Which works a query is about. It writes `?work a op:SelectedWork`, and the parameters say which those are.

mod criterion;
mod definition;
mod sets;

pub use criterion::Criterion;
pub use sets::find_set;

use super::saved::ValueKind;
use super::{Evaluator, collect, parse_query};
use crate::failure::Failure;
use crate::model::Years;
use crate::model::text::fold;
use crate::sparql::algebra::{self, has_predicate};
use crate::vocab::{dblp, op};
use crate::{mapping, term};
use criterion::UNKNOWN;
use oxigraph::model::{NamedNode, Term};
use spareval::QueryResults;
use spargebra::algebra::GraphPattern;
use spargebra::term::{TermPattern, TriplePattern};

/// A person, organisation or venue, with the years in which its works count.
#[derive(Clone, Debug)]
struct Selector {
    thing: NamedNode,
    stay: Years,
}

#[derive(Clone, Debug, Default)]
struct Selectors {
    authors: Vec<Selector>,
    institutions: Vec<Selector>,
    funders: Vec<Selector>,
    venues: Vec<Selector>,
}

/// Different criteria narrow it, and the values of one widen it. Without any it has every work.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    sets: Vec<NamedNode>,
    /// The members of the sets, but their works.
    members: Selectors,
    named: Selectors,
    /// Whom the works are shared with. They only narrow, and are not the selection's own people or institutions.
    joint: Selectors,
    searches: Vec<Term>,
    /// Folded phrases, whose works are added to those of the named institutions.
    affiliations: Vec<String>,
    /// `None` stands for the works that have no kind, and below for those with no status.
    kinds: Vec<Option<NamedNode>>,
    access: Vec<Option<String>>,
    topics: Vec<String>,
    /// In lower case.
    keywords: Vec<String>,
    from: Option<i64>,
    to: Option<i64>,
    has_parts: bool,
    is_nothing: bool,
}

/// Whether the selection stands behind this triple.
pub fn is_selecting(triple: &TriplePattern) -> bool {
    algebra::stated_class(triple).is_some_and(|class| *class == op::SELECTED_WORK)
        || has_predicate(triple, op::SELECTED_AUTHOR)
        || has_predicate(triple, op::HOME_INSTITUTION)
}

impl Selection {
    pub fn of_nothing() -> Self {
        Self { is_nothing: true, ..Self::default() }
    }

    /// The terms are of the criterion's kind.
    pub fn add(&mut self, evaluator: &Evaluator, criterion: Criterion, terms: Vec<Term>) -> Result<(), Failure> {
        for term in terms {
            let text = term::text(&term).into_owned();
            let selector = || Selector { thing: NamedNode::new_unchecked(&text), stay: Years::ALL };
            match criterion {
                Criterion::Set => self.add_set(evaluator, &text)?,
                Criterion::Match => self.searches.push(term),
                Criterion::Author => self.named.authors.push(selector()),
                Criterion::Institution => self.named.institutions.push(selector()),
                Criterion::Funder => self.named.funders.push(selector()),
                Criterion::Venue => self.named.venues.push(selector()),
                Criterion::Coauthor => self.joint.authors.push(selector()),
                Criterion::Partner => self.joint.institutions.push(selector()),
                Criterion::Cofunder => self.joint.funders.push(selector()),
                Criterion::Affiliation => self.affiliations.push(fold(&text)),
                Criterion::Kind => self.kinds.push(mapping::kind_classes().get(&*text).map(|class| class.into_owned())),
                Criterion::Access => self.access.push(Some(text).filter(|status| status != UNKNOWN)),
                Criterion::Topic => self.topics.push(text),
                Criterion::Keyword => self.keywords.push(text.trim().to_lowercase()),
                Criterion::From => self.from = self.from.into_iter().chain(text.parse().ok()).min(),
                Criterion::To => self.to = self.to.into_iter().chain(text.parse().ok()).max(),
                Criterion::Parts => self.has_parts |= text == "yes",
            }
        }
        Ok(())
    }

    pub fn check_years(&self, evaluator: &Evaluator) {
        if let Some((from, to)) = self.from.zip(self.to).filter(|(from, to)| from > to) {
            evaluator.warn_of("from", format!("from is {from}, which is after to, {to}; so no work is selected"));
        }
    }

    /// A funder given as an institution, or half a topic's name, would give zeros that read as an answer.
    pub fn check_value(evaluator: &Evaluator, criterion: Criterion, name: &str, value: &Term) -> Result<(), Failure> {
        let advice = match criterion {
            Criterion::Topic | Criterion::Keyword => "; it has to be the whole of one, and `match` takes any words",
            _ if criterion.kind() == ValueKind::Iri => "",
            _ => return Ok(()),
        };
        let mut alone = Self::default();
        alone.add(evaluator, criterion, vec![value.clone()])?;
        for has_parts in [false, true] {
            alone.has_parts = has_parts;
            let any_work = evaluator.run(&format!("ASK {{ {} }}", alone.works("?work")), &[])?;
            if matches!(any_work, QueryResults::Boolean(true)) {
                return Ok(());
            }
        }
        evaluator.warn_of(name, format!("no work has {value} as its {name}{advice}"));
        Ok(())
    }

    /// For a query that could take affiliation text, and was given none: says how many works the institutions' names would add.
    pub fn check_affiliations(&self, evaluator: &Evaluator, parameter: &str) -> Result<(), Failure> {
        if !self.affiliations.is_empty() || self.named.institutions.is_empty() {
            return Ok(());
        }
        let institutions: Vec<Term> = self.named.institutions.iter().map(|own| own.thing.clone().into()).collect();
        let keys = collect(evaluator.run("SELECT ?key { ?body op:nameKey ?key }", &[("body", &institutions)])?)?;
        let affiliations = keys.rows.iter().flatten().flatten().map(|key| term::text(key).into_owned()).collect();
        let wider = Self { affiliations, ..self.clone() };
        let added = format!("SELECT ?work {{ {} MINUS {} }}", wider.works("?work"), self.works("?work"));
        let count = collect(evaluator.run(&added, &[])?)?.rows.len();
        if let Some(name) = wider.affiliations.first().filter(|_| count > 0) {
            evaluator.warn(format!(
                "works that have the institution's name only in affiliation text are left out ({count}); {parameter}={name:?} \
                 adds them, and `offprint link` identifies most"
            ));
        }
        Ok(())
    }

    /// Puts the definition in the place of each triple that [`is_selecting`].
    pub fn apply(&self, pattern: &mut GraphPattern) -> Result<(), Failure> {
        if !algebra::triple_patterns(pattern).into_iter().any(is_selecting) {
            return Ok(());
        }
        algebra::rewrite(pattern, &mut algebra::name_blank_nodes);
        algebra::rewrite_local_triples(pattern, &mut |mut triples| {
            let selecting: Vec<_> = triples.extract_if(.., |triple| is_selecting(triple)).collect();
            let mut definitions = GraphPattern::default();
            for triple in selecting {
                definitions = algebra::join(definitions, parsed(&self.definition_of(&triple))?);
                if algebra::stated_class(&triple).is_some() {
                    triples.push(TriplePattern { object: dblp::PUBLICATION.into_owned().into(), ..triple });
                }
            }
            Ok(algebra::join(definitions, GraphPattern::Bgp { patterns: triples }))
        })
    }

    /// The SPARQL behind a triple that [`is_selecting`].
    fn definition_of(&self, triple: &TriplePattern) -> String {
        let (work, work_values) = variable_for(&triple.subject);
        if algebra::stated_class(triple).is_some() {
            return format!("{work_values}{}", self.works(&work));
        }
        let (other, other_values) = variable_for(&triple.object);
        let definition = if has_predicate(triple, op::SELECTED_AUTHOR) {
            self.authors(&work, &other)
        } else {
            self.home_institutions(&work, &other)
        };
        format!("{work_values}{other_values}{definition}")
    }
}

/// A variable as SPARQL spells it and, if it stands for a constant, the VALUES that says so.
fn variable_for(place: &TermPattern) -> (String, String) {
    if let TermPattern::Variable(variable) = place {
        return (variable.to_string(), String::new());
    }
    let variable = algebra::fresh_variable();
    (variable.to_string(), format!("VALUES {variable} {{ {place} }} "))
}

fn parsed(text: &str) -> Result<GraphPattern, Failure> {
    Ok(match std::mem::take(algebra::root_mut(&mut parse_query(&format!("SELECT * {{ {text} }}"), None)?)) {
        GraphPattern::Project { inner, .. } => *inner,
        other => other,
    })
}

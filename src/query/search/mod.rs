//! Ranked search within a query. The hits of each `text:query` and `op:match` take its place as rows.

mod early_stop;
mod pattern;

pub use early_stop::best_rows;
pub use pattern::is_searched_for;

use super::{Data, Evaluator};
use crate::failure::{Cause, Failure};
use crate::fulltext::{self, Hit, TextIndex, TextSearch};
use crate::sparql::algebra;
use crate::sparql::replay::{NumberedThings, Replays, Rows};
use crate::store::locked;
use crate::term;
use oxigraph::model::{Literal, NamedNode, Term, Variable};
use pattern::{SearchPattern, take_searches};
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::TermPattern;
use std::io;
use std::sync::Arc;

/// The text index of a larger graph takes more than a few seconds to build.
const MOST_TRIPLES_INDEXED_AT_ONCE: usize = 5_000_000;

/// With a `depth`, a search that has no limit gives only about so many hits. Returns whether one may have more.
pub fn add_hits(
    evaluator: &Evaluator,
    pattern: &mut GraphPattern,
    replays: &mut Replays,
    depth: Option<usize>,
) -> Result<bool, Failure> {
    if !algebra::triple_patterns(pattern).into_iter().any(pattern::is_search) {
        return Ok(false);
    }
    let whole = pattern.clone();
    let mut is_cut = false;
    algebra::rewrite_local_triples(pattern, &mut |mut triples| {
        let searches = take_searches(&mut triples)?;
        let mut joined = GraphPattern::Bgp { patterns: triples };
        for search in searches {
            if let Some(matches) = numbered_matches(evaluator, &search, replays)? {
                joined = algebra::join(matches, joined);
                continue;
            }
            let mut rows = Rows { variables: search.variables(), rows: Vec::new() };
            for words in texts_of(&search.words, &whole)? {
                let hits = hits(evaluator, &search, words.value(), depth)?;
                is_cut |= depth.is_some_and(|depth| hits.len() >= depth);
                rows.rows.extend(hits.into_iter().filter_map(|hit| row(&search, hit, &words)));
            }
            joined = algebra::join(replays.add(rows), joined);
        }
        Ok::<_, Failure>(joined)
    })?;
    Ok(is_cut)
}

/// A variable stands for the texts that VALUES or BIND give it. Any other value of it could not be searched for in time.
fn texts_of(words: &TermPattern, query: &GraphPattern) -> Result<Vec<Literal>, Failure> {
    let mut values = Vec::new();
    match words {
        TermPattern::Literal(text) => values.push(Some(text.clone())),
        TermPattern::Variable(variable) => algebra::visit(query, &mut |node| values.extend(values_of(variable, node))),
        _ => {}
    }
    let Some(mut texts) = values.into_iter().collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty()) else {
        return Err(Cause::Invalid.because(format!(
            "a search needs its words as a string, or as a variable that only VALUES or BIND give strings; {words} is neither"
        )));
    };
    texts.sort_unstable_by_key(Literal::to_string);
    texts.dedup();
    Ok(texts)
}

/// What one node binds the variable to. `None` stands for anything but a constant text.
fn values_of(variable: &Variable, node: &GraphPattern) -> Vec<Option<Literal>> {
    match node {
        GraphPattern::Extend { variable: bound, expression, .. } if bound == variable => match expression {
            Expression::Literal(text) => vec![Some(text.clone())],
            _ => vec![None],
        },
        GraphPattern::Values { variables, bindings } if let Some(at) = variables.iter().position(|v| v == variable) => {
            bindings.iter().map(|row| Term::from(row[at].clone()?).try_into().ok()).collect()
        }
        GraphPattern::Bgp { patterns } => {
            let mut others = patterns.clone();
            let searches = take_searches(&mut others).unwrap_or_default();
            let is_found = searches
                .iter()
                .any(|search| algebra::is_variable(&search.thing, variable) || search.score.as_ref() == Some(variable));
            let is_matched = algebra::in_scope(&GraphPattern::Bgp { patterns: others }).contains(variable);
            if is_found || is_matched { vec![None] } else { Vec::new() }
        }
        _ => Vec::new(),
    }
}

fn row(search: &SearchPattern, hit: Hit, words: &Literal) -> Option<Vec<Option<Term>>> {
    let mut row = Vec::new();
    match &search.thing {
        TermPattern::NamedNode(asked) if asked.as_str() != hit.iri => return None,
        TermPattern::NamedNode(_) => {}
        _ => row.push(Some(NamedNode::new_unchecked(hit.iri).into())),
    }
    if search.score.is_some() {
        row.push(Some(term::canonical(Literal::from(hit.score).into())));
    }
    if matches!(search.words, TermPattern::Variable(_)) {
        row.push(Some(words.clone().into()));
    }
    Some(row)
}

fn hits(
    evaluator: &Evaluator,
    pattern: &SearchPattern,
    words: &str,
    depth: Option<usize>,
) -> Result<Vec<Hit>, Failure> {
    let Some(search) = parsed(evaluator, words)? else { return Ok(Vec::new()) };
    if !pattern.is_ranked {
        return Ok(read_text(evaluator, |text| text.matching(&search))?.into_iter().map(unranked).collect());
    }
    let mut hits = read_text(evaluator, |text| text.ranked(&search, &pattern.scopes, pattern.limit.or(depth)))?;
    hits.truncate(pattern.limit.unwrap_or(usize::MAX));
    Ok(hits)
}

fn unranked(iri: String) -> Hit {
    Hit { iri, score: 1.0 }
}

fn parsed(evaluator: &Evaluator, words: &str) -> Result<Option<TextSearch>, Failure> {
    let search = TextSearch::parse(words).map_err(|fault| Cause::Usage.because(fault))?;
    let warning =
        if search.is_none() { Some(format!("{words:?} has no word to search for")) } else { fulltext::slip_in(words) };
    if let Some(warning) = warning {
        evaluator.warn(warning);
    }
    Ok(search)
}

/// The quick way for `?work op:match "words"`, which each query of a page or a report has several times.
fn numbered_matches(
    evaluator: &Evaluator,
    pattern: &SearchPattern,
    replays: &mut Replays,
) -> Result<Option<GraphPattern>, Failure> {
    if pattern.is_ranked {
        return Ok(None);
    }
    let TermPattern::Variable(work) = &pattern.thing else { return Ok(None) };
    let TermPattern::Literal(words) = &pattern.words else { return Ok(None) };
    let Data::Generation(generation) = &evaluator.data else { return Ok(None) };
    let (Some(search), Some(index)) = (parsed(evaluator, words.value())?, evaluator.index()) else { return Ok(None) };
    let known = locked(&evaluator.matches).get(words.value()).cloned();
    let things = match known {
        Some(things) => things,
        None => match read_text(evaluator, |text| text.matching_ids(&search, &index))? {
            Some(ids) => NumberedThings { index, ids: Arc::from(ids) },
            None => return Ok(None),
        },
    };
    locked(&evaluator.matches).insert(words.value().into(), things.clone());
    let generation = generation.clone();
    let iris = move || {
        let iris = generation.read_text(|text| text.matching(&search))?;
        Ok(iris.into_iter().map(|iri| NamedNode::new_unchecked(iri).into()).collect())
    };
    Ok(Some(replays.add_numbered(work.clone(), things, iris)))
}

fn read_text<T>(evaluator: &Evaluator, read: impl Fn(&TextIndex) -> io::Result<T>) -> Result<T, Failure> {
    let generation = evaluator.committed();
    if let Ok(found) = generation.read_text(&read) {
        return Ok(found);
    }
    // A worker would be stopped at its deadline, time after time, so its server builds the index.
    if evaluator.deadline.is_some() && generation.sound_index()?.len() > MOST_TRIPLES_INDEXED_AT_ONCE {
        evaluator.notes().index_unusable = true;
        return Err(Cause::Busy.because("the text index is missing or damaged, and is being built again"));
    }
    generation.mend_text()?;
    Ok(generation.read_text(read)?)
}

//! `graph_model`: what this store holds, how the graph is built, and what its terms mean.

use super::Consultation;
use super::call::ToolInput;
use super::text::{ToolAnswer, cell, one_line};
use crate::failure::Failure;
use crate::query::{self, Excerpt, Window};
use crate::sparql::replay::Rows;
use crate::term;
use oxigraph::model::{Literal, Term, Variable};
use std::collections::BTreeMap;

const MOST_TERMS: usize = 30;
const MOST_ROWS: usize = 40;

#[derive(Default)]
struct TermDefinition {
    meaning: String,
    example: String,
}

impl Consultation<'_> {
    pub(super) fn graph_model(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        if !input.text("words").is_empty() {
            return definitions(input.text("words"));
        }
        let mut body = String::new();
        for name in ["overview", "sources", "coverage", "sets"] {
            let excerpt = self.consult(name, &[], Window { start: 0, size: MOST_ROWS })?;
            if excerpt.total > 0 {
                let table = ToolAnswer::of_excerpt(&excerpt, 0);
                let summary = one_line(&self.catalogue.get(name)?.summary);
                body += &format!("## {summary}\n\nThe saved query {name}. {}\n{}\n\n", table.headline, table.body);
            }
        }
        body += include_str!("model.md");
        let mut notes = Vec::new();
        if !self.snapshot.ledger()?.has_guesses()? {
            notes.push(
                "The store has no links from `offprint link`, so one person, funder or work may be several things, with \
                 counts that are too low."
                    .into(),
            );
        }
        Ok(ToolAnswer { headline: format!("The collection has {} works.", self.snapshot.manifest.works), notes, body })
    }
}

/// The terms with any of the words in their name come first, then those with one in their definition.
fn definitions(words: &str) -> Result<ToolAnswer, Failure> {
    let mut terms = BTreeMap::<String, TermDefinition>::new();
    for triple in query::ontology()? {
        let definition = terms.entry(cell(&triple.subject.into(), usize::MAX)).or_default();
        match cell(&triple.predicate.into(), usize::MAX).as_str() {
            "rdfs:comment" | "skos:scopeNote" => definition.meaning = term::text(&triple.object).into(),
            "skos:example" => definition.example = term::text(&triple.object).into(),
            _ => {}
        }
    }
    let words = words.to_lowercase();
    let words_in = |text: &str| words.split_whitespace().filter(|word| text.to_lowercase().contains(word)).count();
    let mut found = Vec::new();
    for (name, definition) in terms {
        let fit = (words_in(&name), words_in(&definition.meaning));
        if fit != (0, 0) && !definition.meaning.is_empty() {
            found.push((fit, [name, definition.meaning, definition.example]));
        }
    }
    found.sort_by_key(|(fit, _)| std::cmp::Reverse(*fit));

    let total = found.len();
    let mut table =
        Rows { variables: ["term", "meaning", "example"].map(Variable::new_unchecked).into(), rows: Vec::new() };
    for (_, texts) in found.into_iter().take(MOST_TERMS) {
        table.rows.push(texts.map(|text| Some(Term::from(Literal::from(text)))).into());
    }
    let headline = format!("Terms with any of these words: {total}. The best {} are shown.", table.rows.len());
    Ok(ToolAnswer { headline, ..ToolAnswer::of_excerpt(&Excerpt { table, total }, 0) })
}

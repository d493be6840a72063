//! Parameters where SPARQL allows no variable: among the rows of VALUES, and after LIMIT or OFFSET.
//!
//! Before the text is parsed, each becomes an IRI or a number that no query has. Values take their places in the algebra.

use crate::query::tokens::{replaced, tokens};
use crate::sparql::algebra;
use oxigraph::model::{NamedNode, Term, Variable};
use spargebra::algebra::GraphPattern;
use spargebra::term::GroundTerm;

const FIRST_NUMBER: usize = usize::MAX / 2 + 1;

#[derive(Clone, Debug, Default)]
pub struct Placeholders {
    pub variables: Vec<Variable>,
}

fn iri(position: usize) -> NamedNode {
    NamedNode::new_unchecked(format!("urn:offprint:parameter:{position}"))
}

impl Placeholders {
    /// Those of a text, and the text to parse.
    pub fn of(text: &str) -> (Self, String) {
        let mut found = Self::default();
        let mut replacements = Vec::new();
        let mut follows_values = false;
        let mut is_among_rows = false;
        let mut is_count = false;
        for token in tokens(text) {
            if token.is_variable() && token.text[1..].starts_with('_') && (is_among_rows || is_count) {
                let position = found.position_of(Variable::new_unchecked(&token.text[1..]));
                let stand_in =
                    if is_count { format!(" {}", FIRST_NUMBER + position) } else { iri(position).to_string() };
                replacements.push((token, stand_in));
            }
            is_count = token.is("LIMIT") || token.is("OFFSET");
            is_among_rows = (is_among_rows || (follows_values && token.is("{"))) && !token.is("}");
            follows_values = (follows_values || token.is("VALUES")) && !token.is("{");
        }
        (found, replaced(text, replacements))
    }

    fn position_of(&mut self, variable: Variable) -> usize {
        self.variables.iter().position(|known| *known == variable).unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        })
    }

    /// Without terms, a row's cell is undefined and a LIMIT or an OFFSET is dropped. The error says what a count has to be.
    pub fn fill(&self, pattern: &mut GraphPattern, variable: &Variable, terms: &[Term]) -> Result<(), &'static str> {
        let Some(position) = self.variables.iter().position(|known| known == variable) else { return Ok(()) };
        let stand_in = Some(GroundTerm::from(iri(position)));
        let mut cells: Vec<_> = terms.iter().map(|term| algebra::ground(term.clone())).collect();
        if cells.is_empty() {
            cells.push(None);
        }
        let count = match terms {
            [] => Ok(None),
            [term] => crate::term::text(term).parse::<u32>().map(|count| Some(count as usize)).map_err(drop),
            _ => Err(()),
        };
        let mut is_count = false;
        algebra::rewrite(pattern, &mut |node| match node {
            GraphPattern::Values { bindings, .. } => {
                for row in std::mem::take(bindings) {
                    for cell in if row.contains(&stand_in) { &cells[..] } else { &cells[..1] } {
                        bindings
                            .push(row.iter().map(|own| if *own == stand_in { cell } else { own }).cloned().collect());
                    }
                }
            }
            GraphPattern::Slice { start, length, .. } => {
                if *start == FIRST_NUMBER + position {
                    is_count = true;
                    *start = count.unwrap_or_default().unwrap_or_default();
                }
                if *length == Some(FIRST_NUMBER + position) {
                    is_count = true;
                    *length = count.unwrap_or_default();
                }
            }
            _ => {}
        });
        if is_count && count.is_err() { Err("one number of rows") } else { Ok(()) }
    }
}

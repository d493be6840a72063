//! A pipeline that has run, as text.

use super::node::{GraphChoice, Place};
use super::pipeline::{Operator, Step};
use crate::engine::terms::Terms;
use crate::engine::variables::{Var, Vars};
use crate::index::Cursor;
use crate::{term, vocab};
use std::fmt::Write;

pub fn explain(steps: &[Step<'_>], names: &[String], terms: &Terms) -> String {
    let mut text = format!("{:>11} {:>11} {:>9}  operator\n", "estimated", "actual", "ms");
    Explainer { names, terms }.write(steps, 0, &mut text);
    text
}

struct Explainer<'a> {
    names: &'a [String],
    terms: &'a Terms,
}

impl Explainer<'_> {
    fn write(&self, steps: &[Step<'_>], depth: usize, text: &mut String) {
        let indent = "  ".repeat(depth);
        for step in steps {
            let (rows, time) = match step.actual.rows_and_time() {
                Some((rows, time)) => (rows.to_string(), format!("{:.2}", time.as_secs_f64() * 1000.0)),
                None => ("-".into(), "-".into()),
            };
            let label = self.label(&step.operator);
            let _ =
                writeln!(text, "{:>11.0} {rows:>11} {time:>9}  {indent}{}", step.estimate.min(1e10), label.trim_end());
            for (at, steps) in step.operator.inner().into_iter().enumerate() {
                if at > 0 {
                    let _ = writeln!(text, "{:35}{indent}or", "");
                }
                self.write(steps, depth + 1, text);
            }
        }
    }

    fn list(&self, vars: impl IntoIterator<Item = Var>) -> String {
        vars.into_iter().map(|var| self.names[var].as_str()).collect::<Vec<_>>().join(" ")
    }

    fn vars(&self, vars: Vars) -> String {
        self.list(vars.iter())
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Var(var) => self.list([var]),
            Place::Term(id) => {
                let Some(term) = self.terms.term(id, &mut Cursor::default()) else { return String::new() };
                vocab::abbreviate(&term::text(&term)).unwrap_or_else(|| term.to_string())
            }
        }
    }

    fn graph(&self, graph: &GraphChoice) -> String {
        graph.as_ref().map(|graph| format!(" in {}", self.place(Place::Term(graph.name())))).unwrap_or_default()
    }

    fn label(&self, operator: &Operator<'_>) -> String {
        let note = |label: &str, rows: &Option<usize>| {
            rows.filter(|&rows| rows < usize::MAX).map(|rows| format!(", {label} {rows}")).unwrap_or_default()
        };
        match operator {
            Operator::Scan(scan) => {
                let places = scan.pattern.places.map(|place| self.place(place)).join(" ");
                let other = scan.other_than.map(|var| format!(", other than {}", self.list([var]))).unwrap_or_default();
                format!("scan {places}{}{other}", self.graph(&scan.pattern.graph))
            }
            Operator::Path(path) => {
                format!(
                    "path from {} to {}{}",
                    self.place(path.subject),
                    self.place(path.object),
                    self.graph(&path.graph)
                )
            }
            Operator::Join { side, shared, seed } => match side.table {
                Some(table) => format!("values {}", self.vars(table.vars())),
                None if seed.is_empty() => format!("join on ({}) with a subquery", self.vars(*shared)),
                None => format!("join on ({}) with a subquery, narrowed to these rows", self.vars(*shared)),
            },
            Operator::Optional(_) => "left join".into(),
            Operator::Exists(_, mark) => format!("exists as {}", self.list([*mark])),
            Operator::SemiJoin { negated, .. } => if *negated { "anti join" } else { "semi join" }.into(),
            Operator::Minus { shared, .. } => format!("minus on {}", self.vars(*shared)),
            Operator::Union(_) => "union".into(),
            Operator::Graph { name, .. } => format!("each graph as {}", self.list([*name])),
            Operator::PerRow(pattern) => {
                format!("plan and run a pattern for each ({})", self.list(pattern.inputs.iter().map(|(_, var)| *var)))
            }
            Operator::Filter(expression) => format!("filter on {}", self.vars(expression.vars())),
            Operator::Extend(var, _) => format!("extend with {}", self.list([*var])),
            Operator::Key(var, expression) => {
                format!("key {} from {}", self.list([*var]), self.vars(expression.vars()))
            }
            Operator::Group(grouping) => format!("group by ({})", self.list(grouping.keys.iter().copied())),
            Operator::Distinct { vars, limit } => format!("distinct {}{}", self.vars(*vars), note("first", limit)),
            Operator::Order { keys, limit } => {
                format!("order by {}{}", self.list(keys.iter().map(|key| key.var)), note("top", limit))
            }
            Operator::Slice { start, length, .. } => format!("offset {start}{}", note("limit", length)),
            Operator::Describe { resources, .. } => format!("describe {}", self.vars(*resources)),
            Operator::Squeeze => "merge repeats".into(),
        }
    }
}

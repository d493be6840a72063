//! A pipeline that has run, as text.

use super::node::Place;
use super::pipeline::{Operator, Step};
use crate::engine::terms::Terms;
use crate::engine::variables::Var;
use crate::index::Cursor;
use crate::{term, vocab};
use std::fmt::Write;

pub fn explain(steps: &[Step<'_>], names: &[String], terms: &Terms) -> String {
    let mut text =
        format!("{:>11} {:>11} {:>9}  operator (its time includes the steps below it)\n", "estimated", "actual", "ms");
    Explainer { names, terms }.write(steps, 0, &mut text);
    text
}

struct Explainer<'a> {
    names: &'a [String],
    terms: &'a Terms,
}

impl Explainer<'_> {
    fn write(&self, steps: &[Step<'_>], depth: usize, text: &mut String) {
        for step in steps {
            let actual =
                step.actual.get().map(|(rows, time)| (rows.to_string(), format!("{:.2}", time.as_secs_f64() * 1000.0)));
            let ((rows, time), (label, inner)) =
                (actual.unwrap_or_else(|| ("-".into(), "-".into())), self.describe(&step.operator));
            let _ = writeln!(
                text,
                "{:>11.0} {rows:>11} {time:>9}  {}{}",
                step.estimate.min(1e10),
                "  ".repeat(depth),
                label.trim_end()
            );
            for (at, steps) in inner.into_iter().enumerate() {
                if at > 0 {
                    let _ = writeln!(text, "{:35}{}or", "", "  ".repeat(depth));
                }
                self.write(steps, depth + 1, text);
            }
        }
    }

    fn vars(&self, vars: impl IntoIterator<Item = Var>) -> String {
        vars.into_iter().map(|var| self.names[var].as_str()).collect::<Vec<_>>().join(" ")
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Var(var) => self.vars([var]),
            Place::Term(id) => self
                .terms
                .term(id, &mut Cursor::default())
                .map(|term| vocab::abbreviate(&term::text(&term)).unwrap_or_else(|| term.to_string()))
                .unwrap_or_default(),
        }
    }

    fn describe<'s, 'n>(&self, operator: &'s Operator<'n>) -> (String, Vec<&'s Vec<Step<'n>>>) {
        match operator {
            Operator::Scan { pattern, .. } => {
                (format!("scan {}", pattern.map(|place| self.place(place)).join(" ")), vec![])
            }
            Operator::Path(path) => {
                (format!("path from {} to {}", self.place(path.subject), self.place(path.object)), vec![])
            }
            Operator::Values(table) => (format!("values {}", self.vars(table.vars().iter())), vec![]),
            Operator::Subquery { shared, seed, steps } => (
                format!(
                    "join on ({}) with a subquery{}",
                    self.vars(shared.iter()),
                    if seed.is_empty() { "" } else { ", narrowed to these rows" }
                ),
                vec![steps],
            ),
            Operator::Optional(branch) => ("left join".into(), vec![&branch.steps]),
            Operator::Exists(branch, mark) => (format!("exists as {}", self.vars([*mark])), vec![&branch.steps]),
            Operator::SemiJoin { branch, negated } => {
                (if *negated { "anti join" } else { "semi join" }.into(), vec![&branch.steps])
            }
            Operator::Minus { shared, steps } => (format!("minus on {}", self.vars(shared.iter())), vec![steps]),
            Operator::Union(branches) => ("union".into(), branches.iter().collect()),
            Operator::Filter(expression) => (format!("filter on {}", self.vars(expression.vars().iter())), vec![]),
            Operator::Extend(var, _) => (format!("extend with {}", self.vars([*var])), vec![]),
            Operator::Group(grouping) => (format!("group by ({})", self.vars(grouping.keys.iter().copied())), vec![]),
            Operator::Distinct(vars) => (format!("distinct {}", self.vars(vars.iter())), vec![]),
            Operator::Order { keys, limit } => (
                format!(
                    "order by {}{}",
                    self.vars(keys.iter().map(|key| key.var)),
                    limit.map_or_else(String::new, |rows| format!(", top {rows}"))
                ),
                vec![],
            ),
            Operator::Slice { steps, start, length } => (
                format!("offset {start}{}", length.map_or_else(String::new, |rows| format!(", limit {rows}"))),
                vec![steps],
            ),
        }
    }
}

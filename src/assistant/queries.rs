//! The tools that run a query: `search`, `run_query` and `sparql`; and `list_queries`.

use super::Consultation;
use super::call::ToolInput;
use super::caveats::reached_limit;
use super::text::{MOST_CHARACTERS, ToolAnswer, one_line, value_of, which_rows};
use crate::export::{self, Wish};
use crate::failure::{Cause, Failure};
use crate::model::Id;
use crate::query::saved::{Arguments, Form, Parameter, RESERVED, SavedQuery};
use crate::query::{self, Excerpt};
use spargebra::Query;
use std::sync::Arc;

impl Consultation<'_> {
    pub(super) fn search(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let words = input.text("query");
        // A search of its digits would miss a work that is held.
        if let Some(doi) = Id::doi(words.trim()) {
            return self.work_of_doi(&doi, input);
        }
        let mut arguments = input.parameters()?;
        if arguments.iter().any(|(name, _)| name == "match") {
            return Err(Cause::Usage.because("the words go in the argument query, not in the parameter match"));
        }
        arguments.push(("match".into(), words.into()));
        let ranking = self.bound(&*self.catalogue.get("find-works")?, &arguments)?;
        let counted = self.evaluator.rows(self.bound(&*self.catalogue.get("site-total")?, &arguments)?)?;
        let with_all_words = counted.rows.first().and_then(|row| value_of(&counted, row, "works").parse().ok());
        let with_all_words = with_all_words.filter(|&works: &usize| works > 0);

        // Those come first in the ranking, and counting the others with them would overstate the subject.
        let excerpt = input.window().of_query(self.evaluator, ranking, with_all_words)?;
        let mut answer = self.written(&excerpt, input)?;
        if words.split_whitespace().any(|word| word == "or" || word == "not") {
            answer.notes.push("OR and NOT are operators only in capitals.".into());
        }
        if with_all_words.is_some() {
            answer.notes.push("These works have all the words. Fewer words, or OR between them, find more.".into());
            return Ok(answer);
        }
        if excerpt.total > 0 {
            answer
                .notes
                .push("No work has all the words. These have only some, and may be about something else.".into());
        }
        answer.notes.push(self.limits_of_the_collection());
        Ok(answer)
    }

    fn work_of_doi(&self, doi: &Id, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let work = self.consult("work", &[("work", &doi.iri(self.base()))], input.window())?;
        let mut answer = self.written(&work, input)?;
        answer.notes.push("This was looked up as a DOI, whatever the parameters.".into());
        answer.notes.extend((work.total == 0).then(|| self.limits_of_the_collection()));
        Ok(answer)
    }

    pub(super) fn run_query(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let saved = self
            .catalogue
            .get(input.text("name").trim())
            .map_err(|failure| advised(failure, "list_queries names them"))?;
        let mut answer = self.rows_with_hints(self.bound(&saved, &input.parameters()?)?, input)?;
        let about = saved.description.as_ref().map_or(String::new(), |caveats| format!(" {caveats}"));
        answer.notes.push(format!("{}: {}.{about}", saved.name, saved.summary));
        Ok(answer)
    }

    pub(super) fn sparql(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let text = input.text("query");
        match query::parse_query(text, None) {
            Ok(query) => self.rows_with_hints(query, input),
            Err(_) if query::is_update(text, None) => Err(Cause::NotAllowed
                .because("this is an update, and the tools only read; send a SELECT, ASK, CONSTRUCT or DESCRIBE")),
            Err(failure) => Err(advised(failure, "graph_model has the terms, and worked examples")),
        }
    }

    pub(super) fn list_queries(&self, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let name = input.text("name").trim();
        if !name.is_empty() {
            return Ok(explained(&*self.catalogue.get(name)?));
        }
        let (queries, faults) = self.catalogue.all();
        let mut body = "name\tparameters\tanswer\n".to_owned();
        for saved in &queries {
            body +=
                &format!("{}\t{}\t{}\n", one_line(&saved.name), parameters_in_brief(saved), one_line(&saved.summary));
        }
        let shared: Vec<_> = query::Criterion::SHARED.iter().map(|(_, name, _)| *name).collect();
        let mut notes = vec![
            format!(
                "* marks a required parameter. SELECTION stands for these, which narrow the works: {}.",
                shared.join(", ")
            ),
            "With a query's name, this tool explains its parameters and caveats.".into(),
        ];
        notes.extend(faults);
        Ok(ToolAnswer { headline: format!("{} saved queries, for run_query.", queries.len()), notes, body })
    }

    fn bound(&self, saved: &SavedQuery, arguments: &Arguments) -> Result<Query, Failure> {
        let is_own = |name: &str| saved.parameters.iter().any(|parameter| parameter.name == name);
        if let Some((name, _)) = arguments.iter().find(|(name, _)| RESERVED.contains(&name.as_str()) && !is_own(name)) {
            return Err(Cause::Usage.because(format!(
                "there is no parameter {name} here; the arguments format, limit and offset stand beside parameters"
            )));
        }
        self.warn_of_selection(saved, arguments)?;
        saved.bound(self.evaluator, self.base(), arguments).map_err(|failure| {
            let name = &saved.name;
            advised(
                failure,
                &format!(
                    "list_queries with the name {name} explains its parameters, and look_up gives a name's identifier"
                ),
            )
        })
    }

    fn rows_with_hints(&self, query: Query, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let excerpt = input.window().of_query(self.evaluator, query.clone(), None)?;
        let mut answer = self.written(&excerpt, input)?;
        answer.notes.extend(reached_limit(&query, excerpt.total));
        answer.notes.extend(query::hints(self.evaluator, &query));
        answer.notes.extend(query::renamings(self.evaluator, &query));
        if excerpt.total <= 1 {
            answer.notes.extend(self.misspelt_iris(&query)?);
        }
        if excerpt.total == 0 {
            answer.notes.push(self.limits_of_the_collection());
        }
        Ok(answer)
    }

    /// As a table or, if a format is asked for, as many of the works as there is room for.
    fn written(&self, excerpt: &Excerpt, input: &ToolInput) -> Result<ToolAnswer, Failure> {
        let start = input.window().start;
        let mut answer = ToolAnswer::of_excerpt(excerpt, start);
        let mut table = excerpt.table.clone();
        if !input.text("format").is_empty() && !table.rows.is_empty() {
            let format = Wish::named(input.text("format")).choose(Form::Rows)?;
            loop {
                let mut bytes = Vec::new();
                export::write(Arc::new(table.clone()).solutions().into(), format, None, self.evaluator, &mut bytes)?;
                if bytes.len() <= MOST_CHARACTERS || table.rows.len() == 1 {
                    let headline = which_rows(start, table.rows.len(), excerpt.total);
                    answer = ToolAnswer { headline, notes: Vec::new(), body: String::from_utf8_lossy(&bytes).into() };
                    break;
                }
                table.rows.truncate(table.rows.len() / 2);
            }
        }
        answer.notes.extend(self.retractions_among(&table)?);
        Ok(answer)
    }
}

/// Adds the way out to a failure that the assistant can mend.
fn advised(failure: Failure, advice: &str) -> Failure {
    match failure.cause {
        Cause::Invalid | Cause::Usage | Cause::NotFound => failure.cause.because(format!("{failure}\n{advice}.")),
        _ => failure,
    }
}

fn parameters_in_brief(saved: &SavedQuery) -> String {
    let mut names = Vec::new();
    for Parameter { name, required, selects, .. } in &saved.parameters {
        if *required {
            names.push(format!("{name}*"));
        } else if selects.is_none() || saved.declared.contains(name) {
            names.push(name.clone());
        }
    }
    if saved.parameters.iter().any(|parameter| parameter.selects.is_some()) {
        names.push("SELECTION".into());
    }
    names.join(" ")
}

fn explained(saved: &SavedQuery) -> ToolAnswer {
    let mut notes: Vec<_> = saved.description.iter().cloned().collect();
    if !saved.columns.is_empty() {
        notes.push(format!("Its columns are {}.", saved.columns.join(", ")));
    }
    let mut body = "parameter\tvalue\tdefault\tmeaning\n".to_owned();
    for parameter in &saved.parameters {
        body += &parameter.explanation().map(|text| one_line(&text)).join("\t");
        body += "\n";
    }
    ToolAnswer { headline: format!("{}: {}.", saved.name, saved.summary), notes, body }
}

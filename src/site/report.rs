//! A report on a selection: a template whose `table` calls give the parts of a page, or the sheets of a workbook.

use super::answers::described;
use super::functions::named_arguments;
use super::{PageRequest, SiteMemory, Templates, Visit};
use crate::export::{AnswerBook, AnswerFormat, ReferenceList};
use crate::failure::{Cause, Failure, suggestion};
use crate::query::saved::{Arguments, Paging};
use crate::query::{Criterion, Evaluator};
use crate::sparql::replay::Rows;
use crate::store::{Snapshot, locked};
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind, Value};
use oxigraph::model::{Literal, Term, Variable};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::{Arc, Mutex};

const TEMPLATE: &str = "report.html";
const OWN_PARAMETERS: [&str; 3] = ["title", "style", "listed"];

#[derive(Debug, Serialize, Deserialize)]
pub struct ReportRequest {
    pub arguments: Arguments,
    pub is_workbook: bool,
    /// Whether it has an address, to which it may link.
    pub is_served: bool,
    /// Its text. Without one, that of the user's folder of queries, or else the shipped one.
    pub template: Option<String>,
}

impl ReportRequest {
    pub fn format(&self) -> AnswerFormat {
        if self.is_workbook { AnswerFormat::Workbook } else { AnswerFormat::References { is_html: true } }
    }
}

pub fn shipped_report() -> String {
    Templates::get(TEMPLATE).map(|file| String::from_utf8_lossy(&file.data).into_owned()).unwrap_or_default()
}

/// One report while it is rendered.
struct Reporting {
    visit: Arc<Visit>,
    is_workbook: bool,
    sheets: Mutex<Vec<(String, Rows)>>,
    /// For the first sheet: a label and its text.
    facts: Mutex<Vec<[String; 2]>>,
    /// What stopped the template, whose own errors are only text.
    failure: Mutex<Option<Failure>>,
}

pub fn report(
    request: ReportRequest,
    snapshot: Arc<Snapshot>,
    evaluator: Arc<Evaluator>,
    site: Arc<SiteMemory>,
) -> Result<Vec<u8>, Failure> {
    let ReportRequest { mut arguments, is_workbook, is_served, template } = request;
    arguments.retain(|(_, value)| !value.trim().is_empty());
    check_arguments(&arguments)?;
    let own_template = template.map_or_else(|| site.catalogue.own_file(TEMPLATE), |text| Ok(Some(text)))?;
    let page = PageRequest { template: TEMPLATE.into(), root: "./".into(), arguments, ..PageRequest::default() };
    let reporting = Arc::new(Reporting {
        visit: Visit::new(page, snapshot, evaluator, site),
        is_workbook,
        sheets: Mutex::default(),
        facts: Mutex::default(),
        failure: Mutex::default(),
    });
    let selection = reporting.selection()?;
    let cause = if own_template.is_some() { Cause::Invalid } else { Cause::Internal };
    let render = || {
        let mut environment = reporting.visit.environment()?;
        environment.add_global("selection", Value::from(Serde(selection)));
        environment.add_global("is_served", is_served);
        register(&mut environment, &reporting);
        if let Some(text) = own_template {
            environment.add_template_owned("your template", text)?;
            return environment.get_template("your template")?.render(());
        }
        environment.get_template(TEMPLATE)?.render(())
    };
    let html = render().map_err(|error| {
        locked(&reporting.failure).take().unwrap_or_else(|| cause.because(format!("the report failed: {error}")))
    })?;
    if is_workbook { reporting.workbook() } else { Ok(html.into_bytes()) }
}

/// A mistyped parameter would make it a report on other works.
fn check_arguments(arguments: &Arguments) -> Result<(), Failure> {
    let known: Vec<_> = Criterion::SHARED.iter().map(|(_, name, _)| *name).chain(OWN_PARAMETERS).collect();
    if let Some((_, count)) = arguments.iter().find(|(name, count)| name == "listed" && count.parse::<u32>().is_err()) {
        return Err(Cause::Usage.because(format!("the parameter listed has to be a number of works, not {count:?}")));
    }
    let Some((unknown, _)) = arguments.iter().find(|(name, _)| !known.contains(&name.as_str())) else { return Ok(()) };
    let nearest = suggestion(unknown, known.iter().copied());
    let help = if nearest.is_empty() { format!("; it takes {}", known.join(", ")) } else { nearest };
    Err(Cause::Usage.because(format!("a report has no parameter {unknown:?}{help}")))
}

fn register(environment: &mut Environment<'static>, reporting: &Arc<Reporting>) {
    environment.add_global("is_workbook", reporting.is_workbook);
    environment.add_global("today", oxsdatatypes::DateTime::now().to_string().split('T').next().unwrap_or_default());
    let own = reporting.clone();
    environment.add_function("table", move |title: &str, name: &str, named: Kwargs| {
        own.or_stop(own.table(title, name, named_arguments(&named)?, named.get("rows")?))
    });
    let own = reporting.clone();
    environment.add_function("references", move |title: &str, name: &str, named: Kwargs| {
        own.or_stop(own.references(title, name, named_arguments(&named)?))
    });
    let own = reporting.clone();
    environment.add_function("fact", move |label: String, text: String| {
        locked(&own.facts).push([label, text.clone()]);
        text
    });
    let evaluator = reporting.visit.evaluator.clone();
    environment.add_function("warnings", move || evaluator.notes().warnings.clone());
}

impl Reporting {
    fn or_stop(&self, outcome: Result<Value, Failure>) -> Result<Value, Error> {
        outcome.map_err(|failure| {
            let error = Error::new(ErrorKind::InvalidOperation, failure.message.clone());
            *locked(&self.failure) = Some(failure);
            error
        })
    }

    /// Each criterion that is given, with its values.
    fn selection(&self) -> Result<Vec<serde_json::Value>, Failure> {
        let mut selection = Vec::new();
        for (criterion, name, _) in Criterion::SHARED {
            let values = self.visit.given(&self.visit.request.arguments, name, &criterion.kind())?;
            selection.extend((!values.is_empty()).then(|| json!({ "name": name, "values": values })));
        }
        Ok(selection)
    }

    /// The template's own arguments, and those of the selection that the query takes.
    fn arguments_for(&self, name: &str, mut own: Arguments) -> Result<Arguments, Failure> {
        let saved = self.visit.site.catalogue.get(name)?;
        let is_passed = |given: &String| {
            saved.parameters.iter().any(|parameter| parameter.name == *given)
                && !OWN_PARAMETERS.contains(&given.as_str())
                && own.iter().all(|(name, _)| name != given)
        };
        let passed: Vec<_> =
            self.visit.request.arguments.iter().filter(|(given, _)| is_passed(given)).cloned().collect();
        own.extend(passed);
        Ok(own)
    }

    /// A page gets the first `shown` rows, and a workbook all of them.
    fn table(&self, title: &str, name: &str, own: Arguments, shown: Option<usize>) -> Result<Value, Failure> {
        if shown == Some(0) && !self.is_workbook {
            return Ok(Value::from(Serde(json!({ "title": title, "rows": [] }))));
        }
        let paging = shown.filter(|_| !self.is_workbook).map_or(Paging::Never, Paging::Rows);
        let (mut table, page) = self.visit.page_of(name, &self.arguments_for(name, own)?, paging)?;
        if self.is_workbook {
            let saved = self.visit.site.catalogue.get(name)?;
            let about = format!("{}. {}", saved.summary, saved.description.as_deref().unwrap_or_default());
            locked(&self.facts).push([format!("Sheet: {title}"), about]);
            locked(&self.sheets).push((title.into(), table.clone()));
            table.rows.truncate(shown.unwrap_or(usize::MAX));
        }
        let mut answer = described(&table);
        answer["title"] = json!(title);
        answer["has_more"] = json!(page.is_some_and(|page| page.has_next));
        Ok(Value::from(Serde(answer)))
    }

    fn references(&self, title: &str, name: &str, own: Arguments) -> Result<Value, Failure> {
        let Visit { request, evaluator, .. } = &*self.visit;
        let style = own.iter().chain(&request.arguments).find(|(name, _)| name == "style").cloned();
        let (works, _) = self.visit.page_of(name, &self.arguments_for(name, own)?, Paging::Never)?;
        let list = ReferenceList::of(&works, style.as_ref().map(|(_, style)| style.as_str()), evaluator)?;
        if self.is_workbook {
            locked(&self.sheets).push((title.into(), text_rows(["reference"], list.lines().map(|line| [line]))));
        }
        Ok(list.fragments().map(|html| Value::from_safe_string(html.into())).collect())
    }

    fn workbook(&self) -> Result<Vec<u8>, Failure> {
        let mut facts = std::mem::take(&mut *locked(&self.facts));
        facts.sort_by_key(|[label, _]| label.starts_with("Sheet: "));
        let about = ("About".to_owned(), text_rows(["fact", "value"], facts));
        let mut book = AnswerBook::default();
        for (title, table) in [about].into_iter().chain(locked(&self.sheets).drain(..)) {
            book.add(&title, Arc::new(table).solutions(), &self.visit.evaluator)?;
        }
        book.finish()
    }
}

fn text_rows<const N: usize>(columns: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Rows {
    let row = |cells: [String; N]| cells.map(|text| Some(Term::from(Literal::from(text)))).into();
    Rows { variables: columns.map(Variable::new_unchecked).into(), rows: rows.into_iter().map(row).collect() }
}

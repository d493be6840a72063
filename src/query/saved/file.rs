//! One query file: its decorators, its parameters and its algebra.

use super::parameter::{Parameter, read_variable};
use super::placeholders::Placeholders;
use super::selecting::add_selection;
use crate::query::parse_query;
use crate::query::selection::is_selecting;
use crate::sparql::{algebra, replay};
use crate::vocab;
use oxigraph::model::NamedNode;
use regex::Regex;
use serde::Serialize;
use serde_norway::Value;
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use std::collections::BTreeMap;

const UNSUPPORTED: [&str; 4] = ["transform", "mime", "endpoint-method", "endpoint_in_url"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Rows,
    Boolean,
    Graph,
}

impl Form {
    pub fn of(query: &Query) -> Self {
        match query {
            Query::Select { .. } => Self::Rows,
            Query::Ask { .. } => Self::Boolean,
            Query::Construct { .. } | Query::Describe { .. } => Self::Graph,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct SavedQuery {
    pub name: String,
    /// Whether it comes from the user's folder.
    pub is_users: bool,
    pub summary: String,
    pub description: Option<String>,
    pub tags: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The parameters that the file describes itself. Any others are the selection's, or need no words.
    pub declared: Vec<String>,
    /// Parameters of which it takes one for the selection to have any works.
    pub needs_one_of: Vec<String>,
    /// Rows a page.
    pub pagination: Option<usize>,
    /// The verb that its documentation shows.
    pub method: &'static str,
    pub form: Form,
    pub columns: Vec<String>,
    pub is_federated: bool,
    /// Whether it calls another endpoint or a matcher, and so should not run twice for one page.
    pub is_costly: bool,
    /// Decorators of grlc's that have no effect here.
    pub unsupported: Vec<&'static str>,
    pub text: String,
    #[serde(skip)]
    pub(super) endpoint: Option<NamedNode>,
    #[serde(skip)]
    pub(super) query: Query,
    #[serde(skip)]
    pub(super) placeholders: Placeholders,
}

impl SavedQuery {
    pub fn parse(name: &str, text: &str) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (placeholders, sparql) = Placeholders::of(&text);
        let query = parse_query(&sparql, None).map_err(|failure| failure.message)?;
        // Other lines stay as empty ones, so that an error has the file's line number.
        let yaml: Vec<_> = text.lines().map(|line| line.trim_start().strip_prefix("#+").unwrap_or("")).collect();
        let decorators: Value =
            serde_norway::from_str(&yaml.join("\n")).map_err(|error| format!("its #+ lines are not YAML: {error}"))?;
        let get = |key: &str| scalars(&decorators[key]).pop();
        let pagination = get("pagination")
            .map(|rows| rows.parse().map_err(|_| format!("pagination is {rows:?}, not a number of rows")))
            .transpose()?;
        let endpoint = get("endpoint")
            .map(|iri| NamedNode::new(&iri).map_err(|_| format!("endpoint is {iri:?}, not an IRI")))
            .transpose()?;
        let form = Form::of(&query);
        let columns = algebra::columns(algebra::root(&query)).into_iter().filter(|_| form == Form::Rows);
        let mut parameters = parameters(&query, &placeholders, &text, &decorators)?;
        if algebra::triple_patterns(algebra::root(&query)).into_iter().any(is_selecting) {
            add_selection(&mut parameters, &decorators)?;
        }
        let declared = names_in_order(&decorators["parameters"]);
        parameters.sort_by_key(|parameter| {
            (declared.iter().position(|name| *name == parameter.name).unwrap_or(usize::MAX), !parameter.required)
        });
        Ok(Self {
            name: name.into(),
            is_users: false,
            summary: get("summary").unwrap_or_default(),
            description: get("description"),
            tags: scalars(&decorators["tags"]),
            parameters,
            declared,
            needs_one_of: scalars(&decorators["selection"]["needsOneOf"]),
            pagination: pagination.filter(|&rows| rows > 0),
            method: if get("method").is_some_and(|verb| verb.eq_ignore_ascii_case("post")) { "post" } else { "get" },
            form,
            columns: columns.map(oxigraph::model::Variable::into_string).collect(),
            is_federated: endpoint.is_some() || replay::calls_remote(algebra::root(&query)),
            is_costly: endpoint.is_some()
                || algebra::contains(algebra::root(&query), |part| matches!(part, GraphPattern::Service { .. })),
            unsupported: UNSUPPORTED.into_iter().filter(|key| !decorators[*key].is_null()).collect(),
            text,
            endpoint,
            query,
            placeholders,
        })
    }
}

pub(super) fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.trim().to_owned()],
        Value::Number(number) => vec![number.to_string()],
        Value::Bool(flag) => vec![flag.to_string()],
        Value::Sequence(values) => values.iter().flat_map(scalars).collect(),
        _ => Vec::new(),
    }
}

/// A list of `- name: values` and bare `- name`, or a mapping.
pub(super) fn by_name(value: &Value) -> BTreeMap<String, Vec<String>> {
    match value {
        Value::Sequence(items) => items.iter().flat_map(by_name).collect(),
        Value::Mapping(entries) => {
            entries.iter().filter_map(|(name, values)| Some((scalars(name).pop()?, scalars(values)))).collect()
        }
        bare => scalars(bare).into_iter().map(|name| (name, Vec::new())).collect(),
    }
}

/// The keys of a mapping, or of a list of them.
fn names_in_order(value: &Value) -> Vec<String> {
    match value {
        Value::Sequence(items) => items.iter().flat_map(names_in_order).collect(),
        Value::Mapping(entries) => entries.keys().flat_map(scalars).collect(),
        bare => scalars(bare),
    }
}

fn parameters(
    query: &Query,
    placeholders: &Placeholders,
    text: &str,
    decorators: &Value,
) -> Result<Vec<Parameter>, String> {
    let namespace = |prefix: &str| {
        let declaration = Regex::new(&format!(r"(?i:prefix)\s+{}:\s*<([^>]*)>", regex::escape(prefix))).ok()?;
        let predeclared =
            || vocab::PREFIXES.iter().find(|(known, _)| *known == prefix).map(|(_, iri)| (*iri).to_owned());
        declaration.captures(text).map(|found| found[1].to_owned()).or_else(predeclared)
    };
    let mut variables = algebra::mentioned(algebra::root(query));
    variables.extend(placeholders.variables.iter().cloned());
    if let Query::Construct { template, .. } = query {
        variables.extend(algebra::in_scope(&GraphPattern::Bgp { patterns: template.clone() }));
    }
    let [mut defaults, mut choices, mut descriptions] =
        ["defaults", "enumerate", "parameters"].map(|key| by_name(&decorators[key]));
    let mut variables: Vec<_> = variables.into_iter().collect();
    variables.sort_by_key(|variable| (variable.as_str().starts_with("__"), text.find(variable.as_str())));
    let mut parameters: Vec<Parameter> = Vec::new();
    for variable in variables {
        let Some((name, required, kind)) = read_variable(&variable, namespace)? else { continue };
        if let Some(known) = parameters.iter_mut().find(|known| known.name == name) {
            known.variables.push((variable, kind));
            continue;
        }
        let default = defaults.remove(&name).unwrap_or_default();
        parameters.push(Parameter {
            required: required && default.is_empty(),
            description: descriptions.remove(&name).and_then(|mut texts| texts.pop()),
            choices: choices.remove(&name),
            variables: vec![(variable, kind.clone())],
            name,
            kind,
            default,
            selects: None,
        });
    }
    Ok(parameters)
}

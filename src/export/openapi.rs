//! The saved queries as an OpenAPI 3.1 document.

use super::AnswerFormat;
use crate::failure::Failure;
use crate::query::Evaluator;
use crate::query::saved::{Parameter, SavedQuery, ValueKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use std::sync::Arc;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub fn openapi(queries: &[Arc<SavedQuery>], evaluator: &Evaluator, root: &str) -> Result<Value, Failure> {
    let path = |query: &Arc<SavedQuery>| {
        Ok((
            format!("/api/{}", utf8_percent_encode(&query.name, SEGMENT)),
            json!({ query.method: operation(query, evaluator)? }),
        ))
    };
    Ok(json!({
        "openapi": "3.1.0",
        "info": {
            "title": "offprint saved queries",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Each route answers GET and POST. A suffix such as .csv, or `format`, overrides Accept. \
                            A parameter may be repeated; the query then matches any of its values.",
        },
        "servers": [{ "url": root.trim_end_matches('/') }],
        "paths": queries.iter().map(path).collect::<Result<Map<_, _>, Failure>>()?,
    }))
}

fn operation(query: &SavedQuery, evaluator: &Evaluator) -> Result<Value, Failure> {
    let mut parameters = Vec::new();
    for parameter in &query.parameters {
        let description = parameter.description.clone().unwrap_or_else(|| parameter.kind.expected());
        let schema = schema(parameter, query.choices(evaluator, parameter)?);
        parameters.push(json!({ "name": parameter.name, "in": "query", "required": parameter.required, "description": description, "schema": schema }));
    }
    let paging = query.pagination.map(|rows| {
        let description = format!("A page of {rows} rows, from 1; or `all`. The Link header names the next.");
        json!({ "name": "page", "in": "query", "description": description, "schema": { "type": "string", "pattern": "^([1-9][0-9]{0,8}|all)$", "default": "1" } })
    });
    let names: Vec<_> = AnswerFormat::all(query.form).map(|(name, _)| name).collect();
    let format = json!({ "name": "format", "in": "query", "description": "Overrides Accept.", "schema": { "type": "string", "enum": names } });
    parameters.extend(
        paging.into_iter().chain([format]).filter(|ours| query.parameters.iter().all(|own| ours["name"] != own.name)),
    );
    let content: Map<_, _> =
        AnswerFormat::all(query.form).map(|(_, format)| (format.media_type().into(), json!({}))).collect();
    let answer =
        if query.columns.is_empty() { "The answer.".into() } else { format!("Rows of {}.", query.columns.join(", ")) };
    let error = |description: &str| json!({ "description": description, "content": { "text/plain": { "schema": { "type": "string" } } } });
    Ok(json!({
        "operationId": query.name,
        "summary": query.summary,
        "description": query.description.as_ref().unwrap_or(&query.summary),
        "tags": query.tags,
        "parameters": parameters,
        "responses": {
            "200": { "description": answer, "content": content },
            "400": error("A parameter is missing or wrong; the text names it."),
            "default": error("The query failed or met a limit; the text says why."),
        },
    }))
}

fn schema(parameter: &Parameter, choices: Option<Vec<String>>) -> Value {
    let kind = match parameter.kind {
        ValueKind::Integer => "integer",
        ValueKind::Number => "number",
        _ => "string",
    };
    let value = |text: &String| if kind == "string" { Some(json!(text)) } else { text.parse().ok().map(Value::Number) };
    let mut schema = json!({ "type": kind });
    if let Some(choices) = choices {
        schema["enum"] = choices.iter().filter_map(value).collect();
    }
    if let [default] = &parameter.defaults().iter().filter_map(value).collect::<Vec<_>>()[..] {
        schema["default"] = default.clone();
    }
    schema
}

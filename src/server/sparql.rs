//! The SPARQL 1.1 Protocol.

use super::api::as_file;
use super::request::{FORM, Incoming, Refusal, bad_request, header, utf8};
use super::{State, pages};
use crate::query::Dataset;
use crate::query::saved::Form;
use crate::worker::{Csv, Job, Text};
use axum::http::{Method, StatusCode, header};
use axum::response::Response;

pub async fn endpoint(server: State, request: Incoming) -> Result<Response, Refusal> {
    let (mut queries, mut updates) = (request.values("query"), request.values("update"));
    let is_post = request.parts.method == Method::POST;
    match request.media_type().as_deref().filter(|_| is_post) {
        Some("application/sparql-query") => queries.push(body_text(&request)?),
        Some("application/sparql-update") => updates.push(body_text(&request)?),
        Some(FORM) => {}
        None if !is_post => {}
        _ => {
            return Err(unsupported(&format!(
                "a POST's Content-Type has to be application/sparql-query, application/sparql-update or {FORM}"
            )));
        }
    }
    let dataset = |default, named| Dataset { default: request.values(default), named: request.values(named) };
    let base = Some(request.public_address());
    let job = match (queries.pop(), updates.pop()) {
        _ if queries.len() + updates.len() > 0 => {
            return Err(bad_request("a request may hold only one query or update"));
        }
        (Some(_), Some(_)) => return Err(bad_request("a request may hold a query or an update, not both")),
        (Some(text), None) => Job::Query {
            text: Text::Plain { text, dataset: dataset("default-graph-uri", "named-graph-uri"), base },
            wish: request.wish(),
            csv: Csv::Standard,
        },
        (None, Some(text)) if is_post => {
            server.may_write(&request)?;
            Job::Update { text, using: dataset("using-graph-uri", "using-named-graph-uri"), base }
        }
        (None, Some(_)) => return Err(bad_request("an update has to be sent by POST")),
        (None, None) if is_post => return Err(bad_request("the form has no `query` and no `update`")),
        (None, None) if request.wish().prefers_html(Form::Graph) => {
            return server.show(pages::page("editor.html", None, &request)).await;
        }
        (None, None) => Job::ServiceDescription {
            root: request.public_root(),
            writable: server.config.write_token.is_some(),
            wish: request.wish(),
        },
    };
    let (response, head) = server.dispatch_with_head(job).await?;
    Ok(match request.values("filename").pop().filter(|_| !head.extension.is_empty()) {
        Some(name) => as_file(response, &name, &head.extension),
        None => response,
    })
}

fn unsupported(message: &str) -> Refusal {
    Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, message.into())
}

fn body_text(request: &Incoming) -> Result<String, Refusal> {
    let content_type = header(&request.parts.headers, header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let charset = content_type.split(';').find_map(|parameter| parameter.trim().strip_prefix("charset="));
    if charset.is_some_and(|charset| !["utf-8", "utf8", "us-ascii"].contains(&charset.trim_matches('"'))) {
        return Err(unsupported("SPARQL has to be sent in UTF-8"));
    }
    utf8(request.body.clone())
}

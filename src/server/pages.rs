//! The site's routes and files.

use super::State;
use super::request::{Incoming, Refusal, header};
use crate::site::{self, PageRequest};
use crate::worker::Job;
use axum::extract::Path;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use xxhash_rust::xxh3::xxh3_64;

pub fn page(template: &str, subject: Option<String>, request: &Incoming) -> Job {
    let depth = request.parts.uri.path().matches('/').count().saturating_sub(1);
    Job::Page(PageRequest {
        template: template.into(),
        root: if depth == 0 { "./".into() } else { "../".repeat(depth) },
        subject,
        arguments: request.arguments.clone(),
        submitted: request.parts.method == Method::POST,
    })
}

/// A page whose template has its route's name.
pub async fn plain(server: State, request: Incoming) -> Result<Response, Refusal> {
    let name = Some(&request.parts.uri.path()[1..]).filter(|name| !name.is_empty()).unwrap_or("index");
    server.dispatch(page(&format!("{name}.html"), None, &request)).await
}

pub async fn form(server: State, Path(name): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    server.dispatch(page("form.html", Some(name), &request)).await
}

pub async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Result<Response, Refusal> {
    let bytes = Some(&name).filter(|name| !name.contains(['/', '\\'])).and_then(|name| site::asset(name));
    let bytes = bytes.ok_or_else(|| Refusal(StatusCode::NOT_FOUND, "there is no such file".into()))?;
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    // Weak, since the same tag stands for the compressed bytes too.
    let tag = format!("W/\"{:x}\"", xxh3_64(&bytes));
    let caching = [(header::ETAG, tag.as_str()), (header::CACHE_CONTROL, "no-cache")];
    Ok(if header(&headers, header::IF_NONE_MATCH) == Some(&tag) {
        (StatusCode::NOT_MODIFIED, caching).into_response()
    } else {
        (caching, [(header::CONTENT_TYPE, content_type)], bytes).into_response()
    })
}

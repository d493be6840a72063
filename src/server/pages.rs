//! The site's routes and files.

use super::Server;
use super::State;
use super::request::{Incoming, Refusal, header};
use crate::site::{self, PageRequest};
use crate::worker::Job;
use axum::extract::Path;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

pub const FORM_PAGE: &str = "form.html";
pub const FAILURE_PAGE: &str = "failed.html";
const SELECTION_PAGE: &str = "selection.html";

pub fn page(template: &str, subject: Option<String>, request: &Incoming) -> PageRequest {
    let depth = request.parts.uri.path().matches('/').count().saturating_sub(1);
    PageRequest {
        template: template.into(),
        root: if depth == 0 { "./".into() } else { "../".repeat(depth) },
        public_root: request.public_root(),
        subject,
        arguments: request.arguments.clone(),
        submitted: request.parts.method == Method::POST,
        failure: None,
    }
}

impl Server {
    pub(super) async fn show(self: &Arc<Self>, page: PageRequest) -> Result<Response, Refusal> {
        match self.dispatch(Job::Page(page.clone())).await {
            Err(refusal) if page.template.ends_with(".html") => self.show_failure(page, refusal).await,
            outcome => outcome,
        }
    }

    /// A failure within a page, which keeps its form if it has one. Such a page runs no saved query.
    pub(super) async fn show_failure(
        self: &Arc<Self>,
        mut page: PageRequest,
        refusal: Refusal,
    ) -> Result<Response, Refusal> {
        // A second job would only lengthen the queue.
        if refusal.0 == StatusCode::SERVICE_UNAVAILABLE {
            return Err(refusal);
        }
        if ![FORM_PAGE, SELECTION_PAGE].contains(&page.template.as_str()) {
            page.template = FAILURE_PAGE.into();
        }
        page.failure = Some(refusal.1.clone());
        let Ok(mut response) = self.dispatch(Job::Page(page)).await else { return Err(refusal) };
        *response.status_mut() = refusal.0;
        Ok(response)
    }
}

/// A page whose template has its route's name.
pub async fn plain(server: State, request: Incoming) -> Result<Response, Refusal> {
    let template = match &request.parts.uri.path()[1..] {
        "" => "index.html".into(),
        file if file.contains('.') => file.into(),
        name => format!("{name}.html"),
    };
    server.show(page(&template, None, &request)).await
}

pub async fn form(server: State, Path(name): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    server.show(page(FORM_PAGE, Some(name), &request)).await
}

pub async fn selection(server: State, Path(view): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    server.show(page(SELECTION_PAGE, Some(view), &request)).await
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

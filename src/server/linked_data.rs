//! Things at their addresses: a page for a browser, RDF for everyone else.

use super::request::{Incoming, Refusal, bad_request};
use super::{State, pages};
use crate::model::iri::escape_path;
use crate::query::saved::Form;
use crate::worker::Job;
use axum::extract::Path;
use axum::http::{Method, StatusCode, Uri};
use axum::response::Response;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use std::sync::LazyLock;

async fn describe(server: &State, identifier: String, request: &Incoming) -> Result<Response, Refusal> {
    let wish = request.wish();
    if wish.prefers_html(Form::Graph) {
        return server.show(pages::page("resource.html", Some(identifier), request)).await;
    }
    server.dispatch(Job::Resource { identifier, wish }).await
}

pub async fn resource(server: State, request: Incoming) -> Result<Response, Refusal> {
    let identifier = request.values("iri").pop().ok_or_else(|| bad_request("name the thing with ?iri="))?;
    describe(&server, identifier, &request).await
}

pub async fn doi(server: State, Path(doi): Path<String>, request: Incoming) -> Result<Response, Refusal> {
    describe(&server, doi, &request).await
}

pub async fn minted(server: State, request: Incoming) -> Result<Response, Refusal> {
    describe(&server, minted_iri(&server.base, &request.parts.uri.path()["/id/".len()..]), &request).await
}

/// A client escapes every character beyond ASCII, while our IRIs hold most of them as they are.
fn minted_iri(base: &str, path: &str) -> String {
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?i)(%[89a-f][0-9a-f])+|%[0-7][0-9a-f]").expect("a valid pattern"));
    let respell = |escapes: &Captures<'_>| match &*percent_decode_str(&escapes[0]).decode_utf8_lossy() {
        "/" => "%2F".to_owned(),
        text => escape_path(text),
    };
    format!("{base}{}", ESCAPES.replace_all(path, respell))
}

/// No route has this path, but the base IRI's may be another than `/id/`.
pub async fn elsewhere(server: State, request: Incoming) -> Result<Response, Refusal> {
    let base_path = server.base.parse::<Uri>().map(|base| base.path().to_owned()).unwrap_or_default();
    let is_read = [Method::GET, Method::HEAD].contains(&request.parts.method);
    match request.parts.uri.path().strip_prefix(&base_path).filter(|_| is_read && !base_path.is_empty()) {
        Some(path) => describe(&server, minted_iri(&server.base, path), &request).await,
        None if request.wish().prefers_html(Form::Graph) => {
            server.show(pages::page("missing.html", None, &request)).await
        }
        None => Err(Refusal(StatusCode::NOT_FOUND, "there is no such route; queries go to /sparql".into())),
    }
}

pub async fn ontology(server: State, request: Incoming) -> Result<Response, Refusal> {
    let wish = request.wish();
    if wish.prefers_html(Form::Graph) {
        return server.show(pages::page("ontology.html", None, &request)).await;
    }
    server.dispatch(Job::Ontology { wish }).await
}

pub async fn void(server: State, request: Incoming) -> Result<Response, Refusal> {
    let wish = request.wish();
    if wish.prefers_html(Form::Graph) {
        return server.show(pages::page("dataset.html", None, &request)).await;
    }
    server.dispatch(Job::Void { root: request.public_root(), wish }).await
}

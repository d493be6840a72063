//! The Graph Store Protocol: `/store?default`, `/store?graph=IRI`, and `/store/NAME` as a graph's own IRI.

use super::State;
use super::request::{Incoming, Refusal, bad_request};
use crate::query::{GraphWrite, WriteMethod};
use crate::worker::Job;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use oxigraph::io::RdfFormat;
use oxigraph::model::BlankNode;

pub async fn endpoint(server: State, request: Incoming) -> Result<Response, Refusal> {
    let method = match request.parts.method {
        Method::GET | Method::HEAD => None,
        Method::PUT => Some(WriteMethod::Replace),
        Method::POST => Some(WriteMethod::Merge),
        Method::DELETE => Some(WriteMethod::Delete),
        _ => {
            return Err(Refusal(
                StatusCode::METHOD_NOT_ALLOWED,
                "a graph takes GET, HEAD, PUT, POST and DELETE".into(),
            ));
        }
    };
    if method.is_some() {
        server.may_write(&request)?;
    }
    let (is_direct, is_default) = (request.parts.uri.path() != "/store", !request.values("default").is_empty());
    let graph = match (&request.values("graph")[..], is_default, is_direct) {
        ([], true, false) => None,
        ([iri], false, false) => Some(iri.clone()),
        ([], false, true) => Some(request.public_address()),
        ([], false, false) if method == Some(WriteMethod::Merge) => {
            Some(format!("{}/{}", request.public_address(), BlankNode::default().as_str()))
        }
        _ => return Err(bad_request("name one graph, by ?default or ?graph=IRI")),
    };
    let Some(method) = method else { return server.dispatch(Job::ReadGraph { graph, wish: request.wish() }).await };
    let documents = if method == WriteMethod::Delete { Vec::new() } else { documents(request).await? };
    let mut response = server.dispatch(Job::WriteGraph(GraphWrite { method, graph: graph.clone(), documents })).await?;
    if let Some(location) =
        graph.and_then(|iri| HeaderValue::from_str(&iri).ok()).filter(|_| response.status() == StatusCode::CREATED)
    {
        response.headers_mut().insert(header::LOCATION, location);
    }
    Ok(response)
}

async fn documents(request: Incoming) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
    let checked = |format: Option<RdfFormat>| {
        let message = "Content-Type has to name an RDF format, such as text/turtle";
        format
            .map(|format| format.media_type().to_owned())
            .ok_or_else(|| Refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, message.into()))
    };
    match request.media_type().as_deref() {
        Some("multipart/form-data") => {
            let parts = Multipart::from_request(Request::from_parts(request.parts, request.body.into()), &()).await;
            let (mut parts, mut documents) = (parts.map_err(|error| bad_request(error.body_text()))?, Vec::new());
            while let Some(part) = parts.next_field().await.map_err(|error| bad_request(error.body_text()))? {
                let by_name = || RdfFormat::from_extension(part.file_name()?.rsplit('.').next()?);
                let media_type = checked(part.content_type().and_then(RdfFormat::from_media_type).or_else(by_name))?;
                documents
                    .push((media_type, part.bytes().await.map_err(|error| bad_request(error.body_text()))?.into()));
            }
            Ok(documents)
        }
        None if request.body.is_empty() => Ok(Vec::new()),
        // The protocol takes a body without a type for RDF/XML.
        other => {
            Ok(vec![(checked(other.map_or(Some(RdfFormat::RdfXml), RdfFormat::from_media_type))?, request.body.into())])
        }
    }
}

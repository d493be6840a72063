//! A request, read whole and within its limits.

use super::Server;
use super::budget::Reservation;
use crate::export::Wish;
use crate::query::saved::{Arguments, Form};
use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use percent_encoding::percent_decode;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::timeout;

pub const FORM: &str = "application/x-www-form-urlencoded";
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// Why a request is not taken.
pub struct Refusal(pub StatusCode, pub String);

pub fn bad_request(message: impl Into<String>) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, message.into())
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let extra = match self.0 {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            StatusCode::METHOD_NOT_ALLOWED => Some([(header::ALLOW, "GET, HEAD, PUT, POST, DELETE")]),
            _ => None,
        };
        (self.0, extra, self.1 + "\n").into_response()
    }
}

pub struct Incoming {
    pub parts: Parts,
    /// Those of the URL, then those of a form.
    pub arguments: Arguments,
    pub body: Bytes,
    _reservation: Reservation,
}

pub fn header(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn utf8(bytes: impl Into<Vec<u8>>) -> Result<String, Refusal> {
    String::from_utf8(bytes.into()).map_err(|_| bad_request("the request is not UTF-8"))
}

/// The usual decoders turn bytes that are not UTF-8 into U+FFFD in silence.
fn pairs(form: &[u8]) -> Result<Arguments, Refusal> {
    utf8(percent_decode(form).collect::<Vec<_>>())?;
    Ok(form_urlencoded::parse(form).into_owned().filter(|(name, _)| !is_tracker(name)).collect())
}

/// What mail programs and social sites add to the links that pass through them.
fn is_tracker(name: &str) -> bool {
    name.starts_with("utm_") || ["fbclid", "gclid", "msclkid", "mc_cid", "mc_eid"].contains(&name)
}

async fn read_body(body: Body, server: &Server) -> Result<(Vec<u8>, Reservation), Refusal> {
    let megabytes = server.config.max_request_megabytes;
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    let mut reservation = server.bodies.reservation();
    let refusal = loop {
        let Some(chunk) = chunks.next().await else { return Ok((bytes, reservation)) };
        let chunk = chunk.map_err(|error| bad_request(format!("the request's body broke off: {error}")))?;
        let length = bytes.len() + chunk.len();
        if length > megabytes.saturating_mul(1 << 20) {
            let message = format!("the request is larger than {megabytes} MB; raise --max-request-size");
            break Refusal(StatusCode::PAYLOAD_TOO_LARGE, message);
        }
        if !reservation.grow_to(length) {
            let room = server.bodies.bytes >> 20;
            let message = format!("the server is busy: other requests' bodies fill the {room} MB that it has for them");
            break Refusal(StatusCode::SERVICE_UNAVAILABLE, message);
        }
        bytes.extend_from_slice(&chunk);
    };
    drop((bytes, reservation));
    drain(chunks).await;
    Err(refusal)
}

/// A client that is still sending would not see a refusal, so a little more is read and dropped.
async fn drain(mut chunks: BodyDataStream) {
    let mut length = 0;
    while length < 64 << 20
        && let Ok(Some(Ok(chunk))) = timeout(Duration::from_secs(2), chunks.next()).await
    {
        length += chunk.len();
    }
}

impl FromRequest<Arc<Server>> for Incoming {
    type Rejection = Refusal;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Refusal> {
        let (parts, body) = request.into_parts();
        let late = |_| {
            Refusal(
                StatusCode::REQUEST_TIMEOUT,
                format!("the request's body took more than {} s", BODY_TIMEOUT.as_secs()),
            )
        };
        let (body, _reservation) = timeout(BODY_TIMEOUT, read_body(body, server)).await.map_err(late)??;
        let arguments = pairs(parts.uri.query().unwrap_or_default().as_bytes())?;
        let mut incoming = Self { arguments, parts, body: body.into(), _reservation };
        if incoming.media_type().as_deref() == Some(FORM) {
            incoming.arguments.extend(pairs(&incoming.body)?);
        }
        Ok(incoming)
    }
}

impl Incoming {
    /// The body's, in lower case and without parameters.
    pub fn media_type(&self) -> Option<String> {
        Some(header(&self.parts.headers, header::CONTENT_TYPE)?.split(';').next()?.trim().to_ascii_lowercase())
    }

    pub fn values(&self, name: &str) -> Vec<String> {
        self.arguments.iter().filter(|(known, _)| known == name).map(|(_, value)| value.clone()).collect()
    }

    pub fn wish(&self) -> Wish {
        let accepts: Vec<_> =
            self.parts.headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok()).collect();
        Wish {
            name: self.values("format").into_iter().find(|name| !name.is_empty()),
            accept: Some(accepts.join(",")),
            table_width: None,
            style: self.values("style").into_iter().find(|style| !style.is_empty()),
        }
    }

    /// Whether the answer takes the place of a page that a person is looking at.
    pub fn is_from_browser(&self) -> bool {
        Wish { name: None, ..self.wish() }.prefers_html(Form::Rows)
    }

    /// The server's address as the client knows it, ending in a slash.
    pub fn public_root(&self) -> String {
        let headers = &self.parts.headers;
        let forwarded = |name| header(headers, name)?.split(',').next().map(str::trim);
        let scheme = forwarded("x-forwarded-proto").filter(|&scheme| scheme == "https").unwrap_or("http");
        let host = forwarded("x-forwarded-host").or(header(headers, header::HOST)).unwrap_or("localhost");
        let root =
            format!("{scheme}://{host}/{}", forwarded("x-forwarded-prefix").unwrap_or_default().trim_matches('/'));
        let root = format!("{}/", root.trim_end_matches('/'));
        if oxiri::Iri::parse(root.as_str()).is_ok() { root } else { "http://localhost/".into() }
    }

    /// This request's address, without its query.
    pub fn public_address(&self) -> String {
        self.public_root() + &self.parts.uri.path()[1..]
    }
}

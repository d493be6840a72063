//! Who may read and who may write, and the headers that keep a page to itself.

use super::request::{Incoming, Refusal, header};
use super::{Server, State};
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use std::net::IpAddr;
use subtle::ConstantTimeEq;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
                      form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// For a report or a list of references, which carries its own style so that it can be saved, and has no script.
pub const DOCUMENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";

fn host_of(authority: &str) -> Option<String> {
    Some(authority.parse::<Uri>().ok()?.host()?.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase())
}

pub async fn guard(server: State, request: Request, next: Next) -> Response {
    // A page elsewhere can point its own name at this machine, and would then read a loopback server as its own.
    let is_ours = |host: String| {
        host == "localhost"
            || host.ends_with(".localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
            || Some(host) == host_of(&server.base)
    };
    let host = request.headers().get(header::HOST).map(|host| String::from_utf8_lossy(host.as_bytes()).into_owned());
    let mut response = match host.filter(|host| server.is_loopback && !host_of(host).is_some_and(is_ours)) {
        Some(host) => Refusal(StatusCode::FORBIDDEN, format!("this server does not answer to the name {host:?}: only to loopback names and the host of its --base-iri")).into_response(),
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(POLICY));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

impl Server {
    /// Whether the request is from no page, from one of ours, or from an origin that `--cors` names.
    fn knows_origin(&self, request: &Incoming) -> bool {
        let Some(origin) = request.parts.headers.get(header::ORIGIN) else { return true };
        let origin = String::from_utf8_lossy(origin.as_bytes());
        request.public_root().starts_with(&format!("{origin}/"))
            || self.config.cors.iter().any(|allowed| *allowed == origin)
    }

    /// The pages that may read `/sparql`. The protocol wants the others refused, not only kept from the answer.
    pub(super) fn may_call_tools(&self, request: &Incoming) -> Result<(), Refusal> {
        if self.knows_origin(request) || self.config.cors.iter().any(|allowed| allowed == "*") {
            return Ok(());
        }
        Err(Refusal(
            StatusCode::FORBIDDEN,
            "a page of another origin may not call tools; name that origin with --cors".into(),
        ))
    }

    pub(super) fn may_write(&self, request: &Incoming) -> Result<(), Refusal> {
        let headers = &request.parts.headers;
        let forbidden = |message: &str| Refusal(StatusCode::FORBIDDEN, message.into());
        let token = self.config.write_token.as_ref().ok_or_else(|| {
            forbidden("this server is read-only; start it with OFFPRINT_WRITE_TOKEN set to allow writes")
        })?;
        if !self.knows_origin(request) {
            return Err(forbidden("a page of another origin may not write; name that origin with --cors"));
        }
        let sent = header(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        if sent.is_some_and(|(scheme, sent)| {
            scheme.eq_ignore_ascii_case("bearer") && sent.trim().as_bytes().ct_eq(token.as_bytes()).into()
        }) {
            return Ok(());
        }
        Err(Refusal(
            StatusCode::UNAUTHORIZED,
            "a write needs the header `Authorization: Bearer` with the server's OFFPRINT_WRITE_TOKEN".into(),
        ))
    }
}

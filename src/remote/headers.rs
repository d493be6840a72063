//! The headers of a reply that both clients act on.

use std::time::{Duration, SystemTime};
use ureq::http::HeaderMap;

pub fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

/// Where a redirect from `url` leads.
pub fn location(url: &str, headers: &HeaderMap) -> Option<String> {
    Some(oxiri::Iri::parse(url).ok()?.resolve(header(headers, "location")?).ok()?.into_inner())
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = header(headers, "retry-after")?.trim();
    let until = || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    value.parse().ok().map(Duration::from_secs).or_else(until)
}

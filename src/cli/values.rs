//! Reading the values of flags.

use crate::export::AnswerFormat;
use crate::query::saved::Form;
use encoding_rs::Encoding;
use oxigraph::io::RdfFormat;
use oxigraph::model::NamedNode;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone)]
pub struct ApiBase {
    pub source: String,
    pub base: String,
}

pub fn rdf_format(name: &str) -> Result<RdfFormat, String> {
    match AnswerFormat::named(name, Form::Graph) {
        Some(AnswerFormat::Rdf(format)) => Ok(format),
        _ => Err(format!(
            "expected one of {}",
            AnswerFormat::all(Form::Graph).map(|(name, _)| name).collect::<Vec<_>>().join(", ")
        )),
    }
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    known(label)
        .or_else(|| known(&label.replace(['-', '_'], "")))
        .ok_or("expected a label such as windows-1252, iso-8859-2, shift_jis or utf-16le")
}

pub fn base_iri(text: &str) -> Result<String, String> {
    NamedNode::new(text).map_err(|error| format!("not an IRI: {error}"))?;
    if text.contains(['#', '?']) {
        return Err("a base with # or ? would give IRIs that no server can answer".into());
    }
    Ok(if text.ends_with(['/', ':']) { text.into() } else { format!("{text}/") })
}

pub fn api_base(text: &str) -> Result<ApiBase, String> {
    const SOURCES: [&str; 5] = ["crossref", "openalex", "datacite", "ror", "retractions"];
    let named = text.split_once('=').filter(|(source, _)| SOURCES.contains(&source.to_ascii_lowercase().as_str()));
    let (source, base) =
        named.ok_or_else(|| format!("expected one of {}, then = and an address", SOURCES.join(", ")))?;
    if !(base.starts_with("http://") || base.starts_with("https://"))
        || base.contains(['?', '#'])
        || NamedNode::new(base).is_err()
    {
        return Err("expected an http or https address without a query".into());
    }
    Ok(ApiBase { source: source.into(), base: base.trim_end_matches('/').into() })
}

pub fn folder(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("no such folder")
}

pub fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.trim_end_matches('/');
    let is_origin = origin.split_once("://").is_some_and(|(_, host)| !host.contains('/')) && origin.is_ascii();
    if origin == "*" || is_origin {
        Ok(origin.to_ascii_lowercase())
    } else {
        Err("expected '*', or a scheme and host such as https://example.org")
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds < 1e9);
    seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or("expected a number of seconds")
}

pub fn parameter(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}

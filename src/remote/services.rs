//! Which endpoints may be asked, and where their requests go.

use oxigraph::model::NamedNode;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::str::FromStr;

pub const DBLP_ENDPOINT: &str = "https://sparql.dblp.org/sparql";

/// An IRI that queries may call, and where its requests go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Service {
    iri: String,
    target: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    Url(String),
    /// A named graph of the store.
    Graph(String),
}

impl FromStr for Service {
    type Err = String;

    /// `IRI`, `IRI=URL` or `IRI=graph:GRAPH`.
    fn from_str(text: &str) -> Result<Self, String> {
        let joint = ["=http://", "=https://", "=graph:"].iter().filter_map(|joint| text.find(joint)).min();
        let (iri, target) = joint.map_or((text, text), |at| (&text[..at], &text[at + 1..]));
        let checked = |iri: &str| {
            NamedNode::new(iri).map(NamedNode::into_string).map_err(|error| format!("{iri:?} is not an IRI: {error}"))
        };
        let target = match target.strip_prefix("graph:") {
            Some(graph) => Target::Graph(checked(graph)?),
            None if target.starts_with("http://") || target.starts_with("https://") => Target::Url(checked(target)?),
            None => return Err("expected an http or https IRI, IRI=URL or IRI=graph:GRAPH".into()),
        };
        Ok(Self { iri: checked(iri)?, target })
    }
}

/// Whom the client may call, and within which bounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    pub services: Vec<Service>,
    pub max_reply_megabytes: u64,
    /// A folder through which the processes of one server take turns.
    pub turnstile: Option<PathBuf>,
}

impl Default for Policy {
    fn default() -> Self {
        Self { services: Vec::new(), max_reply_megabytes: 128, turnstile: None }
    }
}

impl Policy {
    /// `None` if it is not allowed. Of two entries for one IRI, the later counts.
    pub fn target(&self, iri: &str) -> Option<Target> {
        let listed = self.services.iter().rev().find(|service| service.iri == iri);
        listed.map(|service| service.target.clone()).or_else(|| (iri == DBLP_ENDPOINT).then(|| Target::Url(iri.into())))
    }

    /// Where a redirect to `url` goes, if it is allowed.
    pub(super) fn redirect(&self, url: &str) -> Option<String> {
        match self.target(url) {
            Some(Target::Url(target)) => Some(target),
            Some(Target::Graph(_)) => None,
            None => self.services.iter().any(|service| service.target == Target::Url(url.into())).then(|| url.into()),
        }
    }
}

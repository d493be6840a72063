//! The choices that shape a graph.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

pub const DEFAULT_BASE: &str = "http://localhost:7878/id/";

/// The choices that shape a graph, which its store remembers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Where minted IRIs lie.
    pub base: String,
    pub omit: BTreeSet<Part>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { base: DEFAULT_BASE.into(), omit: BTreeSet::new() }
    }
}

/// What a store that has to be small can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Legacy,
    Scores,
    Abstracts,
    ReferenceText,
}

impl Part {
    pub const NAMES: [(&str, Self); 4] = [
        ("legacy", Self::Legacy),
        ("scores", Self::Scores),
        ("abstracts", Self::Abstracts),
        ("reference-text", Self::ReferenceText),
    ];
}

//! Why a request got no answer, in a form that crosses from a worker to whoever asked.

use crate::store::StoreError;
use serde::{Deserialize, Serialize};
use spareval::QueryEvaluationError;
use std::io;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// The request is wrong.
    Invalid,
    /// A parameter of a saved query, or the wish for a format, is wrong.
    Usage,
    NotFound,
    NotAllowed,
    NotAcceptable,
    /// Another endpoint failed.
    Remote,
    Timeout,
    /// It needs more memory or stack than it may have.
    TooHeavy,
    Busy,
    DiskFull,
    Internal,
}

impl Cause {
    pub fn because(self, message: impl ToString) -> Failure {
        Failure { cause: self, message: message.to_string() }
    }

    pub fn http_status(self) -> u16 {
        match self {
            Self::Invalid | Self::Usage => 400,
            Self::NotAllowed => 403,
            Self::NotFound => 404,
            Self::NotAcceptable => 406,
            Self::TooHeavy => 422,
            Self::Internal => 500,
            Self::Remote => 502,
            Self::Busy => 503,
            Self::Timeout => 504,
            Self::DiskFull => 507,
        }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        // RocksDB's errors reach us as text.
        let is_full =
            ["No space left", "quota exceeded", "File too large"].iter().any(|sign| error.to_string().contains(sign));
        (if is_full { Cause::DiskFull } else { Cause::Internal }).because(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        StoreError::from(error).into()
    }
}

impl From<oxigraph::store::StorageError> for Failure {
    fn from(error: oxigraph::store::StorageError) -> Self {
        StoreError::from(error).into()
    }
}

impl From<QueryEvaluationError> for Failure {
    fn from(error: QueryEvaluationError) -> Self {
        match &error {
            QueryEvaluationError::Dataset(own) if let Some(failure) = own.downcast_ref::<Self>() => failure.cause,
            QueryEvaluationError::UnsupportedCustomFunction(_)
            | QueryEvaluationError::UnsupportedCustomFunctionArity { .. } => Cause::Invalid,
            _ => Cause::Internal,
        }
        .because(error)
    }
}

/// `; did you mean X?` for the known word nearest to a mistyped one, or nothing.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored =
        known.into_iter().map(|word| (strsim::jaro_winkler(&typed.to_lowercase(), &word.to_lowercase()), word));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or_else(String::new, |(_, word)| format!("; did you mean {word}?"))
}

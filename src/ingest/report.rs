//! The lines of the machine-readable report.

use crate::input::Position;
use crate::source::Warning;
use serde_json::{Value, json};

pub fn reject_entry(position: &Position, cause: &str) -> Value {
    json!({ "level": "reject", "file": position.file, "line": position.line, "message": cause })
}

pub fn warning_entry(position: &Position, record: Option<&str>, warning: &Warning) -> Value {
    json!({ "level": "warning", "file": position.file, "line": position.line, "kind": warning.kind.name(), "record": record, "message": warning.detail })
}

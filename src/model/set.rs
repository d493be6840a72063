//! A named set of works, people, organisations or venues, as the user gave it.

use super::{Id, Years};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedSet {
    pub name: String,
    /// Sorted, and each once.
    pub members: Vec<SetMember>,
    /// The rows that gave no member, as they were written, so that a report can name them.
    pub left_out: Vec<String>,
}

/// Someone who came back is a member twice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SetMember {
    /// As it was given, not what it stood for then: a join that is undone leaves the member as it was.
    pub id: Id,
    /// Whether an organisation stands for the works that it funded, and not for those of its people.
    pub is_funder: bool,
    /// The years whose works count.
    pub stay: Years,
}

impl NamedSet {
    pub fn checked_name(text: &str) -> Result<String, &'static str> {
        let name = super::text::tidy(text);
        if name.contains(char::is_alphanumeric) && name.chars().count() <= 100 {
            Ok(name)
        } else {
            Err("a set's name has a letter or a digit, and at most 100 characters")
        }
    }

    pub fn new(name: &str, mut members: Vec<SetMember>) -> Self {
        members.sort_unstable();
        members.dedup();
        Self { name: name.into(), members, left_out: Vec::new() }
    }
}

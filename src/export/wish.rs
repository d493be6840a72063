//! Choosing an answer's format, by its name or by `Accept`.

use super::format::{AnswerFormat, formats_of};
use crate::failure::{Cause, Failure, suggestion};
use crate::query::saved::Form;
use serde::{Deserialize, Serialize};

/// What the caller said about the format, which can be settled only once the query's form is known.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Wish {
    /// Wins over `accept`.
    pub name: Option<String>,
    pub accept: Option<String>,
    pub table_width: Option<u16>,
    /// For references: a CSL style's name, or its XML.
    pub style: Option<String>,
}

impl Wish {
    pub fn named(name: &str) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub fn choose(&self, form: Form) -> Result<AnswerFormat, Failure> {
        let format = if let Some(name) = &self.name {
            let names = || AnswerFormat::all(form).map(|(name, _)| name);
            let all = names().collect::<Vec<_>>().join(", ");
            AnswerFormat::named(name, form).ok_or_else(|| {
                Cause::Usage
                    .because(format!("this answer has no format {name:?}, only {all}{}", suggestion(name, names())))
            })?
        } else {
            let types =
                || AnswerFormat::all(form).map(|(_, format)| format.media_type()).collect::<Vec<_>>().join(", ");
            self.best(form).map(|(format, _)| format).ok_or_else(|| {
                Cause::NotAcceptable.because(format!("Accept allows none of this answer's types: {}", types()))
            })?
        };
        Ok(match format {
            AnswerFormat::Table { .. } => AnswerFormat::Table { width: self.table_width },
            AnswerFormat::References { .. } if self.liking_of_html().is_some() => {
                AnswerFormat::References { is_html: true }
            }
            other => other,
        })
    }

    /// Whether a page is asked for by name, and liked at least as well as any data.
    pub fn prefers_html(&self, form: Form) -> bool {
        if let Some(name) = &self.name {
            return name == "html";
        }
        self.liking_of_html().is_some_and(|html| self.best(form).is_none_or(|(_, data)| html >= data))
    }

    /// `None` unless `accept` spells it out, and allows it.
    fn liking_of_html(&self) -> Option<Liking> {
        self.liking("text/html").filter(|html| html.is_exact() && html.quality > 0)
    }

    /// Of formats that are liked alike, the first.
    fn best(&self, form: Form) -> Option<(AnswerFormat, Liking)> {
        let mut best: Option<(AnswerFormat, Liking)> = None;
        for &(format, _, types) in formats_of(form) {
            // Whoever accepts text or HTML has not asked for references by that.
            if matches!(format, AnswerFormat::References { .. }) {
                continue;
            }
            let Some(liking) = self.liking_of_format(types) else { continue };
            if liking.quality > 0 && best.is_none_or(|(_, so_far)| liking > so_far) {
                best = Some((format, liking));
            }
        }
        best
    }

    /// Another of a format's types counts only when it is spelt out, and its own, the first, is not.
    fn liking_of_format(&self, types: &[&str]) -> Option<Liking> {
        let own = self.liking(types[0]);
        if own.is_some_and(Liking::is_exact) {
            return own;
        }
        let others = types[1..].iter().filter_map(|other| self.liking(other));
        others.filter(|liking| liking.is_exact()).max().or(own)
    }

    /// That of the range which names the type most exactly.
    fn liking(&self, media_type: &str) -> Option<Liking> {
        let accept =
            self.accept.as_deref().filter(|accept| !accept.trim().is_empty()).unwrap_or("*/*").to_ascii_lowercase();
        let matching = accept.split(',').filter_map(|range| Liking::of(range, media_type));
        matching.max_by_key(|liking| (liking.exactness, liking.quality))
    }
}

/// Ordered by quality first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Liking {
    /// In thousandths.
    quality: u16,
    exactness: Exactness,
}

/// How a range of `Accept` names a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exactness {
    AnyType,
    AnySubtype,
    Exact,
}

impl Liking {
    /// Read leniently, since Java's clients send `*; q=.2`, which parsers of the standard refuse.
    fn of(range: &str, media_type: &str) -> Option<Self> {
        let mut parts = range.split(';').map(str::trim);
        let wanted = parts.next()?;
        let exactness = if wanted == "*" || wanted == "*/*" {
            Exactness::AnyType
        } else if wanted == media_type {
            Exactness::Exact
        } else if wanted.strip_suffix("/*").is_some_and(|kind| media_type.split('/').next() == Some(kind)) {
            Exactness::AnySubtype
        } else {
            return None;
        };
        let quality = parts.find_map(|parameter| parameter.strip_prefix("q=")?.parse::<f32>().ok()).unwrap_or(1.0);
        Some(Self { quality: (quality.clamp(0.0, 1.0) * 1000.0) as u16, exactness })
    }

    fn is_exact(self) -> bool {
        self.exactness == Exactness::Exact
    }
}

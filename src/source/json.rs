//! Reading JSON leniently: a value of the wrong type costs that field and a warning.

use super::warning::{WarningKind, Warnings};
use super::{dates, values};
use crate::model::iri::web_address;
use crate::model::text::plain;
use crate::model::{Contributor, Date, Id, Source};
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Json<'a> {
    value: &'a Value,
    name: &'a str,
    pub warnings: &'a Warnings,
}

impl<'a> Json<'a> {
    pub fn root(value: &'a Value, warnings: &'a Warnings) -> Self {
        Self { value, name: "", warnings }
    }

    /// A member, which is null when absent.
    pub fn get(self, key: &str) -> Self {
        match self.value.as_object().and_then(|object| object.get_key_value(key)) {
            Some((name, value)) => Self { value, name, ..self },
            None => Self { value: &Value::Null, ..self },
        }
    }

    pub fn has(self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    /// `keys` are parted by spaces.
    pub fn has_any(self, keys: &str) -> bool {
        keys.split(' ').any(|key| self.has(key))
    }

    /// The first of [`Json::items`], or null.
    pub fn first(self) -> Self {
        self.items().next().unwrap_or(Self { value: &Value::Null, ..self })
    }

    pub fn is_absent(self) -> bool {
        self.value.is_null() || self.str().is_some_and(|text| text.trim().is_empty())
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_absent() { other } else { self }
    }

    /// The elements of an array; a lone value counts as one.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let values = match self.value {
            Value::Array(values) => values.as_slice(),
            Value::Null => &[],
            value => std::slice::from_ref(value),
        };
        values.iter().map(move |value| Self { value, ..self })
    }

    /// Those of [`Json::items`] that are objects.
    pub fn objects(self) -> impl Iterator<Item = Self> {
        self.items().filter_map(|item| if item.value.is_object() { Some(item) } else { item.bad("an object") })
    }

    pub fn members(self) -> impl Iterator<Item = (&'a str, Self)> {
        let members = self.value.as_object().into_iter().flatten();
        members.map(move |(name, value)| (name.as_str(), Self { value, name, ..self }))
    }

    pub fn str(self) -> Option<&'a str> {
        self.value.as_str()
    }

    /// Plain text that is not empty; of a list, the first such.
    pub fn text(self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(plain(text)).filter(|text| !text.is_empty()),
            Value::Number(number) => Some(number.to_string()),
            Value::Array(_) => self.texts().next(),
            _ => self.bad("text"),
        }
    }

    pub fn texts(self) -> impl Iterator<Item = String> {
        self.items().filter_map(Self::text)
    }

    /// A whole number, also as text with or without separators of thousands.
    pub fn integer(self) -> Option<i64> {
        let whole = self.value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64);
        whole.or_else(|| values::whole_number(self.str()?)).or_else(|| self.bad("a whole number"))
    }

    pub fn count(self) -> Option<u32> {
        u32::try_from(self.integer()?).ok().or_else(|| self.bad("a count"))
    }

    /// A number, also as text with a decimal comma.
    pub fn number(self) -> Option<f64> {
        let number = self.value.as_f64().or_else(|| self.str()?.trim().replace(',', ".").parse().ok());
        number.filter(|number| number.is_finite()).or_else(|| self.bad("a number"))
    }

    pub fn boolean(self) -> Option<bool> {
        let spelt = || match self.value.to_string().trim_matches(['"', ' ']).to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => self.bad("true or false"),
        };
        self.value.as_bool().or_else(spelt)
    }

    pub fn year(self) -> Option<Date> {
        Date::new(self.integer()?, None, None).or_else(|| self.bad("a year"))
    }

    /// A date, or a time in UTC, spelt so that later ones sort later.
    pub fn timestamp(self) -> Option<String> {
        self.str().and_then(dates::timestamp).or_else(|| self.bad("a date and time in ISO 8601"))
    }

    pub fn address(self) -> Option<String> {
        self.str().and_then(web_address).or_else(|| self.bad("a web address"))
    }

    pub fn id(self, parse: impl Fn(&str) -> Option<Id>) -> Option<Id> {
        self.str()
            .and_then(parse)
            .filter(Id::is_sound)
            .or_else(|| self.warn(WarningKind::BadIdentifier, "a valid identifier"))
    }

    /// A contributor of that name, or else a warning.
    pub fn contributor(self, source: Source, name: Option<String>) -> Option<Contributor> {
        self.named(name.and_then(|name| Contributor::named(source, name)))
    }

    /// Warns if there is none.
    pub fn named(self, contributor: Option<Contributor>) -> Option<Contributor> {
        if contributor.is_none() {
            self.warnings.push(WarningKind::NamelessAuthor, format!("an entry of \"{}\" has no name", self.name));
        }
        contributor
    }

    /// Warns that the value, unless absent, is not what was `expected`.
    pub fn bad<T>(self, expected: &str) -> Option<T> {
        self.warn(WarningKind::BadField, expected)
    }

    fn warn<T>(self, kind: WarningKind, expected: &str) -> Option<T> {
        if self.is_absent() { None } else { self.warnings.not(kind, self.name, expected, &self.value.to_string()) }
    }
}

//! DataCite's REST API.

use super::{Capacity, Credentials, Dialect, Leaf, Sighting, escaped};
use crate::fetch::memory::Pass;
use crate::fetch::moment::Moment;
use crate::model::{Id, Scheme, Years};
use crate::remote::{ApiSettings, Metering, Quota, Rate};
use serde::Deserialize;
use serde_json::value::RawValue;
use std::time::Duration;

/// Without these, affiliations and publishers come as names alone.
const WITH_IDENTIFIERS: &str = "affiliation=true&publisher=true";

pub struct DataCite;

#[derive(Deserialize)]
struct DataCiteReply<T> {
    data: T,
    #[serde(default)]
    meta: DataCiteMeta,
    #[serde(default)]
    links: DataCiteLinks,
}

#[derive(Default, Deserialize)]
struct DataCiteMeta {
    #[serde(default)]
    total: u64,
}

#[derive(Default, Deserialize)]
struct DataCiteLinks {
    next: Option<String>,
}

#[derive(Deserialize)]
struct DataCiteWork {
    id: String,
}

impl Dialect for DataCite {
    fn settings(&self, credentials: &Credentials) -> ApiSettings {
        let requests = if credentials.mailto.is_some() { 1000 } else { 500 };
        let rate = Some(Rate { requests, interval: Duration::from_secs(300) });
        ApiSettings::new(
            "https://api.datacite.org",
            Quota { lists: rate, singles: rate, at_once: 1 },
            Metering::Unstated,
        )
        .with_mailto(credentials.mailto.clone(), false)
    }

    /// It states no limit of the request line, so Crossref's is assumed.
    fn capacity(&self) -> Capacity {
        Capacity { dois: 100, bytes: 3500, joint: ",".len(), separators: &[','], rows: 1000 }
    }

    fn single_path(&self, work: &Id) -> String {
        format!("/dois/{}?{WITH_IDENTIFIERS}", escaped(work.as_str()))
    }

    fn batch_path(&self, dois: &[Id], _since: Option<Moment>) -> String {
        let ids: Vec<_> = dois.iter().map(|doi| escaped(doi.as_str())).collect();
        format!("/dois?ids={}&page%5Bsize%5D={}&{WITH_IDENTIFIERS}", ids.join(","), ids.len())
    }

    fn page_path(&self, target: &Id, years: Years, pass: &Pass, rows: usize) -> String {
        let mut path = match target.scheme() {
            Scheme::Orcid => format!("/dois?user-id={target}"),
            Scheme::Ror => format!("/dois?affiliation-id={}", target.iri("")),
            _ => format!("/dois?funder-id={}", escaped(target.as_str())),
        };
        let mut terms = Vec::new();
        if years != Years::ALL {
            let bound = |year: Option<u16>| year.map_or("*".into(), |year| year.to_string());
            terms.push(format!("publicationYear:[{} TO {}]", bound(years.first), bound(years.last)));
        }
        terms.extend(pass.since.map(|since| format!("updated:[{} TO *]", since.day())));
        if !terms.is_empty() {
            path += &format!("&query={}", escaped(&terms.join(" AND ")));
        }
        let cursor = escaped(pass.cursor.as_deref().unwrap_or("1"));
        format!("{path}&page%5Bsize%5D={rows}&page%5Bcursor%5D={cursor}&{WITH_IDENTIFIERS}")
    }

    fn read_single<'a>(&self, body: &'a [u8]) -> serde_json::Result<&'a RawValue> {
        Ok(serde_json::from_slice::<DataCiteReply<_>>(body)?.data)
    }

    fn read_leaf<'a>(&self, body: &'a [u8]) -> serde_json::Result<Leaf<'a>> {
        let DataCiteReply { data, meta, links } = serde_json::from_slice(body)?;
        Ok(Leaf { records: data, total: meta.total, cursor: links.next.as_deref().and_then(cursor_of) })
    }

    fn sight(&self, record: &RawValue) -> serde_json::Result<Sighting> {
        let work: DataCiteWork = serde_json::from_str(record.get())?;
        Ok(Sighting { doi: Id::doi(&work.id), ..Sighting::default() })
    }
}

/// The link itself has lost `user-id`, and would lead on through every DOI there is.
fn cursor_of(link: &str) -> Option<String> {
    let mut parameters = form_urlencoded::parse(link.split_once('?')?.1.as_bytes());
    parameters.find(|(name, _)| name == "page[cursor]").map(|(_, cursor)| cursor.into_owned())
}

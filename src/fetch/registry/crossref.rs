//! Crossref's REST API.

use super::{Capacity, Credentials, Dialect, Leaf, Sighting, escaped};
use crate::fetch::memory::Pass;
use crate::fetch::moment::Moment;
use crate::model::{Id, Scheme, Years};
use crate::remote::{ApiSettings, Metering, Quota, Rate};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub struct Crossref;

#[derive(Deserialize)]
struct CrossrefReply<T> {
    message: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct CrossrefList<'a> {
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
    #[serde(default)]
    total_results: u64,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct CrossrefWork {
    #[serde(rename = "DOI")]
    doi: String,
}

impl Dialect for Crossref {
    fn settings(&self, credentials: &Credentials) -> ApiSettings {
        ApiSettings::new(
            "https://api.crossref.org",
            // The public pool's. The first reply tells of any better.
            Quota { lists: Some(Rate::a_second(1)), singles: Some(Rate::a_second(5)), at_once: 1 },
            Metering::StatedRate,
        )
        .with_mailto(credentials.mailto.clone(), true)
    }

    /// Its request line holds 4,096 bytes.
    fn capacity(&self) -> Capacity {
        Capacity { dois: 50, bytes: 3500, joint: ",doi:".len(), separators: &[','], rows: 1000 }
    }

    fn single_path(&self, work: &Id) -> String {
        format!("/works/{}", escaped(work.as_str()))
    }

    fn batch_path(&self, dois: &[Id], since: Option<Moment>) -> String {
        let mut filters: Vec<_> = dois.iter().map(|doi| format!("doi:{}", escaped(doi.as_str()))).collect();
        filters.extend(since.map(|since| format!("from-index-date:{}", since.day())));
        format!("/works?filter={}&rows={}", filters.join(","), dois.len())
    }

    fn page_path(&self, target: &Id, years: Years, pass: &Pass, rows: usize) -> String {
        let name = match target.scheme() {
            Scheme::Orcid => "orcid",
            Scheme::Ror => "ror-id",
            Scheme::Issn => "issn",
            _ => "funder",
        };
        let mut filters = vec![format!("{name}:{}", escaped(target.as_str()))];
        filters.extend(years.first.map(|year| format!("from-pub-date:{year}")));
        filters.extend(years.last.map(|year| format!("until-pub-date:{year}")));
        filters.extend(pass.since.map(|since| format!("from-index-date:{}", since.day())));
        // A record that is indexed again moves within the list. With a fixed end it leaves, and the next pass has it.
        filters.push(format!("until-index-date:{}", pass.began.day()));
        format!(
            "/works?filter={}&rows={rows}&cursor={}",
            filters.join(","),
            escaped(pass.cursor.as_deref().unwrap_or("*"))
        )
    }

    fn read_single<'a>(&self, body: &'a [u8]) -> serde_json::Result<&'a RawValue> {
        Ok(serde_json::from_slice::<CrossrefReply<_>>(body)?.message)
    }

    fn read_leaf<'a>(&self, body: &'a [u8]) -> serde_json::Result<Leaf<'a>> {
        let list = serde_json::from_slice::<CrossrefReply<CrossrefList<'_>>>(body)?.message;
        Ok(Leaf { records: list.items, total: list.total_results, cursor: list.next_cursor })
    }

    fn sight(&self, record: &RawValue) -> serde_json::Result<Sighting> {
        let work: CrossrefWork = serde_json::from_str(record.get())?;
        Ok(Sighting { doi: Id::doi(&work.doi), ..Sighting::default() })
    }

    /// `ror-id` also matches what an institution only funded.
    fn is_stray(&self, target: &Id, record: &RawValue) -> bool {
        if target.scheme() != Scheme::Ror {
            return false;
        }
        let Ok(Value::Object(mut work)) = serde_json::from_str(record.get()) else { return false };
        let funders = work.remove("funder").unwrap_or_default();
        funders.to_string().contains(target.as_str()) && !Value::Object(work).to_string().contains(target.as_str())
    }
}

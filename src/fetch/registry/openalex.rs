//! OpenAlex's API.

use super::{Capacity, Credentials, Dialect, Leaf, Sighting, escaped, unreadable};
use crate::fetch::memory::Pass;
use crate::fetch::moment::Moment;
use crate::model::{Id, Scheme, Years};
use crate::remote::{Api, ApiError, ApiSettings, Call, Metering, Quota, Rate};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// Lists stop a byline here, without a flag.
const MOST_LISTED_AUTHORS: usize = 100;
const ROWS: usize = 100;

pub struct OpenAlex;

#[derive(Deserialize)]
struct OpenAlexList<T> {
    meta: OpenAlexMeta,
    results: Vec<T>,
}

#[derive(Deserialize)]
struct OpenAlexMeta {
    #[serde(default)]
    count: u64,
    next_cursor: Option<String>,
}

/// A work or a funder.
#[derive(Deserialize)]
struct OpenAlexEntity {
    id: String,
    doi: Option<String>,
    authorships: Option<Vec<IgnoredAny>>,
}

impl Dialect for OpenAlex {
    fn settings(&self, credentials: &Credentials) -> ApiSettings {
        // What its proxy allows, which is less than its manual says. No header tells.
        let rate = Some(Rate::a_second(if credentials.openalex_key.is_some() { 30 } else { 10 }));
        let quota = Quota { lists: rate, singles: rate, at_once: 4 };
        ApiSettings::new("https://api.openalex.org", quota, Metering::DailyBudget)
            .with_key(credentials.openalex_key.clone())
    }

    /// Its request line holds 8,190 bytes.
    fn capacity(&self) -> Capacity {
        Capacity { dois: 100, bytes: 7600, joint: "%7C".len(), separators: &[',', '|', '+', ' ', '!'], rows: ROWS }
    }

    fn single_path(&self, work: &Id) -> String {
        format!("/works/{}{}", if work.scheme() == Scheme::Doi { "doi:" } else { "" }, escaped(work.as_str()))
    }

    /// A work that is asked for by name is wanted even if it is outside the core that lists default to.
    fn batch_path(&self, dois: &[Id], _since: Option<Moment>) -> String {
        let dois: Vec<_> = dois.iter().map(|doi| escaped(doi.as_str())).collect();
        format!("/works?filter=doi:{}&per_page={ROWS}&corpus=all", dois.join("%7C"))
    }

    fn page_path(&self, target: &Id, years: Years, pass: &Pass, rows: usize) -> String {
        let name = match target.scheme() {
            Scheme::Orcid => "authorships.author.orcid",
            Scheme::Ror => "authorships.institutions.ror",
            Scheme::Issn => "primary_location.source.issn",
            _ => "funders.id",
        };
        let mut filters = vec![format!("{name}:{}", escaped(pass.own_id.as_deref().unwrap_or(target.as_str())))];
        filters.extend(years.first.map(|year| format!("from_publication_date:{year}-01-01")));
        filters.extend(years.last.map(|year| format!("to_publication_date:{year}-12-31")));
        let cursor = escaped(pass.cursor.as_deref().unwrap_or("*"));
        format!("/works?filter={}&per_page={rows}&cursor={cursor}", filters.join(","))
    }

    fn read_single<'a>(&self, body: &'a [u8]) -> serde_json::Result<&'a RawValue> {
        serde_json::from_slice(body)
    }

    fn read_leaf<'a>(&self, body: &'a [u8]) -> serde_json::Result<Leaf<'a>> {
        let OpenAlexList { meta, results } = serde_json::from_slice(body)?;
        Ok(Leaf { records: results, total: meta.count, cursor: meta.next_cursor })
    }

    fn sight(&self, record: &RawValue) -> serde_json::Result<Sighting> {
        let work: OpenAlexEntity = serde_json::from_str(record.get())?;
        Ok(Sighting {
            doi: work.doi.as_deref().and_then(Id::doi),
            openalex_id: Id::openalex(Scheme::OpenAlexWork, &work.id),
            may_be_cut: work.authorships.is_some_and(|authors| authors.len() == MOST_LISTED_AUTHORS),
        })
    }

    fn own_id(&self, api: &Api, target: &Id) -> Result<Option<String>, ApiError> {
        if target.scheme() != Scheme::FunderDoi {
            return Ok(None);
        }
        let body = api.get(&format!("/funders?filter=ids.doi:{}", escaped(target.as_str())), Call::List)?;
        let funders: OpenAlexList<OpenAlexEntity> =
            serde_json::from_slice(&body).map_err(|error| unreadable(&error, &body))?;
        let ids: Vec<_> = funders.results.iter().filter_map(|funder| funder.id.rsplit('/').next()).collect();
        if ids.is_empty() { Err(ApiError::NotFound("has no such funder".into())) } else { Ok(Some(ids.join("|"))) }
    }
}

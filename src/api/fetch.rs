//! Downloading records.

use super::{Error, Rejects, Store, error};
use crate::fetch::{self, Access, Credentials, Fetcher, Given, PerRegistry, Registry, Sources, TargetState};
use crate::input;
use crate::model::Years;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

/// What [`Store::fetch`] is to download. Unlike the command, it reads no key or address from the environment.
#[derive(Clone, Default)]
pub struct Fetch {
    targets: Vec<String>,
    years: Option<String>,
    credentials: Credentials,
    /// By the source's name in lower case.
    bases: BTreeMap<String, String>,
}

/// What a download did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fetched {
    /// The works that the store did not hold before.
    pub new_works: u64,
    /// The targets of which no source has a work.
    pub unknown: Vec<String>,
    /// What is missing, such as the rest of a list that needs a key, or a record that could not be read.
    pub warnings: Vec<String>,
}

impl Fetch {
    /// A target is a DOI, an ORCID, a ROR id, an ISSN, a funder DOI, `ror` or `retractions`.
    pub fn new(targets: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { targets: targets.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Of a person, institution, journal or funder, only the works of these years, such as `2020-2024` or `2020-`.
    #[must_use]
    pub fn years(mut self, years: impl Into<String>) -> Self {
        self.years = Some(years.into());
        self
    }

    /// Without a key, OpenAlex's lists stop at 100 works.
    #[must_use]
    pub fn openalex_key(mut self, key: impl Into<String>) -> Self {
        self.credentials.openalex_key = Some(key.into());
        self
    }

    /// Your address of mail, for which Crossref and DataCite allow a higher rate.
    #[must_use]
    pub fn mailto(mut self, address: impl Into<String>) -> Self {
        self.credentials.mailto = Some(address.into());
        self
    }

    /// Sends a source's requests elsewhere, as `--api SOURCE=URL` does.
    #[must_use]
    pub fn api(mut self, source: &str, url: &str) -> Self {
        self.bases.insert(source.to_lowercase(), url.trim_end_matches('/').into());
        self
    }
}

fn name_of(registry: Registry) -> String {
    registry.to_string().to_lowercase()
}

impl Store {
    /// Downloads and loads, as `offprint fetch TARGET...` does.
    ///
    /// After an error, what has come is kept, and the same call goes on from there.
    pub fn fetch(&self, wanted: &Fetch) -> Result<Fetched, Error> {
        let is_source =
            |name: &String| fetch::register_named(name).is_some() || Registry::ALL.map(name_of).contains(name);
        if let Some(name) = wanted.bases.keys().find(|name| !is_source(name)) {
            return Err(error(format!("{name:?} is not crossref, openalex, datacite, ror or retractions")));
        }
        let mut given = Vec::new();
        let mut registers = Vec::new();
        for target in &wanted.targets {
            if let Some(register) = fetch::register_named(target) {
                registers.push(register);
                continue;
            }
            let fault = input::identifier_fault(target).unwrap_or("is no DOI, ORCID, ROR id or ISSN");
            let id = input::fetchable(target).ok_or_else(|| error(format!("{target:?} {fault}")))?;
            given.push(Given { id, by: String::new() });
        }

        let rejects = Rejects::default();
        let mut fetched =
            if given.is_empty() { Fetched::default() } else { self.fetch_works(given, wanted, &rejects)? };
        for register in registers {
            let base = wanted.bases.get(fetch::target_name(register)).map(String::as_str);
            fetch::fetch_register(&self.folder, register, base, false, &rejects).map_err(error)?;
        }
        for reject in rejects.0.into_inner() {
            fetched.warnings.push(format!("rejected: {}:{}: {}", reject.file, reject.line, reject.cause));
        }
        Ok(fetched)
    }

    fn fetch_works(&self, given: Vec<Given>, wanted: &Fetch, rejects: &Rejects) -> Result<Fetched, Error> {
        let years = wanted.years.as_deref().map(str::parse::<Years>).transpose();
        let years = years.map_err(|expected| error(format!("for the years, {expected}")))?;
        let bases = PerRegistry::new(|registry| wanted.bases.get(&name_of(registry)).cloned());
        let access = Access { credentials: wanted.credentials.clone(), bases };
        let fetcher = Fetcher::open(self.folder.clone(), rejects).map_err(error)?;
        let done = fetcher.fetch(given, Sources::named(&[]), years, &access, &AtomicBool::new(false)).map_err(error)?;
        if let Some(fault) = done.faults().into_iter().next() {
            return Err(error(format!("the fetch is not finished: {fault}")));
        }
        let unknown = done.standings.iter().filter(|standing| standing.state == TargetState::Unknown);
        Ok(Fetched {
            new_works: done.loaded.new_works,
            unknown: unknown.map(|standing| standing.target.to_string()).collect(),
            warnings: done.partial_lists(),
        })
    }
}

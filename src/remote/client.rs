//! The requests of a query: one at a time, with bounded patience.

use super::headers::{header, location, retry_after};
use super::route::{Route, Routes};
use super::{Policy, Results, reply};
use std::cell::Cell;
use std::fs::File;
use std::io::Read;
use std::thread::sleep;
use std::time::{Duration, Instant};
use ureq::Body;
use ureq::http::{HeaderMap, Response};

const RESULTS: &str = "application/sparql-results+json, application/sparql-results+xml;q=0.8";
const DOCUMENTS: &str = "text/turtle, application/n-triples, application/rdf+xml;q=0.9, application/ld+json;q=0.8";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const RETRIES: u32 = 2;
const REDIRECTS: u32 = 3;
/// How many requests the workers of one server make at once.
const TURNS: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    /// A smaller request may succeed.
    #[error("{0}")]
    TooMuch(String),
    #[error("redirects to <{0}>, which is not allowed; allow it with --service {0}")]
    Redirect(String),
    #[error("{0}")]
    Failed(String),
}

pub struct Client<'a> {
    routes: Routes,
    policy: &'a Policy,
    deadline: Option<Instant>,
    pub requests: Cell<u64>,
}

impl<'a> Client<'a> {
    pub fn new(policy: &'a Policy, deadline: Option<Instant>) -> Self {
        Self { routes: Routes::default(), policy, deadline, requests: Cell::new(0) }
    }

    /// Sends a form POST, which every endpoint takes whatever the query's length.
    pub fn select(&self, url: &str, query: &str) -> Result<Results, RemoteError> {
        let (headers, body) = self.exchange(url, Some(query))?;
        let results = reply::results(&body)?;
        // Virtuoso's sign that it cut the result, or gave up and sent what it had.
        if headers.contains_key("x-sparql-maxrows") || headers.get("x-sql-state").is_some_and(|state| state == "S1TAT")
        {
            return Err(RemoteError::TooMuch(format!("cut its answer short at {} rows", results.rows.rows.len())));
        }
        Ok(results)
    }

    /// A document's media type and bytes.
    pub fn get(&self, url: &str) -> Result<(String, Vec<u8>), RemoteError> {
        let (headers, body) = self.exchange(url, None)?;
        Ok((header(&headers, "content-type").unwrap_or_default().to_owned(), body))
    }

    fn time_left(&self) -> Duration {
        // Our error names the endpoint, so it has to come before the deadline's. Linux ends a wait on a
        // socket up to an eighth late, and a new worker's clock starts after its pool's.
        let left = |deadline: Instant| {
            let whole = deadline.saturating_duration_since(Instant::now());
            whole - whole / 8 - (whole / 8).min(Duration::from_millis(500))
        };
        self.deadline.map_or(REQUEST_TIMEOUT, left).min(REQUEST_TIMEOUT)
    }

    fn exchange(&self, url: &str, query: Option<&str>) -> Result<(HeaderMap, Vec<u8>), RemoteError> {
        let mut url = url.to_owned();
        let mut retries = 0;
        let mut redirects = 0;
        loop {
            let route = self.routes.to(&url).map_err(RemoteError::Failed)?;
            let turn = self.take_turn()?;
            let response = self.send(&route, &url, query).map_err(|error| unreachable_because(&route, error))?;
            let (parts, body) = response.into_parts();
            let body = self.read(&route, body)?;
            drop(turn);
            let said = || format!("answered {}{}", parts.status, reply::complaint(&body));
            match (parts.status.as_u16(), retry_after(&parts.headers)) {
                (200, _) => return Ok((parts.headers, body)),
                (301..=303 | 307 | 308, _) if redirects < REDIRECTS => {
                    let location = location(&url, &parts.headers).ok_or_else(|| RemoteError::Failed(said()))?;
                    url = self.policy.redirect(&location).ok_or(RemoteError::Redirect(location))?;
                    redirects += 1;
                }
                // dblp's 429 has no Retry-After, and means that the query took too long.
                (413 | 414, _) | (429, None) => return Err(RemoteError::TooMuch(said())),
                (429 | 502..=504, wait) if retries < RETRIES => {
                    let wait = wait.unwrap_or(Duration::from_millis(500) * (1 << retries));
                    if wait > self.time_left().min(LONGEST_WAIT) {
                        return Err(RemoteError::Failed(format!(
                            "{}, and asks for a wait of {} s, more than the time left",
                            said(),
                            wait.as_secs()
                        )));
                    }
                    sleep(wait);
                    retries += 1;
                }
                _ => return Err(RemoteError::Failed(said())),
            }
        }
    }

    fn send(&self, route: &Route, url: &str, query: Option<&str>) -> Result<Response<Body>, ureq::Error> {
        self.requests.set(self.requests.get() + 1);
        let timeout = Some(self.time_left());
        match query {
            Some(query) => route
                .agent
                .post(url)
                .config()
                .timeout_global(timeout)
                .build()
                .header("accept", RESULTS)
                .send_form([("query", query)]),
            None => route.agent.get(url).config().timeout_global(timeout).build().header("accept", DOCUMENTS).call(),
        }
    }

    /// The cap counts bytes after decompression.
    fn read(&self, route: &Route, body: Body) -> Result<Vec<u8>, RemoteError> {
        let megabytes = self.policy.max_reply_megabytes;
        let mut bytes = Vec::new();
        let cap = megabytes.saturating_mul(1 << 20);
        body.into_reader()
            .take(cap.saturating_add(1))
            .read_to_end(&mut bytes)
            .map_err(|error| unreachable_because(route, error.into()))?;
        if bytes.len() as u64 > cap {
            return Err(RemoteError::Failed(format!(
                "sent more than {megabytes} MB; narrow the query, or raise --max-reply-size"
            )));
        }
        Ok(bytes)
    }

    fn take_turn(&self) -> Result<Option<File>, RemoteError> {
        let Some(folder) = &self.policy.turnstile else { return Ok(None) };
        let Ok(mut turns) =
            (0..TURNS).map(|turn| File::create(folder.join(turn.to_string()))).collect::<Result<Vec<_>, _>>()
        else {
            return Ok(None);
        };
        let give_up = Instant::now() + self.time_left();
        while Instant::now() < give_up {
            if let Some(free) = turns.iter().position(|turn| turn.try_lock().is_ok()) {
                return Ok(Some(turns.swap_remove(free)));
            }
            sleep(Duration::from_millis(10));
        }
        Err(RemoteError::Failed(
            "was not asked in time, since other queries were waiting for their answers; see --timeout".into(),
        ))
    }
}

fn unreachable_because(route: &Route, error: ureq::Error) -> RemoteError {
    RemoteError::Failed(match error {
        ureq::Error::Timeout(_) => {
            format!("did not answer in time (at most {} s a request, and within --timeout)", REQUEST_TIMEOUT.as_secs())
        }
        other => route.explain(&other),
    })
}

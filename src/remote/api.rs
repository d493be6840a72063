//! A registry's JSON API, asked from several threads as fast as it allows, and with bounded patience.

use super::headers::{header, location, retry_after};
use super::pace::{Call, Pace, Quota, Rate};
use super::reply::complaint;
use super::route::{Routes, USER_AGENT, is_distrust, origin};
use std::io::Read;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use ureq::http::{HeaderMap, StatusCode};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(180);
/// For a file of some 70 MB on a slow line.
const FILE_TIMEOUT: Duration = Duration::from_secs(1800);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const RETRIES: u32 = 4;
/// Status 500 is more often the request's fault than the moment's.
const RETRIES_OF_500: u32 = 2;
const REDIRECTS: u32 = 5;
const MOST_REPLY_BYTES: u64 = 256 << 20;

/// Where a service is, who we are to it, and what it allows.
pub struct ApiSettings {
    /// The start of its public address.
    home: &'static str,
    /// What stands for `home`.
    pub base: String,
    mailto: Option<String>,
    /// Whether the address of mail goes into each query, beside the agent's name.
    has_mailto_parameter: bool,
    key: Option<String>,
    /// Until its headers say otherwise.
    quota: Quota,
    metering: Metering,
    serves_files: bool,
}

impl ApiSettings {
    pub fn new(home: &'static str, quota: Quota, metering: Metering) -> Self {
        Self {
            home,
            base: home.into(),
            mailto: None,
            has_mailto_parameter: false,
            key: None,
            quota,
            metering,
            serves_files: false,
        }
    }

    /// Of a host that is asked for a few large files.
    pub fn of_files(home: &'static str) -> Self {
        let quota = Quota { lists: None, singles: None, at_once: 1 };
        Self { serves_files: true, ..Self::new(home, quota, Metering::Unstated) }
    }

    pub fn with_mailto(self, mailto: Option<String>, has_mailto_parameter: bool) -> Self {
        Self { mailto, has_mailto_parameter, ..self }
    }

    pub fn with_key(self, key: Option<String>) -> Self {
        Self { key, ..self }
    }
}

/// How a service tells of its limits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metering {
    /// Crossref's way: every reply states the rate, so one that does not comes from a mirror without a limit.
    StatedRate,
    /// OpenAlex's: replies say how many lists the day has left, and a 429 without a wait is for good.
    DailyBudget,
    Unstated,
}

/// Each message continues a sentence about the service, and never holds the key.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("{0}")]
    NotFound(String),
    /// A smaller request may succeed.
    #[error("{0}")]
    TooMuch(String),
    /// The cursor is no longer good.
    #[error("{0}")]
    LostPlace(String),
    /// Another request may succeed.
    #[error("{0}")]
    Refused(String),
    /// None will, for now.
    #[error("{0}")]
    Closed(String),
}

pub struct Api {
    settings: ApiSettings,
    user_agent: String,
    routes: Routes,
    gate: Mutex<Gate>,
    gate_changed: Condvar,
}

struct Gate {
    pace: Pace,
    budget: Option<Budget>,
    closed_because: Option<String>,
}

#[derive(Clone, Copy)]
struct Budget {
    lists_left: usize,
    renewed_in: Option<Duration>,
}

struct Exchange {
    status: StatusCode,
    headers: HeaderMap,
    body: Vec<u8>,
}

/// What to do after an attempt that gave no body.
enum Sequel {
    Follow(String),
    Retry { cause: String, wait: Option<Duration> },
    RetryRefused(String),
    Fail(ApiError),
}

impl Api {
    pub fn new(settings: ApiSettings, not_before: Instant) -> Self {
        let contact = settings.mailto.as_ref().map_or_else(String::new, |mailto| format!(" (mailto:{mailto})"));
        let gate = Gate { pace: Pace::new(settings.quota, not_before), budget: None, closed_because: None };
        Self {
            settings,
            user_agent: format!("{USER_AGENT}{contact}"),
            routes: Routes::default(),
            gate: Mutex::new(gate),
            gate_changed: Condvar::new(),
        }
    }

    /// Ends every wait, and fails every later request.
    pub fn close(&self, cause: &str) {
        self.gate().closed_because.get_or_insert_with(|| cause.to_owned());
        self.gate_changed.notify_all();
    }

    /// Until when no request is sent, since the service asked for a wait or failed.
    pub fn held_until(&self) -> Instant {
        self.gate().pace.held_until()
    }

    /// `path` starts with a slash, and has its query.
    pub fn get(&self, path: &str, call: Call) -> Result<Vec<u8>, ApiError> {
        let mut url = format!("{}{path}", self.settings.base);
        if let Some(mailto) = self.settings.mailto.as_ref().filter(|_| self.settings.has_mailto_parameter) {
            url.push_str(if path.contains('?') { "&mailto=" } else { "?mailto=" });
            url.extend(form_urlencoded::byte_serialize(mailto.as_bytes()));
        }
        self.get_address(url, call)
    }

    /// For an address that a reply gave.
    pub fn get_linked(&self, address: &str) -> Result<Vec<u8>, ApiError> {
        self.get_address(self.at_base(address.to_owned()), Call::Single)
    }

    fn get_address(&self, mut url: String, call: Call) -> Result<Vec<u8>, ApiError> {
        let mut retries = 0;
        let mut redirects = 0;
        loop {
            let sequel = match self.attempt(&url, call) {
                Ok(Exchange { status: StatusCode::OK, body, .. }) => return Ok(body),
                Ok(exchange) => self.judge(&url, &exchange),
                Err(sequel) => sequel,
            };
            let wait = match sequel {
                Sequel::Follow(next) if redirects < REDIRECTS => {
                    url = next;
                    redirects += 1;
                    continue;
                }
                Sequel::Follow(_) => return Err(ApiError::Refused("redirects in a circle".into())),
                Sequel::Retry { wait, .. } if retries < RETRIES => wait,
                Sequel::Retry { cause, .. } => return Err(ApiError::Closed(cause)),
                Sequel::RetryRefused(_) if retries < RETRIES_OF_500 => None,
                Sequel::RetryRefused(cause) => return Err(ApiError::Refused(cause)),
                Sequel::Fail(error) => return Err(error),
            };
            self.gate().pace.hold_until(Instant::now() + wait.unwrap_or(FIRST_BACKOFF * (1 << retries)));
            retries += 1;
        }
    }

    fn gate(&self) -> MutexGuard<'_, Gate> {
        self.gate.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(&self, url: &str, call: Call) -> Result<Exchange, Sequel> {
        let started = self.wait_for_turn(call).map_err(Sequel::Fail)?;
        let outcome = self.send(url);
        let mut gate = self.gate();
        gate.pace.end(started, Instant::now());
        if let Some(exchange) = outcome.as_ref().ok().filter(|_| self.is_own(url)) {
            gate.learn(self.settings.metering, call, exchange);
            // At once, so that no other thread starts a request before the wait is known.
            let asked = retry_after(&exchange.headers).filter(|wait| *wait <= LONGEST_WAIT);
            if let Some(wait) = asked.filter(|_| !exchange.status.is_success()) {
                gate.pace.hold_until(Instant::now() + wait);
            }
        }
        self.gate_changed.notify_all();
        outcome
    }

    fn wait_for_turn(&self, call: Call) -> Result<Instant, ApiError> {
        let mut gate = self.gate();
        loop {
            if let Some(cause) = &gate.closed_because {
                return Err(ApiError::Closed(cause.clone()));
            }
            let mut start = gate.pace.next_start(call);
            match gate.budget.filter(|budget| call == Call::List && budget.lists_left <= gate.pace.under_way) {
                Some(budget) if gate.pace.under_way == 0 => return Err(spent(budget.renewed_in)),
                Some(_) => start = None,
                None => {}
            }
            let now = Instant::now();
            let wait = start.map_or(REQUEST_TIMEOUT, |start| start.saturating_duration_since(now));
            if wait.is_zero() {
                gate.pace.start(call, now);
                return Ok(now);
            }
            gate = self.gate_changed.wait_timeout(gate, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn is_own(&self, url: &str) -> bool {
        let origin_of = |url: &str| url.parse().ok().map(|address| origin(&address));
        origin_of(url) == origin_of(&self.settings.base)
    }

    fn send(&self, url: &str) -> Result<Exchange, Sequel> {
        let route = self.routes.to(url).map_err(|cause| Sequel::Fail(ApiError::Closed(cause)))?;
        let (accepted, timeout) =
            if self.settings.serves_files { ("*/*", FILE_TIMEOUT) } else { ("application/json", REQUEST_TIMEOUT) };
        let mut request = route.agent.get(url).header("accept", accepted);
        request = request.header("user-agent", &self.user_agent);
        if let Some(key) = self.settings.key.as_ref().filter(|_| self.is_own(url)) {
            request = request.header("authorization", format!("Bearer {key}"));
        }
        let broken = |error: &ureq::Error| self.without_key(&route.explain(error));
        let (parts, body) = match request.config().timeout_global(Some(timeout)).build().call() {
            Ok(response) => response.into_parts(),
            Err(error) if is_distrust(&error) => return Err(Sequel::Fail(ApiError::Closed(broken(&error)))),
            Err(error) => return Err(Sequel::Retry { cause: broken(&error), wait: None }),
        };
        let mut bytes = Vec::new();
        if let Err(error) = body.into_reader().take(MOST_REPLY_BYTES + 1).read_to_end(&mut bytes) {
            return Err(Sequel::Retry { cause: broken(&std::io::Error::other(error).into()), wait: None });
        }
        if bytes.len() as u64 > MOST_REPLY_BYTES {
            let cause = format!("sent more than the limit of {} MiB", MOST_REPLY_BYTES >> 20);
            return Err(Sequel::Fail(ApiError::TooMuch(cause)));
        }
        Ok(Exchange { status: parts.status, headers: parts.headers, body: bytes })
    }

    fn judge(&self, url: &str, exchange: &Exchange) -> Sequel {
        let Exchange { status, headers, body } = exchange;
        let text = self.without_key(&String::from_utf8_lossy(body));
        let said = format!("answered {status}{}", complaint(text.as_bytes()));
        let is_budgeted = self.settings.metering == Metering::DailyBudget;
        let error = match (status.as_u16(), retry_after(headers)) {
            (301..=303 | 307 | 308, _) => match location(url, headers) {
                Some(next) => return self.follow(next),
                None => ApiError::Refused(said),
            },
            (400 | 404, _) if text.contains("cursor-invalid") => ApiError::LostPlace(said),
            (404 | 410, _) => ApiError::NotFound(said),
            (413 | 414, _) => ApiError::TooMuch(said),
            (500, _) if text.contains("ContentTooLongException") => ApiError::TooMuch(said),
            (401, _) if self.settings.key.is_some() => ApiError::Closed(format!("does not take the key: it {said}")),
            (401..=403 | 407, _) => ApiError::Closed(said),
            (429, None) if is_budgeted => ApiError::Closed(said),
            (429, Some(wait)) if is_budgeted && wait > LONGEST_WAIT => spent(Some(wait)),
            (408 | 429 | 500..=599, Some(wait)) if wait > LONGEST_WAIT => {
                ApiError::Closed(format!("{said}, and asks for a wait of {}", indicatif::HumanDuration(wait)))
            }
            (500, None) => return Sequel::RetryRefused(said),
            (408 | 429 | 500..=599, wait) => return Sequel::Retry { cause: said, wait },
            _ => ApiError::Refused(said),
        };
        Sequel::Fail(error)
    }

    /// A mirror may give the public address, for which it stands.
    fn at_base(&self, address: String) -> String {
        match address.strip_prefix(self.settings.home).filter(|path| path.starts_with('/')) {
            Some(path) => format!("{}{path}", self.settings.base),
            None => address,
        }
    }

    fn follow(&self, next: String) -> Sequel {
        let next = self.at_base(next);
        if !self.is_own(&next) && self.settings.key.as_ref().is_some_and(|key| next.contains(key)) {
            return Sequel::Fail(ApiError::Closed("redirects to another host, with the key in the address".into()));
        }
        Sequel::Follow(next)
    }

    /// Services quote what they were sent.
    fn without_key(&self, text: &str) -> String {
        self.settings.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

fn spent(renewed_in: Option<Duration>) -> ApiError {
    let when = renewed_in.map_or("at midnight UTC".into(), |wait| format!("in {}", indicatif::HumanDuration(wait)));
    ApiError::Closed(format!("has a daily budget, which is spent; it is renewed {when}"))
}

impl Gate {
    fn learn(&mut self, metering: Metering, call: Call, exchange: &Exchange) {
        let headers = &exchange.headers;
        if let Some(rate) = stated_rate(headers, call) {
            *self.pace.quota.rate_mut(call) = Some(rate);
        } else if metering == Metering::StatedRate && exchange.status == StatusCode::OK {
            *self.pace.quota.rate_mut(call) = None;
        }
        if let Some(at_once) = number(headers, "x-concurrency-limit") {
            self.pace.quota.at_once = at_once as usize;
        }
        if metering == Metering::DailyBudget
            && let Some(left) = number(headers, "x-ratelimit-remaining")
        {
            let prepaid = number(headers, "x-ratelimit-onetime-remaining").unwrap_or_default();
            let renewed_in = number(headers, "x-ratelimit-reset").map(|seconds| Duration::from_secs(seconds.into()));
            self.budget = Some(Budget { lists_left: left.saturating_add(prepaid) as usize, renewed_in });
        }
    }
}

fn number(headers: &HeaderMap, name: &str) -> Option<u32> {
    header(headers, name)?.trim().parse().ok()
}

fn stated_rate(headers: &HeaderMap, call: Call) -> Option<Rate> {
    let seconds = header(headers, "x-rate-limit-interval").unwrap_or("1s").trim().trim_end_matches('s').parse().ok()?;
    let stated = number(headers, "x-rate-limit-limit")?;
    // A list's reply may state its pool's rate for single records. That for lists is lower.
    let requests = match (call, header(headers, "x-api-pool"), stated) {
        (Call::List, Some("public"), 5) => 1,
        (Call::List, Some("polite"), 10) => 3,
        _ => stated,
    };
    Some(Rate { requests, interval: Duration::from_secs(seconds).min(LONGEST_WAIT) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_is_the_stated_one_unless_a_list_states_that_of_single_records() {
        for (pool, limit, call, requests) in [
            ("public", "5", Call::Single, 5),
            ("public", "5", Call::List, 1),
            ("polite", "10", Call::List, 3),
            ("polite", "2", Call::List, 2),
            ("plus", "150", Call::List, 150),
        ] {
            let mut headers = HeaderMap::new();
            for (name, value) in [("x-api-pool", pool), ("x-rate-limit-limit", limit), ("x-rate-limit-interval", "1s")]
            {
                headers.insert(name, value.parse().unwrap());
            }
            assert_eq!(stated_rate(&headers, call), Some(Rate::a_second(requests)));
        }
        assert_eq!(stated_rate(&HeaderMap::new(), Call::List), None);
    }
}

//! When the next request to a service may start. Nothing here reads the clock or sleeps.

use std::time::{Duration, Instant};

/// A service counts a request when it arrives, which is before its reply, and hardly later than this after its start.
const LONGEST_WAY: Duration = Duration::from_millis(300);
/// No service counts over more.
const LONGEST_INTERVAL: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    pub requests: u32,
    pub interval: Duration,
}

impl Rate {
    pub const fn a_second(requests: u32) -> Self {
        Self { requests, interval: Duration::from_secs(1) }
    }

    /// Even within its allowance, a burst is spread over a second.
    fn gap(self) -> Duration {
        self.interval.min(Duration::from_secs(1)) / self.requests.max(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    List,
    /// For one record.
    Single,
}

#[derive(Clone, Copy, Debug)]
pub struct Quota {
    /// `None` sets no limit.
    pub lists: Option<Rate>,
    pub singles: Option<Rate>,
    pub at_once: usize,
}

impl Quota {
    pub fn rate_mut(&mut self, call: Call) -> &mut Option<Rate> {
        match call {
            Call::List => &mut self.lists,
            Call::Single => &mut self.singles,
        }
    }

    fn rate(mut self, call: Call) -> Option<Rate> {
        *self.rate_mut(call)
    }
}

struct Sent {
    started: Instant,
    call: Call,
    /// The latest moment at which the service may have counted it.
    counted: Instant,
}

pub struct Pace {
    pub quota: Quota,
    pub under_way: usize,
    held_until: Instant,
    /// The oldest first.
    sent: Vec<Sent>,
}

impl Pace {
    pub fn new(quota: Quota, not_before: Instant) -> Self {
        Self { quota, under_way: 0, held_until: not_before, sent: Vec::new() }
    }

    /// `None` until a request that is under way has ended.
    pub fn next_start(&self, call: Call) -> Option<Instant> {
        if self.under_way >= self.quota.at_once.max(1) {
            return None;
        }
        let mut start = self.held_until;
        let Some(rate) = self.quota.rate(call) else { return Some(start) };
        if let Some(last) = self.sent.last() {
            let its_gap = self.quota.rate(last.call).map_or(Duration::ZERO, Rate::gap);
            start = start.max(last.started + rate.gap().max(its_gap));
        }
        // All but the latest few have to have left the service's count.
        let older = self.sent.iter().rev().skip(rate.requests.max(1) as usize - 1);
        if let Some(counted) = older.map(|sent| sent.counted).max() {
            start = start.max(counted + rate.interval);
        }
        Some(start)
    }

    pub fn start(&mut self, call: Call, now: Instant) {
        let rates = [self.quota.lists, self.quota.singles].into_iter().flatten();
        let memory = rates.map(|rate| rate.interval).max().unwrap_or_default().min(LONGEST_INTERVAL);
        self.sent.retain(|sent| sent.counted + memory > now);
        self.sent.push(Sent { started: now, call, counted: now + LONGEST_WAY });
        self.under_way += 1;
    }

    pub fn end(&mut self, started: Instant, now: Instant) {
        self.under_way -= 1;
        if let Some(sent) = self.sent.iter_mut().rfind(|sent| sent.started == started) {
            sent.counted = sent.counted.min(now);
        }
    }

    pub fn hold_until(&mut self, moment: Instant) {
        self.held_until = self.held_until.max(moment);
    }

    pub fn held_until(&self) -> Instant {
        self.held_until
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When each of `count` requests, sent one after another, arrives. Their ways take up to a quarter of a second.
    fn arrivals(rate: Rate, count: usize, seed: u64) -> Vec<Instant> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut now = Instant::now();
        let mut pace = Pace::new(Quota { lists: Some(rate), singles: None, at_once: 1 }, now);
        let mut arrivals = Vec::new();
        for _ in 0..count {
            let started = pace.next_start(Call::List).unwrap().max(now);
            pace.start(Call::List, started);
            assert_eq!(pace.next_start(Call::List), None);
            arrivals.push(started + Duration::from_millis(random.u64(0..250)));
            now = arrivals[arrivals.len() - 1] + Duration::from_millis(random.u64(0..20));
            pace.end(started, now);
        }
        arrivals
    }

    #[test]
    fn no_interval_has_more_arrivals_than_the_rate_allows() {
        let slow = Rate { requests: 20, interval: Duration::from_secs(300) };
        for seed in 0..20 {
            for rate in [Rate::a_second(1), Rate::a_second(3), Rate::a_second(10), slow] {
                for window in arrivals(rate, 60, seed).windows(rate.requests as usize + 1) {
                    assert!(window[window.len() - 1] - window[0] >= rate.interval, "{rate:?} with seed {seed}");
                }
            }
        }
    }

    #[test]
    fn most_of_the_rate_is_used() {
        let arrivals = arrivals(Rate::a_second(3), 61, 1);
        assert!(arrivals[60] - arrivals[0] < Duration::from_secs(26));
    }

    #[test]
    fn a_hold_outlasts_the_absence_of_a_rate() {
        let now = Instant::now();
        let mut pace = Pace::new(Quota { lists: None, singles: None, at_once: 2 }, now);
        pace.hold_until(now + Duration::from_secs(7));
        pace.hold_until(now + Duration::from_secs(2));
        assert_eq!(pace.next_start(Call::Single), Some(now + Duration::from_secs(7)));
    }
}

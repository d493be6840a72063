//! The room for the bodies of requests.

use super::Config;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// So much of each body is not counted, so that large ones cannot shut out ordinary queries.
const FREE_BYTES: usize = 1 << 16;
const MOST_BYTES: usize = 256 << 20;

pub struct BodyBudget {
    pub bytes: usize,
    used: AtomicUsize,
}

/// One body's part, which goes back when this is dropped.
pub struct Reservation {
    budget: Arc<BodyBudget>,
    bytes: usize,
}

impl BodyBudget {
    /// Room for a body in each worker and each place of the queue, within a bound, and always for two.
    pub fn of(config: &Config) -> Arc<Self> {
        let largest = config.max_request_megabytes.saturating_mul(1 << 20);
        let places = config.limits.workers.saturating_add(config.limits.queue).saturating_add(1);
        Self::new(largest.saturating_mul(places).min(MOST_BYTES).max(largest.saturating_mul(2)))
    }

    fn new(bytes: usize) -> Arc<Self> {
        Arc::new(Self { bytes, used: AtomicUsize::new(0) })
    }

    pub fn reservation(self: &Arc<Self>) -> Reservation {
        Reservation { budget: self.clone(), bytes: 0 }
    }
}

impl Reservation {
    /// Returns whether there is room for a body that has grown to this length.
    pub fn grow_to(&mut self, length: usize) -> bool {
        let more = length.saturating_sub(FREE_BYTES + self.bytes);
        let taken = |used: usize| used.checked_add(more).filter(|&used| used <= self.budget.bytes);
        let has_room = self.budget.used.fetch_update(Relaxed, Relaxed, taken).is_ok();
        if has_room {
            self.bytes += more;
        }
        has_room
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_budget_admits_small_bodies_and_gets_room_back() {
        let budget = BodyBudget::new(1000);
        let (mut large, mut other) = (budget.reservation(), budget.reservation());
        assert!(large.grow_to(FREE_BYTES + 400) && large.grow_to(FREE_BYTES + 1000));
        assert!(other.grow_to(FREE_BYTES) && !other.grow_to(FREE_BYTES + 1));
        drop(large);
        assert!(other.grow_to(FREE_BYTES + 1000));
    }
}

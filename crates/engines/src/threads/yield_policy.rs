//! Whether it is safe to yield the processor while waiting.
//!
//! On a quiet machine a yield returns within microseconds, and meets a deadline far better than a
//! sleep. On a busy one it hands another program a whole time slice, and a sleep is far better.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mutexlab_harness::Time;

/// A yield that takes this long went to something other than the run's own threads.
const SLOW_YIELD: Time = Time::from_millis(1);
const FIRST_TRUCE: Time = Time::from_millis(10);
const MOST_DOUBLINGS: u64 = 8;

/// What the threads of a run have learned from their yields.
pub struct YieldPolicy {
    /// A yield that takes this long is worse than a sleep.
    slow_yield: Time,
    /// Until when nobody yields, in nanoseconds.
    truce_until: AtomicU64,
    truces: AtomicU64,
}

impl YieldPolicy {
    /// For a machine whose sleeps end up to `oversleep` late.
    pub fn new(oversleep: Time) -> Self {
        let (truce_until, truces) = Default::default();
        Self { slow_yield: SLOW_YIELD.max(oversleep), truce_until, truces }
    }

    pub fn allows_yield(&self, now: Time) -> bool {
        now.nanos() >= self.truce_until.load(Relaxed)
    }

    /// Takes note of a yield. A slow one stops all yields, for twice as long as the last did.
    pub fn yielded(&self, began: Time, now: Time) {
        if now - began > self.slow_yield && self.allows_yield(now) {
            let doublings = self.truces.fetch_add(1, Relaxed).min(MOST_DOUBLINGS);
            self.truce_until.store((now + FIRST_TRUCE * (1 << doublings)).nanos(), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slow_yield_doubles_the_time_without_any() {
        let (yield_policy, ms) = (YieldPolicy::new(Time::ZERO), Time::from_millis);
        yield_policy.yielded(ms(0), Time::from_micros(50));
        assert!(yield_policy.allows_yield(ms(1)));
        yield_policy.yielded(ms(1), ms(5));
        // Another thread met the same crowd, which is no news.
        yield_policy.yielded(ms(1), ms(6));
        assert!(!yield_policy.allows_yield(ms(14)) && yield_policy.allows_yield(ms(15)));
        yield_policy.yielded(ms(16), ms(20));
        assert!(!yield_policy.allows_yield(ms(39)) && yield_policy.allows_yield(ms(40)));
    }
}

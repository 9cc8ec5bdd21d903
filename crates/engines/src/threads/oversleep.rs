//! How late a timed wait ends on this machine.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use crossbeam_channel::bounded;
use mutexlab_harness::Time;

/// Enough on a system whose waits end about 100 µs late, as those of Linux do.
pub const LEAST_MARGIN: Time = Time::from_micros(200);

/// A thread sleeps until this long before a deadline, and yields the processor for the rest.
pub fn margin() -> Time {
    static MARGIN: LazyLock<Time> = LazyLock::new(|| {
        let (_sender, silence) = bounded::<()>(1);
        margin_for(|time| {
            let began = Instant::now();
            silence.recv_timeout(time).ok();
            began.elapsed()
        })
    });
    *MARGIN
}

/// The margin on a system where a wait takes as long as `wait` says.
///
/// Where waits end on a tick, as they do on Windows, each short one after the first takes a whole
/// tick. The quickest of those counts, since a busy machine can slow any of them.
fn margin_for(mut wait: impl FnMut(Duration) -> Duration) -> Time {
    let asked = Duration::from_micros(50);
    wait(asked);
    let quickest = (0..5).map(|_| wait(asked)).min();
    Time::from(quickest.unwrap_or_default()).scaled(1.25).max(LEAST_MARGIN)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn margin_after(micros: [u64; 6]) -> Time {
        let mut waits = micros.into_iter().map(Duration::from_micros);
        margin_for(|_| waits.next().unwrap())
    }

    #[test]
    fn the_margin_outlasts_a_tick_and_ignores_a_busy_moment() {
        assert_eq!(
            margin_after([900, 15_600, 15_600, 31_200, 15_600, 15_600]),
            Time::from_micros(19_500)
        );
        assert_eq!(margin_after([110, 4_000, 120, 9_000, 110, 115]), LEAST_MARGIN);
    }
}

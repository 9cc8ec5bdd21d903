//! A stretch of a run in which its faults need no attention.

use std::ops::Range;

use mutexlab_harness::Time;

/// A time in which no fault begins or ends, no process is paused, no link loses anything and no
/// notice is on its way. A message that is sent and arrives within it simply arrives, unless its
/// receiver is down.
pub struct Calm {
    pub during: Range<Time>,
    /// The ids of the processes that are down, in order.
    pub down: Vec<u32>,
}

impl Calm {
    pub const ALWAYS: Self = Self { during: Time::ZERO..Time::NEVER, down: Vec::new() };
    pub const NEVER: Self = Self { during: Time::ZERO..Time::ZERO, down: Vec::new() };

    /// For a message that is sent `now`, how many at the front of `receivers` fare alike, and the
    /// time before which it must arrive to be safe from the faults.
    #[inline]
    pub fn alike(&self, receivers: Range<u32>, now: Time) -> (u32, Time) {
        let (end, deadline) = match self.down.iter().find(|down| receivers.contains(down)) {
            _ if now < self.during.start => (receivers.end, Time::ZERO),
            Some(&down) if down == receivers.start => (down + 1, Time::ZERO),
            down => (*down.unwrap_or(&receivers.end), self.during.end),
        };
        (end - receivers.start, deadline)
    }
}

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

    /// How many at the front of `receivers` a message with this `flight` reaches untouched.
    #[inline(always)]
    pub fn covers(&self, flight: Range<Time>, receivers: Range<u32>) -> u32 {
        let Range { start, end } = self.during;
        if flight.start < start || flight.end >= end {
            return 0;
        }
        let first_down = self.down.iter().find(|down| receivers.contains(down));
        first_down.unwrap_or(&receivers.end) - receivers.start
    }

    /// It covers every message that is sent from `now` on and arrives before the time returned.
    pub fn safe_before(&self, now: Time) -> Time {
        if self.down.is_empty() && now >= self.during.start { self.during.end } else { Time::ZERO }
    }

    /// The same as far as steps go, but every message is looked at.
    pub fn without_messages(self) -> Self {
        Self { during: Time::NEVER..self.during.end, ..self }
    }
}

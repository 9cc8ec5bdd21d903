//! A stretch of a run in which its faults need no attention.

use std::ops::Range;

use mutexlab_harness::Time;

use crate::task::Packet;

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

    /// How many of the first receivers of `packet` it reaches untouched, if it has this `flight`.
    #[inline]
    pub fn reach(&self, flight: Range<Time>, packet: &Packet) -> u32 {
        if flight.start < self.during.start || flight.end >= self.during.end {
            return 0;
        }
        let receivers = packet.receiver_ids();
        let first_down = self.down.iter().find(|down| receivers.contains(down));
        first_down.unwrap_or(&receivers.end) - receivers.start
    }

    /// Whether that is all of them.
    #[inline]
    pub fn covers(&self, flight: Range<Time>, packet: &Packet) -> bool {
        self.reach(flight, packet) == packet.receivers
    }

    /// The same as far as steps go, but every message is looked at.
    pub fn without_messages(self) -> Self {
        Self { during: Time::NEVER..self.during.end, ..self }
    }
}

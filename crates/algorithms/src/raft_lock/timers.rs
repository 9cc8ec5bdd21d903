//! The timers of a server, and how long they run.

use mutexlab_core::{NodeId, Timeout, Timer};

/// The leader's heartbeat, and the others' election timeout.
pub const PULSE: Timer = Timer(0);

/// The timer of a client's session.
pub fn session(client: NodeId) -> Timer {
    Timer(PULSE.0 + 1 + client.index() as u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Timing {
    pub session: Timeout,
    pub election: Timeout,
    pub heartbeat: Timeout,
}

//! What can be said of the nodes that wait in one state.

use mutexlab_core::NodeId;
use mutexlab_harness::Time;

/// Whether a state's waiters can be served.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Liveness {
    /// For each there is an order of the pending steps that serves it, or that ends in a misuse.
    Served,
    /// For these there is none. With a time, that is no proof: nobody entered for so long.
    Stuck(Vec<NodeId>, Option<Time>),
    /// For these none was found within the budget.
    Unknown(Vec<NodeId>),
}

impl Liveness {
    /// The memory that the question may take when a verdict hangs on it.
    pub const THOROUGH: usize = 128 << 20;
    /// The same when it is asked again and again, and no answer does no harm.
    pub const QUICK: usize = 128 << 10;

    /// The memory for a verdict's question, in a check whose searches may hold `bytes`.
    pub fn share_of(bytes: usize) -> usize {
        Self::THOROUGH.min(bytes / 2)
    }
}

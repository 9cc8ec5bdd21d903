//! The run without faults that one with faults is measured against.

use crate::Time;

/// What the same algorithm did in the same setting and with the same seed, but without the faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Control {
    /// The longest time from issuing a request to its entry.
    pub longest_wait: Time,
    /// The longest time for which such a request waited at an idle lock.
    pub longest_idle: Time,
    /// The longest gap.
    pub longest_gap: Time,
    /// The same after the warm-up, in which an idle lock has to be fetched.
    pub longest_warm_gap: Time,
    /// How long the run lasted.
    pub length: Time,
}

//! What the simulator and the threads do with workloads, networks, faults and broken locks.
//!
//! Unless a test says otherwise, the delay T is 1 ms and a critical section lasts 5 ms.

mod common;
mod extras;
mod faults;
mod networks;
mod oracle;
mod outages;
mod panics;
#[cfg(all(unix, feature = "processes"))]
mod processes;
mod properties;
mod support;
mod verdicts;
mod withdrawals;
mod workloads;

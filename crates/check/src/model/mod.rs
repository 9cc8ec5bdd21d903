//! What can happen to a cluster when there is no clock.
//!
//! [`Rules`] says which steps are possible, and a [`Cluster`] what they do. [`Timers`] has the rules
//! of timers, an [`Inbox`] those of the links, and the harness those of faults. A [`World`] puts them
//! together for one run, and the exhaustive search does so for packed states.

mod cluster;
mod envelope;
mod execution;
mod inbox;
mod observer;
mod rules;
mod setup;
mod steps;
mod timers;
mod world;

pub(crate) use cluster::{Cluster, ProcessMisuse, disrupt};
pub(crate) use envelope::{Content, Envelope, SentMessage};
pub(crate) use execution::{Execution, Move};
pub(crate) use inbox::Inbox;
pub(crate) use observer::Observer;
pub(crate) use rules::{Rules, disruptions, is_disrupted, is_exposed, transitions};
pub(crate) use setup::{Setup, Timing};
pub(crate) use steps::Next;
pub(crate) use timers::Timers;
pub(crate) use world::{InboxPosition, World};

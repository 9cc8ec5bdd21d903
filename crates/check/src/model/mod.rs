//! What can happen to a cluster when there is no clock.
//!
//! A [`LocalState`] has the rules of one process, and an [`Inbox`] those of the links. The rules of faults
//! are the harness's, as in the engines. A [`World`] puts them together for one run, and the
//! exhaustive search does so for packed states.

mod cluster;
mod execution;
mod inbox;
mod local_state;
mod world;

pub(crate) use cluster::Cluster;
pub(crate) use execution::{Action, Execution, Fault, transition_up};
pub(crate) use inbox::{Content, Envelope, Inbox};
pub(crate) use local_state::LocalState;
pub(crate) use world::{Observer, SentMessage, Setup, World};

use mutexlab_core::{Misuse, NodeId};

/// A process broke a rule of the trait, which ends the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProcessMisuse {
    pub node: NodeId,
    pub misuse: Misuse,
}

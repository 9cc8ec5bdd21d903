//! General tools, driving the same algorithm code as mutexlab does.

pub mod bare_threads;
pub mod checker;
pub mod simulator;

use mutexlab_core::{Dispatch, NodeId, Outbox};

/// Moves a step's messages out, once per receiver, with no more copies than it must make.
#[inline]
fn drain<M: Clone>(out: &mut Outbox<M>, mut send: impl FnMut(NodeId, M)) {
    out.drain_outgoing().for_each(|outgoing| outgoing.for_each(&mut send));
}

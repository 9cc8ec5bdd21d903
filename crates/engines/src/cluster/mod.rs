//! Processes and their messages, with the algorithm's type erased.
//!
//! This is the only part of an engine that is compiled once for each algorithm. A message stays
//! here, in its own type, from the step that sends it to the one that receives it. The rest of the
//! engine moves only its id.

mod store;
mod typed;

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hasher;
use std::ops::Range;

use mutexlab_core::{Aside, Input, Misuse, NodeId, Phase, TimerChange, View};
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Resource;
use mutexlab_harness::trace::TracedMessage;

pub use self::typed::erase;
use crate::network::Network;
use crate::task::MessageId;

/// A message on its way from one cluster to another.
pub type Parcel = Box<dyn Any + Send>;

/// Processes of one algorithm, each in a numbered slot.
///
/// Each copy of a message that was sent must be received, unloaded or discarded once.
pub trait Cluster: Any + Send {
    fn len(&self) -> usize;
    /// A cluster with no processes, to [`append`](Self::append) to.
    fn empty(&self) -> Box<dyn Cluster>;
    /// Adds copies of some processes of `other`, which must be of the same algorithm.
    fn append(&mut self, other: &dyn Cluster, slots: Range<usize>);

    /// Takes a step of the lock `resource`, sends its messages, and replaces `effects` with its own.
    fn step(
        &mut self,
        slot: usize,
        resource: Resource,
        input: Input<MessageId>,
        network: &mut Network<'_>,
        now: Time,
        effects: &mut Effects,
    );
    /// Takes such a step for one packet after another that is due before `limit`, until a packet or a
    /// step needs the driver, or `most` steps have been taken. The first packet must not need it.
    ///
    /// Most steps only send, so many can be taken in one call.
    fn deliver(
        &mut self,
        network: &mut Network<'_>,
        limit: Time,
        most: usize,
        slots: Slots,
        effects: &mut Effects,
    ) -> Delivered;
    /// Loses all but what the algorithm saves. The process began as the one at `index` of `initial`.
    fn crash(&mut self, slot: usize, initial: &dyn Cluster, index: usize) -> Result<(), Misuse>;

    fn phase(&self, slot: usize) -> Phase;
    fn is_server(&self, slot: usize, nodes: usize) -> bool;
    fn region(&self, slot: usize) -> Option<usize>;
    /// Ask a cluster that has not started.
    fn uses_detector(&self) -> bool;
    fn state(&self, slot: usize) -> &dyn Debug;
    fn view(&self, slot: usize) -> View;
    /// Those of the steps since the last call. None are kept before the first.
    fn take_asides(&mut self) -> Vec<Aside>;
    fn hash_processes(&self, slots: Range<usize>, hasher: &mut dyn Hasher);

    fn discard(&mut self, id: MessageId);
    fn unload(&mut self, id: MessageId) -> Parcel;
    /// A further copy, which leaves those that were sent as they are.
    fn copy(&self, id: MessageId) -> Parcel;
    fn load(&mut self, parcel: Parcel) -> MessageId;
    fn traced(&self, id: MessageId, from: NodeId, to: NodeId) -> TracedMessage;
    fn hash_message(&self, id: MessageId, hasher: &mut dyn Hasher);
}

/// Where the processes of some consecutive ids are: those of the first lock, then of the second, and
/// so on.
#[derive(Clone, Copy)]
pub struct Slots {
    pub first: NodeId,
    pub per_lock: usize,
}

impl Slots {
    #[inline(always)]
    pub fn of(self, node: NodeId, lock: Resource) -> usize {
        lock.index() * self.per_lock + (node.index() - self.first.index())
    }

    pub fn of_lock(self, lock: Resource) -> Range<usize> {
        lock.index() * self.per_lock..(lock.index() + 1) * self.per_lock
    }

    pub fn ids(self) -> Range<usize> {
        self.first.index()..self.first.index() + self.per_lock
    }
}

/// How far [`Cluster::deliver`] came.
pub struct Delivered {
    pub steps: usize,
    /// The time of the last step.
    pub at: Time,
    /// Who took that step, if it needs the driver. Otherwise the effects have been left alone.
    pub effects_of: Option<(NodeId, Resource)>,
}

/// What one step asks of its driver.
#[derive(Default)]
pub struct Effects {
    /// Whether the step did anything but send. If not, the fields below are those of an earlier step.
    pub is_eventful: bool,
    pub misuse: Option<Box<Misuse>>,
    pub entered: bool,
    pub fence: Option<u64>,
    pub timers: Vec<TimerChange>,
}

//! The side of a cluster that knows the algorithm.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use mutexlab_core::{
    Aside, Dispatch, Input, Message, Misuse, MutexAlgorithm, NodeId, Outbox, Outgoing, Phase,
    Process, View,
};
use mutexlab_harness::Time;
use mutexlab_harness::monitor::{Resource, encoded_size};
use mutexlab_harness::trace::{TracedMessage, view_of};

use super::store::Store;
use super::{Cluster, Delivered, Effects, Parcel, Slots};
use crate::network::{Label, Network};
use crate::task::{MessageId, Packet};

const MOST_SPARE_PARCELS: usize = 256;
const ONE_ALGORITHM: &str = "a run has one algorithm";

/// The cluster of all the `processes` of one lock.
pub fn erase<A: MutexAlgorithm>(processes: Vec<Process<A>>) -> Box<dyn Cluster> {
    let out = Outbox::new(NodeId::new(0), processes.len());
    Box::new(Typed::new(processes, out))
}

struct Typed<A: MutexAlgorithm> {
    processes: Vec<Process<A>>,
    out: Outbox<A::Message>,
    messages: Store<A::Message>,
    /// Parcels that have been emptied. Using them again saves a thread most of its allocations.
    spare_parcels: Vec<Box<Option<A::Message>>>,
}

impl<A: MutexAlgorithm> Typed<A> {
    fn new(processes: Vec<Process<A>>, out: Outbox<A::Message>) -> Self {
        Self { processes, out, messages: Store::new(), spare_parcels: Vec::new() }
    }

    fn processes_of(cluster: &dyn Cluster) -> &[Process<A>] {
        &(cluster as &dyn Any).downcast_ref::<Self>().expect(ONE_ALGORITHM).processes
    }

    /// Sends the messages that are in the outbox.
    #[inline(always)]
    fn send(&mut self, resource: Resource, network: &mut Network<'_>, now: Time) {
        let from = self.out.me();
        for Outgoing { receivers, addressing, message } in self.out.drain_outgoing() {
            let label = Label { addressing, kind: message.kind(), bytes: encoded_size(&message) };
            let id = self.messages.add(message, receivers.end - receivers.start);
            network.send(now, Packet::new(from, receivers, resource, id), label);
        }
    }

    #[inline(always)]
    fn foresee(&self, packets: &[(Time, Packet)], limit: Time, slots: Slots) {
        A::foresee(packets.iter().take_while(|(at, _)| *at < limit).flat_map(|(_, packet)| {
            let first = slots.of(packet.to, packet.resource);
            let receivers = self.processes[first..].iter().take(packet.receivers as usize);
            receivers.map(|it| (it.algorithm(), packet.from, self.messages.get(packet.message)))
        }));
    }

    /// Copies the rest of the step that is in the outbox to `effects`.
    #[inline(always)]
    fn report(&self, result: Result<(), Box<Misuse>>, effects: &mut Effects) {
        effects.is_eventful = result.is_err() || self.out.is_eventful();
        if effects.is_eventful {
            (effects.misuse, effects.entered) = (result.err(), self.out.entered());
            effects.fence = self.out.fence();
            self.out.timers().clone_into(&mut effects.timers);
        }
    }
}

impl<A: MutexAlgorithm> Cluster for Typed<A> {
    fn len(&self) -> usize {
        self.processes.len()
    }

    fn empty(&self) -> Box<dyn Cluster> {
        let out = Outbox::new(NodeId::new(0), self.out.processes());
        Box::new(Self::new(Vec::new(), out))
    }

    fn append(&mut self, other: &dyn Cluster, slots: Range<usize>) {
        self.processes.extend_from_slice(&Self::processes_of(other)[slots]);
    }

    fn step(
        &mut self,
        slot: usize,
        resource: Resource,
        input: Input<MessageId>,
        network: &mut Network<'_>,
        now: Time,
        effects: &mut Effects,
    ) {
        let input = input.map(|id| self.messages.take(id));
        let result = self.processes[slot].step(input, &mut self.out);
        if result.is_ok() && self.out.has_outgoing() {
            self.send(resource, network, now);
        }
        self.report(result.map_err(Box::new), effects);
    }

    fn deliver(
        &mut self,
        network: &mut Network<'_>,
        limit: Time,
        most: usize,
        slots: Slots,
        effects: &mut Effects,
    ) -> Delivered {
        let (mut steps, mut now) = (0, Time::ZERO);
        while steps < most
            && let Some(&(at, packet)) = network.in_flight.first_before(limit)
            && packet.incarnation.is_none()
        {
            self.foresee(network.in_flight.next_items(), limit, slots);
            let Self { processes, out, messages, .. } = self;
            let Packet { from, to, resource, message, .. } = packet;
            let slot = slots.of(to, resource);
            now = at;
            let result = if packet.receivers == 1 {
                network.in_flight.remove_first();
                steps += 1;
                if packet.is_unpaid {
                    network.charge(now, packet);
                    continue;
                }
                processes[slot].receive(from, messages.take(message), out)
            } else {
                let receivers = &mut processes[slot..][..packet.receivers as usize];
                let (reached, result) =
                    Process::receive_in_turn(receivers, from, messages.get(message), out);
                messages.discard(message, reached as u32);
                let first = network.in_flight.first_mut();
                first.split_off(reached as u32);
                if first.receivers == 0 {
                    network.in_flight.remove_first();
                }
                steps += reached;
                result
            };
            let mut needs_driver = result.is_err() || out.is_eventful();
            if result.is_ok() && out.has_outgoing() {
                self.send(resource, network, now);
                needs_driver |= !network.unrouted.is_empty();
            }
            if needs_driver {
                self.report(result, effects);
                return Delivered { steps, at: now, effects_of: Some((self.out.me(), resource)) };
            }
        }
        Delivered { steps, at: now, effects_of: None }
    }

    fn crash(&mut self, slot: usize, initial: &dyn Cluster, index: usize) -> Result<(), Misuse> {
        self.processes[slot].crash(&Self::processes_of(initial)[index])
    }

    fn phase(&self, slot: usize) -> Phase {
        self.processes[slot].phase()
    }

    fn is_server(&self, slot: usize, nodes: usize) -> bool {
        self.processes[slot].is_server(nodes)
    }

    fn region(&self, slot: usize) -> Option<usize> {
        self.processes[slot].algorithm().region()
    }

    fn uses_detector(&self) -> bool {
        self.processes[0].uses_detector(self.processes.len())
    }

    fn state(&self, slot: usize) -> &dyn Debug {
        self.processes[slot].algorithm()
    }

    fn take_asides(&mut self) -> Vec<Aside> {
        self.out.take_asides()
    }

    fn view(&self, slot: usize) -> View {
        view_of(&self.processes[slot])
    }

    fn hash_processes(&self, slots: Range<usize>, mut hasher: &mut dyn Hasher) {
        self.processes[slots].iter().for_each(|process| process.hash(&mut hasher));
    }

    fn discard(&mut self, id: MessageId) {
        self.messages.discard(id, 1);
    }

    fn unload(&mut self, id: MessageId) -> Parcel {
        let mut parcel = self.spare_parcels.pop().unwrap_or_default();
        *parcel = Some(self.messages.take(id));
        parcel
    }

    fn copy(&self, id: MessageId) -> Parcel {
        Box::new(Some(self.messages.get(id).clone()))
    }

    fn load(&mut self, parcel: Parcel) -> MessageId {
        let mut parcel = parcel.downcast::<Option<A::Message>>().expect(ONE_ALGORITHM);
        let id = self.messages.add(parcel.take().expect("a parcel is sent full"), 1);
        if self.spare_parcels.len() < MOST_SPARE_PARCELS {
            self.spare_parcels.push(parcel);
        }
        id
    }

    fn traced(&self, id: MessageId, from: NodeId, to: NodeId) -> TracedMessage {
        TracedMessage::new(from, to, self.messages.get(id))
    }

    fn hash_message(&self, id: MessageId, mut hasher: &mut dyn Hasher) {
        self.messages.get(id).hash(&mut hasher);
    }
}

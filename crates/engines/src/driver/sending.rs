//! Moves a step's messages from the outbox to the network, and counts them.

use std::ops::Range;

use mutexlab_core::{Message, MutexAlgorithm, NodeId, Outbox, Recipient};
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Resource;
use mutexlab_harness::trace::{Choice, TracedMessage};

use super::{Driver, Host};
use crate::faults::Route;
use crate::sim::Convoy;
use crate::task::{Header, Incarnation, Packet};

/// What counts as one message: a single one, or a whole multicast where the run counts it so.
#[derive(Default)]
struct Transmission {
    departure: Time,
    left_region: bool,
}

impl<A: MutexAlgorithm> Driver<'_, A> {
    #[inline(never)]
    pub(super) fn send_all(
        &mut self,
        host: &mut impl Host<A::Message>,
        from: NodeId,
        resource: Resource,
    ) {
        if !self.plain {
            return self.send_all_with_extras(host, from, resource);
        }
        let Self { out, traffic, wire, setting, .. } = self;
        let (now, latency) = (host.now(), setting.latency);
        for_each_convoy(out, |receivers, message| {
            traffic.sent(from, &message, receivers.len());
            traffic.addressed(from, receivers.clone());
            if let Some(line) = host.line() {
                return line.push(Convoy {
                    at: now + latency.shortest(),
                    from,
                    receivers,
                    resource,
                    message,
                });
            }
            let last = receivers.end - 1;
            for to in (receivers.start..last).map(NodeId::new) {
                let packet =
                    Packet { header: Header::new(from, to, resource), message: message.clone() };
                host.post(wire.arrival(from, to, &latency, now, now), packet);
            }
            let to = NodeId::new(last);
            let packet = Packet { header: Header::new(from, to, resource), message };
            host.post(wire.arrival(from, to, &latency, now, now), packet);
        });
    }

    #[inline(never)]
    fn send_all_with_extras(
        &mut self,
        host: &mut impl Host<A::Message>,
        from: NodeId,
        resource: Resource,
    ) {
        let mut outgoing = std::mem::take(self.out.outgoing());
        let mut transmission = Transmission::default();
        let processes = self.out.processes();
        for (recipient, message) in outgoing.drain(..) {
            let mut send = |to, continues: bool, message| {
                if !(continues && self.setting.multicast) {
                    transmission = self.begin_transmission(from, &message, host.now());
                }
                self.send(host, Header::new(from, to, resource), message, &mut transmission);
            };
            match recipient {
                Recipient::One(to) => send(to, false, message),
                Recipient::Also(to) => send(to, true, message),
                Recipient::Others => {
                    for (index, to) in NodeId::all(processes).filter(|&to| to != from).enumerate() {
                        send(to, index > 0, message.clone());
                    }
                }
            }
        }
        // Handing the buffer back keeps its capacity.
        *self.out.outgoing() = outgoing;
    }

    fn begin_transmission(
        &mut self,
        from: NodeId,
        message: &A::Message,
        now: Time,
    ) -> Transmission {
        self.traffic.sent(from, message, 1);
        Transmission {
            departure: self.wire.spend(from, self.setting.send_cost, now),
            left_region: false,
        }
    }

    fn send(
        &mut self,
        host: &mut impl Host<A::Message>,
        mut header: Header,
        message: A::Message,
        transmission: &mut Transmission,
    ) {
        let Header { from, to, .. } = header;
        self.traffic.addressed(from, to.index()..to.index() + 1);
        if let Some(geography) = &self.setting.geography {
            let region = |process| geography.region_of(process, self.setting.nodes);
            if region(from) != region(to) && !std::mem::replace(&mut transmission.left_region, true)
            {
                self.traffic.left_region();
            }
        }
        if let Some(tracer) = &mut self.tracer {
            header.trace_index = tracer.sent(TracedMessage {
                from,
                to,
                kind: message.kind(),
                text: format!("{message:?}"),
            });
        }
        let delay = self.setting.delay(from, to);
        let mut arrival = self.wire.arrival(from, to, delay, host.now(), transmission.departure);
        if self.has_faults {
            let route = host.with_run(|run, now| run.route(header.link(), now, arrival));
            // A lost message still takes its time, so that a diagram can show where it was going.
            (arrival, header.incarnation) = match route {
                Route::Carried(arrival, incarnation) => (arrival, incarnation),
                Route::Blocked | Route::LostByChance { .. } => (arrival, Incarnation::NONE),
            };
            if let Route::LostByChance { .. } = route {
                self.note_choice(Choice::Lose(header.trace_index as usize));
            }
        }
        host.post(arrival, Packet { header, message });
    }
}

/// Empties the outbox. Copies of one message to consecutive ids, as in a broadcast, come as one.
#[inline(always)]
fn for_each_convoy<M: Message>(out: &mut Outbox<M>, mut send: impl FnMut(Range<usize>, M)) {
    let (me, processes) = (out.me().index(), out.processes());
    let mut outgoing = out.outgoing().drain(..);
    // A broadcast goes to the ids below the sender's, and then to those above.
    let mut second_half = None;
    loop {
        let (receivers, message) = match second_half.take() {
            Some(message) => (me + 1..processes, message),
            None => match outgoing.next() {
                None => return,
                Some((Recipient::Others, message)) => {
                    second_half = Some(message.clone());
                    (0..me, message)
                }
                Some((Recipient::One(to) | Recipient::Also(to), message)) => {
                    let mut receivers = to.index()..to.index() + 1;
                    while let [(Recipient::One(next) | Recipient::Also(next), same), ..] =
                        outgoing.as_slice()
                        && next.index() == receivers.end
                        && *same == message
                    {
                        receivers.end += 1;
                        outgoing.next();
                    }
                    (receivers, message)
                }
            },
        };
        if !receivers.is_empty() {
            send(receivers, message);
        }
    }
}

//! Sees to the messages that a fault or a trace concerns, as they leave and as they arrive.

use mutexlab_core::Input;
use mutexlab_harness::Time;
use mutexlab_harness::faults::Status;
use mutexlab_harness::trace::{Action, Cause};

use super::Driver;
use crate::faults::Route;
use crate::host::Host;
use crate::task::{Incarnation, Packet, Work};

impl Driver<'_> {
    /// Sends on what the network has held back of the latest step.
    #[inline(never)]
    pub(super) fn route(&mut self, host: &mut impl Host) {
        for index in 0..self.network.unrouted.len() {
            let (arrival, mut rest) = self.network.unrouted[index];
            while rest.receivers > 0 {
                match self.network.calm.reach(host.now()..arrival, &rest) {
                    0 => self.route_one(host, arrival, rest.split_off(1)),
                    safe => self.network.in_flight.push(arrival, rest.split_off(safe)),
                }
            }
        }
        self.network.unrouted.clear();
    }

    fn route_one(&mut self, host: &mut impl Host, arrival: Time, packet: Packet) {
        if let Some(tracer) = &mut self.tracer {
            tracer.sent(&packet, self.cluster.traced(packet.message, packet.from, packet.to));
        }
        let route = match self.has_faults {
            true => host.with_run(|run, now| run.route(packet.link(), now, arrival)),
            false => Route::Carried(arrival, Incarnation::default()),
        };
        // A lost message still takes its time, so that a diagram can show where it was going.
        let (arrival, incarnation) = match route {
            Route::Carried(arrival, incarnation) => (arrival, incarnation),
            Route::Blocked | Route::LostByChance { .. } => (arrival, Incarnation::NONE),
        };
        if let Route::LostByChance { .. } = route {
            self.note_choice(Action::Lose(self.place_in_trace(&packet)));
        }
        self.network.in_flight.push(arrival, Packet { incarnation: Some(incarnation), ..packet });
    }

    /// Handles a packet that has one receiver.
    pub fn deliver(&mut self, host: &mut impl Host, packet: Packet) {
        let Packet { from, to, resource, message, incarnation, .. } = packet;
        let index = self.place_in_trace(&packet);
        match self.status(host, to, incarnation) {
            Status::Running if packet.is_unpaid => {
                self.network.charge(host.now(), packet);
                host.dispatch(&mut self.network.in_flight, &mut *self.cluster);
            }
            Status::Running => {
                self.note_choice(Action::Deliver(index));
                self.step(host, to, resource, Input::Message(from, message), Cause::Deliver(index));
                self.begin_due_faults(host, to);
            }
            Status::Paused => self.hold(to, Work::Packet(packet)),
            Status::Absent | Status::Crashed | Status::Gone => {
                self.cluster.discard(message);
                self.network.traffic.lost();
                self.trace(host.now(), to, Cause::Lose(index));
            }
        }
    }
}

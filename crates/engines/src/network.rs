//! Takes the messages that a driver's processes send, counts them, and holds them until they arrive.

use std::ops::Range;

use mutexlab_core::{Addressing, NodeId};
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Traffic;
use mutexlab_harness::setting::Setting;

use crate::cluster::Slots;
use crate::faults::Calm;
use crate::queue::Queue;
use crate::spec::RunSpec;
use crate::task::Packet;
use crate::wire::Wire;

pub struct Network<'a> {
    setting: &'a Setting,
    path: Path,
    /// Where each process stands, if the run has regions.
    regions: Vec<u8>,
    latest: Transmission,
    pub wire: Wire,
    pub traffic: Traffic,
    pub in_flight: Queue<Packet>,
    /// Whether there is neither a fault nor a trace.
    is_undisturbed: bool,
    pub calm: Calm,
    /// The packets of the latest step, from the first that the calm does not cover. The driver must
    /// route them. No later one may pass them, since the order of sending breaks ties.
    pub unrouted: Vec<(Time, Packet)>,
}

/// How much work it is to send a message. The first two are short cuts, and give the same results
/// as the third.
#[derive(Clone, Copy)]
enum Path {
    /// Receivers with consecutive ids can share a packet.
    FixedDelay(Time),
    OneLatency,
    /// With regions, costs or multicasts.
    General,
}

/// What the network needs to know of a message.
#[derive(Clone, Copy)]
pub struct Label {
    pub addressing: Addressing,
    pub kind: &'static str,
    pub bytes: usize,
}

/// What counts as one message: a single one, or a whole multicast where the run counts it so.
#[derive(Default)]
struct Transmission {
    departure: Time,
    left_region: bool,
}

impl<'a> Network<'a> {
    /// For the messages that the processes in `slots` send.
    pub fn new(spec: RunSpec<'a>, slots: Slots, is_traced: bool) -> Self {
        let RunSpec { setting, seed, processes, .. } = spec;
        let regions = setting.geography.iter().flat_map(|geography| {
            NodeId::all(processes).map(|process| geography.region_of(process, setting.nodes))
        });
        Self {
            setting,
            path: match spec.has_plain_links() {
                true => spec.fixed_delay().map_or(Path::OneLatency, Path::FixedDelay),
                false => Path::General,
            },
            regions: regions.map(|it| it.try_into().expect("regions are limited")).collect(),
            latest: Transmission::default(),
            wire: Wire::new(setting, seed, slots.ids(), processes),
            traffic: Traffic::new(processes),
            is_undisturbed: !(spec.has_faults() || is_traced),
            calm: Calm::NEVER,
            in_flight: Queue::new(),
            unrouted: Vec::new(),
        }
    }

    /// Sends `packet` to each of its receivers.
    #[inline(always)]
    pub fn send(&mut self, now: Time, packet: Packet, label: Label) {
        match self.path {
            Path::FixedDelay(delay) => {
                self.count(&packet, label, packet.receivers);
                self.post(now..now + delay, packet);
            }
            Path::OneLatency => {
                self.count(&packet, label, packet.receivers);
                if packet.receivers > 1 {
                    return self.send_to_many(now, packet);
                }
                let delay = self.wire.delays(&packet, &self.setting.latency, now)[0];
                self.post(now..now + delay, packet);
            }
            Path::General => {
                let is_one = self.setting.multicast && label.addressing != Addressing::Unicast;
                let is_new = label.addressing == Addressing::Multicast;
                let transmissions = if is_one { is_new.into() } else { packet.receivers };
                self.count(&packet, label, transmissions);
                self.send_generally(now, packet, transmissions);
            }
        }
    }

    #[inline(always)]
    fn count(&mut self, packet: &Packet, label: Label, transmissions: u32) {
        self.traffic.sent(packet.from, label.kind, label.bytes, transmissions.into());
        self.traffic.addressed(
            packet.from,
            packet.to.index()..packet.to.index() + packet.receivers as usize,
        );
    }

    #[inline(never)]
    fn send_to_many(&mut self, now: Time, mut rest: Packet) {
        while rest.receivers > 0 {
            let delays = self.wire.delays(&rest, &self.setting.latency, now);
            let packet = rest.split_off(delays.len() as u32);
            let flight = || now..now + delays.iter().copied().fold(Time::ZERO, Time::max);
            if self.is_undisturbed
                || (self.unrouted.is_empty() && self.calm.covers(flight(), &packet))
            {
                self.in_flight.extend(packet.spread(now, delays));
            } else {
                self.unrouted.extend(packet.spread(now, delays));
                self.in_flight.sort_later();
            }
        }
    }

    /// The first `transmissions` of its copies are messages of their own. The others are part of the
    /// one before.
    #[inline(never)]
    fn send_generally(&mut self, now: Time, mut rest: Packet, transmissions: u32) {
        let Setting { geography, latency, send_cost, handle_cost, .. } = self.setting;
        rest.is_unpaid = *handle_cost > Time::ZERO;
        for copy in 0..rest.receivers {
            let packet @ Packet { from, to, .. } = rest.split_off(1);
            if copy < transmissions {
                let departure = self.wire.spend(from, *send_cost, now);
                self.latest = Transmission { departure, left_region: false };
            }
            let delay = geography.as_ref().map_or(latency, |geography| {
                let [home, away] = [from, to].map(|process| self.regions[process.index()]);
                if home != away && !std::mem::replace(&mut self.latest.left_region, true) {
                    self.traffic.left_region();
                }
                geography.delay_between(home.into(), away.into())
            });
            let arrival = self.wire.arrival(from, to, delay, now, self.latest.departure);
            self.post(now..arrival, packet);
        }
    }

    #[inline(always)]
    fn post(&mut self, flight: Range<Time>, packet: Packet) {
        let arrival = flight.end;
        if self.is_undisturbed || (self.unrouted.is_empty() && self.calm.covers(flight, &packet)) {
            self.in_flight.push(arrival, packet);
        } else {
            self.unrouted.push((arrival, packet));
        }
    }

    /// `packet` has arrived, and arrives again when its receiver has spent the time that it costs.
    #[inline(always)]
    pub fn charge(&mut self, now: Time, packet: Packet) {
        let paid_at = self.wire.spend(packet.to, self.setting.handle_cost, now);
        self.in_flight.push(paid_at, Packet { is_unpaid: false, ..packet });
    }
}

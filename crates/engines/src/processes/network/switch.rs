//! Reads each packet from its sender's device, and loses it or writes it to its receiver's in time.
//!
//! It has a thread of its own, so that no packet waits while the controller starts a program.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::num::NonZeroU64;
use std::os::fd::AsFd;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mutexlab_core::NodeId;
use mutexlab_harness::Time;
use mutexlab_harness::faults::{Change, FaultState, Link};
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::rows::{Metric, Metrics};
use mutexlab_harness::setting::Setting;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::SUBNET;
use crate::agenda::{Agenda, Rank};
use crate::faults::Losses;
use crate::spec::RunSpec;
use crate::wire::Wire;

/// A flood of datagrams on a slow link loses what is beyond this, as at a real switch.
const MAX_PACKETS_IN_FLIGHT: usize = 100_000;
const MAX_PACKET_BYTES: usize = 65_535;

pub enum Order {
    Begin(Instant),
    Apply(Change),
}

pub struct Switch {
    orders: Sender<Order>,
    pub first_losses: Receiver<()>,
    /// The thread ends when this is closed.
    lifeline: PipeWriter,
    thread: JoinHandle<Counts>,
}

/// Of the packets since the run began.
#[derive(Default)]
struct Counts {
    packets: u64,
    lost: u64,
    /// The sum of their delays, and of the time by which they were later than that.
    delays: Time,
    lateness: Time,
}

impl Switch {
    /// `devices` are in the order of the processes.
    pub fn start(spec: RunSpec<'_>, devices: Vec<File>) -> io::Result<Self> {
        let RunSpec { setting, seed, processes, .. } = spec;
        let ((orders, ordered), (on_first_loss, first_losses)) = (channel(), channel());
        let (closed, lifeline) = io::pipe()?;
        let links = Links {
            setting: setting.clone(),
            wire: Wire::new(setting, seed, 0..processes, processes),
            state: FaultState::new(processes, &[]),
            losses: Losses::of(&spec.faults()),
            have_lost: HashSet::new(),
            stream: Stream::new(seed, Purpose::Faults, NodeId::new(0), 0),
            origin: None,
            on_first_loss,
            counts: Counts::default(),
        };
        let thread =
            thread::Builder::new().spawn(move || forward(&devices, links, &ordered, &closed))?;
        Ok(Self { orders, first_losses, lifeline, thread })
    }

    /// It holds for every packet that is read from now on.
    pub fn order(&self, order: Order) {
        self.orders.send(order).expect("the switch runs until it is finished");
    }

    pub fn finish(self, metrics: &mut Metrics) {
        drop(self.lifeline);
        let counts = self.thread.join().expect("the switch does not panic");
        metrics[Metric::Packets] = Some(counts.packets as f64);
        metrics[Metric::MessagesLost] = metrics[Metric::FaultsStruck].and(Some(counts.lost as f64));
        if counts.delays > Time::ZERO {
            let share = counts.lateness.millis() / counts.delays.millis();
            metrics[Metric::LateShare] = Some(share.max(metrics[Metric::LateShare].unwrap_or(0.0)));
        }
    }
}

/// Decides the fate of each packet. A process that is down or paused needs nothing from it, since
/// the kernel answers for that as it would on a real machine.
struct Links {
    setting: Setting,
    wire: Wire,
    state: FaultState,
    losses: Losses,
    /// Those of the `losses` that have lost a packet.
    have_lost: HashSet<usize>,
    stream: Stream,
    origin: Option<Instant>,
    on_first_loss: Sender<()>,
    counts: Counts,
}

impl Links {
    fn obey(&mut self, order: Order) {
        match order {
            Order::Begin(origin) => (self.origin, self.counts) = (Some(origin), Counts::default()),
            Order::Apply(change) => drop(self.state.apply(change)),
        }
    }

    /// When a packet arrives that is sent `now`, if it does.
    fn route(&mut self, link: Link, has_room: bool, now: Time) -> Option<Time> {
        self.counts.packets += 1;
        if !has_room || self.state.is_cut(link) || self.loses_by_chance() {
            self.counts.lost += 1;
            return None;
        }
        let delay = self.setting.delay(link.from, link.to);
        let arrival = self.wire.arrival(link.from, link.to, delay, now, now);
        self.counts.delays += arrival - now;
        Some(arrival)
    }

    fn loses_by_chance(&mut self) -> bool {
        let loss =
            self.origin.and_then(|it| self.losses.draw(it.elapsed().into(), &mut self.stream));
        if loss.is_some_and(|loss| self.have_lost.insert(loss)) {
            // Nobody listens once the run is over.
            self.on_first_loss.send(()).ok();
        }
        loss.is_some()
    }
}

fn forward(
    devices: &[File],
    mut links: Links,
    orders: &Receiver<Order>,
    closed: &PipeReader,
) -> Counts {
    // By default, the kernel may end each wait 50 µs late.
    rustix::thread::set_current_timer_slack(Some(NonZeroU64::MIN)).ok();
    let sources = devices.iter().map(File::as_fd).chain([closed.as_fd()]);
    let mut sources: Vec<_> =
        sources.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
    let is_ready = |source: &PollFd| !source.revents().is_empty();
    let (mut in_flight, mut buffer) =
        (Agenda::<(NodeId, Vec<u8>)>::new(), vec![0; MAX_PACKET_BYTES]);
    let began = Instant::now();
    let now = || Time::from(began.elapsed());
    while !is_ready(&sources[devices.len()]) {
        let wait =
            in_flight.peek().map(|(due, _)| Duration::from(due).saturating_sub(began.elapsed()));
        match poll(&mut sources, wait.and_then(|it| Timespec::try_from(it).ok()).as_ref()) {
            Err(Errno::INTR) => continue,
            polled => polled.expect("the devices are open"),
        };
        orders.try_iter().for_each(|order| links.obey(order));
        for from in NodeId::all(devices.len()).filter(|it| is_ready(&sources[it.index()])) {
            let length = (&devices[from.index()]).read(&mut buffer).expect("it has a packet");
            let (packet, has_room) =
                (&buffer[..length], in_flight.items().len() < MAX_PACKETS_IN_FLIGHT);
            if let Some(to) = receiver(packet).filter(|to| to.index() < devices.len())
                && let Some(arrival) = links.route(Link { from, to }, has_room, now())
            {
                in_flight.push(arrival, Rank::Early, (to, packet.to_vec()));
            }
        }
        while in_flight.next_at() <= now() {
            let (due, (to, packet)) = in_flight.pop().expect("it is due");
            links.counts.lateness += now() - due;
            links.counts.lost += u64::from((&devices[to.index()]).write_all(&packet).is_err());
        }
    }
    links.counts
}

/// The process whose address an IPv4 packet is for.
fn receiver(packet: &[u8]) -> Option<NodeId> {
    let (version, [subnet @ .., host]) = (packet.first()? >> 4, packet.get(16..20)?) else {
        return None;
    };
    (version == 4 && subnet == SUBNET).then_some(NodeId::new(host.checked_sub(1)?.into()))
}

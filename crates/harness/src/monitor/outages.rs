//! How long locks and nodes go without service: recovery time and availability.
//!
//! A *gap* is the time, between two entries to one lock, in which the second entrant was waiting and
//! no running node was inside. The recovery time is the longest gap, and availability follows from
//! each node's [`Spell`]s.

use std::ops::Range;

use mutexlab_core::{NodeId, Phase};

use super::spell::{Spell, Stretch};
use super::{Control, Resource};
use crate::Time;
use crate::faults::Status;
use crate::rows::{Metric, Metrics};
use crate::setting::Setting;

#[derive(Clone)]
pub(super) struct Outages {
    control: Control,
    /// The same figures of this run, in case it is itself a control.
    own: Control,
    clients: Vec<Client>,
    locks: Vec<Lock>,
    entries: u64,
    /// The longest gap that has ended since the first fault.
    longest_gap: Gap,
    /// Summed over the nodes, up to each one's `settled` time and without its present spell.
    running_nanos: u128,
    unserved_nanos: u128,
}

#[derive(Clone, Copy, Default)]
struct Client {
    status: Status,
    phase: Phase,
    resource: Resource,
    asked: Time,
    /// How many entries the run had made when it last restarted or joined.
    came_up: Option<u64>,
    /// Up to when its time has been counted.
    settled: Time,
    spell: Option<Spell>,
    /// The part of its withdrawn requests in the gap that follows the entry of this number.
    withdrawn: Option<(u64, Gap)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Gap {
    length: Time,
    spans_a_fault: bool,
}

impl Gap {
    /// Adds the part of `vacancy` from `wanted` on.
    fn add(&mut self, vacancy: &Range<Time>, wanted: Time, faults: &[Time]) {
        if vacancy.end > wanted {
            let waited = vacancy.start.max(wanted)..vacancy.end;
            self.length += waited.end - waited.start;
            self.spans_a_fault |= faults.iter().any(|moment| waited.contains(moment));
        }
    }
}

#[derive(Clone, Default)]
struct Lock {
    running_holders: usize,
    /// How many nodes are in a spell, and have last asked for this lock.
    spells: usize,
    /// Since when no running node has been inside, if none is.
    vacant_since: Time,
    /// The earlier times since the last entry in which none was. Only a pause makes several.
    vacancies: Vec<Range<Time>>,
    /// How many entries the run had made with this lock's last.
    last_entry: u64,
    /// When the latest of the requests that it has served was made.
    latest_served: Option<Time>,
}

impl Client {
    fn holds(self) -> bool {
        self.phase == Phase::Inside && self.status == Status::Running
    }

    /// How much of the present gap of `lock` its withdrawn requests waited through.
    fn gap_before(self, lock: &Lock) -> Gap {
        self.withdrawn.filter(|&(entry, _)| entry == lock.last_entry).unwrap_or_default().1
    }
}

impl Outages {
    pub fn new(setting: &Setting, control: Control) -> Self {
        Self {
            control,
            own: Control::default(),
            clients: vec![Client::default(); setting.active_nodes()],
            locks: vec![Lock::default(); setting.resources.count()],
            entries: 0,
            longest_gap: Gap::default(),
            running_nanos: 0,
            unserved_nanos: 0,
        }
    }

    pub fn request(&mut self, node: NodeId, resource: Resource, now: Time) {
        self.change(node, now, |client| {
            let spell = client.spell.or(Some(Spell::new(now)));
            *client = Client { phase: Phase::Waiting, resource, asked: now, spell, ..*client };
        });
    }

    /// `faults` are the moments at which faults have occurred.
    pub fn enter(&mut self, node: NodeId, faults: &[Time], is_warm: bool, now: Time) {
        let client @ Client { resource, asked, came_up, .. } = self.clients[node.index()];
        self.change(node, now, |it| {
            (it.phase, it.spell, it.withdrawn) = (Phase::Inside, None, None)
        });
        let lock = &mut self.locks[resource.index()];
        let mut gap = client.gap_before(lock);
        // One that was down could not wait, and must not hide how long the others did.
        let mut wanted = asked;
        if came_up >= Some(lock.last_entry) {
            let waiters = self
                .clients
                .iter()
                .filter(|it| it.phase == Phase::Waiting && it.resource == resource);
            wanted = waiters.map(|waiter| waiter.asked).fold(asked, Time::min);
        }
        self.entries += 1;
        lock.last_entry = self.entries;
        lock.latest_served = lock.latest_served.max(Some(asked));
        lock.vacancies.drain(..).for_each(|vacancy| gap.add(&vacancy, wanted, faults));
        if !faults.is_empty() {
            self.longest_gap = self.longest_gap.max(gap);
        }
        self.own.longest_gap = self.own.longest_gap.max(gap.length);
        if is_warm {
            self.own.longest_warm_gap = self.own.longest_warm_gap.max(gap.length);
        }
    }

    pub fn withdraw(&mut self, node: NodeId, faults: &[Time], now: Time) {
        let client = self.clients[node.index()];
        let lock = &self.locks[client.resource.index()];
        let mut gap = client.gap_before(lock);
        let present = (lock.running_holders == 0).then_some(lock.vacant_since..now);
        lock.vacancies.iter().chain(&present).for_each(|it| gap.add(it, client.asked, faults));
        let withdrawn = Some((lock.last_entry, gap));
        self.change(node, now, |it| (it.phase, it.withdrawn) = (Phase::Idle, withdrawn));
    }

    pub fn exit(&mut self, node: NodeId, now: Time) {
        self.change(node, now, |client| client.phase = Phase::Idle);
    }

    pub fn set_status(&mut self, process: NodeId, status: Status, now: Time) {
        if process.index() < self.clients.len() {
            let entries = self.entries;
            self.change(process, now, |client| {
                client.came_up = if client.status.is_up() { client.came_up } else { Some(entries) };
                client.status = status;
                if !status.is_up() {
                    (client.phase, client.spell, client.withdrawn) = (Phase::Idle, None, None);
                }
            });
        }
    }

    fn change(&mut self, node: NodeId, now: Time, change: impl FnOnce(&mut Client)) {
        self.settle(node.index(), now);
        let before = self.clients[node.index()];
        change(&mut self.clients[node.index()]);
        let after = self.clients[node.index()];
        if let (Some(spell), None) = (before.spell, after.spell) {
            self.unserved_nanos += u128::from(spell.unserved().nanos());
            if after.phase == Phase::Inside {
                self.own.longest_wait = self.own.longest_wait.max(spell.waited());
                self.own.longest_idle = self.own.longest_idle.max(spell.longest_idle);
            }
        }
        self.locks[before.resource.index()].spells -= usize::from(before.spell.is_some());
        let lock = &mut self.locks[after.resource.index()];
        lock.spells += usize::from(after.spell.is_some());
        match (before.holds(), after.holds()) {
            (false, true) => self.occupy(after.resource, now),
            (true, false) => {
                (lock.running_holders, lock.vacant_since) = (lock.running_holders - 1, now);
            }
            _ => {}
        }
    }

    fn occupy(&mut self, resource: Resource, now: Time) {
        let Lock { running_holders, spells, vacant_since, .. } = self.locks[resource.index()];
        if running_holders == 0 {
            // A shorter vacancy leaves nobody unserved, and is no record of a control.
            let is_control = self.control == Control::default();
            let ordinary = if is_control { self.own } else { self.control }.longest_idle;
            if spells > 0 && now - vacant_since > ordinary {
                (0..self.clients.len()).for_each(|index| self.settle(index, now));
            }
            self.locks[resource.index()].vacancies.push(vacant_since..now);
        }
        self.locks[resource.index()].running_holders += 1;
    }

    /// Counts the time of one node up to `now`.
    fn settle(&mut self, index: usize, now: Time) {
        let client = &mut self.clients[index];
        let lock = &self.locks[client.resource.index()];
        let stretch = Stretch {
            during: std::mem::replace(&mut client.settled, now)..now,
            is_waiting: client.phase == Phase::Waiting,
            is_running: client.status == Status::Running,
            vacant_since: (lock.running_holders == 0).then_some(lock.vacant_since),
        };
        if stretch.is_running {
            self.running_nanos += u128::from((now - stretch.during.start).nanos());
        }
        if let Some(spell) = &mut client.spell {
            spell.add(&stretch, &self.control);
        }
    }

    /// This run as the control of another, having ended at `end`.
    pub fn as_control(&self, end: Time) -> Control {
        Control { length: end, ..self.own }
    }

    /// How many of the nodes that request are up.
    pub fn nodes_left(&self) -> usize {
        self.clients.iter().filter(|client| client.status.is_up()).count()
    }

    /// The figures of a run whose last event was at `end`. Whoever waits then waits for good.
    pub fn add_metrics(&self, metrics: &mut Metrics, end: Time) {
        let waiters = || self.clients.iter().filter_map(|it| Some((it.resource, it.spell?.began)));
        let (unserved, left) = (waiters().count(), self.nodes_left());
        // A lock that has served a later request than a waiter's has only shut that waiter out.
        let is_dead =
            |(lock, began): (Resource, Time)| self.locks[lock.index()].latest_served <= Some(began);
        if unserved < left && !waiters().any(is_dead) {
            let (Gap { length, spans_a_fault }, ordinary) =
                (self.longest_gap, self.control.longest_warm_gap);
            let stands_out =
                length > self.control.longest_gap * 2 || (spans_a_fault && length >= ordinary);
            metrics[Metric::Recovery] = Some(length.max(ordinary).millis());
            metrics[Metric::RecoveryIsBound] = Some((!stands_out).into());
        }
        let stopped_early = unserved > 0 || left == 0;
        let end = if stopped_early { end.max(self.control.length) } else { end };
        metrics[Metric::Availability] = match self.entries {
            0 if unserved > 0 => Some(0.0),
            0 => None,
            _ => self.clone().availability(end),
        };
        metrics[Metric::NodesUnserved] = Some(unserved as f64);
    }

    fn availability(mut self, end: Time) -> Option<f64> {
        for node in NodeId::all(self.clients.len()) {
            self.change(node, end, |client| client.spell = None);
        }
        let Self { running_nanos, unserved_nanos, .. } = self;
        (running_nanos > 0).then(|| 1.0 - unserved_nanos as f64 / running_nanos as f64)
    }
}

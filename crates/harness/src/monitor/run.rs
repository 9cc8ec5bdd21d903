//! Watches one run, and turns its events into a verdict and figures. It decides nothing in the run.

use mutexlab_core::{Misuse, NodeId, Request, Sharing};

use super::backlog::Backlogs;
use super::fencing::Fencing;
use super::outages::Outages;
use super::parts::Parts;
use super::timeline::Slices;
use super::{Control, Entered, Monitor, NodeRecord, Resource, Stage, Traffic, findings};
use crate::faults::Status;
use crate::rows::{Engine, Measurement, Metric, Metrics, WAIT_QUANTILES};
use crate::setting::{Detector, Load, Setting};
use crate::{Event, Finding, Time};

/// A request must wait this many rounds of all the nodes before it can count as starved.
const STARVATION_ROUNDS: u64 = 100;

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has no faults, and stands alone.
    Alone,
    /// It has no faults, and is to be the control of one that has.
    Control,
    /// It has faults, and is measured against this control.
    Against(Control),
}

/// What the monitor made of a run.
pub struct Observed {
    /// The verdict and the figures.
    pub measurement: Measurement,
    /// What a run with faults needs to know, if this one was its control.
    pub control: Control,
    /// Whether open arrivals kept the lock so busy that they may be past its capacity.
    pub is_near_capacity: bool,
    /// Who was allowed inside together.
    pub sharing: Sharing,
}

/// The monitor of one run. Tell it of events in the order of their times.
#[derive(Clone)]
pub struct RunMonitor<'a> {
    setting: &'a Setting,
    sections: Monitor,
    parts: Parts,
    fencing: Fencing,
    outages: Option<Outages>,
    slices: Option<Box<Slices>>,
    backlogs: Option<Backlogs>,
    /// The sections and their parts as they were before the last requests, once those have begun.
    measured: Option<Box<(Monitor, Parts)>>,
    is_fair: bool,
    starving_wait: Time,
    planned_entries: u64,
    lock_weights: Option<Vec<f64>>,
    stage: Stage,
    /// How many entries had been made when the window of messages opened, and when it closed.
    window: [Option<u64>; 2],
    faults: Vec<Time>,
    /// Whether a process has stopped, a message has been lost or a peer has been suspected.
    is_disrupted: bool,
    last_status_change: Time,
    load_off: Option<Time>,
    exits: u64,
    withdrawals: u64,
    overlaps: u64,
    unfenced_overlaps: u64,
    arrivals_lost: u64,
    longest_timer: Option<Time>,
    /// Whether a timeout may be to blame for an overlap.
    rests_on_timing: bool,
    finding: Option<Finding>,
    ending: Option<Ending>,
}

/// How a run ended, if not with its last exit.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    /// Nothing more could happen, so the figures are whole.
    Stalled,
    /// It was broken off.
    Aborted,
}

impl<'a> RunMonitor<'a> {
    /// For a run of `processes` processes, servers included.
    pub fn new(setting: &'a Setting, processes: usize, role: Role) -> Self {
        let has_faults = !setting.faults.is_empty();
        let resources = setting.resources.count();
        Self {
            setting,
            sections: Monitor::for_run(setting.nodes, resources, setting.warm_up()),
            parts: Parts::new(setting, processes),
            fencing: Fencing::new(resources),
            outages: match role {
                Role::Alone => None,
                Role::Control => Some(Outages::new(setting, Control::default())),
                Role::Against(control) => Some(Outages::new(setting, control)),
            },
            slices: has_faults.then(|| Box::new(Slices::new(setting))),
            backlogs: setting.load.rate().map(|_| Backlogs::new(setting.active_nodes())),
            measured: None,
            is_fair: true,
            starving_wait: match setting.engine == Engine::Sim && !has_faults {
                true => setting.slowest_turn() * (STARVATION_ROUNDS * setting.nodes as u64),
                false => Time::NEVER,
            },
            planned_entries: setting.planned_entries(),
            lock_weights: setting.lock_weights(),
            stage: Stage::WarmUp,
            window: [None; 2],
            faults: Vec::new(),
            is_disrupted: false,
            last_status_change: Time::ZERO,
            load_off: None,
            exits: 0,
            withdrawals: 0,
            overlaps: 0,
            unfenced_overlaps: 0,
            arrivals_lost: 0,
            longest_timer: None,
            // A program may rest on timeouts without saying so.
            rests_on_timing: setting.detector_can_err() || setting.engine == Engine::Processes,
            finding: None,
            ending: None,
        }
    }

    /// For a lock that does not claim to be fair: no request is called starved, and the warm-up
    /// hides none that is overtaken.
    pub fn allow_starvation(&mut self) {
        (self.is_fair, self.starving_wait) = (false, Time::NEVER);
    }

    /// For a lock that may let several nodes in at once.
    pub fn allow(&mut self, sharing: Sharing) {
        self.sections.sharing = sharing;
    }

    /// Takes in one event.
    #[inline(always)]
    pub fn watch(&mut self, now: Time, event: Event) {
        match event {
            Event::Request { node, resource, request, arose } => {
                self.request(node, resource, request, arose, now)
            }
            Event::Enter { node, fence } => self.enter(node, fence, now),
            Event::Exit(node) => self.exit(node, now),
            Event::Withdraw(node) => self.withdraw(node, now),
            Event::LoadOff => {
                self.load_off = Some(now);
                self.sections.close_window(now);
                (self.stage, self.window[1]) = (Stage::Drain, Some(self.sections.entries()));
            }
            Event::LastRequests => self.end_measurement(),
            Event::Fault => self.faults.push(now),
            Event::Status(process, status) => self.set_status(process, status, now),
            Event::Disruption => self.disrupt(now),
            Event::ArrivalsLost(count) => self.arrivals_lost += count,
            Event::TimedOut(silence) => {
                self.stall(|waiting, since| findings::timed_out(waiting, since, silence));
            }
            Event::TimerSet(length) => {
                self.longest_timer = self.longest_timer.max(Some(length));
                self.rests_on_timing = true;
            }
        }
    }

    #[inline(always)]
    fn request(
        &mut self,
        node: NodeId,
        resource: Resource,
        request: Request,
        arose: Time,
        now: Time,
    ) {
        let alone = self.sections.outstanding() == 0;
        self.sections.request(node, resource, request, arose, now);
        // After a disruption in the warm-up it stays shut, so that it hides no part of a recovery.
        if self.stage == Stage::WarmUp && self.sections.is_warm() && !self.is_disrupted {
            (self.stage, self.window[0]) = (Stage::Window, Some(self.sections.entries()));
        }
        if let Some(outages) = &mut self.outages {
            outages.request(node, resource, now);
        }
        if let Some(backlogs) = self.backlogs.as_mut().filter(|_| self.measured.is_none()) {
            backlogs.request(node, arose, alone, now);
        }
    }

    #[inline(always)]
    fn enter(&mut self, node: NodeId, fence: Option<u64>, now: Time) {
        let mut entry = self.sections.enter(node, now);
        let is_starved = entry.wait > self.starving_wait && self.is_passed_over(node, &entry);
        if entry.measured_wait.is_none() && (is_starved || !self.is_fair) {
            entry.measured_wait = self.sections.measure_if_overtaken(node);
        }
        self.parts.entered(self.setting, node, self.resource_of(node), &entry);
        if let Some(number) = fence {
            let NodeRecord { resource, request, .. } = *self.sections.record(node);
            self.fencing.enter(node, resource, (self.sections.sharing, request), number);
        }
        if let Some(outages) = &mut self.outages {
            outages.enter(node, &self.faults, self.sections.is_warm(), now);
        }
        if let Some(slices) = &mut self.slices {
            slices.enter(now);
        }
        if entry.overlap.is_some() || is_starved {
            self.judge(node, &entry, now);
        }
    }

    /// Whether `node` was overtaken by over half of the run's entries that conflict with it. At a lock
    /// that is rarely asked for, that must also be more than a round.
    #[cold]
    fn is_passed_over(&self, node: NodeId, entry: &Entered) -> bool {
        let NodeRecord { resource, request, .. } = *self.sections.record(node);
        let Setting { reads, resources, nodes, .. } = self.setting;
        let weight = self.lock_weights.as_ref().map_or(1.0, |weights| weights[resource.index()]);
        let at_its_lock = self.planned_entries as f64 * weight / resources.count() as f64;
        let spares_reads = !self.sections.sharing.conflict(request, Request::SHARED);
        let rivals = at_its_lock * if spares_reads { 1.0 - reads.share() } else { 1.0 };
        entry.overtakes as f64 > (rivals / 2.0).max(*nodes as f64)
    }

    #[inline(always)]
    fn exit(&mut self, node: NodeId, now: Time) {
        self.sections.exit(node, now);
        self.exits += u64::from(self.measured.is_none());
        self.fencing.exit(node);
        if let Some(outages) = &mut self.outages {
            outages.exit(node, now);
        }
        if let Some(backlogs) = &mut self.backlogs {
            backlogs.exit(node, now);
        }
    }

    fn withdraw(&mut self, node: NodeId, now: Time) {
        self.withdrawals += 1;
        self.sections.withdraw(node, now);
        if let Some(outages) = &mut self.outages {
            outages.withdraw(node, &self.faults, now);
        }
        if let Some(backlogs) = &mut self.backlogs {
            backlogs.exit(node, now);
        }
    }

    fn set_status(&mut self, process: NodeId, status: Status, now: Time) {
        if status != Status::Absent {
            self.disrupt(now);
            self.sections.advance_to(now);
            self.last_status_change = now;
        }
        if !status.is_up() && process.index() < self.setting.nodes {
            self.sections.void(process, now);
            self.fencing.forget(process);
        }
        if let Some(outages) = &mut self.outages {
            outages.set_status(process, status, now);
        }
    }

    #[cold]
    fn end_measurement(&mut self) {
        self.stage = Stage::LastRequests;
        self.measured = Some(Box::new((self.sections.clone(), self.parts.clone())));
    }

    /// What a fault does must not hide in the warm-up.
    fn disrupt(&mut self, now: Time) {
        self.sections.end_warm_up(now);
        self.is_disrupted = true;
    }

    #[cold]
    fn judge(&mut self, node: NodeId, entry: &Entered, now: Time) {
        let locks = &self.setting.resources;
        let name = (locks.count() > 1).then(|| locks.name(self.resource_of(node).index()));
        let lock = name.as_deref();
        if let Some(overlap) = &entry.overlap {
            self.overlaps += 1;
            self.unfenced_overlaps += u64::from(!self.fencing.protects(overlap));
            self.note(overlap.finding(lock, Some(now)));
            if !self.counts_overlaps() {
                self.ending = Some(Ending::Aborted);
            }
        } else {
            self.note(findings::starved(node, entry, lock, now));
        }
    }

    /// Under faults or timeouts, overlaps are what is being measured, and the run goes on.
    fn counts_overlaps(&self) -> bool {
        self.rests_on_timing || !self.setting.faults.is_empty()
    }

    /// Keeps the worst finding, and of equally bad ones the first.
    fn note(&mut self, finding: Finding) {
        if self.finding.as_ref().is_none_or(|worst| worst.verdict < finding.verdict) {
            self.finding = Some(finding);
        }
    }
}

/// What an engine may ask.
impl RunMonitor<'_> {
    /// The lock of `node`'s latest request.
    #[inline]
    pub fn resource_of(&self, node: NodeId) -> Resource {
        self.sections.record(node).resource
    }

    /// Whether the run has been ended early.
    #[inline]
    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// Whether a node waits or is inside.
    #[inline]
    pub fn has_pending_requests(&self) -> bool {
        self.sections.outstanding() > 0
    }

    /// A count that rises whenever a request begins, enters or ends.
    pub fn progress(&self) -> u64 {
        2 * self.sections.requests() + self.sections.entries() - self.sections.outstanding() as u64
    }

    /// How long nobody may be served, if the user allows `stuck_after` beyond the lock's timeouts.
    pub fn patience(&self, stuck_after: Time) -> Time {
        let detection = match self.setting.detector {
            Detector::Perfect => Time::ZERO,
            Detector::Timeout(timeout) => timeout,
        };
        stuck_after + (self.longest_timer.unwrap_or_default() + detection) * 2
    }

    /// How much of the run's load has been issued by `now`, from 0 to 1.
    pub fn share_done(&self, now: Time) -> f64 {
        let share = match self.setting.duration {
            Some(duration) => now.millis() / duration.millis(),
            None => self.sections.requests() as f64 / self.setting.entries as f64,
        };
        share.min(1.0)
    }

    /// The locks that a node waits for although there is room for it.
    pub fn stalled_locks(&self) -> impl Iterator<Item = Resource> {
        self.sections.stalled_locks()
    }

    /// Whether a fault that is aimed at the holder hits `node`. Of the holders of several locks, it
    /// hits one that most nodes wait for.
    pub fn is_holder(&self, node: NodeId) -> bool {
        self.sections.is_most_awaited_holder(node)
    }

    /// The node that a fault which is aimed at a waiter hits.
    pub fn longest_waiter(&self) -> Option<NodeId> {
        self.sections.longest_waiter()
    }

    /// Whether every node that requests is down.
    pub fn has_no_node_left(&self) -> bool {
        self.outages.as_ref().is_some_and(|outages| outages.nodes_left() == 0)
    }

    /// The stage that the messages which are sent now belong to.
    #[inline]
    pub fn stage(&self) -> Stage {
        self.stage
    }
}

/// The ways in which an engine ends a run early.
impl RunMonitor<'_> {
    /// Nothing that is pending can serve a request.
    pub fn stalled(&mut self) {
        self.stall(findings::stuck);
    }

    fn stall(&mut self, finding: impl FnOnce(Vec<NodeId>, Time) -> Finding) {
        self.ending = Some(Ending::Stalled);
        let waiting: Vec<NodeId> = self.sections.waiting().collect();
        if let Some(since) = waiting.iter().map(|&node| self.sections.record(node).arose).min() {
            self.note(finding(waiting, since));
        }
    }

    /// `process` broke a rule of the trait.
    pub fn misused(&mut self, process: NodeId, misuse: &Misuse, now: Time) {
        self.ending = Some(Ending::Aborted);
        self.note(findings::misuse(process, misuse, now));
    }

    /// The program of `process` has died or broken the protocol. That replaces any other finding,
    /// since a holder that dies unnoticed would seem to overlap with the next.
    pub fn program_failed(&mut self, process: NodeId, mistake: &str, now: Time) {
        self.ending = Some(Ending::Aborted);
        self.finding = Some(findings::program_failed(process, mistake, now));
    }

    /// The engine has run out of a budget.
    pub fn gave_up(&mut self, reason: &str, now: Time) {
        self.ending = Some(Ending::Aborted);
        self.note(findings::limit(self.sections.waiting().collect(), reason, now));
    }
}

impl RunMonitor<'_> {
    /// The run's verdict and figures.
    pub fn finish(mut self, traffic: &Traffic) -> Observed {
        let setting = self.setting;
        if self.has_no_node_left() {
            self.note(findings::no_node_left(self.sections.entries(), self.last_status_change));
        }
        if let Some(load_off) = self.load_off.filter(|_| self.sections.requests() == 0) {
            self.note(findings::limit(
                Vec::new(),
                "no node had asked yet; raise --duration",
                load_off,
            ));
        }
        let in_window = self.window[0].zip(self.window[1]).map(|(opened, closed)| closed - opened);
        if let (Some(duration), None, Some(Ending::Stalled)) =
            (setting.duration, self.load_off, self.ending)
        {
            self.watch(duration.max(self.sections.now()), Event::LoadOff);
        }
        let (sections, parts) = self.measured();
        let (traffic, end) = (traffic.counted(), self.sections.now());
        let waits = sections.waits().quantiles_ms(WAIT_QUANTILES);
        let mut run = Measurement {
            finding: self.finding.clone(),
            metrics: sections.metrics(),
            wait_quantiles_ms: waits.into_iter().flatten().collect(),
            ..Measurement::default()
        };
        traffic.add_to(&mut run, setting, sections.entries(), in_window);
        // At light load, or in less than a round, unequal counts show only chance.
        let nodes = setting.active_nodes();
        let shows_shares = setting.load != Load::Light && sections.waits_measured() >= nodes as u64;
        run.metrics[Metric::Fairness] = sections.fairness(nodes).filter(|_| shows_shares);
        if setting.load == Load::Burst {
            // None of those that ask at once has asked earlier.
            run.metrics[Metric::MaxOvertakes] = None;
        }
        parts.add_to(&mut run, setting, sections, traffic);
        run.metrics[Metric::Timeout] = self.longest_timer.map(Time::millis);
        let can_give_up = self.withdrawals > 0 || setting.give_up_after.is_some();
        run.metrics[Metric::RequestsWithdrawn] = can_give_up.then_some(self.withdrawals as f64);
        run.metrics[Metric::FencingFaults] = self.fencing.out_of_order.map(|it| it as f64);
        if self.counts_overlaps() {
            run.metrics[Metric::Overlaps] = Some(self.overlaps as f64);
            run.metrics[Metric::OverlapsUnfenced] = Some(self.unfenced_overlaps as f64);
            run.metrics[Metric::StaleWrites] = self.fencing.stale_writes.map(|it| it as f64);
        }
        if !setting.faults.is_empty() {
            self.add_fault_figures(&mut run);
        }
        if let Some(backlogs) = &self.backlogs {
            let is_growing = backlogs.is_growing(setting.last_fault(), sections.now());
            run.metrics[Metric::Overloaded] = Some(is_growing.into());
        }
        Observed {
            measurement: run,
            control: self.outages.as_ref().map(|it| it.as_control(end)).unwrap_or_default(),
            sharing: self.sections.sharing,
            is_near_capacity: self.backlogs.is_some_and(|it| it.was_rarely_idle(end)),
        }
    }

    fn measured(&self) -> (&Monitor, &Parts) {
        self.measured.as_ref().map_or((&self.sections, &self.parts), |it| (&it.0, &it.1))
    }

    fn add_fault_figures(&self, run: &mut Measurement) {
        let unfinished = self.measured().0.requests() - self.exits - self.withdrawals;
        let (metrics, end) = (&mut run.metrics, self.sections.now());
        let is_whole = self.ending != Some(Ending::Aborted);
        metrics[Metric::FaultsStruck] = Some(self.faults.len() as f64);
        metrics[Metric::RequestsLost] = Some((unfinished + self.arrivals_lost) as f64);
        if let Some(outages) = self.outages.as_ref().filter(|_| is_whole) {
            metrics[Metric::NodesLeft] = Some(outages.nodes_left() as f64);
            outages.add_metrics(metrics, end);
            if self.sections.sharing.permits() > 1 {
                // A semaphore that has lost a permit for good serves on without any gap.
                (metrics[Metric::Recovery], metrics[Metric::RecoveryIsBound]) = (None, None);
            }
        }
        metrics[Metric::SectionsTooShort] = self.are_sections_too_short(metrics).map(f64::from);
        let load_off = self.load_off.unwrap_or(if is_whole { Time::NEVER } else { end });
        run.timeline = self.slices.as_ref().map(|slices| slices.timeline(load_off, &self.faults));
    }

    /// A lock that forgets or evicts its holder overlaps only if that is still inside when the lock
    /// serves again. So where faults could have done that, shorter sections leave it untested.
    fn are_sections_too_short(&self, metrics: &Metrics) -> Option<bool> {
        let Setting { faults, nodes, cs, .. } = self.setting;
        let evicting = faults.iter().filter(|fault| fault.can_evict(*nodes));
        let longest = evicting.map(|fault| fault.length().unwrap_or_default()).max()?;
        let stands_out = metrics[Metric::RecoveryIsBound] == Some(0.0);
        let recovery_ms = metrics[Metric::Recovery].filter(|_| stands_out).unwrap_or(0.0);
        (!self.faults.is_empty()).then(|| cs.mean().millis() < longest.millis().max(recovery_ms))
    }
}

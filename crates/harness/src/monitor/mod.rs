//! Turns requests, entries and exits into metrics, for the engines and for outside logs alike.

mod backlog;
mod control;
mod fencing;
mod findings;
mod lock;
mod log;
mod outages;
mod parts;
mod run;
mod samples;
mod spell;
mod timeline;
mod traffic;

pub use control::Control;
pub use lock::Resource;
use lock::{Lock, Tally, Usage};
pub use log::LogMonitor;
use mutexlab_core::{Mode, NodeId, Phase, Request, Sharing};
pub use run::{Observed, Role, RunMonitor};
pub use samples::Samples;
pub use traffic::{Stage, Traffic, encoded_size};

use crate::rows::{Metric, Metrics};
use crate::setting::WarmUp;
use crate::{Overlap, Time};

/// Watches the critical sections of one run. Tell it of events in the order of their times.
///
/// Each node must go from request to entry to exit, or give its request up; the caller sees to that.
#[derive(Clone, Debug)]
pub struct Monitor {
    nodes: Vec<NodeRecord>,
    locks: Vec<Lock>,
    sharing: Sharing,
    window: Window,
    requests: u64,
    entries: u64,
    outstanding: usize,
    now: Time,
    /// By the mode of the request.
    waits: [Samples; 2],
    has_reads: bool,
    sync_delays: Samples,
    response_nanos: u128,
    responses: u64,
    longest_wait: Time,
    most_overtakes: u64,
}

/// One node's latest request, and its counts. There can be millions of these.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NodeRecord {
    pub arose: Time,
    /// How many requests for the same lock came before, less those that were void before entry.
    rank: Tally,
    measured_entries: u32,
    pub resource: Resource,
    pub request: Request,
    pub phase: Phase,
    after_warm_up: bool,
}

/// The stretch of a run that rates cover.
#[derive(Clone, Debug)]
struct Window {
    warm_up: WarmUp,
    /// Whether it closes when the load goes off. A log's window closes with its last event.
    closes_with_load: bool,
    opened: Option<Snapshot>,
    closed: Option<Snapshot>,
}

/// The running totals at one end of the window.
#[derive(Clone, Debug)]
struct Snapshot {
    at: Time,
    entries: u64,
    usage: Vec<Usage>,
}

/// What went on in the window.
pub(crate) struct Rates {
    /// Entries a second.
    throughput: f64,
    /// For each lock, the mean share of its permits that were taken.
    pub utilizations: Vec<f64>,
    /// The mean number of nodes inside, over all locks.
    holders: f64,
}

/// What the monitor saw in one entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entered {
    /// A violation of safety, if those inside the same critical section left no room.
    pub overlap: Option<Overlap>,
    /// The time since the request.
    pub wait: Time,
    /// Among those that conflict with it, the entry's rank less the request's, or 0 if it came early.
    pub overtakes: u64,
    /// The wait as means and percentiles count it, unless it belongs to the warm-up.
    pub measured_wait: Option<Time>,
}

impl Monitor {
    /// For a run, whose `warm_up` is left out of the means, and whose drain is left out of the rates.
    pub(crate) fn for_run(nodes: usize, resources: usize, warm_up: WarmUp) -> Self {
        let mut monitor = Self::for_log(nodes, resources);
        monitor.window.warm_up = warm_up;
        monitor.window.closes_with_load = true;
        monitor
    }

    /// For a log: every request counts, and rates cover the time from its first event to its last.
    pub fn for_log(nodes: usize, resources: usize) -> Self {
        Self {
            nodes: vec![NodeRecord::default(); nodes],
            locks: vec![Lock::default(); resources],
            sharing: Sharing::MUTEX,
            window: Window {
                warm_up: WarmUp::default(),
                closes_with_load: false,
                opened: None,
                closed: None,
            },
            requests: 0,
            entries: 0,
            outstanding: 0,
            now: Time::ZERO,
            waits: Default::default(),
            has_reads: false,
            sync_delays: Samples::default(),
            response_nanos: 0,
            responses: 0,
            longest_wait: Time::ZERO,
            most_overtakes: 0,
        }
    }

    /// `node`, which was idle, asks for `resource`. Its wait counts from `arose`, which is `now`
    /// unless the request queued at the node.
    #[inline(always)]
    pub fn request(
        &mut self,
        node: NodeId,
        resource: Resource,
        request: Request,
        arose: Time,
        now: Time,
    ) {
        self.now = now;
        let WarmUp { requests, time } = self.window.warm_up;
        if !self.is_warm() && self.requests >= requests && now >= time {
            self.window.opened = Some(self.snapshot());
        }
        let lock = &mut self.locks[resource.index()];
        let record = self.nodes[node.index()].advance(Phase::Idle, Phase::Waiting);
        record.arose = arose;
        record.rank = lock.requests;
        record.resource = resource;
        record.request = request;
        record.after_warm_up = self.window.opened.is_some();
        lock.request(request);
        self.has_reads |= request.mode == Mode::Shared;
        self.requests += 1;
        self.outstanding += 1;
    }

    /// `node`, which was waiting, enters.
    #[inline(always)]
    pub fn enter(&mut self, node: NodeId, now: Time) -> Entered {
        self.now = now;
        let record = self.nodes[node.index()].advance(Phase::Waiting, Phase::Inside);
        let lock = &mut self.locks[record.resource.index()];
        let rivals = |tally: Tally| tally.rivals(self.sharing, record.request);
        let overtakes = rivals(lock.entries).saturating_sub(rivals(record.rank));
        let entry = lock.enter(self.sharing, node, record.request, now);
        let wait = now - record.arose;
        record.measured_entries += u32::from(record.after_warm_up);
        self.entries += 1;
        self.longest_wait = self.longest_wait.max(wait);
        self.most_overtakes = self.most_overtakes.max(overtakes);
        if record.after_warm_up {
            self.waits[record.request.mode as usize].record(wait);
            if let Some(delay) = entry.sync_delay {
                self.sync_delays.record(delay);
            }
        }
        let measured_wait = record.after_warm_up.then_some(wait);
        Entered { overlap: entry.overlap, wait, overtakes, measured_wait }
    }

    /// `node` has just entered for a request of the warm-up. If measured requests have overtaken
    /// it, their short waits came at its cost, so its own is measured from the end of the warm-up.
    #[cold]
    pub(crate) fn measure_if_overtaken(&mut self, node: NodeId) -> Option<Time> {
        let opened = self.window.opened.as_ref().filter(|_| self.waits_measured() > 0)?.at;
        let record = &mut self.nodes[node.index()];
        (record.arose, record.after_warm_up) = (opened, true);
        record.measured_entries += 1;
        let wait = self.now - opened;
        self.waits[record.request.mode as usize].record(wait);
        Some(wait)
    }

    /// `node`, which was inside, leaves.
    #[inline(always)]
    pub fn exit(&mut self, node: NodeId, now: Time) {
        self.now = now;
        let record = self.nodes[node.index()].advance(Phase::Inside, Phase::Idle);
        self.locks[record.resource.index()].exit(self.sharing, node, record.request, now);
        self.outstanding -= 1;
        if record.after_warm_up {
            self.response_nanos += u128::from((now - record.arose).nanos());
            self.responses += 1;
        }
    }

    /// `node`, which was waiting, gives up. Its wait is not measured.
    pub fn withdraw(&mut self, node: NodeId, now: Time) {
        assert_eq!(self.phase(node), Phase::Waiting, "only a waiter can give up");
        self.void(node, now);
    }

    /// Ends the warm-up now, if it is still on, so that what follows is measured. That includes the
    /// requests that are pending.
    pub(crate) fn end_warm_up(&mut self, now: Time) {
        if !self.is_warm() {
            self.now = now;
            self.window.opened = Some(self.snapshot());
            self.nodes.iter_mut().for_each(|record| record.after_warm_up = true);
        }
    }

    /// Whether the warm-up is over.
    #[inline]
    pub(crate) fn is_warm(&self) -> bool {
        self.window.opened.is_some()
    }

    /// The load has gone off, so rates cover nothing after `now`.
    pub(crate) fn close_window(&mut self, now: Time) {
        self.now = now;
        self.window.closed = Some(self.snapshot());
    }

    /// The run has lasted until `now`.
    pub(crate) fn advance_to(&mut self, now: Time) {
        self.now = now;
    }

    /// `node` has crashed: it is no longer inside, and its request is void.
    pub(crate) fn void(&mut self, node: NodeId, now: Time) {
        self.now = now;
        let record = &mut self.nodes[node.index()];
        let NodeRecord { resource, request, mut rank, .. } = *record;
        let lock = &mut self.locks[resource.index()];
        match std::mem::take(&mut record.phase) {
            Phase::Idle => return,
            Phase::Waiting => {
                lock.withdraw(self.sharing, request);
                // It will have no rank among the entries, so it gives up that among the requests.
                for other in self.nodes.iter_mut().filter(|it| it.resource == resource) {
                    let before = other.rank.of(request);
                    *before -= u32::from(*before > *rank.of(request));
                }
            }
            Phase::Inside => lock.vacate(self.sharing, node, now),
        }
        self.outstanding -= 1;
    }

    /// Where `node` stands.
    pub fn phase(&self, node: NodeId) -> Phase {
        self.nodes[node.index()].phase
    }

    /// The nodes that have asked and not entered.
    pub fn waiting(&self) -> impl Iterator<Item = NodeId> + '_ {
        NodeId::all(self.nodes.len()).filter(|&node| self.phase(node) == Phase::Waiting)
    }

    /// The one of them that asked first.
    pub(crate) fn longest_waiter(&self) -> Option<NodeId> {
        self.waiting().min_by_key(|&node| self.record(node).arose)
    }

    #[inline]
    pub(crate) fn record(&self, node: NodeId) -> &NodeRecord {
        &self.nodes[node.index()]
    }

    #[inline]
    pub(crate) fn requests(&self) -> u64 {
        self.requests
    }

    pub(crate) fn entries(&self) -> u64 {
        self.entries
    }

    /// The time of the latest event.
    pub(crate) fn now(&self) -> Time {
        self.now
    }

    /// How many nodes are waiting or inside.
    #[inline]
    pub(crate) fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// The locks that are wanted, and have room.
    pub(crate) fn stalled_locks(&self) -> impl Iterator<Item = Resource> {
        (0..self.locks.len())
            .filter(|&lock| self.locks[lock].is_stalled(self.sharing))
            .map(Resource::new)
    }

    /// Whether `node` is inside, and no other holder has more nodes waiting for its lock.
    pub(crate) fn is_most_awaited_holder(&self, node: NodeId) -> bool {
        let is_inside = |record: &&NodeRecord| record.phase == Phase::Inside;
        self.nodes.get(node.index()).filter(is_inside).is_some_and(|record| {
            let own = self.locks[record.resource.index()].waiters_behind_holder();
            self.locks.iter().all(|lock| lock.waiters_behind_holder() <= own)
        })
    }

    /// The measured waits of all requests.
    pub(crate) fn waits(&self) -> Samples {
        let mut all = self.waits[0].clone();
        all.merge(&self.waits[1]);
        all
    }

    pub(crate) fn waits_measured(&self) -> u64 {
        self.waits.iter().map(Samples::count).sum()
    }

    fn snapshot(&self) -> Snapshot {
        let usage = self.locks.iter().map(|lock| lock.usage(self.sharing, self.now)).collect();
        Snapshot { at: self.now, entries: self.entries, usage }
    }

    /// The rates, if the window has closed and has a length.
    pub(crate) fn rates(&self) -> Option<Rates> {
        let from = self.window.opened.as_ref()?;
        let to = match self.window.closes_with_load {
            true => self.window.closed.clone()?,
            false => self.snapshot(),
        };
        let nanos = (to.at > from.at).then(|| (to.at - from.at).nanos() as f64)?;
        let means = |of: fn(&Usage) -> i128| {
            to.usage
                .iter()
                .zip(&from.usage)
                .map(move |(to, from)| (of(to) - of(from)) as f64 / nanos)
        };
        let permits = self.sharing.permits() as f64;
        Some(Rates {
            throughput: (to.entries - from.entries) as f64 * 1e9 / nanos,
            utilizations: means(|it| it.permit_nanos).map(|taken| taken / permits).collect(),
            holders: means(|it| it.permit_nanos + it.company_nanos).sum(),
        })
    }

    /// Jain's index of the measured entries of the first `nodes` nodes.
    pub(crate) fn fairness(&self, nodes: usize) -> Option<f64> {
        let entries = self.nodes[..nodes].iter().map(|record| u128::from(record.measured_entries));
        let (sum, squares) = entries.fold((0, 0), |(sum, squares), x| (sum + x, squares + x * x));
        (sum > 0).then(|| (sum * sum) as f64 / (nodes as u128 * squares) as f64)
    }

    /// Every metric that follows from requests, entries and exits alone.
    pub fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        metrics[Metric::Requests] = Some(self.requests as f64);
        metrics[Metric::Entries] = Some(self.entries as f64);
        metrics[Metric::SyncDelayMean] = self.sync_delays.mean_ms();
        [metrics[Metric::SyncDelayP50], metrics[Metric::SyncDelayP99]] =
            self.sync_delays.quantiles_ms([0.5, 0.99]);
        metrics[Metric::SyncDelaySamples] = Some(self.sync_delays.count() as f64);
        add_waits(&mut metrics, &self.waits());
        metrics[Metric::WaitSamples] = Some(self.waits_measured() as f64);
        metrics[Metric::ResponseMean] = samples::mean_ms(self.response_nanos, self.responses);
        metrics[Metric::Fairness] = self.fairness(self.nodes.len());
        if self.entries > 0 {
            metrics[Metric::WaitMax] = Some(self.longest_wait.millis());
            metrics[Metric::MaxOvertakes] = Some(self.most_overtakes as f64);
        }
        // The figures of permits and of modes are empty where a run is that of a plain mutex.
        let permits = Some(self.sharing.permits()).filter(|&permits| permits > 1);
        metrics[Metric::Permits] = permits.map(|permits| permits as f64);
        if self.has_reads {
            metrics[Metric::Shares] = Some((self.sharing == Sharing::Readers).into());
            for (mode, mean, p99) in [
                (Mode::Shared, Metric::WaitSharedMean, Metric::WaitSharedP99),
                (Mode::Exclusive, Metric::WaitExclusiveMean, Metric::WaitExclusiveP99),
            ] {
                metrics[mean] = self.waits[mode as usize].mean_ms();
                [metrics[p99]] = self.waits[mode as usize].quantiles_ms([0.99]);
            }
        }
        if let Some(Rates { throughput, utilizations, holders }) = self.rates() {
            metrics[Metric::HoldersMean] = (permits.is_some() || self.has_reads).then_some(holders);
            metrics[Metric::Throughput] = Some(throughput);
            metrics[Metric::Utilization] =
                Some(utilizations.iter().sum::<f64>() / utilizations.len() as f64);
        }
        metrics
    }
}

fn add_waits(metrics: &mut Metrics, waits: &Samples) {
    metrics[Metric::WaitMean] = waits.mean_ms();
    [metrics[Metric::WaitP50], metrics[Metric::WaitP99]] = waits.quantiles_ms([0.5, 0.99]);
}

impl NodeRecord {
    #[inline]
    fn advance(&mut self, from: Phase, to: Phase) -> &mut Self {
        assert_eq!(self.phase, from, "the monitor was told of events out of turn");
        self.phase = to;
        self
    }
}

#[cfg(test)]
mod tests;

//! The random choices of a workload.
//!
//! Each depends only on the seed, the node and how many came before it. So every algorithm meets
//! the same workload.

use mutexlab_core::{NodeId, Regime, Request};

use crate::Time;
use crate::monitor::Resource;
use crate::random::{Purpose, Stream, Streams};
use crate::setting::{Distribution, Reads, Setting, Start};

#[derive(Clone)]
pub(super) struct Draws {
    streams: Streams,
    light_pauses: Streams,
    requesters: Streams,
    cs: Distribution,
    /// `None` in lockstep.
    start: Option<Start>,
    reads: Reads,
    resources: usize,
    /// Running sums of how often each lock is asked for, unless all are equal.
    cumulative_popularity: Vec<f64>,
    active: usize,
    /// Each node's demand against the mean, unless all are equal.
    weights: Option<Vec<f64>>,
    /// Running sums of the weights, to draw a node by.
    cumulative_weights: Vec<f64>,
    nodes_drawn: u64,
}

impl Draws {
    pub fn new(setting: &Setting, seed: u64) -> Self {
        let active = setting.active_nodes();
        let weights = setting.demand.weights(active);
        let streams = Streams::new(seed);
        Self {
            streams,
            light_pauses: streams.of(Purpose::Think, NodeId::new(0)),
            requesters: streams.of(Purpose::Requester, NodeId::new(0)),
            cs: setting.cs,
            start: (!setting.in_lockstep).then(|| setting.start()),
            reads: setting.reads,
            resources: setting.resources.count(),
            cumulative_popularity: running_sums(setting.lock_weights().into_iter().flatten()),
            active,
            cumulative_weights: running_sums(weights.iter().flatten().copied()),
            weights,
            nodes_drawn: 0,
        }
    }

    /// When the nodes begin.
    pub fn lead(&self) -> Time {
        let share = self.streams.of(Purpose::Start, NodeId::new(0)).nth(0).fraction();
        self.start.map_or(Time::ZERO, |start| start.lead.scaled(share))
    }

    /// When each node makes its first request, if it pauses for `think` before each later one.
    pub fn first_requests(&self, think: Distribution) -> Vec<Time> {
        let pauses = NodeId::all(self.active).map(|node| self.pause(think, node, 0));
        let Some(Start { spread, .. }) = self.start else { return pauses.collect() };
        let mut stream = self.streams.of(Purpose::Start, NodeId::new(0)).nth(1);
        let mut places: Vec<usize> = (0..self.active).collect();
        shuffle(&mut places, &mut stream);
        let lead = self.lead();
        let first = |(place, pause): (usize, Time)| {
            // Even spacing would tie a first request with the exit of another node.
            let share = (place as f64 + stream.fraction() / 2.0) / self.active as f64;
            lead + spread.scaled(share) + pause.scaled(stream.fraction())
        };
        places.into_iter().zip(pauses).map(first).collect()
    }

    /// The order in which the nodes ask in the burst of this `number`.
    pub fn order(&self, number: u64) -> Vec<NodeId> {
        let mut nodes: Vec<NodeId> = NodeId::all(self.active).collect();
        if self.start.is_some() {
            let mut stream = self.requesters.nth(number);
            shuffle(&mut nodes, &mut stream);
        }
        nodes
    }

    /// The pause before the next request at light load. It varies by one delay, or else the request
    /// would tie with a message that circles.
    pub fn light_pause(&self, mean: Time) -> Time {
        let mut stream = self.light_pauses.nth(self.nodes_drawn);
        let delays = self.start.map_or(0.0, |_| stream.fraction() - 0.5);
        mean.scaled(1.0 + delays / Regime::LIGHT_LOAD_PAUSE as f64)
    }

    /// The pause before `node`'s request or arrival of this `number`, counted from 0. A node with
    /// twice the mean demand pauses half as long.
    #[inline]
    pub fn pause(&self, pause: Distribution, node: NodeId, number: u32) -> Time {
        let time = self.time(&pause, Purpose::Think, node, number);
        self.weights.as_ref().map_or(time, |weights| time.scaled(1.0 / weights[node.index()]))
    }

    /// Whether `node`'s `made`th request is a read. One that is stays so at a higher share of reads.
    #[inline]
    pub fn request(&self, node: NodeId, made: u32) -> Request {
        let draw = || self.streams.of(Purpose::Mode, node).nth(made.into()).fraction();
        let is_read = self.reads != Reads::NONE && draw() <= self.reads.share();
        if is_read { Request::SHARED } else { Request::EXCLUSIVE }
    }

    /// The lock of `node`'s `made`th request.
    #[inline]
    pub fn resource(&self, node: NodeId, made: u32) -> Resource {
        if self.resources == 1 { Resource::FIRST } else { self.random_resource(node, made) }
    }

    fn random_resource(&self, node: NodeId, made: u32) -> Resource {
        let mut stream = self.streams.of(Purpose::Resource, node).nth(made.into());
        Resource::new(match &self.cumulative_popularity[..] {
            [] => stream.below(self.resources as u64) as usize,
            sums => weighted_index(sums, &mut stream).expect("there is a lock"),
        })
    }

    /// How long `node` stays inside for its `made`th request.
    #[inline]
    pub fn section(&self, node: NodeId, made: u32) -> Time {
        self.time(&self.cs, Purpose::Hold, node, made)
    }

    /// One of the nodes that `fit`, drawn by their demand.
    pub fn node(&mut self, fit: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let mut stream = self.requesters.nth(self.nodes_drawn);
        self.nodes_drawn += 1;
        let any = match self.weights {
            None => stream.below(self.active as u64) as usize,
            Some(_) => weighted_index(&self.cumulative_weights, &mut stream)?,
        };
        if fit(NodeId::new(any)) {
            return Some(NodeId::new(any));
        }
        let fitting: Vec<NodeId> = NodeId::all(self.active).filter(|&node| fit(node)).collect();
        let weight = |node: &NodeId| self.weights.as_ref().map_or(1.0, |all| all[node.index()]);
        Some(fitting[weighted_index(&running_sums(fitting.iter().map(weight)), &mut stream)?])
    }

    #[inline]
    fn time(&self, time: &Distribution, purpose: Purpose, node: NodeId, number: u32) -> Time {
        match time {
            Distribution::Constant(time) => *time,
            _ => self.random_time(time, purpose, node, number),
        }
    }

    #[inline(never)]
    fn random_time(
        &self,
        time: &Distribution,
        purpose: Purpose,
        node: NodeId,
        number: u32,
    ) -> Time {
        time.sample(&mut self.streams.of(purpose, node).nth(number.into()))
    }
}

fn shuffle<T>(items: &mut [T], stream: &mut Stream) {
    for last in (1..items.len()).rev() {
        items.swap(last, stream.below(last as u64 + 1) as usize);
    }
}

fn running_sums(weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = weights.scan(0.0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    sums.collect()
}

fn weighted_index(running_sums: &[f64], stream: &mut Stream) -> Option<usize> {
    let point = stream.fraction() * running_sums.last()?;
    Some(running_sums.partition_point(|&sum| sum < point))
}

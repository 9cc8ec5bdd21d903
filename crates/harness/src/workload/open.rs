//! Open arrivals: requests come at their own rate, and queue at their node.
//!
//! The arrivals of a node that is down go to the live nodes, so that a crash does not lighten the load.

use std::collections::{BTreeMap, VecDeque};

use mutexlab_core::NodeId;

use super::clients::{Clients, Wake};
use super::draws::Draws;
use crate::Time;
use crate::faults::Status;
use crate::setting::Distribution;

#[derive(Clone)]
pub(super) struct Open {
    /// The time between the arrivals of a node with the mean demand.
    gap: Distribution,
    /// Each node's earliest arrival that is not taken yet. Later ones are drawn when it is.
    own: Vec<Arrival>,
    /// The arrivals that each node has taken over from others, oldest first.
    adopted: BTreeMap<NodeId, VecDeque<Time>>,
    /// Nothing arrives from this time on.
    closes: Time,
}

#[derive(Clone, Copy)]
struct Arrival {
    number: u32,
    at: Time,
}

impl Open {
    pub fn new(per_second: f64, nodes: usize, draws: &Draws) -> Self {
        let gap =
            Distribution::Exponential(Time::from_millis_f64(1000.0 * nodes as f64 / per_second));
        let first = |node| Arrival { number: 0, at: draws.pause(gap, node, 0) };
        Self {
            gap,
            own: NodeId::all(nodes).map(first).collect(),
            adopted: BTreeMap::new(),
            closes: Time::NEVER,
        }
    }

    /// Ends the arrivals. Returns how many are still queued.
    pub fn close(&mut self, now: Time, draws: &Draws) -> u64 {
        self.closes = now;
        let mut copy = self.clone();
        NodeId::all(self.own.len()).map(|node| copy.drop_queue(node, now, draws)).sum()
    }

    pub fn is_closed(&self) -> bool {
        self.closes != Time::NEVER
    }

    fn has_come(&self, at: Time, now: Time) -> bool {
        at <= now && at < self.closes
    }

    pub fn next_wake(&self, node: NodeId) -> Wake {
        let adopted = self.adopted.get(&node).and_then(VecDeque::front);
        Wake { node, at: self.own[node.index()].at.min(*adopted.unwrap_or(&Time::NEVER)) }
    }

    /// The oldest arrival that waits at `node`, if the node is free to ask for it.
    pub fn take(&mut self, node: NodeId, now: Time, clients: &mut Clients) -> Option<Time> {
        let client = clients.get(node);
        if !client.status.is_up() {
            self.hand_over(node, now, clients);
        }
        let at = Some(self.next_wake(node).at)
            .filter(|&at| self.has_come(at, now) && client.is_ready())?;
        if at == self.own[node.index()].at {
            self.take_own(node, now, &clients.draws)
        } else {
            self.adopted.get_mut(&node)?.pop_front()
        }
    }

    /// `node`, which `was` so, has a new status. Returns how many arrivals are lost by that.
    pub fn follow_status(
        &mut self,
        node: NodeId,
        was: Status,
        now: Time,
        clients: &mut Clients,
    ) -> u64 {
        let live = clients.all.iter().filter(|client| client.status.is_up()).count();
        match (was.is_up(), clients.get(node).status.is_up()) {
            (true, false) => self.drop_queue(node, now, &clients.draws),
            // While every node was down, there was none to hand an arrival to.
            (false, true) if live == 1 => {
                let all = NodeId::all(self.own.len());
                let lost = all.clone().map(|node| self.drop_queue(node, now, &clients.draws)).sum();
                clients.wakes.extend(all.map(|node| self.next_wake(node)));
                lost
            }
            _ => 0,
        }
    }

    fn hand_over(&mut self, node: NodeId, now: Time, clients: &mut Clients) {
        if self.has_come(self.own[node.index()].at, now)
            && let Some(heir) = clients.draw(|client| client.status.is_up())
        {
            let arrival = self.take_own(node, now, &clients.draws);
            self.adopted.entry(heir).or_default().extend(arrival);
            clients.wakes.extend([self.next_wake(heir), self.next_wake(node)]);
        }
    }

    fn drop_queue(&mut self, node: NodeId, now: Time, draws: &Draws) -> u64 {
        let adopted = self.adopted.remove(&node).map_or(0, |queue| queue.len());
        (adopted + std::iter::from_fn(|| self.take_own(node, now, draws)).count()) as u64
    }

    fn take_own(&mut self, node: NodeId, now: Time, draws: &Draws) -> Option<Time> {
        let Arrival { number, at } =
            Some(self.own[node.index()]).filter(|next| self.has_come(next.at, now))?;
        let number = number.wrapping_add(1);
        self.own[node.index()] = Arrival { number, at: at + draws.pause(self.gap, node, number) };
        Some(at)
    }
}

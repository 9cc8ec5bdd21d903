//! When a message arrives: latency, link order, and the time that processes spend on it.

use std::ops::Range;

use mutexlab_core::NodeId;
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::{Distribution, Setting};
use mutexlab_harness::{Network, Time};
use rustc_hash::FxHashMap;

use crate::delays::Delays;
use crate::task::Packet;

/// Up to this many links, a table of all of them is smaller and quicker than a map of the busy ones.
const MAX_LINKS_IN_TABLE: usize = 1 << 16;

/// The outgoing links and the processors of a range of processes.
pub struct Wire {
    stream: Stream,
    delays: Delays,
    order: LinkOrder,
    first: usize,
    processes: usize,
    links: usize,
    /// When each processor will have finished its queue; empty if messages cost nothing.
    busy_until: Vec<Time>,
}

/// What keeps a message from overtaking an earlier one: the last arrival on a link, by its number.
enum LinkOrder {
    /// Nothing does, or nothing needs to.
    Free,
    /// Every link.
    Table(Vec<Time>),
    /// The links with a message in flight, and some that had one lately.
    Busy { last: FxHashMap<usize, Time>, prune_at: usize },
}

impl LinkOrder {
    /// When a message arrives that would else arrive at `arrival`, on one of this many `links`.
    #[inline(always)]
    fn keep(&mut self, link: usize, links: usize, now: Time, arrival: Time) -> Time {
        let last = match self {
            Self::Free => return arrival,
            Self::Table(last) => &mut last[link],
            Self::Busy { .. } => self.last_on_busy_link(link, links, now),
        };
        *last = arrival.max(*last);
        *last
    }

    fn last_on_busy_link(&mut self, link: usize, links: usize, now: Time) -> &mut Time {
        if let Self::Busy { last, prune_at } = self
            && last.len() >= *prune_at
        {
            last.retain(|_, arrival| *arrival > now);
            *prune_at = 2 * last.len() + 1024;
            last.shrink_to(*prune_at);
            // With a quarter of the links busy, a table is no larger than the map.
            if last.len() > links / 4 {
                let mut table = vec![Time::ZERO; links];
                last.iter().for_each(|(&link, &arrival)| table[link] = arrival);
                *self = Self::Table(table);
            }
        }
        match self {
            Self::Free => unreachable!("a free link is never busy"),
            Self::Table(last) => &mut last[link],
            Self::Busy { last, .. } => last.entry(link).or_default(),
        }
    }
}

impl Wire {
    pub fn new(setting: &Setting, seed: u64, senders: Range<usize>, processes: usize) -> Self {
        let links = senders.len() * processes;
        let order = if setting.network == Network::Unordered || setting.has_constant_delays() {
            LinkOrder::Free
        } else if links <= MAX_LINKS_IN_TABLE {
            LinkOrder::Table(vec![Time::ZERO; links])
        } else {
            LinkOrder::Busy { last: FxHashMap::default(), prune_at: 0 }
        };
        Self {
            stream: Stream::new(seed, Purpose::Latency, NodeId::new(senders.start), 0),
            delays: Delays::new(),
            order,
            first: senders.start,
            processes,
            links,
            busy_until: vec![Time::ZERO; if setting.has_costs() { senders.len() } else { 0 }],
        }
    }

    /// When a message that is handed over `now` and leaves at `departure` arrives.
    #[inline(always)]
    pub fn arrival(
        &mut self,
        from: NodeId,
        to: NodeId,
        delay: &Distribution,
        now: Time,
        departure: Time,
    ) -> Time {
        let arrival = departure + delay.sample(&mut self.stream);
        self.order.keep(self.link(from, to), self.links, now, arrival)
    }

    /// How long `packet`, which leaves `now`, takes to each of its first few receivers. A wire that
    /// is asked this must not be asked for an [`arrival`](Self::arrival), or about another `latency`.
    #[inline(always)]
    pub fn delays(&mut self, packet: &Packet, latency: &Distribution, now: Time) -> &[Time] {
        let first = self.link(packet.from, packet.to);
        let delays = self.delays.take(packet.receivers as usize, latency, &mut self.stream);
        if !matches!(self.order, LinkOrder::Free) {
            for (delay, link) in delays.iter_mut().zip(first..) {
                *delay = self.order.keep(link, self.links, now, now + *delay) - now;
            }
        }
        delays
    }

    #[inline(always)]
    fn link(&self, from: NodeId, to: NodeId) -> usize {
        (from.index() - self.first) * self.processes + to.index()
    }

    /// Queues work that takes `cost` at `process`, and says when it will be done.
    #[inline(always)]
    pub fn spend(&mut self, process: NodeId, cost: Time, now: Time) -> Time {
        if cost == Time::ZERO {
            return now;
        }
        let busy_until = &mut self.busy_until[process.index() - self.first];
        *busy_until = now.max(*busy_until) + cost;
        *busy_until
    }

    /// Takes on the queues of `other`, whose senders are among this wire's.
    pub fn take_over(&mut self, other: &Self) {
        let offset = other.first - self.first;
        for (own, &until) in self.busy_until.iter_mut().skip(offset).zip(&other.busy_until) {
            *own = until;
        }
        // One sender's links always fit a table.
        if let LinkOrder::Table(arrivals) = &other.order {
            for (to, &arrival) in NodeId::all(self.processes).zip(arrivals) {
                let link = self.link(NodeId::new(other.first), to);
                self.order.keep(link, self.links, Time::ZERO, arrival);
            }
        }
    }

    /// `process` has crashed, and its queue is gone.
    pub fn forget_work(&mut self, process: NodeId) {
        if let Some(busy_until) = self.busy_until.get_mut(process.index() - self.first) {
            *busy_until = Time::ZERO;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_message_overtakes_as_busy_links_are_pruned_or_outgrow_their_map() {
        let setting =
            Setting { nodes: 300, latency: "exp:1ms".parse().unwrap(), ..Setting::default() };
        for (gap, ends_as_table) in [(Time::from_micros(1), false), (Time::ZERO, true)] {
            let mut wire = Wire::new(&setting, 1, 0..300, 300);
            let mut links = Stream::new(1, Purpose::Requester, NodeId::new(0), 0);
            let mut last = FxHashMap::default();
            for now in (0..200_000).map(|message| gap * message) {
                let [from, to] = [(); 2].map(|()| NodeId::new(links.below(300) as usize));
                let arrival = wire.arrival(from, to, &setting.latency, now, now);
                assert!(last.insert((from, to), arrival) <= Some(arrival));
            }
            assert_eq!(matches!(wire.order, LinkOrder::Table(_)), ends_as_table);
        }
    }
}

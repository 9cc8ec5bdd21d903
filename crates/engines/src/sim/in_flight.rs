//! The messages in flight.

use std::collections::VecDeque;

use mutexlab_harness::Time;

use super::arrivals::Arrivals;
use crate::spec::RunSpec;
use crate::task::Packet;

/// Packets by time; of those that are due at once, the one sent first comes first.
pub enum InFlight {
    /// With a fixed delay, packets come in order, but for the few that a notice holds up.
    InOrder(VecDeque<(Time, Packet)>),
    /// Each packet has one receiver.
    Random(Arrivals<Packet>),
}

impl InFlight {
    pub fn new(spec: RunSpec<'_>) -> Self {
        if spec.fixed_delay().is_some() {
            return Self::InOrder(VecDeque::new());
        }
        let setting = spec.setting;
        // A bucket no wider than the shortest delay gets no arrival once it has been sorted.
        let shortest =
            if setting.geography.is_some() { Time::ZERO } else { setting.latency.shortest() };
        Self::Random(Arrivals::new(shortest.max(setting.mean_latency().scaled(1.0 / 8.0))))
    }

    #[inline(always)]
    pub fn push(&mut self, at: Time, packet: Packet) {
        match self {
            Self::Random(arrivals) => arrivals.push(at, packet),
            Self::InOrder(queue) => {
                let overtakes = queue.back().is_some_and(|&(last, _)| at < last);
                queue.push_back((at, packet));
                if overtakes {
                    move_last_into_order(queue);
                }
            }
        }
    }

    #[inline(always)]
    pub fn extend(&mut self, packets: impl Iterator<Item = (Time, Packet)>) {
        match self {
            Self::Random(arrivals) => arrivals.extend(packets),
            Self::InOrder(_) => packets.for_each(|(at, packet)| self.push(at, packet)),
        }
    }

    /// The first packets, if one is due before `limit`. Those come next that are due before the time
    /// which is returned with them. At least one step must be taken with them.
    #[inline(always)]
    pub fn due_before(&mut self, limit: Time) -> Option<(&mut [(Time, Packet)], Time)> {
        match self {
            Self::Random(arrivals) => arrivals.due_before(limit),
            Self::InOrder(queue) => {
                (queue.front()?.0 < limit).then_some((queue.as_mut_slices().0, limit))
            }
        }
    }

    /// Removes the first `count` of the packets that were due.
    #[inline(always)]
    pub fn remove(&mut self, count: usize) {
        match self {
            Self::Random(arrivals) => arrivals.remove(count),
            Self::InOrder(queue) => (0..count).for_each(|_| _ = queue.pop_front()),
        }
    }

    /// How many packets there are, which is what takes memory.
    pub fn len(&self) -> usize {
        match self {
            Self::InOrder(queue) => queue.len(),
            Self::Random(arrivals) => arrivals.len(),
        }
    }

    /// Every packet with its time, in no order.
    pub fn items(&self) -> Box<dyn Iterator<Item = (Time, &Packet)> + '_> {
        match self {
            Self::InOrder(queue) => Box::new(queue.iter().map(|(at, packet)| (*at, packet))),
            Self::Random(arrivals) => Box::new(arrivals.items()),
        }
    }
}

#[cold]
fn move_last_into_order(queue: &mut VecDeque<(Time, Packet)>) {
    let (at, packet) = queue.pop_back().expect("a packet has just been pushed");
    queue.insert(queue.partition_point(|&(due, _)| due <= at), (at, packet));
}

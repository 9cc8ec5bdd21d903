//! The messages in flight.

use std::collections::VecDeque;

use mutexlab_harness::Time;
use mutexlab_harness::setting::Setting;

use super::calendar::Calendar;
use crate::task::{Batch, Packet};

/// Packets by time; of those that are due at once, the one sent first comes first.
///
/// A run uses only one of the two queues.
pub struct InFlight<M> {
    /// They come in the order of their times, so they need no sorting, and a broadcast takes no
    /// more room than two messages.
    batches: VecDeque<(Time, Batch<M>)>,
    packets: Calendar<Packet<M>>,
}

impl<M: Clone> InFlight<M> {
    pub fn new(setting: &Setting) -> Self {
        // A bucket no wider than the shortest delay gets no arrival once it has been sorted.
        let shortest =
            if setting.geography.is_some() { Time::ZERO } else { setting.latency.shortest() };
        let bucket_width = shortest.max(setting.mean_latency().scaled(1.0 / 8.0));
        Self { batches: VecDeque::new(), packets: Calendar::new(bucket_width) }
    }

    #[inline(always)]
    pub fn push(&mut self, at: Time, packet: Packet<M>) {
        self.packets.push(at, packet);
    }

    #[inline(always)]
    pub fn push_batch(&mut self, at: Time, batch: Batch<M>) {
        self.batches.push_back((at, batch));
    }

    /// The first packet, if it is due before `limit`.
    #[inline(always)]
    pub fn pop_before(&mut self, limit: Time) -> Option<(Time, Packet<M>)> {
        self.packets.pop_before(limit)
    }

    /// The first batch, if it is due before `limit`.
    #[inline(always)]
    pub fn pop_batch_before(&mut self, limit: Time) -> Option<(Time, Batch<M>)> {
        if self.batches.front()?.0 < limit { self.batches.pop_front() } else { None }
    }

    /// Returns the rest of the batch that was taken last.
    pub fn put_back(&mut self, at: Time, batch: Batch<M>) {
        self.batches.push_front((at, batch));
    }

    /// How many batches and packets there are, which is what takes memory.
    pub fn len(&self) -> usize {
        self.batches.len() + self.packets.len()
    }

    /// When the last packet is due.
    pub fn last_due(&self) -> Option<Time> {
        let packets = self.packets.items().map(|(at, _)| at);
        packets.chain(self.batches.back().map(|&(at, _)| at)).max()
    }

    /// Shows `visit` each packet, in no order.
    pub fn for_each(&self, mut visit: impl FnMut(&Packet<M>)) {
        self.packets.items().for_each(|(_, packet)| visit(packet));
        for (_, batch) in &self.batches {
            batch.clone().for_each(|packet| visit(&packet));
        }
    }
}

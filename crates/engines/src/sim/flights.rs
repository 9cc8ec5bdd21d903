//! The messages in flight, in the cheapest queue that keeps them in order.

use std::ops::Range;

use mutexlab_core::NodeId;
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Resource;
use mutexlab_harness::setting::Setting;

use super::calendar::Calendar;
use super::line::Line;
use crate::task::{Header, Packet};

/// Messages by time; of those that are due at once, the one sent first comes first.
pub enum Flights<M> {
    Line(Line<M>),
    Calendar(Calendar<Packet<M>>),
}

impl<M: Clone> Flights<M> {
    /// `plain` says that packets carry nothing but their sender, their receiver and their lock.
    pub fn new(setting: &Setting, plain: bool) -> Self {
        if plain && setting.has_constant_delays() {
            return Self::Line(Line::new());
        }
        // A day no longer than the shortest delay gets no arrival once it has begun.
        let shortest =
            if setting.geography.is_some() { Time::ZERO } else { setting.latency.shortest() };
        Self::Calendar(Calendar::new(shortest.max(setting.mean_latency().scaled(1.0 / 8.0))))
    }

    #[inline(always)]
    pub fn line(&mut self) -> Option<&mut Line<M>> {
        if let Self::Line(line) = self { Some(line) } else { None }
    }

    #[inline(always)]
    pub fn calendar(&mut self) -> Option<&mut Calendar<Packet<M>>> {
        if let Self::Calendar(calendar) = self { Some(calendar) } else { None }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Line(line) => line.len(),
            Self::Calendar(calendar) => calendar.len(),
        }
    }

    /// When the last message is due.
    pub fn last_due(&self) -> Option<Time> {
        match self {
            Self::Line(line) => line.items().next_back().map(|convoy| convoy.at),
            Self::Calendar(calendar) => calendar.items().map(|(at, _)| at).max(),
        }
    }

    /// Shows `visit` each message with its sender, its receivers and its lock, in no order.
    pub fn for_each(&self, mut visit: impl FnMut(NodeId, Range<usize>, Resource, &M)) {
        match self {
            Self::Line(line) => {
                line.items()
                    .for_each(|it| visit(it.from, it.receivers.clone(), it.resource, &it.message));
            }
            Self::Calendar(calendar) => calendar.items().for_each(|(_, packet)| {
                let Header { from, to, resource, .. } = packet.header;
                visit(from, to.index()..to.index() + 1, resource, &packet.message);
            }),
        }
    }
}

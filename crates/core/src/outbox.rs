//! Where a handler writes what it wants done.

use std::collections::VecDeque;

use crate::{NodeId, Timeout, Timer, TimerChange};

/// Whom an outgoing message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    /// One other process.
    One(NodeId),
    /// One more receiver of the multicast that the message before this one began.
    Also(NodeId),
    /// Every other process.
    Others,
}

/// The effects of one step: messages, timers, and entering the critical section.
///
/// A unit test can make one, pass it to a handler and read it:
///
/// ```
/// # use mutexlab_core::{NodeId, Outbox};
/// let mut out = Outbox::new(NodeId::new(1), 3);
/// out.broadcast("hello");
/// assert_eq!(out.sent(), [(NodeId::new(0), "hello"), (NodeId::new(2), "hello")]);
/// assert!(!out.entered());
/// ```
#[derive(Clone, Debug)]
pub struct Outbox<M> {
    pub(crate) me: NodeId,
    processes: usize,
    outgoing: Vec<(Recipient, M)>,
    pub(crate) to_self: VecDeque<M>,
    timers: Vec<TimerChange>,
    pub(crate) entries: u32,
    fence: Option<u64>,
    pub(crate) unknown_node: Option<NodeId>,
    /// Set by the default `on_peer_down`, which is how a caller can tell that there is no other.
    pub(crate) ignores_detector: bool,
    /// Set by all but plain sends, so that most steps are judged and cleared by this one flag.
    pub(crate) eventful: bool,
}

/// For handlers.
impl<M: Clone> Outbox<M> {
    /// Sends `message` to `to`. A message to oneself is free, and is handled within this step.
    #[inline]
    pub fn send(&mut self, to: NodeId, message: M) {
        if to != self.me && to.index() < self.processes {
            self.outgoing.push((Recipient::One(to), message));
        } else {
            self.keep_off_the_network(to, message);
        }
    }

    #[cold]
    fn keep_off_the_network(&mut self, to: NodeId, message: M) {
        self.eventful = true;
        if to == self.me {
            self.to_self.push_back(message);
        } else {
            self.unknown_node = Some(to);
        }
    }

    /// Sends `message` to every other process, servers included.
    #[inline]
    pub fn broadcast(&mut self, message: M) {
        self.outgoing.push((Recipient::Others, message));
    }

    /// Sends `message` to each of `group`. It differs from a loop over [`send`](Self::send) only in
    /// runs that count a multicast as one message.
    pub fn multicast(&mut self, group: impl IntoIterator<Item = NodeId>, message: M) {
        let first = self.outgoing.len();
        for to in group {
            self.send(to, message.clone());
        }
        for (recipient, _) in self.outgoing.iter_mut().skip(first + 1) {
            if let Recipient::One(to) = *recipient {
                *recipient = Recipient::Also(to);
            }
        }
    }

    /// Enters the critical section. Call it once for each request.
    #[inline]
    pub fn enter(&mut self) {
        self.eventful = true;
        self.entries += 1;
    }

    /// Enters with a fencing number. A resource refuses a write whose number is below one it has seen.
    pub fn enter_fenced(&mut self, number: u64) {
        self.enter();
        self.fence = Some(number);
    }

    /// Has `on_timer` called after `timeout`. Setting a timer that runs starts it again.
    pub fn set_timer(&mut self, timer: Timer, timeout: Timeout) {
        self.eventful = true;
        self.timers.push(TimerChange::Set(timer, timeout));
    }

    /// Stops `timer`, if it runs.
    pub fn cancel_timer(&mut self, timer: Timer) {
        self.eventful = true;
        self.timers.push(TimerChange::Cancel(timer));
    }

    /// The process whose handler is running.
    #[inline]
    pub fn me(&self) -> NodeId {
        self.me
    }

    /// How many processes the cluster has, servers included.
    #[inline]
    pub fn processes(&self) -> usize {
        self.processes
    }
}

/// For tests and engines.
impl<M: Clone> Outbox<M> {
    /// An empty outbox for process `me` in a cluster of `processes`.
    pub fn new(me: NodeId, processes: usize) -> Self {
        Self {
            me,
            processes,
            outgoing: Vec::new(),
            to_self: VecDeque::new(),
            timers: Vec::new(),
            entries: 0,
            fence: None,
            unknown_node: None,
            ignores_detector: false,
            eventful: false,
        }
    }

    /// Every message sent and not yet handled, once per receiver. Those to other processes come
    /// first, in the order of sending.
    pub fn sent(&self) -> Vec<(NodeId, M)> {
        let mut sent = Vec::new();
        for (recipient, message) in &self.outgoing {
            match *recipient {
                Recipient::One(to) | Recipient::Also(to) => sent.push((to, message.clone())),
                Recipient::Others => {
                    let others = NodeId::all(self.processes).filter(|&to| to != self.me);
                    sent.extend(others.map(|to| (to, message.clone())));
                }
            }
        }
        sent.extend(self.to_self.iter().map(|message| (self.me, message.clone())));
        sent
    }

    /// The messages to other processes, for an engine to move out without copying.
    #[inline]
    pub fn outgoing(&mut self) -> &mut Vec<(Recipient, M)> {
        &mut self.outgoing
    }

    /// Whether the step did more than send to other processes.
    #[inline]
    pub fn is_eventful(&self) -> bool {
        self.eventful
    }

    /// Whether the step entered the critical section.
    #[inline]
    pub fn entered(&self) -> bool {
        self.entries > 0
    }

    /// The fencing number with which the step entered.
    pub fn fence(&self) -> Option<u64> {
        self.fence
    }

    /// The timers set and cancelled, in order.
    #[inline]
    pub fn timers(&self) -> &[TimerChange] {
        &self.timers
    }

    /// Empties the outbox for a step of process `me`.
    #[inline]
    pub(crate) fn reset(&mut self, me: NodeId) {
        self.me = me;
        self.outgoing.clear();
        if self.eventful {
            self.to_self.clear();
            self.timers.clear();
            self.entries = 0;
            self.fence = None;
            self.unknown_node = None;
            self.eventful = false;
        }
    }
}

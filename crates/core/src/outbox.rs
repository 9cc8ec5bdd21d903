//! Where a handler writes what it wants done.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::vec::Drain;

use crate::{NodeId, Timeout, Timer, TimerChange};

/// A step that talks to itself without end has more asides than anyone reads.
const MAX_ASIDES: usize = 16;

/// One message to the processes that have a range of ids. A broadcast is at most two of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outgoing<M> {
    /// The indices of the receivers; never empty.
    pub receivers: Range<u32>,
    /// How they were addressed.
    pub addressing: Addressing,
    /// What they are sent.
    pub message: M,
}

/// How the receivers of an [`Outgoing`] were addressed, for runs that count a multicast once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    /// Each by a `send` of its own.
    Unicast,
    /// As the first receivers of a broadcast or a multicast.
    Multicast,
    /// As further receivers of the one before.
    SameMulticast,
}

impl<M: Clone> Outgoing<M> {
    /// Gives `send` a copy of the message for each receiver.
    #[inline(always)]
    pub fn for_each(self, mut send: impl FnMut(NodeId, M)) {
        let last = self.receivers.end - 1;
        for to in self.receivers.start..last {
            send(NodeId::new(to as usize), self.message.clone());
        }
        send(NodeId::new(last as usize), self.message);
    }
}

/// The side of an [`Outbox`] that only those who carry its messages need.
pub trait Dispatch<M> {
    /// Moves out the messages to other processes, in the order of sending.
    fn drain_outgoing(&mut self) -> Drain<'_, Outgoing<M>>;
    /// Whether there is any such message.
    fn has_outgoing(&self) -> bool;
    /// Whether the step did anything but send to other processes.
    fn is_eventful(&self) -> bool;
    /// Marks the handler that runs as one that the algorithm has not written.
    fn leave_unhandled(&mut self);
    /// Adds what a handler outside Rust has printed to the step's asides.
    fn printed(&mut self, text: &str);
    /// Moves out the asides since the last call. None are kept before the first.
    fn take_asides(&mut self) -> Vec<Aside>;
}

/// What a step did that no other process can see. Only a trace has a use for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aside {
    /// The process sent itself this message, as `Debug` prints it, and handled it.
    ToSelf(String),
    /// A handler printed this.
    Printed(String),
}

/// What the process does, as in "sends Token to itself".
impl fmt::Display for Aside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ToSelf(message) => write!(f, "sends {message} to itself"),
            Self::Printed(text) => write!(f, "prints {:?}", text.trim_end()),
        }
    }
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
    outgoing: Vec<Outgoing<M>>,
    pub(crate) to_self: VecDeque<M>,
    timers: Vec<TimerChange>,
    pub(crate) entries: u32,
    pub(crate) fence: Option<u64>,
    pub(crate) unknown_node: Option<NodeId>,
    /// Set by a default handler, which is how a caller can tell that there is no other.
    pub(crate) is_unhandled: bool,
    asides: Option<Vec<Aside>>,
    /// Set by all but plain sends, so that most steps are judged and cleared by this one flag.
    pub(crate) eventful: bool,
}

/// For handlers that send.
impl<M: Clone + PartialEq> Outbox<M> {
    /// Sends `message` to `to`. A message to oneself is free, and is handled within this step.
    #[inline]
    pub fn send(&mut self, to: NodeId, message: M) {
        if to == self.me || to.index() >= self.processes {
            return self.keep_off_the_network(to, message);
        }
        // Equal messages to consecutive ids, such as the replies to all who were kept waiting, share
        // one entry. Engines then count and queue them as cheaply as a broadcast.
        let (to, addressing) = (to.index() as u32, Addressing::Unicast);
        if let Some(last) = self.outgoing.last_mut()
            && last.receivers.end == to
            && last.addressing == addressing
            && last.message == message
        {
            last.receivers.end = to + 1;
        } else if self.outgoing.len() < self.outgoing.capacity() {
            self.outgoing.push(Outgoing { receivers: to..to + 1, addressing, message });
        } else {
            self.grow_and_push(to, message);
        }
    }

    /// Sends `message` to each of `receivers`, as a loop over [`send`](Self::send) does.
    #[inline]
    pub fn send_each(&mut self, receivers: impl IntoIterator<Item = NodeId>, message: M) {
        self.add_each(receivers, Addressing::Unicast, message);
    }

    /// Sends `message` to every other process, servers included.
    #[inline]
    pub fn broadcast(&mut self, message: M) {
        let (me, processes) = (self.me.index() as u32, self.processes as u32);
        let mut addressing = Addressing::Multicast;
        self.add(0..me, &mut addressing, || message.clone());
        self.add(me + 1..processes, &mut addressing, || message);
    }

    /// Sends `message` to each of `group`. It differs from a loop over [`send`](Self::send) only in
    /// runs that count a multicast as one message.
    #[inline]
    pub fn multicast(&mut self, group: impl IntoIterator<Item = NodeId>, message: M) {
        self.add_each(group, Addressing::Multicast, message);
    }

    #[inline]
    fn add_each(
        &mut self,
        receivers: impl IntoIterator<Item = NodeId>,
        mut addressing: Addressing,
        message: M,
    ) {
        let (me, processes) = (self.me.index() as u32, self.processes as u32);
        // The consecutive ids cannot reach `limit`, which is no other process.
        let (mut consecutive, mut limit) = (0..0, 0);
        for to in receivers {
            let index = to.index() as u32;
            if index == consecutive.end && index < limit {
                consecutive.end += 1;
            } else if index == me || index >= processes {
                self.keep_off_the_network(to, message.clone());
            } else {
                let ended = std::mem::replace(&mut consecutive, index..index + 1);
                self.add(ended, &mut addressing, || message.clone());
                limit = if index < me { me } else { processes };
            }
        }
        self.add(consecutive, &mut addressing, || message);
    }

    /// Leaves `addressing` as it is for further receivers.
    #[inline(always)]
    fn add(
        &mut self,
        receivers: Range<u32>,
        addressing: &mut Addressing,
        message: impl FnOnce() -> M,
    ) {
        if !receivers.is_empty() {
            self.outgoing.push(Outgoing { receivers, addressing: *addressing, message: message() });
            if *addressing == Addressing::Multicast {
                *addressing = Addressing::SameMulticast;
            }
        }
    }

    /// With the rare cases in calls of their own, a handler that only sends needs no stack frame.
    #[cold]
    #[inline(never)]
    fn grow_and_push(&mut self, to: u32, message: M) {
        let addressing = Addressing::Unicast;
        self.outgoing.push(Outgoing { receivers: to..to + 1, addressing, message });
    }

    #[cold]
    #[inline(never)]
    fn keep_off_the_network(&mut self, to: NodeId, message: M) {
        self.eventful = true;
        if to == self.me {
            self.to_self.push_back(message);
        } else {
            self.unknown_node = Some(to);
        }
    }
}

/// For all handlers.
impl<M> Outbox<M> {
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

/// For tests.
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
            is_unhandled: false,
            asides: None,
            eventful: false,
        }
    }

    /// Every message sent and not yet handled, once per receiver. Those to other processes come
    /// first, in the order of sending.
    pub fn sent(&self) -> Vec<(NodeId, M)> {
        let mut sent = Vec::with_capacity(self.outgoing.len());
        for outgoing in &self.outgoing {
            outgoing.clone().for_each(|to, message| sent.push((to, message)));
        }
        sent.extend(self.to_self.iter().map(|message| (self.me, message.clone())));
        sent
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
    #[inline(always)]
    pub(crate) fn reset(&mut self, me: NodeId) {
        self.me = me;
        if self.eventful || self.has_outgoing() {
            self.clear();
        }
    }

    #[inline]
    fn clear(&mut self) {
        self.outgoing.clear();
        self.to_self.clear();
        self.timers.clear();
        (self.entries, self.fence, self.unknown_node, self.eventful) = (0, None, None, false);
    }
}

impl<M> Dispatch<M> for Outbox<M> {
    #[inline]
    fn drain_outgoing(&mut self) -> Drain<'_, Outgoing<M>> {
        self.outgoing.drain(..)
    }

    #[inline]
    fn has_outgoing(&self) -> bool {
        !self.outgoing.is_empty()
    }

    #[inline]
    fn is_eventful(&self) -> bool {
        self.eventful
    }

    fn leave_unhandled(&mut self) {
        self.is_unhandled = true;
    }

    fn printed(&mut self, text: &str) {
        self.add_aside(|| Aside::Printed(text.to_owned()));
    }

    fn take_asides(&mut self) -> Vec<Aside> {
        self.asides.replace(Vec::new()).unwrap_or_default()
    }
}

impl<M> Outbox<M> {
    pub(crate) fn add_aside(&mut self, aside: impl FnOnce() -> Aside) {
        if let Some(asides) = self.asides.as_mut().filter(|asides| asides.len() < MAX_ASIDES) {
            asides.push(aside());
        }
    }
}

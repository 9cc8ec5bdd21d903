//! What an algorithm implements.

use std::fmt::Debug;
use std::hash::Hash;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{About, Dispatch, Expected, NodeId, Outbox, Regime, Regions, Saved, Timer, View};

/// One process of a distributed mutual exclusion algorithm.
///
/// The caller guarantees that handlers run one at a time and to their end, that a node has one
/// request at a time, and that, without faults, every message arrives exactly once.
///
/// The implementer owes one [`Outbox::enter`] for each request, never while another node is inside,
/// unless its [`About::sharing`] lets the two in together.
/// A handler must depend on nothing but `self` and its arguments. State is plain data with no
/// statistics in it, because the checker tells states apart by `Eq`: share a tree or a set of
/// quorums behind an `Arc`, and reset what no longer matters.
#[allow(unused_variables, reason = "the default handlers name their arguments for the docs")]
pub trait MutexAlgorithm: Clone + Eq + Hash + Debug + Send + Sync + 'static {
    /// What the processes send each other.
    type Message: Message;

    /// A struct whose fields users set as `name:field=value`, or [`NoOptions`].
    type Options: Default + Clone + Debug + Serialize + DeserializeOwned + Send + Sync;

    /// The algorithm's name, and what it assumes and claims.
    const ABOUT: About;

    /// The same, for an algorithm whose claims depend on its options.
    fn about(options: &Self::Options) -> About {
        Self::ABOUT
    }

    /// One process per node, in id order. Any beyond `nodes` are servers, which never request.
    fn cluster(nodes: usize, options: &Self::Options) -> Result<Vec<Self>, SetupError>;

    /// Takes the place of [`cluster`](Self::cluster) in a run that has clusters or regions.
    fn cluster_in(regions: &Regions, options: &Self::Options) -> Result<Vec<Self>, SetupError> {
        Self::cluster(regions.nodes(), options)
    }

    /// The region in which this server stands. `None` leaves it to the run. It is asked once, of
    /// each server that [`cluster_in`](Self::cluster_in) has made.
    fn region(&self) -> Option<usize> {
        None
    }

    /// Runs once, before every other handler of this process.
    fn on_start(&mut self, out: &mut Outbox<Self::Message>) {}

    /// This node wants the critical section. Call `out.enter()`, now or in a later handler.
    fn on_request(&mut self, out: &mut Outbox<Self::Message>);

    /// This node wants the critical section as a reader. Only a lock that [shares](About::shares) is
    /// asked in this way.
    fn on_request_shared(&mut self, out: &mut Outbox<Self::Message>) {
        self.on_request(out);
    }

    /// A message has arrived. This can happen while the node is inside.
    fn on_message(&mut self, from: NodeId, message: Self::Message, out: &mut Outbox<Self::Message>);

    /// This node has left the critical section.
    fn on_release(&mut self, out: &mut Outbox<Self::Message>);

    /// This node has given up waiting. By default the algorithm carries on as if it had not: a grant
    /// is released at once, and a new request of the same mode takes over the one that is still pending.
    fn on_withdraw(&mut self, out: &mut Outbox<Self::Message>) -> Withdrawal {
        out.leave_unhandled();
        Withdrawal::Pending
    }

    /// A timer set with [`Outbox::set_timer`] has run out.
    fn on_timer(&mut self, timer: Timer, out: &mut Outbox<Self::Message>) {}

    /// The failure detector reports that `peer` has crashed, has left or has not yet joined.
    ///
    /// The perfect detector is never wrong, and speaks after the last message that this process
    /// will get from `peer`. A timeout detector may also suspect a peer that is alive.
    fn on_peer_down(&mut self, peer: NodeId, out: &mut Outbox<Self::Message>) {
        out.leave_unhandled();
    }

    /// `peer`, last reported down, has restarted, has joined or is reachable again.
    ///
    /// After a restart or a join this comes before the peer's first message, and whatever was sent
    /// to it before this call is lost.
    fn on_peer_up(&mut self, peer: NodeId, out: &mut Outbox<Self::Message>) {}

    /// Runs in place of `on_start`, when this process restarts or joins late. It has its initial
    /// state, with what it had [saved](Self::save). `on_peer_down` follows at once for each peer that is down.
    fn on_restart(&mut self, out: &mut Outbox<Self::Message>) {
        self.on_start(out);
    }

    /// What survives a crash. It counts as written to disk at the end of each step, before any of
    /// that step's messages leaves.
    fn save(&self) -> Saved {
        Saved::default()
    }

    /// Puts what [`save`](Self::save) gave, unless that was nothing, into the initial state.
    fn restore(&mut self, saved: &Saved) {}

    /// How this process, whose id is `me`, looks in `trace` and `play`.
    fn view(&self, me: NodeId) -> View {
        View::default()
    }

    /// Whether this process now acts as the coordinator, for faults aimed at `server`. `None` leaves
    /// it to position: the first process beyond the requesting nodes.
    fn is_server(&self) -> Option<bool> {
        None
    }

    /// The closed forms that tables and charts show beside the measured values.
    fn expected(nodes: usize, regime: Regime, options: &Self::Options) -> Expected {
        Expected::default()
    }

    /// The simulator's next messages, each with its receiver and its sender. An adapter that takes its
    /// steps elsewhere can ask for several at once. It must change no result.
    #[doc(hidden)]
    #[inline(always)]
    fn foresee<'a>(arrivals: impl Iterator<Item = (&'a Self, NodeId, &'a Self::Message)>) {}
}

/// What has become of a request that its node has given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withdrawal {
    /// The algorithm will still enter for it.
    Pending,
    /// The algorithm has dropped it, and will not enter before the next `on_request`.
    Cancelled,
}

/// What one process sends to another.
pub trait Message: Clone + Eq + Hash + Debug + Serialize + Send + Sync + 'static {
    /// The name under which this message is counted and drawn: one word, such as `"request"`.
    fn kind(&self) -> &'static str;
}

/// The options of an algorithm that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoOptions {}

/// Why an algorithm cannot run with this number of nodes or these options.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(String);

impl SetupError {
    /// An error that users see as written, so it should name the cause and the remedy.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl From<String> for SetupError {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for SetupError {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

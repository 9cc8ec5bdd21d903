//! Ricart and Agrawala, "An optimal algorithm for mutual exclusion in computer networks" (1981).
//!
//! A node stamps its request, sends it to all the others, and enters when all have replied. A node
//! defers its reply while it is inside, or while its own request has the lower (stamp, id). The
//! deferred replies do the work of a release message.
//!
//! Assumes reliable links, in any order. The paper's three concurrent processes are one handler
//! each here, so its semaphore is not needed.

use mutexlab_core::{
    About, Expected, Family, Formulas, MutexAlgorithm, NodeId, Outbox, Regime, SetupError, View,
};
use serde::{Deserialize, Serialize};

use crate::support::NodeSet;

/// One node of the Ricart–Agrawala algorithm.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RicartAgrawala {
    state: State,
    /// The highest stamp sent or seen.
    clock: u64,
    deferred: NodeSet,
}

/// As in the paper, a request keeps its stamp until the node leaves the critical section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum State {
    Released,
    Wanted { stamp: u64, outstanding_replies: usize },
    Held { stamp: u64 },
}

/// The messages of [`RicartAgrawala`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Message {
    /// May I enter? It carries the request's stamp.
    Request(u64),
    /// You may.
    Reply,
}

impl mutexlab_core::Message for Message {
    fn kind(&self) -> &'static str {
        match self {
            Self::Request(_) => "request",
            Self::Reply => "reply",
        }
    }
}

/// The options of [`RicartAgrawala`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Each node's starting clock; all zero if empty.
    pub clocks: Vec<u32>,
}

impl MutexAlgorithm for RicartAgrawala {
    type Message = Message;
    type Options = Options;

    const ABOUT: About = About::new("ricart-agrawala", "Ask everyone; the lower stamp goes first")
        .family(Family::Permission)
        .formulas(Formulas::light("2(N−1)", "2T").saturated("2(N−1)", "T"))
        .options(&[("clocks", "each node's starting clock, such as 37/0/31")]);

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        let given = options.clocks.len();
        if given != 0 && given != nodes {
            return Err(format!(
                "`clocks` has {given} values; give one for each of the {nodes} nodes"
            )
            .into());
        }
        let node = |index| Self {
            state: State::Released,
            clock: options.clocks.get(index).map_or(0, |&clock: &u32| clock.into()),
            deferred: NodeSet::default(),
        };
        Ok((0..nodes).map(node).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Message>) {
        self.clock += 1;
        self.state = State::Wanted { stamp: self.clock, outstanding_replies: out.processes() - 1 };
        out.broadcast(Message::Request(self.clock));
    }

    fn on_message(&mut self, from: NodeId, message: Message, out: &mut Outbox<Message>) {
        match message {
            Message::Request(theirs) => {
                self.clock = self.clock.max(theirs);
                let defer = match self.state {
                    State::Released => false,
                    // The request's stamp decides, not the clock, which has moved on since.
                    State::Wanted { stamp, .. } => (stamp, out.me()) < (theirs, from),
                    State::Held { .. } => true,
                };
                if defer {
                    self.deferred.insert(from);
                } else {
                    out.send(from, Message::Reply);
                }
            }
            Message::Reply => {
                if let State::Wanted { stamp, outstanding_replies } = &mut self.state {
                    *outstanding_replies -= 1;
                    if *outstanding_replies == 0 {
                        self.state = State::Held { stamp: *stamp };
                        out.enter();
                    }
                }
            }
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Message>) {
        self.state = State::Released;
        out.send_each(self.deferred.take().iter(), Message::Reply);
    }

    fn view(&self, _: NodeId) -> View {
        let view = View::default()
            .waits_for_kind("reply")
            .field("clock", self.clock)
            .field("deferred", &self.deferred);
        match self.state {
            State::Wanted { stamp, .. } | State::Held { stamp } => view.field("stamp", stamp),
            State::Released => view,
        }
    }

    fn expected(nodes: usize, regime: Regime, _: &Options) -> Expected {
        let expected = Expected::messages(2.0 * (nodes - 1) as f64);
        match regime {
            Regime::Light => expected.wait(2.0),
            Regime::Saturated => expected.sync_delay(1.0),
            Regime::General => expected,
        }
    }
}

//! The one caller of handlers, and so the one place for the rules.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{
    Aside, Dispatch, Mode, MutexAlgorithm, NodeId, Outbox, Regions, Request, Saved, SetupError,
    Sharing, Timer, Withdrawal,
};

/// More messages to itself than this in one step, and a process is taken to loop for ever.
const MAX_MESSAGES_TO_SELF: usize = 10_000;

/// Where a node stands with the critical section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    /// It has no request.
    #[default]
    Idle,
    /// It has asked and not yet entered.
    Waiting,
    /// It is in the critical section.
    Inside,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Idle => "idle",
            Self::Waiting => "waiting",
            Self::Inside => "inside",
        })
    }
}

/// What makes a process take a step. Each names one handler of [`MutexAlgorithm`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input<M> {
    /// The run begins.
    Start,
    /// The node wants the critical section. It must be idle.
    Request(Request),
    /// A message arrives from this sender.
    Message(NodeId, M),
    /// The node leaves the critical section. It must be inside.
    Release,
    /// The node gives up its request. It must be waiting.
    Withdraw,
    /// A timer runs out.
    Timer(Timer),
    /// The detector reports a peer down.
    PeerDown(NodeId),
    /// The detector reports a peer back.
    PeerUp(NodeId),
    /// The process, in its initial state, restarts or joins.
    Restart,
}

impl<M> Input<M> {
    /// The same input, with its message in another form.
    #[inline]
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Input<N> {
        match self {
            Self::Start => Input::Start,
            Self::Request(request) => Input::Request(request),
            Self::Message(from, message) => Input::Message(from, convert(message)),
            Self::Release => Input::Release,
            Self::Withdraw => Input::Withdraw,
            Self::Timer(timer) => Input::Timer(timer),
            Self::PeerDown(peer) => Input::PeerDown(peer),
            Self::PeerUp(peer) => Input::PeerUp(peer),
            Self::Restart => Input::Restart,
        }
    }
}

/// A way in which an algorithm broke the rules of the trait.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Misuse {
    /// It entered with no request pending.
    #[error("entered the critical section without a request")]
    EnteredUnasked,
    /// It entered while inside.
    #[error("entered the critical section twice for one request")]
    EnteredTwice,
    /// It sent to an id outside the cluster.
    #[error("sent a message to node {0}, which does not exist")]
    NoSuchNode(NodeId),
    /// Its messages to itself did not end.
    #[error("kept sending messages to itself")]
    EndlessStep,
    /// A handler panicked.
    #[error("panicked: {0}")]
    Panicked(String),
    /// A handler outside Rust failed. Its adapter says how, by unwinding with this value.
    #[error("failed: {0}")]
    Failed(String),
}

impl Misuse {
    /// Runs an algorithm's own code, and turns a panic into a finding.
    #[inline(always)]
    pub fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(code)).map_err(|panic| Self::from_panic(&*panic))
    }

    #[cold]
    fn from_panic(payload: &(dyn Any + Send)) -> Self {
        if let Some(misuse) = payload.downcast_ref::<Self>() {
            return misuse.clone();
        }
        let text = payload.downcast_ref::<&str>().copied();
        let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        Self::Panicked(text.unwrap_or("(no message)").to_owned())
    }
}

/// One process of an algorithm, with its phase. The engines and the checker drive this.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process<A> {
    id: NodeId,
    phase: Phase,
    /// A lock that does not share takes every request as exclusive.
    shares: bool,
    /// What the node waits for or holds.
    request: Request,
    /// A request that the node has given up, and on which the algorithm still works.
    withdrawn: Option<Request>,
    algorithm: A,
}

impl<A: MutexAlgorithm> Process<A> {
    /// The processes of a cluster with `nodes` requesting nodes, before they have started.
    pub fn cluster(nodes: usize, options: &A::Options) -> Result<Vec<Self>, SetupError> {
        Self::cluster_in(nodes, None, options)
    }

    /// The same, for nodes that may stand in `regions`.
    #[inline(never)]
    pub fn cluster_in(
        nodes: usize,
        regions: Option<&Regions>,
        options: &A::Options,
    ) -> Result<Vec<Self>, SetupError> {
        let make = || match regions {
            Some(regions) => A::cluster_in(regions, options),
            None => A::cluster(nodes, options),
        };
        let cluster = Misuse::catch(make).map_err(|misuse| format!("`cluster` {misuse}"))??;
        if cluster.len() < nodes {
            let made = cluster.len();
            return Err(format!("`cluster` made {made} processes for {nodes} nodes").into());
        }
        let shares = A::about(options).sharing == Sharing::Readers;
        let idle = |(id, algorithm)| Self {
            id,
            phase: Phase::Idle,
            shares,
            request: Request::default(),
            withdrawn: None,
            algorithm,
        };
        Ok(NodeId::all(cluster.len()).zip(cluster).map(idle).collect())
    }

    /// Loses all but what the algorithm saves. `initial` is this process as its cluster began.
    pub fn crash(&mut self, initial: &Self) -> Result<(), Misuse> {
        let saved = self.save();
        self.clone_from(initial);
        self.restore(&saved?)
    }

    /// What would survive a crash now.
    pub fn save(&self) -> Result<Saved, Misuse> {
        Misuse::catch(|| self.algorithm.save())
    }

    /// Gives a process that has not started what it `saved` before a crash.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), Misuse> {
        if saved.is_empty() { Ok(()) } else { Misuse::catch(|| self.algorithm.restore(saved)) }
    }

    /// This process's id.
    #[inline]
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// Whether its node is idle, waiting or inside.
    #[inline]
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// What the algorithm has been asked for and has not had back, even if its node has given up.
    #[inline]
    pub fn request(&self) -> Option<Request> {
        self.withdrawn.or((self.phase != Phase::Idle).then_some(self.request))
    }

    /// The algorithm's own state.
    pub fn algorithm(&self) -> &A {
        &self.algorithm
    }

    /// Whether it acts as the coordinator of a cluster with `nodes` requesting nodes.
    pub fn is_server(&self, nodes: usize) -> bool {
        self.algorithm.is_server().unwrap_or(self.id.index() == nodes)
    }

    /// Whether the algorithm has an `on_peer_down` of its own. Ask a process that has not started,
    /// in a cluster of `processes`.
    pub fn uses_detector(&self, processes: usize) -> bool {
        let (mut copy, mut out) = (self.clone(), Outbox::new(self.id, processes));
        let peer = NodeId::new((self.id.index() + 1) % processes);
        // A misuse here will be met again in the run, which reports it.
        let _ = copy
            .step(Input::Start, &mut out)
            .and_then(|()| copy.step(Input::PeerDown(peer), &mut out));
        !out.is_unhandled
    }

    /// Whether the algorithm has an `on_withdraw` of its own. Ask as for the detector.
    pub fn handles_withdrawals(&self, processes: usize) -> bool {
        let (mut copy, mut out) = (self.algorithm.clone(), Outbox::new(self.id, processes));
        // Only a handler of its own can object to a node that does not wait.
        let _ = Misuse::catch(|| copy.on_withdraw(&mut out));
        !out.is_unhandled
    }

    /// Handles `input`, and then any messages that the process sends itself. `out` is emptied
    /// first, and afterwards holds the step's effects. After a misuse the process is of no use.
    ///
    /// # Panics
    ///
    /// If the caller requests while the node is not idle, releases while it is not inside, or
    /// withdraws while it is not waiting.
    pub fn step(
        &mut self,
        input: Input<A::Message>,
        out: &mut Outbox<A::Message>,
    ) -> Result<(), Misuse> {
        let earlier = self.request;
        match input {
            Input::Request(request) => {
                self.change_phase(Phase::Idle, Phase::Waiting);
                self.request = if self.shares { request } else { Request::EXCLUSIVE };
            }
            Input::Release => self.change_phase(Phase::Inside, Phase::Idle),
            Input::Withdraw => self.change_phase(Phase::Waiting, Phase::Idle),
            _ => {}
        }
        out.reset(self.id);
        Misuse::catch(|| {
            let algorithm = &mut self.algorithm;
            match input {
                Input::Start => algorithm.on_start(out),
                Input::Request(_) if self.withdrawn.is_none() => self.ask(out),
                // It takes over one that is alike. Any other must wait until that one's grant has gone back.
                Input::Request(_) => {
                    self.withdrawn = self.withdrawn.filter(|&it| it != self.request)
                }
                Input::Withdraw if self.withdrawn.is_some() => {}
                Input::Withdraw => {
                    let is_pending = algorithm.on_withdraw(out) == Withdrawal::Pending;
                    self.withdrawn = is_pending.then_some(earlier);
                }
                Input::Message(from, message) => algorithm.on_message(from, message, out),
                Input::Release => algorithm.on_release(out),
                Input::Timer(timer) => algorithm.on_timer(timer, out),
                Input::PeerDown(peer) => algorithm.on_peer_down(peer, out),
                Input::PeerUp(peer) => algorithm.on_peer_up(peer, out),
                Input::Restart => algorithm.on_restart(out),
            }
        })?;
        if out.eventful { self.settle(out) } else { Ok(()) }
    }

    /// [`step`](Self::step) for a message, small enough to be compiled into the caller's loop. The
    /// misuse is in a box so that the result fits a register.
    #[inline(always)]
    pub fn receive(
        &mut self,
        from: NodeId,
        message: A::Message,
        out: &mut Outbox<A::Message>,
    ) -> Result<(), Box<Misuse>> {
        out.reset(self.id);
        Misuse::catch(|| self.algorithm.on_message(from, message, out))?;
        if out.eventful { Ok(self.settle(out)?) } else { Ok(()) }
    }

    /// Gives `message` to one of `receivers` after another, and stops after the first step that
    /// leaves anything in `out`. Returns how many got it, and the result of that last step.
    #[inline(always)]
    pub fn receive_in_turn(
        receivers: &mut [Self],
        from: NodeId,
        message: &A::Message,
        out: &mut Outbox<A::Message>,
    ) -> (usize, Result<(), Box<Misuse>>) {
        let (all, mut rest) = (receivers.len(), receivers.iter_mut());
        out.reset(from);
        let last = Misuse::catch(|| {
            rest.find_map(|process| {
                out.me = process.id;
                process.algorithm.on_message(from, message.clone(), out);
                (out.eventful || out.has_outgoing()).then_some(process)
            })
        });
        let result = match last {
            Ok(Some(process)) if out.eventful => process.settle(out).map_err(Box::new),
            other => other.map(drop).map_err(Box::new),
        };
        (all - rest.len(), result)
    }

    #[inline]
    fn change_phase(&mut self, from: Phase, to: Phase) {
        assert_eq!(self.phase, from, "node {} was driven out of turn", self.id);
        (self.phase, self.request) = (to, Request::default());
    }

    #[inline]
    fn ask(&mut self, out: &mut Outbox<A::Message>) {
        match self.request.mode {
            Mode::Exclusive => self.algorithm.on_request(out),
            Mode::Shared => self.algorithm.on_request_shared(out),
        }
    }

    /// Handles the messages that the process sent itself, and then judges the whole step.
    #[inline]
    fn settle(&mut self, out: &mut Outbox<A::Message>) -> Result<(), Misuse> {
        if !out.to_self.is_empty() {
            self.handle_own_messages(out)?;
        }
        if let Some(node) = out.unknown_node {
            return Err(Misuse::NoSuchNode(node));
        }
        match (out.entries, self.phase) {
            (0, _) => Ok(()),
            (1, _) if self.withdrawn.is_some() => self.give_back(out),
            (1, Phase::Waiting) => {
                self.phase = Phase::Inside;
                Ok(())
            }
            (_, Phase::Idle) => Err(Misuse::EnteredUnasked),
            _ => Err(Misuse::EnteredTwice),
        }
    }

    #[inline(never)]
    fn handle_own_messages(&mut self, out: &mut Outbox<A::Message>) -> Result<(), Misuse> {
        let mut handled = 0;
        while let Some(message) = out.to_self.pop_front() {
            handled += 1;
            if handled > MAX_MESSAGES_TO_SELF {
                return Err(Misuse::EndlessStep);
            }
            out.add_aside(|| Aside::ToSelf(format!("{message:?}")));
            Misuse::catch(|| self.algorithm.on_message(self.id, message, out))?;
        }
        Ok(())
    }

    /// Nobody wants this grant any more, so it goes back at once and is no entry.
    #[inline(never)]
    fn give_back(&mut self, out: &mut Outbox<A::Message>) -> Result<(), Misuse> {
        let phase = std::mem::replace(&mut self.phase, Phase::Idle);
        (self.withdrawn, out.entries, out.fence) = (None, 0, None);
        Misuse::catch(|| self.algorithm.on_release(out))?;
        self.settle(out)?;
        self.phase = phase;
        if phase == Phase::Waiting {
            Misuse::catch(|| self.ask(out))?;
        }
        self.settle(out)
    }
}

//! An algorithm with its type erased, so that the rest of the checker is compiled once.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic;
use std::sync::{Arc, Once};

use mutexlab_core::{
    About, Input, Message, Misuse, MutexAlgorithm, NodeId, Outbox, Phase, Process, Recipient,
    SetupError, TimerChange,
};
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::{BadInput, Network, refuse};

/// The most processes, servers included, in a search or a scenario.
pub const MAX_PROCESSES: usize = 64;

type MakeCluster = dyn Fn(usize) -> Result<Vec<AnyProcess>, SetupError> + Send + Sync;

/// An algorithm with its options, ready to be checked or to replay a scenario.
#[derive(Clone)]
pub struct AnyAlgorithm {
    spec: AlgorithmSpec,
    about: About,
    make_cluster: Arc<MakeCluster>,
}

impl AnyAlgorithm {
    /// `A` with its default options.
    pub fn of<A: MutexAlgorithm>() -> Self {
        let spec = AlgorithmSpec { name: A::ABOUT.name.to_owned(), options: Vec::new() };
        Self::new::<A>(spec, A::Options::default())
    }

    /// `A` with `options`. Counterexamples name it as `spec`.
    pub fn new<A: MutexAlgorithm>(spec: AlgorithmSpec, options: A::Options) -> Self {
        let make_cluster = move |nodes| {
            let cluster = Process::<A>::cluster(nodes, &options)?;
            Ok(cluster.into_iter().map(|process| AnyProcess(Box::new(process))).collect())
        };
        Self { spec, about: A::ABOUT, make_cluster: Arc::new(make_cluster) }
    }

    /// The algorithm's name and options, as users write them.
    pub fn spec(&self) -> &AlgorithmSpec {
        &self.spec
    }

    /// What the algorithm assumes and claims.
    pub fn about(&self) -> &About {
        &self.about
    }

    /// The weakest network on which the algorithm claims to be right.
    pub fn weakest_network(&self) -> Network {
        if self.about.needs_fifo { Network::Fifo } else { Network::Unordered }
    }

    /// The processes of a cluster with `nodes` requesting nodes, before they have started.
    pub(crate) fn cluster(&self, nodes: usize) -> Result<Vec<AnyProcess>, BadInput> {
        if !(2..=MAX_PROCESSES).contains(&nodes) {
            refuse!("searches and scenarios take 2 to {MAX_PROCESSES} nodes, not {nodes}");
        }
        silence_caught_panics();
        let cluster = with_panics_caught(|| (self.make_cluster)(nodes))?;
        if cluster.len() > MAX_PROCESSES {
            refuse!(
                "{nodes} nodes make {} processes with the servers, and searches and scenarios \
                 take at most {MAX_PROCESSES}",
                cluster.len()
            );
        }
        Ok(cluster)
    }
}

impl fmt::Debug for AnyAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyAlgorithm({})", self.spec)
    }
}

thread_local! {
    static PANICS_ARE_CAUGHT: Cell<bool> = const { Cell::new(false) };
    static PLACE_OF_PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// A handler's panic is a finding, and a search may meet it thousands of times. Other panics are
/// printed as before.
fn silence_caught_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if PANICS_ARE_CAUGHT.get() {
                PLACE_OF_PANIC.set(info.location().map(ToString::to_string));
            } else {
                print(info);
            }
        }));
    });
}

fn with_panics_caught<T>(call: impl FnOnce() -> T) -> T {
    PANICS_ARE_CAUGHT.set(true);
    let result = call();
    PANICS_ARE_CAUGHT.set(false);
    result
}

/// `Eq` and `Hash` in a form that a trait object can have.
trait Value: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<T: Any + Eq + Hash + Send + Sync> Value for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

trait ErasedMessage: Value + fmt::Debug {
    fn kind(&self) -> &'static str;
}

impl<M: Message> ErasedMessage for M {
    fn kind(&self) -> &'static str {
        Message::kind(self)
    }
}

/// A message of any algorithm.
#[derive(Clone)]
pub(crate) struct AnyMessage(Arc<dyn ErasedMessage>);

impl AnyMessage {
    pub fn kind(&self) -> &'static str {
        self.0.kind()
    }

    fn open<M: Message>(&self) -> M {
        let message: &dyn Any = &*self.0;
        message.downcast_ref::<M>().expect("a cluster has one type of message").clone()
    }
}

impl fmt::Debug for AnyMessage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PartialEq for AnyMessage {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Eq for AnyMessage {}

impl Hash for AnyMessage {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (*self.0).feed(hasher);
    }
}

/// What one step asks of the world.
#[derive(Default)]
pub(crate) struct Effects {
    /// Each message with its receiver, in the order of sending.
    pub sent: Vec<(NodeId, AnyMessage)>,
    pub timers: Vec<TimerChange>,
}

trait ErasedProcess: Value {
    fn step(&mut self, input: &Input<AnyMessage>, of: usize, _: &mut Effects)
    -> Result<(), Misuse>;
    fn phase(&self) -> Phase;
    fn is_server(&self, nodes: usize) -> bool;
    fn describe(&self) -> String;
    fn duplicate(&self) -> AnyProcess;
}

impl<A: MutexAlgorithm> ErasedProcess for Process<A> {
    fn step(
        &mut self,
        input: &Input<AnyMessage>,
        processes: usize,
        effects: &mut Effects,
    ) -> Result<(), Misuse> {
        let input = match *input {
            Input::Start => Input::Start,
            Input::Request => Input::Request,
            Input::Message(from, ref message) => Input::Message(from, message.open()),
            Input::Release => Input::Release,
            Input::Timer(timer) => Input::Timer(timer),
            Input::PeerDown(peer) => Input::PeerDown(peer),
            Input::PeerUp(peer) => Input::PeerUp(peer),
            Input::Restart => Input::Restart,
        };
        let mut out = Outbox::new(self.id(), processes);
        Process::step(self, input, &mut out)?;
        effects.timers.extend_from_slice(out.timers());
        for (recipient, message) in out.outgoing().drain(..) {
            effects.address(recipient, AnyMessage(Arc::new(message)), self.id(), processes);
        }
        Ok(())
    }

    fn phase(&self) -> Phase {
        Process::phase(self)
    }

    fn is_server(&self, nodes: usize) -> bool {
        Process::is_server(self, nodes)
    }

    fn describe(&self) -> String {
        format!("{:?}", self.algorithm())
    }

    fn duplicate(&self) -> AnyProcess {
        AnyProcess(Box::new(self.clone()))
    }
}

impl Effects {
    fn address(&mut self, recipient: Recipient, message: AnyMessage, me: NodeId, processes: usize) {
        match recipient {
            Recipient::One(to) | Recipient::Also(to) => self.sent.push((to, message)),
            Recipient::Others => {
                let others = NodeId::all(processes).filter(|&to| to != me);
                self.sent.extend(others.map(|to| (to, message.clone())));
            }
        }
    }
}

/// A [`Process`] of any algorithm.
pub(crate) struct AnyProcess(Box<dyn ErasedProcess>);

impl AnyProcess {
    /// Handles `input` in a cluster of `processes`, and replaces `effects` with the step's own.
    pub fn step(
        &mut self,
        input: &Input<AnyMessage>,
        processes: usize,
        effects: &mut Effects,
    ) -> Result<(), Misuse> {
        effects.sent.clear();
        effects.timers.clear();
        let outcome = with_panics_caught(|| self.0.step(input, processes, effects));
        outcome.map_err(|misuse| match (misuse, PLACE_OF_PANIC.take()) {
            (Misuse::Panicked(text), Some(place)) => {
                Misuse::Panicked(format!("{text} (at {place})"))
            }
            (misuse, _) => misuse,
        })
    }

    pub fn phase(&self) -> Phase {
        self.0.phase()
    }

    pub fn is_server(&self, nodes: usize) -> bool {
        self.0.is_server(nodes)
    }

    /// The algorithm's own state, as `Debug` prints it.
    pub fn describe(&self) -> String {
        self.0.describe()
    }

    /// Its size, without what it keeps on the heap.
    pub fn inline_bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

impl Clone for AnyProcess {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}

impl PartialEq for AnyProcess {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0)
    }
}

impl Eq for AnyProcess {}

impl Hash for AnyProcess {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (*self.0).feed(hasher);
    }
}

//! A panic in a handler is the algorithm's misuse. Any other panic is not, and reaches the caller.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use mutexlab_core::{About, Message, MutexAlgorithm, NodeId, Outbox, SetupError, Timeout, Timer};
use mutexlab_harness::rows::Engine;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::{Finding, Verdict};
use serde::{Deserialize, Serialize, Serializer};

use crate::common::{parse, short};
use crate::support::BOTH_ENGINES;

const CLIENT: usize = 1;
/// The process after the four nodes of a [`short`] run.
const SERVER: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Method {
    #[default]
    None,
    OnStart,
    OnRequest,
    OnMessage,
    OnRelease,
    OnTimer,
    OnPeerDown,
    OnPeerUp,
    OnRestart,
    Kind,
    Serialize,
}

/// Which method panics, at which process or in which process's messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Options {
    method: Method,
    process: usize,
}

/// A central server that is right but for one panic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Panicking {
    panics_in: Method,
    /// The holder, and then those who wait.
    queue: VecDeque<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Packet {
    kind: &'static str,
    panics_in: Method,
}

impl Method {
    fn panic_if(self, called: Self) {
        assert!(self != called, "{called:?} is broken");
    }
}

impl Message for Packet {
    fn kind(&self) -> &'static str {
        self.panics_in.panic_if(Method::Kind);
        self.kind
    }
}

impl Serialize for Packet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.panics_in.panic_if(Method::Serialize);
        self.kind.serialize(serializer)
    }
}

impl Panicking {
    fn send(&self, to: NodeId, kind: &'static str, out: &mut Outbox<Packet>) {
        out.send(to, Packet { kind, panics_in: self.panics_in });
    }
}

impl MutexAlgorithm for Panicking {
    type Message = Packet;
    type Options = Options;
    const ABOUT: About = About::new("panicking", "A server that panics");

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        let mut cluster = vec![Self { panics_in: Method::None, queue: VecDeque::new() }; nodes + 1];
        cluster[options.process].panics_in = options.method;
        Ok(cluster)
    }

    fn on_start(&mut self, _: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnStart);
    }

    fn on_request(&mut self, out: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnRequest);
        match self.panics_in {
            // The node waits for its timer, so that no run on threads can end before it is due.
            Method::OnTimer => out.set_timer(Timer(0), Timeout::delays(1)),
            _ => self.send(NodeId::new(SERVER), "request", out),
        }
    }

    fn on_message(&mut self, from: NodeId, packet: Packet, out: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnMessage);
        let holder = self.queue.front().copied();
        match packet.kind {
            "request" => self.queue.push_back(from),
            "release" => drop(self.queue.pop_front()),
            _ => out.enter(),
        }
        if let Some(&next) = self.queue.front().filter(|&&next| Some(next) != holder) {
            self.send(next, "grant", out);
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnRelease);
        self.send(NodeId::new(SERVER), "release", out);
    }

    fn on_timer(&mut self, _: Timer, _: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnTimer);
    }

    fn on_peer_down(&mut self, _: NodeId, _: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnPeerDown);
    }

    fn on_peer_up(&mut self, _: NodeId, _: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnPeerUp);
    }

    fn on_restart(&mut self, _: &mut Outbox<Packet>) {
        self.panics_in.panic_if(Method::OnRestart);
    }
}

/// The finding of a run, or its panic. A run that hangs fails the test.
fn outcome(options: Options, setting: &Setting) -> thread::Result<Option<Finding>> {
    let (sender, receiver) = mpsc::channel();
    let setting = setting.clone();
    thread::spawn(move || {
        let run = || mutexlab_engines::Algorithm::new::<Panicking>(options).run(&setting, 1, None);
        sender.send(catch_unwind(AssertUnwindSafe(run))).ok();
    });
    let outcome = receiver.recv_timeout(Duration::from_secs(60)).expect("the run hangs");
    outcome.map(|run| run.unwrap().finding)
}

/// On each engine, a setting for each of the driver's ways to send and deliver a message.
fn settings() -> impl Iterator<Item = Setting> {
    BOTH_ENGINES.into_iter().flat_map(|engine| {
        let random = Setting { latency: parse("uniform:100us..200us"), ..short(engine) };
        [short(engine), random, Setting { multicast: true, ..short(engine) }]
    })
}

#[track_caller]
fn assert_misuse(method: Method, process: usize, setting: &Setting) {
    let context = format!("{method:?} at {process}, {setting:?}");
    let finding = outcome(Options { method, process }, setting).expect(&context).expect(&context);
    assert_eq!(finding.verdict, Verdict::Misuse, "{context}");
    assert_eq!(finding.nodes, [NodeId::new(process)], "{context}");
    assert!(finding.story.ends_with(&format!("panicked: {method:?} is broken")), "{finding:?}");
}

#[test]
fn a_panic_in_any_handler_is_misuse() {
    use Method::{OnMessage, OnRelease, OnRequest, OnStart, OnTimer};
    for setting in settings() {
        for method in [OnStart, OnRequest, OnMessage, OnRelease, OnTimer] {
            assert_misuse(method, CLIENT, &setting);
        }
        assert_misuse(OnMessage, SERVER, &setting);
    }
    for engine in BOTH_ENGINES {
        // Nobody is served while the server is down, so no run ends before these handlers are due.
        let setting = Setting { faults: vec![parse("restart:server@0..2ms")], ..short(engine) };
        assert_misuse(Method::OnPeerDown, CLIENT, &setting);
        assert_misuse(Method::OnPeerUp, CLIENT, &setting);
        assert_misuse(Method::OnRestart, SERVER, &setting);
    }
}

#[test]
fn a_panic_outside_the_handlers_reaches_the_caller() {
    for setting in settings() {
        assert_eq!(outcome(Options::default(), &setting).unwrap(), None, "{setting:?}");
        for method in [Method::Kind, Method::Serialize] {
            // A client's first message is sent before the threads start, and the server's by one.
            for process in [CLIENT, SERVER] {
                let context = format!("{method:?} at {process}, {setting:?}");
                let panic = outcome(Options { method, process }, &setting).expect_err(&context);
                // Joining a thread that panicked raises a new panic, with a text of its own.
                if setting.engine == Engine::Sim {
                    assert_eq!(panic.downcast_ref(), Some(&format!("{method:?} is broken")));
                }
            }
        }
    }
}

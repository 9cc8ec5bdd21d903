//! Each verdict, from a lock that is broken on purpose.

use mutexlab_catalog::Entry;
use mutexlab_core::{About, Message, MutexAlgorithm, NodeId, Outbox, SetupError, Timeout, Timer};
use mutexlab_harness::rows::Engine;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::{Basis, Finding, Verdict};
use serde::{Deserialize, Serialize};

use crate::common::{Algorithm, parse, short};
use crate::support::BOTH_ENGINES;

/// A central server, node N, with one flaw.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Flawed {
    flaw: Flaw,
    server: NodeId,
    queue: Vec<NodeId>,
    taken: bool,
    tries: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Flaw {
    #[default]
    GrantsAll,
    ForgetsNodeOne,
    /// Passes node 1's request to and fro for ever.
    Livelocks,
    /// The same, with a count that keeps any state from repeating.
    LivelocksAndCounts,
    /// Forgets node 1, and sets a timer again and again.
    Ticks,
    LastInFirstOut,
    /// Answers each of node 1's requests with two refusals.
    Floods,
    /// No flaw of the server's: node 1 asks again and again, with a count, until it is answered.
    Retries,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Options {
    flaw: Flaw,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
enum Note {
    Ask(u32),
    AskAgain(u32),
    Grant,
    Done,
}

impl Message for Note {
    fn kind(&self) -> &'static str {
        "note"
    }
}

impl MutexAlgorithm for Flawed {
    type Message = Note;
    type Options = Options;
    const ABOUT: About = About::new("flawed", "A server with a flaw");

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        let process = Self {
            flaw: options.flaw,
            server: NodeId::new(nodes),
            queue: Vec::new(),
            taken: false,
            tries: 0,
        };
        Ok(vec![process; nodes + 1])
    }

    fn on_request(&mut self, out: &mut Outbox<Note>) {
        out.send(self.server, Note::Ask(0));
        if self.flaw == Flaw::Retries && out.me().index() == 1 {
            out.set_timer(Timer(0), Timeout::delays(8) + Timeout::sections(4));
        }
    }

    fn on_message(&mut self, from: NodeId, note: Note, out: &mut Outbox<Note>) {
        match (note, self.flaw, from.index()) {
            (Note::Ask(_), Flaw::GrantsAll, _) => out.send(from, Note::Grant),
            (Note::Ask(_), Flaw::ForgetsNodeOne, 1) => {}
            (Note::Ask(_), Flaw::Livelocks, 1) => out.send(from, Note::AskAgain(0)),
            (Note::Ask(count), Flaw::LivelocksAndCounts, 1) => {
                out.send(from, Note::AskAgain(count + 1))
            }
            (Note::Ask(_), Flaw::Ticks, 1) => self.on_timer(Timer(0), out),
            (Note::Ask(_), Flaw::Floods, 1) => out.multicast([from, from], Note::AskAgain(0)),
            (Note::Ask(_), Flaw::LastInFirstOut, _) => self.queue.push(from),
            (Note::Ask(_), ..) => self.queue.insert(0, from),
            (Note::AskAgain(count), ..) => out.send(from, Note::Ask(count)),
            (Note::Grant, ..) => {
                out.cancel_timer(Timer(0));
                out.enter();
            }
            (Note::Done, ..) => self.taken = false,
        }
        if let Some(next) = self.queue.pop_if(|_| !self.taken) {
            self.taken = true;
            out.send(next, Note::Grant);
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Note>) {
        out.send(self.server, Note::Done);
    }

    fn on_timer(&mut self, timer: Timer, out: &mut Outbox<Note>) {
        self.tries += u32::from(self.flaw == Flaw::Retries);
        match self.flaw {
            Flaw::Retries => self.on_request(out),
            _ => out.set_timer(timer, Timeout::delays(3)),
        }
    }
}

fn flawed(flaw: &str) -> Algorithm {
    Algorithm::new(Entry::of::<Flawed>()).with_spec(&format!("flawed:flaw={flaw}"))
}

fn finding(flaw: &str, setting: &Setting) -> Finding {
    flawed(flaw).run(setting, 1).unwrap().finding.expect("the flaw shows")
}

#[test]
fn two_holders_are_unsafe_and_both_are_named() {
    for engine in BOTH_ENGINES {
        // The run ends at the overlap, so a long critical section costs nothing, and no slow thread can miss it.
        let finding = finding(
            "grants-all",
            &Setting { cs: parse("60s"), in_lockstep: true, ..short(engine) },
        );
        assert_eq!((finding.verdict, finding.nodes.len()), (Verdict::Unsafe, 2), "{engine}");
    }
    let finding = finding("grants-all", &Setting { in_lockstep: true, ..Setting::default() });
    assert_eq!(finding.story, "node 1 entered at 2ms while node 0 was inside");
}

#[test]
fn a_waiter_that_nothing_can_serve_is_stuck_even_while_messages_or_timers_go_on() {
    for engine in BOTH_ENGINES {
        for flaw in ["forgets-node-one", "livelocks", "ticks"] {
            let finding = finding(flaw, &short(engine));
            assert_eq!(
                (finding.basis, finding.nodes),
                (Some(Basis::Proved), vec![NodeId::new(1)]),
                "{flaw} on {engine}"
            );
        }
    }
}

#[test]
fn a_stall_that_cannot_be_proved_times_out_or_is_a_limit() {
    let random = Setting { latency: parse("exp:100us"), ..short(Engine::Sim) };
    assert_eq!(finding("livelocks", &random).basis, Some(Basis::TimedOut));
    for engine in BOTH_ENGINES {
        assert_eq!(finding("livelocks-and-counts", &short(engine)).basis, Some(Basis::TimedOut));
        let hasty = Setting { stuck_after: Some(parse("250ms")), ..short(engine) };
        let story = finding("livelocks-and-counts", &hasty).story;
        assert!(story.contains("nobody entered for 250ms"), "{story}");
    }
    assert_eq!(finding("floods", &short(Engine::Sim)).verdict, Verdict::Limit);
    let at_full_speed = Setting { latency: parse("0"), ..short(Engine::Threads) };
    assert_eq!(finding("livelocks-and-counts", &at_full_speed).verdict, Verdict::Limit);
}

#[test]
fn a_node_that_a_lasting_fault_shuts_out_is_stuck_even_if_it_retries_for_ever() {
    for engine in BOTH_ENGINES {
        let setting = Setting { faults: vec![parse("partition:1@0")], ..short(engine) };
        let finding = finding("retries", &setting);
        assert_eq!((finding.basis, finding.nodes), (Some(Basis::TimedOut), vec![NodeId::new(1)]));
    }
}

#[test]
fn a_retry_after_a_long_partition_is_waited_for() {
    let setting = Setting { faults: vec![parse("partition:1@0..100s")], ..short(Engine::Sim) };
    assert_eq!(flawed("retries").run(&setting, 1).unwrap().finding, None);
}

#[test]
fn a_run_in_which_nobody_asks_is_no_pass() {
    let setting = Setting { duration: Some(parse("1ns")), ..Setting::default() };
    assert_eq!(finding("grants-all", &setting).verdict, Verdict::Limit);
}

#[test]
fn a_lock_that_forgets_a_node_is_stuck_although_that_node_gives_up() {
    for engine in BOTH_ENGINES {
        let setting = Setting { give_up_after: Some(parse("2ms")), ..short(engine) };
        let finding = finding("forgets-node-one", &setting);
        assert_eq!((finding.basis, finding.nodes), (Some(Basis::Proved), vec![NodeId::new(1)]));
    }
}

#[test]
fn a_stack_of_waiters_starves_the_one_at_the_bottom() {
    assert_eq!(finding("last-in-first-out", &Setting::default()).verdict, Verdict::Starved);
}

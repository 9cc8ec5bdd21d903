//! The protocol, with a shell script for a program.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use mutexlab_core::{
    Input, Misuse, MutexAlgorithm, NodeId, Outbox, Process, Timeout, Timer, TimerChange, View,
};

use crate::{Message, Node, Options, Program};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/broken.sh");

fn program() -> Arc<Program> {
    Arc::new(Program::start(Path::new(SCRIPT)).unwrap())
}

fn cluster(program: &Arc<Program>, flaw: &str) -> Vec<Process<Node>> {
    let options = Options::new(program.clone(), &[("flaw".to_owned(), flaw.to_owned())]).unwrap();
    Process::cluster(3, &options).unwrap()
}

fn node(program: &Arc<Program>, flaw: &str) -> Process<Node> {
    cluster(program, flaw).swap_remove(0)
}

fn request(program: &Arc<Program>, flaw: &str) -> Result<Outbox<Message>, Misuse> {
    let mut out = Outbox::new(NodeId::new(0), 3);
    node(program, flaw).step(Input::Request(Default::default()), &mut out).map(|()| out)
}

#[test]
fn an_answer_becomes_the_effects_of_its_step() {
    let program = program();
    let out = request(&program, "none").unwrap();
    assert_eq!(format!("{:?}", out.sent()), "[(1, ask { n: 1 }), (2, ask { n: 1 }), (2, tell)]");
    assert_eq!((out.entered(), out.fence()), (true, Some(7)));
    let timeout = Timeout::delays(2) + Timeout::fixed(Duration::from_millis(500));
    let set = TimerChange::Set(Timer(4), timeout.plus_random_percent(10));
    assert_eq!(out.timers(), [set, TimerChange::Cancel(Timer(5))]);
    assert!(!request(&program, "nulls").unwrap().entered());

    let view = View::default().token(true).points_to(NodeId::new(2));
    let view = view.field("queue", format_args!("{{1}}")).timer(Timer(4), "lease");
    assert_eq!(node(&program, "none").algorithm().view(NodeId::new(0)), view);
    assert_eq!(program.lapse(), None);
}

#[test]
fn a_whole_number_may_be_written_as_a_float() {
    let program = program();
    let [plain, floats] = ["none", "floats"].map(|flaw| request(&program, flaw).unwrap());
    assert_eq!(format!("{:?}", floats.sent()), "[(1, ask { n: 1 }), (2, tell)]");
    assert_eq!((floats.fence(), floats.timers()), (Some(7), plain.timers()));
}

#[test]
fn a_program_that_ignores_a_withdrawal_keeps_its_request() {
    let (mut node, mut out) = (node(&program(), "waits"), Outbox::new(NodeId::new(0), 3));
    // The second request takes over the first, so nothing is sent for it.
    for (input, sent) in [
        (Input::Request(Default::default()), 1),
        (Input::Withdraw, 0),
        (Input::Request(Default::default()), 0),
    ] {
        node.step(input, &mut out).unwrap();
        assert_eq!(out.sent().len(), sent);
    }
}

#[test]
fn each_mistake_is_a_misuse_that_names_it_and_the_program_goes_on() {
    let program = program();
    for (flaw, words) in [
        ("exits", "ended without an answer (exit status: 3)\n  | last words"),
        ("endless", "wrote 16 MiB without ending its line"),
        ("prose", "it is no JSON object"),
        ("stateless", "has no `state`"),
        ("misspelt", "unknown field `sends`"),
        ("kindless", "a string `kind`"),
        ("negative", "`to` is a node's id"),
        ("fraction", "`to` is a node's id"),
        ("huge", "18446744073709551617 would be rounded"),
        ("throws", "`request` raised an exception\n  | Oops\n  | at line 3"),
        ("counts", "`request` is not a function of its state"),
    ] {
        let misuse = request(&program, flaw).unwrap_err();
        assert!(misuse.to_string().contains(words), "{flaw}: {misuse}");
        assert_eq!(request(&program, flaw).unwrap_err(), misuse, "a replay ends in the same way");
    }
    assert!(request(&program, "none").is_ok());
}

/// Node 0 tells the two others something, and both steps are foreseen.
fn foreseen_steps(flaw: &str) -> Vec<Result<(), Misuse>> {
    let (mut nodes, mut out) = (cluster(&program(), flaw), Outbox::new(NodeId::new(0), 3));
    let (from, message) =
        (NodeId::new(0), serde_json::from_str::<Message>(r#"{"kind":"tell"}"#).unwrap());
    Node::foresee(nodes[1..].iter().map(|node| (node.algorithm(), from, &message)));
    nodes[1..]
        .iter_mut()
        .map(|node| node.step(Input::Message(from, message.clone()), &mut out))
        .collect()
}

#[test]
fn foreseen_steps_are_asked_together_and_a_mistake_among_them_is_blamed_on_its_own() {
    // After `about` twice and `cluster` twice, the two are lines 5 and 6. So the first is asked again as 7.
    let story = foreseen_steps("counts").remove(0).unwrap_err().to_string();
    assert!(
        story.contains(r#"first:    {"state":5}"#) && story.ends_with(r#"{"state":7}"#),
        "{story}"
    );

    let [first, second] = &foreseen_steps("second")[..] else { unreachable!() };
    assert_eq!(first, &Ok(()));
    assert!(second.as_ref().unwrap_err().to_string().contains("exit status: 3"));
}

#[test]
fn a_silent_program_is_ended() {
    let program = Program::start_with(Path::new(SCRIPT), Duration::from_secs(1)).unwrap();
    let misuse = request(&Arc::new(program), "silent").unwrap_err().to_string();
    assert!(misuse.contains("in `request`, the program gave no answer within 1s"), "{misuse}");
}

#[test]
fn an_answer_that_changes_later_is_found_afterwards() {
    let program = program();
    request(&program, "drifts").unwrap();
    assert!(program.lapse().unwrap().story.contains("`request` is not a function of its state"));
}

#[test]
fn a_script_that_names_no_files_never_matches_earlier_results() {
    let program = program();
    assert_ne!(program.checksum(), program.checksum());
}

#[test]
fn a_path_that_cannot_be_run_is_bad_input() {
    let folder = env!("CARGO_MANIFEST_DIR");
    for (name, words) in
        [("absent.py", "does not exist"), ("src", "is a folder"), ("Cargo.toml", "is executable")]
    {
        let error = Program::start(&Path::new(folder).join(name)).unwrap_err();
        let mutexlab_harness::Error::Input(mistake) = error else { panic!("{error:?}") };
        assert!(mistake.0.contains(words), "{mistake}");
    }
}

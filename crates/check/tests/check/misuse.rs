//! Breaking a rule of the trait is a finding with a trace.

use mutexlab_check::Plan;
use mutexlab_harness::Verdict;

use crate::support::{check, replay, steps};

#[test]
fn each_misuse_is_found_with_its_shortest_run() {
    let token = "deliver 0 -> 1 token";
    let cases = [
        ("enters-unasked", "node 1 entered the critical section without a request", &[token][..]),
        ("enters-twice", "node 1 entered the critical section twice", &["request 1", token]),
        ("sends-to-nobody", "node 1 sent a message to node 2, which does not exist", &[token]),
        ("talks-to-itself", "node 1 kept sending messages to itself", &[token]),
        ("panics", "node 1 panicked: the token\nis too hot", &["request 1", token]),
    ];
    for (flaw, story, run) in cases {
        let report = check(&format!("ring:flaw={flaw}"), &Plan::default());
        assert_eq!((report.verdict, &steps(&report)[..]), (Verdict::Misuse, run));
        assert!(report.finding.unwrap().story.starts_with(story), "{flaw}");
    }
}

#[test]
fn a_panic_names_its_place_in_the_source() {
    let finding = check("ring:flaw=panics", &Plan::default()).finding.unwrap();
    assert!(finding.story.contains("token.rs:"), "{}", finding.story);
}

#[test]
fn a_wait_that_can_only_end_in_a_misuse_is_not_stuck() {
    let text =
        "algorithm ring:flaw=panics\nnodes 2\nrequest 1\nexpect ok\ndeliver all\nexpect misuse";
    replay(text).unwrap();
}

//! Algorithms whose messages multiply.

use mutexlab_check::{AnyAlgorithm, Method, Plan, Report, Scenario};
use mutexlab_harness::{Network, Verdict};

use crate::locks::{Coordinator, Nondeterministic, Options, RaymondWithoutAsked};
use crate::support::{check_erased, story, tiny, with_options};

fn echoing(sender: usize, burst: usize, echoes: usize) -> AnyAlgorithm {
    with_options::<Coordinator<false>>(Options {
        burst: Some((sender, burst)),
        echoes,
        ..Options::default()
    })
}

#[track_caller]
fn flooded(algorithm: &AnyAlgorithm, plan: &Plan) -> Report {
    let report = check_erased(algorithm, plan);
    assert!(report.verdict == Verdict::Limit && report.is_flooded(), "{report:#?}");
    let scenario = report.scenario.as_ref().unwrap();
    assert!(scenario.lines().count() < 50, "{scenario}");
    report
}

#[test]
fn raymond_without_its_flag_multiplies_its_requests() {
    for network in [Network::Unordered, Network::Fifo] {
        let plan = Plan { network: Some(network), ..tiny() };
        let report = flooded(&AnyAlgorithm::of::<RaymondWithoutAsked>(), &plan);
        assert!(story(&report).contains("multiply") && story(&report).contains("`request`"));
    }
    flooded(
        &AnyAlgorithm::of::<RaymondWithoutAsked>(),
        &Plan { requests: Some(vec![2; 3]), ..tiny() },
    );
}

#[test]
fn a_flood_ends_the_check_however_fast_it_grows() {
    for echoes in [2, 50, 20_000] {
        let report = flooded(&echoing(1, 1, echoes), &tiny());
        assert_eq!(report.covered.len(), 1);
        assert!(story(&report).contains("`echo`"));
    }
}

#[test]
fn a_flood_that_needs_five_nodes_is_found_and_shrunk_though_nobody_waits() {
    let report = flooded(&echoing(4, 1, 2), &tiny());
    let last = report.covered.last().unwrap();
    assert!(matches!(last.method, Method::Random { .. }) && last.nodes.last() == Some(&5));
    // Node 4 asks, its request and the token arrive, and it releases. The release may be left out,
    // since it is pending.
    let (cause, _) = report.scenario.as_ref().unwrap().split_once("# From here").unwrap();
    assert!(cause.contains(" 1. request 4") && !cause.contains(" 5. "), "{cause}");
}

#[test]
fn a_burst_that_ends_and_an_echo_that_does_not_grow_are_no_floods() {
    for (burst, echoes) in [(300, 0), (1, 1)] {
        assert_eq!(check_erased(&echoing(4, burst, echoes), &tiny()).verdict, Verdict::Ok);
    }
}

#[test]
fn a_scenario_stops_delivering_when_messages_multiply() {
    // Node 0's request overtakes the token, and each node queues it and asks the other.
    let bounced = "request 1\ndeliver 1 -> 0\nrequest 0\n".to_owned()
        + &"deliver 0 -> 1 request\ndeliver 1 -> 0 request\n".repeat(5)
        + "settle";
    for (algorithm, steps) in [
        (echoing(1, 1, 2), "request 1\nsettle"),
        (echoing(1, 1, 2), "request 1\ndeliver all\nrelease 1\ndeliver all"),
        (AnyAlgorithm::of::<RaymondWithoutAsked>(), bounced.as_str()),
    ] {
        let scenario: Scenario = format!("nodes 3\n{steps}").parse().unwrap();
        let trace = scenario.replay(&algorithm).unwrap();
        assert!(trace.steps.len() < 1_000, "{steps}");
        assert!(trace.finding.unwrap().story.contains("multiply"), "{steps}");
    }
}

#[test]
fn a_run_that_does_not_repeat_keeps_its_verdict_and_gets_no_scenario() {
    let report = check_erased(&AnyAlgorithm::of::<Nondeterministic>(), &tiny());
    assert_eq!((report.verdict, &report.scenario), (Verdict::Unsafe, &None));
    assert!(story(&report).contains("must depend on nothing but its state"), "{report:#?}");
}

//! Mistakes seen in public implementations, each caught with the default settings.

use mutexlab::Verdict::{self, Limit, Ok, Starved, Stuck, Unsafe};
use mutexlab::checking::{Budget, Method, Plan, Report};
use mutexlab::{Lab, Network};

use crate::{check, size, steps};

#[track_caller]
fn caught(spec: &str, verdict: Verdict, nodes: usize) -> Report {
    let report = check(spec, &Plan::default());
    let found_at = report.covered.last().unwrap().nodes.last();
    assert_eq!((report.verdict, found_at), (verdict, Some(&nodes)), "{report:#?}");
    report
}

/// Every stage, with less of each.
fn light() -> Plan {
    let budget = Budget { states: 20_000, ..Plan::default().budget };
    Plan { budget, steps: 4_000, ..Plan::default() }
}

#[test]
fn every_built_in_algorithm_passes_and_keeps_its_claims() {
    for algorithm in Lab::builtin().algorithms("all").unwrap() {
        let report = algorithm.check(&light()).unwrap();
        assert_eq!(report.verdict, Ok, "{report:#?}");
        let has_faults = report.covered.iter().any(|coverage| coverage.faults.is_some());
        assert_eq!(has_faults, !algorithm.about().tolerates.is_empty(), "{report:#?}");
    }
}

#[test]
fn every_need_of_fifo_links_is_real() {
    let plan = Plan { network: Some(Network::Unordered), ..Plan::default() };
    for about in Lab::builtin().abouts().filter(|about| about.needs_fifo) {
        assert!(check(about.name, &plan).is_violated(), "{} does not need FIFO links", about.name);
    }
}

#[test]
fn the_flawed_algorithms_pass_without_their_flaws() {
    for name in ["ra", "sk", "tree", "ring", "voter"] {
        assert_eq!(check(name, &light()).verdict, Ok, "{name}");
    }
}

#[test]
fn ricart_agrawala_replies_on_equal_stamps() {
    // Two requests, two deliveries of them, and two replies.
    assert_eq!(steps(&caught("ra:flaw=replies-on-ties", Unsafe, 2)).len(), 6);
}

#[test]
fn ricart_agrawala_defers_on_equal_stamps_or_whenever_it_wants() {
    for spec in ["ra:flaw=defers-on-ties", "ra:flaw=defers-whenever-it-wants"] {
        let report = caught(spec, Stuck, 2);
        assert_eq!(steps(&report), ["request 0", "request 1"]);
        assert_eq!(report.finding.unwrap().nodes.len(), 2);
    }
}

#[test]
fn ricart_agrawala_compares_its_running_clock() {
    caught("ra:flaw=compares-its-clock", Unsafe, 3);
}

#[test]
fn ricart_agrawala_answers_part_of_its_deferred_queue() {
    caught("ra:flaw=answers-one-deferred", Stuck, 3);
}

#[test]
fn lamport_does_not_declare_its_need_of_fifo_links() {
    caught("careless-lamport", Unsafe, 2);
}

#[test]
fn suzuki_kasami_serves_an_outdated_request() {
    caught("sk:flaw=serves-outdated", Stuck, 3);
    let spec = "sk:flaw=believes-outdated";
    caught(spec, Stuck, 3);
    assert_eq!(check(spec, &size(&[1, 1, 1])).verdict, Ok);
    assert_eq!(check(spec, &size(&[2, 1, 1])).verdict, Stuck);
}

#[test]
fn suzuki_kasami_serves_last_in_first_out() {
    let report = caught("sk:flaw=last-in-first-out", Starved, 3);
    assert!(report.command.unwrap().contains(" compare -a sk:flaw=last-in-first-out -n 3 "));
}

#[test]
fn raymonds_idle_holder_never_serves_itself() {
    assert_eq!(
        steps(&caught("tree:flaw=idle-holder-never-serves-itself", Stuck, 2)),
        ["request 0"]
    );
}

#[test]
fn raymond_does_not_ask_the_token_back() {
    caught("tree:flaw=never-asks-back", Stuck, 3);
}

#[test]
fn maekawa_has_no_inquiry() {
    assert_eq!(check("voter:flaw=no-inquiry", &Plan::default()).verdict, Stuck);
}

#[test]
fn maekawa_never_tells_a_displaced_waiter() {
    assert_eq!(check("voter:flaw=displaced-is-not-told", &Plan::default()).verdict, Stuck);
}

#[test]
fn grid_quorums_miss_each_other_and_the_random_run_is_shrunk() {
    // With 6 nodes, 4 and 5 lie outside the square and ask different columns of two. Each needs its
    // request, and a request and a grant for each voter.
    let report = caught("voter:flaw=grid-leaves-out-the-rest", Unsafe, 6);
    assert_eq!(steps(&report).len(), 2 * (1 + 2 * 2));
}

#[test]
fn only_two_quorums_miss_each_other_at_one_large_size() {
    assert_eq!(steps(&caught("voter:flaw=two-of-many-miss", Unsafe, 19)).len(), 2 * (1 + 2));
}

#[test]
fn a_stamp_wraps_round() {
    let report = check("ra:flaw=stamp-wraps", &light());
    assert!(report.is_violated() && report.command.is_some(), "{report:#?}");
}

#[test]
fn a_token_that_passes_a_waiter_for_ever_is_stuck() {
    assert_eq!(steps(&caught("ring:flaw=passes-the-last-node", Stuck, 2)), ["request 1"]);
}

#[test]
fn endless_states_leave_rungs_unfinished_and_never_hide_a_waiter() {
    let report = check("ring:flaw=counts-hops", &light());
    assert_eq!((report.verdict, report.covered[0].verdict), (Limit, Limit));
    assert!(matches!(report.covered[0].method, Method::Exhaustive { limit: Some(_), .. }));
    assert_ne!(check("ring:flaw=counts-hops-and-passes-the-last-node", &light()).verdict, Ok);
}

#[test]
fn one_line_in_a_test_fails_with_the_counterexample() {
    let panic = std::panic::catch_unwind(mutexlab::assert_correct::<crate::flawed::Lamport>);
    let message = panic.unwrap_err().downcast::<String>().unwrap();
    assert!(message.starts_with("careless-lamport on unordered links: unsafe"), "{message}");
    assert_eq!(crate::replay(&message).unwrap().verdict(), Unsafe);
}

#[test]
fn ricart_agrawala_keeps_its_stamp_in_sixteen_bits() {
    assert_eq!(check("ra:flaw=stamp-wraps-late", &Plan::default()).verdict, Unsafe);
}

//! A pass must rest on something.

use mutexlab_algorithms::{Raymond, RicartAgrawalaGroup};
use mutexlab_check::{AnyAlgorithm, Budget, Faults, Plan};
use mutexlab_harness::Verdict;

use crate::{check, light, story};

fn with_states(states: u64) -> Plan {
    Plan { budget: Budget { states, ..light().budget }, ..light() }
}

#[test]
fn with_no_search_finished_the_finding_names_what_to_raise() {
    let budgets = [
        (with_states(1).budget, "--max-states"),
        (Budget { bytes: 1, ..light().budget }, "--max-memory"),
        (Budget { time: Some(std::time::Duration::ZERO), ..light().budget }, "--max-time"),
    ];
    for (budget, flag) in budgets {
        let report = check(&AnyAlgorithm::of::<Raymond>(), &Plan { budget, ..light() });
        assert_eq!(report.verdict, Verdict::Limit);
        assert!(story(&report).contains(flag), "{report:#?}");
    }
}

#[test]
fn each_claim_needs_a_finished_search_of_its_own() {
    // The smallest search without faults is a part of every search with one.
    let group = AnyAlgorithm::of::<RicartAgrawalaGroup>();
    let smallest = check(&group, &Plan { requests: Some(vec![1, 1]), ..light() }).states;
    let report = check(&group, &with_states(smallest));
    assert_eq!((report.covered[0].verdict, report.verdict), (Verdict::Ok, Verdict::Limit));
    assert!(story(&report).contains("with 1 node crash finished"), "{report:#?}");
}

#[test]
fn faults_that_are_asked_for_need_one_too() {
    let plan = Plan { faults: Faults { crashes: 1, ..Faults::default() }, ..with_states(1) };
    assert_eq!(check(&AnyAlgorithm::of::<RicartAgrawalaGroup>(), &plan).verdict, Verdict::Limit);
}

#[test]
fn random_schedules_in_which_no_fault_strikes_do_not_vouch_for_a_claim() {
    let report = check(&AnyAlgorithm::of::<RicartAgrawalaGroup>(), &Plan { steps: 0, ..light() });
    assert!(report.verdict == Verdict::Limit && story(&report).contains("--steps"));
}

#[test]
fn a_violation_outranks_a_gap() {
    let plan = Plan { faults: Faults { crashes: 1, ..Faults::default() }, ..with_states(1) };
    assert_eq!(check(&AnyAlgorithm::of::<Raymond>(), &plan).verdict, Verdict::Stuck);
}

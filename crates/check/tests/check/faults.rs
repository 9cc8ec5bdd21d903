//! Faults in searches.

use mutexlab_check::{Faults, Plan, Victims};
use mutexlab_harness::Verdict;

use crate::support::{check, size, steps};

fn crashes(crashes: usize) -> Faults {
    Faults { crashes, ..Faults::default() }
}

#[test]
fn the_plain_algorithms_are_stuck_after_one_crash() {
    for name in ["central", "ricart-agrawala", "token-ring", "suzuki-kasami", "raymond"] {
        let report = check(name, &Plan { faults: crashes(1), ..Plan::default() });
        assert_eq!(report.verdict, Verdict::Stuck, "{name}");
        // Somebody asks, and somebody else crashes.
        assert_eq!(steps(&report).len(), 2, "{name}");
    }
}

#[test]
fn the_server_can_crash() {
    let faults = Faults { victims: Victims::Servers, ..crashes(1) };
    let report = check("central", &Plan { faults, ..size(&[1, 0]) });
    assert_eq!(steps(&report), ["request 0", "crash 2"]);
}

#[test]
fn a_claim_is_checked_without_being_asked_for() {
    let report =
        check("ra:flaw=keeps-waiting-for-the-dead", &Plan { steps: 1_000, ..Plan::default() });
    assert_eq!(report.verdict, Verdict::Stuck);
    assert_eq!(report.covered.last().unwrap().faults.as_deref(), Some("1 node crash"));
}

#[test]
fn faults_beyond_the_claim_are_tried_only_when_asked_for() {
    // `ra` forgets a dead peer for good, so it survives crashes and leaves, and no return.
    let none = Faults::default();
    let cases = [
        (crashes(2), Verdict::Ok, ""),
        (Faults { leaves: 1, ..none }, Verdict::Ok, ""),
        (Faults { restarts: 1, ..none }, Verdict::Unsafe, "restart"),
        (Faults { joins: 1, ..none }, Verdict::Unsafe, "join"),
    ];
    for (faults, verdict, step) in cases {
        let report = check("ra", &Plan { faults, ..size(&[1, 1, 1]) });
        assert_eq!(report.verdict, verdict, "{faults}");
        assert!(verdict == Verdict::Ok || steps(&report).iter().any(|it| it.starts_with(step)));
    }
}

#[test]
fn a_crash_at_every_point_gives_the_states_worked_out_here() {
    // Two nodes, and one request by node 0. Without a crash there are 5 states: before it, request
    // on its way, reply on its way, inside, and after.
    // Node 0 crashes: node 1 has not heard, or has the request to come, or has had it; its notice is
    // to come in each, and has come in the first and the last. That is 5 more.
    // Node 1 crashes, notice to come: node 0 is idle before, waiting with or without a reply on its
    // way, inside, or idle after. Notice come: idle before, inside, or idle after. That is 8 more.
    let report = check("ra", &Plan { faults: crashes(1), ..size(&[1, 0]) });
    assert_eq!(report.states, 5 + 5 + 8);
}

#[test]
fn a_timer_outlasts_only_what_it_was_set_to_outlast_and_a_pass_says_so() {
    let report = check("ring:flaw=watchdog", &size(&[2, 2, 2]));
    assert_eq!(report.verdict, Verdict::Ok);
    assert!(report.assumes[0].contains("a timer runs out only"));
    assert!(check("ring", &size(&[1, 1])).assumes.is_empty());

    let report = check("ring:flaw=hasty-watchdog", &size(&[1, 1, 1]));
    assert_eq!(report.verdict, Verdict::Unsafe);
    assert!(steps(&report).contains(&"timer 0 (0)"));
}

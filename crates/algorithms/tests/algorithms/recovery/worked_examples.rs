//! What a fault costs, against runs that are worked out step by step.
//!
//! Entries begin at 2, 8, 14… ms for Ricart–Agrawala, at 2, 9, 16… ms for a central server and at
//! 1, 7, 13… ms for a ring. So at 52 ms someone has been inside since 50, 51 or 49 ms.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;

use crate::common::with_faults;
use crate::support::{Run, replay, with_timeout_detector};

/// The holder crashes at 52 ms, and the next entry is `recovery` ms later.
#[track_caller]
fn holder_crashes(algorithm: &str, recovery: f64) -> Run {
    let run = Run::faulty(algorithm, &with_faults("crash:holder@52ms"));
    run.is(Verdict::Ok)
        .measures(Metric::Recovery, recovery)
        .measures(Metric::NodesUnserved, 0.0)
        .measures(Metric::RequestsLost, 1.0)
        .measures(Metric::Overlaps, 0.0);
    run
}

#[test]
fn a_group_needs_only_the_notice() {
    holder_crashes("ricart-agrawala-group", 1.0)
        .measures(Metric::Availability, 1.0)
        .measures(Metric::UsesDetector, 1.0);
    // The last heartbeat leaves at 50 ms, and takes T.
    let slow = with_timeout_detector(with_faults("crash:holder@52ms"));
    Run::faulty("ricart-agrawala-group", &slow)
        .measures(Metric::Recovery, 50.0 + 1.0 + 20.0 - 52.0);
}

#[test]
fn a_prober_waits_out_a_critical_section_and_then_a_round_trip() {
    // The last yes came at 50 ms. The probe goes 4T + E later, and has 2T to be answered.
    holder_crashes("ricart-agrawala-ack", 50.0 + 9.0 + 2.0 - 52.0)
        .measures(Metric::UsesDetector, 0.0);
    Run::faulty("ricart-agrawala-ack:timeout=200ms", &with_faults("crash:holder@52ms"))
        .measures(Metric::Recovery, 50.0 + 9.0 + 200.0 - 52.0);
}

#[test]
fn a_coordinator_needs_the_notice_and_a_grant() {
    assert_eq!(holder_crashes("central-failover", 2.0).sent("vote"), 0);
}

#[test]
fn a_lease_must_run_out() {
    // The grant left at 50 ms and lasts 2T + E. The next takes T.
    holder_crashes("central-lease", 50.0 + 7.0 + 1.0 - 52.0)
        .measures(Metric::Timeout, 7.0)
        .measures(Metric::StaleWrites, 0.0);
}

#[test]
fn a_ring_needs_the_notice_and_one_claim_round_the_survivors() {
    assert_eq!(holder_crashes("token-ring-recovering", 1.0 + 4.0).sent("claim"), 4);
}

#[test]
fn an_election_waits_for_the_holder_and_loses_no_request() {
    // Node 2 leaves at 56 ms and votes. Node 4 wins, and its own request is the first that it knew.
    // That gap of T is shorter than an ordinary one, and the crash fell before it.
    let run = Run::faulty("central-failover", &with_faults("crash:server@52ms"));
    run.is(Verdict::Ok).measures(Metric::RequestsLost, 0.0);
    run.measures(Metric::Recovery, 2.0).measures(Metric::RecoveryIsBound, 1.0);
    assert_eq!(run.sent("vote"), 4);
}

#[test]
fn a_restarted_holder_needs_one_round_trip_to_its_neighbours() {
    // Node 0, the root, enters at once. When it is back it asks again, and so heads its new queue.
    let run = Run::faulty("raymond-recovering", &with_faults("restart:holder@0ms..100ms"));
    run.is(Verdict::Ok).measures(Metric::Recovery, 102.0).measures(Metric::RequestsLost, 1.0);
    assert_eq!((run.sent("restart"), run.sent("advise")), (2, 2));
}

#[test]
fn fencing_refuses_the_stale_write_once_the_next_holder_has_written() {
    Run::faulty("central-lease", &with_faults("pause:holder@52ms..55ms")).is(Verdict::Ok);
    // Others enter at 58, 65, 72… ms, and the first of them writes as it leaves at 63 ms.
    for (until, overlaps, refused) in [(60, 1.0, 0.0), (64, 1.0, 1.0), (200, 21.0, 1.0)] {
        Run::faulty("central-lease", &with_faults(&format!("pause:holder@52ms..{until}ms")))
            .is(Verdict::Unsafe)
            .measures(Metric::Overlaps, overlaps)
            .measures(Metric::StaleWrites, refused)
            .measures(Metric::RequestsLost, 0.0);
    }
}

#[test]
fn a_token_and_the_advice_about_it_may_arrive_in_either_order() {
    let restarted = "crash 1\nrestart 1\nnotify 0 about 1\nnotify 0 about 1\n";
    // The token is sent after the advice, and overtakes it.
    let overtakes = format!(
        "request 0 1\ndeliver 1 -> 0\n{restarted}deliver 1 -> 0 restart\nrelease 0\n\
         deliver 0 -> 1 token\ndeliver 0 -> 1 advise\nrequest 1\nexpect inside 1"
    );
    // The token is sent before the advice, and comes when it has long been passed on.
    let is_overtaken = format!(
        "request 0 1\ndeliver 1 -> 0\n{restarted}release 0\ndeliver 1 -> 0 restart\n\
         deliver 0 -> 1 advise\nrequest 0\ndeliver 0 -> 1 request\ndeliver 1 -> 0 token\n\
         request 1\ndeliver 0 -> 1 token\nexpect waiting 1"
    );
    for steps in [overtakes, is_overtaken] {
        assert_eq!(replay("raymond-recovering", 2, &steps), Verdict::Ok);
    }
}

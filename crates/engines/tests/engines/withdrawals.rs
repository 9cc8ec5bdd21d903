//! Nodes that give up their requests.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Setting;

use crate::common::{figure, parse, short, with_faults};
use crate::support::{BOTH_ENGINES, catalogue, run};

fn giving_up(after: &str, setting: Setting) -> Setting {
    Setting { give_up_after: Some(parse(after)), ..setting }
}

#[test]
fn every_request_ends_in_an_entry_or_is_withdrawn() {
    for algorithm in catalogue() {
        for engine in BOTH_ENGINES {
            let run = algorithm.run(&giving_up("700us", short(engine)), 1).unwrap();
            let [entries, withdrawn] =
                [Metric::Entries, Metric::RequestsWithdrawn].map(|metric| figure(&run, metric));
            assert_eq!(run.finding, None, "{}", algorithm.spec());
            assert_eq!(entries + withdrawn, 60.0, "{}", algorithm.spec());
            assert!(withdrawn > 0.0, "{} on {engine}", algorithm.spec());
        }
    }
}

#[test]
fn a_limit_that_no_wait_reaches_changes_no_figure() {
    let patient = run("central", &with_faults(""));
    let limited = run("central", &giving_up("1s", with_faults("")));
    assert_eq!(figure(&limited, Metric::RequestsWithdrawn), 0.0);
    for metric in [Metric::WaitMean, Metric::Throughput, Metric::MessagesPerEntry] {
        assert_eq!(figure(&limited, metric), figure(&patient, metric));
    }
}

#[test]
fn a_grant_for_a_withdrawn_request_is_released_and_is_no_entry() {
    // Node 0 is inside from 2 to 7 ms, and node 1 gives up at 4 ms.
    let setting = giving_up("4ms", Setting { nodes: 2, entries: 2, ..with_faults("") });
    let run = run("ricart-agrawala", &setting);
    let counts = [Metric::Entries, Metric::RequestsWithdrawn].map(|metric| figure(&run, metric));
    assert_eq!((run.verdict(), counts), (Verdict::Ok, [1.0, 1.0]));
}

#[test]
fn giving_up_hides_no_outage() {
    // The lease of the holder that crashes ends 496 ms later, whoever asks again meanwhile.
    let crash = Setting { nodes: 8, entries: 2_000, ..with_faults("crash:holder@1s") };
    let patient = run("central-lease:lease=500ms", &crash);
    let impatient = run("central-lease:lease=500ms", &giving_up("100ms", crash));
    assert_eq!(figure(&impatient, Metric::Recovery), 496.0);
    let loss = |run| 1.0 - figure(run, Metric::Availability);
    assert!((loss(&impatient) / loss(&patient) - 1.0).abs() < 0.05);
    assert_eq!(figure(&impatient, Metric::RequestsLost), 1.0);
}

#[test]
fn a_node_that_only_gives_up_is_stuck() {
    // Node 4 is cut off before it first asks, and is unserved once it has waited for a whole round.
    let cut_off = Setting { entries: 2_000, ..with_faults("partition:4@0ms") };
    let run = run("central", &giving_up("100ms", cut_off));
    assert_eq!((run.verdict(), figure(&run, Metric::NodesUnserved)), (Verdict::Stuck, 1.0));
    assert!((figure(&run, Metric::Availability) - 0.8).abs() < 0.005);
}

#[test]
fn a_dead_lock_never_recovers_though_nobody_is_left_waiting() {
    let run = run("central", &giving_up("100ms", with_faults("crash:server@50ms")));
    assert_eq!((run.verdict(), run.metrics[Metric::Recovery]), (Verdict::Stuck, None));
}

#[test]
fn a_lease_that_outlasts_the_load_is_waited_for() {
    for engine in BOTH_ENGINES {
        let crash = Setting { faults: vec![parse("crash:holder@1ms")], ..short(engine) };
        let run = run("central-lease:lease=400ms", &giving_up("5ms", crash));
        assert_eq!(run.finding, None, "{engine}");
        assert!(figure(&run, Metric::Recovery) > 0.0);
    }
}

#[test]
fn a_lock_that_is_only_too_slow_is_not_stuck_and_the_last_requests_count_for_nothing() {
    // No request waits for the round trip. Each sends one `lock`.
    let run =
        run("redlock:stores=1", &giving_up("500us", Setting { entries: 40, ..with_faults("") }));
    assert_eq!((run.verdict(), figure(&run, Metric::Entries)), (Verdict::Ok, 0.0));
    assert_eq!((figure(&run, Metric::Requests), run.metrics[Metric::WaitMax]), (40.0, None));
    assert!(run.messages_by_kind.contains(&("lock".to_owned(), 40)), "{:?}", run.messages_by_kind);
}

//! Who survives what, in the simulator and on threads. Nothing here is timed.

use std::thread;

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_harness::setting::Setting;

use crate::common::with_faults;
use crate::support::{Run, with_timeout_detector};

/// Calls `test` for each of `algorithms` on each engine. The calls are made at once, because a run on
/// threads mostly sleeps.
fn on_both_engines(algorithms: &[&str], faults: &str, test: impl Fn(&str, &Setting) + Sync) {
    let test = &test;
    thread::scope(|scope| {
        for algorithm in algorithms {
            for engine in [Engine::Sim, Engine::Threads] {
                scope.spawn(move || test(algorithm, &Setting { engine, ..with_faults(faults) }));
            }
        }
    });
}

#[track_caller]
fn assert_survives(algorithm: &str, setting: &Setting) {
    Run::faulty(algorithm, setting)
        .is(Verdict::Ok)
        .measures(Metric::Requests, setting.entries as f64);
}

#[test]
fn plain_algorithms_are_stuck_after_one_crash_and_name_who_waits() {
    let peers = ["ricart-agrawala", "token-ring", "suzuki-kasami", "raymond"];
    for (algorithms, fault, survivors) in
        [(&peers[..], "crash:holder@50ms", 4), (&["central"], "crash:server@50ms", 5)]
    {
        on_both_engines(algorithms, fault, |algorithm, setting| {
            let run = Run::faulty(algorithm, setting);
            let finding = run.is(Verdict::Stuck).measurement.finding.as_ref().unwrap();
            assert_eq!(finding.nodes.len(), survivors, "{algorithm}: {}", finding.story);
        });
    }
}

#[test]
fn those_that_follow_the_detector_survive_the_holder_twice() {
    let algorithms = ["ricart-agrawala-group", "token-ring-recovering", "central-failover"];
    on_both_engines(&algorithms, "crash:holder@50ms crash:holder@51ms", assert_survives);
}

#[test]
fn central_failover_survives_its_server_and_then_the_successor() {
    on_both_engines(&["central-failover"], "crash:server@50ms crash:server@51ms", assert_survives);
}

#[test]
fn groups_and_rings_let_nodes_join_and_leave() {
    let algorithms = ["ricart-agrawala-group", "token-ring-recovering"];
    on_both_engines(&algorithms, "join:0@30ms leave:2@60ms", |algorithm, setting| {
        let run = Run::faulty(algorithm, setting);
        run.is(Verdict::Ok).measures(Metric::RequestsLost, 0.0);
        assert!(run.measurement.by_node[0].metrics[Metric::Entries] > Some(0.0), "{algorithm}");
    });
}

#[test]
fn raymond_recovering_survives_the_restart_of_the_holder() {
    on_both_engines(&["raymond-recovering"], "restart:holder@50ms..500ms", assert_survives);
}

#[test]
fn tree_quorums_go_round_the_root_an_inner_node_and_a_leaf_but_not_a_whole_path() {
    let among_seven = |faults| Setting { nodes: 7, ..with_faults(faults) };
    for faults in ["crash:0@50ms", "crash:1@50ms", "crash:6@50ms", "crash:0@50ms crash:1@60ms"] {
        assert_survives("agrawal-el-abbadi", &among_seven(faults));
    }
    Run::faulty("agrawal-el-abbadi", &among_seven("crash:0@50ms crash:1@50ms crash:3@50ms"))
        .is(Verdict::Stuck);
}

#[test]
fn those_with_timeouts_survive_the_holder() {
    // No busy machine holds a thread up for this long.
    let algorithms = ["ricart-agrawala-ack:timeout=1s", "central-lease:lease=1s"];
    on_both_engines(&algorithms, "crash:holder@50ms", assert_survives);
}

#[test]
fn a_holder_paused_past_a_timeout_is_not_alone() {
    let algorithms = ["ricart-agrawala-ack", "central-lease", "ricart-agrawala-group"];
    on_both_engines(&algorithms, "pause:holder@50ms..1500ms", |algorithm, setting| {
        let setting = match algorithm {
            "ricart-agrawala-group" => &with_timeout_detector(setting.clone()),
            _ => setting,
        };
        Run::faulty(algorithm, setting).is(Verdict::Unsafe);
    });
}

#[test]
fn a_holder_paused_within_the_timeout_or_under_the_perfect_detector_is_alone() {
    let setting = with_faults("pause:holder@50ms..200ms");
    for algorithm in
        ["ricart-agrawala-ack:timeout=200ms", "central-lease:lease=200ms", "ricart-agrawala-group"]
    {
        assert_survives(algorithm, &setting);
    }
}

#[test]
fn a_waiter_that_was_wrongly_suspected_is_served_in_the_end() {
    let setting = with_timeout_detector(with_faults("pause:0@42ms..200ms"));
    for algorithm in ["ricart-agrawala-group", "token-ring-recovering", "central-failover"] {
        let run = Run::faulty(algorithm, &setting);
        run.measures(Metric::Requests, setting.entries as f64).measures(Metric::RequestsLost, 0.0);
    }
}

#[test]
fn overlaps_end_when_a_partition_heals() {
    let partition = with_timeout_detector(with_faults("partition:0+1@50ms..200ms"));
    for algorithm in ["ricart-agrawala-ack", "ricart-agrawala-group"] {
        let run = Run::faulty(algorithm, &partition);
        let overlaps = run.is(Verdict::Unsafe).measurement.metrics[Metric::Overlaps].unwrap();
        let longer = Setting { entries: 10 * partition.entries, ..partition.clone() };
        Run::faulty(algorithm, &longer).measures(Metric::Overlaps, overlaps);
    }
}

#[test]
fn a_ring_closes_round_fewer_neighbours_than_it_has_successors() {
    let two = with_faults("crash:1@50ms crash:2@50ms");
    let three = with_faults("crash:1@50ms crash:2@50ms crash:3@50ms");
    Run::faulty("token-ring-recovering:successors=2", &two).is(Verdict::Stuck);
    assert_survives("token-ring-recovering", &two);
    Run::faulty("token-ring-recovering", &three).is(Verdict::Stuck);
    assert_survives("token-ring-recovering:successors=4", &three);
}

#[test]
fn raymond_recovering_survives_many_restarts_unless_neighbours_are_down_together() {
    let in_turn = "restart:0@20ms..40ms restart:1@60ms..80ms restart:0@100ms..120ms";
    assert_survives("raymond-recovering", &with_faults(in_turn));
    assert_survives(
        "raymond-recovering",
        &with_faults("restart:1@20ms..40ms restart:2@20ms..40ms"),
    );
    let neighbours = with_faults("restart:0@20ms..40ms restart:1@20ms..50ms");
    Run::faulty("raymond-recovering", &neighbours).is(Verdict::Stuck);
}

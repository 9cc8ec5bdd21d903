//! Recovery times, availabilities and the other figures of a run with faults.

use mutexlab_harness::Verdict;
use mutexlab_harness::random::seed_of_run;
use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_harness::setting::{Geography, Setting};

use crate::common::{figure, find, with_faults};
use crate::support::run;

/// Eight saturated nodes.
fn setting(entries: u64, faults: &str) -> Setting {
    Setting { nodes: 8, entries, ..with_faults(faults) }
}

/// Availability, to two places.
#[track_caller]
fn percent_available(run: &Measurement) -> f64 {
    (100.0 * figure(run, Metric::Availability)).round()
}

#[test]
fn a_paused_waiter_stops_the_lock_some_entries_later() {
    // Node 2 leaves for the second time at 77, 67 or 60 ms, and node 3 enters as it resumes. The
    // seven others are unserved in between, in a run that takes 14 or 12 s without the pause.
    let expected = [
        ("central", 2_000.0 - 77.0, 89.0),
        ("ricart-agrawala", 2_000.0 - 67.0, 88.0),
        ("token-ring", 2_000.0 - 60.0, 88.0),
    ];
    for (algorithm, recovery, available) in expected {
        let run = run(algorithm, &setting(2_000, "pause:3@50ms..2s"));
        assert_eq!(
            (figure(&run, Metric::Recovery), percent_available(&run)),
            (recovery, available)
        );
    }
}

#[test]
fn an_outage_shows_however_long_a_message_could_take() {
    // Both shares were worked out from the runs' logs by a separate script.
    let latency = "lognormal:1ms:1".parse().unwrap();
    let jittery = Setting { latency, ..setting(500, "pause:server@50ms..3s") };
    assert_eq!(percent_available(&run("central", &jittery)), 59.0);

    let clusters = Geography::clusters(2, "1ms".parse().unwrap(), "100ms".parse().unwrap());
    let far =
        Setting { nodes: 16, geography: Some(clusters), ..setting(1_000, "pause:server@10s..13s") };
    assert_eq!(percent_available(&run("central", &far)), 97.0);
}

#[test]
fn entries_to_other_locks_do_not_hide_that_one_has_stopped() {
    let four_locks = |setting| Setting { resources: "4".parse().unwrap(), ..setting };
    // The holder's grant left at 995 ms. The next leaves 500 ms later, and takes 1 ms.
    let crash = setting(2_000, "crash:holder@1s");
    for setting in [crash.clone(), four_locks(crash)] {
        assert_eq!(figure(&run("central-lease:lease=500ms", &setting), Metric::Recovery), 496.0);
    }
    // Both shares were worked out from the runs' logs by a separate script.
    let pause = four_locks(setting(4_000, "pause:3@50ms..10s"));
    let available = ["central", "ricart-agrawala-group"]
        .map(|it| figure(&run(it, &pause), Metric::Availability));
    assert!(
        (available[0] - 0.50).abs() < 0.01 && (available[1] - 0.47).abs() < 0.01,
        "{available:?}"
    );
}

#[test]
fn a_dead_waiter_is_granted_a_whole_lease() {
    // A release, the lease and the next grant.
    let run = run("central-lease:lease=500ms", &setting(2_000, "crash:3@1s"));
    assert_eq!(figure(&run, Metric::Recovery), 1.0 + 500.0 + 1.0);
}

#[test]
fn nodes_that_are_shut_out_count_one_by_one() {
    let load = "poisson:2/s".parse().unwrap();
    let one = run("central", &Setting { nodes: 12, load, ..setting(4_000, "partition:11@1s") });
    assert_eq!((one.verdict(), figure(&one, Metric::NodesUnserved)), (Verdict::Stuck, 1.0));
    assert!((figure(&one, Metric::Availability) - 11.0 / 12.0).abs() < 0.001);

    let seven = run("central", &setting(2_000, "partition:1+2+3+4+5+6+7@0ms..1ms"));
    assert_eq!((figure(&seven, Metric::NodesUnserved), percent_available(&seven)), (7.0, 13.0));
    assert!(seven.finding.unwrap().story.contains("since the start"));
}

#[test]
fn the_time_to_the_next_arrival_is_no_recovery_time() {
    let (load, demand) = ("poisson:20/s".parse().unwrap(), "hot:1:95%".parse().unwrap());
    let setting = Setting { nodes: 12, load, demand, ..setting(4_000, "crash:11@1s") };
    let run = run("naimi-trehel", &setting);
    assert_eq!(figure(&run, Metric::RecoveryIsBound), 1.0);
    // No request passes more than the twelve nodes.
    assert!(figure(&run, Metric::Recovery) <= 12.0);
}

#[test]
fn a_default_lease_comes_from_a_quantile_and_is_reported() {
    let latency = "lognormal:1ms:1".parse().unwrap();
    let run = run("central-lease", &Setting { latency, ..setting(500, "crash:holder@50ms") });
    let lease = 2.0 * 5.612_f64.exp() + 5.0;
    assert!((figure(&run, Metric::Timeout) - lease).abs() < 0.01);
    assert!((lease - 10.0..lease + 10.0).contains(&figure(&run, Metric::Recovery)));
}

#[test]
fn a_timeout_detector_cannot_beat_its_links() {
    let (latency, detector) = ("50ms".parse().unwrap(), "timeout:5ms".parse().unwrap());
    let setting = Setting { latency, detector, ..setting(500, "crash:holder@10s") };
    let recovery = figure(&run("ricart-agrawala-group", &setting), Metric::Recovery);
    assert!((54.5..=55.0).contains(&recovery), "{recovery}");
}

#[test]
fn a_timeout_within_the_spread_of_the_delays_suspects_live_peers_without_any_fault() {
    let verdict = |detector: &str| {
        let (latency, detector) = ("lognormal:1ms:1.5".parse().unwrap(), detector.parse().unwrap());
        run("central-failover", &Setting { latency, detector, ..setting(200, "") }).verdict()
    };
    assert_eq!([verdict("timeout:1ms"), verdict("timeout:10s")], [Verdict::Unsafe, Verdict::Ok]);
}

#[test]
fn a_lease_that_is_too_short_runs_on_so_that_its_overlaps_can_be_counted() {
    let (latency, cs) = ("lognormal:1ms:1".parse().unwrap(), "exp:5ms".parse().unwrap());
    let setting = Setting { latency, cs, ..setting(5_000, "") };
    let runs = ["15ms", "30ms"].map(|lease| run(&format!("central-lease:lease={lease}"), &setting));
    assert!(runs.iter().all(|run| figure(run, Metric::Entries) == 5_000.0));
    let [short, long] = runs.map(|run| figure(&run, Metric::Overlaps));
    assert!(short > long && long > 1.0, "{short}, {long}");
}

#[test]
fn a_dead_nodes_arrivals_go_to_the_live_ones_and_overload_nothing() {
    let setting =
        Setting { load: "poisson:130/s".parse().unwrap(), ..setting(2_000, "crash:holder@5s") };
    let runs = (0..50)
        .map(|run| find("ricart-agrawala-group").run(&setting, seed_of_run(1, run)).unwrap());
    let runs: Vec<Measurement> = runs.collect();
    assert!(runs.iter().all(|run| figure(run, Metric::Overloaded) == 0.0));
    let mean = |metric| runs.iter().map(|run| figure(run, metric)).sum::<f64>() / 50.0;
    assert!((mean(Metric::Throughput) / 130.0 - 1.0).abs() < 0.01);
    // The holder's own request, and in some runs those that queued behind it.
    assert!(mean(Metric::RequestsLost) > 1.0);
}

#[test]
fn arrivals_that_an_outage_holds_up_past_the_duration_are_still_served() {
    let (load, duration) = ("poisson:100/s".parse().unwrap(), Some("20s".parse().unwrap()));
    let setting = Setting { load, duration, ..setting(1, "pause:server@5s..20s") };
    let (paused, control) = (run("central", &setting), run("central", &setting.control()));
    assert_eq!(figure(&paused, Metric::Entries), figure(&control, Metric::Entries));
    // Of 1,800 arrivals after warm-up, 1,500 wait half the pause, and then half of 1,500 turns of 7 ms.
    let mean_wait = (7_500.0 + 750.0 * 7.0) * 1_500.0 / 1_800.0;
    assert!((figure(&paused, Metric::WaitMean) / mean_wait - 1.0).abs() < 0.05);
}

#[test]
fn a_queue_that_a_late_fault_leaves_is_no_overload() {
    // 100 arrivals a second ask for 70% of a lock that takes 7 ms a turn. The 1,400 that queue in
    // the pause need 33 s to drain, and have one.
    let setting = Setting {
        nodes: 8,
        load: "poisson:100/s".parse().unwrap(),
        duration: "20s".parse().ok(),
        ..with_faults("pause:server@5s..19s")
    };
    for seed in 0..10 {
        let run = find("central").run(&setting, seed).unwrap();
        assert_eq!(run.metrics[Metric::Overloaded], Some(0.0), "seed {seed}");
    }
}

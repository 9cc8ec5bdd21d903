//! How the runs of a setting make its figures and its status.

use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_harness::{Basis, Finding, Verdict};
use mutexlab_results::{SettingRow, read_finished};

use crate::made_up::{Experiment, failed, row, run, runs};
use crate::saved::{column, save_all};

#[test]
fn the_summary_has_means_with_intervals_the_worst_verdict_and_the_largest_maximum() {
    let measure = |wait| run(&[(Metric::WaitMean, wait), (Metric::WaitMax, 2.0 * wait)]);
    let overloaded = run(&[(Metric::WaitMean, 900.0), (Metric::Overloaded, 1.0)]);
    let study = Experiment::new([
        (row("a"), vec![measure(2.0), failed(Verdict::Unsafe, measure(3.0)), measure(4.0)]),
        (SettingRow { nodes: 2, ..row("b") }, vec![measure(0.00000025)]),
        (row("c"), vec![measure(1.0), overloaded]),
    ]);
    let (results, csv) = (study.results(), study.results().summary_csv());
    assert_eq!(column(&csv, "wait_mean_ms"), ["3", "0.00000025", ""]);
    // 4.302653 · 1 / √3
    assert_eq!(column(&csv, "wait_mean_ms_ci95"), ["2.484138", "", ""]);
    assert_eq!(column(&csv, "wait_max_ms"), ["8", "0.0000005", "2"]);
    assert_eq!(column(&csv, "verdict"), ["unsafe", "ok", "ok"]);
    assert_eq!(column(&csv, "overloaded"), ["", "", "1"]);
    assert_eq!(column(&csv, "cs_mean_ms"), ["5", "5", "5"]);
    let json: serde_json::Value = serde_json::from_str(&results.summary_json()).unwrap();
    assert_eq!((&json[1]["nodes"], &json[2]["wait_mean_ms"]), (&2.into(), &().into()));
    let failures: Vec<_> = results.failures().map(|f| (&*f.row.label, f.seed, f.verdict)).collect();
    assert_eq!(failures, [("a", 2, Verdict::Unsafe)]);
}

#[test]
fn no_interval_reaches_below_0_or_takes_a_share_above_1() {
    // With two runs, the half-width is 12.7062 times half their difference.
    let interval = |metric: Metric, values: [f64; 2]| {
        let results = Experiment::new([(row("a"), runs(metric, &values))]).results();
        column(&results.summary_csv(), &format!("{}_ci95", metric.column())).concat()
    };
    assert_eq!(interval(Metric::Recovery, [12.0, 14.0]), "12.7062");
    assert_eq!(interval(Metric::Recovery, [11.0, 13.0]), "");
    assert_eq!(interval(Metric::Availability, [0.79, 0.81]), "0.127062");
    assert_eq!(interval(Metric::Availability, [0.89, 0.91]), "");
}

#[test]
fn the_basis_of_stuck_is_saved_and_read_back() {
    let stuck = |basis| {
        let finding = Some(Finding::stuck(basis, Vec::new(), "nobody enters".to_owned()));
        Measurement { finding, ..run(&[]) }
    };
    let study = Experiment::new([
        (row("a"), vec![stuck(Basis::TimedOut), stuck(Basis::Proved)]),
        (row("b"), vec![run(&[]), stuck(Basis::TimedOut)]),
        (row("c"), vec![stuck(Basis::Proved), failed(Verdict::Unsafe, run(&[]))]),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let saved = save_all(folder.path(), &study);
    let reopened = read_finished(folder.path()).unwrap();
    assert_eq!(reopened.summaries(), saved.summaries());
    let json: serde_json::Value = serde_json::from_str(&reopened.summary_json()).unwrap();
    let bases = [0, 1, 2].map(|place| json[place]["basis"].as_str());
    assert_eq!(bases, [Some("proved"), Some("timed-out"), None]);
}

#[test]
fn a_lock_is_unfair_only_where_it_is_to_blame() {
    use Metric::{Fairness, MaxOvertakes, NodesLeft};
    let is_unfair = |nodes, load: &str, faults: &str, figures: &[(Metric, f64)]| {
        let (load, faults) = (load.parse().unwrap(), faults.parse().unwrap());
        let row = SettingRow { nodes, load, faults, ..row("a") };
        Experiment::new([(row, vec![run(figures)])]).results().summaries()[0].is_unfair()
    };
    // Jain's index is k/N if k nodes share the entries.
    assert!(is_unfair(2, "saturated", "none", &[(Fairness, 0.5)]));
    assert!(is_unfair(8, "saturated", "loss:1%", &[(Fairness, 0.125), (NodesLeft, 8.0)]));
    assert!(!is_unfair(
        3,
        "saturated",
        "crash:1@0 crash:2@0",
        &[(Fairness, 0.34), (NodesLeft, 1.0)]
    ));
    assert!(!is_unfair(8, "exp:1s", "none", &[(Fairness, 0.2), (MaxOvertakes, 7.0)]));
    // Nodes that keep the lock in turn for long stretches end with equal shares.
    assert!(is_unfair(4, "exp:1ms", "none", &[(Fairness, 1.0), (MaxOvertakes, 750.0)]));
    assert!(!is_unfair(4, "exp:1ms", "pause:1@0..9s", &[(Fairness, 0.8), (MaxOvertakes, 750.0)]));
}

#[test]
fn a_status_says_what_the_verdict_leaves_out() {
    let status = |runs: Vec<Measurement>| {
        let faulty =
            SettingRow { faults: "leave:2@10ms crash:2@50ms".parse().unwrap(), ..row("a") };
        Experiment::new([(faulty, runs)]).results().summaries()[0].detailed_status().to_string()
    };
    let occurred = |faults| run(&[(Metric::FaultsStruck, faults)]);
    assert_eq!(status(vec![occurred(2.0)]), "ok");
    assert_eq!(status(vec![occurred(1.0)]), "ok, partly occurred");
    assert_eq!(status(vec![occurred(0.0)]), "did not occur");
    assert_eq!(status(vec![run(&[(Metric::Overloaded, 1.0)])]), "overloaded");

    let deserted = || failed(Verdict::Limit, run(&[(Metric::NodesLeft, 0.0)]));
    assert_eq!(status(vec![deserted()]), "no node left");
    assert_eq!(status(vec![deserted(), occurred(2.0)]), "limit 1/2");

    let stuck = |nodes| failed(Verdict::Stuck, run(&[(Metric::NodesUnserved, nodes)]));
    assert_eq!(status(vec![stuck(3.0)]), "stuck: 3 of 8");
    assert_eq!(status(vec![stuck(3.0), stuck(1.0), occurred(2.0)]), "stuck 2/3: 1 to 3 of 8");
}

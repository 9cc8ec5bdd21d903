//! How the runs of a setting make its figures and its status.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_results::SettingRow;

use crate::made_up::{Experiment, failed, row, run};
use crate::saved::column;

#[test]
fn the_summary_has_means_with_intervals_the_worst_verdict_and_the_largest_maximum() {
    let measure = |wait| run(&[(Metric::WaitMean, wait), (Metric::WaitMax, 2.0 * wait)]);
    let overloaded = run(&[(Metric::WaitMean, 900.0), (Metric::Overloaded, 1.0)]);
    let study = Experiment::new([
        (row("a"), vec![measure(1.0), failed(Verdict::Unsafe, measure(2.0)), measure(3.0)]),
        (SettingRow { nodes: 2, ..row("b") }, vec![measure(0.00000025)]),
        (row("c"), vec![measure(1.0), overloaded]),
    ]);
    let (results, csv) = (study.results(), study.results().summary_csv());
    assert_eq!(column(&csv, "wait_mean_ms"), ["2", "0.00000025", ""]);
    // 4.302653 · 1 / √3
    assert_eq!(column(&csv, "wait_mean_ms_ci95"), ["2.484138", "", ""]);
    assert_eq!(column(&csv, "wait_max_ms"), ["6", "0.0000005", "2"]);
    assert_eq!(column(&csv, "verdict"), ["unsafe", "ok", "ok"]);
    assert_eq!(column(&csv, "overloaded"), ["", "", "1"]);
    assert_eq!(column(&csv, "cs_mean_ms"), ["5", "5", "5"]);
    let json: serde_json::Value = serde_json::from_str(&results.summary_json()).unwrap();
    assert_eq!((&json[1]["nodes"], &json[2]["wait_mean_ms"]), (&2.into(), &().into()));
    let failures: Vec<_> = results.failures().map(|f| (&*f.row.label, f.seed, f.verdict)).collect();
    assert_eq!(failures, [("a", 2, Verdict::Unsafe)]);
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

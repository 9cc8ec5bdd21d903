//! The findings in words.

use std::path::Path;

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;
use mutexlab_report::{render, terminal_table};
use mutexlab_results::{SettingRow, read_finished};

use crate::made_up::{failed, row, run, runs};
use crate::rendered::{Rendered, twice};

#[test]
fn the_lead_changes_where_the_formulas_cross() {
    // 3 against 2(N−1): the peers need fewer at N=2 only. The two servers always tie.
    let settings = [2, 4, 8].into_iter().flat_map(|nodes| {
        let costs = [("server", 3.0), ("twin", 3.0), ("peers", 2.0 * (nodes - 1) as f64)];
        costs.map(|(label, cost)| {
            (SettingRow { nodes, ..row(label) }, twice(Metric::MessagesPerEntry, cost))
        })
    });
    let report = Rendered::new(settings);
    report.says(
        "messages per entry:** peers (2 nodes); a tie between server and twin (4 to 8 nodes).",
    );
    assert_eq!(report.charts(), ["messages-per-entry-by-nodes"]);
    assert!(report.chart("messages-per-entry-by-nodes").svg.contains("Nodes, log scale"));
}

#[test]
fn single_runs_name_no_winner() {
    let report = Rendered::new(
        [("a", 1.0), ("b", 9.0)].map(|(a, x)| (row(a), runs(Metric::WaitMean, &[x]))),
    );
    report.says("**No winner:** not enough runs.");
}

#[test]
fn a_sweep_of_server_regions_says_where_the_server_should_stand() {
    let settings =
        [("server", Some("east"), 90.0), ("server", Some("west"), 40.0), ("peers", None, 60.0)];
    let report = Rendered::new(settings.map(|(label, region, wait)| {
        (
            SettingRow { server_region: region.map(String::from), ..row(label) },
            twice(Metric::WaitP99, wait),
        )
    }));
    report.says("**server:** in west, with a p99 wait of 40 ms. The highest was 90 ms, in east.");
    report.says(
        "a server gives the better p99 wait. The best with a dedicated server is server @ west",
    );
}

#[test]
fn the_fault_matrix_tells_surviving_from_a_fault_that_did_not_occur() {
    let recovered = run(&[(Metric::FaultsStruck, 1.0), (Metric::Recovery, 12.0)]);
    let fates = [
        ("plain", failed(Verdict::Stuck, run(&[(Metric::FaultsStruck, 1.0)]))),
        ("tough", recovered),
        ("peers", run(&[(Metric::FaultsStruck, 0.0)])),
    ];
    let faults = "crash:server@50ms";
    let report = Rendered::new(fates.map(|(label, run)| {
        (SettingRow { faults: faults.parse().unwrap(), ..row(label) }, vec![run])
    }));
    report.says("| plain | stuck |\n| tough | ok 12 ms |\n| peers | did not occur |\n");
    report
        .says("peers met no fault, since it did not occur; tough came through; plain ended stuck.");
}

#[test]
fn failed_and_overloaded_settings_are_named_and_not_drawn() {
    let report = Rendered::new([
        (row("fine"), runs(Metric::WaitMean, &[5.0])),
        (row("cheat"), vec![failed(Verdict::Unsafe, run(&[(Metric::WaitMean, 1.23)]))]),
        (row("swamped"), vec![run(&[(Metric::WaitMean, 4.56), (Metric::Overloaded, 1.0)])]),
    ]);
    report.says("**Unsafe:** cheat.");
    report.says("**Overloaded:** arrivals outran the lock in 1 setting");
    let chart = &report.chart("wait").svg;
    assert!(chart.contains(">unsafe<") && chart.contains(">overloaded<"));
    assert!(!chart.contains(">1.23<") && !chart.contains(">4.56<"));
}

#[test]
fn a_long_tie_is_spelled_out_once() {
    let figures = run(&[(Metric::WaitMean, 4.0), (Metric::WaitP99, 9.0)]);
    let labels = ["ricart-agrawala", "carvalho-roucairol", "suzuki-kasami"];
    let report = Rendered::new(labels.map(|label| (row(label), vec![figures.clone(); 2])));
    report.says("and suzuki-kasami, at about 4 ms.");
    report.says("p99 wait:** the same tie, at about 9 ms.");
}

#[test]
fn the_reader_is_told_that_format_1_has_no_recovery_time() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../results/tests/format-1-faults");
    let results = read_finished(&fixture).unwrap();
    assert!(terminal_table(&results).contains("These results are in format 1"));
    let findings = render(&results).markdown;
    assert!(findings.contains("format 1") && !findings.contains("recovery took"), "{findings}");
}

//! The findings in words, and which charts are drawn.

use std::collections::BTreeMap;
use std::path::Path;

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Measurement, Metric, SettingRow};
use mutexlab_report::Results;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tempfile::tempdir;

use crate::made_up::{Experiment, failed, files, row, run, runs};

/// The files of a saved report.
struct Saved(BTreeMap<String, Vec<u8>>);

impl Saved {
    fn new(settings: impl IntoIterator<Item = (SettingRow, Vec<Measurement>)>) -> Self {
        Self::of(&Experiment::new(settings).results())
    }

    fn of(results: &Results) -> Self {
        let folder = tempdir().unwrap();
        results.save(folder.path(), false).unwrap();
        Self(files(folder.path()))
    }

    fn text(&self, name: &str) -> &str {
        str::from_utf8(&self.0[name]).unwrap()
    }

    fn charts(&self) -> Vec<&str> {
        let names = self.0.keys().filter_map(|name| name.strip_prefix("charts/"));
        names.filter_map(|name| name.strip_suffix(".svg")).collect()
    }

    #[track_caller]
    fn says(&self, sentence: &str) {
        let summary = self.text("summary.md");
        assert!(summary.contains(sentence), "{summary}");
    }
}

fn twice(metric: Metric, value: f64) -> Vec<Measurement> {
    runs(metric, &[value; 2])
}

#[test]
fn the_lead_changes_where_the_formulas_cross() {
    // 3 against 2(N−1): the peers need fewer at N=2 only. The two servers always tie.
    let settings = [2, 4, 8].into_iter().flat_map(|nodes| {
        let costs = [("server", 3.0), ("twin", 3.0), ("peers", 2.0 * (nodes - 1) as f64)];
        costs.map(|(label, cost)| {
            (SettingRow { nodes, ..row(label) }, twice(Metric::MessagesPerEntry, cost))
        })
    });
    let saved = Saved::new(settings);
    saved.says(
        "messages per entry:** peers (2 nodes); a tie between server and twin (4 to 8 nodes).",
    );
    assert_eq!(saved.charts(), ["messages-per-entry-by-nodes"]);
    assert!(saved.text("charts/messages-per-entry-by-nodes.svg").contains("Nodes, log scale"));
    assert!(saved.0["charts/messages-per-entry-by-nodes.png"].starts_with(b"\x89PNG"));
}

#[test]
fn light_and_saturated_are_bars_but_think_times_are_an_axis_with_a_map() {
    let loads = [("light", None), ("saturated", Some(0.0)), ("9ms", Some(9.0))];
    let sweep = |loads: &[(&str, Option<f64>)], sizes: &[usize]| {
        let mut settings = Vec::new();
        for (&(load, think_mean_ms), &nodes) in
            loads.iter().flat_map(|l| sizes.iter().map(move |n| (l, n)))
        {
            for (label, wait) in [("quick", 1.0), ("slow", 2.0)] {
                let row = SettingRow { load: load.to_owned(), think_mean_ms, nodes, ..row(label) };
                settings.push((row, twice(Metric::WaitMean, wait)));
            }
        }
        Saved::new(settings)
    };
    assert_eq!(sweep(&loads[..2], &[8]).charts(), ["wait"]);
    assert_eq!(sweep(&loads, &[8]).charts(), ["wait-by-think-time"]);
    let both = sweep(&loads, &[2, 4, 8]);
    assert_eq!(both.charts(), ["best-wait", "wait-by-nodes"]);
    let map = both.text("charts/best-wait.svg");
    assert_eq!((map.matches(">quick<").count(), map.matches(">slow<").count()), (9 + 1, 0));
}

#[test]
fn single_runs_name_no_winner() {
    let saved =
        Saved::new([("a", 1.0), ("b", 9.0)].map(|(a, x)| (row(a), runs(Metric::WaitMean, &[x]))));
    saved.says("**No winner:** not enough runs.");
}

#[test]
fn equal_algorithms_get_a_false_winner_at_most_one_time_in_twenty() {
    const TRIALS: usize = 1_000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    for (algorithms, allowed) in [(2, 30..70), (5, 0..50)] {
        let wins = (0..TRIALS).filter(|_| {
            let settings = (0..algorithms).map(|label| {
                let waits = [(); 5].map(|()| (0..6).map(|_| random.random::<f64>()).sum());
                (row(&label.to_string()), runs(Metric::WaitMean, &waits))
            });
            Experiment::new(settings).results().table().contains('*')
        });
        let wins = wins.count();
        assert!(allowed.contains(&wins), "{wins} false winners among {algorithms}");
    }
}

#[test]
fn a_sweep_of_server_regions_says_where_the_server_should_stand() {
    let settings = [("server", "east", 90.0), ("server", "west", 40.0), ("peers", "", 60.0)];
    let saved = Saved::new(settings.map(|(label, region, wait)| {
        (
            SettingRow { server_region: region.to_owned(), ..row(label) },
            twice(Metric::WaitP99, wait),
        )
    }));
    saved.says("**server:** in west, with a p99 wait of 40 ms. The highest was 90 ms, in east.");
    saved.says(
        "a server gives the better p99 wait. The best with a dedicated server is server @ west",
    );
}

#[test]
fn the_fault_matrix_tells_surviving_from_a_fault_that_did_not_occur() {
    let struck = run(&[(Metric::FaultsStruck, 1.0), (Metric::Recovery, 12.0)]);
    let fates = [
        ("plain", failed(Verdict::Stuck, run(&[(Metric::FaultsStruck, 1.0)]))),
        ("tough", struck),
        ("peers", run(&[(Metric::FaultsStruck, 0.0)])),
    ];
    let faults = "crash:server@50ms".to_owned();
    let saved = Saved::new(
        fates.map(|(label, run)| (SettingRow { faults: faults.clone(), ..row(label) }, vec![run])),
    );
    saved.says("| plain | stuck |\n| tough | ok 12 ms |\n| peers | did not occur |\n");
    saved
        .says("peers met no fault, since it did not occur; tough came through; plain ended stuck.");
}

#[test]
fn failed_and_overloaded_settings_are_named_and_not_drawn() {
    let saved = Saved::new([
        (row("fine"), runs(Metric::WaitMean, &[5.0])),
        (row("cheat"), vec![failed(Verdict::Unsafe, run(&[(Metric::WaitMean, 1.23)]))]),
        (row("swamped"), vec![run(&[(Metric::WaitMean, 4.56), (Metric::Overloaded, 1.0)])]),
    ]);
    saved.says("**Unsafe:** cheat.");
    saved.says("**Overloaded:** arrivals outran the lock in 1 setting");
    let chart = saved.text("charts/wait.svg");
    assert!(chart.contains(">unsafe<") && chart.contains(">overloaded<"));
    assert!(!chart.contains(">1.23<") && !chart.contains(">4.56<"));
}

#[test]
fn a_huge_experiment_gets_48_charts_with_safe_and_distinct_names() {
    let settings = (0..50).map(|place| {
        let sweep = format!("../{}", "/".repeat(place));
        (SettingRow { sweep, ..row("a") }, runs(Metric::WaitMean, &[1.0]))
    });
    let saved = Saved::new(settings);
    assert_eq!(saved.charts().len(), 48);
    assert!(saved.charts().iter().all(|name| !name.contains(['/', '.'])));
    assert!(saved.text("report.html").contains("2 more charts are left out"));
}

#[test]
fn a_folder_in_format_1_always_opens() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1");
    let results = Results::read(&fixture).unwrap();
    // At three nodes the server costs 3 messages, and Ricart–Agrawala 2(N−1).
    let messages = results.summaries().iter().map(|s| s.value(Metric::MessagesPerEntry));
    assert_eq!(messages.take(2).collect::<Vec<_>>(), [Some(3.0), Some(4.0)]);
    let saved = Saved::of(&results);
    for name in ["messages", "nodes", "regions", "resources", "waits", "timeline"] {
        let name = format!("{name}.csv");
        let rows = std::fs::read_to_string(fixture.join(&name)).unwrap().lines().count();
        assert_eq!(saved.text(&name).lines().count(), rows, "{name}");
    }
}

#[test]
fn the_recovery_and_availability_of_format_1_are_kept_and_not_passed_off_as_todays() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1-faults");
    let (old, copy) = (Results::read(&fixture).unwrap(), tempdir().unwrap());
    old.save(copy.path(), false).unwrap();
    for results in [old, Results::read(copy.path()).unwrap()] {
        let central = &results.summaries()[0];
        assert_eq!(
            (central.get(Metric::Recovery), central.get(Metric::Availability)),
            (None, None)
        );
        // The pause began at 50 ms, and another node entered at 51 ms.
        assert_eq!(central.value(Metric::Format1Recovery), Some(1.0));
        assert!(central.get(Metric::Format1Availability).is_some());
        assert!(results.table().contains("These results are in format 1"));
    }
    let findings = std::fs::read_to_string(copy.path().join("summary.md")).unwrap();
    assert!(findings.contains("format 1") && !findings.contains("recovery took"), "{findings}");
}

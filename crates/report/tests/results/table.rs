//! The terminal table, and who is starred in it.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Measurement, Metric, SettingRow};

use crate::made_up::{Experiment, failed, row, run, runs};

/// The labels that are marked as significantly the best.
fn starred(settings: Vec<(&str, Vec<Measurement>)>) -> Vec<String> {
    let study = Experiment::new(settings.into_iter().map(|(label, runs)| (row(label), runs)));
    let table = study.results().table();
    let rows = table.lines().filter(|line| line.contains('*') && !line.contains("significantly"));
    rows.map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

fn waits(values: &[f64]) -> Vec<Measurement> {
    runs(Metric::WaitMean, values)
}

#[test]
fn closed_forms_intervals_and_the_number_of_entries_stand_beside_the_figures() {
    let measure = |messages, wait| {
        let expected = (Metric::ExpectedMessagesPerEntry, messages);
        run(&[(Metric::MessagesPerEntry, messages), expected, (Metric::WaitMean, wait)])
    };
    let study = Experiment::new([
        (row("server"), vec![measure(3.0, 50.0), measure(3.0, 52.0)]),
        (row("peers"), vec![measure(14.0, 43.0), measure(14.0, 43.0)]),
    ]);
    let expected = "\
Simulator, 8 nodes, saturated, 5ms inside, 1ms latency, fifo links

2 runs of 1,000 entries
             messages       mean wait
algorithm    per entry      ms
──────────────────────────────────────
server        3.00* (3)     51.0 ±12.7
peers        14.00  (14)    43.0

( ) closed form   ± 95% interval, where it shows   * significantly the best
";
    assert_eq!(study.results().table(), expected);
}

#[test]
fn only_a_significant_paired_difference_wins() {
    let base = ("base", waits(&[10.0, 20.0, 30.0]));
    // The intervals of the two overlap widely, but each seed's difference is close to 1.
    assert_eq!(starred(vec![base.clone(), ("steady", waits(&[9.0, 19.1, 28.9]))]), ["steady"]);
    assert!(starred(vec![base.clone(), ("erratic", waits(&[12.0, 11.0, 28.0]))]).is_empty());
    assert!(starred(vec![base, ("a-hair-less", waits(&[9.99, 19.99, 29.99]))]).is_empty());
    assert!(starred(vec![("once", waits(&[1.0])), ("other", waits(&[9.0]))]).is_empty());
}

#[test]
fn a_setting_that_failed_never_wins() {
    let mut cheat = waits(&[1.0, 1.0]);
    cheat[1] = failed(Verdict::Unsafe, cheat[1].clone());
    let honest = [("fast", waits(&[5.0, 5.0])), ("slow", waits(&[9.0, 9.0]))];
    assert_eq!(starred([&[("cheat", cheat)], &honest[..]].concat()), ["fast"]);
}

#[test]
fn twenty_algorithms_with_long_labels_and_huge_figures_fit_100_columns() {
    let settings = (0..40).map(|place| {
        let label = format!("{}{}", "锁-long".repeat(place % 20), place % 20);
        let faults = if place < 20 { "" } else { "crash:holder@50ms" }.to_owned();
        let measure = |scale: f64| {
            let value = scale * 1.7_f64.powi(place as i32 - 8);
            let all = Metric::ALL.iter().filter(|&&metric| metric != Metric::Overloaded);
            run(&all.map(|&metric| (metric, value)).collect::<Vec<_>>())
        };
        (SettingRow { faults, ..row(&label) }, vec![measure(1.0), measure(2.0)])
    });
    let table = Experiment::new(settings).results().table();
    assert!(table.lines().all(|line| textwrap::core::display_width(line) <= 100), "{table}");
    assert!(table.contains("recovery") && table.contains("sync delay"), "{table}");
}

#[test]
fn throughput_has_no_winner_where_arrivals_set_it() {
    let open = |label| SettingRow { arrivals_per_s: Some(50.0), ..row(label) };
    let throughputs = [("a", [49.0, 49.0]), ("b", [50.0, 50.0])];
    let study = Experiment::new(
        throughputs.map(|(label, values)| (open(label), runs(Metric::Throughput, &values))),
    );
    assert!(!study.results().table().contains('*'));
}

#[test]
fn a_pass_says_so_if_some_of_its_faults_never_occurred() {
    let faulty = SettingRow { faults: "leave:2@10ms crash:2@50ms".to_owned(), ..row("a") };
    let study = Experiment::new([(faulty, runs(Metric::FaultsStruck, &[1.0]))]);
    assert!(study.results().table().contains("ok, partly occurred"));
}

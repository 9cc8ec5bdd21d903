//! Who wins a comparison.

use mutexlab_harness::Verdict;
use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_results::{Outcome, SettingRow};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::made_up::{Experiment, failed, row, runs};

fn winner(study: &Experiment, metric: Metric) -> Option<String> {
    match study.results().sweeps()[0].comparisons[0].outcome(metric) {
        Outcome::Winner { best, .. } => Some(best.name.clone()),
        _ => None,
    }
}

fn quickest(settings: Vec<(&str, Vec<Measurement>)>) -> Option<String> {
    let study = Experiment::new(settings.into_iter().map(|(label, runs)| (row(label), runs)));
    winner(&study, Metric::WaitMean)
}

fn waits(values: &[f64]) -> Vec<Measurement> {
    runs(Metric::WaitMean, values)
}

#[test]
fn only_a_significant_paired_difference_wins() {
    let base = ("base", waits(&[10.0, 20.0, 30.0]));
    // The intervals of the two overlap widely, but each seed's difference is close to 1.
    assert_eq!(
        quickest(vec![base.clone(), ("steady", waits(&[9.0, 19.1, 28.9]))]).unwrap(),
        "steady"
    );
    assert!(quickest(vec![base.clone(), ("erratic", waits(&[12.0, 11.0, 28.0]))]).is_none());
    assert!(quickest(vec![base, ("a-hair-less", waits(&[9.99, 19.99, 29.99]))]).is_none());
    assert!(quickest(vec![("once", waits(&[1.0])), ("other", waits(&[9.0]))]).is_none());
}

#[test]
fn a_setting_that_failed_never_wins() {
    let mut cheat = waits(&[1.0, 1.0]);
    cheat[1] = failed(Verdict::Unsafe, cheat[1].clone());
    let honest = [("fast", waits(&[5.0, 5.0])), ("slow", waits(&[9.0, 9.0]))];
    assert_eq!(quickest([&[("cheat", cheat)], &honest[..]].concat()).unwrap(), "fast");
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
            winner(&Experiment::new(settings), Metric::WaitMean).is_some()
        });
        let wins = wins.count();
        assert!(allowed.contains(&wins), "{wins} false winners among {algorithms}");
    }
}

#[test]
fn throughput_has_no_winner_where_arrivals_set_it() {
    let highest = |load: &str| {
        let settings = [("a", 49.0), ("b", 50.0)].map(|(label, throughput)| {
            (
                SettingRow { load: load.parse().unwrap(), ..row(label) },
                runs(Metric::Throughput, &[throughput; 2]),
            )
        });
        winner(&Experiment::new(settings), Metric::Throughput)
    };
    assert_eq!(highest("saturated").unwrap(), "b");
    assert_eq!(highest("poisson:50/s"), None);
}

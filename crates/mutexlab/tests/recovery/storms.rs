//! Thousands of short simulated runs, in settings and with faults drawn from a fixed seed.

use mutexlab::{Algorithm, Measurement, Metric, Network, Setting, Verdict};
use mutexlab_harness::trace::Cause;

use crate::dice::{Dice, ENTRIES, MOST_FAULTS};
use crate::rig::{find, recovering};

fn count(run: &Measurement, metric: Metric) -> usize {
    run.metrics[metric].unwrap() as usize
}

fn storm_within_the_claim(algorithm: &Algorithm, runs: u64) {
    let about = algorithm.about();
    let (mut planned, mut struck, mut lost) = (0, 0, 0);
    for seed in 0..runs {
        let mut dice = Dice::new(seed);
        let mut setting = dice.setting(about);
        dice.faults(&mut setting, about.max_faults, |dice, node, from, until| {
            dice.claimed_fault(about, node, &from, &until)
        });
        let run = algorithm.run(&setting, seed).unwrap();
        let context = || format!("{}, seed {seed}, {setting:?}", algorithm.spec());
        assert_eq!(run.finding, None, "{}", context());
        // A node always survives to make the requests, and a fault voids one at most, but for
        // the arrivals that queued behind it.
        assert_eq!(count(&run, Metric::Requests), ENTRIES as usize, "{}", context());
        let (faults, voided) =
            (count(&run, Metric::FaultsStruck), count(&run, Metric::RequestsLost));
        assert!(voided <= faults || setting.load.rate().is_some(), "{}", context());
        planned += setting.faults.len();
        struck += faults;
        lost += voided;
    }
    // A fault can miss: nobody enters in its time, or its target has been hit already.
    assert!(struck * 10 >= planned * 8, "{}: {struck} of {planned} struck", algorithm.spec());
    assert!(lost * 5 >= struck, "{}: {struck} faults hit {lost} requests", algorithm.spec());
}

#[test]
fn what_an_algorithm_claims_to_survive_it_survives() {
    for algorithm in recovering() {
        storm_within_the_claim(&algorithm, 2_000);
    }
    for algorithm in ["raymond-recovering:tree=line", "raymond-recovering:tree=star"] {
        storm_within_the_claim(&find(algorithm), 300);
    }
}

#[test]
fn beyond_its_claim_it_keeps_the_rules_and_the_run_ends() {
    for algorithm in recovering() {
        let mut violations = 0;
        for seed in 0..500 {
            let mut dice = Dice::new(seed);
            let mut setting = Setting {
                network: dice.pick(&[Network::Fifo, Network::Unordered]),
                detector: dice.pick(&["perfect", "timeout:2ms", "timeout:20ms"]).parse().unwrap(),
                ..dice.setting(algorithm.about())
            };
            dice.faults(&mut setting, MOST_FAULTS, |dice, node, from, until| {
                dice.any_fault(node, &from, &until)
            });
            let run = algorithm.run(&setting, seed).unwrap();
            assert!(
                matches!(run.verdict(), Verdict::Ok | Verdict::Stuck | Verdict::Unsafe),
                "{}, seed {seed}, {setting:?}: {:?}",
                algorithm.spec(),
                run.finding
            );
            violations += usize::from(run.finding.is_some());
        }
        assert!(violations > 0, "no storm went beyond the claim of {}", algorithm.spec());
    }
}

#[test]
fn no_timer_runs_out_without_faults() {
    for algorithm in ["ricart-agrawala-ack", "central-lease"].map(find) {
        for seed in 0..300 {
            // A trace shows one lock.
            let resources = Setting::default().resources;
            let setting = Setting { resources, ..Dice::new(seed).setting(algorithm.about()) };
            let trace = algorithm.trace(&setting, seed).unwrap();
            let timer = trace.steps.iter().find(|step| matches!(step.cause, Cause::Timer(_)));
            assert_eq!(timer, None, "{}, seed {seed}, {setting:?}", algorithm.spec());
            assert_eq!(trace.finding, None);
        }
    }
}

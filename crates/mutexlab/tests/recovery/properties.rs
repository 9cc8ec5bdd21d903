//! What must hold of the figures under faults, whatever the algorithm.

use mutexlab::setting::Detector;
use mutexlab::{Algorithm, Measurement, Metric, Setting, Time, Tolerates};
use mutexlab_harness::Event;
use mutexlab_harness::trace::Cause;

use crate::dice::Dice;
use crate::oracle::every_algorithm;
use crate::oracle::history::History;
use crate::rig::{find, recovering, with_faults};

const NODES: usize = 5;
const DURATION_MS: f64 = 2_000.0;
/// Each node stays for 5 ms, and no hand-over among five takes more than four messages of 1 ms.
const ROUND_MS: f64 = NODES as f64 * (5.0 + 4.0);
/// A fault can fall anywhere in a round, and so can its end. Each changes every node's unserved time
/// by a round at most, and at least four of the five nodes run throughout.
const AVAILABILITY_SLACK: f64 = 2.0 * ROUND_MS * 5.0 / (4.0 * DURATION_MS);

fn saturated(faults: &str) -> Setting {
    Setting { duration: Some(Time::from_millis_f64(DURATION_MS)), ..with_faults(faults) }
}

/// The figures that say what an outage cost.
#[derive(Debug)]
struct Cost {
    recovery: f64,
    availability: f64,
    entries: f64,
}

impl Cost {
    #[track_caller]
    fn of(algorithm: &Algorithm, setting: &Setting) -> Self {
        let run = algorithm.run(setting, 1).unwrap();
        let figure = |metric| {
            run.metrics[metric]
                .unwrap_or_else(|| panic!("{}, {setting:?}: no {metric:?}", algorithm.spec()))
        };
        assert_eq!(figure(Metric::FaultsStruck), 1.0);
        Self {
            recovery: figure(Metric::Recovery),
            availability: figure(Metric::Availability),
            entries: figure(Metric::Entries),
        }
    }
}

fn claimants(claim: Tolerates) -> Vec<Algorithm> {
    recovering().into_iter().filter(|it| it.about().tolerates.contains(&claim)).collect()
}

/// Each algorithm with each kind of outage that it comes through.
fn outages() -> Vec<(Algorithm, &'static str)> {
    let pauses = every_algorithm().into_iter().map(|algorithm| (algorithm, "pause"));
    pauses.chain(claimants(Tolerates::Restart).into_iter().map(|it| (it, "restart"))).collect()
}

#[test]
fn a_pause_of_the_holder_stops_a_lock_without_timers_for_its_length() {
    for algorithm in every_algorithm().iter().filter(|it| it.about().tolerates.is_empty()) {
        let cost = Cost::of(algorithm, &saturated("pause:holder@500ms..1s"));
        let story = format!("{}: {cost:?}", algorithm.spec());
        assert!((cost.recovery - 500.0).abs() <= ROUND_MS, "{story}");
        // The four others are unserved for the pause, of the time that five ran but for it.
        let availability = 1.0 - 4.0 * 500.0 / (5.0 * DURATION_MS - 500.0);
        assert!((cost.availability - availability).abs() <= AVAILABILITY_SLACK, "{story}");
    }
}

/// `spell` gives the fault that begins at a number of microseconds.
fn assert_steady(
    algorithm: &Algorithm,
    detector: Detector,
    dice: &mut Dice,
    spell: impl Fn(usize) -> String,
) {
    let from_us = 300_000 + dice.below(50_000);
    let faults = [from_us, from_us + 1 + dice.below(4_000)].map(spell);
    let [a, b] =
        [0, 1].map(|it| Cost::of(algorithm, &Setting { detector, ..saturated(&faults[it]) }));
    let story = format!("{}, {detector:?}, {faults:?}: {a:?} and {b:?}", algorithm.spec());
    // The fault may just miss its target's turn, and just miss a heartbeat.
    let heartbeat = detector.heartbeat_interval().map_or(0.0, Time::millis);
    assert!((a.recovery - b.recovery).abs() <= ROUND_MS + heartbeat, "{story}");
    let slack = AVAILABILITY_SLACK + heartbeat / DURATION_MS;
    assert!((a.availability - b.availability).abs() <= slack, "{story}");
    assert!((a.entries - b.entries).abs() <= (2.0 * ROUND_MS + heartbeat) / 5.0, "{story}");
}

#[test]
fn moving_a_fault_a_little_moves_the_figures_a_little() {
    let mut dice = Dice::new(0);
    for _ in 0..8 {
        let node = dice.below(NODES);
        let target = dice.node_or_holder(node);
        for (algorithm, kind) in outages() {
            assert_steady(&algorithm, Detector::Perfect, &mut dice, |from| {
                format!("{kind}:{target}@{from}us..{}us", from + 500_000)
            });
        }
        for algorithm in claimants(Tolerates::NodeCrash) {
            for detector in [Detector::Perfect, Detector::Timeout(Time::from_millis(300))] {
                assert_steady(&algorithm, detector, &mut dice, |from| {
                    format!("crash:{target}@{from}us")
                });
            }
        }
    }
}

#[test]
fn a_longer_outage_gives_no_better_figure() {
    let mut dice = Dice::new(1);
    for (algorithm, kind) in [outages(), outages(), outages()].concat() {
        let (node, from) = (dice.below(NODES), 300 + dice.below(50));
        let target = dice.node_or_holder(node);
        let faults =
            [2, 20, 150, 400, 1_200].map(|ms| format!("{kind}:{target}@{from}ms..{}ms", from + ms));
        let costs = faults.each_ref().map(|fault| Cost::of(&algorithm, &saturated(fault)));
        let story = format!("{}, {faults:?}: {costs:?}", algorithm.spec());
        for (index, short) in costs.iter().enumerate() {
            for long in &costs[index + 1..] {
                // The two start alike, but each ends somewhere in a round.
                assert!(long.recovery >= short.recovery - ROUND_MS, "{story}");
                assert!(
                    long.availability <= short.availability + AVAILABILITY_SLACK / 2.0,
                    "{story}"
                );
            }
        }
    }
}

#[track_caller]
fn assert_like_its_control(algorithm: &Algorithm, setting: &Setting, seed: u64) -> Measurement {
    let story = format!("{}, seed {seed}, {setting:?}", algorithm.spec());
    let [run, control] = [setting, &setting.control()].map(|it| algorithm.run(it, seed).unwrap());
    // Closed forms are not shown under faults.
    for (metric, value) in
        control.metrics.iter().filter(|it| !it.0.column().starts_with("expected"))
    {
        assert_eq!(run.metrics[metric], Some(value), "{metric:?} of {story}");
    }
    assert_eq!(run.by_node, control.by_node, "{story}");
    assert_eq!(run.finding, None, "{story}");
    assert_eq!(run.metrics[Metric::Availability], Some(1.0), "{story}");
    for metric in [Metric::NodesUnserved, Metric::RequestsLost, Metric::MessagesLost] {
        assert_eq!(run.metrics[metric], Some(0.0), "{metric:?} of {story}");
    }
    run
}

#[test]
fn a_fault_that_never_occurs_gives_the_figures_of_the_control() {
    let algorithms = every_algorithm();
    for seed in 0..300 {
        let (algorithm, mut dice) =
            (&algorithms[seed as usize % algorithms.len()], Dice::new(seed));
        let fault = dice.pick(&["loss:0%", "crash:0@1000s", "partition:holder@1000s..2000s"]);
        let setting = Setting {
            faults: vec![fault.parse().unwrap()],
            detector: Detector::Perfect,
            ..dice.varied_setting(algorithm.about())
        };
        let run = assert_like_its_control(algorithm, &setting, seed);
        assert_eq!(run.metrics[Metric::FaultsStruck], Some(0.0));
        assert_eq!(run.metrics[Metric::Recovery], Some(0.0));
    }
}

#[test]
fn a_cut_of_links_that_carry_nothing_gives_the_figures_of_the_control() {
    // The clients of a server never talk to each other.
    let central = find("central");
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let mut setting = dice.varied_setting(central.about());
        setting.faults.push(format!("partition:0/1@{}us", dice.below(5_000)).parse().unwrap());
        assert_like_its_control(&central, &setting, seed);
    }
}

#[test]
fn a_timeout_detector_hears_of_a_crash_a_delay_and_a_timeout_after_the_last_heartbeat() {
    let algorithm = find("ricart-agrawala-group");
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let (shortest, spread) = (dice.pick(&[1, 50]), dice.pick(&[1, 3]));
        let (timeout, crash) = (dice.pick(&[5, 40]), 100_000 + dice.below(50_000) as u64);
        let setting = Setting {
            latency: format!("uniform:{shortest}ms..{}ms", shortest + spread).parse().unwrap(),
            detector: Detector::Timeout(Time::from_millis(timeout)),
            ..with_faults(&format!("crash:2@{crash}us"))
        };
        // The last heartbeat set out at most a tenth of the timeout before the crash.
        let earliest = Time::from_micros(crash + 1_000 * shortest + 900 * timeout);
        let latest = Time::from_micros(crash + 1_000 * (shortest + spread + timeout));
        let mut steps = algorithm.trace(&setting, seed).unwrap().steps;
        steps.retain(|step| matches!(step.cause, Cause::PeerDown(_)));
        assert_eq!(steps.len(), NODES - 1, "seed {seed}");
        for step in steps {
            assert!((earliest..=latest).contains(&step.at.unwrap()), "seed {seed}: {step:?}");
        }
    }
}

#[test]
fn each_open_arrival_is_issued_or_counted_as_lost() {
    let (algorithm, mut lost_in_all) = (find("central-lease"), 0);
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let mut setting = Setting { load: "poisson:60/s".parse().unwrap(), ..saturated("") };
        // A stall first, so that there are queues for the crashes to take.
        setting.faults.push("pause:server@0..60ms".parse().unwrap());
        dice.faults(&mut setting, 3, |dice, node, _, _| {
            let at = 30 + dice.below(60);
            let kinds = [format!("crash:{node}@{at}ms"), format!("restart:{node}@{at}ms..300ms")];
            kinds[dice.below(2)].clone()
        });
        let [run, control] =
            [&setting, &setting.control()].map(|it| History::record(&algorithm, it, seed).1);
        // At under half the lock's capacity, the first second's arrivals are issued in the second.
        let arrivals = |run: &History| -> Vec<Time> {
            run.requests
                .iter()
                .map(|it| it.arose)
                .filter(|&at| at < Time::from_millis(1_000))
                .collect()
        };
        let (issued, offered) = (arrivals(&run), arrivals(&control));
        let count =
            |&(_, event)| if let Event::ArrivalsLost(count) = event { count as usize } else { 0 };
        let lost: usize = run.log.iter().map(count).sum();
        assert!(issued.iter().all(|at| offered.contains(at)), "seed {seed}");
        assert_eq!(issued.len() + lost, offered.len(), "seed {seed}");
        lost_in_all += lost;
    }
    assert!(lost_in_all > 0);
}

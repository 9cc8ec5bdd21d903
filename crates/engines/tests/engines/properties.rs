//! What must hold of the figures under faults, over settings that are drawn from a seed.

use mutexlab_core::Phase;
use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_harness::setting::{Detector, Resources, Setting};
use mutexlab_harness::trace::Cause;
use mutexlab_harness::{Event, Time};

use crate::common::generator::Generator;
use crate::common::{Algorithm, find, parse, with_faults};
use crate::oracle::history::History;
use crate::support::catalogue;

#[track_caller]
fn assert_like_its_control(algorithm: &Algorithm, setting: &Setting, seed: u64) -> Measurement {
    let context = format!("{}, seed {seed}, {setting:?}", algorithm.spec());
    let [run, control] = [setting, &setting.control()].map(|it| algorithm.run(it, seed).unwrap());
    // Closed forms are not shown under faults.
    for (metric, value) in
        control.metrics.iter().filter(|it| !it.0.column().starts_with("expected"))
    {
        assert_eq!(run.metrics[metric], Some(value), "{metric:?} of {context}");
    }
    assert_eq!(run.by_node, control.by_node, "{context}");
    assert_eq!(run.finding, None, "{context}");
    assert_eq!(run.metrics[Metric::Availability], Some(1.0), "{context}");
    for metric in [Metric::NodesUnserved, Metric::RequestsLost, Metric::MessagesLost] {
        assert_eq!(run.metrics[metric], Some(0.0), "{metric:?} of {context}");
    }
    run
}

#[test]
fn a_fault_that_never_occurs_gives_the_figures_of_the_control() {
    let algorithms = catalogue();
    for seed in 0..300 {
        let (algorithm, mut generator) =
            (&algorithms[seed as usize % algorithms.len()], Generator::new(seed));
        let fault = generator.pick(&["loss:0%", "crash:0@1000s", "partition:holder@1000s..2000s"]);
        let setting = Setting {
            faults: vec![fault.parse().unwrap()],
            detector: Detector::Perfect,
            ..generator.varied_setting(algorithm.about())
        };
        let run = assert_like_its_control(algorithm, &setting, seed);
        assert_eq!(run.metrics[Metric::FaultsStruck], Some(0.0));
        assert_eq!(run.metrics[Metric::RecoveryIsBound], Some(1.0));
    }
}

#[test]
fn a_cut_of_links_that_carry_nothing_gives_the_figures_of_the_control() {
    // The clients of a server never talk to each other.
    let central = find("central");
    for seed in 0..100 {
        let mut generator = Generator::new(seed);
        let mut setting = generator.varied_setting(central.about());
        setting.faults.push(format!("partition:0/1@{}us", generator.below(5_000)).parse().unwrap());
        assert_like_its_control(&central, &setting, seed);
    }
}

#[test]
fn a_timeout_detector_hears_of_a_crash_a_delay_and_a_timeout_after_the_last_heartbeat() {
    let algorithm = find("ricart-agrawala-group");
    for seed in 0..40 {
        let mut generator = Generator::new(seed);
        let (shortest, spread) = (generator.pick(&[1, 50]), generator.pick(&[1, 3]));
        let (timeout, crash) = (generator.pick(&[5, 40]), 100_000 + generator.below(50_000) as u64);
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
        assert_eq!(steps.len(), setting.nodes - 1, "seed {seed}");
        for step in steps {
            assert!((earliest..=latest).contains(&step.at.unwrap()), "seed {seed}: {step:?}");
        }
    }
}

#[test]
fn each_open_arrival_is_issued_or_counted_as_lost() {
    let (algorithm, mut lost_in_all) = (find("central-lease"), 0);
    for seed in 0..60 {
        let mut generator = Generator::new(seed);
        let mut setting =
            Setting { load: parse("poisson:60/s"), duration: Some(parse("2s")), ..with_faults("") };
        // A stall first, so that there are queues for the crashes to take.
        setting.faults.push("pause:server@0..60ms".parse().unwrap());
        generator.faults(&mut setting, 3, |generator, node, _, _| {
            let at = 30 + generator.below(60);
            let kinds = [format!("crash:{node}@{at}ms"), format!("restart:{node}@{at}ms..300ms")];
            kinds[generator.below(2)].clone()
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

/// A trace checks every message against the faults. A measured run does so only near a fault.
#[test]
fn a_run_with_faults_has_the_entries_of_its_trace() {
    let (algorithms, mut entries_in_all) = (catalogue(), 0);
    for seed in 0..600 {
        let (algorithm, mut generator) =
            (&algorithms[seed as usize % algorithms.len()], Generator::new(seed));
        // A trace shows one lock.
        let resources = Resources::default();
        let mut setting = Setting { resources, ..generator.setting(algorithm.about()) };
        generator.faults(&mut setting, 3, |generator, node, from, until| {
            generator.any_fault(node, &from, &until)
        });
        let trace = algorithm.trace(&setting, seed).unwrap();
        let mut phases = vec![Phase::Idle; trace.initial_states.len()];
        let traced = trace.steps.iter().filter(|step| {
            let before = std::mem::replace(&mut phases[step.node.index()], step.phase);
            step.phase == Phase::Inside && before != Phase::Inside
        });
        let traced: Vec<_> = traced.map(|step| (step.at.unwrap(), step.node)).collect();
        let log = History::record(algorithm, &setting, seed).1.log;
        let entry = |&(at, event)| {
            if let Event::Enter { node, .. } = event { Some((at, node)) } else { None }
        };
        assert_eq!(
            Vec::from_iter(log.iter().filter_map(entry)),
            traced,
            "seed {seed}: {setting:?}"
        );
        entries_in_all += traced.len();
    }
    assert!(entries_in_all > 5_000, "{entries_in_all}");
}

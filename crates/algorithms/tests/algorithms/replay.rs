//! Holds the simulator and scenarios to one model of faults: hundreds of simulated runs, each
//! written as a scenario and replayed, must pass through the same states to the same verdict.

use std::collections::BTreeSet;

use mutexlab_check::Scenario;
use mutexlab_core::TimerChange;
use mutexlab_harness::setting::{FaultKind, Setting};
use mutexlab_harness::trace::{Cause, Step, Trace, TracedTimer};
use mutexlab_harness::{Network, Time, Verdict};

use crate::common::Algorithm;
use crate::common::generator::{Generator, MOST_FAULTS};
use crate::support::{RETRY_FOR_EVER, catalogue};

fn setting(algorithm: &Algorithm, seed: u64) -> Setting {
    let mut generator = Generator::new(seed);
    let mut setting = Setting {
        entries: 16,
        network: generator.pick(&[Network::Fifo, Network::Unordered]),
        detector: generator
            .pick(&["perfect", "perfect", "timeout:8ms", "timeout:30ms"])
            .parse()
            .unwrap(),
        resources: Setting::default().resources,
        give_up_after: generator.pick(&[None, None, Some(Time::from_millis(8))]),
        ..generator.setting(algorithm.about())
    };
    generator.faults(&mut setting, MOST_FAULTS, |generator, node, from, until| {
        generator.any_fault(node, &from, &until)
    });
    setting
}

/// The steps without what depends on a clock. A simulation shows a loss when the message would have
/// arrived, and a scenario as soon as it is certain, so those are left out. It also makes all the
/// choices of a partition at once.
fn untimed(trace: &Trace) -> Vec<Step> {
    let steps = trace.steps.iter().filter(|step| !matches!(step.cause, Cause::Lose(_)));
    let untimed = |step: &Step| {
        // Only a scenario lists a timer that runs out as cancelled.
        let has_run_out = |it: &&TracedTimer| matches!(it.change, TimerChange::Cancel(timer) if step.cause == Cause::Timer(timer));
        let timers = step.timers.iter().filter(|it| !has_run_out(it));
        let timers = timers.map(|&it| TracedTimer { length: None, ..it }).collect();
        Step { at: None, is_early: false, choices: 0, timers, ..step.clone() }
    };
    steps.map(untimed).collect()
}

fn lost(trace: &Trace) -> BTreeSet<usize> {
    let lost = |step: &Step| if let Cause::Lose(index) = step.cause { Some(index) } else { None };
    trace.steps.iter().filter_map(lost).collect()
}

#[test]
fn a_simulated_run_with_faults_replays_as_a_scenario_to_the_same_states_and_verdict() {
    let (mut verdicts, mut verbs, mut replayed) = (BTreeSet::new(), BTreeSet::new(), 0);
    for algorithm in catalogue() {
        let runs = match algorithm.about() {
            about if RETRY_FOR_EVER.contains(&about.name) => 12,
            about if about.tolerates.is_empty() => 8,
            _ => 30,
        };
        for _ in 0..runs {
            // Each algorithm gets other settings and faults.
            let seed = replayed;
            let setting = setting(&algorithm, seed);
            let context = format!("{}, seed {seed}, {setting:?}", algorithm.spec());
            let simulated = algorithm.trace(&setting, seed).expect(&context);
            let subject = algorithm.subject();
            let text = Scenario::transcribe(&subject, &setting, &simulated).expect(&context);
            let replay = text.parse::<Scenario>().unwrap().replay(&subject).expect(&context);

            // Cuts may follow, in place of a loss that has no end.
            assert!(untimed(&replay).starts_with(&untimed(&simulated)), "{context}\n{text}");
            assert_eq!(simulated.messages, replay.messages, "{context}");
            assert!(lost(&simulated).is_subset(&lost(&replay)), "{context}");
            // Only chance may lose what the model would carry.
            let has_loss = setting.faults.iter().any(|it| matches!(it.kind, FaultKind::Loss(_)));
            assert!(has_loss || !text.contains("\nlose "), "{context}");
            let verdict = simulated.verdict();
            assert_eq!(verdict, replay.verdict(), "{context}\n{:?}", simulated.finding);

            verdicts.insert(verdict);
            verbs.extend(text.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())));
            replayed += 1;
        }
    }
    assert!(replayed > 300);
    assert!(verdicts.is_superset(&[Verdict::Ok, Verdict::Stuck, Verdict::Unsafe].into()));
    for verb in
        "crash restart join leave pause resume cut heal lose notify suspect trust timer withdraw faults".split(' ')
    {
        assert!(verbs.contains(verb), "no run had a `{verb}`");
    }
}

//! Holds the monitor to the oracle, over settings and faults drawn from a seed.

use std::collections::{BTreeMap, BTreeSet};

use mutexlab_core::NodeId;
use mutexlab_harness::rows::{Engine, Measurement, Metric, Metrics, WAIT_QUANTILES};
use mutexlab_harness::setting::{Load, Setting};
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{Event, Time, Verdict};

use super::history::History;
use super::{Expected, Figures, exactly, figures, messages, outages, ratio};
use crate::common::generator::{Generator, MOST_FAULTS};
use crate::common::{Algorithm, find, with_faults};
use crate::support::catalogue;

/// What a series of runs has shown.
#[derive(Default)]
struct Comparison {
    run: String,
    /// For each figure that differed, the runs in which it did.
    differences: BTreeMap<String, Vec<String>>,
    /// How many runs met each case.
    cases: BTreeMap<&'static str, usize>,
}

impl Comparison {
    fn value(&mut self, name: &str, measured: Option<f64>, expected: Expected) {
        if !expected.admits(measured) {
            let context = format!("{measured:?}, not {:?}, in {}", expected.value, self.run);
            self.differences.entry(name.to_owned()).or_default().push(context);
        }
    }

    fn figures(&mut self, of: &str, measured: &Metrics, expected: Figures) {
        for (metric, expected) in expected {
            self.value(&format!("{metric:?} of {of}"), measured[metric], expected);
        }
    }

    fn list(&mut self, name: &str, measured: &[f64], expected: Vec<Expected>) {
        self.value(
            &format!("length of {name}"),
            Some(measured.len() as f64),
            exactly(expected.len()),
        );
        for (&measured, expected) in measured.iter().zip(expected) {
            self.value(name, Some(measured), expected);
        }
    }

    fn check(&mut self, algorithm: &Algorithm, setting: &Setting, seed: u64) {
        self.run = format!("{}, seed {seed}, {setting:?}", algorithm.spec());
        let (measured, run) = History::record(algorithm, setting, seed);
        self.figures("the run", &measured.metrics, figures::of_run(&run));
        let waits = figures::waits(&run, |_| true);
        let quantiles = WAIT_QUANTILES.iter().filter(|_| !waits.is_empty());
        let quantiles = quantiles.map(|&share| figures::percentile(&waits, share)).collect();
        self.list("the quantiles", &measured.wait_quantiles_ms, quantiles);
        self.parts(&run, &measured);
        let is_unsafe = Some(f64::from(measured.verdict() == Verdict::Unsafe));
        self.value("the verdict unsafe", is_unsafe, exactly(outages::overlaps(&run).min(1)));
        if !setting.faults.is_empty() {
            self.faults(&run, &History::record(algorithm, &setting.control(), seed).1, &measured);
        }
        // A trace has one lock, and lists a multicast as a message for each receiver.
        if setting.resources.count() == 1 && !setting.multicast {
            self.messages(&run, &algorithm.trace(setting, seed).unwrap(), &measured);
        }
        self.note_cases(&run, &measured);
    }

    fn parts(&mut self, run: &History, measured: &Measurement) {
        let Setting { nodes, geography, resources, .. } = &run.setting;
        for node in 0..*nodes {
            let expected = figures::of_part(run, |it| it.node == node);
            self.figures("a node", &measured.by_node[node].metrics, expected);
        }
        if let Some(places) = geography {
            for (region, name) in places.names().iter().enumerate() {
                let part = measured.by_region.iter().find(|part| part.name == *name).unwrap();
                let region_of = |node: usize| places.region_of(NodeId::new(node as _), *nodes);
                let expected = figures::of_part(run, |it| region_of(it.node) == region);
                self.figures("a region", &part.metrics, expected);
            }
        }
        for lock in figures::locks(run).filter(|_| resources.count() > 1) {
            let mut expected = figures::of_part(run, |it| it.lock == lock);
            expected.push((Metric::Utilization, figures::utilization(run, lock).into()));
            self.figures("a lock", &measured.by_resource[lock].metrics, expected);
        }
    }

    fn faults(&mut self, run: &History, control: &History, measured: &Measurement) {
        self.figures("the run", &measured.metrics, outages::counts(run));
        let is_broken_off = match measured.verdict() {
            Verdict::Misuse => true,
            Verdict::Limit => !run.nodes_left().is_empty(),
            // An overlap outranks both, and the log shows neither. Such a run leaves work undone.
            Verdict::Unsafe => {
                let is_drained = !run.requests.iter().any(|it| it.is_pending_after(run.last()));
                measured.metrics[Metric::NodesLeft].is_none() && !is_drained
            }
            _ => false,
        };
        let mut service = outages::service(run, control);
        if is_broken_off {
            service.iter_mut().for_each(|(_, expected)| *expected = None.into());
        }
        self.figures("the run", &measured.metrics, service);

        let timeline = measured.timeline.as_ref().unwrap();
        // The load of a run that is stuck before its last request stays on.
        let load_off = match is_broken_off {
            true => run.load_off().unwrap_or(Time::NEVER).min(run.length()),
            false => run.load_off().unwrap_or(Time::NEVER),
        };
        let rates = figures::timeline(run, Time::from_millis_f64(timeline.slice_ms), load_off);
        let rates = rates.into_iter().map(|rate| Some(rate).into()).collect();
        self.list("the timeline", &timeline.throughput_per_s, rates);
        let times = run.fault_times().iter().map(|at| Some(at.millis()).into()).collect();
        self.list("the times of faults", &timeline.faults_at_ms, times);
    }

    fn messages(&mut self, run: &History, trace: &Trace, measured: &Measurement) {
        self.figures("the run", &measured.metrics, messages::of_run(run, trace));
        let (all, (counted, entries)) =
            (messages::sent(&trace.steps, trace), messages::counted(run, trace));
        for kind in all.iter().map(|message| message.kind).collect::<BTreeSet<_>>() {
            let total = measured.messages_by_kind.iter().find(|it| it.0 == kind);
            let expected = exactly(all.iter().filter(|it| it.kind == kind).count());
            self.value("messages of a kind", total.map(|it| it.1 as f64), expected);
            let share = measured.messages_per_entry_by_kind.iter().find(|it| it.0 == kind);
            let expected =
                ratio(counted.iter().filter(|it| it.kind == kind).count() as f64, entries);
            self.value("messages of a kind per entry", share.map(|it| it.1), expected.into());
        }
        for (process, part) in measured.by_node.iter().enumerate() {
            let sent = all.iter().filter(|it| it.from.index() == process).count();
            self.figures("a node", &part.metrics, vec![(Metric::Messages, exactly(sent))]);
        }
        let Some(places) = &run.setting.geography else { return };
        for (region, part) in measured.by_region.iter().enumerate() {
            let sent = all.iter().filter(|it| places.region_of(it.from, trace.nodes) == region);
            self.figures(
                "a region",
                &part.metrics,
                vec![(Metric::Messages, exactly(sent.count()))],
            );
        }
        let starts_late = messages::window(run).is_some();
        self.note("messages counted in the window", starts_late);
        self.note("messages counted over the whole run", !starts_late);
    }

    fn note(&mut self, case: &'static str, is_met: bool) {
        *self.cases.entry(case).or_default() += usize::from(is_met);
    }

    fn note_cases(&mut self, run: &History, measured: &Measurement) {
        let is_positive = |metric| measured.metrics[metric].is_some_and(|value| value > 0.0);
        self.note("a queued arrival", run.requests.iter().any(|it| it.arose < run.time(it.issued)));
        self.note("an overtake", is_positive(Metric::MaxOvertakes));
        self.note("light load", run.setting.load == Load::Light);
        self.note("a duration", run.setting.duration.is_some());
        self.note("several locks", !measured.by_resource.is_empty());
        self.note("a disruption", !run.find(|event| event == Event::Disruption).is_empty());
        if run.setting.faults.is_empty() {
            return;
        }
        let (recovery, is_stuck) =
            (measured.metrics[Metric::Recovery], !run.left_waiting().is_empty());
        let is_cut_short =
            run.first_disturbance.is_some() && run.first_disturbance == run.end_of_warm_up;
        self.note("a disturbance in warm-up", is_cut_short);
        self.note("a disturbance after warm-up", run.first_disturbance > run.end_of_warm_up);
        let is_bound = measured.metrics[Metric::RecoveryIsBound];
        self.note("a recovery", is_bound == Some(0.0));
        self.note("nothing to recover from", is_bound == Some(1.0));
        self.note("no recovery", recovery.is_none());
        self.note("a node shut out of a lock that serves", is_stuck && recovery.is_some());
        let is_reduced = measured.metrics[Metric::Availability].is_some_and(|share| share < 1.0);
        self.note("an outage that ends", is_reduced && !is_stuck);
        self.note("no node left", run.nodes_left().is_empty());
        self.note("an overlap", is_positive(Metric::Overlaps));
        self.note("a stale write", is_positive(Metric::StaleWrites));
        self.note("a lost message", is_positive(Metric::MessagesLost));
        self.note(
            "lost arrivals",
            !run.find(|it| matches!(it, Event::ArrivalsLost(1..))).is_empty(),
        );
        let voided = || run.requests.iter().filter(|it| it.voided.is_some());
        self.note("a holder's crash", voided().any(|it| it.entered.is_some()));
        self.note("a waiter's crash", voided().any(|it| it.entered.is_none()));
    }

    fn finish(self) {
        let mut report = String::new();
        for (name, contexts) in &self.differences {
            report +=
                &format!("{name} differs {} times; first {}\n\n", contexts.len(), contexts[0]);
        }
        assert!(report.is_empty(), "{report}");
        assert!(self.cases.values().all(|&runs| runs >= 3), "too few cases: {:#?}", self.cases);
    }
}

fn recovering() -> Vec<Algorithm> {
    ["central-failover", "central-lease", "ricart-agrawala-group"].map(find).into()
}

#[test]
fn without_faults_the_monitor_agrees_with_the_oracle() {
    let (mut comparison, algorithms) = (Comparison::default(), catalogue());
    for seed in 0..300 {
        let algorithm = &algorithms[seed as usize % algorithms.len()];
        comparison.check(algorithm, &Generator::new(seed).varied_setting(algorithm.about()), seed);
    }
    // Heartbeats that come late make suspicions without any fault.
    for (seed, algorithm) in (0..6).zip(recovering().iter().cycle()) {
        let (latency, detector) = ("exp:2ms".parse().unwrap(), "timeout:4ms".parse().unwrap());
        comparison.check(algorithm, &Setting { latency, detector, ..with_faults("") }, seed);
    }
    comparison.finish();
}

#[test]
fn on_threads_the_monitor_agrees_with_the_oracle() {
    let mut comparison = Comparison::default();
    for faults in ["", "restart:holder@5ms..20ms", "pause:1@10ms..30ms"] {
        let (cs, duration) = ("1ms".parse().unwrap(), "60ms".parse().ok());
        let setting = Setting { engine: Engine::Threads, cs, duration, ..with_faults(faults) };
        let (measured, run) = History::record(&find("ricart-agrawala-group"), &setting, 1);
        comparison.run = format!("{setting:?}");
        // No control can be repeated on threads, so the figures that rest on one are left out.
        comparison.figures("the run", &measured.metrics, figures::of_run(&run));
        if !faults.is_empty() {
            comparison.figures("the run", &measured.metrics, outages::counts(&run));
        }
    }
    comparison.finish();
}

#[test]
fn under_faults_the_monitor_agrees_with_the_oracle() {
    // Most plain algorithms are simply stuck after a fault, so the others come up more often.
    // A short lease makes overlaps and stale writes.
    let algorithms =
        [catalogue(), recovering(), recovering(), vec![find("central-lease:lease=4ms"); 3]]
            .concat();
    let mut comparison = Comparison::default();
    for seed in 0..800 {
        let algorithm = &algorithms[seed as usize % algorithms.len()];
        let mut generator = Generator::new(seed);
        let mut setting = generator.varied_setting(algorithm.about());
        generator.faults(&mut setting, MOST_FAULTS, |generator, node, from, until| {
            generator.any_fault(node, &from, &until)
        });
        generator.vary_faults(&mut setting);
        comparison.check(algorithm, &setting, seed);
    }
    comparison.finish();
}

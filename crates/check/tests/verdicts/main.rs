//! What a check says when it cannot pass: of untested claims, and of runs that never end.

mod floods;
mod gaps;
mod locks;
mod servers;

use mutexlab_check::{AnyAlgorithm, Budget, Plan, Report, Scenario};
use mutexlab_core::MutexAlgorithm;
use mutexlab_harness::options::AlgorithmSpec;

fn subject<A: MutexAlgorithm>(options: A::Options) -> AnyAlgorithm {
    let spec = AlgorithmSpec { name: A::ABOUT.name.to_owned(), options: Vec::new() };
    AnyAlgorithm::new::<A>(spec, options)
}

/// Every stage, with less of each.
fn light() -> Plan {
    let budget = Budget { states: 5_000, bytes: 8 << 20, ..Budget::default() };
    Plan { budget, steps: 2_000, ..Plan::default() }
}

/// Checks, and makes sure that any counterexample replays to the same finding.
fn check(subject: &AnyAlgorithm, plan: &Plan) -> Report {
    let report = mutexlab_check::check(subject, plan, &|_| ()).unwrap();
    if let Some(text) = &report.scenario {
        let trace = text.parse::<Scenario>().unwrap().replay(subject).unwrap();
        assert_eq!(trace.finding, report.finding, "{text}");
    }
    report
}

fn story(report: &Report) -> &str {
    &report.finding.as_ref().unwrap().story
}

//! What these tests share with those of the algorithms, which include this module by its path.

mod algorithm;
pub mod generator;

use std::str::FromStr;

use mutexlab_harness::BadInput;
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::rows::{Engine, Measurement, Metric};
use mutexlab_harness::setting::Setting;

pub use self::algorithm::Algorithm;

/// The built-in algorithm that `spec` names, such as `central:server=2`.
pub fn find(spec: &str) -> Algorithm {
    let name = parse::<AlgorithmSpec>(spec).name;
    let entry = mutexlab_catalog::builtin().into_iter().find(|it| it.about.name == name);
    Algorithm::new(entry.expect(spec)).with_spec(spec)
}

/// A value as it is written on the command line.
pub fn parse<T: FromStr<Err = BadInput>>(text: &str) -> T {
    text.parse().unwrap()
}

/// A hundred entries by five saturated nodes, with faults that are separated by spaces. They start
/// together, so that the run can be worked out by hand.
pub fn with_faults(faults: &str) -> Setting {
    let faults = faults.split_whitespace().map(parse).collect();
    Setting { nodes: 5, entries: 100, faults, in_lockstep: true, ..Setting::default() }
}

/// A run that takes a few hundredths of a second on threads.
pub fn short(engine: Engine) -> Setting {
    let (cs, latency) = (parse("300us"), parse("100us"));
    Setting { engine, nodes: 4, entries: 60, cs, latency, ..Setting::default() }
}

#[track_caller]
pub fn figure(run: &Measurement, metric: Metric) -> f64 {
    run.metrics[metric].unwrap_or_else(|| panic!("no {}: {run:?}", metric.column()))
}

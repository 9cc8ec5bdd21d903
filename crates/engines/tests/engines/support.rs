//! The algorithms that these tests run, and ways to run them.

use mutexlab_harness::rows::{Engine, Measurement};
use mutexlab_harness::setting::Setting;

use crate::common::{Algorithm, find};

pub const BOTH_ENGINES: [Engine; 2] = [Engine::Sim, Engine::Threads];

/// Between them they have a fixed and an elected server, broadcasts, tokens, timers, fencing and a
/// failure detector.
pub fn catalogue() -> Vec<Algorithm> {
    let plain = ["central", "token-ring", "ricart-agrawala", "suzuki-kasami", "naimi-trehel"];
    let recovering = ["central-failover", "central-lease", "ricart-agrawala-group"];
    plain.into_iter().chain(recovering).map(find).collect()
}

pub fn run(algorithm: &str, setting: &Setting) -> Measurement {
    find(algorithm).run(setting, 1).unwrap()
}

#[track_caller]
pub fn assert_near(measured: f64, expected: f64, tolerance: f64) {
    assert!(
        (measured / expected - 1.0).abs() <= tolerance,
        "measured {measured}, expected {expected}"
    );
}

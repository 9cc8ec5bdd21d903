//! An algorithm on the engines, with its type erased so that a test can loop over several.

use mutexlab_core::{About, MutexAlgorithm};
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, Log};

use super::parse;

type Runner = fn(&AlgorithmSpec, &Setting, u64, Option<&mut Log>) -> Result<Measurement, BadInput>;

#[derive(Clone)]
pub struct Algorithm {
    spec: AlgorithmSpec,
    about: About,
    run: Runner,
    trace: fn(&AlgorithmSpec, &Setting, u64) -> Result<Trace, BadInput>,
}

impl Algorithm {
    /// `A` with its default options. The engines are compiled anew for each `A`.
    pub fn of<A: MutexAlgorithm>() -> Self {
        Self {
            spec: parse(A::ABOUT.name),
            about: A::ABOUT,
            run: |spec, setting, seed, log| {
                mutexlab_engines::run::<A>(&spec.options_for::<A>()?, setting, seed, log)
            },
            trace: |spec, setting, seed| {
                mutexlab_engines::trace::<A>(&spec.options_for::<A>()?, setting, seed)
            },
        }
    }

    /// The same algorithm with the options in `spec`.
    pub fn with_spec(self, spec: &str) -> Self {
        Self { spec: parse(spec), ..self }
    }

    pub fn spec(&self) -> &AlgorithmSpec {
        &self.spec
    }

    pub fn about(&self) -> &About {
        &self.about
    }

    pub fn run(&self, setting: &Setting, seed: u64) -> Result<Measurement, BadInput> {
        (self.run)(&self.spec, setting, seed, None)
    }

    pub fn run_logged(
        &self,
        setting: &Setting,
        seed: u64,
        log: &mut Log,
    ) -> Result<Measurement, BadInput> {
        (self.run)(&self.spec, setting, seed, Some(log))
    }

    pub fn trace(&self, setting: &Setting, seed: u64) -> Result<Trace, BadInput> {
        (self.trace)(&self.spec, setting, seed)
    }
}

//! An algorithm with the options of a spec.

use mutexlab_catalog::{Configured, Entry};
use mutexlab_core::About;
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_harness::rows::Measurement;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, Log};

use super::parse;

#[derive(Clone)]
pub struct Algorithm {
    spec: AlgorithmSpec,
    entry: Entry,
}

impl Algorithm {
    /// With its default options.
    pub fn new(entry: Entry) -> Self {
        Self { spec: parse(entry.about.name), entry }
    }

    /// The same algorithm with the options in `spec`.
    pub fn with_spec(self, spec: &str) -> Self {
        Self { spec: parse(spec), ..self }
    }

    pub fn spec(&self) -> &AlgorithmSpec {
        &self.spec
    }

    pub fn about(&self) -> &About {
        &self.entry.about
    }

    pub fn configured(&self) -> Result<Configured, BadInput> {
        (self.entry.configure)(&self.spec)
    }

    pub fn run(&self, setting: &Setting, seed: u64) -> Result<Measurement, BadInput> {
        self.configured()?.runnable.run(setting, seed, None)
    }

    pub fn run_logged(
        &self,
        setting: &Setting,
        seed: u64,
        log: &mut Log,
    ) -> Result<Measurement, BadInput> {
        self.configured()?.runnable.run(setting, seed, Some(log))
    }

    pub fn trace(&self, setting: &Setting, seed: u64) -> Result<Trace, BadInput> {
        self.configured()?.runnable.trace(setting, seed)
    }
}

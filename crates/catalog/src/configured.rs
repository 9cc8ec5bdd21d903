//! An algorithm with its options.

use std::sync::Arc;

use mutexlab_check::AnyAlgorithm;
use mutexlab_core::MutexAlgorithm;
use mutexlab_harness::options::AlgorithmSpec;
use mutexlab_net::{Config, Error, Lock};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Becomes one process of a cluster over TCP.
pub type Join = dyn Fn(Config) -> Result<Lock, Error> + Send + Sync;

/// An algorithm with its options.
#[derive(Clone)]
pub struct Configured {
    /// The value of every option, as opposed to the text of those that were given.
    pub values: Option<Value>,
    /// As the engines take it.
    pub runnable: mutexlab_engines::Algorithm,
    /// As the checker and scenarios take it.
    pub subject: AnyAlgorithm,
    /// As a process takes it, if its messages can be read back.
    pub join: Option<Arc<Join>>,
}

impl Configured {
    /// An algorithm that is written in another language.
    pub fn program(spec: &AlgorithmSpec, options: mutexlab_programs::Options) -> Self {
        Self::new::<mutexlab_programs::Node>(spec, options)
    }

    pub(crate) fn new<A: MutexAlgorithm>(spec: &AlgorithmSpec, options: A::Options) -> Self {
        Self {
            values: serde_json::to_value(&options).ok(),
            runnable: mutexlab_engines::Algorithm::new::<A>(options.clone()),
            subject: AnyAlgorithm::new::<A>(spec.clone(), options),
            join: None,
        }
    }

    pub(crate) fn with_tcp<A: MutexAlgorithm<Message: DeserializeOwned>>(
        spec: &AlgorithmSpec,
        options: A::Options,
    ) -> Self {
        let plain = Self::new::<A>(spec, options.clone());
        Self { join: Some(Arc::new(move |config| Lock::join::<A>(&options, config))), ..plain }
    }
}

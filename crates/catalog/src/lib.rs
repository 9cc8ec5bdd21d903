//! Algorithms with their types erased, so that one list can hold them all.
//!
//! Generic code is compiled in the crate that names the type. For the built-in algorithms and for
//! programs that is this crate, so a change to the command line does not compile them again.

mod configured;

use mutexlab_algorithms::{Group, Visitor};
use mutexlab_core::{About, MutexAlgorithm};
use mutexlab_harness::BadInput;
use mutexlab_harness::options::{AlgorithmSpec, default_fields};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use crate::configured::{Configured, Join};

/// An algorithm whose options are still open.
#[derive(Clone)]
pub struct Entry {
    /// What it says about itself with its default options.
    pub about: About,
    /// `None` for an algorithm that is not built in.
    pub group: Option<Group>,
    /// Each of its options by name, with its default value.
    pub default_options: fn() -> Map<String, Value>,
    /// Gives it the options of a spec.
    pub configure: fn(&AlgorithmSpec) -> Result<Configured, BadInput>,
}

impl Entry {
    /// The entry of `A`.
    pub fn of<A: MutexAlgorithm>() -> Self {
        Self {
            about: A::ABOUT,
            group: None,
            default_options: default_fields::<A>,
            configure: |spec| Ok(Configured::new::<A>(spec, spec.options_for::<A>()?)),
        }
    }

    /// The same, for an algorithm that is also to run over TCP.
    pub fn with_tcp<A: MutexAlgorithm<Message: DeserializeOwned>>() -> Self {
        Self {
            about: A::ABOUT,
            group: None,
            default_options: default_fields::<A>,
            configure: |spec| Ok(Configured::with_tcp::<A>(spec, spec.options_for::<A>()?)),
        }
    }
}

/// The algorithms that ship with mutexlab.
pub fn builtin() -> Vec<Entry> {
    struct Collect(Vec<Entry>);

    impl Visitor for Collect {
        fn visit<A: MutexAlgorithm<Message: DeserializeOwned>>(&mut self, group: Group) {
            self.0.push(Entry { group: Some(group), ..Entry::with_tcp::<A>() });
        }
    }

    let mut all = Collect(Vec::new());
    mutexlab_algorithms::visit_all(&mut all);
    all.0
}

//! The programs that take part in a run.

use std::path::Path;
use std::process::Command;

use mutexlab_core::{About, Expected, Regime};
use mutexlab_harness::setting::Setting;
use mutexlab_harness::{BadInput, Error};

use crate::algorithm::Algorithm;

/// Makes the command that starts one process.
pub type Starter<'a> = &'a dyn Fn() -> Result<Command, Error>;

/// What is started for a run.
#[derive(Clone, Copy)]
pub struct Programs<'a> {
    /// What the lock says about itself.
    pub about: &'a About,
    /// Starts a node.
    pub node: Starter<'a>,
    /// What the nodes are.
    pub kind: Kind<'a>,
    /// Where what they print is kept, as the start of a path. Otherwise it goes with the run.
    pub keep_output: Option<&'a Path>,
}

/// What the nodes of a run are.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// Processes that call [`serve_node`](super::serve_node). The algorithm's servers are started in the same way.
    Algorithm(Outline),
    /// A user's programs, with the server that is started for them, if any.
    Lock(Option<Starter<'a>>),
}

/// What the engine must know of an algorithm that it never steps itself.
#[derive(Clone, Copy)]
pub struct Outline {
    pub(super) processes: usize,
    pub(super) uses_detector: bool,
    /// With no latency, only those closed forms apply that hold at any load.
    pub(super) expected: Expected,
}

impl Outline {
    /// The outline of `algorithm` in `setting`.
    pub fn of(algorithm: &Algorithm, setting: &Setting) -> Result<Self, BadInput> {
        setting.validate(&algorithm.about)?;
        let cluster = algorithm.cluster(setting)?;
        Ok(Self {
            processes: cluster.len(),
            uses_detector: cluster.uses_detector(),
            expected: (algorithm.expected)(setting.nodes, Regime::General),
        })
    }
}

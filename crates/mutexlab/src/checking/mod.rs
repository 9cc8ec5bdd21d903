//! Checks an algorithm from code: what `mutexlab check` does, and one line for a test.

mod simulation;
mod text;

use mutexlab_check::Watcher;
pub use mutexlab_check::{
    Budget, Coverage, Faults, Limit, Method, Plan, Refusal, Report, Scenario, Victims,
};
use mutexlab_core::MutexAlgorithm;
use mutexlab_harness::{BadInput, Verdict};
pub(crate) use text::{overview, story};

use crate::{Algorithm, Lab};

/// Runs all of `mutexlab check` on `A` with its default options.
///
/// ```no_run
/// # use mutexlab::algorithms::RicartAgrawala as MyLock;
/// mutexlab::assert_correct::<MyLock>();
/// ```
///
/// # Panics
///
/// If the verdict is not `ok`, with the report and its counterexample as the message.
#[track_caller]
pub fn assert_correct<A: MutexAlgorithm>() {
    let algorithm = Lab::default().with::<A>().algorithm(A::ABOUT.name);
    match algorithm.and_then(|algorithm| algorithm.check(&Plan::default())) {
        Ok(report) => assert!(report.verdict == Verdict::Ok, "{}", story(&report)),
        Err(error) => panic!("{error}"),
    }
}

impl Algorithm {
    /// Searches exhaustively, plays random schedules and simulates at saturation, up to the first
    /// violation. A plan that names requests is that one search, and one that names faults leaves
    /// out the simulations.
    pub fn check(&self, plan: &Plan) -> Result<Report, BadInput> {
        self.check_watched(plan, &|_| ())
    }

    pub(crate) fn check_watched(&self, plan: &Plan, watcher: Watcher) -> Result<Report, BadInput> {
        let mut report = mutexlab_check::check(&self.subject(), plan, watcher)?;
        if plan.requests.is_none() && !plan.faults.any() && !report.is_final() {
            simulation::look_for_starvation(self, plan, watcher, &mut report)?;
        }
        Ok(report)
    }
}

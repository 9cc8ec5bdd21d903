//! Exhaustive and random search over the interleavings of a mutexlab algorithm, and the scenario
//! language in which its counterexamples are written.
//!
//! [`check`] runs a whole [`Plan`], out of exhaustive [searches](search()) and [`sample`]s of
//! random schedules. All of them run the algorithm's own code, given as an [`AnyAlgorithm`].
//!
//! ```
//! # use mutexlab_algorithms::RicartAgrawala;
//! # use mutexlab_check::{Plan, AnyAlgorithm, check};
//! # use mutexlab_harness::Verdict;
//! let plan = Plan { requests: Some(vec![2, 2, 2]), ..Plan::default() };
//! let report = check(&AnyAlgorithm::of::<RicartAgrawala>(), &plan, &|_| ())?;
//! assert_eq!((report.verdict, report.states), (Verdict::Ok, 37_229));
//! # Ok::<(), mutexlab_harness::BadInput>(())
//! ```

mod flood;
mod model;
mod plan;
mod random;
mod report;
mod scenario;
mod scope;
mod search;
mod subject;

pub use plan::{Plan, Watcher, check};
pub use random::{FaultMix, Sampled, Sampling, sample};
pub use report::{Coverage, Method, Refusal, Report};
pub use scenario::{Counterexample, Scenario};
pub use scope::{Budget, Faults, Limit, MAX_FAULTS, MAX_REQUESTS, Scope, Victims};
pub use search::{Searched, search};
pub use subject::{AnyAlgorithm, MAX_PROCESSES};

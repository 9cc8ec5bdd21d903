//! Result files, statistics, charts and pages of mutexlab.
//!
//! A [`Plan`] says which runs an experiment has. A [`Folder`] saves them as they finish and turns
//! them into [`Results`], from which every table, chart and page is made.

mod baseline;
mod chart;
mod contest;
mod course;
mod factor;
mod files;
mod findings;
mod folder;
mod manifest;
mod page;
mod picture;
mod plan;
mod reliance;
mod results;
mod statistics;
mod summary;
mod table;

pub use folder::Folder;
pub use plan::{Plan, PlannedSetting, RunRecord, Shard};
pub use results::{Failure, Results};
pub use statistics::Estimate;
pub use summary::Summary;

//! Turns runs into summaries as they finish.

use std::collections::BTreeMap;

use mutexlab_harness::rows::Measurement;

use crate::plan::{Plan, RunRecord};
use crate::summary::Summary;

/// Gathers runs, and sums a setting up as soon as it is complete, so that a long sweep does not
/// keep every node of every run in memory.
#[derive(Debug, Default)]
pub(crate) struct RunCollector {
    open: BTreeMap<usize, BTreeMap<usize, Measurement>>,
    complete: BTreeMap<usize, Summary>,
}

impl RunCollector {
    pub fn has(&self, setting: usize, run: usize) -> bool {
        self.complete.contains_key(&setting)
            || self.open.get(&setting).is_some_and(|runs| runs.contains_key(&run))
    }

    pub fn add(&mut self, plan: &Plan, RunRecord { setting, run, measurement }: RunRecord) {
        let planned = &plan.settings[setting];
        let mut runs = self.open.remove(&setting).unwrap_or_default();
        runs.insert(run, measurement);
        if runs.len() == planned.seeds.len() {
            let runs: Vec<Measurement> = runs.into_values().collect();
            self.complete.insert(setting, Summary::new(setting, planned, &runs));
        } else {
            self.open.insert(setting, runs);
        }
    }

    /// The settings that have all their runs, in the order of the experiment.
    pub fn into_summaries(self) -> Vec<Summary> {
        self.complete.into_values().collect()
    }
}

//! Carries out an experiment's runs.

use std::sync::Mutex;

use mutexlab_harness::Error;
use mutexlab_harness::rows::{Engine, Measurement};
use mutexlab_results::{Results, RunRecord, Summary};
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::resolve::Experiment;
use crate::jobs;

/// One run of an experiment.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Run {
    /// The place of its case in the experiment.
    pub case: usize,
    /// Its place among the runs of that case.
    pub place: usize,
    pub seed: u64,
}

impl Experiment {
    /// Makes every run, and gives a summary for each algorithm in each setting, in the order of
    /// `summary.csv`. It prints nothing and writes no file. Simulations use every core.
    pub fn run(&self) -> Result<Vec<Summary>, Error> {
        Ok(self.results(jobs::cores(), |run| self.measure(run))?.into_summaries())
    }

    /// The runs of this shard.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Run> {
        self.plan.own_settings().flat_map(|(case, planned)| {
            planned.seeds.iter().enumerate().map(move |(place, &seed)| Run { case, place, seed })
        })
    }

    pub(crate) fn measure(&self, run: Run) -> Result<Measurement, Error> {
        let case = &self.cases[run.case];
        case.algorithm.measure(&case.setting, run.seed, None)
    }

    /// Has `measure` make every run, and keeps the results in memory.
    pub(crate) fn results(
        &self,
        jobs: usize,
        measure: impl Fn(Run) -> Result<Measurement, Error> + Sync,
    ) -> Result<Results, Error> {
        let mut records = Vec::new();
        self.execute(self.runs().collect(), jobs, measure, |record| {
            records.push(record);
            Ok(())
        })?;
        Ok(Results::from_runs(&self.plan, records))
    }

    /// Has `measure` make each of `runs`, and hands each to `save` as it finishes.
    pub(crate) fn execute(
        &self,
        runs: Vec<Run>,
        jobs: usize,
        measure: impl Fn(Run) -> Result<Measurement, Error> + Sync,
        save: impl FnMut(RunRecord) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let (simulated, in_real_time): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| self.cases[run.case].setting.engine == Engine::Sim);
        let save = Mutex::new(save);
        let run_and_save = |run: Run| {
            let record =
                RunRecord { setting: run.case, run: run.place, measurement: measure(run)? };
            save.lock().expect("saving does not panic")(record)
        };

        jobs::pool(jobs.min(simulated.len()).max(1))?
            .install(|| simulated.into_iter().par_bridge().try_for_each(run_and_save))?;
        // Anything that ran beside these would show in their times.
        in_real_time.into_iter().try_for_each(run_and_save)
    }
}

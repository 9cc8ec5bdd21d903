//! Carries out an experiment's runs.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use mutexlab_harness::Error;
use mutexlab_harness::rows::Engine;
use mutexlab_results::RunRecord;
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::commands::logs::Logs;
use crate::commands::{jobs, output};
use crate::experiment::Experiment;

pub struct Runner<'a> {
    experiment: &'a Experiment,
    jobs: usize,
    logs: Option<&'a Logs>,
}

impl<'a> Runner<'a> {
    pub fn new(
        experiment: &'a Experiment,
        jobs: Option<NonZeroUsize>,
        logs: Option<&'a Logs>,
    ) -> Self {
        Self { experiment, jobs: jobs::count(jobs), logs }
    }

    /// This shard's runs, each as its case and its place among that case's seeds.
    pub fn runs(&self) -> impl Iterator<Item = (usize, usize)> + use<'a> {
        let settings = self.experiment.plan.own_settings();
        settings.flat_map(|(case, planned)| (0..planned.seeds.len()).map(move |run| (case, run)))
    }

    /// Makes every run that is not `done`, and hands each to `save` as it finishes.
    pub fn run(
        &self,
        done: impl Fn(usize, usize) -> bool,
        save: impl FnMut(RunRecord) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let (simulated, on_threads): (Vec<_>, Vec<_>) =
            (self.runs().filter(|&(case, run)| !done(case, run)))
                .partition(|&(case, _)| self.experiment.cases[case].setting.engine == Engine::Sim);
        let progress = output::progress_bar(simulated.len() + on_threads.len());
        let save = Mutex::new(save);
        let run_and_save = |(case, run): (usize, usize)| {
            let row = &self.experiment.plan.settings[case].row;
            progress.set_message(format!(
                "{} on {}, {} nodes, {}",
                row.label, row.engine, row.nodes, row.load
            ));
            let record = self.measure(case, run)?;
            save.lock().expect("saving does not panic")(record)?;
            progress.inc(1);
            Ok(())
        };

        let pool = jobs::pool(self.jobs.min(simulated.len()).max(1))?;
        let result = pool.install(|| simulated.into_iter().par_bridge().try_for_each(run_and_save));
        drop(pool);
        // Anything that ran beside these would show in their times.
        let result = result.and_then(|()| on_threads.into_iter().try_for_each(run_and_save));
        progress.finish_and_clear();
        result
    }

    fn measure(&self, setting: usize, run: usize) -> Result<RunRecord, Error> {
        let case = &self.experiment.cases[setting];
        let seed = self.experiment.plan.settings[setting].seeds[run];
        let measurement = match self.logs {
            None => case.algorithm.run(&case.setting, seed)?,
            Some(logs) => {
                let mut log = Vec::new();
                let measurement = case.algorithm.run_logged(&case.setting, seed, &mut log)?;
                logs.write(self.experiment, setting, run, &log)?;
                measurement
            }
        };
        Ok(RunRecord { setting, run, measurement })
    }
}

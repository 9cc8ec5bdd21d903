//! The folder of an experiment that is being run.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::checks::{is_unfinished, require_same, saved_manifest, unfinished};
use super::error::FolderError;
use super::journal::{Journal, JournalLine};
use super::store;
use crate::collector::RunCollector;
use crate::files::names;
use crate::files::read::read_results;
use crate::files::write::{all_files, run_row};
use crate::manifest::Manifest;
use crate::plan::{Plan, RunRecord};
use crate::report_files::ReportFiles;
use crate::results::Results;
use crate::summary::RunResult;

/// The folder that an experiment's runs are saved to as they finish.
#[derive(Debug)]
pub struct Folder(State);

#[derive(Debug)]
enum State {
    Finished(Box<Results>),
    Running(Box<Progress>),
}

#[derive(Debug)]
struct Progress {
    path: PathBuf,
    plan: Plan,
    manifest: Manifest,
    journal: Journal,
    /// `runs.csv` in the order in which runs finish, for those who watch a long sweep.
    runs_so_far: File,
    collector: RunCollector,
}

impl Folder {
    /// Makes the folder, or takes up the same experiment where it stopped.
    ///
    /// It refuses a folder that cannot be written, is in use, or holds anything but results. It
    /// refuses other results too, unless told to `overwrite`, which starts afresh and removes no
    /// file but mutexlab's own.
    pub fn open(path: &Path, plan: &Plan, overwrite: bool) -> Result<Self, FolderError> {
        let manifest = Manifest::of(plan);
        let saved = saved_manifest(path)?;
        if let Some(saved) = saved.filter(|_| !overwrite && !is_unfinished(path)) {
            require_same(path, &saved, &manifest)?;
            return Ok(Self(State::Finished(Box::new(read_results(path)?))));
        }
        let mut journal = Journal::lock(path)?;
        let begun = journal.experiment().filter(|_| !overwrite);
        if let Some(begun) = &begun {
            require_same(path, begun, &manifest)?;
        } else if !overwrite && path.join(names::MANIFEST).exists() {
            // Another process finished here between the first look and the lock.
            journal.remove().map_err(FolderError::unwritable(path))?;
            return Self::open(path, plan, overwrite);
        }
        let progress = Progress::start(path, plan, manifest, journal, begun.is_some());
        Ok(Self(State::Running(Box::new(progress.map_err(FolderError::unwritable(path))?))))
    }

    /// Whether the folder held the whole experiment when it was opened.
    pub fn was_finished(&self) -> bool {
        matches!(self.0, State::Finished(_))
    }

    /// Whether this run is saved already.
    pub fn has(&self, setting: usize, run: usize) -> bool {
        match &self.0 {
            State::Finished(_) => true,
            State::Running(progress) => progress.collector.has(setting, run),
        }
    }

    /// Saves a run. Runs may come in any order.
    pub fn save(&mut self, record: RunRecord) -> Result<(), FolderError> {
        match &mut self.0 {
            State::Running(progress) if !progress.collector.has(record.setting, record.run) => {
                progress.save(record).map_err(FolderError::interrupted(&progress.path))
            }
            _ => Ok(()),
        }
    }

    /// Writes every file, once every run is saved. `report` makes the pages and charts, unless the
    /// folder holds a shard or was finished already.
    pub fn finish(
        self,
        report: impl FnOnce(&Results) -> ReportFiles,
    ) -> Result<Results, FolderError> {
        let Progress { path, plan, manifest, journal, runs_so_far, collector } = match self.0 {
            State::Finished(results) => return Ok(*results),
            State::Running(progress) => *progress,
        };
        drop(runs_so_far);
        let results = Results {
            manifest,
            definition: plan.definition.clone(),
            summaries: collector.into_summaries(),
        };
        if results.summaries.len() < plan.own_settings().count() {
            return Err(unfinished(&path).into());
        }
        let written = store::replace(&path, &all_files(&results, report), |_| false);
        written.and_then(|()| journal.remove()).map_err(FolderError::interrupted(&path))?;
        Ok(results)
    }
}

impl Progress {
    fn start(
        path: &Path,
        plan: &Plan,
        mut manifest: Manifest,
        mut journal: Journal,
        resume: bool,
    ) -> io::Result<Self> {
        let start = JournalLine::Start(Box::new(manifest.clone()));
        if !resume {
            journal.truncate()?;
            store::clear(path)?;
        }
        let mut runs_so_far = File::create(path.join(names::RUNS))?;
        let mut collector = RunCollector::default();
        journal.replay(|entry| match entry {
            JournalLine::Start(earlier) => {
                manifest.add_machines(&earlier);
                Ok(())
            }
            JournalLine::Run(record) => {
                add_run(plan, &manifest, *record, &mut collector, &mut runs_so_far)
            }
        })?;
        journal.truncate()?;
        journal.append(&start)?;
        store::write(path, names::EXPERIMENT, plan.definition.as_bytes())?;
        Ok(Self {
            path: path.into(),
            plan: plan.clone(),
            manifest,
            journal,
            runs_so_far,
            collector,
        })
    }

    fn save(&mut self, record: RunRecord) -> io::Result<()> {
        self.journal.append(&JournalLine::Run(Box::new(record.clone())))?;
        add_run(&self.plan, &self.manifest, record, &mut self.collector, &mut self.runs_so_far)
    }
}

fn add_run(
    plan: &Plan,
    manifest: &Manifest,
    record: RunRecord,
    collector: &mut RunCollector,
    csv: &mut File,
) -> io::Result<()> {
    let planned = plan.settings.get(record.setting);
    let planned = planned.and_then(|planned| Some((&planned.row, *planned.seeds.get(record.run)?)));
    let (row, seed) = planned.ok_or_else(|| io::Error::other("a run is not in the experiment"))?;
    let row = run_row(
        manifest,
        record.setting,
        row,
        record.run,
        &RunResult::new(seed, &record.measurement),
    );
    collector.add(plan, record);
    if csv.metadata()?.len() == 0 {
        csv.write_all(row.header().as_bytes())?;
    }
    csv.write_all(row.to_line().as_bytes())
}

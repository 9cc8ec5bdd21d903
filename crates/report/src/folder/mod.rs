//! A result folder on disk: who may write to it, and how it survives an interruption.
//!
//! A folder is unfinished while its journal has entries. Finishing replaces each file in one step,
//! writes the manifest last and then removes the journal, so it can be cut short and done again.

mod journal;
mod store;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use journal::{Entry, JOURNAL, Journal};
use mutexlab_harness::{Error, bad_input, refuse};

use crate::manifest::Manifest;
use crate::results::Tally;
use crate::summary::Run;
use crate::{Plan, Results, RunRecord, files};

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
    tally: Tally,
}

impl Folder {
    /// Makes the folder, or takes up the same experiment where it stopped.
    ///
    /// It refuses a folder that cannot be written, is in use, or holds anything but results. It
    /// refuses other results too, unless told to `overwrite`, which starts afresh and removes no
    /// file but mutexlab's own.
    pub fn open(path: &Path, plan: &Plan, overwrite: bool) -> Result<Self, Error> {
        let manifest = Manifest::of(plan);
        let saved = saved_manifest(path)?;
        if let Some(saved) = saved.filter(|_| !overwrite && !is_unfinished(path)) {
            require_same(path, &saved, &manifest)?;
            return Ok(Self(State::Finished(Box::new(files::read(path)?))));
        }
        let mut journal = Journal::lock(path)?;
        let begun = journal.experiment().filter(|_| !overwrite);
        if let Some(begun) = &begun {
            require_same(path, begun, &manifest)?;
        } else if !overwrite && path.join(files::MANIFEST).exists() {
            // Another process finished here between the first look and the lock.
            journal.remove().map_err(|error| unwritable(path, error))?;
            return Self::open(path, plan, overwrite);
        }
        let progress = Progress::start(path, plan, manifest, journal, begun.is_some());
        Ok(Self(State::Running(Box::new(progress.map_err(|error| unwritable(path, error))?))))
    }

    /// Whether the folder held the whole experiment when it was opened.
    pub fn was_finished(&self) -> bool {
        matches!(self.0, State::Finished(_))
    }

    /// Whether this run is saved already.
    pub fn has(&self, setting: usize, run: usize) -> bool {
        match &self.0 {
            State::Finished(_) => true,
            State::Running(progress) => progress.tally.has(setting, run),
        }
    }

    /// Saves a run. Runs may come in any order.
    pub fn save(&mut self, record: RunRecord) -> Result<(), Error> {
        match &mut self.0 {
            State::Running(progress) if !progress.tally.has(record.setting, record.run) => {
                progress.save(record).map_err(|error| interrupted(&progress.path, error))
            }
            _ => Ok(()),
        }
    }

    /// Writes every file, once every run is saved.
    pub fn finish(self) -> Result<Results, Error> {
        let Progress { path, plan, manifest, journal, runs_so_far, tally } = match self.0 {
            State::Finished(results) => return Ok(*results),
            State::Running(progress) => *progress,
        };
        drop(runs_so_far);
        let results = tally.into_results(manifest, &plan);
        if results.summaries.len() < plan.own_settings().count() {
            return Err(unfinished(&path));
        }
        let written = store::replace(&path, &files::render(&results), |_| false);
        written.and_then(|()| journal.remove()).map_err(|error| interrupted(&path, error))?;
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
        let start = Entry::Start(Box::new(manifest.clone()));
        if !resume {
            journal.truncate()?;
            store::clear(path)?;
        }
        let mut runs_so_far = File::create(path.join(files::RUNS))?;
        let mut tally = Tally::default();
        journal.replay(|entry| match entry {
            Entry::Start(earlier) => {
                manifest.add_machines(&earlier);
                Ok(())
            }
            Entry::Run(record) => add_run(plan, &manifest, *record, &mut tally, &mut runs_so_far),
        })?;
        journal.truncate()?;
        journal.append(&start)?;
        store::write(path, files::EXPERIMENT, plan.definition.as_bytes())?;
        Ok(Self { path: path.into(), plan: plan.clone(), manifest, journal, runs_so_far, tally })
    }

    fn save(&mut self, record: RunRecord) -> io::Result<()> {
        self.journal.append(&Entry::Run(Box::new(record.clone())))?;
        add_run(&self.plan, &self.manifest, record, &mut self.tally, &mut self.runs_so_far)
    }
}

fn add_run(
    plan: &Plan,
    manifest: &Manifest,
    record: RunRecord,
    tally: &mut Tally,
    csv: &mut File,
) -> io::Result<()> {
    let planned = plan.settings.get(record.setting);
    let planned = planned.and_then(|planned| Some((&planned.row, *planned.seeds.get(record.run)?)));
    let (row, seed) = planned.ok_or_else(|| io::Error::other("a run is not in the experiment"))?;
    let row = files::run_row(
        manifest,
        record.setting,
        row,
        record.run,
        &Run::new(seed, &record.measurement),
    );
    tally.add(plan, record);
    if csv.metadata()?.len() == 0 {
        csv.write_all(row.header().as_bytes())?;
    }
    csv.write_all(row.to_line().as_bytes())
}

/// Writes finished `results` to the folder at `path`.
pub(crate) fn save_results(results: &Results, path: &Path, overwrite: bool) -> Result<(), Error> {
    let (name, saved) = (path.display(), saved_manifest(path)?);
    if !overwrite && is_unfinished(path) {
        refuse!("{name} holds an unfinished experiment; choose another --out, or --overwrite");
    }
    let redraw = saved.filter(|_| !overwrite);
    if let Some(saved) = &redraw {
        require_same(path, saved, &results.manifest)?;
        if files::read(path)?.summaries != results.summaries {
            refuse!(
                "{name} holds other runs of this experiment; choose another --out, or --overwrite"
            );
        }
    }
    let mut journal = Journal::lock(path)?;
    // The files that the results were read from may hold a user's notes.
    let is_source = |file: &str| file == files::EXPERIMENT || files::SOURCES.contains(&file);
    let keep = |file: &str| redraw.is_some() && is_source(file);
    let written =
        journal.truncate().and_then(|()| store::replace(path, &files::render(results), keep));
    written.and(journal.remove()).map_err(|error| unwritable(path, error))
}

/// Refuses a `path` that does not hold finished results.
pub(crate) fn require_finished(path: &Path) -> Result<(), Error> {
    let name = path.display();
    if is_unfinished(path) {
        return Err(unfinished(path));
    }
    if path.is_file() {
        refuse!("{name} is a file; name the result folder that `mutexlab compare` wrote");
    }
    if !path.exists() {
        refuse!("there is no folder {name}; name one that `mutexlab compare` wrote");
    }
    if !path.join(files::MANIFEST).exists() {
        let manifest = files::MANIFEST;
        refuse!("{name} has no {manifest}; name a result folder that `mutexlab compare` wrote");
    }
    Ok(())
}

fn is_unfinished(path: &Path) -> bool {
    fs::metadata(path.join(JOURNAL)).is_ok_and(|journal| journal.len() > 0)
}

/// The manifest at `path`, if there is one. Refuses a folder that holds someone else's files.
fn saved_manifest(path: &Path) -> Result<Option<Manifest>, Error> {
    if path.join(files::MANIFEST).exists() {
        return Ok(Some(Manifest::read(path)?));
    }
    if path.join(JOURNAL).exists() {
        return Ok(None);
    }
    // A path that cannot be listed is either new, or is refused when the journal is made.
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    let mut names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    match names.find(|name| !name.starts_with('.')) {
        None => Ok(None),
        Some(name) => refuse!(
            "{} is not a result folder and is not empty (it has {name}); give --out a new or \
             empty folder",
            path.display()
        ),
    }
}

fn require_same(path: &Path, found: &Manifest, wanted: &Manifest) -> Result<(), Error> {
    let other_share = (found.shard != wanted.shard).then(|| found.share());
    match found.clash_with(wanted).or(other_share) {
        None => Ok(()),
        Some(clash) => refuse!(
            "{} already holds {clash}; choose another --out, or replace it with --overwrite",
            path.display()
        ),
    }
}

fn unfinished(path: &Path) -> Error {
    let name = path.display();
    bad_input!("{name} is unfinished; run its `compare` command again to resume it").into()
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    Error::unwritable(path, error, "choose another --out")
}

fn interrupted(path: &Path, error: io::Error) -> Error {
    let remedy = format!(
        "the runs so far are kept, so mend that and resume by running the same command with --out {}",
        path.display()
    );
    Error::unwritable(path, error, &remedy)
}

//! The results of an experiment: made from runs, read from a folder, or joined from shards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mutexlab_harness::names::in_words;
use mutexlab_harness::rows::{Engine, Measurement, Metric, SettingRow};
use mutexlab_harness::{BadInput, Error, Verdict, bad_input, refuse};

use crate::manifest::Manifest;
use crate::{Plan, RunRecord, Summary, files, folder, table};

/// All that an experiment, or one shard of it, has measured.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    pub(crate) manifest: Manifest,
    pub(crate) definition: String,
    /// In the order of the experiment.
    pub(crate) summaries: Vec<Summary>,
}

/// A run whose verdict is not `ok`.
#[derive(Clone, Copy, Debug)]
pub struct Failure<'a> {
    /// Its setting's place in the experiment.
    pub setting: usize,
    /// Its setting.
    pub row: &'a SettingRow,
    /// Its seed.
    pub seed: u64,
    /// How it ended.
    pub verdict: Verdict,
    /// What was found, as a clause.
    pub story: &'a str,
}

impl Results {
    /// The results of `records`, given in any order. Settings that lack a run are left out.
    pub fn from_runs(plan: &Plan, records: impl IntoIterator<Item = RunRecord>) -> Self {
        let mut tally = Tally::default();
        records.into_iter().for_each(|record| tally.add(plan, record));
        tally.into_results(Manifest::of(plan), plan)
    }

    /// Reads a finished result folder.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        folder::require_finished(folder)?;
        Ok(files::read(folder)?)
    }

    /// Reads a whole experiment from its one folder, or from the folders of all its shards.
    pub fn join(folders: &[PathBuf]) -> Result<Self, Error> {
        let shards = folders.iter().map(|folder| Ok((folder.as_path(), Self::read(folder)?)));
        let shards = shards.collect::<Result<Vec<_>, Error>>()?;
        require_each_shard_once(&shards)?;
        let mut shards = shards.into_iter().map(|(_, shard)| shard);
        let mut whole = shards.next().ok_or_else(|| bad_input!("name a result folder"))?;
        for shard in shards {
            whole.manifest.add_machines(&shard.manifest);
            whole.summaries.extend(shard.summaries);
        }
        whole.manifest.shard = None;
        whole.summaries.sort_by_key(|summary| summary.setting);
        Ok(whole)
    }

    /// Writes every file into `folder`, which is new or empty or, with `overwrite`, holds other
    /// results. If it holds these very results, only what is derived from them is written again.
    pub fn save(&self, folder: &Path, overwrite: bool) -> Result<(), Error> {
        folder::save_results(self, folder, overwrite)
    }

    /// Each setting with its figures, in the order of the experiment.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// The runs that did not end in `ok`, in the order of the experiment.
    pub fn failures(&self) -> impl Iterator<Item = Failure<'_>> {
        self.summaries.iter().flat_map(|Summary { setting, row, runs, .. }| {
            runs.iter().filter(|run| run.verdict != Verdict::Ok).map(|run| Failure {
                setting: *setting,
                row,
                seed: run.seed,
                verdict: run.verdict,
                story: &run.finding,
            })
        })
    }

    /// The worst verdict of any run without faults. With faults, a verdict is what was measured.
    pub fn verdict(&self) -> Verdict {
        let unprovoked = self.summaries.iter().filter(|summary| summary.row.faults.is_empty());
        unprovoked.map(Summary::verdict).max().unwrap_or(Verdict::Ok)
    }

    /// What a reader of its figures under faults must know.
    pub(crate) fn remarks_on_faults(&self) -> impl Iterator<Item = &'static str> {
        let faulty = || self.summaries.iter().filter(|summary| !summary.row.faults.is_empty());
        let has_allowance = faulty()
            .any(|it| it.row.engine == Engine::Threads && it.get(Metric::Timeout).is_some());
        let remarks = [
            has_allowance.then_some(
                "On threads, a timeout that follows from the setting includes 100 ms for a busy machine.",
            ),
            (self.manifest.is_format_1() && faulty().next().is_some()).then_some(
                "These results are in format 1, which has no recovery time or availability as they are \
                 defined now. It has the time from a fault to the next entry by any node, and the share \
                 of time in which the lock was not stalled. Run the experiment again to measure them.",
            ),
        ];
        remarks.into_iter().flatten()
    }

    /// The table for a terminal, at most 100 columns wide.
    pub fn table(&self) -> String {
        table::terminal(self)
    }

    /// The text of `summary.csv`.
    pub fn summary_csv(&self) -> String {
        files::summary(self).to_csv()
    }

    /// The rows of `summary.csv` as a JSON array of objects, with `null` for an empty figure.
    pub fn summary_json(&self) -> String {
        files::summary(self).to_json()
    }
}

fn require_each_shard_once(shards: &[(&Path, Results)]) -> Result<(), BadInput> {
    let Some((first_folder, first)) = shards.first() else { return Ok(()) };
    let place = |results: &Results| results.manifest.shard.map_or((1, 1), |s| (s.number, s.count));
    let (first_name, (_, count)) = (first_folder.display(), place(first));
    let mut seen = BTreeMap::new();
    for (folder, shard) in shards {
        let (name, (number, of)) = (folder.display(), place(shard));
        if let Some(clash) = shard.manifest.clash_with(&first.manifest) {
            refuse!("{name} does not go with {first_name}: it holds {clash}; leave one out");
        }
        if of != count {
            refuse!(
                "{first_name} is from a split into {count} and {name} from a split into {of}, so \
                 they overlap; join the shards of one split"
            );
        }
        if let Some(twin) = seen.insert(number, folder.display()) {
            let share = shard.manifest.share();
            refuse!("{twin} and {name} overlap: both hold {share}; leave one out");
        }
    }
    if seen.len() < count {
        let missing = in_words((1..=count).filter(|number| !seen.contains_key(number)));
        refuse!(
            "the experiment has {count} shards and these lack {missing}; name all their folders"
        );
    }
    Ok(())
}

/// Gathers runs, and sums a setting up as soon as it is complete, so that a long sweep does not
/// keep every node of every run in memory.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    open: BTreeMap<usize, BTreeMap<usize, Measurement>>,
    complete: BTreeMap<usize, Summary>,
}

impl Tally {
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

    pub fn into_results(self, manifest: Manifest, plan: &Plan) -> Results {
        let summaries = self.complete.into_values().collect();
        Results { manifest, definition: plan.definition.clone(), summaries }
    }
}

//! The command that repeats one run of an experiment, with the files that the user named.

use std::path::PathBuf;

use mutexlab_results::compare_command;
use mutexlab_results::keys::{Factor, Key};

use super::regions::is_inline;
use super::resolve::Experiment;

impl Experiment {
    /// The command line that makes the run of this case with this seed, and no other.
    pub(crate) fn command_to_repeat(&self, case: usize, seed: u64) -> String {
        let (row, case) = (&self.plan.settings[case].row, &self.cases[case]);
        let has_column = |key: Key| Factor::all().any(|factor| factor.key() == key);
        let matters = |key| !matches!(key, Key::Runs | Key::Seed | Key::Title | Key::Baseline);
        let mut rest = case.spelling.to_vec();
        rest.retain(|&(key, _)| matters(key) && !has_column(key));
        // A matrix that stands in the file stays there, so the file is named and every other key overridden.
        let file = self.file.as_ref().filter(|_| rest.iter().any(|(_, text)| is_inline(text)));
        rest.retain(|(_, text)| file.is_none() || !is_inline(text));

        let values = if file.is_some() { row.typed_values() } else { row.chosen_values() };
        let regions = self.region_lines.iter().map(|line| (Key::Regions, line.clone()));
        let values = values.into_iter().chain(rest).chain(regions);
        let algorithm = case.algorithm.protocol().write(&case.algorithm.spec().to_string());
        compare_command(file.map(PathBuf::as_path), &algorithm, values, seed)
    }
}

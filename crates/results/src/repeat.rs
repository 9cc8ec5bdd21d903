//! The commands that make one run again, and that draw it.

use std::path::Path;

use mutexlab_harness::rows::Metric;
use mutexlab_harness::{Time, Verdict};
use toml::{Table, Value};

use crate::keys::{Factor, Key, SettingRow, Shape};
use crate::results::Results;
use crate::shell::{program_name, quote};
use crate::summary::RunResult;

/// The command that makes one run of `algorithm`, with `values` in place of what `file` says.
pub fn compare_command(
    file: Option<&Path>,
    algorithm: &dyn ToString,
    values: impl IntoIterator<Item = (Key, String)>,
    seed: u64,
) -> String {
    let mut words = vec![program_name(), "compare".to_owned()];
    words.extend(file.map(|path| path.display().to_string()));
    words.extend(["-a".to_owned(), algorithm.to_string()]);
    let one_run = [(Key::Seed, seed.to_string()), (Key::Runs, "1".to_owned())];
    line(words, values.into_iter().chain(one_run).collect())
}

/// `words` and then a flag for each of `values`, as a shell reads them back.
fn line(mut words: Vec<String>, values: Vec<(Key, String)>) -> String {
    for (key, text) in values {
        let flag = format!("--{}", key.name());
        // Without `=`, a value that looks like a flag or is optional would not be taken as one.
        if text.starts_with('-') || key.about().shape == Shape::Switch {
            words.push(format!("{flag}={text}"));
        } else {
            words.extend([flag, text]);
        }
    }
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

impl SettingRow {
    /// The value of each key that has one, as it would be typed. The regions are left out, since
    /// they come with a latency matrix.
    #[doc(hidden)]
    pub fn typed_values(&self) -> Vec<(Key, String)> {
        let typed = |factor: Factor| {
            let text = factor.spelled(self);
            // A duration that is too long to type is one that mutexlab chose, and will choose again.
            let is_too_long = factor == Factor::Duration && text.parse::<Time>().is_err();
            let given = (factor.in_use(self) && !is_too_long).then_some(text);
            Some((factor.key(), given.or(factor.key().about().default.map(String::from))?))
        };
        Factor::all().filter(|&factor| factor != Factor::Regions).filter_map(typed).collect()
    }

    /// The same without those that are defaults.
    #[doc(hidden)]
    pub fn chosen_values(&self) -> Vec<(Key, String)> {
        let mut values = self.typed_values();
        values.retain(|(key, text)| key.about().default != Some(text));
        values
    }
}

/// The commands for one run. With regions, each is to be followed by [`Commands::matrix_flags`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunCommands {
    /// Makes the run again.
    pub repeat: String,
    /// Simulates it up to its failure and draws that. A run with several locks has no trace, and nor
    /// has one without latency, as on processes.
    pub trace: Option<String>,
}

/// Makes the commands for the runs of an experiment. It reads what the rows leave out, such as the
/// path of a program, from the experiment's file.
pub struct Commands {
    file: Table,
}

impl Commands {
    /// For the runs of `results`.
    pub fn new(results: &Results) -> Self {
        Self { file: results.definition.parse().unwrap_or_default() }
    }

    /// The commands for `run`, which is one of the runs of `row`.
    pub fn of_run(&self, row: &SettingRow, run: &RunResult) -> RunCommands {
        let (algorithm, mut values) = (self.algorithm(row), row.chosen_values());
        let stuck_after = self.value(row, Key::StuckAfter.name()).and_then(Value::as_str);
        values.extend(stuck_after.map(|time| (Key::StuckAfter, time.to_owned())));
        let repeat = compare_command(None, &algorithm, values.clone(), run.seed);
        values.retain(|(key, _)| ![Key::Engine, Key::Entries, Key::Duration].contains(key));
        // `trace` has another number of nodes by default.
        if values.iter().all(|(key, _)| *key != Key::Nodes) {
            values.insert(0, (Key::Nodes, row.nodes.to_string()));
        }
        values.extend(length_of_trace(row, run));
        values.push((Key::Seed, run.seed.to_string()));
        let words = [&program_name(), "trace", "-a", algorithm].map(String::from);
        let can_be_traced = row.resources.count() == 1 && row.mean_latency > Time::ZERO;
        RunCommands { repeat, trace: can_be_traced.then(|| line(words.into(), values)) }
    }

    /// The flags that give the experiment's latency matrix with no need for a file, if it has one.
    pub fn matrix_flags(&self) -> Option<String> {
        let value = |key: Key| self.file.get(key.name());
        let values = vec![
            (Key::MatrixIs, value(Key::MatrixIs)?.as_str()?.to_owned()),
            (Key::LatencyMatrix, serde_json::to_string(value(Key::LatencyMatrix)?).ok()?),
        ];
        Some(line(Vec::new(), values))
    }

    /// What `-a` takes for the algorithm of `row`. A program always has a label in the file.
    fn algorithm<'a>(&'a self, row: &'a SettingRow) -> &'a str {
        let listed = self.value(row, Key::ALGORITHMS).and_then(Value::as_array);
        let own = listed.into_iter().flatten().find(|it| text(it, "label") == Some(&row.label));
        own.and_then(|it| text(it, "name")).unwrap_or(&row.algorithm)
    }

    /// What the sweep of `row` gives for `key`, or else the top of the file.
    fn value(&self, row: &SettingRow, key: &str) -> Option<&Value> {
        let sweeps = self.file.get("sweep").and_then(Value::as_array);
        let own = sweeps.into_iter().flatten().find(|it| text(it, "name") == Some(&row.sweep));
        own.and_then(|sweep| sweep.get(key)).or(self.file.get(key))
    }
}

fn text<'a>(table: &'a Value, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// The shortest run that still holds the failure. With the same seed, it starts as the long one did.
fn length_of_trace(row: &SettingRow, run: &RunResult) -> Option<(Key, String)> {
    let Some(at_ms) = run.finding_at_ms else {
        return Some((Key::Entries, format!("{:.0}", run.metrics[Metric::Requests]?)));
    };
    let last_ms = match run.verdict {
        // The oldest request that is left waiting is older than what leaves it so: a fault, or
        // something that happened before its turn came.
        Verdict::Stuck => {
            let turn_ms =
                at_ms + run.metrics[Metric::WaitMax].unwrap_or(0.0) + row.cs.mean().millis();
            row.faults.iter().map(|fault| fault.from.millis()).fold(turn_ms, f64::max)
        }
        _ => at_ms,
    };
    Some((Key::Duration, Time::from_millis_f64(last_ms.floor() + 1.0).to_string()))
}

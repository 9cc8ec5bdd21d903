//! The command that repeats one run.

use mutexlab_results::keys::{Key, Shape};

use super::regions::is_inline;
use super::resolve::Experiment;
use crate::shell::{program_name, quote};

impl Experiment {
    /// The command line that makes the run of this case with this seed, and no other.
    pub(crate) fn command_to_repeat(&self, case: usize, seed: u64) -> String {
        let case = &self.cases[case];
        let inline_matrix =
            |&(key, ref text): &(Key, String)| key == Key::LatencyMatrix && is_inline(text);
        // A matrix that stands in the file has no flag, so the file is named and every other key overridden.
        let file = self.file.as_ref().filter(|_| case.spelling.iter().any(inline_matrix));

        let mut words = vec![program_name(), "compare".to_owned()];
        words.extend(file.map(|path| path.display().to_string()));
        words.extend(["-a".to_owned(), case.algorithm.spec().to_string()]);
        for spelled @ (key, text) in case.spelling.iter() {
            let is_default = key.about().default == Some(text) && file.is_none();
            match key {
                Key::Runs | Key::Seed | Key::Title | Key::Baseline => {}
                _ if is_default || inline_matrix(spelled) => {}

                Key::Regions => {
                    words.extend(self.region_lines.iter().flat_map(|it| flag(*key, it)))
                }
                _ => words.extend(flag(*key, text)),
            }
        }
        words.extend(["--seed".to_owned(), seed.to_string(), "--runs".to_owned(), "1".to_owned()]);
        words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
    }
}

/// The words that give `key` the value `text`, even if that looks like a flag or is optional.
fn flag(key: Key, text: &str) -> Vec<String> {
    let flag = format!("--{}", key.name());
    let needs_equals = text.starts_with('-') || key.about().shape == Shape::Switch;
    if needs_equals { vec![format!("{flag}={text}")] } else { vec![flag, text.to_owned()] }
}

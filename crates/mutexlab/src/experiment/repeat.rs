//! The command that repeats one run.

use super::regions::is_inline;
use super::{Experiment, Key};

impl Experiment {
    /// The command line that makes the run of this case with this seed, and no other.
    pub fn command_to_repeat(&self, case: usize, seed: u64) -> String {
        let case = &self.cases[case];
        let inline_matrix =
            |&(key, ref text): &(Key, String)| key == Key::LatencyMatrix && is_inline(text);
        // A matrix that stands in the file has no flag, so the file is named and every other key overridden.
        let file = self.file.as_ref().filter(|_| case.spelling.iter().any(inline_matrix));

        let mut words = vec![crate::commands::program_name(), "compare".to_owned()];
        words.extend(file.map(|path| path.display().to_string()));
        words.extend(["-a".to_owned(), case.algorithm.spec().to_string()]);
        for spelled @ (key, text) in case.spelling.iter() {
            let is_default = key.about().default == Some(text) && file.is_none();
            match key {
                Key::Runs | Key::Seed | Key::Title | Key::Baseline => {}
                _ if is_default || inline_matrix(spelled) => {}
                Key::Multicast => words.push(format!("--{}={text}", key.name())),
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

/// The words that give `key` the value `text`, even if that looks like a flag.
fn flag(key: Key, text: &str) -> Vec<String> {
    let flag = format!("--{}", key.name());
    if text.starts_with('-') { vec![format!("{flag}={text}")] } else { vec![flag, text.to_owned()] }
}

/// `word` as a shell reads it back. The characters of ordinary settings are left bare.
pub fn quote(word: &str) -> String {
    if !word.is_empty()
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:/@=+%".contains(c))
    {
        return word.to_owned();
    }
    // Control characters are never printed, so the shell has to make them.
    if word.contains(char::is_control) {
        let spell = |byte: u8| match byte {
            b' '..=b'~' if !b"'\\".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        return format!("$'{}'", word.bytes().map(spell).collect::<String>());
    }
    shlex::Quoter::new().allow_nul(true).quote(word).map_or_else(|_| word.to_owned(), Into::into)
}

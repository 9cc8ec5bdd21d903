//! The rows of a log that are none of the lock's events.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use mutexlab_harness::names::in_words;
use mutexlab_text::figure::counted;
use serde_json::Value;

/// Beyond this many different words, rows are counted together.
pub(crate) const MOST_WORDS: usize = 100;
/// A word that is longer than this is a message.
const LONGEST_WORD: usize = 60;

/// How many such rows there are.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassedOver {
    by_word: BTreeMap<String, usize>,
    /// Those with no word of their own.
    other_lines: usize,
}

impl PassedOver {
    /// Counts a row. Its `word` may be empty.
    pub fn add(&mut self, word: &str) {
        if let Some(count) = self.by_word.get_mut(word) {
            *count += 1;
        } else if self.by_word.len() < MOST_WORDS && (1..=LONGEST_WORD).contains(&word.len()) {
            self.by_word.insert(word.to_owned(), 1);
        } else {
            self.other_lines += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.counts().next().is_none()
    }

    pub fn to_json(&self) -> Value {
        self.counts().map(|(word, count)| (word.unwrap_or("(other lines)"), count)).collect()
    }

    fn counts(&self) -> impl Iterator<Item = (Option<&str>, usize)> {
        let others = (self.other_lines > 0).then_some((None, self.other_lines));
        others.into_iter().chain(self.by_word.iter().map(|(word, &count)| (Some(&**word), count)))
    }
}

/// "`reply` (12 rows) and `tick` (1 row)", with the most frequent first.
impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = Vec::from_iter(self.counts());
        counts.sort_by_key(|&(_, count)| Reverse(count));
        f.write_str(&in_words(counts.into_iter().map(|(word, count)| match word {
            Some(word) => format!("`{word}` ({})", counted(count, "row")),
            None => counted(count, "other line"),
        })))
    }
}

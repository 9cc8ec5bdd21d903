//! Splits a line into words, and hands them out one at a time.

use std::collections::VecDeque;
use std::str::FromStr;

use mutexlab_harness::{BadInput, bad_input};

/// What is left of a line, as lower-case words without the punctuation that only helps the eye.
pub(super) struct Words {
    pub rest: VecDeque<String>,
    pub example: &'static str,
}

impl Words {
    pub fn new(text: &str, example: &'static str) -> Self {
        let text = text.to_lowercase().replace("->", " ").replace('/', " / ");
        let is_separator = |c: char| c.is_whitespace() || ",;:+()→>".contains(c);
        let rest =
            text.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        Self { rest, example }
    }

    pub fn unexpected(&self, wanted: &str) -> BadInput {
        let found = self.rest.front().map_or("nothing".to_owned(), |word| format!("`{word}`"));
        bad_input!("expected {wanted} but found {found}; write it like `{}`", self.example)
    }

    pub fn finish(&self) -> Result<(), BadInput> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.unexpected("the end of the line")) }
    }

    /// Takes the next word if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = read(self.rest.front()?)?;
        self.rest.pop_front();
        Some(value)
    }

    pub fn skip(&mut self, any_of: &[&str]) -> bool {
        self.take(|word| any_of.contains(&word).then_some(())).is_some()
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T, BadInput> {
        self.take(|word| word.parse().ok()).ok_or_else(|| self.unexpected("a whole number"))
    }
}

//! How the value of a key is read from text, and written to a cell.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use mutexlab_harness::rows::Engine;
use mutexlab_harness::{BadInput, Network, Time, bad_input, names};
use serde_json::Value as Cell;

/// A value with the text that it was read from. It shows as that text, so `1000us` stays `1000us`.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelled<T> {
    value: T,
    text: String,
}

impl<T> Spelled<T> {
    /// Writes its text in lower case.
    pub fn make_lowercase(&mut self) {
        self.text = self.text.to_lowercase();
    }
}

impl<T> Deref for Spelled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: FromStr> FromStr for Spelled<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Ok(Self { value: text.parse()?, text: text.to_owned() })
    }
}

impl<T> fmt::Display for Spelled<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// A whole number, written as `20000`, `20_000` or `2e4`.
pub fn count(text: &str) -> Result<u64, BadInput> {
    let digits = text.replace('_', "");
    let whole = |number: &f64| number.fract() == 0.0 && (0.0..=1e15).contains(number);
    let in_other_notation = || digits.parse().ok().filter(whole).map(|number: f64| number as u64);
    let count = digits.parse().ok().or_else(in_other_notation);
    count.ok_or_else(|| bad_input!("`{text}` is not a count; write one whole number of 0 or more"))
}

/// A type that a key's value can have.
pub(super) trait Value: Sized {
    /// Whether its cell is text, which is empty where a number would be null.
    const IS_TEXT: bool = false;

    fn read(text: &str) -> Result<Self, BadInput>;
    fn cell(&self) -> Cell;
}

/// A type that reads and shows itself.
trait Text: FromStr<Err = BadInput> + fmt::Display {}

impl Text for Engine {}
impl Text for Network {}
impl Text for Time {}
impl<T: FromStr<Err = BadInput>> Text for Spelled<T> {}

impl<T: Text> Value for T {
    const IS_TEXT: bool = true;

    fn read(text: &str) -> Result<Self, BadInput> {
        text.parse()
    }

    fn cell(&self) -> Cell {
        self.to_string().into()
    }
}

impl Value for String {
    const IS_TEXT: bool = true;

    fn read(text: &str) -> Result<Self, BadInput> {
        Ok(text.to_owned())
    }

    fn cell(&self) -> Cell {
        self.as_str().into()
    }
}

impl Value for u64 {
    fn read(text: &str) -> Result<Self, BadInput> {
        count(text)
    }

    fn cell(&self) -> Cell {
        (*self).into()
    }
}

impl Value for usize {
    fn read(text: &str) -> Result<Self, BadInput> {
        count(text).map(|count| count.try_into().unwrap_or(Self::MAX))
    }

    fn cell(&self) -> Cell {
        (*self).into()
    }
}

impl Value for bool {
    fn read(text: &str) -> Result<Self, BadInput> {
        Ok(names::find("value", text, &["false", "true", "no", "yes"])? % 2 == 1)
    }

    fn cell(&self) -> Cell {
        (*self).into()
    }
}

impl<T: Value> Value for Option<T> {
    const IS_TEXT: bool = T::IS_TEXT;

    fn read(text: &str) -> Result<Self, BadInput> {
        (!text.is_empty()).then(|| T::read(text)).transpose()
    }

    fn cell(&self) -> Cell {
        self.as_ref().map_or(Cell::Null, T::cell)
    }
}

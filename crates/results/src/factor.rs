//! The things that can differ between settings, other than the algorithm.

use std::collections::HashSet;

use serde_json::Value;

pub use crate::keys::Factor;
use crate::keys::{Key, SettingRow};

impl Factor {
    /// Every factor, in the order of the columns.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::LIST.iter().map(|&(factor, ..)| factor)
    }

    /// The factors that the candidates of a comparison share. Those can differ in the server's region.
    pub(crate) fn conditions() -> impl Iterator<Item = Self> {
        Self::all().filter(|&factor| factor != Self::ServerRegion)
    }

    /// The conditions that a user chooses, other than those `left_out`.
    pub fn all_but(left_out: &[Self]) -> Vec<Self> {
        Self::conditions().filter(|f| !f.is_length() && !left_out.contains(f)).collect()
    }

    /// The key that sets it.
    pub fn key(self) -> Key {
        Self::LIST[self as usize].1
    }

    /// Its column in the CSV files.
    pub fn column(self) -> &'static str {
        Self::LIST[self as usize].2
    }

    /// Its value as it stands in that column.
    pub fn spelled(self, row: &SettingRow) -> String {
        match self.cell(row) {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        }
    }

    /// Whether its default follows from other factors, so that it often varies without a sweep.
    pub fn is_derived(self) -> bool {
        self == Self::Detector || self.is_length()
    }

    /// Whether it says how long a run lasts.
    pub fn is_length(self) -> bool {
        matches!(self, Self::Entries | Self::Duration)
    }
}

/// The values of `factors` in `row`, which tell one group of settings from another.
pub fn key(factors: &[Factor], row: &SettingRow) -> Vec<String> {
    factors.iter().map(|factor| factor.spelled(row)).collect()
}

/// The values of `factors` in `row`, in words: "simulator, 8 nodes, light load".
pub fn describe(factors: &[Factor], row: &SettingRow) -> String {
    let said = factors.iter().filter(|factor| !factor.is_derived() || factor.in_use(row));
    said.map(|factor| factor.phrase(row)).collect::<Vec<_>>().join(", ")
}

/// Those of `phrases` that are not empty, with commas between them.
pub fn listed(phrases: impl IntoIterator<Item = String>) -> String {
    phrases.into_iter().filter(|phrase| !phrase.is_empty()).collect::<Vec<_>>().join(", ")
}

/// The factors that differ between `rows`, less those that merely follow from the others.
pub fn varying(rows: &[&SettingRow]) -> Vec<Factor> {
    let mut found = Vec::new();
    let groups = |factors: &[Factor]| {
        let keys = rows.iter().map(|row| (&row.label, key(factors, row)));
        keys.collect::<HashSet<_>>().len()
    };
    for factor in Factor::conditions() {
        let values: HashSet<String> = rows.iter().map(|row| factor.spelled(row)).collect();
        let adds_nothing = || groups(&[&found[..], &[factor]].concat()) == groups(&found);
        if values.len() > 1 && !(factor.is_derived() && adds_nothing()) {
            found.push(factor);
        }
    }
    found
}

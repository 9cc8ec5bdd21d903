//! Round numbers, and their labels on an axis.

use mutexlab_text::figure::{decimals_for, magnitude, trimmed};

/// A place on an axis that has a line of the grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tick {
    pub value: f64,
    pub label: String,
    /// Whether it keeps its label however little room there is, as 0 and "light" do.
    pub stays: bool,
}

impl Tick {
    pub fn at(value: f64) -> Self {
        Self { value, label: label(value), stays: value == 0.0 }
    }

    /// For what has no place of its own on the scale, and is drawn at `value`.
    pub fn named(value: f64, name: &str) -> Self {
        Self { value, label: name.to_owned(), stays: true }
    }

    /// Whether it stands for `digit` times a power of ten.
    pub(super) fn is_round(&self, digit: f64) -> bool {
        let leading = self.value / libm::pow(10.0, magnitude(self.value, 5).into());
        !self.stays && (leading - digit).abs() < 5e-5
    }
}

pub(super) fn ticks(values: &[f64]) -> Vec<Tick> {
    values.iter().copied().map(Tick::at).collect()
}

/// The text of a tick.
pub(crate) fn label(value: f64) -> String {
    rough_label(value, 5)
}

pub(super) fn rough_label(value: f64, digits: usize) -> String {
    if value < 1e6 {
        trimmed(value, decimals_for(value, digits))
    } else {
        rough_label(value / 1e6, digits) + "M"
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that is no less than `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let rounds = round_numbers(least, least, &[1.0, 2.0, 5.0]);
    rounds.into_iter().find(|&round| round >= least).unwrap_or(least)
}

/// Each of `steps` times each power of ten from below `low` to above `high`.
pub(super) fn round_numbers(low: f64, high: f64, steps: &[f64]) -> Vec<f64> {
    let powers = magnitude(low, 9) - 1..=magnitude(high, 9) + 1;
    let decade = |power: i32| steps.iter().map(move |step| step * libm::pow(10.0, power.into()));
    powers.flat_map(decade).collect()
}

//! The range and the ticks of every axis.

use mutexlab_text::figure::{decimals_for, magnitude, trimmed};

/// Figures that span more than this ratio get a logarithmic scale.
const WIDE: f64 = 20.0;

/// A range of values, never empty, laid along a line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scale {
    low: f64,
    high: f64,
    pub log: bool,
    pub ticks: Vec<f64>,
}

impl Scale {
    /// From zero to a round number no less than `largest`.
    pub fn from_zero(largest: f64) -> Self {
        let largest = if largest > 0.0 { largest } else { 1.0 };
        let step = round_step(largest / 6.0);
        // A figure a hair over a round number is no reason for another step.
        Self::linear(0.0, (largest / step - 0.02).ceil() * step, step)
    }

    /// From zero to `end` exactly.
    pub fn up_to(end: f64) -> Self {
        let end = if end > 0.0 { end } else { 1.0 };
        Self::linear(0.0, end, round_step(end / 6.0))
    }

    /// For measured `values` whose intervals go up to `reach`: logarithmic if they are far apart.
    pub fn for_figures(values: &[f64], reach: f64) -> Self {
        let (least, most) = extremes(values);
        if least <= 0.0 || most / least < WIDE {
            return Self::from_zero(most.max(reach));
        }
        let rounds = round_numbers(least, most.max(reach), &[1.0, 2.0, 5.0]);
        let low = rounds.iter().copied().rfind(|&round| round <= least * 1.01).unwrap_or(least);
        let high = rounds.iter().copied().find(|&round| round >= most.max(reach) / 1.01);
        Self::logarithmic(low, high.unwrap_or(most))
    }

    /// For the rising, distinct `values` of a swept quantity: logarithmic if that spreads them more
    /// evenly, in which case a zero is left off. They are their own ticks if they are round.
    pub fn for_sweep(values: &[f64]) -> Self {
        let positive: Vec<f64> = values.iter().copied().filter(|&value| value > 0.0).collect();
        let ((least, most), (least_positive, _)) = (extremes(values), extremes(&positive));
        if least >= most {
            return Self { low: least - 1.0, high: least + 1.0, log: false, ticks: vec![least] };
        }
        let linear = Self::linear(least, most, round_step((most - least) / 7.0));
        let log = (positive.len() > 2 && most / least_positive >= 4.0)
            .then(|| Self::logarithmic(least_positive, most))
            .filter(|log| log.widest_gap(&positive) < linear.widest_gap(&positive));
        let (mut scale, own) = log.map_or((linear, values), |log| (log, &positive));
        let is_round = |&value: &f64| value.fract() == 0.0 || label(value) == rough_label(value, 2);
        if (own.len() <= 12 && own.iter().all(is_round)) || scale.ticks.len() < 2 {
            scale.ticks = own.to_vec();
        }
        scale
    }

    fn linear(low: f64, high: f64, step: f64) -> Self {
        let (first, last) =
            ((low / step - 1e-9).ceil() as i64, (high / step + 1e-9).floor() as i64);
        Self { low, high, log: false, ticks: (first..=last).map(|n| n as f64 * step).collect() }
    }

    fn logarithmic(low: f64, high: f64) -> Self {
        let steps: &[f64] = if high / low > 2000.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
        let mut ticks = round_numbers(low, high, steps);
        ticks.retain(|tick| (low * 0.999..=high * 1.001).contains(tick));
        Self { low, high, log: true, ticks }
    }

    /// How far along the line `value` lies, from 0 to 1. What is off the scale lies at its end.
    pub fn share(&self, value: f64) -> f64 {
        let value = value.clamp(self.low, self.high * 1.02);
        if self.log {
            // libm gives the same bits on every machine.
            libm::log(value / self.low) / libm::log(self.high / self.low)
        } else {
            ((value - self.low) / (self.high - self.low)).min(1.02)
        }
    }

    fn widest_gap(&self, values: &[f64]) -> f64 {
        values.windows(2).map(|pair| self.share(pair[1]) - self.share(pair[0])).fold(0.0, f64::max)
    }
}

/// The text of a tick.
pub(super) fn label(value: f64) -> String {
    rough_label(value, 5)
}

fn rough_label(value: f64, digits: usize) -> String {
    if value < 1e6 {
        trimmed(value, decimals_for(value, digits))
    } else {
        rough_label(value / 1e6, digits) + "M"
    }
}

/// The least and the most of `values`; zeros if there are none.
pub(super) fn extremes(values: &[f64]) -> (f64, f64) {
    let fold = |pick: fn(f64, f64) -> f64| values.iter().copied().reduce(pick).unwrap_or(0.0);
    (fold(f64::min), fold(f64::max))
}

/// The first of 1, 2, 5, 10, 20 and so on that is no less than `least`.
fn round_step(least: f64) -> f64 {
    let rounds = round_numbers(least, least, &[1.0, 2.0, 5.0]);
    rounds.into_iter().find(|&round| round >= least).unwrap_or(least)
}

/// Each of `steps` times each power of ten from below `low` to above `high`.
fn round_numbers(low: f64, high: f64, steps: &[f64]) -> Vec<f64> {
    let powers = magnitude(low, 9) - 1..=magnitude(high, 9) + 1;
    let decade = |power: i32| steps.iter().map(move |step| step * libm::pow(10.0, power.into()));
    powers.flat_map(decade).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> String {
        scale.ticks.iter().map(|&tick| label(tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn figures_start_at_zero_unless_they_span_decades() {
        assert_eq!(labels(&Scale::for_figures(&[3.0, 14.0], 14.2)), "0 5 10 15");
        assert_eq!(labels(&Scale::for_figures(&[0.3], 0.0)), "0 0.05 0.1 0.15 0.2 0.25 0.3");
        assert_eq!(labels(&Scale::for_figures(&[1.0, 126.0], 0.0)), "1 2 5 10 20 50 100 200");
        assert!(!Scale::for_figures(&[0.0, 1.0, 1000.0], 0.0).log);
    }

    #[test]
    fn a_sweep_is_logarithmic_if_its_values_are() {
        let doubling = Scale::for_sweep(&[2.0, 4.0, 8.0]);
        assert_eq!((doubling.log, &*labels(&doubling), doubling.share(4.0)), (true, "2 4 8", 0.5));
        assert!(!Scale::for_sweep(&[0.0, 10.0, 20.0, 30.0, 40.0]).log);
        assert_eq!(labels(&Scale::for_sweep(&[0.0, 1.0, 3.162, 10.0])), "1 2 5 10");
    }

    #[test]
    fn every_scale_has_ticks_and_finite_places() {
        let awkward: [&[f64]; 7] = [
            &[],
            &[0.0],
            &[5.0],
            &[0.0, 1e-6],
            &[1e-6, 1.0, 1e12],
            &[2.123, 3.456, 9.01],
            &[1.0, 1.001],
        ];
        for values in awkward {
            for scale in [Scale::for_sweep(values), Scale::for_figures(values, 0.0)] {
                assert!((1..=20).contains(&scale.ticks.len()), "{values:?}: {scale:?}");
                let mut all = values.iter().chain(&scale.ticks).chain(&[0.0, -1.0]);
                assert!(all.all(|&value| (0.0..1.1).contains(&scale.share(value))), "{scale:?}");
            }
        }
    }
}

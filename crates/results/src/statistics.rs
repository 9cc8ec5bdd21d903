//! Means with 95% intervals, and paired differences. Every machine gets the same bits.

use std::sync::LazyLock;

use mutexlab_harness::rows::Metric;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A figure made from independent runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The figure.
    pub value: f64,
    /// Half the width of its 95% interval; none for a maximum, or from too few runs.
    pub ci95: Option<f64>,
}

impl Estimate {
    /// A figure without an interval.
    pub fn plain(value: f64) -> Self {
        Self { value, ci95: None }
    }

    /// The mean of `samples`, with Student's interval.
    pub(crate) fn mean(samples: &[f64]) -> Option<Self> {
        let value = mean(samples)?;
        let count = samples.len();
        let ci95 = (count > 1).then(|| {
            let squares: f64 = samples.iter().map(|x| (x - value) * (x - value)).sum();
            let standard_error = (squares / (count - 1) as f64 / count as f64).sqrt();
            rounded(t_975(count - 1) * standard_error)
        });
        Some(Self { value, ci95 })
    }

    /// The same, without an interval that takes in values which `metric` cannot have. Student's
    /// interval does that when the runs are too few for their spread.
    pub(crate) fn within_range_of(self, metric: Metric) -> Self {
        let [low, high] = self.ends();
        if low < 0.0 || (metric.is_share() && high > 1.0) { Self::plain(self.value) } else { self }
    }

    /// The ends of the interval, which are the figure itself if there is none.
    pub fn ends(self) -> [f64; 2] {
        let half = self.ci95.unwrap_or(0.0);
        [self.value - half, self.value + half]
    }
}

/// The mean, taken about the first sample so that the mean of equal values is that very value.
pub(crate) fn mean(samples: &[f64]) -> Option<f64> {
    let first = samples.first()?;
    Some(first + samples.iter().map(|x| x - first).sum::<f64>() / samples.len() as f64)
}

/// `value` to seven significant digits, which keeps files short.
pub(crate) fn rounded(value: f64) -> f64 {
    mutexlab_text::figure::significant(value, 7)
}

/// The 97.5% point of Student's t. Rounding drops the digits in which maths libraries differ.
fn t_975(degrees: usize) -> f64 {
    fn compute(degrees: usize) -> f64 {
        let t = StudentsT::new(0.0, 1.0, degrees as f64).expect("there is a degree of freedom");
        rounded(t.inverse_cdf(0.975))
    }
    static COMMON: LazyLock<Vec<f64>> = LazyLock::new(|| (1..100).map(compute).collect());
    COMMON.get(degrees - 1).copied().unwrap_or_else(|| compute(degrees))
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn t_agrees_with_the_printed_tables() {
        let table = [(1, 12.706), (2, 4.303), (4, 2.776), (29, 2.045), (120, 1.980), (9999, 1.960)];
        for (degrees, t) in table {
            assert!((t_975(degrees) - t).abs() < 5e-4, "{degrees}: {}", t_975(degrees));
        }
    }

    #[test]
    fn a_worked_interval() {
        // s² = 2.5, so the half-width is 2.776445 · √(2.5 / 5).
        let estimate = Estimate::mean(&[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert_eq!(estimate, Estimate { value: 3.0, ci95: Some(1.963243) });
        assert_eq!(Estimate::mean(&[7.0]), Some(Estimate::plain(7.0)));
        assert_eq!(Estimate::mean(&[]), None);
    }

    #[test]
    fn the_mean_of_equal_values_is_that_value() {
        for count in 2..50 {
            let estimate = Estimate::mean(&vec![0.1; count]).unwrap();
            assert_eq!(estimate, Estimate { value: 0.1, ci95: Some(0.0) });
        }
    }

    #[test]
    fn intervals_cover_the_true_mean_19_times_in_20() {
        const TRIALS: usize = 4_000;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        // Like a run's figure, each sample is itself the mean of many skewed waits.
        let mut run = || (0..40).map(|_| -(1.0 - random.random::<f64>()).ln()).sum::<f64>() / 40.0;
        for runs in [2, 5, 10] {
            let covered = (0..TRIALS).filter(|_| {
                let samples: Vec<f64> = (0..runs).map(|_| run()).collect();
                let [low, high] = Estimate::mean(&samples).unwrap().ends();
                (low..=high).contains(&1.0)
            });
            let coverage = covered.count() as f64 / TRIALS as f64;
            assert!((0.938..0.962).contains(&coverage), "{runs} runs: {coverage}");
        }
    }
}

//! A sample of times, in memory that does not grow with its size.

use hdrhistogram::Histogram;

use crate::Time;

/// Times with an exact mean, minimum and maximum, and percentiles to three digits.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    earlier: Totals,
    /// The latest time, and how often in a row it has come. With constant delays that is all of them.
    streak: (Time, u32),
}

#[derive(Clone, Debug)]
struct Totals {
    histogram: Histogram<u32>,
    sum: u128,
    min: Time,
    max: Time,
}

impl Default for Totals {
    fn default() -> Self {
        let histogram = Histogram::new(3).expect("three significant digits are allowed");
        Self { histogram, sum: 0, min: Time::NEVER, max: Time::ZERO }
    }
}

impl Totals {
    fn add(&mut self, (time, count): (Time, u32)) {
        if count > 0 {
            self.histogram.record_n(time.nanos(), count).expect("the histogram grows to fit");
            self.sum += u128::from(time.nanos()) * u128::from(count);
            self.min = self.min.min(time);
            self.max = self.max.max(time);
        }
    }

    fn quantile(&self, quantile: f64) -> Time {
        let value = self.histogram.value_at_quantile(quantile);
        // The ends are known exactly, so a bucket that holds one is read as that end.
        let ends = if quantile <= 0.5 { [self.min, self.max] } else { [self.max, self.min] };
        let end = ends.into_iter().find(|end| self.histogram.equivalent(value, end.nanos()));
        end.unwrap_or_else(|| Time::from_nanos(self.histogram.median_equivalent(value)))
    }
}

impl Samples {
    /// Adds one time.
    #[inline]
    pub fn record(&mut self, time: Time) {
        match &mut self.streak {
            (latest, count) if *latest == time && *count < u32::MAX => *count += 1,
            streak => self.earlier.add(std::mem::replace(streak, (time, 1))),
        }
    }

    /// Adds all of `other`'s times.
    pub fn merge(&mut self, other: &Self) {
        let (ours, theirs) = (&mut self.earlier, &other.earlier);
        ours.histogram.add(&theirs.histogram).expect("the histogram grows to fit");
        ours.sum += theirs.sum;
        ours.min = ours.min.min(theirs.min);
        ours.max = ours.max.max(theirs.max);
        ours.add(other.streak);
    }

    /// How many times there are.
    pub fn count(&self) -> u64 {
        self.earlier.histogram.len() + u64::from(self.streak.1)
    }

    /// The mean, in milliseconds.
    pub fn mean_ms(&self) -> Option<f64> {
        let (time, count) = self.streak;
        mean_ms(self.earlier.sum + u128::from(time.nanos()) * u128::from(count), self.count())
    }

    /// For each of `quantiles`, the time in milliseconds that this share of the sample does not exceed.
    pub fn quantiles_ms<const N: usize>(&self, quantiles: [f64; N]) -> [Option<f64>; N] {
        if self.earlier.histogram.is_empty() {
            return [(self.count() > 0).then(|| self.streak.0.millis()); N];
        }
        let mut all = self.earlier.clone();
        all.add(self.streak);
        quantiles.map(|quantile| Some(all.quantile(quantile).millis()))
    }
}

/// The mean in milliseconds of `count` times that add up to `nanos`.
pub(super) fn mean_ms(nanos: u128, count: u64) -> Option<f64> {
    (count > 0).then(|| nanos as f64 / (count as f64 * 1e6))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(millis: impl IntoIterator<Item = u64>) -> Samples {
        let mut samples = Samples::default();
        millis.into_iter().for_each(|millis| samples.record(Time::from_millis(millis)));
        samples
    }

    #[test]
    fn percentiles_are_within_a_thousandth_and_the_ends_are_exact() {
        assert_eq!((of([]).mean_ms(), of([]).quantiles_ms([0.5])), (None, [None]));
        let samples = of(1..=1000);
        assert_eq!(samples.mean_ms(), Some(500.5));
        assert_eq!(samples.quantiles_ms([0.0, 1.0]), [Some(1.0), Some(1000.0)]);
        for (measured, exact) in samples.quantiles_ms([0.5, 0.99]).into_iter().zip([500.0, 990.0]) {
            assert!((measured.unwrap() / exact - 1.0).abs() < 0.001);
        }
    }

    #[test]
    fn repeated_times_all_count_and_survive_a_merge() {
        let mut samples = of([0, 0, 7, 7, 7]);
        samples.merge(&of([9, 7, 7]));
        assert_eq!((samples.count(), samples.mean_ms()), (8, Some(5.5)));
        assert_eq!(samples.quantiles_ms([0.25, 0.9]), [Some(0.0), Some(9.0)]);
    }
}

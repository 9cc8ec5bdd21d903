//! Instants and lengths of time, in whole nanoseconds.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub};
use std::str::FromStr;
use std::time::Duration;

use mutexlab_core::parse_time;
use serde::{Deserialize, Serialize};

use crate::{BadInput, refuse};

/// A length of time, or the time since a run began. Sums saturate at [`Time::NEVER`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(u64);

impl Time {
    /// No time, or the start of a run.
    pub const ZERO: Self = Self(0);
    /// Later than anything that happens: about 584 years.
    pub const NEVER: Self = Self(u64::MAX);

    /// A whole number of nanoseconds.
    #[inline]
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// A whole number of microseconds.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros * 1_000)
    }

    /// A whole number of milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis * 1_000_000)
    }

    /// The time nearest to a number of milliseconds that is not negative.
    pub fn from_millis_f64(millis: f64) -> Self {
        Self((millis * 1e6).round() as u64)
    }

    /// In nanoseconds.
    #[inline]
    pub const fn nanos(self) -> u64 {
        self.0
    }

    /// In milliseconds.
    pub fn millis(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// This time multiplied by `factor`, to the nearest nanosecond.
    #[inline]
    pub fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor + 0.5) as u64)
    }
}

impl Add for Time {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;

    /// Panics on a negative result, which clamping would pass off as a measurement.
    #[inline]
    fn sub(self, earlier: Self) -> Self {
        Self(self.0.checked_sub(earlier.0).expect("time runs forwards"))
    }
}

impl Mul<u64> for Time {
    type Output = Self;

    #[inline]
    fn mul(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl From<Duration> for Time {
    #[inline]
    fn from(duration: Duration) -> Self {
        Self(duration.as_nanos().try_into().unwrap_or(u64::MAX))
    }
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        Self::from_nanos(time.0)
    }
}

/// Exact, in the largest unit that fits, and in the form that [`FromStr`] reads: `1.5ms`.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, unit) = match self.0 {
            0 => return f.pad("0"),
            1..1_000 => (0, "ns"),
            1_000..1_000_000 => (3, "us"),
            1_000_000..1_000_000_000 => (6, "ms"),
            _ => (9, "s"),
        };
        let scale = 10_u64.pow(digits);
        let number = format!("{}.{:02$}", self.0 / scale, self.0 % scale, digits as usize);
        f.pad(&format!("{}{unit}", number.trim_end_matches('0').trim_end_matches('.')))
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Time {
    type Err = BadInput;

    fn from_str(text: &str) -> Result<Self, BadInput> {
        match parse_time(text) {
            Ok(time) => Ok(time.into()),
            Err(_) if text.contains("..") => refuse!(
                "`{}` is not one time; to sweep it, add :log=5, :points=5 or :step=",
                text.trim()
            ),
            Err(cause) => Err(BadInput(cause)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_times_as_people_type_them() {
        for text in ["500us", "0.5ms", ".5ms", "500μs", "500µs", " 0.5 MS ", "0.0005s"] {
            assert_eq!(text.parse(), Ok(Time::from_micros(500)), "{text}");
        }
        assert_eq!("0".parse(), Ok(Time::ZERO));
    }

    #[test]
    fn refuses_what_it_would_have_to_guess() {
        let error = |text: &str| text.parse::<Time>().unwrap_err().0;
        assert_eq!(error("5"), "`5` has no unit; write 5ms, 5us or 5s");
        assert!(error("-1ms").contains("negative"));
        assert!(error("2days").contains("one day"));
        assert!(error("NaN").contains("not a time"));
    }

    #[test]
    fn prints_what_it_reads() {
        for text in ["0", "10ns", "100us", "1.5ms", "20ms", "1.000001ms", "100s", "3.000000007s"] {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), text);
        }
    }
}

//! Timers, for algorithms that have no clock.

use std::fmt;
use std::ops::Add;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::parse_time;

/// The name of one of a process's timers. The algorithm chooses the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timer(pub u32);

/// How long a timer runs, in terms of what it must outlast.
///
/// An engine turns this into a time from the longest delay and the longest critical section that its setting
/// allows, so one timeout suits microseconds and continents alike.
///
/// ```
/// # use mutexlab_core::Timeout;
/// let lease = Timeout::delays(2) + Timeout::sections(1);
/// ```
///
/// It can be an option, with any default. Users then give a fixed time, such as `lease=200ms`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Timeout {
    /// This many of the longest one-way message delay,
    pub delays: u32,
    /// plus this many of the longest critical section,
    pub sections: u32,
    /// plus this much time.
    pub fixed: Duration,
    /// The timer runs longer than all that by a random share of it, up to this many percent.
    pub random_percent: u32,
}

impl Timeout {
    const ZERO: Self = Self { delays: 0, sections: 0, fixed: Duration::ZERO, random_percent: 0 };

    /// Outlasts a chain of `count` messages.
    pub const fn delays(count: u32) -> Self {
        Self { delays: count, ..Self::ZERO }
    }

    /// Outlasts `count` stays in the critical section.
    pub const fn sections(count: u32) -> Self {
        Self { sections: count, ..Self::ZERO }
    }

    /// Runs for a time that does not depend on the setting.
    pub const fn fixed(time: Duration) -> Self {
        Self { fixed: time, ..Self::ZERO }
    }

    /// Runs longer by up to `percent` of its length. The engine draws that part from the run's seed,
    /// each time that the timer is set.
    pub const fn plus_random_percent(self, percent: u32) -> Self {
        Self { random_percent: percent, ..self }
    }
}

impl Add for Timeout {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            delays: self.delays + other.delays,
            sections: self.sections + other.sections,
            fixed: self.fixed + other.fixed,
            random_percent: self.random_percent.max(other.random_percent),
        }
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.delays > 0 || (self.sections == 0 && self.fixed.is_zero()))
                .then(|| format!("{} × delay", self.delays)),
            (self.sections > 0).then(|| format!("{} × section", self.sections)),
            (!self.fixed.is_zero()).then(|| humantime::format_duration(self.fixed).to_string()),
            (self.random_percent > 0).then(|| format!("up to {}%", self.random_percent)),
        ];
        f.pad(&parts.into_iter().flatten().collect::<Vec<_>>().join(" + "))
    }
}

impl Serialize for Timeout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Reads a time, and also all that [`Serialize`] writes: to set one option, the defaults of the
/// others are written out and read back.
impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let random = text.strip_suffix('%').and_then(|text| text.rsplit_once(" + up to "));
        let random = random.and_then(|(rest, percent)| Some((rest, percent.parse().ok()?)));
        let (text, random_percent) = random.unwrap_or((&text, 0));
        let (delays, rest) = leading_multiple(text, " × delay");
        let (sections, rest) = leading_multiple(rest, " × section");
        let fixed = match rest {
            "" if !text.is_empty() => Duration::ZERO,
            _ => match parse_time(rest).map_err(D::Error::custom)? {
                Duration::ZERO => {
                    return Err(D::Error::custom("write a time above zero, as in 200ms"));
                }
                time => time,
            },
        };
        Ok(Self { delays, sections, fixed, random_percent })
    }
}

/// The count of `unit` with which the sum `text` begins, or else 0, and the rest of the sum.
fn leading_multiple<'a>(text: &'a str, unit: &str) -> (u32, &'a str) {
    let (term, rest) = text.split_once(" + ").unwrap_or((text, ""));
    let count = term.strip_suffix(unit).and_then(|count| count.parse().ok());
    count.map_or((0, text), |count| (count, rest))
}

/// What a handler asked of one timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimerChange {
    /// Start it, or start it again.
    Set(Timer, Timeout),
    /// Stop it, if it runs.
    Cancel(Timer),
}

impl TimerChange {
    /// The timer that it concerns.
    pub fn timer(self) -> Timer {
        let (Self::Set(timer, _) | Self::Cancel(timer)) = self;
        timer
    }
}

#[cfg(test)]
mod tests {
    use serde::de::value::{Error, StrDeserializer};

    use super::*;

    fn read(text: &str) -> Result<Timeout, String> {
        Timeout::deserialize(StrDeserializer::<Error>::new(text)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_timeout_is_written_as_any_other_time() {
        for (text, millis) in [("1M", 60_000), (".5s", 500), ("50MS", 50), ("2000μs", 2)] {
            assert_eq!(read(text), Ok(Timeout::fixed(Duration::from_millis(millis))), "{text}");
        }
        for (text, cause) in
            [("5", "no unit"), ("0ms", "above zero"), ("1month", "one day"), ("", "not a time")]
        {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn every_timeout_reads_back() {
        for (delays, sections) in [(0, 0), (2, 0), (0, 1), (4, 3)] {
            for fixed in [Duration::ZERO, Duration::from_nanos(90_000_001_500)] {
                for random_percent in [0, 50] {
                    let timeout = Timeout { delays, sections, fixed, random_percent };
                    assert_eq!(read(&timeout.to_string()), Ok(timeout));
                }
            }
        }
    }
}

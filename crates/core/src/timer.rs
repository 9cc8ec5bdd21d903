//! Timers, for algorithms that have no clock.

use std::fmt;
use std::ops::Add;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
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

#[derive(Deserialize)]
#[serde(remote = "Timeout")]
struct Parts {
    delays: u32,
    sections: u32,
    fixed: Duration,
    random_percent: u32,
}

/// Reads the parts that [`Serialize`] writes, and also a time as a user types it.
impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "write a time, as in 200ms")]
        enum Written {
            Typed(String),
            Parts(#[serde(with = "Parts")] Timeout),
        }

        // The bytes of a message or of a saved state do not say which of the two they are.
        if !deserializer.is_human_readable() {
            return Parts::deserialize(deserializer);
        }
        match Written::deserialize(deserializer)? {
            Written::Parts(timeout) => Ok(timeout),
            Written::Typed(text) => match parse_time(&text).map_err(D::Error::custom)? {
                Duration::ZERO => Err(D::Error::custom("write a time above zero, as in 200ms")),
                time => Ok(Self::fixed(time)),
            },
        }
    }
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
    fn a_saved_timeout_reads_back() {
        let fixed = Duration::from_nanos(90_000_001_500);
        let timeout = Timeout { delays: 4, sections: 3, fixed, random_percent: 50 };
        assert_eq!(crate::Saved::new(&timeout).get::<Timeout>(), timeout);
    }
}

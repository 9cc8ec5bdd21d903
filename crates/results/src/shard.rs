//! The shares that an experiment is split into, to run on several machines.

use std::fmt;
use std::str::FromStr;

use mutexlab_harness::{BadInput, refuse};
use serde::{Deserialize, Serialize};

/// One of several shares of an experiment, written `I/N` with I from 1.
///
/// Whole settings go to the shards in turn, which spreads the costly ones evenly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Shard {
    /// Whether the setting at this place in the experiment falls to this shard.
    pub fn holds(self, setting: usize) -> bool {
        setting % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = BadInput;

    fn from_str(text: &str) -> Result<Self, BadInput> {
        let parts = text.split_once('/').map(|(i, n)| (i.trim().parse(), n.trim().parse()));
        let Some((Ok(number), Ok(count @ 1..))) = parts else {
            refuse!("`{text}` is not a shard; write I/N, such as 2/8 for the second of eight");
        };
        if !(1..=count).contains(&number) {
            refuse!("there is no shard {number} of {count}; write 1/{count} to {count}/{count}");
        }
        Ok(Self { number, count })
    }
}

impl TryFrom<String> for Shard {
    type Error = BadInput;

    fn try_from(text: String) -> Result<Self, BadInput> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_setting_falls_to_exactly_one_shard() {
        let shards = ["1/3", "2/3", " 3 / 3"].map(|text| text.parse::<Shard>().unwrap());
        for setting in 0..10 {
            assert_eq!(shards.iter().filter(|shard| shard.holds(setting)).count(), 1);
        }
    }

    #[test]
    fn shards_count_from_one() {
        let error = |text: &str| text.parse::<Shard>().unwrap_err().0;
        assert_eq!(error("0/4"), "there is no shard 0 of 4; write 1/4 to 4/4");
        assert_eq!(error("5/4"), "there is no shard 5 of 4; write 1/4 to 4/4");
        for text in ["3", "1/0", "a/b", "-1/2", "1/2/3"] {
            assert!(error(text).contains("write I/N"), "{text}");
        }
    }
}

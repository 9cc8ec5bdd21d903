//! What a program says about itself.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use mutexlab_core::{About, Family, Sharing, Tolerates};
use mutexlab_harness::{BadInput, bad_input, names, refuse};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::connection::brief;
use crate::numbers::whole;

const FAMILIES: [Family; 5] =
    [Family::Central, Family::Permission, Family::Quorum, Family::Token, Family::Other];

const FAULTS: [(&str, Tolerates); 8] = [
    ("crash", Tolerates::NodeCrash),
    ("server-crash", Tolerates::ServerCrash),
    ("restart", Tolerates::Restart),
    ("server-restart", Tolerates::ServerRestart),
    ("join", Tolerates::Join),
    ("leave", Tolerates::Leave),
    ("loss", Tolerates::Loss),
    ("partition", Tolerates::Partition),
];

/// The answer to `about`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    name: String,
    summary: Option<String>,
    family: Option<String>,
    permits: Option<f64>,
    shares: Option<bool>,
    needs_fifo: Option<bool>,
    linear_in_memory: Option<bool>,
    unfair: Option<bool>,
    tolerates: Option<Vec<String>>,
    #[serde(default, deserialize_with = "whole")]
    max_faults: Option<usize>,
    assumes: Option<String>,
    pub uses_detector: Option<bool>,
    pub handles_withdrawals: Option<bool>,
    /// Whether it may be sent several questions at once.
    pub reads_ahead: Option<bool>,
    /// The default of each option. Without it, any option is passed on.
    pub options: Option<Map<String, Value>>,
    pub option_help: Option<Map<String, Value>>,
    answers: Option<Vec<Extra>>,
    /// The other files that its code is in.
    pub files: Option<Vec<PathBuf>>,
}

/// A question that only a program which lists it is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extra {
    Save,
    IsServer,
    Region,
    View,
    Expected,
}

impl Description {
    pub fn read(line: &str) -> Result<Self, BadInput> {
        if let Ok(Value::Object(answer)) = serde_json::from_str(line)
            && let Some(Value::String(why)) = answer.get("exception").or(answer.get("error"))
        {
            refuse!("{}", why.trim_end());
        }
        serde_json::from_str(line).map_err(|error| {
            bad_input!("its answer to `about` is malformed: {error}\n{}", brief(line))
        })
    }

    pub fn answers(&self, extra: Extra) -> bool {
        self.answers.iter().flatten().any(|&listed| listed == extra)
    }

    /// The same in the form that the engines take, whose few words are never freed.
    pub fn leak(&self) -> Result<About, BadInput> {
        let leak =
            |text: &str| &*String::leak(text.split_whitespace().collect::<Vec<_>>().join(" "));
        if self.name.trim().is_empty() {
            refuse!("its `name` is empty; give it one, such as my-lock");
        }
        let mut about = About::new(leak(&self.name), self.summary.as_deref().map_or("", leak));
        if let Some(family) = &self.family {
            about.family =
                FAMILIES[names::find("family", family, &FAMILIES.map(|it| it.to_string()))?];
        }
        about.sharing = declared_sharing(self.permits, self.shares)?;
        about.needs_fifo = self.needs_fifo == Some(true);
        about.linear_in_memory = self.linear_in_memory == Some(true);
        about.is_fair = self.unfair != Some(true);
        about.assumes = self.assumes.as_deref().map(leak);

        let fault =
            |name: &String| Ok(FAULTS[names::find("fault", name, &FAULTS.map(|it| it.0))?].1);
        let faults = self.tolerates.iter().flatten().map(fault);
        let faults = faults.collect::<Result<Vec<_>, BadInput>>()?;
        match (faults.is_empty(), self.max_faults.unwrap_or(1)) {
            (true, _) => Ok(about),
            (false, 0) => refuse!("it tolerates faults, but `max_faults` is 0; raise that"),
            (false, most) => Ok(about.tolerates(most, faults.leak())),
        }
    }
}

/// What a program means by its `permits` and `shares`, in either protocol.
pub fn declared_sharing(permits: Option<f64>, shares: Option<bool>) -> Result<Sharing, BadInput> {
    let number = permits.unwrap_or(1.0);
    let permits = NonZeroUsize::new(number as usize).filter(|_| number.fract() == 0.0);
    match (permits.map(Sharing::Permits), shares == Some(true)) {
        (None, _) => refuse!("`permits` is {number}; give a whole number of 1 or more"),
        (Some(sharing), false) => Ok(sharing),
        (Some(Sharing::MUTEX), true) => Ok(Sharing::Readers),
        (Some(_), true) => refuse!(
            "a lock is a semaphore or a reader-writer lock, not both; drop `permits` or `shares`"
        ),
    }
}

//! The words that programs use for their events.

use mutexlab_text::unit::{squeezed, words};
use rustc_hash::FxHashMap;

use super::choices::WordChoice;
use crate::log::Action::{self, Crash, Enter, Exit, Request, Withdraw};

/// What the word of a row says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The node did this. The word has this position in the [`Vocabulary`].
    Did(Action, Option<u8>),
    /// What follows is judged, but not measured. `compare --logs` writes this.
    LastRequests,
    /// The row is about something else than the lock.
    Other,
    Unknown,
}

/// In lower case and without punctuation. A word that could also tell of something else, such as
/// `start`, `done` or `grant`, is left out.
#[rustfmt::skip]
const WORDS: [(Action, &[&str]); 5] = [
    (Request, &[
        "request", "requested", "requesting", "requests", "req", "want", "wants", "wanted", "ask",
        "asks", "try", "trying", "attempt", "wait", "waiting", "acquiring", "locking",
    ]),
    (Enter, &[
        "enter", "entered", "entering", "enters", "entry", "acquired", "acquires", "locked",
        "granted", "obtained", "held", "acq", "acquire", "lock",
    ]),
    (Exit, &[
        "exit", "exited", "exiting", "exits", "release", "released", "releasing", "releases", "rel",
        "leave", "leaving", "leaves", "left", "unlock", "unlocking", "unlocked",
    ]),
    (Withdraw, &[
        "withdraw", "withdrawn", "withdraws", "withdrew", "timeout", "timedout", "cancel",
        "canceled", "cancelled", "abort", "aborted", "giveup", "givesup", "gaveup",
    ]),
    (Crash, &["crash", "crashed", "killed", "died"]),
];
/// What may stand before or after a word, as in `enter_cs` and `lock acquired`.
#[rustfmt::skip]
const OBJECTS: [&str; 8] = [
    "thecriticalsection", "criticalsection", "criticalregion", "critical", "thelock", "lock",
    "mutex", "cs",
];
/// Words that have a meaning only beside an object, as in `cs_start`.
#[rustfmt::skip]
const WITH_OBJECT: [(&str, Action); 10] = [
    ("start", Enter), ("begin", Enter), ("got", Enter), ("taken", Enter), ("in", Enter),
    ("out", Exit), ("end", Exit), ("done", Exit), ("failed", Withdraw), ("denied", Withdraw),
];
/// An event that begins or ends with one of these tells of a message, or of the program as a whole.
#[rustfmt::skip]
const OTHERS: [&str; 20] = [
    "send", "sent", "sending", "recv", "receive", "received", "reply", "ack", "heartbeat", "ping",
    "tick", "init", "startup", "shutdown", "listening", "connect", "connected", "stuck", "deadlock",
    "deadlocked",
];
/// A log may have a different text in each row, and those are not worth remembering.
const MOST_REMEMBERED: usize = 1_000;

/// The action that `word` is known for, and whether it is the name of the call that locks.
fn known(word: &str) -> Option<(Action, bool)> {
    let listed = |word: &str| {
        let (action, _) = WORDS.iter().find(|(_, words)| words.contains(&word))?;
        Some((*action, matches!(word, "acquire" | "lock")))
    };
    let beside_object = |object: &&str| {
        let rest = word.strip_prefix(object).or(word.strip_suffix(object))?;
        // `lock_start` may be the start of the call, and `lock_out` a refusal.
        let is_clear =
            !object.contains("lock") || matches!(rest, "got" | "taken" | "failed" | "denied");
        let special = WITH_OBJECT.iter().find(|&&(word, _)| is_clear && word == rest);
        special.map(|&(_, action)| (action, false)).or_else(|| listed(rest))
    };
    let failed_call = || {
        let rest = word.strip_prefix("acquire").or(word.strip_prefix("request"))?;
        let is_failure = rest == "failed" || listed(rest).is_some_and(|it| it.0 == Withdraw);
        is_failure.then_some((Withdraw, false))
    };
    listed(word).or_else(|| OBJECTS.iter().find_map(beside_object)).or_else(failed_call)
}

/// A word of the log that names an action.
pub(super) struct Word {
    /// As it was first written.
    pub text: String,
    /// `acquire` and `lock` name the call, which may fail, and may be logged before or after it.
    pub names_the_call: bool,
    /// Whether `--word` gave its meaning.
    pub is_given: bool,
}

/// The meanings of the words of one run.
#[derive(Default)]
pub(super) struct Vocabulary {
    given: Vec<WordChoice>,
    remembered: FxHashMap<String, Meaning>,
    pub words: Vec<Word>,
}

impl Vocabulary {
    pub fn new(given: &[WordChoice]) -> Self {
        Self { given: given.to_vec(), ..Self::default() }
    }

    /// What `--word` says of `word`. Of two choices, the later holds.
    fn choice(&self, word: Option<&str>) -> Option<Option<Action>> {
        self.given.iter().rfind(|it| it.word.as_deref() == word).map(|it| it.action)
    }

    /// The action that `text` names, if it names one.
    pub fn action(&self, text: &str) -> Option<Action> {
        let word = squeezed(text);
        self.choice(Some(&word)).unwrap_or_else(|| known(&word).map(|(action, _)| action))
    }

    #[inline]
    pub fn meaning(&mut self, text: &str) -> Meaning {
        self.remembered.get(text).copied().unwrap_or_else(|| {
            let meaning = self.look_up(text);
            if self.remembered.len() < MOST_REMEMBERED {
                self.remembered.insert(text.to_owned(), meaning);
            }
            meaning
        })
    }

    fn look_up(&mut self, text: &str) -> Meaning {
        let word = squeezed(text);
        let is_given = self.choice(Some(&word)).is_some();
        if word == "lastrequests" {
            return Meaning::LastRequests;
        }
        let Some(action) = self.action(text) else {
            let parts = words(text);
            let mut ends = parts.first().into_iter().chain(parts.last());
            let is_other = ends.any(|end| OTHERS.contains(&end.as_str()));
            let is_explained = is_given || is_other || self.choice(None).is_some();
            return if is_explained && !text.is_empty() {
                Meaning::Other
            } else {
                Meaning::Unknown
            };
        };
        let place =
            self.words.iter().position(|it| squeezed(&it.text) == word).unwrap_or_else(|| {
                let names_the_call = known(&word).is_some_and(|(_, is_call)| is_call);
                self.words.push(Word { text: text.to_owned(), names_the_call, is_given });
                self.words.len() - 1
            });
        Meaning::Did(action, place.try_into().ok())
    }

    pub fn word(&self, place: Option<u8>) -> Option<&Word> {
        self.words.get(usize::from(place?))
    }
}

//! Holds the run so far to what a scenario expects.

use mutexlab_core::Phase;
use mutexlab_harness::setting::Target;
use mutexlab_harness::{Error, Finding, Verdict, names};

use super::interpreter::Interpreter;
use super::statement::{Expectation, kind_word};
use crate::model::Rules;

/// Returns an [`Error::Expectation`] made from a format string.
macro_rules! unmet {
    ($($format:tt)*) => { return Err(Error::Expectation(format!($($format)*))) };
}

impl Interpreter<'_> {
    pub fn verify(&self, expectation: &Expectation) -> Result<(), Error> {
        let seen = &self.world.observer;
        match expectation {
            Expectation::Phase(phase, nodes) => self.verify_phase(*phase, nodes)?,
            Expectation::Entries(nodes) => {
                let nodes = self.resolve_all(nodes)?;
                if nodes != seen.entries {
                    unmet!("expected the entries {nodes:?}, but they are {:?}", seen.entries);
                }
            }
            Expectation::Messages(count, kind) => {
                let counts = |sent| kind.as_ref().is_none_or(|kind| *kind == kind_word(sent));
                let sent = seen.messages.iter().filter(|message| counts(message.kind)).count();
                if sent != *count {
                    unmet!("expected a message count of {count}, but it is {sent}");
                }
            }
            Expectation::InFlight(selector) if self.select(selector)?.is_empty() => {
                unmet!("expected {selector} to be in flight, but {}", self.traffic());
            }
            Expectation::Quiet if self.world.in_flight() > 0 => {
                unmet!("expected nothing in flight, but {}", self.traffic());
            }
            Expectation::InFlight(_) | Expectation::Quiet => {}
            Expectation::State(node, text) => {
                let state = self.world.local_state(self.resolve(*node)?).describe();
                if !state.contains(text) {
                    unmet!("expected `{text}` in the state of node {node}, but it is `{state}`");
                }
            }
            Expectation::Verdict(expected) => match self.finding() {
                Some(Finding { verdict, story, .. }) if verdict != *expected => {
                    unmet!("expected the verdict {expected}, but it is {verdict}: {story}");
                }
                None if *expected != Verdict::Ok => {
                    unmet!("expected the verdict {expected}, but it is ok");
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn verify_phase(&self, expected: Phase, nodes: &[Target]) -> Result<(), Error> {
        if let (true, Some(node)) = (nodes.is_empty(), self.world.nodes_that_are(expected).next()) {
            unmet!("expected nobody to be {expected}, but node {node} is");
        }
        for node in self.resolve_all(nodes)? {
            let phase = self.world.phase(node);
            if phase != expected {
                unmet!("expected node {node} to be {expected}, but it is {phase}");
            }
        }
        Ok(())
    }

    fn traffic(&self) -> String {
        let steps = self
            .world
            .oldest_first()
            .into_iter()
            .map(|place| format!("`{}`", self.line(self.world.arrival(place))));
        match self.world.in_flight() {
            0 => "nothing is".to_owned(),
            _ => format!("what is pending is {}", names::in_words(steps)),
        }
    }
}

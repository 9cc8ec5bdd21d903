//! Judges the run so far, and holds it to what a scenario expects.

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::setting::Target;
use mutexlab_harness::{BadInput, Finding, Verdict, names, refuse};

use super::interpreter::Interpreter;
use super::statement::{Expectation, kind_word};
use crate::flood::{Flood, Probe};
use crate::model::ProcessMisuse;
use crate::search::{Liveness, liveness_of};

impl Interpreter<'_> {
    /// What has gone wrong so far. Waiters are judged as if every pause and cut ended now.
    pub fn finding(&self) -> Option<Finding> {
        self.flood().map(|it| it.finding()).or_else(|| self.finding_within(Liveness::THOROUGH))
    }

    /// The messages that multiply from here on, unless something worse has happened.
    pub fn flood(&self) -> Option<Flood> {
        let is_sound = self.world.observer.overlap.is_none() && self.misuse.is_none();
        is_sound.then(|| Probe::THOROUGH.run(&self.world, &mut 0)).flatten()
    }

    /// What has gone wrong other than a flood, as far as it can be told in `max_bytes` of memory.
    pub fn finding_within(&self, max_bytes: usize) -> Option<Finding> {
        let finding = |verdict, nodes, story| Some(Finding { verdict, nodes, at: None, story });
        if let Some(overlap) = &self.world.observer.overlap {
            return Some(overlap.clone());
        }
        if let Some(ProcessMisuse { node, misuse }) = &self.misuse {
            return finding(Verdict::Misuse, vec![*node], format!("node {node} {misuse}"));
        }
        match liveness_of(&self.world, max_bytes) {
            Liveness::Served => None,
            Liveness::Stuck(nodes) => {
                let (wait, them) =
                    if nodes.len() == 1 { ("waits", "it") } else { ("wait", "them") };
                let story = format!("{} {wait}, and nothing pending can serve {them}", who(&nodes));
                finding(Verdict::Stuck, nodes, story)
            }
            Liveness::Unknown(nodes) => {
                let story = format!("no way to serve {} was found, nor ruled out", who(&nodes));
                finding(Verdict::Limit, nodes, story)
            }
        }
    }

    pub fn verify(&self, expectation: &Expectation) -> Result<(), BadInput> {
        let seen = &self.world.observer;
        match expectation {
            Expectation::Phase(phase, nodes) => self.verify_phase(*phase, nodes)?,
            Expectation::Entries(nodes) => {
                let nodes = self.resolve_all(nodes)?;
                if nodes != seen.entries {
                    refuse!("expected the entries {nodes:?}, but they are {:?}", seen.entries);
                }
            }
            Expectation::Messages(count, kind) => {
                let counts = |sent| kind.as_ref().is_none_or(|kind| *kind == kind_word(sent));
                let sent = seen.messages.iter().filter(|message| counts(message.kind)).count();
                if sent != *count {
                    refuse!("expected a message count of {count}, but it is {sent}");
                }
            }
            Expectation::InFlight(selector) if self.select(selector)?.is_empty() => {
                refuse!("expected {selector} to be in flight, but {}", self.traffic());
            }
            Expectation::Quiet if self.world.in_flight() > 0 => {
                refuse!("expected nothing in flight, but {}", self.traffic());
            }
            Expectation::InFlight(_) | Expectation::Quiet => {}
            Expectation::State(node, text) => {
                let state = self.world.local_state(self.resolve(*node)?).process.describe();
                if !state.contains(text) {
                    refuse!("expected `{text}` in the state of node {node}, but it is `{state}`");
                }
            }
            Expectation::Verdict(expected) => match self.finding() {
                Some(Finding { verdict, story, .. }) if verdict != *expected => {
                    refuse!("expected the verdict {expected}, but it is {verdict}: {story}");
                }
                None if *expected != Verdict::Ok => {
                    refuse!("expected the verdict {expected}, but it is ok");
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn verify_phase(&self, expected: Phase, nodes: &[Target]) -> Result<(), BadInput> {
        if let (true, Some(node)) = (nodes.is_empty(), self.world.nodes_that_are(expected).next()) {
            refuse!("expected nobody to be {expected}, but node {node} is");
        }
        for node in self.resolve_all(nodes)? {
            let phase = self.world.phase(node);
            if phase != expected {
                refuse!("expected node {node} to be {expected}, but it is {phase}");
            }
        }
        Ok(())
    }

    pub fn resolve_all(&self, targets: &[Target]) -> Result<Vec<NodeId>, BadInput> {
        targets.iter().map(|&target| self.resolve(target)).collect()
    }

    fn traffic(&self) -> String {
        let steps = self.places().into_iter().map(|place| format!("`{}`", self.name(place)));
        match self.world.in_flight() {
            0 => "nothing is".to_owned(),
            _ => format!("what is pending is {}", names::in_words(steps)),
        }
    }
}

/// "node 1", or "nodes 1 and 2".
pub(super) fn who(nodes: &[NodeId]) -> String {
    format!("node{} {}", if nodes.len() == 1 { "" } else { "s" }, names::in_words(nodes))
}

//! Writes a simulated run down, step by step.

use std::fmt::Debug;

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::trace::{Cause, Choice, Step, Trace, TracedMessage};
use mutexlab_harness::{BadInput, Finding, Time, refuse};

/// Nothing is written past this, which is far beyond what anyone can read, so that the states of a
/// long run cannot fill the memory.
const MAX_STEPS_AND_MESSAGES: usize = 100_000;

pub struct Tracer {
    trace: Trace,
    is_down: Vec<bool>,
}

/// How far a trace had come at one moment.
#[derive(Clone, Copy)]
pub struct Mark {
    steps: usize,
    messages: usize,
    choices: usize,
}

impl Tracer {
    pub fn new(algorithm: &str, nodes: usize, initial_states: Vec<String>) -> Self {
        Self {
            is_down: vec![false; initial_states.len()],
            trace: Trace {
                title: algorithm.to_owned(),
                algorithm: algorithm.to_owned(),
                nodes,
                initial_states,
                steps: Vec::new(),
                messages: Vec::new(),
                schedule: Vec::new(),
                finding: None,
            },
        }
    }

    pub fn choice(&mut self, choice: Choice) {
        if !self.is_full() {
            self.trace.schedule.push(choice);
        }
    }

    pub fn step(&mut self, at: Time, node: NodeId, cause: Cause, phase: Phase, state: &dyn Debug) {
        let is_down = &mut self.is_down[node.index()];
        match cause {
            Cause::Absent | Cause::Crash | Cause::Leave => *is_down = true,
            Cause::Restart | Cause::Join => *is_down = false,
            _ => {}
        }
        if self.is_full() {
            return;
        }
        let state =
            if self.is_down[node.index()] { Step::DOWN.to_owned() } else { format!("{state:?}") };
        let sent = Vec::new();
        self.trace.steps.push(Step { at: Some(at), node, cause, sent, phase, state, note: None });
    }

    /// Adds a message to the latest step, and returns its place in the trace.
    pub fn sent(&mut self, message: TracedMessage) -> u32 {
        let index = self.trace.messages.len();
        if !self.is_full() {
            self.trace.messages.push(message);
            self.trace.steps.last_mut().expect("only steps send").sent.push(index);
        }
        index as u32
    }

    pub fn is_full(&self) -> bool {
        self.trace.steps.len() + self.trace.messages.len() > MAX_STEPS_AND_MESSAGES
    }

    pub fn mark(&self) -> Mark {
        let Trace { steps, messages, schedule, .. } = &self.trace;
        Mark { steps: steps.len(), messages: messages.len(), choices: schedule.len() }
    }

    /// Forgets what came after `mark`.
    pub fn rewind(&mut self, mark: Mark) {
        self.trace.steps.truncate(mark.steps);
        self.trace.messages.truncate(mark.messages);
        self.trace.schedule.truncate(mark.choices);
    }

    pub fn finish(self, finding: Option<Finding>) -> Result<Trace, BadInput> {
        if self.is_full() {
            refuse!(
                "this run has more than {MAX_STEPS_AND_MESSAGES} steps and messages, too many to trace; \
                 lower --entries or --nodes"
            );
        }
        Ok(Trace { finding, ..self.trace })
    }
}

//! Writes a run that a search found as a scenario.

use mutexlab_harness::{BadInput, Basis, Finding, Verdict, bad_input};

use super::describe::{commented_out, not_repeated, numbered};
use super::interpreter::Interpreter;
use super::script::header;
use crate::erased::AnyAlgorithm;
use crate::fair_run::FairRun;
use crate::finding::{nodes_in_words, untimed};
use crate::flood::Flood;
use crate::model::{Execution, Setup};

/// How many steps are shown of the way in which a stuck run ends.
const SHOWN_OF_THE_END: usize = 40;

/// A run that breaks a property.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// What goes wrong. A replay of the scenario finds the same.
    pub finding: Finding,
    /// How many steps lead to the violation.
    pub steps: usize,
    /// The run as a [`Scenario`](crate::Scenario), with numbered steps and what each one does.
    /// It is empty if no scenario can repeat the run, and the finding then says why.
    pub scenario: String,
    /// Whether what goes wrong is that messages multiply.
    pub(crate) is_flood: bool,
}

impl Counterexample {
    /// Writes down `run`, which a search has shown to be `at_least` so bad. To judge its waiters
    /// may take `max_bytes` of memory.
    pub(crate) fn of(
        algorithm: &AnyAlgorithm,
        setup: &Setup,
        run: &Execution,
        at_least: Verdict,
        max_bytes: usize,
    ) -> Self {
        Self::replayed(algorithm, setup, run, at_least, max_bytes).unwrap_or_else(|why| {
            let story = format!("a run ended as `{at_least}`, but it cannot be shown: {why}");
            let finding = untimed(at_least, vec![], story);
            Self { finding, steps: run.moves.len(), scenario: String::new(), is_flood: false }
        })
    }

    /// The same, or why a replay would not find what the search found.
    pub(crate) fn replayed(
        algorithm: &AnyAlgorithm,
        setup: &Setup,
        run: &Execution,
        at_least: Verdict,
        max_bytes: usize,
    ) -> Result<Self, BadInput> {
        let mut interpreter = Interpreter::new(setup, &run.absent);
        let steps = interpreter.describe_all(&run.moves)?;
        let mut body = numbered(&steps, 0);
        let flood = interpreter.flood();
        let found =
            flood.as_ref().map(Flood::finding).or_else(|| interpreter.finding_within(max_bytes));
        let mut finding = found.ok_or_else(not_repeated)?;
        if finding.verdict < at_least {
            let is_undecided = (finding.verdict, at_least) == (Verdict::Limit, Verdict::Stuck);
            let undecided = || bad_input!("in a replay, {}", finding.story);
            return Err(if is_undecided { undecided() } else { not_repeated() });
        }
        let sequel = match &flood {
            Some(flood) => interpreter.multiply(flood, steps.len()),
            None if finding.verdict == Verdict::Stuck => interpreter.end(&finding, max_bytes),
            None => None,
        };
        if let Some((text, last_finding)) = sequel {
            body += &text;
            finding = last_finding;
        }
        let title = format!("A counterexample to {}: {}", algorithm.about().name, finding.verdict);
        let scenario = header(&title, algorithm, setup, &run.absent) + &body;
        Ok(Self { finding, steps: steps.len(), scenario, is_flood: flood.is_some() })
    }
}

impl Interpreter<'_> {
    /// The lines that settle a run that is `stuck`, and the finding after them.
    fn end(&mut self, stuck: &Finding, max_bytes: usize) -> Option<(String, Finding)> {
        let (mut run, mut shown, mut more) = (FairRun::default(), Vec::new(), 0);
        while let Some(step) = self.next_of(&mut run) {
            let described = self.describe(step).ok()?;
            if shown.len() < SHOWN_OF_THE_END { shown.push(described) } else { more += 1 }
        }
        if shown.is_empty() {
            return None;
        }
        let waiters = nodes_in_words(&stuck.nodes);
        let mut text = match stuck.basis {
            Some(Basis::TimedOut) => format!("\n# From here a long run does not serve {waiters}."),
            _ => format!("\n# From here no order of steps serves {waiters}."),
        };
        text += " Here is one order.\n";
        text += "settle\n";
        text += &commented_out(&shown);
        if more > 0 {
            text += &format!("#   and {more} more\n");
        }
        Some((text, self.finding_within(max_bytes).filter(|it| it.verdict >= Verdict::Stuck)?))
    }

    /// The lines that show how `flood` begins after `before` steps, and the finding after them.
    fn multiply(&mut self, flood: &Flood, before: usize) -> Option<(String, Finding)> {
        let steps = self.describe_all(&flood.first_steps).ok().filter(|steps| !steps.is_empty())?;
        let text =
            "\n# From here the messages multiply, with no new request. This is how it begins.\n";
        Some((text.to_owned() + &numbered(&steps, before), self.flood()?.finding()))
    }
}

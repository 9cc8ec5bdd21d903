//! Writes a run that a search found as a scenario.

use mutexlab_core::{Input, NodeId};
use mutexlab_harness::trace::{Cause, Step};
use mutexlab_harness::{Finding, Verdict, names};

use super::course::Course;
use super::expect::who;
use super::header;
use super::recorder::Recorder;
use super::stage::Stage;
use super::statement::{Move, Verb};
use crate::Subject;
use crate::model::{Action, Run, Setup, way_up};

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
    pub scenario: String,
}

/// A step, and what came of it.
struct Told {
    step: String,
    effects: String,
}

impl Counterexample {
    /// Tells `run`, which a search has shown to be `at_least` so bad.
    pub(crate) fn of(subject: &Subject, setup: &Setup, run: &Run, at_least: Verdict) -> Self {
        let mut stage = Stage::new(setup, &run.absent);
        let perform = |action| {
            let step = stage.spell(action);
            stage.tell(&step)
        };
        let steps: Vec<Told> = run.actions.iter().map(perform).collect();
        let mut body = table(&steps, |number| format!("{number:>2}."));
        let mut finding = stage.finding().expect("a replay finds what the search found");
        if finding.verdict.max(at_least) == Verdict::Stuck {
            let ending = stage.ending();
            if !ending.is_empty() {
                let who = who(&finding.nodes);
                body +=
                    &format!("\n# From here no order of steps serves {who}. Here is one order.\n");
                body += "settle\n";
                body += &table(&ending[..ending.len().min(SHOWN_OF_THE_END)], |_| "#  ".to_owned());
                if ending.len() > SHOWN_OF_THE_END {
                    body += &format!("#   and {} more\n", ending.len() - SHOWN_OF_THE_END);
                }
                finding = stage.finding().expect("a waiter that is stuck stays stuck");
            }
        }
        let title = format!("A counterexample to {}: {}", subject.about().name, finding.verdict);
        let scenario = header(&title, subject, setup, &run.absent) + &body;
        Self { finding, steps: steps.len(), scenario }
    }
}

fn table(steps: &[Told], label: impl Fn(usize) -> String) -> String {
    let width = steps.iter().map(|told| told.step.chars().count()).max().unwrap_or(0);
    let line = |(Told { step, effects }, number): (&Told, usize)| match effects.is_empty() {
        true => format!("{} {step}\n", label(number)),
        false => format!("{} {step:width$}  # {effects}\n", label(number)),
    };
    steps.iter().zip(1..).map(line).collect()
}

impl Stage<'_> {
    fn spell(&self, action: &Action) -> Move {
        let at = |verb, node: NodeId| Move::At(verb, node.into());
        match *action {
            Action::Handle(node, Input::Request) => at(Verb::Request, node),
            Action::Handle(node, Input::Release) => at(Verb::Release, node),
            Action::Handle(node, Input::Timer(timer)) => Move::Timer(node.into(), Some(timer)),
            Action::Handle(node, ref input) => {
                let position = self.world.position_of(node, input);
                self.name((node, position.expect("a search delivers only what can arrive")))
            }
            Action::Strike(node, fault) => at(Verb::Transit(fault.transition()), node),
            Action::BringUp(node) => at(Verb::Transit(way_up(self.world.status(node))), node),
        }
    }

    fn tell(&mut self, step: &Move) -> Told {
        let seen = &self.world.observer;
        let (steps, entries) = (seen.steps.len(), seen.entries.len());
        self.perform(step).expect("a search takes only steps that are possible");
        let seen = &self.world.observer;
        let mut effects: Vec<String> =
            seen.steps[steps..].iter().flat_map(|it| seen.retell(it)).collect();
        effects.extend(seen.entries[entries..].iter().map(|node| format!("{node} enters")));
        effects.extend(self.broken.iter().map(|it| format!("{} {}", it.node, it.misuse)));
        let effects = effects.join("; ").replace(char::is_control, " ");
        Told { step: step.to_string(), effects }
    }

    /// Settles, and tells each step of that.
    fn ending(&mut self) -> Vec<Told> {
        let mut course = Course::settle();
        let mut told = Vec::new();
        while self.check_length().is_ok()
            && let Some(step) = course.next_step(self)
        {
            told.push(self.tell(&step));
        }
        told
    }
}

impl Recorder {
    /// What `step` sent or lost, with the receivers of one message named together.
    fn retell(&self, step: &Step) -> Vec<String> {
        if let Cause::Lose(index) = step.cause {
            let lost = &self.messages[index];
            return vec![format!("{} from {} to {} is lost", lost.text, lost.from, lost.to)];
        }
        let same_text = |&a: &usize, &b: &usize| self.messages[a].text == self.messages[b].text;
        let tell = |copies: &[usize]| {
            let receivers = names::in_words(copies.iter().map(|&index| self.messages[index].to));
            format!("{} sends {} to {receivers}", step.node, self.messages[copies[0]].text)
        };
        step.sent.chunk_by(same_text).map(tell).collect()
    }
}

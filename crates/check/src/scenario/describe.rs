//! Takes the steps that a search found, and says what each one did.

use mutexlab_core::{Input, NodeId};
use mutexlab_harness::faults::Transition;
use mutexlab_harness::trace::{Cause, Step};
use mutexlab_harness::{BadInput, bad_input, names};
use mutexlab_text::layout;
use mutexlab_text::layout::Align;

use super::interpreter::Interpreter;
use super::recorder::Recorder;
use super::statement::{Command, Verb};
use crate::model::{Action, transition_up};

/// How much is shown of what one step did, in characters.
const SHOWN_OF_A_STEP: usize = 2_000;

/// A step, and what came of it.
pub(super) struct DescribedStep {
    step: String,
    effects: String,
}

impl Interpreter<'_> {
    pub fn describe_all(&mut self, actions: &[Action]) -> Result<Vec<DescribedStep>, BadInput> {
        let describe = |action: &Action| {
            let step = self.spell(action).ok_or_else(not_repeated)?;
            let mut described = self.describe(&step)?;
            if let Action::EarlyTimer(..) = action {
                let separator = if described.effects.is_empty() { "" } else { "; " };
                described.effects = format!("too early{separator}{}", described.effects);
            }
            Ok(described)
        };
        actions.iter().map(describe).collect()
    }

    pub fn describe(&mut self, step: &Command) -> Result<DescribedStep, BadInput> {
        self.check_length()?;
        let seen = &self.world.observer;
        let (steps, entries) = (seen.steps.len(), seen.entries.len());
        self.perform(step).map_err(|_| not_repeated())?;
        let seen = &self.world.observer;
        let mut effects: Vec<String> =
            seen.steps[steps..].iter().flat_map(|it| seen.describe_messages(it)).collect();
        effects.extend(seen.entries[entries..].iter().map(|node| format!("{node} enters")));
        effects.extend(self.misuse.iter().map(|it| format!("{} {}", it.node, it.misuse)));
        // The finding has the further lines of a traceback.
        let effects = effects.join("; ");
        let mut effects = effects.lines().next().unwrap_or_default().replace(char::is_control, " ");
        if let Some((end, _)) = effects.char_indices().nth(SHOWN_OF_A_STEP) {
            effects = format!("{} ...", &effects[..end]);
        }
        // Only a diagram needs the states, and they may grow with every step.
        self.world.observer.steps[steps..].iter_mut().for_each(|it| it.state = String::new());
        Ok(DescribedStep { step: step.to_string(), effects })
    }

    pub fn spell(&self, action: &Action) -> Option<Command> {
        let at = |verb, node: NodeId| Command::At(verb, node.into());
        Some(match *action {
            Action::Handle(node, Input::Request) => at(Verb::Request, node),
            Action::Handle(node, Input::Release) => at(Verb::Release, node),
            Action::Withdraw(node) => at(Verb::Withdraw, node),
            Action::Handle(node, Input::Timer(timer)) | Action::EarlyTimer(node, timer) => {
                Command::Timer(node.into(), Some(timer))
            }
            Action::Handle(node, ref input) => {
                self.name((node, self.world.position_of(node, input)?))
            }
            Action::Lose(node, ref input) | Action::LoseExposed(node, ref input) => {
                Command::Lose(self.selector((node, self.world.position_in_flight(node, input)?)))
            }
            Action::Suspect(link) => {
                Command::Suspect { peer: link.from.into(), by: link.to.into() }
            }
            Action::Trust(link) => Command::Trust { peer: link.from.into(), by: link.to.into() },
            Action::Split(side) => {
                Command::Split(side.members().into_iter().map(Into::into).collect())
            }
            Action::Reunite => Command::Reunite,
            Action::Stop(node, fault) => at(Verb::Transit(fault.transition()), node),
            Action::Resume(node) => at(Verb::Transit(Transition::Resume), node),
            Action::BringUp(node) => {
                at(Verb::Transit(transition_up(self.world.status(node))), node)
            }
        })
    }
}

impl Recorder {
    /// What `step` sent or lost, with the receivers of one message named together.
    fn describe_messages(&self, step: &Step) -> Vec<String> {
        if let Cause::Lose(index) = step.cause {
            let lost = &self.messages[index];
            return vec![format!("{} from {} to {} is lost", lost.text, lost.from, lost.to)];
        }
        let same_text = |&a: &usize, &b: &usize| self.messages[a].text == self.messages[b].text;
        let describe = |copies: &[usize]| {
            let receivers = names::in_words(copies.iter().map(|&index| self.messages[index].to));
            format!("{} sends {} to {receivers}", step.node, self.messages[copies[0]].text)
        };
        step.sent.chunk_by(same_text).map(describe).collect()
    }
}

pub(super) fn not_repeated() -> BadInput {
    bad_input!(
        "the same steps went another way in a replay. A handler must depend on nothing but its \
         state and its arguments, and `Eq` must compare all of that state"
    )
}

/// The lines of steps that follow `before` others.
pub(super) fn numbered(steps: &[DescribedStep], before: usize) -> String {
    let line = |(text, number)| format!("{number:>2}. {text}\n");
    aligned(steps).into_iter().zip(before + 1..).map(line).collect()
}

/// The lines of steps that are only shown, and that a replay passes over.
pub(super) fn commented_out(steps: &[DescribedStep]) -> String {
    aligned(steps).iter().map(|text| format!("#   {text}\n")).collect()
}

fn aligned(steps: &[DescribedStep]) -> Vec<String> {
    let row = |DescribedStep { step, effects }: &DescribedStep| {
        let comment = if effects.is_empty() { String::new() } else { format!("# {effects}") };
        [step.clone(), comment]
    };
    let rows: Vec<_> = steps.iter().map(row).collect();
    layout::lines(&rows, &[Align::Left; 2], 2)
}

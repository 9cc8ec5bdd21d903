//! Takes the steps that a search found, and says what each one did.

use mutexlab_harness::trace::{Cause, Step};
use mutexlab_harness::{BadInput, bad_input, names};
use mutexlab_text::layout;
use mutexlab_text::layout::Align;

use super::interpreter::Interpreter;
use super::recorder::Recorder;
use crate::fault::Fault;
use crate::model::{Move, Next};

/// How much is shown of what one step did, in characters.
const SHOWN_OF_A_STEP: usize = 2_000;

/// A step, and what came of it.
pub(super) struct DescribedStep {
    step: String,
    effects: String,
}

impl Interpreter<'_> {
    pub fn describe_all(&mut self, moves: &[Move]) -> Result<Vec<DescribedStep>, BadInput> {
        let describe = |step: &Move| {
            let mut described = self.describe(self.world.find(step).ok_or_else(not_repeated)?)?;
            if step.fault == Some(Fault::EarlyTimer) {
                let separator = if described.effects.is_empty() { "" } else { "; " };
                described.effects = format!("too early{separator}{}", described.effects);
            }
            Ok(described)
        };
        moves.iter().map(describe).collect()
    }

    pub fn describe(&mut self, action: Next) -> Result<DescribedStep, BadInput> {
        self.check_length()?;
        let seen = &self.world.observer;
        let (steps, entries) = (seen.steps.len(), seen.entries.len());
        let step = self.take(action)?;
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
        Ok(DescribedStep { step, effects })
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

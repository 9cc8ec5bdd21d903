//! Writes a run that a search found as a scenario.

use mutexlab_core::{Input, NodeId};
use mutexlab_harness::trace::{Cause, Step};
use mutexlab_harness::{BadInput, Finding, Verdict, bad_input, names};

use super::course::Course;
use super::expect::who;
use super::header;
use super::recorder::Recorder;
use super::stage::Stage;
use super::statement::{Move, Verb};
use crate::Subject;
use crate::flood::Flood;
use crate::model::{Action, Run, Setup, way_up};

/// How many steps are shown of the way in which a stuck run ends.
const SHOWN_OF_THE_END: usize = 40;

/// How much is shown of what one step did, in characters.
const SHOWN_OF_A_STEP: usize = 2_000;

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

/// A step, and what came of it.
struct Told {
    step: String,
    effects: String,
}

impl Counterexample {
    /// Tells `run`, which a search has shown to be `at_least` so bad. To judge its waiters may take
    /// `max_bytes` of memory.
    pub(crate) fn of(
        subject: &Subject,
        setup: &Setup,
        run: &Run,
        at_least: Verdict,
        max_bytes: usize,
    ) -> Self {
        Self::replayed(subject, setup, run, at_least, max_bytes).unwrap_or_else(|why| {
            let story = format!("a run ended as `{at_least}`, but it cannot be shown: {why}");
            let finding = Finding { verdict: at_least, nodes: vec![], at: None, story };
            Self { finding, steps: run.actions.len(), scenario: String::new(), is_flood: false }
        })
    }

    /// The same, or why a replay would not find what the search found.
    pub(crate) fn replayed(
        subject: &Subject,
        setup: &Setup,
        run: &Run,
        at_least: Verdict,
        max_bytes: usize,
    ) -> Result<Self, BadInput> {
        let mut stage = Stage::new(setup, &run.absent);
        let steps = stage.tell_all(&run.actions)?;
        let mut body = numbered(&steps, 0);
        let flood = stage.flood();
        let found = flood.as_ref().map(Flood::finding).or_else(|| stage.finding_within(max_bytes));
        let mut finding = found.ok_or_else(not_repeated)?;
        if finding.verdict < at_least {
            let is_undecided = (finding.verdict, at_least) == (Verdict::Limit, Verdict::Stuck);
            let undecided = || bad_input!("in a replay, {}", finding.story);
            return Err(if is_undecided { undecided() } else { not_repeated() });
        }
        let sequel = match &flood {
            Some(flood) => stage.multiply(flood, steps.len()),
            None if finding.verdict == Verdict::Stuck => stage.end(&finding.nodes, max_bytes),
            None => None,
        };
        if let Some((text, last_finding)) = sequel {
            body += &text;
            finding = last_finding;
        }
        let title = format!("A counterexample to {}: {}", subject.about().name, finding.verdict);
        let scenario = header(&title, subject, setup, &run.absent) + &body;
        Ok(Self { finding, steps: steps.len(), scenario, is_flood: flood.is_some() })
    }
}

fn not_repeated() -> BadInput {
    bad_input!(
        "the same steps went another way in a replay. A handler must depend on nothing but its \
         state and its arguments, and `Eq` must compare all of that state"
    )
}

/// The steps that follow `before` others.
fn numbered(steps: &[Told], before: usize) -> String {
    table(steps, |number| format!("{:>2}.", before + number))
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
    fn spell(&self, action: &Action) -> Option<Move> {
        let at = |verb, node: NodeId| Move::At(verb, node.into());
        Some(match *action {
            Action::Handle(node, Input::Request) => at(Verb::Request, node),
            Action::Handle(node, Input::Release) => at(Verb::Release, node),
            Action::Handle(node, Input::Timer(timer)) => Move::Timer(node.into(), Some(timer)),
            Action::Handle(node, ref input) => {
                self.name((node, self.world.position_of(node, input)?))
            }
            Action::Strike(node, fault) => at(Verb::Transit(fault.transition()), node),
            Action::BringUp(node) => at(Verb::Transit(way_up(self.world.status(node))), node),
        })
    }

    fn tell_all(&mut self, actions: &[Action]) -> Result<Vec<Told>, BadInput> {
        let tell = |action| {
            let step = self.spell(action).ok_or_else(not_repeated)?;
            self.tell(&step)
        };
        actions.iter().map(tell).collect()
    }

    fn tell(&mut self, step: &Move) -> Result<Told, BadInput> {
        self.check_length()?;
        let seen = &self.world.observer;
        let (steps, entries) = (seen.steps.len(), seen.entries.len());
        self.perform(step).map_err(|_| not_repeated())?;
        let seen = &self.world.observer;
        let mut effects: Vec<String> =
            seen.steps[steps..].iter().flat_map(|it| seen.retell(it)).collect();
        effects.extend(seen.entries[entries..].iter().map(|node| format!("{node} enters")));
        effects.extend(self.broken.iter().map(|it| format!("{} {}", it.node, it.misuse)));
        let mut effects = effects.join("; ").replace(char::is_control, " ");
        if let Some((end, _)) = effects.char_indices().nth(SHOWN_OF_A_STEP) {
            effects = format!("{} ...", &effects[..end]);
        }
        // Only a diagram needs the states, and they may grow with every step.
        self.world.observer.steps[steps..].iter_mut().for_each(|it| it.state = String::new());
        Ok(Told { step: step.to_string(), effects })
    }

    /// The lines that settle a run in which `waiters` are stuck, and the finding after them.
    fn end(&mut self, waiters: &[NodeId], max_bytes: usize) -> Option<(String, Finding)> {
        let (mut course, mut shown, mut more) = (Course::settle(), Vec::new(), 0);
        while let Some(step) = course.next_step(self) {
            let told = self.tell(&step).ok()?;
            if shown.len() < SHOWN_OF_THE_END { shown.push(told) } else { more += 1 }
        }
        if shown.is_empty() {
            return None;
        }
        let who = who(waiters);
        let mut text =
            format!("\n# From here no order of steps serves {who}. Here is one order.\n");
        text += "settle\n";
        text += &table(&shown, |_| "#  ".to_owned());
        if more > 0 {
            text += &format!("#   and {more} more\n");
        }
        Some((text, self.finding_within(max_bytes).filter(|it| it.verdict >= Verdict::Stuck)?))
    }

    /// The lines that show how `flood` begins after `before` steps, and the finding after them.
    fn multiply(&mut self, flood: &Flood, before: usize) -> Option<(String, Finding)> {
        let steps = self.tell_all(&flood.first_steps).ok().filter(|steps| !steps.is_empty())?;
        let text =
            "\n# From here the messages multiply, with no new request. This is how it begins.\n";
        Some((text.to_owned() + &numbered(&steps, before), self.flood()?.finding()))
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

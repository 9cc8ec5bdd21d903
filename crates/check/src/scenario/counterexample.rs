//! Writes a run that a search found as a scenario.

use mutexlab_core::{Input, NodeId};
use mutexlab_harness::trace::{Cause, Step};
use mutexlab_harness::{BadInput, Finding, Verdict, bad_input, names};

use super::drain::Drain;
use super::expect::who;
use super::header;
use super::interpreter::Interpreter;
use super::recorder::Recorder;
use super::statement::{Command, Verb};
use crate::AnyAlgorithm;
use crate::flood::Flood;
use crate::model::{Action, Execution, Setup, transition_up};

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
struct DescribedStep {
    step: String,
    effects: String,
}

impl Counterexample {
    /// Writes down `run`, which a search has shown to be `at_least` so bad. To judge its waiters may take
    /// `max_bytes` of memory.
    pub(crate) fn of(
        algorithm: &AnyAlgorithm,
        setup: &Setup,
        run: &Execution,
        at_least: Verdict,
        max_bytes: usize,
    ) -> Self {
        Self::replayed(algorithm, setup, run, at_least, max_bytes).unwrap_or_else(|why| {
            let story = format!("a run ended as `{at_least}`, but it cannot be shown: {why}");
            let finding = Finding { verdict: at_least, nodes: vec![], at: None, story };
            Self { finding, steps: run.actions.len(), scenario: String::new(), is_flood: false }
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
        let steps = interpreter.describe_all(&run.actions)?;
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
            None if finding.verdict == Verdict::Stuck => interpreter.end(&finding.nodes, max_bytes),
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

fn not_repeated() -> BadInput {
    bad_input!(
        "the same steps went another way in a replay. A handler must depend on nothing but its \
         state and its arguments, and `Eq` must compare all of that state"
    )
}

/// The steps that follow `before` others.
fn numbered(steps: &[DescribedStep], before: usize) -> String {
    table(steps, |number| format!("{:>2}.", before + number))
}

fn table(steps: &[DescribedStep], label: impl Fn(usize) -> String) -> String {
    let width = steps.iter().map(|described| described.step.chars().count()).max().unwrap_or(0);
    let line = |(DescribedStep { step, effects }, number): (&DescribedStep, usize)| match effects
        .is_empty()
    {
        true => format!("{} {step}\n", label(number)),
        false => format!("{} {step:width$}  # {effects}\n", label(number)),
    };
    steps.iter().zip(1..).map(line).collect()
}

impl Interpreter<'_> {
    fn spell(&self, action: &Action) -> Option<Command> {
        let at = |verb, node: NodeId| Command::At(verb, node.into());
        Some(match *action {
            Action::Handle(node, Input::Request) => at(Verb::Request, node),
            Action::Handle(node, Input::Release) => at(Verb::Release, node),
            Action::Handle(node, Input::Timer(timer)) => Command::Timer(node.into(), Some(timer)),
            Action::Handle(node, ref input) => {
                self.name((node, self.world.position_of(node, input)?))
            }
            Action::Stop(node, fault) => at(Verb::Transit(fault.transition()), node),
            Action::BringUp(node) => {
                at(Verb::Transit(transition_up(self.world.status(node))), node)
            }
        })
    }

    fn describe_all(&mut self, actions: &[Action]) -> Result<Vec<DescribedStep>, BadInput> {
        let describe = |action| {
            let step = self.spell(action).ok_or_else(not_repeated)?;
            self.describe(&step)
        };
        actions.iter().map(describe).collect()
    }

    fn describe(&mut self, step: &Command) -> Result<DescribedStep, BadInput> {
        self.check_length()?;
        let seen = &self.world.observer;
        let (steps, entries) = (seen.steps.len(), seen.entries.len());
        self.perform(step).map_err(|_| not_repeated())?;
        let seen = &self.world.observer;
        let mut effects: Vec<String> =
            seen.steps[steps..].iter().flat_map(|it| seen.describe_messages(it)).collect();
        effects.extend(seen.entries[entries..].iter().map(|node| format!("{node} enters")));
        effects.extend(self.misuse.iter().map(|it| format!("{} {}", it.node, it.misuse)));
        let mut effects = effects.join("; ").replace(char::is_control, " ");
        if let Some((end, _)) = effects.char_indices().nth(SHOWN_OF_A_STEP) {
            effects = format!("{} ...", &effects[..end]);
        }
        // Only a diagram needs the states, and they may grow with every step.
        self.world.observer.steps[steps..].iter_mut().for_each(|it| it.state = String::new());
        Ok(DescribedStep { step: step.to_string(), effects })
    }

    /// The lines that settle a run in which `waiters` are stuck, and the finding after them.
    fn end(&mut self, waiters: &[NodeId], max_bytes: usize) -> Option<(String, Finding)> {
        let (mut drain, mut shown, mut more) = (Drain::settle(), Vec::new(), 0);
        while let Some(step) = drain.next_step(self) {
            let described = self.describe(&step).ok()?;
            if shown.len() < SHOWN_OF_THE_END { shown.push(described) } else { more += 1 }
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
        let steps = self.describe_all(&flood.first_steps).ok().filter(|steps| !steps.is_empty())?;
        let text =
            "\n# From here the messages multiply, with no new request. This is how it begins.\n";
        Some((text.to_owned() + &numbered(&steps, before), self.flood()?.finding()))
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

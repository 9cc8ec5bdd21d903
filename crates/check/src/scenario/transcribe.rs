//! Writes a simulated run as a scenario.

use mutexlab_core::NodeId;
use mutexlab_harness::faults::{Change, Link, Notice};
use mutexlab_harness::setting::{Fault, FaultKind, Setting};
use mutexlab_harness::trace::{Cause, Choice, MessageIndex, Trace};
use mutexlab_harness::{BadInput, Time, Verdict, bad_input};

use super::interpreter::Interpreter;
use super::recorder::Recorder;
use super::script::{Scenario, header};
use super::statement::{Command, Verb};
use crate::clocked::Timing;
use crate::erased::AnyAlgorithm;
use crate::model::{InboxPosition, Setup};

impl Scenario {
    /// The text of a scenario that takes the steps of `trace`, a simulated run of `algorithm`
    /// in `setting`.
    pub fn transcribe(
        algorithm: &AnyAlgorithm,
        setting: &Setting,
        trace: &Trace,
    ) -> Result<String, BadInput> {
        let setup = setup_of(algorithm, setting, trace)?;
        let mut text = transcribe(algorithm, &setup, trace, |_| false)?;
        // A scenario has no chance, so a loss that outlasts a timeout is written as a cut.
        let is_lasting_loss =
            |it: &Fault| matches!(it.kind, FaultKind::Loss(_)) && it.until == Time::NEVER;
        if trace.verdict() == Verdict::Stuck && setting.faults.iter().any(is_lasting_loss) {
            let sides = NodeId::all(setup.processes()).map(|process| vec![process.into()]);
            let cut = Command::Partition(sides.collect());
            if text.parse::<Self>()?.replay(algorithm).is_ok_and(|replay| replay.finding.is_none())
            {
                text += &format!("{cut}\nnote This stands for the losses, which do not end.\n");
            }
        }
        Ok(text)
    }

    /// The same up to the first overlap, with the finding as a note. A run that is `starved` shows
    /// that all along, so it is cut after `steps` steps.
    pub(crate) fn transcribe_finding(
        algorithm: &AnyAlgorithm,
        setting: &Setting,
        trace: &Trace,
        steps: usize,
    ) -> Result<String, BadInput> {
        let text = transcribe(algorithm, &setup_of(algorithm, setting, trace)?, trace, |seen| {
            let is_long = seen.steps.len().max(seen.messages.len()) >= steps;
            seen.overlap.is_some() || (is_long && trace.verdict() == Verdict::Starved)
        })?;
        let story = trace.finding.as_ref().map(|it| it.story.replace(char::is_control, " "));
        Ok(text + &story.map(|it| format!("note In the simulation, {it}.\n")).unwrap_or_default())
    }
}

/// What a replay must know of the run to judge its end alike. One that is stuck although timers run
/// may be so only at their true lengths, or only because a fault has no end.
fn setup_of(algorithm: &AnyAlgorithm, setting: &Setting, trace: &Trace) -> Result<Setup, BadInput> {
    let setup = Setup::in_regions(algorithm, trace.nodes, setting.network, setting.regions())?;
    let has_timers = trace.steps.iter().any(|step| !step.timers.is_empty());
    let keeps_times =
        has_timers && trace.verdict() == Verdict::Stuck && setting.geography.is_none();
    let timing = keeps_times.then_some(Timing { latency: setting.latency, cs: setting.cs });
    let faults_last = matches!(trace.verdict(), Verdict::Stuck | Verdict::Limit)
        && setting.faults.iter().any(|fault| fault.until == Time::NEVER);
    Ok(Setup { timing, stuck_after: setting.stuck_after, faults_last, ..setup })
}

fn transcribe(
    algorithm: &AnyAlgorithm,
    setup: &Setup,
    trace: &Trace,
    is_enough: impl Fn(&Recorder) -> bool,
) -> Result<String, BadInput> {
    let absent = trace.steps.iter().filter(|step| step.cause == Cause::Absent);
    let absent: Vec<NodeId> = absent.map(|step| step.node).collect();
    let mut interpreter = Interpreter::new(setup, &absent);
    let mut text = header(&trace.title, algorithm, setup, &absent);
    for &choice in &trace.schedule {
        if is_enough(&interpreter.world.observer) {
            break;
        }
        let step = interpreter.spell_choice(choice)?;
        interpreter.perform(&step).map_err(|error| error.within(format_args!("`{step}`")))?;
        text += &format!("{step}\n");
    }
    Ok(text)
}

impl Interpreter<'_> {
    fn spell_choice(&self, choice: Choice) -> Result<Command, BadInput> {
        let ends = |link: Link| (link.from.into(), link.to.into());
        Ok(match choice {
            Choice::Request(node) => Command::At(Verb::Request, node.into()),
            Choice::Release(node) => Command::At(Verb::Release, node.into()),
            Choice::Withdraw(node) => Command::At(Verb::Withdraw, node.into()),
            Choice::Deliver(message) => self.name(self.place_of(message)?),
            Choice::Lose(message) => Command::Lose(self.selector(self.place_of(message)?)),
            Choice::Timer(node, timer) => Command::Timer(node.into(), Some(timer)),
            Choice::Hear(link, notice) => {
                let (peer, by) = ends(link);
                match notice {
                    Notice::Down | Notice::Up => Command::Notify { node: by, about: Some(peer) },
                    Notice::Suspect => Command::Suspect { peer, by },
                    Notice::Trust => Command::Trust { peer, by },
                }
            }
            Choice::Change(Change::Process(node, it)) => {
                Command::At(Verb::Transit(it), node.into())
            }
            Choice::Change(Change::Cut(link)) => Command::Cut(link.from.into(), link.to.into()),
            Choice::Change(Change::Heal(link)) => Command::Heal(link.from.into(), link.to.into()),
        })
    }

    fn place_of(&self, message: MessageIndex) -> Result<InboxPosition, BadInput> {
        let place = self.world.observer.messages.get(message).and_then(|sent| {
            let mut envelopes = self.world.inbox(sent.to).envelopes().iter();
            Some((
                sent.to,
                envelopes.position(|it| it.message().is_some_and(|it| it.index == message))?,
            ))
        });
        place.ok_or_else(|| {
            bad_input!("message {message} of the run is not in flight in its replay")
        })
    }
}

//! What can happen after a scenario's last step, for those who extend it by hand.

use mutexlab_core::{NodeId, Phase, Timer};
use mutexlab_harness::Error;
use mutexlab_harness::faults::Link;
use mutexlab_harness::faults::Transition::{self, Crash, Join, Leave, Pause, Restart, Resume};
use mutexlab_harness::trace::{Cause, MessageIndex};

use super::interpreter::Interpreter;
use super::script::Scenario;
use super::statement::{Command, Verb};
use crate::erased::AnyAlgorithm;
use crate::model::{InboxPosition, can_suspect, can_trust, is_split, links};

/// A step that can be added to a scenario.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NextStep {
    /// What happens, and to whom.
    pub kind: StepKind,
    /// The line that says so.
    pub line: String,
}

/// What a step does, with the process or the message that it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// This idle node requests.
    Request(NodeId),
    /// This holder leaves.
    Release(NodeId),
    /// This waiter gives up.
    Withdraw(NodeId),
    /// This message of the replay's trace arrives.
    Deliver(MessageIndex),
    /// This message is lost.
    Lose(MessageIndex),
    /// The link's receiver gets the detector's next notice about its sender.
    Notify(Link),
    /// A timer runs out that the timing assumption lets run out now.
    Timer(NodeId, Timer),
    /// A timer runs out that the timing assumption holds back.
    EarlyTimer(NodeId, Timer),
    /// This process crashes, restarts, joins, leaves, pauses or resumes.
    Transit(NodeId, Transition),
    /// The link's receiver suspects its sender.
    Suspect(Link),
    /// The link's receiver no longer suspects its sender.
    Trust(Link),
    /// The link begins to lose all that is sent on it.
    Cut(Link),
    /// The link works again.
    Heal(Link),
    /// This process is cut off from all the others, and each side suspects the other.
    Split(NodeId),
    /// Every cut ends, and so does the suspicion across it.
    Reunite,
}

impl StepKind {
    /// Whether the step is a new fault, as opposed to an ordinary step or the end of a fault.
    pub fn is_fault(self) -> bool {
        matches!(
            self,
            Self::Withdraw(_)
                | Self::Lose(_)
                | Self::EarlyTimer(..)
                | Self::Transit(_, Crash | Leave | Pause)
                | Self::Suspect(_)
                | Self::Cut(_)
                | Self::Split(_)
        )
    }
}

impl Scenario {
    /// Every step that is possible after the last, new faults included. Arrivals come first, from
    /// the oldest on. After a misuse there is none.
    ///
    /// # Errors
    ///
    /// Those of a [`replay`](Self::replay).
    pub fn next_steps(&self, algorithm: &AnyAlgorithm) -> Result<Vec<NextStep>, Error> {
        let setup = self.setup(algorithm)?;
        Ok(self.play(&setup)?.next_steps())
    }

    /// The step by which the run goes on if it is left alone: the oldest arrival, or else a release,
    /// or else the timeout that is first to be due. Requests and faults are left to the caller.
    ///
    /// # Errors
    ///
    /// Those of a [`replay`](Self::replay).
    pub fn usual_step(&self, algorithm: &AnyAlgorithm) -> Result<Option<NextStep>, Error> {
        let setup = self.setup(algorithm)?;
        let interpreter = self.play(&setup)?;
        let (steps, world) = (interpreter.next_steps(), &interpreter.world);
        let release = || steps.iter().find(|it| matches!(it.kind, StepKind::Release(_)));
        let arrival = steps
            .first()
            .filter(|it| matches!(it.kind, StepKind::Deliver(_) | StepKind::Notify(_)));
        // An idle token never rests, and must not keep a holder inside.
        let has_stayed = |node| {
            let since = world.observer.steps.iter().rev();
            let since = since.take_while(|it| it.node != node || it.phase == Phase::Inside);
            let arrivals = since.filter(|it| matches!(it.cause, Cause::Deliver(_)));
            arrivals.count() > 4 * world.processes().pow(2)
        };
        let overdue =
            release().filter(|it| matches!(it.kind, StepKind::Release(node) if has_stayed(node)));
        let timeout = || {
            let mut oldest_first = world.timers().running().iter();
            oldest_first.find_map(|it| {
                steps.iter().find(|step| step.kind == StepKind::Timer(it.node, it.timer))
            })
        };
        Ok(overdue.or(arrival).or_else(release).or_else(timeout).cloned())
    }
}

type Offer = (StepKind, Command);

impl Interpreter<'_> {
    pub(super) fn next_steps(&self) -> Vec<NextStep> {
        if self.misuse.is_some() {
            return Vec::new();
        }
        let all = [self.steps_of_messages(), self.steps_of_processes(), self.steps_of_links()];
        let step = |(kind, command): Offer| NextStep { kind, line: command.to_string() };
        all.into_iter().flatten().map(step).collect()
    }

    fn steps_of_messages(&self) -> Vec<Offer> {
        let index = |place| self.world.envelope(place).message().map(|sent| sent.index);
        let arrive = |place @ (to, _): InboxPosition| {
            let notice = StepKind::Notify(Link { from: self.world.envelope(place).from, to });
            (index(place).map_or(notice, StepKind::Deliver), self.name(place))
        };
        let lose =
            |place| Some((StepKind::Lose(index(place)?), Command::Lose(self.selector(place))));
        let losses = self.world.oldest_first().into_iter().filter_map(lose);
        self.arrivals().map(arrive).chain(losses).collect()
    }

    fn steps_of_processes(&self) -> Vec<Offer> {
        let (world, mut steps) = (&self.world, Vec::new());
        let all = NodeId::all(world.processes());
        let transitions = [Resume, Restart, Join, Crash, Leave, Pause].map(Verb::Transit);
        for verb in [Verb::Release, Verb::Request, Verb::Withdraw].into_iter().chain(transitions) {
            for node in all.clone().filter(|&node| self.allow(verb, node).is_ok()) {
                let kind = match verb {
                    Verb::Request => StepKind::Request(node),
                    Verb::Release => StepKind::Release(node),
                    Verb::Withdraw => StepKind::Withdraw(node),
                    Verb::Transit(transition) => StepKind::Transit(node, transition),
                };
                steps.push((kind, Command::At(verb, node.into())));
            }
        }
        let due = world.due_timers_despite_pauses();
        for node in all.filter(|&node| !self.is_paused(node)) {
            for timer in world.timers().of(node) {
                let kind = if due.contains(&(node, timer)) {
                    StepKind::Timer
                } else {
                    StepKind::EarlyTimer
                };
                steps.push((kind(node, timer), Command::Timer(node.into(), Some(timer))));
            }
        }
        steps
    }

    fn steps_of_links(&self) -> Vec<Offer> {
        let (faults, mut steps) = (self.world.faults(), Vec::new());
        for link in links(self.world.processes()) {
            let (peer, by) = (link.from.into(), link.to.into());
            if can_suspect(faults, link) {
                steps.push((StepKind::Suspect(link), Command::Suspect { peer, by }));
            } else if can_trust(faults, link) {
                steps.push((StepKind::Trust(link), Command::Trust { peer, by }));
            }
            steps.push(match faults.is_cut(link) {
                true => (StepKind::Heal(link), Command::Heal(peer, by)),
                false => (StepKind::Cut(link), Command::Cut(peer, by)),
            });
        }
        if is_split(faults) {
            steps.push((StepKind::Reunite, Command::Reunite));
        } else {
            let split = |node: NodeId| (StepKind::Split(node), Command::Split(vec![node.into()]));
            steps.extend(faults.ids().filter(|&node| self.world.is_up(node)).map(split));
        }
        steps
    }
}

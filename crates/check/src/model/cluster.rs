//! What a step does to a cluster that has no clock.

use mutexlab_core::{Misuse, NodeId};
use mutexlab_harness::faults::{Change, Effect, FaultState, Link, Notice, Status};
use mutexlab_harness::trace::{Action, Cause};

/// A process broke a rule of the trait, which ends the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProcessMisuse {
    pub node: NodeId,
    pub misuse: Misuse,
}

/// A cluster's processes and inboxes, in whatever form they are kept.
pub(crate) trait Cluster {
    /// How it names a message in flight.
    type Message;

    /// `cause` happens at `node`. If it has an input, the node takes a step and its messages
    /// are posted.
    fn happen(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse>;

    /// Puts `notice` on `link`.
    fn notify(&mut self, link: Link, notice: Notice);

    /// Gives `node` its initial state with what it has saved, no timers and an empty inbox.
    fn reset(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse>;

    /// Takes a step that [`disrupt`] knows, and carries out its effects.
    fn disrupt(&mut self, action: Action<Self::Message>) -> Result<(), ProcessMisuse>;

    /// Takes a step that needs nothing from an inbox.
    fn act(&mut self, action: Action<Self::Message>) -> Result<(), ProcessMisuse> {
        match action {
            Action::Request(node) => self.happen(node, Cause::Request),
            Action::Release(node) => self.happen(node, Cause::Release),
            Action::Withdraw(node) => self.happen(node, Cause::Withdraw),
            Action::Timer(node, timer) => self.happen(node, Cause::Timer(timer)),
            _ => self.disrupt(action),
        }
    }

    fn carry_out(&mut self, effects: &[Effect]) -> Result<(), ProcessMisuse> {
        for effect in effects {
            match *effect {
                Effect::Reset(node, cause) => self.reset(node, cause)?,
                Effect::Step(node, cause) => self.happen(node, cause)?,
                Effect::Notify(link, notice) => self.notify(link, notice),
            }
        }
        Ok(())
    }
}

/// What `action` does to the processes, the links and the detector.
pub(crate) fn disrupt<M>(faults: &mut FaultState, action: &Action<M>) -> Vec<Effect> {
    let (links, change, notice): (_, fn(Link) -> Change, _) = match *action {
        Action::Change(change) => return faults.apply(change),
        Action::Hear(link, notice) => return Vec::from_iter(hear(faults, link, notice)),
        Action::Split(side) => {
            (Link::across(&[side.members()], faults.ids().count()), Change::Cut, Notice::Suspect)
        }
        Action::Reunite => (faults.cuts().collect(), Change::Heal, Notice::Trust),
        _ => return Vec::new(),
    };
    let mut effects: Vec<_> = links.iter().flat_map(|&link| faults.apply(change(link))).collect();
    for link in links {
        if faults.status(link.to) == Status::Running {
            effects.extend(hear(faults, link, notice));
        }
    }
    effects
}

fn hear(faults: &mut FaultState, link: Link, notice: Notice) -> Option<Effect> {
    faults.hear(link, notice).map(|cause| Effect::Step(link.to, cause))
}

//! A run as the list of steps that a search took, which can be replayed, also in part.

use mutexlab_core::NodeId;
use mutexlab_harness::faults::Link;
use mutexlab_harness::trace::Action;

use super::cluster::ProcessMisuse;
use super::observer::Observer;
use super::rules::Rules;
use super::steps::Next;
use super::world::{InboxPosition, World};
use crate::erased::AnyMessage;
use crate::fault::Fault;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Execution {
    /// The processes that start absent.
    pub absent: Vec<NodeId>,
    pub moves: Vec<Move>,
}

/// A message by its link and its content. Of equal ones, a replay takes the oldest.
pub(crate) type Letter = (Link, AnyMessage);

/// A step, and the fault that it counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Move<M = Letter> {
    pub action: Action<M>,
    pub fault: Option<Fault>,
}

impl<M> From<Action<M>> for Move<M> {
    fn from(action: Action<M>) -> Self {
        Self { action, fault: None }
    }
}

impl<O: Observer> World<'_, O> {
    /// `action` in a form that outlasts this state.
    pub fn written(&self, action: Next) -> Action<Letter> {
        action.map(|place @ (to, _)| {
            let envelope = self.envelope(place);
            let sent = envelope.message().expect("notices are heard, and never lost");
            (Link { from: envelope.from, to }, sent.message.clone())
        })
    }

    /// The messages in flight on `link` that `fit`, from the oldest on.
    pub fn messages_on(
        &self,
        Link { from, to }: Link,
        fit: impl Fn(&AnyMessage) -> bool,
    ) -> impl Iterator<Item = InboxPosition> {
        let places = self.inbox(to).link(from).map(move |position| (to, position));
        places.filter(move |&it| self.envelope(it).message().is_some_and(|sent| fit(&sent.message)))
    }

    /// What `step` is here, if a search could take it. One that was no fault must not become one.
    pub fn find(&self, Move { action, fault }: &Move) -> Option<Next> {
        let oldest =
            |(link, message): Letter| self.messages_on(link, move |it| *it == message).next();
        let action = action.clone().try_map(|letter| oldest(letter).ok_or(()), Ok).ok()?;
        let is_fault = || match action {
            Action::Lose(place) => !self.is_exposed(place),
            _ => self.is_early(&action),
        };
        (self.is_possible(&action) && self.offers(&action) && (fault.is_some() || !is_fault()))
            .then_some(action)
    }

    /// Takes `step`, or returns `None` if a search could not take it now.
    pub fn attempt(&mut self, step: &Move) -> Option<Result<(), ProcessMisuse>> {
        self.find(step).map(|action| self.apply(action))
    }

    /// Takes every step of a run that a search has found from here.
    pub fn follow(&mut self, moves: &[Move]) -> Option<()> {
        moves.iter().try_for_each(|step| self.attempt(step)?.ok())
    }
}

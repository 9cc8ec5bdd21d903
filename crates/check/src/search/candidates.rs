//! The steps of faults that a search tries in each state, apart from losses and early timers.

use mutexlab_harness::faults::Transition::{Crash, Join, Leave, Pause, Restart, Resume};
use mutexlab_harness::faults::{Change, Notice};
use mutexlab_harness::trace::Action;

use crate::fault::Fault;
use crate::model::Move;
use crate::scope::Faults;

/// Those of `actions` by which one of `faults` begins or ends. A search that `is_resumed` from the
/// middle of a run must also end the faults that it finds there.
pub(super) fn candidates<M: Copy>(
    actions: impl Iterator<Item = Action<M>>,
    faults: Faults,
    is_resumed: bool,
) -> Vec<Move<M>> {
    let may_be_split = is_resumed || faults.suspicions + faults.partitions > 0;
    let mut moves = Vec::new();
    for action in actions {
        let (begins, ends): (&[Fault], _) = match action {
            Action::Change(Change::Process(_, how)) => match how {
                Crash => (&[Fault::Crash, Fault::Restart], false),
                Leave => (&[Fault::Leave], false),
                Restart => (&[], faults.restarts > 0),
                Join => (&[], faults.joins > 0),
                Pause => (&[], false),
                Resume => (&[], is_resumed),
            },
            Action::Withdraw(_) => (&[Fault::Withdrawal], false),
            Action::Hear(_, Notice::Suspect) => (&[Fault::Suspicion], false),
            Action::Split(_) => (&[Fault::Partition], false),
            Action::Hear(..) | Action::Reunite => (&[], may_be_split),
            _ => continue,
        };
        let begun = begins.iter().filter(|&&fault| faults.count(fault) > 0);
        moves.extend(begun.map(|&fault| Move { action, fault: Some(fault) }));
        moves.extend(ends.then_some(Move { action, fault: None }));
    }
    moves
}

//! A packed state that is being changed by a start or a fault.

use mutexlab_core::NodeId;
use mutexlab_harness::faults::{Link, Notice};
use mutexlab_harness::trace::{Action, Cause};

use super::memo::Memo;
use super::tables::Addressed;
use super::word::Word;
use crate::model::{Cluster, ProcessMisuse};

pub(crate) struct Packed<'a, 'b> {
    /// Each process in its initial state.
    pub fresh: &'a [Word],
    pub memo: &'a mut Memo<'b>,
    pub state: &'a mut [Word],
}

impl Cluster for Packed<'_, '_> {
    type Message = Addressed;

    fn happen(&mut self, node: NodeId, cause: Cause) -> Result<(), ProcessMisuse> {
        let Some(input) = cause.input() else { return Ok(()) };
        let input = self.memo.input_id(input);
        self.memo.step(self.state, node, input)
    }

    fn notify(&mut self, link: Link, notice: Notice) {
        let input = self.memo.faults.notice_id(link.from, notice);
        self.memo.post(&mut self.state[link.to.index()], input);
    }

    fn reset(&mut self, node: NodeId, _: Cause) -> Result<(), ProcessMisuse> {
        self.memo.faults.crash(self.state, node, self.fresh[node.index()])
    }

    fn disrupt(&mut self, action: Action<Addressed>) -> Result<(), ProcessMisuse> {
        let effects = self.memo.faults.disrupt(self.state, action);
        self.carry_out(&effects)
    }
}

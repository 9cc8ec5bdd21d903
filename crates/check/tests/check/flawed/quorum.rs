use mutexlab_algorithms::support::voting::{Message, Voting};
use mutexlab_algorithms::support::{NodeSet, Quorums};
use mutexlab_core::{About, MutexAlgorithm, NodeId, Outbox, SetupError};

use super::common::{Flaw, Options};

/// Maekawa's voting, with a kind of message left out or with wrong quorums.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Voter(Flaw, Voting);

impl MutexAlgorithm for Voter {
    type Message = Message;
    type Options = Options;
    const ABOUT: About = About::new("voter", "").needs_fifo();

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        let quorums: Vec<NodeSet> = match options.flaw {
            Flaw::GridLeavesOutTheRest => (0..nodes).map(|me| square_only(me, nodes)).collect(),
            Flaw::TwoOfManyMiss if nodes == 19 => (0..nodes).map(hubs).collect(),
            _ => Quorums::default().for_nodes(nodes)?,
        };
        Ok(quorums.iter().map(|quorum| Self(options.flaw, Voting::new(quorum))).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Message>) {
        self.1.on_request(out);
    }

    fn on_message(&mut self, from: NodeId, message: Message, out: &mut Outbox<Message>) {
        let mut honest = Outbox::new(out.me(), out.processes());
        self.1.on_message(from, message, &mut honest);
        for (to, message) in honest.sent() {
            match (self.0, message) {
                (Flaw::NoInquiry, Message::Inquire) => {}
                (Flaw::DisplacedIsNotTold, Message::Failed) if to != from => {}
                (_, message) => out.send(to, message),
            }
        }
        if honest.entered() {
            out.enter();
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Message>) {
        self.1.on_release(out);
    }
}

/// A node's row and column, but only within the largest square that is full.
fn square_only(me: usize, nodes: usize) -> NodeSet {
    let side = nodes.isqrt();
    let in_line = |other: &usize| other / side == me / side || other % side == me % side;
    (0..side * side).filter(in_line).chain([me]).map(NodeId::new).collect()
}

/// Every quorum is nodes 0 and 1, except that node 7 asks only the one and node 12 the other.
fn hubs(me: usize) -> NodeSet {
    [(0, 12), (1, 7)].into_iter().filter(|hub| hub.1 != me).map(|hub| NodeId::new(hub.0)).collect()
}

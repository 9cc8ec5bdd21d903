use std::collections::BTreeSet;
use std::mem;

use mutexlab_core::{About, MutexAlgorithm, NoOptions, NodeId, Outbox, SetupError, Tolerates};

use super::common::{Flaw, Options, Packet, bare};

/// Ricart–Agrawala, which stops waiting for a peer that has crashed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ra {
    flaw: Flaw,
    clock: usize,
    stamp: Option<usize>,
    awaited: BTreeSet<NodeId>,
    deferred: Vec<NodeId>,
    dead: BTreeSet<NodeId>,
}

impl MutexAlgorithm for Ra {
    type Message = Packet;
    type Options = Options;
    const ABOUT: About = About::new("ra", "").tolerates(1, &[Tolerates::NodeCrash]);

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self { flaw: options.flaw, ..Self::default() }; nodes])
    }

    fn on_request(&mut self, out: &mut Outbox<Packet>) {
        self.clock += 1;
        match self.flaw {
            Flaw::StampWraps => self.clock %= 1 << 8,
            Flaw::StampWrapsLate => self.clock %= 1 << 16,
            _ => {}
        }
        self.stamp = Some(self.clock);
        let live = |peer: &NodeId| *peer != out.me() && !self.dead.contains(peer);
        self.awaited = NodeId::all(out.processes()).filter(live).collect();
        out.broadcast(Packet("request", vec![self.clock]));
        if self.awaited.is_empty() {
            out.enter();
        }
    }

    fn on_message(
        &mut self,
        from: NodeId,
        Packet(kind, numbers): Packet,
        out: &mut Outbox<Packet>,
    ) {
        if kind == "reply" {
            return self.stop_waiting_for(from, out);
        }
        let theirs = numbers[0];
        let goes_first = |mine| match self.flaw {
            Flaw::RepliesOnTies => mine < theirs,
            Flaw::DefersOnTies => mine <= theirs,
            Flaw::DefersWheneverItWants => true,
            Flaw::ComparesItsClock => (self.clock, out.me()) < (theirs, from),
            _ => (mine, out.me()) < (theirs, from),
        };
        if self.stamp.is_some_and(|mine| self.awaited.is_empty() || goes_first(mine)) {
            self.deferred.push(from);
        } else {
            out.send(from, bare("reply"));
        }
        self.clock = self.clock.max(theirs);
    }

    fn on_release(&mut self, out: &mut Outbox<Packet>) {
        self.stamp = None;
        let answered = if self.flaw == Flaw::AnswersOneDeferred { 1 } else { usize::MAX };
        out.multicast(mem::take(&mut self.deferred).into_iter().take(answered), bare("reply"));
    }

    fn on_peer_down(&mut self, peer: NodeId, out: &mut Outbox<Packet>) {
        self.dead.insert(peer);
        if self.flaw != Flaw::KeepsWaitingForTheDead {
            self.stop_waiting_for(peer, out);
        }
    }
}

impl Ra {
    fn stop_waiting_for(&mut self, peer: NodeId, out: &mut Outbox<Packet>) {
        if self.awaited.remove(&peer) && self.awaited.is_empty() {
            out.enter();
        }
    }
}

/// The built-in Lamport, without its word about FIFO links.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lamport(mutexlab_algorithms::Lamport);

type Out = Outbox<mutexlab_algorithms::lamport::Message>;

impl MutexAlgorithm for Lamport {
    type Message = mutexlab_algorithms::lamport::Message;
    type Options = NoOptions;
    const ABOUT: About = About::new("careless-lamport", "");

    fn cluster(nodes: usize, options: &NoOptions) -> Result<Vec<Self>, SetupError> {
        Ok(mutexlab_algorithms::Lamport::cluster(nodes, options)?.into_iter().map(Self).collect())
    }

    fn on_request(&mut self, out: &mut Out) {
        self.0.on_request(out);
    }

    fn on_message(&mut self, from: NodeId, message: Self::Message, out: &mut Out) {
        self.0.on_message(from, message, out);
    }

    fn on_release(&mut self, out: &mut Out) {
        self.0.on_release(out);
    }
}

use mutexlab_core::{About, MutexAlgorithm, NodeId, Outbox, SetupError, Timeout, Timer};

use super::common::{Flaw, Options, Packet, bare};

/// Suzuki–Kasami. Its token is the numbers served, and then the queue.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sk {
    flaw: Flaw,
    heard: Vec<usize>,
    token: Option<Vec<usize>>,
    wants: bool,
}

impl MutexAlgorithm for Sk {
    type Message = Packet;
    type Options = Options;
    const ABOUT: About = About::new("sk", "");

    fn cluster(nodes: usize, &Options { flaw }: &Options) -> Result<Vec<Self>, SetupError> {
        let zeros = || vec![0; nodes];
        let node = |me| Self { flaw, heard: zeros(), token: (me == 0).then(zeros), wants: false };
        Ok((0..nodes).map(node).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Packet>) {
        self.wants = true;
        if self.token.is_some() {
            return out.enter();
        }
        self.heard[out.me().index()] += 1;
        out.broadcast(Packet("request", vec![self.heard[out.me().index()]]));
    }

    fn on_message(
        &mut self,
        from: NodeId,
        Packet(kind, numbers): Packet,
        out: &mut Outbox<Packet>,
    ) {
        if kind == "token" {
            self.token = Some(numbers);
            return if self.wants {
                out.enter()
            };
        }
        let j = from.index();
        let newest = if self.flaw == Flaw::BelievesOutdated { 0 } else { self.heard[j] };
        self.heard[j] = newest.max(numbers[0]);
        let owed =
            |token: &mut Vec<usize>| self.heard[j] > token[j] || self.flaw == Flaw::ServesOutdated;
        if let Some(token) = self.token.take_if(|token| !self.wants && owed(token)) {
            out.send(from, Packet("token", token));
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Packet>) {
        let (me, nodes) = (out.me().index(), out.processes());
        let mut token = self.token.take().unwrap();
        self.wants = false;
        token[me] = self.heard[me];
        for j in 0..nodes {
            if self.heard[j] > token[j] && !token[nodes..].contains(&j) {
                token.push(j);
            }
        }
        if token.len() == nodes {
            self.token = Some(token);
        } else {
            let place = if self.flaw == Flaw::LastInFirstOut { token.len() - 1 } else { nodes };
            out.send(NodeId::new(token.remove(place)), Packet("token", token));
        }
    }
}

/// Raymond's algorithm on a binary tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    flaw: Flaw,
    holder: NodeId,
    queue: Vec<NodeId>,
    using: bool,
    asked: bool,
}

impl MutexAlgorithm for Tree {
    type Message = Packet;
    type Options = Options;
    const ABOUT: About = About::new("tree", "");

    fn cluster(nodes: usize, &Options { flaw }: &Options) -> Result<Vec<Self>, SetupError> {
        let parents = (0..nodes).map(|me| NodeId::new(me.saturating_sub(1) / 2));
        let node = |holder| Self { flaw, holder, queue: Vec::new(), using: false, asked: false };
        Ok(parents.map(node).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Packet>) {
        self.queue.push(out.me());
        if self.holder != out.me() || self.flaw != Flaw::IdleHolderNeverServesItself {
            self.serve(out);
        }
    }

    fn on_message(&mut self, from: NodeId, Packet(kind, _): Packet, out: &mut Outbox<Packet>) {
        match kind {
            "token" => self.holder = out.me(),
            _ => self.queue.push(from),
        }
        self.serve(out);
    }

    fn on_release(&mut self, out: &mut Outbox<Packet>) {
        self.using = false;
        self.serve(out);
    }
}

impl Tree {
    fn serve(&mut self, out: &mut Outbox<Packet>) {
        if self.holder == out.me() && !self.using && !self.queue.is_empty() {
            (self.holder, self.asked) = (self.queue.remove(0), false);
            self.using = self.holder == out.me();
            if self.using {
                return out.enter();
            }
            out.send(self.holder, bare("token"));
            if self.flaw == Flaw::NeverAsksBack {
                return;
            }
        }
        if self.holder != out.me() && !self.queue.is_empty() && !self.asked {
            self.asked = true;
            out.send(self.holder, bare("request"));
        }
    }
}

/// A token ring. With a watchdog, node 0 makes a new token when the old one is late.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ring {
    flaw: Flaw,
    wants: bool,
    hops: usize,
}

impl MutexAlgorithm for Ring {
    type Message = Packet;
    type Options = Options;
    const ABOUT: About = About::new("ring", "");

    fn cluster(nodes: usize, &Options { flaw }: &Options) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self { flaw, wants: false, hops: 0 }; nodes])
    }

    fn on_start(&mut self, out: &mut Outbox<Packet>) {
        if out.me().index() == 0 {
            self.pass(out);
        }
    }

    fn on_request(&mut self, _: &mut Outbox<Packet>) {
        self.wants = true;
    }

    fn on_message(&mut self, _: NodeId, token: Packet, out: &mut Outbox<Packet>) {
        use Flaw::{CountsHops, CountsHopsAndPassesTheLastNode, PassesTheLastNode};
        let is_last = out.me().index() == out.processes() - 1;
        let counts = matches!(self.flaw, CountsHops | CountsHopsAndPassesTheLastNode);
        self.hops = token.1[0] + usize::from(counts);
        match self.flaw {
            PassesTheLastNode | CountsHopsAndPassesTheLastNode if is_last => self.pass(out),
            Flaw::EntersUnasked => out.enter(),
            Flaw::EntersTwice if self.wants => (0..2).for_each(|_| out.enter()),
            Flaw::SendsToNobody => out.send(NodeId::new(out.me().index() + 1), token),
            Flaw::TalksToItself => out.send(out.me(), token),
            Flaw::Panics if self.wants => panic!("the token\nis too hot"),
            _ if self.wants => out.enter(),
            _ => self.pass(out),
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Packet>) {
        self.wants = false;
        self.pass(out);
    }

    fn on_timer(&mut self, _: Timer, out: &mut Outbox<Packet>) {
        self.pass(out);
    }
}

impl Ring {
    fn pass(&self, out: &mut Outbox<Packet>) {
        let hops = out.processes() as u32;
        match (self.flaw, out.me().index()) {
            (Flaw::HastyWatchdog, 0) => out.set_timer(Timer(0), Timeout::delays(hops)),
            (Flaw::Watchdog, 0) => {
                out.set_timer(Timer(0), Timeout::delays(hops) + Timeout::sections(hops));
            }
            _ => {}
        }
        let next = (out.me().index() + 1) % out.processes();
        out.send(NodeId::new(next), Packet("token", vec![self.hops]));
    }
}

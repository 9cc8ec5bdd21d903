//! A server: it follows the leader, or stands for election when the leader is silent.

use mutexlab_core::{NodeId, Outbox, Timer, View};
use serde::{Deserialize, Serialize};

use super::leader::Leader;
use super::message::{Log, Message};
use super::timers::{PULSE, Timing, session};
use crate::support::servers::Servers;
use crate::support::{NodeSet, OrNone};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Server {
    pub disk: Disk,
    state: State,
    servers: Servers,
    timing: Timing,
    pub region: usize,
}

/// What survives a restart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Disk {
    current_term: u64,
    voted_for: Option<NodeId>,
    log: Log,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum State {
    Follower,
    Candidate { votes: NodeSet },
    Leader(Leader),
}

impl Server {
    /// The first server has won term 0.
    pub fn new(me: NodeId, servers: Servers, timing: Timing, region: usize) -> Self {
        let disk = Disk { current_term: 0, voted_for: Some(servers.first()), log: Log::default() };
        let state = match me == servers.first() {
            true => State::Leader(Leader::new(servers, timing)),
            false => State::Follower,
        };
        Self { disk, state, servers, timing, region }
    }

    pub fn leads(&self) -> bool {
        matches!(self.state, State::Leader(_))
    }

    pub fn start_timer(&self, out: &mut Outbox<Message>) {
        let Timing { election, heartbeat, .. } = self.timing;
        out.set_timer(PULSE, if self.leads() { heartbeat } else { election });
    }

    /// Becomes a follower, and gives the leader a whole election timeout.
    pub fn follow(&mut self, out: &mut Outbox<Message>) {
        if self.leads() {
            self.disk.log.queue.iter().for_each(|&(client, _)| out.cancel_timer(session(client)));
        }
        self.state = State::Follower;
        self.start_timer(out);
    }

    pub fn on_message(&mut self, from: NodeId, message: Message, out: &mut Outbox<Message>) {
        let term = message.term().unwrap_or(self.disk.current_term);
        if term < self.disk.current_term {
            if matches!(message, Message::Append(_) | Message::RequestVote { .. }) {
                out.send(from, Message::Outdated { term: self.disk.current_term });
            }
            return;
        }
        if term > self.disk.current_term {
            (self.disk.current_term, self.disk.voted_for) = (term, None);
            // A follower's timer runs on, or a candidate that cannot win would hold up one that can.
            if self.leads() {
                self.follow(out);
            }
            self.state = State::Follower;
        }
        let Disk { voted_for, log, .. } = &mut self.disk;
        match (&mut self.state, message) {
            (State::Leader(leader), message) => leader.on_message(log, from, message, out),
            (_, Message::Append(leaders)) => {
                if leaders.last() > log.last() {
                    *log = leaders;
                }
                out.send(from, Message::Appended { term, index: log.index });
                self.follow(out);
            }
            (_, Message::RequestVote { last, .. }) if voted_for.is_none() && last >= log.last() => {
                *voted_for = Some(from);
                out.send(from, Message::Vote { term });
                self.follow(out);
            }
            (State::Candidate { .. }, Message::Vote { .. }) => self.count_vote(from, out),
            _ => {}
        }
    }

    pub fn on_timer(&mut self, timer: Timer, out: &mut Outbox<Message>) {
        match &mut self.state {
            State::Leader(leader) => leader.on_timer(&mut self.disk.log, timer, out),
            State::Follower | State::Candidate { .. } => self.stand_for_election(out),
        }
    }

    fn stand_for_election(&mut self, out: &mut Outbox<Message>) {
        let (me, term, last) = (out.me(), self.disk.current_term + 1, self.disk.log.last());
        (self.disk.current_term, self.disk.voted_for) = (term, Some(me));
        self.state = State::Candidate { votes: NodeSet::default() };
        out.multicast(
            self.servers.all().filter(|&it| it != me),
            Message::RequestVote { term, last },
        );
        self.start_timer(out);
        self.count_vote(me, out);
    }

    fn count_vote(&mut self, voter: NodeId, out: &mut Outbox<Message>) {
        let State::Candidate { votes } = &mut self.state else { return };
        votes.insert(voter);
        if votes.len() >= self.servers.majority() {
            let mut leader = Leader::new(self.servers, self.timing);
            self.disk.log.term = self.disk.current_term;
            leader.take_office(&mut self.disk.log, out);
            self.state = State::Leader(leader);
        }
    }

    pub fn view(&self) -> View {
        let Disk { current_term, voted_for, log } = &self.disk;
        let queue: Vec<NodeId> = log.queue.iter().map(|&(client, _)| client).collect();
        let view = View::default()
            .field("term", current_term)
            .field("voted for", OrNone(*voted_for))
            .field("index", log.index)
            .field("queue", &queue);
        match &self.state {
            State::Follower => view.role("follower").timer(PULSE, "election"),
            State::Candidate { votes } => {
                view.role("candidate").field("votes", votes).timer(PULSE, "election")
            }
            State::Leader(_) => queue.iter().fold(
                view.role("leader").granted_to(queue.first().copied()).timer(PULSE, "heartbeat"),
                |view, &client| view.timer(session(client), &format!("session of {client}")),
            ),
        }
    }
}

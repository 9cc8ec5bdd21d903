//! The leader: it changes the queue, has a majority keep each change, and only then answers.

use std::collections::{BTreeMap, VecDeque};

use mutexlab_core::{NodeId, Outbox, Timer};

use super::message::{Call, Log, Message};
use super::timers::{PULSE, Timing, session};
use crate::support::servers::Servers;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leader {
    /// How much of the log each follower has confirmed since the last heartbeat.
    match_index: BTreeMap<NodeId, u64>,
    /// Each waits until a majority has the log up to its index.
    answers: VecDeque<Answer>,
    servers: Servers,
    timing: Timing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Answer {
    index: u64,
    client: NodeId,
    message: Message,
}

impl Leader {
    pub fn new(servers: Servers, timing: Timing) -> Self {
        Self { match_index: BTreeMap::new(), answers: VecDeque::new(), servers, timing }
    }

    /// A new leader does not know when each client last called, so every session begins again. Its
    /// first entry commits those of earlier terms.
    pub fn take_office(&mut self, log: &mut Log, out: &mut Outbox<Message>) {
        for &(client, _) in &log.queue {
            out.set_timer(session(client), self.timing.session);
        }
        self.append(log, true, out);
        self.answer_committed(out);
    }

    pub fn on_message(
        &mut self,
        log: &mut Log,
        from: NodeId,
        message: Message,
        out: &mut Outbox<Message>,
    ) {
        match message {
            Message::Lock(call) => self.lock(log, from, call, out),
            Message::Unlock(request) => {
                if place_of(from, log).is_some_and(|(_, known)| known.request <= request) {
                    self.unlock(log, from, out);
                }
                self.answer(log, from, Message::Unlocked(request));
            }
            Message::Appended { index, .. } => {
                let known = self.match_index.entry(from).or_default();
                *known = index.max(*known);
            }
            _ => {}
        }
        self.answer_committed(out);
    }

    pub fn on_timer(&mut self, log: &mut Log, timer: Timer, out: &mut Outbox<Message>) {
        if timer == PULSE {
            // A leader that has lost its majority must stop answering, or its clients would stay.
            self.match_index.clear();
            self.replicate(log, out);
        } else if let Some(&(client, _)) = log.queue.iter().find(|it| session(it.0) == timer) {
            self.unlock(log, client, out);
            self.answer_committed(out);
        }
    }

    fn lock(&mut self, log: &mut Log, client: NodeId, call: Call, out: &mut Outbox<Message>) {
        match place_of(client, log) {
            Some((_, known)) if call < known => return,
            Some((place, known)) if call.request == known.request => {
                log.queue[place].1 = call;
                // The client takes no answer to a call that two others have followed.
                self.answers.retain(|it| it.client != client || it.is_to(known));
                // A renewal needs no entry. A grant does, to prove that this server still leads.
                if place == 0 {
                    self.append(log, true, out);
                }
            }
            _ => {
                let was_first = self.remove(log, client);
                log.queue.push_back((client, call));
                let has_new_head = was_first || log.queue.len() == 1;
                log.grants += u64::from(has_new_head);
                self.append(log, has_new_head, out);
            }
        }
        out.set_timer(session(client), self.timing.session);
        if log.queue[0].0 != client {
            self.answer(log, client, Message::Queued(call));
        }
    }

    fn unlock(&mut self, log: &mut Log, client: NodeId, out: &mut Outbox<Message>) {
        out.cancel_timer(session(client));
        let has_new_head = self.remove(log, client) && !log.queue.is_empty();
        log.grants += u64::from(has_new_head);
        self.append(log, has_new_head, out);
    }

    /// Drops the client's place with any grant that has not yet left, and says whether it was first.
    fn remove(&mut self, log: &mut Log, client: NodeId) -> bool {
        self.answers.retain(|answer| answer.client != client);
        let Some((place, _)) = place_of(client, log) else { return false };
        log.queue.remove(place);
        place == 0
    }

    /// Makes the queue as it now is the log's next entry, which may be one that `grants` the lock.
    fn append(&mut self, log: &mut Log, grants: bool, out: &mut Outbox<Message>) {
        log.index += 1;
        self.replicate(log, out);
        if let Some(&(head, call)) = log.queue.front().filter(|_| grants) {
            self.answer(log, head, Message::Grant(call, log.grants));
        }
    }

    fn replicate(&self, log: &Log, out: &mut Outbox<Message>) {
        let me = out.me();
        out.multicast(self.servers.all().filter(|&it| it != me), Message::Append(log.clone()));
        out.set_timer(PULSE, self.timing.heartbeat);
    }

    fn answer(&mut self, log: &Log, client: NodeId, message: Message) {
        if !self.answers.iter().any(|it| it.client == client && it.message == message) {
            self.answers.push_back(Answer { index: log.index, client, message });
        }
    }

    fn answer_committed(&mut self, out: &mut Outbox<Message>) {
        let copies = |index| 1 + self.match_index.values().filter(|&&it| it >= index).count();
        let is_committed = |answer: &&Answer| copies(answer.index) >= self.servers.majority();
        let committed = self.answers.iter().take_while(is_committed).count();
        for Answer { client, message, .. } in self.answers.drain(..committed) {
            if matches!(message, Message::Grant(..)) {
                out.set_timer(session(client), self.timing.session);
            }
            out.send(client, message);
        }
    }
}

impl Answer {
    fn is_to(&self, call: Call) -> bool {
        matches!(self.message, Message::Queued(it) | Message::Grant(it, _) if it == call)
    }
}

/// Where in the queue `client` stands, and its latest call.
fn place_of(client: NodeId, log: &Log) -> Option<(usize, Call)> {
    let place = log.queue.iter().position(|&(queued, _)| queued == client)?;
    Some((place, log.queue[place].1))
}

//! A client: it tries to set the key at a majority of the stores, until it does.

use mutexlab_core::{NodeId, Outbox, Timeout, Timer, View};

use super::message::Message;
use crate::support::NodeSet;
use crate::support::servers::Servers;

/// How long a client waits for answers. A key outlasts this and a critical section.
pub const ROUND_TRIP: Timeout = Timeout::delays(2);

/// It times the answers during an attempt, and the wait between two.
const TIMER: Timer = Timer(0);
/// It ends an attempt whose keys may have expired.
const VALIDITY: Timer = Timer(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Client {
    /// The value of its latest attempt. It survives a restart.
    pub value: u64,
    /// Present while that attempt is undecided.
    attempt: Option<Attempt>,
    stores: Servers,
    retry: Timeout,
    /// The time limit of a key, unless that surely outlasts an attempt.
    ttl: Option<Timeout>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Attempt {
    unanswered: NodeSet,
    set: usize,
}

impl Client {
    pub fn new(stores: Servers, retry: Timeout, ttl: Option<Timeout>) -> Self {
        Self { value: 0, attempt: None, stores, retry, ttl }
    }

    pub fn try_to_lock(&mut self, out: &mut Outbox<Message>) {
        self.value += 1;
        self.attempt = Some(Attempt { unanswered: self.stores.all().collect(), set: 0 });
        out.multicast(self.stores.all(), Message::Lock(self.value));
        out.set_timer(TIMER, ROUND_TRIP);
        if let Some(ttl) = self.ttl {
            out.set_timer(VALIDITY, ttl);
        }
    }

    pub fn on_message(&mut self, store: NodeId, answer: Message, out: &mut Outbox<Message>) {
        let (Message::Ok(value) | Message::Busy(value)) = answer else { return };
        let Some(attempt) = self.attempt.as_mut().filter(|_| value == self.value) else { return };
        attempt.unanswered.remove(store);
        attempt.set += usize::from(answer == Message::Ok(value));
        if attempt.set == self.stores.majority() {
            self.end_attempt(out);
            out.cancel_timer(TIMER);
            out.enter();
        } else if attempt.unanswered.is_empty() {
            self.back_off(out);
        }
    }

    pub fn on_timer(&mut self, out: &mut Outbox<Message>) {
        match self.attempt {
            Some(_) => self.back_off(out),
            None => self.try_to_lock(out),
        }
    }

    /// Every store is told, since one may have set the key although its answer was lost.
    pub fn unlock(&self, out: &mut Outbox<Message>) {
        out.multicast(self.stores.all(), Message::Unlock(self.value));
    }

    pub fn give_up(&mut self, out: &mut Outbox<Message>) {
        out.cancel_timer(TIMER);
        if self.attempt.is_some() {
            self.end_attempt(out);
            self.unlock(out);
        }
    }

    fn back_off(&mut self, out: &mut Outbox<Message>) {
        self.end_attempt(out);
        self.unlock(out);
        out.set_timer(TIMER, self.retry);
    }

    fn end_attempt(&mut self, out: &mut Outbox<Message>) {
        self.attempt = None;
        if self.ttl.is_some() {
            out.cancel_timer(VALIDITY);
        }
    }

    pub fn view(&self) -> View {
        let view = View::default().field("value", self.value);
        match &self.attempt {
            Some(Attempt { unanswered, set }) => view
                .waits_for(unanswered.iter())
                .field("set", set)
                .timer(TIMER, "answers")
                .timer(VALIDITY, "ttl"),
            None => view.timer(TIMER, "retry"),
        }
    }
}

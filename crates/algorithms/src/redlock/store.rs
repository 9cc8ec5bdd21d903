//! A store: one key that expires, kept only in memory.

use mutexlab_core::{NodeId, Outbox, Timeout, Timer, View};

use super::message::Message;

/// It ends the key, or the silence after a restart.
const TTL: Timer = Timer(0);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Store {
    /// Who has set the key, and to which value.
    key: Option<(NodeId, u64)>,
    is_silent: bool,
    ttl: Timeout,
    delayed_restart: bool,
    pub region: usize,
}

impl Store {
    pub fn new(ttl: Timeout, delayed_restart: bool, region: usize) -> Self {
        Self { key: None, is_silent: false, ttl, delayed_restart, region }
    }

    pub fn on_message(&mut self, client: NodeId, message: Message, out: &mut Outbox<Message>) {
        match message {
            _ if self.is_silent => {}
            Message::Lock(value) if self.key.is_none() => {
                self.key = Some((client, value));
                out.set_timer(TTL, self.ttl);
                out.send(client, Message::Ok(value));
            }
            Message::Lock(value) => out.send(client, Message::Busy(value)),
            Message::Unlock(value) if self.key == Some((client, value)) => {
                self.key = None;
                out.cancel_timer(TTL);
            }
            // The key belongs to another attempt by now.
            _ => {}
        }
    }

    pub fn on_timer(&mut self) {
        (self.key, self.is_silent) = (None, false);
    }

    pub fn on_restart(&mut self, out: &mut Outbox<Message>) {
        if self.delayed_restart {
            self.is_silent = true;
            out.set_timer(TTL, self.ttl);
        }
    }

    pub fn view(&self) -> View {
        let view = View::default().granted_to(self.key.map(|(client, _)| client));
        match self.is_silent {
            true => view.role("silent store").timer(TTL, "delayed restart"),
            false => view.role("store").timer(TTL, "ttl"),
        }
    }
}

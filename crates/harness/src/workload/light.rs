//! Light load: one request at a time, from a drawn node.
//!
//! A request that a fault holds up does not hold back the next. Otherwise one waiter would hide
//! whether the other nodes can still be served.

use mutexlab_core::{NodeId, Phase};

use super::clients::{Client, Clients, Wake};
use crate::Time;
use crate::setting::Setting;

#[derive(Clone)]
pub(super) struct Light {
    pause: Time,
    patience: Option<Time>,
    turn: Turn,
}

/// Where the one request stands.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// The run has not begun.
    Unstarted,
    /// This node is to ask at this time.
    Drawn(Wake),
    /// This node has asked. If it still waits at this time, the next is drawn.
    Asked(Wake),
    /// No node was free to ask.
    Vacant,
}

impl Light {
    pub fn new(setting: &Setting, patience: Option<Time>) -> Self {
        Self { pause: setting.light_pause(), patience, turn: Turn::Unstarted }
    }

    pub fn begin(&mut self, clients: &mut Clients) -> Option<Wake> {
        self.draw(clients.draws.lead() + self.pause, clients)
    }

    /// Whether `node` asks now.
    pub fn requests(&mut self, node: NodeId, now: Time, clients: &mut Clients) -> bool {
        let client = clients.get(node);
        let is_due = |wake: Wake| wake.node == node && wake.at <= now;
        let next = match self.turn {
            Turn::Drawn(wake) if is_due(wake) && client.is_ready() => {
                let overdue = self.patience.map(|patience| now + patience + Time::from_nanos(1));
                self.turn = Turn::Asked(Wake { node, at: overdue.unwrap_or(Time::NEVER) });
                clients.wakes.extend(overdue.map(|at| Wake { node, at }));
                return true;
            }
            Turn::Drawn(wake) if is_due(wake) => self.draw(now, clients),
            Turn::Asked(wake) if is_due(wake) && client.phase == Phase::Waiting => {
                self.draw_after_pause(now, clients)
            }
            _ => None,
        };
        clients.wakes.extend(next);
        false
    }

    /// `node` has left the critical section, has stopped or has gone on. Draws the next request,
    /// unless another node's is still to come or to end.
    pub fn moves_on_from(
        &mut self,
        node: NodeId,
        now: Time,
        clients: &mut Clients,
    ) -> Option<Wake> {
        match self.turn {
            Turn::Asked(wake) if wake.node == node => self.draw_after_pause(now, clients),
            Turn::Vacant => self.draw_after_pause(now, clients),
            _ => None,
        }
    }

    fn draw_after_pause(&mut self, now: Time, clients: &mut Clients) -> Option<Wake> {
        self.draw(now + clients.draws.light_pause(self.pause), clients)
    }

    fn draw(&mut self, at: Time, clients: &mut Clients) -> Option<Wake> {
        let wake = clients.draw(Client::is_ready).map(|node| Wake { node, at });
        self.turn = wake.map_or(Turn::Vacant, Turn::Drawn);
        wake
    }
}

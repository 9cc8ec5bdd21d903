//! Who requests when, for what, and for how long.

mod burst;
mod clients;
mod draws;
mod light;
mod open;

use mutexlab_core::{NodeId, Phase, Request};

use self::burst::Bursts;
pub use self::clients::Wake;
use self::clients::{Client, Clients};
use self::draws::Draws;
use self::light::Light;
use self::open::Open;
use crate::Time;
use crate::faults::Status;
use crate::monitor::Resource;
use crate::setting::{Distribution, Load, Setting};

/// A request for an engine to issue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    /// Which lock it is for.
    pub resource: Resource,
    /// What it asks of the lock.
    pub request: Request,
    /// When it arose, which is past if it queued at the node.
    pub arose: Time,
}

/// The requests of one run.
#[derive(Clone)]
pub struct Workload {
    clients: Clients,
    arrivals: Arrivals,
    requests_left: u64,
}

#[derive(Clone)]
enum Arrivals {
    Light(Light),
    /// Each node thinks for this long after its exit.
    Closed(Distribution),
    Bursts(Bursts),
    Open(Open),
    /// The load has ended, and each node that has given up asks once more.
    Last,
}

impl Workload {
    /// At light load and in bursts, a request that has waited longer than `patience` no longer holds
    /// back the next.
    pub fn new(setting: &Setting, seed: u64, patience: Option<Time>) -> Self {
        let active = setting.active_nodes();
        let draws = Draws::new(setting, seed);
        let mut all = vec![Client::default(); active];
        let arrivals = match setting.load {
            Load::Light => Arrivals::Light(Light::new(setting, patience)),
            Load::Think(think) => {
                all.iter_mut().zip(draws.first_requests(think)).for_each(|(it, due)| it.due = due);
                Arrivals::Closed(think)
            }
            Load::Burst => Arrivals::Bursts(Bursts::new(active, patience)),
            Load::Poisson { per_second } => Arrivals::Open(Open::new(per_second, active, &draws)),
        };
        Self {
            clients: Clients { all, ready: active, draws, wakes: Vec::new() },
            arrivals,
            requests_left: setting.duration.map_or(setting.entries, |_| Setting::MAX_ENTRIES),
        }
    }

    /// Whether the run has requests left to make.
    #[inline]
    pub fn is_on(&self) -> bool {
        self.requests_left > 0
    }

    /// Makes no more requests, but for the open arrivals that have come before `now`. To drop those
    /// would hide the longest waits of an outage.
    pub fn turn_off(&mut self, now: Time) {
        self.requests_left = match &mut self.arrivals {
            Arrivals::Open(open) => open.close(now, &self.clients.draws),
            _ => 0,
        };
    }

    /// Has each node whose latest request was withdrawn ask once more. Says whether there is any.
    /// The load must be off, and every request must have ended.
    pub fn ask_once_more(&mut self, now: Time) -> bool {
        let Clients { all, wakes, .. } = &mut self.clients;
        let nodes = NodeId::all(all.len()).filter(|node| all[node.index()].has_given_up);
        let last: Vec<Wake> = nodes.map(|node| Wake { node, at: now }).collect();
        if !last.is_empty() {
            (self.arrivals, self.requests_left) = (Arrivals::Last, last.len() as u64);
            wakes.extend(last.iter().rev());
        }
        self.is_on()
    }

    /// Whether the requests are those last ones, which are never given up.
    pub fn is_asking_once_more(&self) -> bool {
        matches!(self.arrivals, Arrivals::Last)
    }

    /// Whether a node is free to make a further request.
    pub fn can_request(&self) -> bool {
        self.is_on() && self.clients.ready > 0
    }

    /// When `process` may first have a request. Ask once for each, as it starts.
    pub fn first_wake(&mut self, process: NodeId) -> Option<Wake> {
        let node = Some(process).filter(|node| node.index() < self.clients.all.len())?;
        match &mut self.arrivals {
            Arrivals::Light(light) if node.index() == 0 => light.begin(&mut self.clients),
            Arrivals::Bursts(bursts) if node.index() == 0 => {
                bursts.begin(self.clients.draws.lead(), &mut self.clients);
                None
            }
            Arrivals::Light(_) | Arrivals::Bursts(_) | Arrivals::Last => None,
            Arrivals::Closed(_) => Some(Wake { node, at: self.clients.get(node).due }),
            Arrivals::Open(open) => Some(open.next_wake(node)),
        }
    }

    /// The further wakes that the calls since the last time have given rise to.
    #[inline]
    pub fn take_wake(&mut self) -> Option<Wake> {
        self.clients.wakes.pop()
    }

    /// Whether there is any such wake.
    #[inline]
    pub fn has_wakes(&self) -> bool {
        !self.clients.wakes.is_empty()
    }

    /// The request that `node` makes now, if it has one. Asking when it has none does no harm.
    #[inline(always)]
    pub fn request(&mut self, node: NodeId, now: Time) -> Option<Arrival> {
        if !self.is_on() {
            return None;
        }
        let client = self.clients.get(node);
        // A request is made when it is made, even on a late thread. Only a queued one is older.
        let arose = match &mut self.arrivals {
            Arrivals::Light(light) => light.requests(node, now, &mut self.clients).then_some(now),
            Arrivals::Closed(_) => (client.is_ready() && client.due <= now).then_some(now),
            Arrivals::Bursts(bursts) => {
                bursts.requests(node, now, &mut self.clients).then_some(now)
            }
            Arrivals::Open(open) => open.take(node, now, &mut self.clients),
            Arrivals::Last => (client.is_ready() && client.has_given_up).then_some(now),
        }?;
        self.requests_left -= 1;
        self.clients.update(node, |client| {
            (client.phase, client.has_given_up) = (Phase::Waiting, false);
            client.requests += 1;
        });
        let (draws, made) = (&self.clients.draws, client.requests);
        let (resource, request) = (draws.resource(node, made), draws.request(node, made));
        Some(Arrival { resource, request, arose })
    }

    /// Which of its requests `node` is waiting with, counted from 1.
    pub fn pending_request(&self, node: NodeId) -> Option<u32> {
        let client = self.clients.get(node);
        (client.phase == Phase::Waiting).then_some(client.requests)
    }

    /// `node` has entered. Returns how long it stays inside.
    #[inline]
    pub fn entered(&mut self, node: NodeId) -> Time {
        let client = &mut self.clients.all[node.index()];
        client.phase = Phase::Inside;
        self.clients.draws.section(node, client.requests)
    }

    /// `node` has left the critical section, or has given up. Returns when a request may follow.
    #[inline(always)]
    pub fn exited(&mut self, node: NodeId, now: Time) -> Option<Wake> {
        self.clients.update(node, |client| {
            client.has_given_up = client.phase == Phase::Waiting;
            client.phase = Phase::Idle;
        });
        if !self.is_on() {
            return None;
        }
        match &mut self.arrivals {
            Arrivals::Light(light) => light.moves_on_from(node, now, &mut self.clients),
            Arrivals::Closed(think) => {
                let at =
                    now + self.clients.draws.pause(*think, node, self.clients.get(node).requests);
                self.clients.all[node.index()].due = at;
                Some(Wake { node, at })
            }
            Arrivals::Bursts(bursts) => {
                bursts.move_on_from(node, now, &mut self.clients);
                None
            }
            Arrivals::Open(open) => Some(open.next_wake(node)),
            Arrivals::Last => None,
        }
    }

    /// `process` has a new status. Returns how many open arrivals are lost by that.
    pub fn set_status(&mut self, process: NodeId, status: Status, now: Time) -> u64 {
        let Some(&Client { status: was, requests, has_given_up, .. }) =
            self.clients.all.get(process.index())
        else {
            return 0;
        };
        let (node, is_on, clients) = (process, self.is_on(), &mut self.clients);
        clients.update(node, |client| {
            client.status = status;
            client.phase = if status.is_up() { client.phase } else { Phase::Idle };
            client.has_given_up &= status.is_up();
        });
        let (wake, lost) = match &mut self.arrivals {
            _ if !is_on || status == Status::Absent => (None, 0),
            // A node that resumes may be waiting still, and its turn has passed.
            Arrivals::Light(light) => (light.moves_on_from(node, now, clients), 0),
            Arrivals::Closed(think) => {
                if !was.is_up() {
                    clients.all[node.index()].due =
                        now + clients.draws.pause(*think, node, requests);
                }
                (Some(Wake { node, at: clients.get(node).due }), 0)
            }
            Arrivals::Bursts(bursts) => {
                bursts.move_on_from(node, now, clients);
                (None, 0)
            }
            Arrivals::Open(open) => {
                let lost = open.follow_status(node, was, now, clients);
                self.requests_left -= if open.is_closed() { lost } else { 0 };
                (Some(open.next_wake(node)), lost)
            }
            Arrivals::Last => {
                self.requests_left -= u64::from(has_given_up && !status.is_up());
                (Some(Wake { node, at: now }), 0)
            }
        };
        clients.wakes.extend(wake);
        lost
    }
}

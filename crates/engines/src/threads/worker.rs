//! One process's thread: it sleeps until something is due, and hands that to the driver.

use crossbeam_channel::{Receiver, Sender};
use mutexlab_core::NodeId;
use mutexlab_harness::Time;
use mutexlab_harness::monitor::{Samples, Traffic};

use super::oversleep;
use super::shared::Shared;
use crate::agenda::{Agenda, Rank};
use crate::cluster::{Cluster, Parcel};
use crate::driver::Driver;
use crate::host::Host;
use crate::queue::Queue;
use crate::run::Run;
use crate::task::{Packet, Task, TaskKind, Work};

/// Only where delays are too short to sleep through; a longer one hides the time it takes to wake.
const TURNS_BEFORE_SLEEP: usize = 8;

/// The most that one turn takes from the inbox, so that a busy one cannot hold up an exit.
const MAIL_PER_TURN: usize = 256;

/// What travels through a channel. It arrives at once, and the receiver holds it until it is due.
pub enum Mail {
    Task(Time, Task),
    Packet(Time, Packet, Parcel),
    /// Look at the stop flag.
    Wake,
}

pub struct Worker<'a, 'r> {
    driver: Driver<'r>,
    port: Port<'a, 'r>,
    inbox: Receiver<Mail>,
    lateness: Samples,
    turns_before_sleep: usize,
}

/// A worker's clock, its links, and what it holds until it is due.
struct Port<'a, 'r> {
    me: NodeId,
    shared: &'a Shared<'r>,
    links: &'a [Sender<Mail>],
    now: Time,
    pending: Agenda<Work>,
}

impl<'a, 'r> Worker<'a, 'r> {
    pub(super) fn new(
        me: NodeId,
        driver: Driver<'r>,
        shared: &'a Shared<'r>,
        links: &'a [Sender<Mail>],
        inbox: Receiver<Mail>,
    ) -> Self {
        let port = Port { me, shared, links, now: Time::ZERO, pending: Agenda::new() };
        let is_hurried = driver.setting().mean_latency() < oversleep::LEAST_MARGIN;
        let turns_before_sleep = if is_hurried { TURNS_BEFORE_SLEEP } else { 0 };
        Self { driver, port, inbox, lateness: Samples::default(), turns_before_sleep }
    }

    pub fn start(&mut self) {
        self.driver.start(&mut self.port);
    }

    /// Works until the run is stopped.
    pub fn work(&mut self) {
        while !self.port.shared.is_stopping() {
            // Messages that were due at the last look go first, whatever has come since.
            let is_overdue =
                |(at, work): (Time, &Work)| at <= self.port.now && matches!(work, Work::Packet(_));
            if !self.port.pending.peek().is_some_and(is_overdue) {
                self.take_mail(MAIL_PER_TURN);
            }
            let due = self.port.pending.next_at();
            if due == Time::NEVER {
                self.sleep(None);
                continue;
            }
            self.port.now = self.port.shared.now();
            if due <= self.port.now {
                self.handle_next();
            } else {
                self.wait(due - self.port.now);
            }
        }
    }

    /// Lets some of the time `left` until a deadline pass.
    fn wait(&mut self, left: Time) {
        let (shared, margin) = (self.port.shared, oversleep::margin());
        if left > margin && shared.yield_policy.allows_yield(self.port.now + left) {
            self.sleep(Some(left - margin));
        } else if left > margin || !shared.give_way() {
            self.sleep(Some(left));
        }
    }

    /// Sleeps until mail comes, or for `at_most`.
    fn sleep(&mut self, at_most: Option<Time>) {
        // The turn may have taken the wake-up call out of the inbox.
        if self.port.shared.is_stopping() {
            return;
        }
        let mail = match at_most {
            Some(time) => self.inbox.recv_timeout(time.into()).ok(),
            None => self.poll_politely().or_else(|| self.inbox.recv().ok()),
        };
        if let Some(mail) = mail {
            self.receive(mail);
        }
    }

    /// `recv` spins before it sleeps, which keeps the sender off the processor where threads
    /// outnumber cores. So the others get a few turns first.
    fn poll_politely(&self) -> Option<Mail> {
        let mut turns = (0..self.turns_before_sleep).take_while(|_| self.port.shared.give_way());
        turns.find_map(|_| self.inbox.try_recv().ok())
    }

    fn handle_next(&mut self) {
        let Some((due, work)) = self.port.pending.pop() else { return };
        self.follow_stage();
        if matches!(work, Work::Packet(_) | Work::Task(Task { kind: TaskKind::Exit, .. })) {
            self.lateness.record(self.port.now - due);
        }
        self.driver.handle(&mut self.port, work);
    }

    /// Empties the inbox into what is pending. No other worker may be running.
    pub fn collect_mail(&mut self) {
        self.take_mail(usize::MAX);
    }

    fn take_mail(&mut self, at_most: usize) {
        for _ in 0..at_most {
            let Ok(mail) = self.inbox.try_recv() else { return };
            self.receive(mail);
        }
    }

    fn receive(&mut self, mail: Mail) {
        match mail {
            Mail::Task(at, task) => self.port.hold(at, Work::Task(task)),
            Mail::Packet(at, packet, parcel) => {
                let message = self.driver.cluster.load(parcel);
                self.port.hold(at, Work::Packet(Packet { message, ..packet }));
            }
            Mail::Wake => {}
        }
    }

    pub fn pending(&self) -> &Agenda<Work> {
        &self.port.pending
    }

    pub fn driver(&self) -> &Driver<'r> {
        &self.driver
    }

    /// How late each message and exit was handled.
    pub fn lateness(&self) -> &Samples {
        &self.lateness
    }

    /// The messages that it has sent.
    pub fn traffic(&mut self) -> &Traffic {
        self.follow_stage();
        &self.driver.network.traffic
    }

    /// It has sent nothing since its last step, so it can learn of a new stage late.
    #[inline]
    fn follow_stage(&mut self) {
        self.driver.network.traffic.follow(self.port.shared.stage());
    }
}

impl Port<'_, '_> {
    fn hold(&mut self, at: Time, work: Work) {
        let rank = if let Work::Task(task) = work { task.rank() } else { Rank::Late };
        self.pending.push(at, rank, work);
    }

    fn send(&self, to: NodeId, mail: Mail) {
        self.links[to.index()].send(mail).expect("inboxes outlive the threads");
    }
}

impl Host for Port<'_, '_> {
    fn now(&self) -> Time {
        self.now
    }

    fn dispatch(&mut self, in_flight: &mut Queue<Packet>, cluster: &mut dyn Cluster) {
        while let Some(&(at, packet)) = in_flight.pop_before(Time::NEVER) {
            match packet.to == self.me {
                true => self.hold(at, Work::Packet(packet)),
                false => {
                    self.send(packet.to, Mail::Packet(at, packet, cluster.unload(packet.message)))
                }
            }
        }
    }

    fn schedule(&mut self, at: Time, task: Task) {
        if task.node == self.me {
            return self.hold(at.max(self.now), Work::Task(task));
        }
        self.send(task.node, Mail::Task(at.max(self.now), task));
    }

    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T {
        let shared = self.shared;
        let mut run = shared.run();
        self.now = shared.now();
        let answer = act(&mut run, self.now);
        while let Some((at, task)) = run.take_task() {
            self.schedule(at, task);
        }
        shared.publish(run.monitor.stage());
        if run.is_over() {
            shared.stop();
        }
        answer
    }
}

//! One process's thread: it sleeps until something is due, and hands that to the driver.

use std::sync::atomic::Ordering;

use crossbeam_channel::{Receiver, Sender};
use mutexlab_core::{MutexAlgorithm, NodeId};
use mutexlab_harness::Time;
use mutexlab_harness::monitor::{Samples, Traffic};

use super::oversleep;
use super::shared::Shared;
use crate::agenda::{Agenda, Rank};
use crate::driver::Driver;
use crate::host::Host;
use crate::run::Run;
use crate::task::{Packet, Task, TaskKind, Work};

/// Only where delays are too short to sleep through; a longer one hides the time it takes to wake.
const TURNS_BEFORE_SLEEP: usize = 8;

/// The most that one turn takes from the inbox, so that a busy one cannot hold up an exit.
const MAIL_PER_TURN: usize = 256;

/// What travels through a channel. It arrives at once, and the receiver holds it until it is due.
pub enum Mail<M> {
    Due(Time, Work<M>),
    /// Look at the stop flag.
    Wake,
}

pub struct Worker<'a, 'r, A: MutexAlgorithm> {
    driver: Driver<'r, A>,
    port: Port<'a, 'r, A::Message>,
    inbox: Receiver<Mail<A::Message>>,
    lateness: Samples,
    turns_before_sleep: usize,
}

/// A worker's clock, its links, and what it holds until it is due.
struct Port<'a, 'r, M> {
    me: NodeId,
    shared: &'a Shared<'r>,
    links: &'a [Sender<Mail<M>>],
    now: Time,
    pending: Agenda<Work<M>>,
}

impl<'a, 'r, A: MutexAlgorithm> Worker<'a, 'r, A> {
    pub(super) fn new(
        me: NodeId,
        driver: Driver<'r, A>,
        shared: &'a Shared<'r>,
        links: &'a [Sender<Mail<A::Message>>],
        inbox: Receiver<Mail<A::Message>>,
    ) -> Self {
        let port = Port { me, shared, links, now: Time::ZERO, pending: Agenda::new() };
        let is_hurried = driver.setting().mean_latency() < oversleep::LEAST_MARGIN;
        let turns_before_sleep = if is_hurried { TURNS_BEFORE_SLEEP } else { 0 };
        Self { driver, port, inbox, lateness: Samples::default(), turns_before_sleep }
    }

    pub fn start(&mut self) {
        self.driver.start(&mut self.port);
    }

    /// Handles what was due by the time that this worker started.
    pub fn do_tasks_due_at_start(&mut self) {
        let started = self.port.now;
        while self.port.pending.next_at() <= started && !self.port.shared.is_stopping() {
            self.port.now = self.port.shared.now();
            self.handle_next();
        }
    }

    /// Works until the run is stopped.
    pub fn work(&mut self) {
        while !self.port.shared.is_stopping() {
            // Messages that were due at the last look go first, whatever has come since.
            let is_overdue = |(at, work): (Time, &Work<_>)| {
                at <= self.port.now && matches!(work, Work::Packet(_))
            };
            if !self.port.pending.peek().is_some_and(is_overdue) {
                self.inbox.try_iter().take(MAIL_PER_TURN).for_each(|mail| self.port.receive(mail));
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
            self.port.receive(mail);
        }
    }

    /// `recv` spins before it sleeps, which keeps the sender off the processor where threads
    /// outnumber cores. So the others get a few turns first.
    fn poll_politely(&self) -> Option<Mail<A::Message>> {
        let mut turns = (0..self.turns_before_sleep).take_while(|_| self.port.shared.give_way());
        turns.find_map(|_| self.inbox.try_recv().ok())
    }

    fn handle_next(&mut self) {
        let Some((due, work)) = self.port.pending.pop() else { return };
        self.follow_count();
        if matches!(work, Work::Packet(_) | Work::Task(Task { kind: TaskKind::Exit, .. })) {
            self.lateness.record(self.port.now - due);
        }
        self.driver.handle(&mut self.port, work);
    }

    /// Empties the inbox into what is pending. No other worker may be running.
    pub fn collect_mail(&mut self) {
        self.inbox.try_iter().for_each(|mail| self.port.receive(mail));
    }

    pub fn pending(&self) -> &Agenda<Work<A::Message>> {
        &self.port.pending
    }

    pub fn driver(&self) -> &Driver<'r, A> {
        &self.driver
    }

    /// How late each message and exit was handled.
    pub fn lateness(&self) -> &Samples {
        &self.lateness
    }

    /// The messages that it has sent.
    pub fn traffic(&mut self) -> &Traffic {
        self.follow_count();
        &self.driver.traffic
    }

    /// It has sent nothing since its last step, so it can begin its count late.
    #[inline]
    fn follow_count(&mut self) {
        if self.port.shared.is_counting.load(Ordering::Relaxed) {
            self.driver.traffic.begin_counting();
        }
    }
}

impl<M> Port<'_, '_, M> {
    fn receive(&mut self, mail: Mail<M>) {
        match mail {
            Mail::Due(at, work @ Work::Task(task)) => self.pending.push(at, task.rank(), work),
            Mail::Due(at, work @ Work::Packet(_)) => self.pending.push(at, Rank::Late, work),
            Mail::Wake => {}
        }
    }

    fn send(&mut self, to: NodeId, mail: Mail<M>) {
        if to == self.me {
            self.receive(mail);
        } else {
            self.links[to.index()].send(mail).expect("inboxes outlive the threads");
        }
    }
}

impl<M: Clone> Host<M> for Port<'_, '_, M> {
    fn now(&self) -> Time {
        self.now
    }

    fn post(&mut self, at: Time, packet: Packet<M>) {
        self.send(packet.header.to, Mail::Due(at, Work::Packet(packet)));
    }

    fn schedule(&mut self, at: Time, task: Task) {
        self.send(task.node, Mail::Due(at.max(self.now), Work::Task(task)));
    }

    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T {
        let shared = self.shared;
        let mut run = shared.run();
        self.now = shared.now();
        let answer = act(&mut run, self.now);
        while let Some((at, task)) = run.take_task() {
            self.schedule(at, task);
        }
        if run.monitor.has_begun_counting() && !shared.is_counting.load(Ordering::Relaxed) {
            shared.is_counting.store(true, Ordering::Relaxed);
        }
        if run.is_over() {
            shared.stop();
        }
        answer
    }
}

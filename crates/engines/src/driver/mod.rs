//! Takes processes through a run. The simulator has one driver for all of them, and a thread one
//! for its own.

mod faults;
mod messages;

use mutexlab_core::{Input, Misuse, NodeId, Request, Sharing, Timer, TimerChange};
use mutexlab_harness::faults::{Link, Status};
use mutexlab_harness::monitor::{Resource, Stage};
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::{Setting, TimerScale};
use mutexlab_harness::trace::{Action, Cause};
use mutexlab_harness::workload::Wake;
use mutexlab_harness::{Event, Time};
use rustc_hash::FxHashMap;

use crate::cluster::{Cluster, Effects, Slots};
use crate::host::Host;
use crate::network::Network;
use crate::spec::RunSpec;
use crate::task::{Incarnation, MessageId, Packet, Task, TaskKind, Work};
use crate::tracer::Tracer;

pub struct Driver<'a> {
    setting: &'a Setting,
    sharing: Sharing,
    timer_scale: TimerScale,
    /// The ids that this driver looks after, and where their processes are in the cluster.
    pub slots: Slots,
    pub cluster: Box<dyn Cluster>,
    /// Those of the latest step.
    pub effects: Effects,
    pub network: Network<'a>,
    /// Each running timer, with the number of the call that set it.
    timers: FxHashMap<(NodeId, Resource, Timer), u32>,
    timers_set: u32,
    longest_timer: Time,
    timer_stream: Stream,
    /// Whether any timer has had a random part.
    pub has_random_timers: bool,
    has_faults: bool,
    has_faults_to_come: bool,
    /// In a run with faults, the processes as they began.
    initial: Box<dyn Cluster>,
    /// What has come due at each paused process, in order.
    held: FxHashMap<NodeId, Vec<Work>>,
    pub tracer: Option<&'a mut Tracer>,
}

impl<'a> Driver<'a> {
    /// A driver for the processes of `cluster`, whose ids count up from `first`. Each lock gets a
    /// copy of them.
    pub fn new(
        spec: RunSpec<'a>,
        first: NodeId,
        mut cluster: Box<dyn Cluster>,
        tracer: Option<&'a mut Tracer>,
    ) -> Self {
        let (setting, has_faults) = (spec.setting, spec.has_faults());
        let slots = Slots { first, per_lock: cluster.len() };
        let mut initial = cluster.empty();
        if has_faults || setting.resources.count() > 1 {
            initial.append(&*cluster, 0..slots.per_lock);
        }
        for _ in 1..setting.resources.count() {
            cluster.append(&*initial, 0..slots.per_lock);
        }
        if tracer.is_some() {
            cluster.take_asides();
        }
        Self {
            setting,
            sharing: spec.about.sharing,
            timer_scale: setting.timer_scale(),
            cluster,
            effects: Effects::default(),
            network: Network::new(spec, slots, tracer.is_some()),
            slots,
            timers: FxHashMap::default(),
            timers_set: 0,
            longest_timer: Time::ZERO,
            timer_stream: Stream::new(spec.seed, Purpose::Timers, first, 0),
            has_random_timers: false,
            has_faults,
            has_faults_to_come: has_faults,
            initial,
            held: FxHashMap::default(),
            tracer,
        }
    }

    /// One driver with a copy of the processes of all the `drivers`, which have one each, in the
    /// order of their ids. None of them may be paused.
    pub fn joined(spec: RunSpec<'a>, drivers: &[&Self]) -> Self {
        let mut initial = drivers[0].cluster.empty();
        drivers.iter().for_each(|driver| initial.append(&*driver.cluster, 0..1));
        let mut joined = Self::new(spec, NodeId::new(0), initial, None);
        (joined.cluster, joined.initial) = (joined.cluster.empty(), joined.cluster.empty());
        for lock in joined.locks() {
            drivers
                .iter()
                .for_each(|it| joined.cluster.append(&*it.cluster, it.slots.of_lock(lock)));
        }
        for driver in drivers {
            joined.initial.append(&*driver.initial, 0..driver.initial.len());
            joined.timers.extend(&driver.timers);
            joined.timers_set = joined.timers_set.max(driver.timers_set);
            joined.has_random_timers |= driver.has_random_timers;
            joined.network.wire.take_over(&driver.network.wire);
        }
        joined
    }

    /// Starts the processes, and schedules their first requests and the faults.
    pub fn start(&mut self, host: &mut impl Host) {
        self.look_for_calm(host);
        for node in self.slots.ids().map(NodeId::new) {
            let is_server = self.has_faults && self.is_server(node);
            let effects = host.with_run(|run, now| run.start(node, is_server, now));
            self.follow_effects(host, effects);
            for (at, task) in host.with_run(|run, _| run.first_tasks(node)) {
                host.schedule(at, task);
            }
        }
    }

    /// Handles a message or a task that has come due.
    pub fn handle(&mut self, host: &mut impl Host, work: Work) {
        match work {
            Work::Packet(packet) => self.deliver(host, packet),
            Work::Task(task) => self.perform(host, task),
        }
    }

    /// Handles a task that has come due.
    pub fn perform(&mut self, host: &mut impl Host, task: Task) {
        let node = task.node;
        match self.status(host, node, task.incarnation) {
            Status::Running => {}
            Status::Paused => return self.hold(node, Work::Task(task)),
            Status::Absent | Status::Crashed | Status::Gone => return,
        }
        match task.kind {
            TaskKind::Request => self.request(host, node),
            TaskKind::Exit => self.exit(host, node),
            TaskKind::GiveUp { request } => self.give_up(host, node, request),
            TaskKind::Timer { resource, timer, .. } if self.is_running_timer(&task) => {
                self.timers.remove(&(node, resource, timer));
                self.note_choice(Action::Timer(node, timer));
                self.step(host, node, resource, Input::Timer(timer), Cause::Timer(timer));
            }
            TaskKind::Timer { .. } => {}
            TaskKind::BeginFault => self.look_for_calm(host),
            TaskKind::EndLoad => {
                host.with_run(|run, now| run.end_load(now));
                self.network.traffic.follow(Stage::Drain);
            }
            TaskKind::EndFault(change) => {
                let applied = host.with_run(|run, now| run.end_fault(change, now));
                self.follow_changes(host, applied);
            }
            TaskKind::Notice { .. } => self.receive_notice(host, task),
            TaskKind::CheckHeartbeats { peer, generation } => {
                let link = Link { from: peer, to: node };
                let notice = host.with_run(|run, now| run.check_heartbeats(link, generation, now));
                notice.into_iter().for_each(|notice| self.hear(host, link, notice));
            }
        }
        self.begin_due_faults(host, node);
    }

    fn request(&mut self, host: &mut impl Host, node: NodeId) {
        let (asked, stage) =
            host.with_run(|run, now| (run.request(node, now), run.monitor.stage()));
        self.network.traffic.follow(stage);
        if let Some((resource, request)) = asked {
            // A trace shows the request as the lock takes it.
            let request =
                if self.sharing == Sharing::Readers { request } else { Request::EXCLUSIVE };
            self.note_choice(Action::Request(node, request));
            self.step(host, node, resource, Input::Request(request), Cause::Request(request));
            if let Some(patience) = self.setting.give_up_after
                && let Some(task) = host.with_run(|run, _| run.give_up_task(node))
            {
                host.schedule(host.now() + patience, task);
            }
        }
    }

    #[inline(always)]
    fn exit(&mut self, host: &mut impl Host, node: NodeId) {
        let (resource, next) = host.with_run(|run, now| run.exit(node, now));
        self.note_choice(Action::Release(node));
        self.step(host, node, resource, Input::Release, Cause::Release);
        self.go_on_idle(host, node, next);
    }

    fn give_up(&mut self, host: &mut impl Host, node: NodeId, request: u32) {
        let withdrawn = host
            .with_run(|run, now| run.may_give_up(node, request).then(|| run.withdraw(node, now)));
        if let Some((resource, next)) = withdrawn {
            self.note_choice(Action::Withdraw(node));
            self.step(host, node, resource, Input::Withdraw, Cause::Withdraw);
            self.go_on_idle(host, node, next);
        }
    }

    /// `node` has just become idle, and the `next` request may be its own.
    #[inline(always)]
    fn go_on_idle(&mut self, host: &mut impl Host, node: NodeId, next: Option<Wake>) {
        // A node that is to leave does so now, while it is idle.
        self.begin_due_faults(host, node);
        match next {
            Some(wake) if wake.node == node && wake.at <= host.now() => self.request(host, node),
            Some(Wake { node, at }) => host.schedule(at, Task::of_run(node, TaskKind::Request)),
            None => {}
        }
    }

    /// `cause` happens at `node`. If it has an input, the node's process for each lock gets that.
    fn tell_every_lock(&mut self, host: &mut impl Host, node: NodeId, cause: Cause) {
        let Some(input) = cause.input() else { return self.trace(host.now(), node, cause) };
        for resource in self.locks() {
            self.step(host, node, resource, input.clone(), cause);
        }
    }

    #[inline(always)]
    fn step(
        &mut self,
        host: &mut impl Host,
        node: NodeId,
        resource: Resource,
        input: Input<MessageId>,
        cause: Cause,
    ) {
        let Self { cluster, network, slots, effects, .. } = self;
        cluster.step(slots.of(node, resource), resource, input, network, host.now(), effects);
        self.trace(host.now(), node, cause);
        self.carry_out(host, node, resource);
    }

    /// Does what the latest step asked for.
    #[inline(always)]
    pub fn carry_out(&mut self, host: &mut impl Host, node: NodeId, resource: Resource) {
        if self.effects.is_eventful {
            if let Some(misuse) = &self.effects.misuse {
                return report(host, node, misuse);
            }
            if self.effects.entered {
                self.enter(host, node);
            }
            if !self.effects.timers.is_empty() {
                self.change_timers(host, node, resource);
            }
        }
        if !self.network.unrouted.is_empty() {
            self.route(host);
        }
        host.dispatch(&mut self.network.in_flight, &mut *self.cluster);
    }

    /// The one that the tasks of `node` are now meant for.
    #[inline(always)]
    fn incarnation(&self, host: &mut impl Host, node: NodeId) -> Option<Incarnation> {
        Some(match self.has_faults {
            true => host.with_run(|run, _| run.incarnation(node)),
            false => Incarnation::default(),
        })
    }

    #[inline(never)]
    fn enter(&mut self, host: &mut impl Host, node: NodeId) {
        let incarnation = self.incarnation(host, node);
        let exit = host.with_run(|run, now| run.enter(node, self.effects.fence, now));
        host.schedule(exit, Task { node, incarnation, kind: TaskKind::Exit });
    }

    #[inline(never)]
    fn change_timers(&mut self, host: &mut impl Host, node: NodeId, resource: Resource) {
        let incarnation = self.incarnation(host, node);
        for change in &self.effects.timers {
            let length = match *change {
                TimerChange::Cancel(timer) => {
                    self.timers.remove(&(node, resource, timer));
                    None
                }
                TimerChange::Set(timer, timeout) => {
                    let mut length = self.timer_scale.length(timeout);
                    let spread = length.scaled(f64::from(timeout.random_percent) / 100.0);
                    let longest = length + spread;
                    if longest > self.longest_timer {
                        self.longest_timer = longest;
                        host.with_run(|run, now| run.record(now, Event::TimerSet(longest)));
                    }
                    if spread > Time::ZERO {
                        self.has_random_timers = true;
                        length += Time::from_nanos(self.timer_stream.below(spread.nanos()));
                    }
                    self.timers_set = self.timers_set.wrapping_add(1);
                    self.timers.insert((node, resource, timer), self.timers_set);
                    let kind = TaskKind::Timer { resource, timer, generation: self.timers_set };
                    host.schedule(host.now() + length, Task { node, incarnation, kind });
                    Some(length)
                }
            };
            if let Some(tracer) = &mut self.tracer {
                tracer.timer(*change, length);
            }
        }
    }

    pub fn has_running_timers(&self) -> bool {
        !self.timers.is_empty()
    }

    /// Whether `task` is a timer that has not been set again or cancelled.
    pub fn is_running_timer(&self, task: &Task) -> bool {
        matches!(task.kind, TaskKind::Timer { resource, timer, generation }
            if self.timers.get(&(task.node, resource, timer)) == Some(&generation))
    }

    #[inline]
    fn trace(&mut self, now: Time, node: NodeId, cause: Cause) {
        if let Some(tracer) = &mut self.tracer {
            // A trace has one lock, and one driver for all the processes.
            tracer.step(now, node, cause, &mut *self.cluster);
        }
    }

    /// It is of no use without a trace.
    #[inline]
    fn place_in_trace(&self, packet: &Packet) -> usize {
        self.tracer.as_ref().map_or(0, |tracer| tracer.place_of(packet))
    }

    #[inline]
    fn note_choice(&mut self, choice: Action) {
        if let Some(tracer) = &mut self.tracer {
            tracer.choice(choice);
        }
    }

    fn locks(&self) -> impl Iterator<Item = Resource> + use<> {
        (0..self.setting.resources.count()).map(Resource::new)
    }

    pub fn setting(&self) -> &Setting {
        self.setting
    }
}

#[cold]
fn report(host: &mut impl Host, node: NodeId, misuse: &Misuse) {
    host.with_run(|run, now| run.monitor.misused(node, misuse, now));
}

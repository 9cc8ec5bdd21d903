//! What all the processes of a run share: its workload, its faults and its monitor.

use mutexlab_core::{NodeId, Request};
use mutexlab_harness::faults::{Change, Effect, Link, Notice, Status};
use mutexlab_harness::monitor::{Observed, Resource, Role, RunMonitor, Traffic};
use mutexlab_harness::trace::Cause;
use mutexlab_harness::workload::{Arrival, Wake, Workload};
use mutexlab_harness::{Event, Log, Time};

use crate::faults::{Calm, Candidate, Injector, Route};
use crate::spec::RunSpec;
use crate::task::{Incarnation, Task, TaskKind};

/// A run that has ended.
pub struct Finished {
    pub observed: Observed,
    pub log: Option<Log>,
}

/// Changes that have been made to the faults, and what the driver must do about them.
#[derive(Default)]
pub struct AppliedChanges {
    pub changes: Vec<Change>,
    pub effects: Vec<Effect>,
}

/// One run in progress. Call it in the order of time, and then schedule its [tasks](Self::take_task).
pub struct Run<'a> {
    pub monitor: RunMonitor<'a>,
    workload: Workload,
    injector: Option<Box<Injector<'a>>>,
    log: Option<Log>,
    duration: Option<Time>,
}

impl<'a> Run<'a> {
    pub fn new(spec: RunSpec<'a>) -> Self {
        let RunSpec { setting, seed, role, processes, .. } = spec;
        let patience =
            if let Role::Against(control) = role { Some(control.longest_wait) } else { None };
        let mut run = Self {
            monitor: RunMonitor::new(setting, processes, role),
            workload: Workload::new(setting, seed, patience),
            injector: spec.has_faults().then(|| Box::new(Injector::new(spec))),
            log: spec.keeps_log.then(Log::new),
            duration: setting.duration,
        };
        run.monitor.allow(spec.about.sharing);
        if !spec.about.is_fair {
            run.monitor.allow_starvation();
        }
        for node in setting.joiners() {
            run.set_status(node, Status::Absent, Time::ZERO);
        }
        run
    }

    /// A copy to look ahead with, in which chance loses no message.
    pub fn fork(&self) -> Self {
        Self {
            monitor: self.monitor.clone(),
            workload: self.workload.clone(),
            injector: self.injector.as_ref().map(|it| Box::new(it.without_random_loss())),
            log: None,
            duration: self.duration,
        }
    }

    pub fn finish(self, traffic: &Traffic) -> Finished {
        Finished { observed: self.monitor.finish(traffic), log: self.log }
    }

    #[inline(always)]
    pub fn record(&mut self, now: Time, event: Event) {
        if let Some(log) = &mut self.log {
            log.push((now, event));
        }
        self.monitor.watch(now, event);
    }

    /// A task that the calls so far have given rise to, with its time.
    #[inline]
    pub fn take_task(&mut self) -> Option<(Time, Task)> {
        let wake = self.workload.take_wake().map(request_task);
        wake.or_else(|| self.injector.as_mut()?.take_task())
    }

    #[inline(always)]
    pub fn has_tasks(&self) -> bool {
        self.workload.has_wakes() || self.injector.as_ref().is_some_and(|it| it.has_tasks())
    }

    /// Begins the run for `process`.
    pub fn start(&mut self, process: NodeId, is_server: bool, now: Time) -> Vec<Effect> {
        match &mut self.injector {
            None => vec![Effect::Step(process, Cause::Start)],
            Some(injector) => injector.start(process, is_server, now),
        }
    }

    /// The tasks with which `process` begins, once it has started.
    pub fn first_tasks(&mut self, process: NodeId) -> impl Iterator<Item = (Time, Task)> + use<> {
        let end = self.duration.filter(|_| process.index() == 0);
        let end = end.map(|at| (at, Task::of_run(process, TaskKind::EndLoad)));
        self.workload.first_wake(process).map(request_task).into_iter().chain(end)
    }

    /// The lock that `node` asks for now, and what it asks of it, if it asks. A read is handed to
    /// every lock as one, and a lock that does not share takes it as exclusive.
    #[inline(always)]
    pub fn request(&mut self, node: NodeId, now: Time) -> Option<(Resource, Request)> {
        let Arrival { resource, request, arose } = self.workload.request(node, now)?;
        self.record(now, Event::Request { node, resource, request, arose });
        if !self.workload.is_on() && self.duration.is_none() && self.is_measured() {
            self.record(now, Event::LoadOff);
        }
        Some((resource, request))
    }

    /// `node` enters. Returns when it is to leave.
    #[inline(always)]
    pub fn enter(&mut self, node: NodeId, fence: Option<u64>, now: Time) -> Time {
        self.record(now, Event::Enter { node, fence });
        now + self.workload.entered(node)
    }

    /// `node` leaves. Returns the lock that it held, and when a request may follow.
    #[inline(always)]
    pub fn exit(&mut self, node: NodeId, now: Time) -> (Resource, Option<Wake>) {
        self.record(now, Event::Exit(node));
        self.end_request(node, now)
    }

    /// Returned through memory, its answer would be read back in other pieces than it was written in.
    #[inline(always)]
    fn end_request(&mut self, node: NodeId, now: Time) -> (Resource, Option<Wake>) {
        let next = self.workload.exited(node, now);
        self.ask_once_more_if_over(now);
        (self.monitor.resource_of(node), next)
    }

    /// Where nodes give up, nobody is left waiting, whatever has happened to the lock. So they ask
    /// once more, and this time they wait.
    #[inline]
    fn ask_once_more_if_over(&mut self, now: Time) {
        if self.is_drained() && self.workload.ask_once_more(now) {
            self.record(now, Event::LastRequests);
        }
    }

    fn is_measured(&self) -> bool {
        !self.workload.is_asking_once_more()
    }

    /// The task by which `node` gives up its request, if it is still waiting.
    pub fn give_up_task(&self, node: NodeId) -> Option<Task> {
        let kind = TaskKind::GiveUp { request: self.workload.pending_request(node)? };
        Some(Task { node, incarnation: Some(self.incarnation(node)), kind })
    }

    /// The number of the request with which `node` waits, if it does.
    pub fn pending_request(&self, node: NodeId) -> Option<u32> {
        self.workload.pending_request(node)
    }

    /// Whether `node` still waits with the request of this number, and that is not its last one.
    pub fn may_give_up(&self, node: NodeId, request: u32) -> bool {
        self.pending_request(node) == Some(request) && self.is_measured()
    }

    /// `node` gives up. Returns the lock that it waited for, and when a request may follow.
    pub fn withdraw(&mut self, node: NodeId, now: Time) -> (Resource, Option<Wake>) {
        self.record(now, Event::Withdraw(node));
        self.end_request(node, now)
    }

    pub fn end_load(&mut self, now: Time) {
        self.workload.turn_off(now);
        self.record(now, Event::LoadOff);
        self.ask_once_more_if_over(now);
    }

    /// Whether the run has drained, or has been ended.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.monitor.has_ended() || self.is_drained()
    }

    #[inline]
    fn is_drained(&self) -> bool {
        !(self.workload.is_on() || self.monitor.has_pending_requests())
    }

    /// Whether `task` could move a stalled run on by itself, as an exit or a fault does.
    pub fn is_news(&self, task: &Task) -> bool {
        match task.kind {
            TaskKind::Timer { .. } | TaskKind::CheckHeartbeats { .. } | TaskKind::EndLoad => false,
            TaskKind::Request => self.workload.can_request(),
            TaskKind::GiveUp { request } => self.may_give_up(task.node, request),
            _ => task.incarnation.is_none_or(|it| self.status(task.node, it).is_up()),
        }
    }

    fn set_status(&mut self, process: NodeId, status: Status, now: Time) {
        self.record(now, Event::Status(process, status));
        if let lost @ 1.. = self.workload.set_status(process, status, now) {
            self.record(now, Event::ArrivalsLost(lost));
        }
        self.ask_once_more_if_over(now);
    }
}

/// The task by which an engine asks for a request at that time.
pub fn request_task(Wake { node, at }: Wake) -> (Time, Task) {
    (at, Task::of_run(node, TaskKind::Request))
}

/// Faults.
impl<'a> Run<'a> {
    fn injector(&mut self) -> &mut Injector<'a> {
        self.injector.as_mut().expect("only a run with faults has their tasks")
    }

    #[inline]
    pub fn incarnation(&self, process: NodeId) -> Incarnation {
        self.injector.as_ref().map_or_else(Incarnation::default, |it| it.incarnation(process))
    }

    /// The status of this `incarnation` of `process`.
    #[inline]
    pub fn status(&self, process: NodeId, incarnation: Incarnation) -> Status {
        self.injector.as_ref().map_or(Status::Running, |it| it.status(process, incarnation))
    }

    /// Whether any fault has yet to occur.
    pub fn has_faults_to_come(&self) -> bool {
        self.injector.as_ref().is_some_and(|injector| injector.has_faults_to_come())
    }

    /// Whether a message that is sent from `now` on may be lost, and another on its link may not.
    pub fn may_lose_by_chance(&self, now: Time) -> bool {
        self.injector.as_ref().is_some_and(|injector| injector.may_lose_by_chance(now))
    }

    /// The calm that lies ahead. It is to be asked for again whenever a fault begins or ends.
    pub fn calm(&self, now: Time) -> Calm {
        self.injector.as_ref().map_or(Calm::ALWAYS, |injector| injector.calm(now))
    }

    /// Lets one fault occur, if one is due and `candidate` is its target.
    pub fn begin_fault(&mut self, candidate: Candidate, now: Time) -> Option<AppliedChanges> {
        let waiter = || self.monitor.longest_waiter();
        let changes = self.injector.as_mut()?.begin_fault(candidate, &waiter, now)?;
        self.record(now, Event::Fault);
        Some(self.apply(changes, now))
    }

    /// Makes the `change` that ends a fault, unless another fault has taken over.
    pub fn end_fault(&mut self, change: Change, now: Time) -> AppliedChanges {
        let is_due = self.injector().end_fault(change, now);
        self.apply(Vec::from_iter(is_due.then_some(change)), now)
    }

    fn apply(&mut self, changes: Vec<Change>, now: Time) -> AppliedChanges {
        let mut effects = Vec::new();
        for &change in &changes {
            effects.extend(self.injector().apply(change, now));
            if let Change::Process(process, transition) = change {
                self.set_status(process, transition.leads_to(), now);
            }
        }
        AppliedChanges { changes, effects }
    }

    /// Decides the fate of a message that is sent now, and would arrive at `arrival`.
    pub fn route(&mut self, link: Link, now: Time, arrival: Time) -> Route {
        let route = self.injector().route(link, now, arrival);
        if matches!(route, Route::LostByChance { is_first: true }) {
            self.record(now, Event::Fault);
        }
        if !matches!(route, Route::Carried { .. }) {
            self.record(now, Event::Disruption);
        }
        route
    }

    /// What the heartbeats on `link` now lead its receiver to think, if that is new.
    pub fn check_heartbeats(&mut self, link: Link, generation: u32, now: Time) -> Option<Notice> {
        self.injector().check_heartbeats(link, generation, now)
    }

    /// The link's receiver takes in `notice`. Returns what its algorithm is to be told.
    pub fn hear(&mut self, link: Link, notice: Notice, now: Time) -> Option<Cause> {
        let cause = self.injector().hear(link, notice, now)?;
        self.record(now, Event::Disruption);
        Some(cause)
    }
}

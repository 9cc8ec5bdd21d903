//! Begins and ends a setting's faults on time, and gives the detector's notices their times.

use std::collections::VecDeque;
use std::sync::Arc;

use mutexlab_core::NodeId;
use mutexlab_harness::Time;
use mutexlab_harness::faults::{Change, Effect, FaultState, Link, Notice, Status, Transition};
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::{Detector, Fault, FaultKind, Setting, Target};
use mutexlab_harness::trace::Cause;
use rustc_hash::FxHashMap;

use super::calm::Calm;
use super::heartbeats::{Check, Heartbeats};
use super::loss::Losses;
use super::targets::{self, Candidate, Roles};
use crate::spec::RunSpec;
use crate::task::{Incarnation, Task, TaskKind};

#[derive(Clone)]
pub struct Injector<'a> {
    setting: &'a Setting,
    faults: Arc<[Fault]>,
    state: FaultState,
    incarnations: Vec<Incarnation>,
    to_come: Vec<Fault>,
    /// When each change that ends a fault is due. Of faults that overlap, the last to end counts.
    endings: FxHashMap<Change, Time>,
    /// The process last seen acting as the coordinator.
    server: Option<NodeId>,
    losses: Losses,
    /// Whether each of them has lost a message yet.
    has_lost: Vec<bool>,
    /// By sender, and then by receiver.
    link_orders: Vec<LinkOrder>,
    /// When every notice that has set out will have been heard.
    notices_end: Time,
    /// A timeout detector cannot see a crash, so its notice sets out only when a restart breaks the
    /// connection. These are the notices that wait for that, each with whom it is for.
    unsent_notices: FxHashMap<Link, Incarnation>,
    heartbeats: Option<Heartbeats<'a>>,
    stream: Stream,
    tasks: VecDeque<(Time, Task)>,
}

/// Keeps notices in their place among the messages of one link, even if those are unordered.
#[derive(Clone, Copy, Default)]
struct LinkOrder {
    last_message: Time,
    last_notice: Time,
}

/// What becomes of a message.
#[derive(Clone, Copy)]
pub enum Route {
    /// It arrives at this time, unless this incarnation of its receiver is gone by then.
    Carried(Time, Incarnation),
    /// Its link is cut, or its receiver is down.
    Blocked,
    /// A fault of loss takes it, and perhaps occurs by that.
    LostByChance { is_first: bool },
}

impl<'a> Injector<'a> {
    pub fn new(spec: RunSpec<'a>) -> Self {
        let RunSpec { setting, seed, processes, .. } = spec;
        let faults: Arc<[Fault]> = spec.faults().into();
        let losses = Losses::of(&faults);
        let timed = faults.iter().filter(|fault| !matches!(fault.kind, FaultKind::Loss(_)));
        Self {
            setting,
            state: FaultState::new(processes, &Vec::from_iter(setting.joiners())),
            incarnations: vec![Incarnation::default(); processes],
            to_come: timed.cloned().collect(),
            faults,
            endings: FxHashMap::default(),
            server: None,
            has_lost: vec![false; losses.count()],
            link_orders: vec![LinkOrder::default(); processes * processes],
            notices_end: Time::ZERO,
            unsent_notices: FxHashMap::default(),
            heartbeats: Heartbeats::new(setting, seed, &losses).filter(|_| spec.needs_heartbeats),
            losses,
            stream: Stream::new(seed, Purpose::Faults, NodeId::new(0), 0),
            tasks: VecDeque::new(),
        }
    }

    pub fn without_random_loss(&self) -> Self {
        let mut copy = self.clone();
        copy.losses.drop_chance();
        copy
    }

    #[inline]
    pub fn has_tasks(&self) -> bool {
        !self.tasks.is_empty()
    }

    #[inline]
    pub fn take_task(&mut self) -> Option<(Time, Task)> {
        self.tasks.pop_front()
    }

    #[inline]
    pub fn incarnation(&self, process: NodeId) -> Incarnation {
        self.incarnations[process.index()]
    }

    #[inline]
    pub fn status(&self, process: NodeId, incarnation: Incarnation) -> Status {
        if incarnation == self.incarnation(process) {
            self.state.status(process)
        } else {
            Status::Gone
        }
    }

    pub fn has_faults_to_come(&self) -> bool {
        !self.to_come.is_empty()
    }

    pub fn may_lose_by_chance(&self, now: Time) -> bool {
        self.losses.has_chance(now)
    }

    fn has_cut(&self) -> bool {
        self.endings.keys().any(|change| matches!(change, Change::Heal(_)))
    }

    /// The calm that lies ahead, as far as it is known `now`.
    pub fn calm(&self, now: Time) -> Calm {
        let status = |process| self.state.status(process);
        // Such a fault needs to know who last acted as the server, so every step must be seen.
        let follows_server = |fault: &Fault| {
            matches!(fault.kind, FaultKind::Cut(..) | FaultKind::Partition(_))
                && fault.targets().contains(&Target::Server)
        };
        if self.has_cut()
            || self.state.ids().any(|process| status(process) == Status::Paused)
            || self.to_come.iter().any(follows_server)
        {
            return Calm::NEVER;
        }
        let changes = self.to_come.iter().map(|it| it.from).chain(self.endings.values().copied());
        let down = self.state.ids().filter(|&process| !status(process).is_up());
        Calm {
            during: self.notices_end..changes.fold(self.losses.next_from(now), Time::min),
            down: down.map(|process| process.index() as u32).collect(),
        }
    }

    /// Begins the run for `process`, and has it look at each fault that may hit it when that is due.
    pub fn start(&mut self, process: NodeId, is_server: bool, now: Time) -> Vec<Effect> {
        self.server = is_server.then_some(process).or(self.server);
        for fault in self.faults.clone().iter() {
            let at = match (&fault.kind, &fault.targets()[..]) {
                // Loss needs no step to begin, but a stalled run must wait for its last change.
                (FaultKind::Loss(_), _) if fault.until == Time::NEVER => fault.from,
                (FaultKind::Loss(_), _) => fault.until,
                (FaultKind::Partition(_), _) => fault.from,
                (_, &[Target::Node(node)]) if node != process => continue,
                _ => fault.from,
            };
            self.schedule(at, Task::of_run(process, TaskKind::BeginFault));
        }
        self.watch_peers(process, now);
        self.state.start(process)
    }

    /// The changes of one fault that is due and can occur in the step of `candidate`.
    pub fn begin_fault(
        &mut self,
        mut candidate: Candidate,
        waiter: &dyn Fn() -> Option<NodeId>,
        now: Time,
    ) -> Option<Vec<Change>> {
        candidate.is_server &= self.state.status(candidate.id).is_up();
        self.server = candidate.is_server.then_some(candidate.id).or(self.server);
        let roles = Roles { candidate, server: self.server, waiter };
        let (index, changes) = self.to_come.iter_mut().enumerate().find_map(|(index, fault)| {
            if now < fault.from {
                return None;
            }
            // One that is to leave does so when it is idle, and is no holder by then.
            if let FaultKind::Leave(target) = &mut fault.kind
                && roles.hits_candidate(*target)
            {
                *target = candidate.id.into();
            }
            Some((index, targets::changes(&fault.kind, &roles, &self.state)?))
        })?;
        let fault = self.to_come.remove(index);
        // A fault that had to wait, for its target or for a busy machine, keeps its length.
        let until = fault.until + (now - fault.from);
        for change in targets::endings(&fault.kind, candidate.id, &changes) {
            let end = self.endings.entry(change).or_default();
            *end = until.max(*end);
            let node = match change {
                Change::Process(process, _) => process,
                Change::Cut(link) | Change::Heal(link) => link.from,
            };
            self.schedule(until, Task::of_run(node, TaskKind::EndFault(change)));
        }
        Some(changes)
    }

    /// Whether `change` is due. It is not if a longer fault or a crash has taken over.
    pub fn end_fault(&mut self, change: Change, now: Time) -> bool {
        self.endings.get(&change).is_some_and(|&end| end <= now)
            && self.endings.remove(&change).is_some()
    }

    /// Makes `change` and sends its notices. Returns its other effects.
    pub fn apply(&mut self, change: Change, now: Time) -> Vec<Effect> {
        let is_unseen = self.setting.detector != Detector::Perfect
            && matches!(change, Change::Process(_, Transition::Crash));
        // A process that resumes takes in its notices only now, and may send before it does.
        self.notices_end = self.notices_end.max(now + Time::from_nanos(1));
        let mut effects = self.state.apply(change);
        effects.retain(|effect| {
            match *effect {
                Effect::Step(..) => {}
                Effect::Reset(process, _) => {
                    self.incarnations[process.index()] = self.incarnation(process).next();
                    self.endings.remove(&Change::Process(process, Transition::Resume));
                }
                Effect::Notify(link, _) if is_unseen => {
                    self.unsent_notices.insert(link, self.incarnation(link.to));
                }
                Effect::Notify(link, notice) => self.notify(link, notice, now),
            }
            !matches!(effect, Effect::Notify(..))
        });
        self.follow_heartbeats(change, now);
        effects
    }

    fn notify(&mut self, link: Link, notice: Notice, now: Time) {
        let incarnation = self.incarnation(link.to);
        if self.unsent_notices.remove(&link) == Some(incarnation) {
            self.notify(link, Notice::Down, now);
        }
        let arrival = now + self.setting.delay(link.from, link.to).sample(&mut self.stream);
        let order = self.link_order(link);
        order.last_notice =
            arrival.max(order.last_notice).max(order.last_message + Time::from_nanos(1));
        let (at, kind) =
            (order.last_notice, TaskKind::Notice { peer: link.from, notice, paid: false });
        self.notices_end = self.notices_end.max(at + Time::from_nanos(1));
        self.schedule(at, Task { node: link.to, incarnation: Some(incarnation), kind });
    }

    pub fn route(&mut self, link: Link, now: Time, arrival: Time) -> Route {
        if !self.state.carries(link) {
            return Route::Blocked;
        }
        if let Some(loss) = self.losses.draw(now, &mut self.stream) {
            return Route::LostByChance {
                is_first: !std::mem::replace(&mut self.has_lost[loss], true),
            };
        }
        let order = self.link_order(link);
        let arrival = arrival.max(order.last_notice);
        order.last_message = order.last_message.max(arrival);
        Route::Carried(arrival, self.incarnation(link.to))
    }

    pub fn hear(&mut self, link: Link, notice: Notice, now: Time) -> Option<Cause> {
        if notice == Notice::Up
            && let Some(heartbeats) = &mut self.heartbeats
        {
            let check = heartbeats.connect(link, &self.state, now);
            self.schedule_check(check);
        }
        self.state.hear(link, notice)
    }

    fn link_order(&mut self, link: Link) -> &mut LinkOrder {
        &mut self.link_orders[link.from.index() * self.incarnations.len() + link.to.index()]
    }

    fn schedule(&mut self, at: Time, task: Task) {
        if at != Time::NEVER {
            self.tasks.push_back((at, task));
        }
    }
}

/// The timeout detector.
impl Injector<'_> {
    pub fn check_heartbeats(&mut self, link: Link, generation: u32, now: Time) -> Option<Notice> {
        let (notice, next) = self.heartbeats.as_mut()?.check(link, generation, &self.state, now);
        self.schedule_check(next);
        notice
    }

    /// `observer` has started, and begins to expect heartbeats.
    fn watch_peers(&mut self, observer: NodeId, now: Time) {
        for from in self.state.ids().filter(|&peer| peer != observer) {
            let Some(heartbeats) = &mut self.heartbeats else { return };
            let check = heartbeats.connect(Link { from, to: observer }, &self.state, now);
            self.schedule_check(check);
        }
    }

    fn follow_heartbeats(&mut self, change: Change, now: Time) {
        let links = match change {
            Change::Process(process, _) => {
                Link::between(&[process], &Vec::from_iter(self.state.ids()))
            }
            Change::Cut(link) | Change::Heal(link) => vec![link],
        };
        for link in links {
            let Some(heartbeats) = &mut self.heartbeats else { return };
            let check = heartbeats.follow(link, &self.state, now);
            self.schedule_check(check);
        }
        if let Change::Process(process, Transition::Restart | Transition::Join) = change {
            self.watch_peers(process, now);
        }
    }

    fn schedule_check(&mut self, check: Option<Check>) {
        let Some(Check { link, generation, at }) = check else { return };
        if self.state.status(link.to).is_up() {
            let kind = TaskKind::CheckHeartbeats { peer: link.from, generation };
            self.schedule(
                at,
                Task { node: link.to, incarnation: Some(self.incarnation(link.to)), kind },
            );
        }
    }
}

//! Ends a simulated run that is stuck, or that would take too long or too much memory.
//!
//! A run is *stalled* while a lock is wanted and has room, and only messages, timers and heartbeats are
//! pending. It is proved stuck if nothing is pending at all, or if it leaves nothing to chance and
//! comes back to an earlier state. Otherwise only a timeout can end it.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use mutexlab_harness::monitor::Traffic;
use mutexlab_harness::{Event, Time};

use super::world::{END_OF_TIME, World};
use crate::driver::Driver;
use crate::run::Run;
use crate::spec::RunSpec;
use crate::task::{Task, TaskKind};
use crate::tracer::Mark;

/// Unless the user gives a time, a stall times out after this many steps, and more for each pair of
/// processes.
const LONG_STALL: u64 = 100_000;
const LONG_STALL_PER_PAIR: u64 = 50;
/// All that was pending must also have come due this many times over. That lets long leases run
/// out, however often a waiter polls meanwhile.
const ROUNDS_OF_A_STALL: u32 = 8;
/// Where chance loses messages, a retry may get through however many have failed. Such a stall gets
/// this many times the steps.
const PATIENCE_WITH_CHANCE: u64 = 10;
/// A run is not held to its budget before it has taken this many steps.
const FREE_STEPS: u64 = 100_000_000;
/// Every run may take this many steps, which an idle token can need.
const MOST_STEPS: u64 = 20_000_000_000;

/// Why a run cannot go on.
pub enum Ending {
    Proved,
    /// Nobody was served for this long.
    TimedOut(Time),
    /// A budget ran out, as this clause says.
    Limit(String),
}

impl Ending {
    pub fn end(self, run: &mut Run<'_>, now: Time) {
        match self {
            Self::Proved => run.monitor.stalled(),
            Self::TimedOut(silence) => run.record(now, Event::TimedOut(silence)),
            Self::Limit(reason) => run.monitor.gave_up(&reason, now),
        }
    }
}

pub struct Watchdog {
    /// How many steps usually lie between two reviews.
    pub interval: usize,
    /// The processes of all locks.
    processes: u64,
    long_stall: u64,
    most_steps: u64,
    most_in_flight: usize,
    steps: u64,
    progress: u64,
    stall: Option<Stall>,
}

#[derive(Default)]
struct Stall {
    began: Time,
    steps: u64,
    rounds: u32,
    /// When the last of what was pending at the start of this round is due.
    round_ends: Time,
    /// Whether the run is now being compared with its earlier `states`, step by step.
    is_probed: bool,
    states: HashSet<u64>,
    /// The messages and the trace soon after it began. If the run is stuck, the rest says nothing.
    beginning: Option<(Traffic, Option<Mark>)>,
}

impl Watchdog {
    /// For a run that has made this much `progress` so far.
    pub fn new(spec: RunSpec<'_>, progress: u64) -> Self {
        let processes = spec.processes * spec.setting.resources.count();
        let per_process = if spec.about.linear_in_memory { 8 } else { 4 * spec.processes };
        let per_entry = 10_000 + 10 * processes as u64;
        Self {
            // Faults make stalls common, and the messages sent before one is noticed are counted.
            interval: if spec.has_faults() { 256 } else { 4_096 },
            processes: processes as u64,
            long_stall: LONG_STALL + LONG_STALL_PER_PAIR * processes as u64 * spec.processes as u64,
            most_steps: spec.setting.planned_entries().saturating_mul(per_entry).max(MOST_STEPS),
            most_in_flight: 1_000_000 + processes * per_process,
            steps: 0,
            progress,
            stall: None,
        }
    }

    pub fn is_stalled(&self) -> bool {
        self.stall.is_some()
    }

    /// How many steps to take before the next review.
    pub fn stride(&self) -> usize {
        if self.stall.as_ref().is_some_and(|stall| stall.is_probed) { 1 } else { self.interval }
    }

    /// Looks at the run after another [`stride`](Self::stride).
    pub fn review(&mut self, world: &World<'_>, driver: &mut Driver<'_>) -> Option<Ending> {
        let (World { now, run, .. }, in_flight) = (world, &driver.network.in_flight);
        let stride = self.stride() as u64;
        self.steps += stride;
        if let Some(reason) = self.exceeded_budget(run.monitor.share_done(*now), in_flight.len()) {
            return Some(Ending::Limit(reason));
        }
        let progress = run.monitor.progress();
        let has_moved = std::mem::replace(&mut self.progress, progress) != progress;
        if has_moved || has_news(world) {
            self.stall = None;
            return None;
        }
        let is_silent = in_flight.len() == 0 && live_tasks(world, driver).next().is_none();
        if is_silent || run.monitor.stalled_locks().next().is_none() {
            return Some(Ending::Proved);
        }

        let stall = self.stall.get_or_insert_with(|| Stall { began: *now, ..Stall::default() });
        stall.steps += stride;
        if stall.rounds <= ROUNDS_OF_A_STALL && *now >= stall.round_ends {
            stall.rounds += 1;
            let (tasks, packets) = (live_tasks(world, driver), in_flight.items());
            let due = tasks.map(|(at, _)| at).chain(packets.map(|(at, _)| at));
            stall.round_ends = due.max().unwrap_or(*now);
        }
        if stall.beginning.is_none() && stall.steps >= 8 * self.processes {
            stall.beginning =
                Some((driver.network.traffic.clone(), driver.tracer.as_ref().map(|it| it.mark())));
        }
        let is_determined = driver.setting().has_constant_delays()
            && !(driver.has_random_timers || run.may_lose_by_chance(*now));
        stall.is_probed = is_determined
            && stall.steps > self.long_stall / 2
            && (stall.states.len() as u64) < 1_000 + 8 * self.processes;
        let retries = run.may_lose_by_chance(*now) && driver.has_running_timers();
        let long = self.long_stall * if retries { PATIENCE_WITH_CHANCE } else { 1 };
        let patience = driver.setting().stuck_after.map(|time| run.monitor.patience(time));
        let ending = match stall.is_probed && !stall.states.insert(fingerprint(world, driver)) {
            true => Ending::Proved,
            false => stall.timeout(long, patience, *now)?,
        };
        if !matches!(ending, Ending::Limit(_)) {
            stall.rewind(driver);
        }
        Some(ending)
    }

    fn exceeded_budget(&self, share_done: f64, in_flight: usize) -> Option<String> {
        if self.steps > FREE_STEPS && self.steps as f64 > share_done * self.most_steps as f64 {
            return Some(format!("at its pace the run would take over {} steps", self.most_steps));
        }
        (in_flight > self.most_in_flight)
            .then(|| format!("over {} messages were in flight", self.most_in_flight))
    }
}

impl Stall {
    /// It ends after the user's `patience`, or else after `long` steps.
    fn timeout(&self, long: u64, patience: Option<Time>, now: Time) -> Option<Ending> {
        let (silence, is_long) =
            (now - self.began, self.steps >= long && self.rounds > ROUNDS_OF_A_STALL);
        match patience {
            // With no latency, as on threads, time can stand still.
            _ if silence == Time::ZERO => is_long.then(|| {
                Ending::Limit(format!("{} messages went by without an entry", self.steps))
            }),
            Some(patience) => (silence >= patience).then_some(Ending::TimedOut(patience)),
            None => is_long.then_some(Ending::TimedOut(silence)),
        }
    }

    fn rewind(&mut self, driver: &mut Driver<'_>) {
        let Some((traffic, mark)) = self.beginning.take() else { return };
        driver.network.traffic = traffic;
        if let Some((tracer, mark)) = driver.tracer.as_mut().zip(mark) {
            tracer.rewind(mark);
        }
    }
}

/// Why a run ends in which no step is due before the end of simulated time.
pub fn ending_without_a_step(world: &World<'_>, driver: &Driver<'_>) -> Ending {
    if world.tasks.len() + driver.network.in_flight.len() == 0 {
        Ending::Proved
    } else if has_news(world) {
        Ending::Limit("simulated time would pass 290 years".to_owned())
    } else {
        // A waiter has backed off further and further.
        Ending::TimedOut(END_OF_TIME - world.now)
    }
}

fn has_news(world: &World<'_>) -> bool {
    world.tasks.items().any(|(_, task)| world.run.is_news(task))
}

/// The timers that run, and the looks at heartbeats.
fn live_tasks<'a>(
    world: &'a World<'_>,
    driver: &'a Driver<'_>,
) -> impl Iterator<Item = (Time, &'a Task)> {
    world.tasks.items().filter(|(_, task)| {
        driver.is_running_timer(task) || matches!(task.kind, TaskKind::CheckHeartbeats { .. })
    })
}

/// A digest of the processes, and of each message and timer with the time that is left until it.
fn fingerprint(world: &World<'_>, driver: &Driver<'_>) -> u64 {
    let mut pending = 0_u64;
    for (at, packet) in driver.network.in_flight.items() {
        for to in packet.receiver_ids() {
            let mut hasher = DefaultHasher::new();
            (at - world.now, packet.from, to, packet.resource).hash(&mut hasher);
            driver.cluster.hash_message(packet.message, &mut hasher);
            pending = pending.wrapping_add(hasher.finish());
        }
    }
    for (at, task) in live_tasks(world, driver) {
        let timer = match task.kind {
            TaskKind::Timer { resource, timer, .. } => Some((resource, timer)),
            _ => None,
        };
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        pending = pending.wrapping_add(hasher.hash_one((at - world.now, task.node, timer)));
    }
    let mut hasher = DefaultHasher::new();
    driver.cluster.hash_processes(0..driver.cluster.len(), &mut hasher);
    pending.hash(&mut hasher);
    hasher.finish()
}

//! The simulator: one thread, virtual time, and the same result for the same seed.

mod calendar;
mod flights;
mod line;
mod watchdog;

use mutexlab_core::{MutexAlgorithm, NodeId, Process};
use mutexlab_harness::Time;

use self::flights::Flights;
pub use self::line::{Convoy, Line};
use self::watchdog::{Ending, Watchdog};
use crate::agenda::Agenda;
use crate::driver::{Driver, Host, Step};
use crate::run::{Finished, Run, RunSpec};
use crate::task::{Header, Packet, Task, Work};
use crate::tracer::Tracer;

/// Virtual time ends well before sums of times could saturate: after about 290 years.
const END_OF_TIME: Time = Time::from_nanos(u64::MAX / 2);

/// Virtual time, and everything that is waiting for it.
struct World<'a, M> {
    now: Time,
    flights: Flights<M>,
    agenda: Agenda<Task>,
    run: Run<'a>,
}

impl<M: Clone> Host<M> for World<'_, M> {
    #[inline(always)]
    fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    fn post(&mut self, at: Time, packet: Packet<M>) {
        self.flights.calendar().expect("a line is filled a step at a time").push(at, packet);
    }

    #[inline(always)]
    fn line(&mut self) -> Option<&mut Line<M>> {
        self.flights.line()
    }

    #[inline]
    fn schedule(&mut self, at: Time, task: Task) {
        self.agenda.push(at.max(self.now), task.rank(), task);
    }

    #[inline(always)]
    fn with_run<T>(&mut self, act: impl FnOnce(&mut Run<'_>, Time) -> T) -> T {
        let answer = act(&mut self.run, self.now);
        while let Some((at, task)) = self.run.take_task() {
            self.schedule(at, task);
        }
        answer
    }
}

impl<'a, M: Clone> World<'a, M> {
    fn new(spec: RunSpec<'a>, run: Run<'a>, plain: bool, now: Time) -> Self {
        Self { now, flights: Flights::new(spec.setting, plain), agenda: Agenda::new(), run }
    }
}

pub fn run<A: MutexAlgorithm>(
    spec: RunSpec<'_>,
    cluster: Vec<Process<A>>,
    tracer: Option<&mut Tracer>,
) -> Finished {
    let mut driver = Driver::new(spec, cluster, tracer.map(|tracer| &mut *tracer));
    let mut world = World::new(spec, Run::new(spec), driver.is_plain(), Time::ZERO);
    let mut watchdog = Watchdog::new(spec, A::ABOUT.linear_in_memory, 0);
    driver.guard(&mut world, Driver::start);
    while !world.run.is_over() {
        if let Some(ending) = advance_and_review(&mut world, &mut driver, &mut watchdog) {
            ending.end(&mut world.run, world.now);
        }
        // A stall that turns out to be endless is cut out of the trace again.
        if driver.tracer.as_ref().is_some_and(|it| it.is_full()) && !watchdog.is_stalled() {
            break;
        }
    }
    world.run.finish(&driver.traffic)
}

/// Plays a copy of a run on threads forward from `now`, with the work that is `pending` in it.
/// Returns about when it next moves on, or else how it ends.
pub fn look_ahead<'a, A: MutexAlgorithm>(
    spec: RunSpec<'a>,
    run: Run<'a>,
    mut driver: Driver<'a, A>,
    pending: impl Iterator<Item = (Time, Work<A::Message>)>,
    now: Time,
) -> Result<Time, Ending> {
    let progress = run.monitor.progress();
    let mut world = World::new(spec, run, false, now);
    for (at, work) in pending {
        match work {
            Work::Task(task) => world.schedule(at, task),
            Work::Packet(packet) => world.post(at.max(now), packet),
        }
    }
    let mut watchdog = Watchdog::new(spec, A::ABOUT.linear_in_memory, progress);
    let mut ending = watchdog.review(&world, &mut driver);
    // Short strides keep the time from running far past the entry.
    watchdog.interval = 16;
    while world.run.monitor.progress() == progress && !world.run.is_over() {
        if let Some(ending) = ending {
            return Err(ending);
        }
        ending = advance_and_review(&mut world, &mut driver, &mut watchdog);
    }
    Ok(world.now)
}

fn advance_and_review<A: MutexAlgorithm>(
    world: &mut World<'_, A::Message>,
    driver: &mut Driver<'_, A>,
    watchdog: &mut Watchdog,
) -> Option<Ending> {
    let mut ending = None;
    driver.guard(world, |driver, world| ending = advance(world, driver, watchdog.interval));
    if ending.is_some() || world.run.is_over() {
        return ending;
    }
    watchdog.review(world, driver)
}

/// Takes up to `steps` steps, and says why if there is none to take. At equal times, tasks come
/// before messages.
fn advance<A: MutexAlgorithm>(
    world: &mut World<'_, A::Message>,
    driver: &mut Driver<'_, A>,
    steps: usize,
) -> Option<Ending> {
    let mut steps_left = steps;
    while steps_left > 0 && !world.run.is_over() {
        let next_task = world.agenda.next_at().min(END_OF_TIME);
        let deliver = match world.flights {
            Flights::Line(_) => deliver_convoys,
            Flights::Calendar(_) if driver.is_plain() => deliver_singly::<A, true>,
            Flights::Calendar(_) => deliver_singly::<A, false>,
        };
        if deliver(next_task, world, driver, &mut steps_left) == Step::Eventful || steps_left == 0 {
            continue;
        }
        if next_task == END_OF_TIME {
            let is_silent = world.agenda.len() + world.flights.len() == 0;
            // A waiter that backs off further and further is shut out like one that retries.
            let is_shut_out = world.run.has_fault_in_force(world.now)
                && !world.agenda.items().any(|(_, task)| world.run.is_news(task));
            return Some(match is_silent || is_shut_out {
                true => Ending::Stuck,
                false => Ending::Limit("simulated time would pass 290 years".to_owned()),
            });
        }
        let (at, task) = world.agenda.pop().expect("a task is due");
        world.now = at;
        driver.perform(world, task);
        steps_left -= 1;
    }
    None
}

/// Delivers the messages that are due before `limit`, until one is eventful or the steps run out.
fn deliver_singly<A: MutexAlgorithm, const PLAIN: bool>(
    limit: Time,
    world: &mut World<'_, A::Message>,
    driver: &mut Driver<'_, A>,
    steps_left: &mut usize,
) -> Step {
    while *steps_left > 0
        && let Some((at, packet)) =
            world.flights.calendar().and_then(|calendar| calendar.pop_before(limit))
    {
        world.now = at;
        *steps_left -= 1;
        if !PLAIN {
            driver.deliver(world, packet);
            return Step::Eventful;
        }
        let Header { from, to, resource, .. } = packet.header;
        if driver.deliver_plain(world, from, to, resource, packet.message) == Step::Eventful {
            return Step::Eventful;
        }
    }
    Step::Quiet
}

/// The same as [`deliver_singly`], for messages that travel in convoys.
fn deliver_convoys<A: MutexAlgorithm>(
    limit: Time,
    world: &mut World<'_, A::Message>,
    driver: &mut Driver<'_, A>,
    steps_left: &mut usize,
) -> Step {
    while *steps_left > 0
        && let Some(convoy) = world.flights.line().and_then(|line| line.pop_before(limit))
    {
        let Convoy { at, from, receivers, resource, message } = convoy;
        world.now = at;
        let last = receivers.end - 1;
        for to in receivers.start..last {
            let step =
                driver.deliver_plain(world, from, NodeId::new(to), resource, message.clone());
            if step == Step::Eventful {
                *steps_left = steps_left.saturating_sub(to + 1 - receivers.start);
                let rest = Convoy { at, from, receivers: to + 1..receivers.end, resource, message };
                world.flights.line().expect("the convoy came from a line").put_back(rest);
                return step;
            }
        }
        *steps_left = steps_left.saturating_sub(receivers.len());
        let step = driver.deliver_plain(world, from, NodeId::new(last), resource, message);
        if step == Step::Eventful {
            return step;
        }
    }
    Step::Quiet
}

//! The simulator: one thread, virtual time, and the same result for the same seed.

mod arrivals;
mod calendar;
mod in_flight;
mod short_list;
mod sort;
mod watchdog;
mod world;

use mutexlab_core::NodeId;
use mutexlab_harness::Time;

use self::watchdog::{Ending, Watchdog};
use self::world::World;
use crate::cluster::Cluster;
use crate::driver::{Driver, Step};
use crate::host::Host;
use crate::run::{Finished, Run};
use crate::spec::RunSpec;
use crate::task::{Handling, Work};
use crate::tracer::Tracer;

/// Virtual time ends well before sums of times could saturate: after about 290 years.
const END_OF_TIME: Time = Time::from_nanos(u64::MAX / 2);

pub fn run(spec: RunSpec<'_>, cluster: Box<dyn Cluster>, tracer: Option<&mut Tracer>) -> Finished {
    let mut driver = Driver::new(spec, NodeId::new(0), cluster, tracer.map(|tracer| &mut *tracer));
    let mut world = World::new(spec, Run::new(spec), Time::ZERO);
    let mut watchdog = Watchdog::new(spec, 0);
    driver.start(&mut world);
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
pub fn look_ahead<'a>(
    spec: RunSpec<'a>,
    run: Run<'a>,
    mut driver: Driver<'a>,
    pending: Vec<(Time, Work)>,
    now: Time,
) -> Result<Time, Ending> {
    let progress = run.monitor.progress();
    let mut world = World::new(spec, run, now);
    for (at, work) in pending {
        match work {
            Work::Task(task) => world.schedule(at, task),
            Work::Packet(packet) => world.in_flight.push(at.max(now), packet),
        }
    }
    let mut watchdog = Watchdog::new(spec, progress);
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

fn advance_and_review(
    world: &mut World<'_>,
    driver: &mut Driver<'_>,
    watchdog: &mut Watchdog,
) -> Option<Ending> {
    let ending = advance(world, driver, watchdog.interval);
    if ending.is_some() || world.run.is_over() {
        return ending;
    }
    watchdog.review(world, driver)
}

/// Takes up to `steps` steps, and says why if there is none to take. At equal times, tasks come
/// before messages.
fn advance(world: &mut World<'_>, driver: &mut Driver<'_>, steps: usize) -> Option<Ending> {
    let mut next_task = world.agenda.next_at().min(END_OF_TIME);
    let mut taken = 0;
    while taken < steps {
        let step = if let Some((due, before)) = world.in_flight.due_before(next_task) {
            if due[0].1.handling == Handling::Plain {
                let most = due.len().min(steps - taken);
                let delivered = driver.deliver_plain(&mut due[..most], before);
                world.in_flight.remove(delivered.packets);
                world.now = delivered.at;
                taken += delivered.steps;
                driver.finish_delivery(world, &delivered)
            } else {
                let (at, packet) = due[0];
                world.in_flight.remove(1);
                world.now = at;
                taken += 1;
                driver.deliver(world, packet);
                Step::Eventful
            }
        } else if next_task < END_OF_TIME {
            let (at, task) = world.agenda.pop().expect("a task is due");
            world.now = at;
            taken += 1;
            driver.perform(world, task);
            Step::Eventful
        } else {
            return Some(ending_without_a_step(world));
        };
        if step == Step::Eventful {
            if world.run.is_over() {
                break;
            }
            next_task = world.agenda.next_at().min(END_OF_TIME);
        }
    }
    None
}

fn ending_without_a_step(world: &World<'_>) -> Ending {
    let is_silent = world.agenda.len() + world.in_flight.len() == 0;
    // A waiter that backs off further and further is shut out like one that retries.
    let is_shut_out = world.run.has_fault_in_force(world.now)
        && !world.agenda.items().any(|(_, task)| world.run.is_news(task));
    match is_silent || is_shut_out {
        true => Ending::Stuck,
        false => Ending::Limit("simulated time would pass 290 years".to_owned()),
    }
}

//! The simulator: one thread, virtual time, and the same result for the same seed.

mod tasks;
mod watchdog;
mod world;

use mutexlab_core::NodeId;
use mutexlab_harness::Time;

use self::watchdog::{Ending, Watchdog, ending_without_a_step};
use self::world::{END_OF_TIME, World};
use crate::cluster::Cluster;
use crate::driver::Driver;
use crate::host::Host;
use crate::run::{Finished, Run};
use crate::spec::RunSpec;
use crate::task::{Packet, Work};
use crate::tracer::Tracer;

pub fn run(spec: RunSpec<'_>, cluster: Box<dyn Cluster>, tracer: Option<&mut Tracer>) -> Finished {
    let mut driver = Driver::new(spec, NodeId::new(0), cluster, tracer.map(|tracer| &mut *tracer));
    let mut world = World::new(Run::new(spec), Time::ZERO);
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
    world.run.finish(&driver.network.traffic)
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
    let mut world = World::new(run, now);
    for (at, work) in pending {
        match work {
            Work::Task(task) => world.schedule(at, task),
            Work::Packet(packet) => driver.network.in_flight.push(at.max(now), packet),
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
    match advance(world, driver, watchdog.stride()) {
        _ if world.run.is_over() => None,
        true => watchdog.review(world, driver),
        false => Some(ending_without_a_step(world, driver)),
    }
}

/// Takes up to `steps` steps, and says whether there were enough to take. At equal times, tasks
/// come before messages.
fn advance(world: &mut World<'_>, driver: &mut Driver<'_>, steps: usize) -> bool {
    let mut taken = 0;
    while taken < steps && !world.run.is_over() {
        let next_task = world.tasks.earliest();
        match driver.network.in_flight.first_before(next_task) {
            Some((_, Packet { incarnation: None, .. })) => {
                let Driver { cluster, network, slots, effects, .. } = driver;
                let delivered = cluster.deliver(network, next_task, steps - taken, *slots, effects);
                (world.now, taken) = (delivered.at, taken + delivered.steps);
                if let Some((node, resource)) = delivered.effects_of {
                    driver.carry_out(world, node, resource);
                }
            }
            Some(&(at, packet)) => {
                driver.network.in_flight.remove_first();
                (world.now, taken) = (at, taken + 1);
                driver.deliver(world, packet);
            }
            None if next_task == END_OF_TIME => return false,
            None => {
                if let Some(&task) = world.tasks.pop(next_task) {
                    (world.now, taken) = (next_task, taken + 1);
                    driver.perform(world, task);
                }
            }
        }
    }
    true
}

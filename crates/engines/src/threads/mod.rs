//! The thread network: one OS thread for each process, channels for links, and a real clock.

mod crowding;
mod oversleep;
mod supervisor;
mod worker;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::Instant;

use crossbeam_channel::{Sender, bounded, unbounded};
use mutexlab_core::{MutexAlgorithm, Process};
use mutexlab_harness::monitor::{Samples, Traffic};
use mutexlab_harness::rows::Metric;
use mutexlab_harness::{BadInput, Time};

use self::crowding::Crowding;
use self::supervisor::Supervisor;
use self::worker::Worker;
use crate::driver::Driver;
use crate::run::{Finished, Run, RunSpec};

/// What the threads share, apart from their inboxes.
struct Shared<'a> {
    /// Every request, entry and exit is stamped under this lock, which makes it the guard of the
    /// critical section, and puts the stamps in one order.
    run: Mutex<Run<'a>>,
    /// Whether messages per entry are being counted. Each thread counts its own.
    is_counting: AtomicBool,
    /// When the run began: once every thread exists.
    origin: OnceLock<Instant>,
    crowding: Crowding,
    stop: AtomicBool,
    wake_supervisor: Sender<()>,
}

impl<'a> Shared<'a> {
    #[inline]
    fn now(&self) -> Time {
        self.origin.get_or_init(Instant::now).elapsed().into()
    }

    fn run(&self) -> MutexGuard<'_, Run<'a>> {
        lock(&self.run)
    }

    /// Yields the processor, unless the machine is too busy for that. Returns whether it did.
    fn give_way(&self) -> bool {
        let began = self.now();
        let allowed = self.crowding.allows_yield(began);
        if allowed {
            thread::yield_now();
            self.crowding.yielded(began, self.now());
        }
        allowed
    }

    fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
        // If the channel is full, the supervisor has been woken already.
        self.wake_supervisor.try_send(()).ok();
    }

    #[inline]
    fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

pub fn run<A: MutexAlgorithm>(
    spec: RunSpec<'_>,
    cluster: Vec<Process<A>>,
) -> Result<Finished, BadInput> {
    let (wake_supervisor, woken) = bounded(1);
    let shared = Shared {
        run: Mutex::new(Run::new(spec)),
        is_counting: AtomicBool::new(false),
        origin: OnceLock::new(),
        crowding: Crowding::new(oversleep::margin()),
        stop: AtomicBool::new(false),
        wake_supervisor,
    };
    let (links, inboxes): (Vec<_>, Vec<_>) = (0..spec.processes).map(|_| unbounded()).unzip();
    let worker = |(process, inbox): (Process<A>, _)| {
        let (id, driver) = (process.id(), Driver::new(spec, vec![process], None));
        Mutex::new(Worker::new(id, driver, &shared, &links, inbox))
    };
    let workers: Vec<_> = cluster.into_iter().zip(inboxes).map(worker).collect();

    let mut supervisor = Supervisor::new(spec, &shared, woken);
    while !shared.run().is_over() {
        supervisor.run_threads(&workers, &links)?;
        let mut stopped: Vec<_> = workers.iter().map(lock).collect();
        stopped.iter_mut().for_each(|worker| worker.collect_mail());
        supervisor.look_ahead(&stopped);
    }

    let (mut traffic, mut lateness) = (Traffic::new(spec.processes), Samples::default());
    for worker in workers {
        let worker = &mut *lock(&worker);
        traffic.merge(worker.traffic());
        lateness.merge(worker.lateness());
    }
    let mut finished = shared.run.into_inner().expect(POISONED).finish(&traffic);
    let metrics = &mut finished.observed.measurement.metrics;
    [metrics[Metric::LateP99]] = lateness.quantiles_ms([0.99]);
    let latency = Some(spec.setting.mean_latency().millis()).filter(|&latency| latency > 0.0);
    metrics[Metric::LateShare] =
        lateness.mean_ms().zip(latency).map(|(late, latency)| late / latency);
    Ok(finished)
}

const POISONED: &str = "a panic on a thread ends the run";

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect(POISONED)
}

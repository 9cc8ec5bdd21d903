//! The thread network: one OS thread for each process, channels for links, and a real clock.

pub mod oversleep;
mod shared;
mod supervisor;
mod worker;
mod yield_policy;

use std::sync::Mutex;

use crossbeam_channel::{bounded, unbounded};
use mutexlab_core::NodeId;
use mutexlab_harness::BadInput;
use mutexlab_harness::monitor::{Samples, Traffic};
use mutexlab_harness::rows::Metric;

use self::shared::{Shared, lock};
use self::supervisor::Supervisor;
use self::worker::Worker;
use crate::cluster::Cluster;
use crate::driver::Driver;
use crate::run::{Finished, Run};
use crate::spec::RunSpec;

pub fn run(spec: RunSpec<'_>, cluster: Box<dyn Cluster>) -> Result<Finished, BadInput> {
    let (wake_supervisor, woken) = bounded(1);
    let shared = Shared::new(Run::new(spec), wake_supervisor);
    let (links, inboxes): (Vec<_>, Vec<_>) = (0..spec.processes).map(|_| unbounded()).unzip();
    let worker = |(id, inbox): (NodeId, _)| {
        let mut process = cluster.empty();
        process.append(&*cluster, id.index()..id.index() + 1);
        let driver = Driver::new(spec, id, process, None);
        Mutex::new(Worker::new(id, driver, &shared, &links, inbox))
    };
    let workers: Vec<_> = NodeId::all(spec.processes).zip(inboxes).map(worker).collect();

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
    let mut finished = shared.into_run().finish(&traffic);
    let metrics = &mut finished.observed.measurement.metrics;
    [metrics[Metric::LateP99]] = lateness.quantiles_ms([0.99]);
    let latency = Some(spec.setting.mean_latency().millis()).filter(|&latency| latency > 0.0);
    metrics[Metric::LateShare] =
        lateness.mean_ms().zip(latency).map(|(late, latency)| late / latency);
    Ok(finished)
}

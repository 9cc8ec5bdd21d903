//! Runs the threads, and stops them to look ahead whenever the run has gone quiet.
//!
//! The clock decides only when to look. The simulator then plays a copy of the run forward, and a
//! run that can go on is set going again, however long a busy machine has kept it waiting.

use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, bounded};
use mutexlab_harness::{BadInput, Event, Time, bad_input};

use super::shared::{Shared, lock};
use super::worker::{Mail, Worker};
use crate::driver::Driver;
use crate::sim;
use crate::spec::RunSpec;
use crate::task::{Packet, Work};

pub(super) struct Supervisor<'a, 'r> {
    spec: RunSpec<'r>,
    shared: &'a Shared<'r>,
    woken: Receiver<()>,
    /// Until when the run is known to have something ahead of it.
    next_look: Time,
    /// The run's progress at the last look, and since when it has had no other, nor any news ahead.
    quiet: (u64, Time),
}

impl<'a, 'r> Supervisor<'a, 'r> {
    pub fn new(spec: RunSpec<'r>, shared: &'a Shared<'r>, woken: Receiver<()>) -> Self {
        Self { spec, shared, woken, next_look: Time::ZERO, quiet: (0, Time::ZERO) }
    }

    /// Gives each worker a thread until the run is over or has gone quiet, and joins them all.
    pub fn run_threads(
        &self,
        workers: &[Mutex<Worker<'_, '_>>],
        links: &[Sender<Mail>],
    ) -> Result<(), BadInput> {
        self.shared.resume();
        thread::scope(|scope| {
            // If this ends early, the threads are told to stop before the gate opens.
            let (gate, opened) = bounded::<()>(0);
            let _stop = StopOnDrop { shared: self.shared, links };
            for (id, worker) in workers.iter().enumerate() {
                let (opened, shared) = (opened.clone(), self.shared);
                let work = move || {
                    let _stop = StopOnDrop { shared, links: &[] };
                    opened.recv().ok();
                    lock(worker).work();
                };
                thread::Builder::new()
                    .name(format!("node {id}"))
                    .spawn_scoped(scope, work)
                    .map_err(|error| {
                        bad_input!(
                            "cannot start thread {id}: {error}; lower --nodes, or use --engine sim"
                        )
                    })?;
            }
            if self.shared.origin.get().is_none() {
                workers.iter().for_each(|worker| lock(worker).start());
            }
            drop(gate);
            self.wait_for_end_or_quiet();
            Ok(())
        })
    }

    fn wait_for_end_or_quiet(&self) {
        // Longer than a hand-over takes, so that stopping the threads does not show in its time.
        let hand_over = self.spec.setting.mean_latency() * (4 * self.spec.processes as u64);
        let patience = hand_over + Time::from_millis(100 + self.spec.processes as u64);
        let mut progress = self.shared.run().monitor.progress();
        while !self.shared.is_stopping() {
            if self.woken.recv_timeout(Duration::from(patience)).is_err() {
                let monitor = &self.shared.run().monitor;
                let is_quiet = std::mem::replace(&mut progress, monitor.progress()) == progress
                    && (monitor.stalled_locks().next().is_some() || monitor.has_no_node_left());
                if is_quiet && self.shared.now() > self.next_look + patience {
                    return;
                }
            }
        }
    }

    /// With every thread stopped, ends the run if nothing that is pending can serve a request.
    pub fn look_ahead(&mut self, workers: &[MutexGuard<'_, Worker<'_, 'r>>]) {
        let (mut run, now) = (self.shared.run(), self.shared.now());
        if run.is_over() {
            return;
        }
        let pending = || workers.iter().flat_map(|worker| worker.pending().items());
        let news =
            pending().filter(|(_, work)| matches!(work, Work::Task(task) if run.is_news(task)));
        if let Some(at) = news.map(|(at, _)| at).min() {
            (self.next_look, self.quiet.1) = (at, at);
            return;
        }
        if self.quiet.0 != run.monitor.progress() {
            self.quiet = (run.monitor.progress(), now);
        }
        // The copy loses no message by chance, so only the clock can tell that such losses go on.
        let patience = self.spec.setting.stuck_after.map(|time| run.monitor.patience(time));
        if let Some(patience) = patience.filter(|&patience| now >= self.quiet.1 + patience) {
            return run.record(now, Event::TimedOut(patience));
        }
        let drivers: Vec<&Driver> = workers.iter().map(|worker| worker.driver()).collect();
        let (mut joined, mut pending) = (Driver::joined(self.spec, &drivers), Vec::new());
        for worker in workers {
            for (at, mut work) in worker.pending().clone().into_sorted() {
                if let Work::Packet(Packet { message, .. }) = &mut work {
                    *message = joined.cluster.load(worker.driver().cluster.copy(*message));
                }
                pending.push((at, work));
            }
        }
        match sim::look_ahead(self.spec, run.fork(), joined, pending, now) {
            Ok(moves_on) => self.next_look = moves_on,
            Err(ending) => ending.end(&mut run, now),
        }
    }
}

/// Stops the run when its owner ends, however it ends, and wakes the threads behind `links`.
struct StopOnDrop<'a, 'r> {
    shared: &'a Shared<'r>,
    links: &'a [Sender<Mail>],
}

impl Drop for StopOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.shared.stop();
        for link in self.links {
            link.send(Mail::Wake).ok();
        }
    }
}

//! What the threads of a run share.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::Instant;

use crossbeam_channel::Sender;
use mutexlab_harness::Time;
use mutexlab_harness::monitor::Stage;

use super::oversleep;
use super::yield_policy::YieldPolicy;
use crate::run::Run;

/// What the threads share, apart from their inboxes.
pub struct Shared<'a> {
    /// Every request, entry and exit is stamped under this lock, which makes it the guard of the
    /// critical section, and puts the stamps in one order.
    run: Mutex<Run<'a>>,
    /// The run's [`Stage`], which each thread follows in its own count of messages.
    stage: AtomicU8,
    /// When the run began: once every thread exists.
    pub origin: OnceLock<Instant>,
    pub yield_policy: YieldPolicy,
    stop: AtomicBool,
    wake_supervisor: Sender<()>,
}

impl<'a> Shared<'a> {
    pub fn new(run: Run<'a>, wake_supervisor: Sender<()>) -> Self {
        Self {
            run: Mutex::new(run),
            stage: AtomicU8::default(),
            origin: OnceLock::new(),
            yield_policy: YieldPolicy::new(oversleep::margin()),
            stop: AtomicBool::new(false),
            wake_supervisor,
        }
    }

    pub fn into_run(self) -> Run<'a> {
        self.run.into_inner().expect(POISONED)
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.origin.get_or_init(Instant::now).elapsed().into()
    }

    pub fn run(&self) -> MutexGuard<'_, Run<'a>> {
        lock(&self.run)
    }

    #[inline]
    pub fn stage(&self) -> Stage {
        Stage::ALL[usize::from(self.stage.load(Ordering::Relaxed))]
    }

    #[inline]
    pub fn publish(&self, stage: Stage) {
        if stage != self.stage() {
            self.stage.store(stage as u8, Ordering::Relaxed);
        }
    }

    /// Yields the processor, unless the machine is too busy for that. Returns whether it did.
    pub fn give_way(&self) -> bool {
        let began = self.now();
        let allowed = self.yield_policy.allows_yield(began);
        if allowed {
            thread::yield_now();
            self.yield_policy.yielded(began, self.now());
        }
        allowed
    }

    pub fn resume(&self) {
        self.stop.store(false, Ordering::Relaxed);
    }

    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
        // If the channel is full, the supervisor has been woken already.
        self.wake_supervisor.try_send(()).ok();
    }

    #[inline]
    pub fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

const POISONED: &str = "a panic on a thread ends the run";

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect(POISONED)
}

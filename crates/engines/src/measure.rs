//! The runs that one measurement takes: the run itself, and those that it is judged by.

use mutexlab_harness::monitor::{Observed, Role};
use mutexlab_harness::rows::{Engine, Measurement, Metric};
use mutexlab_harness::setting::{Detector, Load, Setting};
use mutexlab_harness::{BadInput, Log, Time};

use crate::run::Finished;

/// One run for an engine to carry out.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub setting: &'a Setting,
    pub role: Role,
    pub keeps_log: bool,
}

/// Carries out a job with the algorithm and the seed that are being measured.
pub type Runner<'a> = &'a dyn Fn(Job<'_>) -> Result<Finished, BadInput>;

pub fn measure(
    runner: Runner,
    setting: &Setting,
    log: Option<&mut Log>,
) -> Result<Measurement, BadInput> {
    let (role, control) = role(runner, setting)?;
    let Finished { mut observed, log: events } =
        runner(Job { setting, role, keeps_log: log.is_some() })?;
    if let Some((log, events)) = log.zip(events) {
        *log = events;
    }
    if is_overloaded(runner, setting, control.as_ref().unwrap_or(&observed))? {
        observed.measurement.metrics[Metric::Overloaded] = Some(1.0);
    }
    Ok(observed.measurement)
}

/// The role of a run of `setting`. If it has faults, this runs its control and returns that too.
pub fn role(runner: Runner, setting: &Setting) -> Result<(Role, Option<Observed>), BadInput> {
    if setting.faults.is_empty() {
        return Ok((Role::Alone, None));
    }
    let job = Job { setting: &setting.control(), role: Role::Control, keeps_log: false };
    let control = runner(job)?.observed;
    Ok((Role::Against(control.control), Some(control)))
}

/// Whether open arrivals outrun the lock, given a run without faults.
///
/// Just past capacity, a queue that is spread over many nodes grows too slowly to tell from chance.
/// So where the lock was hardly ever idle, its capacity is measured by simulating it at saturation.
fn is_overloaded(runner: Runner, setting: &Setting, run: &Observed) -> Result<bool, BadInput> {
    let Some(rate) = setting.load.rate() else { return Ok(false) };
    if run.measurement.metrics[Metric::Overloaded] == Some(1.0) {
        return Ok(true);
    }
    let can_saturate = setting.mean_latency() > Time::ZERO && setting.cs.mean() > Time::ZERO;
    if !run.is_near_capacity || !can_saturate {
        return Ok(false);
    }
    let saturated = Setting {
        engine: Engine::Sim,
        load: Load::SATURATED,
        detector: Detector::Perfect,
        ..setting.control()
    };
    let job =
        Job { setting: &saturated.with_default_length(), role: Role::Alone, keeps_log: false };
    let capacity = runner(job)?.observed.measurement.metrics[Metric::Throughput];
    Ok(capacity.is_some_and(|capacity| rate >= capacity))
}

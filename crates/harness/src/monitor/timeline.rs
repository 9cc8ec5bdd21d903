//! Entries over time, around the faults.

use crate::Time;
use crate::rows::Timeline;
use crate::setting::Setting;

const SLICES: usize = 100;
/// A slice holds about this many entries or more, so that the line shows rates and not single entries.
const TURNS_PER_SLICE: u64 = 5;

#[derive(Clone)]
pub(super) struct Slices {
    width: Time,
    entries: [u32; SLICES],
}

impl Slices {
    pub fn new(setting: &Setting) -> Self {
        let turn = setting.cs.mean() + setting.mean_latency();
        let width = setting.last_fault().scaled(1.5 / SLICES as f64).max(turn * TURNS_PER_SLICE);
        Self { width: width.max(Time::from_micros(1)), entries: [0; SLICES] }
    }

    pub fn enter(&mut self, now: Time) {
        if let Some(entries) = self.entries.get_mut((now.nanos() / self.width.nanos()) as usize) {
            *entries += 1;
        }
    }

    /// The whole slices that passed before `load_off`.
    pub fn timeline(&self, load_off: Time, faults: &[Time]) -> Timeline {
        let whole = self.entries.iter().take((load_off.nanos() / self.width.nanos()) as usize);
        Timeline {
            slice_ms: self.width.millis(),
            throughput_per_s: whole.map(|&it| f64::from(it) * 1e3 / self.width.millis()).collect(),
            faults_at_ms: faults.iter().map(|at| at.millis()).collect(),
        }
    }
}

//! A second implementation of the metrics, written from their definitions and sharing no code with
//! the monitor. It keeps whole lists and searches them, so that it can be checked by reading.

mod agreement;
mod figures;
pub mod history;
mod messages;
mod outages;

use mutexlab_harness::rows::Metric;

/// What a figure should be.
#[derive(Clone, Copy, Debug)]
pub struct Expected {
    value: Option<f64>,
    /// As a share of the value.
    tolerance: f64,
}

type Figures = Vec<(Metric, Expected)>;

impl Expected {
    fn admits(self, measured: Option<f64>) -> bool {
        match (self.value, measured) {
            (Some(value), Some(measured)) => {
                (value - measured).abs() <= self.tolerance * value + 1e-12
            }
            (value, measured) => value == measured,
        }
    }
}

/// Exact but for the rounding of floats.
impl From<Option<f64>> for Expected {
    fn from(value: Option<f64>) -> Self {
        Self { value, tolerance: 1e-9 }
    }
}

fn exactly(count: usize) -> Expected {
    Some(count as f64).into()
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

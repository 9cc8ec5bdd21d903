//! What a recovery time rests on, apart from the algorithm: its timeouts, and the failure detector.

use std::fmt;

use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Detector;

use crate::Summary;
use mutexlab_text::figure::rough;

/// How a setting's algorithm finds out about a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reliance {
    /// The longest timer that it set.
    timeout_ms: Option<f64>,
    /// The failure detector, if it acts on it.
    detector: Option<Detector>,
}

impl Reliance {
    pub fn of(summary: &Summary) -> Self {
        let uses_detector = summary.value(Metric::UsesDetector) == Some(1.0);
        Self {
            timeout_ms: summary.value(Metric::Timeout),
            detector: summary.row.detector.parse().ok().filter(|_| uses_detector),
        }
    }

    /// What those have in common whose recovery times can be ranked: "timeouts". A perfect detector
    /// beats any timer, and that says nothing of the algorithms.
    pub fn class(self) -> &'static str {
        match (self.timeout_ms, self.detector) {
            (None, None) => "neither timeouts nor the detector",
            (Some(_), None) => "timeouts",
            (None, Some(Detector::Perfect)) => "the perfect detector",
            (None, Some(Detector::Timeout(_))) => "the timeout detector",
            (Some(_), Some(Detector::Perfect)) => "timeouts and the perfect detector",
            (Some(_), Some(Detector::Timeout(_))) => "timeouts and the timeout detector",
        }
    }
}

/// "timeout 7 ms", "perfect detector", or nothing.
impl fmt::Display for Reliance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timeout = self.timeout_ms.map(|millis| format!("timeout {} ms", rough(millis)));
        let detector = self.detector.map(|detector| match detector {
            Detector::Perfect => "perfect detector".to_owned(),
            Detector::Timeout(timeout) => format!("detector {} ms", rough(timeout.millis())),
        });
        f.pad(&Vec::from_iter(timeout.into_iter().chain(detector)).join(", "))
    }
}

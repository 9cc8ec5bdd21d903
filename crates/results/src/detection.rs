//! What a recovery time rests on, apart from the algorithm: its timeouts, and the failure detector.

use std::fmt;

use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Detector;
use mutexlab_text::figure::rough;

use crate::factor::Factor;
use crate::summary::Summary;

/// How a setting's algorithm finds out about a fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaultDetection {
    /// The longest timer that it set.
    timeout_ms: Option<f64>,
    /// The failure detector, if it acts on it.
    detector: Option<Detector>,
}

impl FaultDetection {
    /// What the runs of `summary` relied on.
    pub fn of(summary: &Summary) -> Self {
        let row = &summary.row;
        let uses_detector = summary.value(Metric::UsesDetector) == Some(1.0);
        Self {
            timeout_ms: summary.value(Metric::Timeout),
            detector: (uses_detector && Factor::Detector.in_use(row)).then_some(*row.detector),
        }
    }

    /// Whether its recovery time depends on the length of a timer, its own or the detector's.
    pub fn has_timeout(self) -> bool {
        self.timeout_ms.is_some() || matches!(self.detector, Some(Detector::Timeout(_)))
    }

    /// The class within which its recovery time can be ranked.
    pub fn class(self) -> DetectionClass {
        let detector = self.detector.map(|detector| match detector {
            Detector::Perfect => DetectorKind::Perfect,
            Detector::Timeout(_) => DetectorKind::Timeout,
        });
        DetectionClass { timeouts: self.timeout_ms.is_some(), detector }
    }
}

/// "timeout 7 ms", "perfect detector", or nothing.
impl fmt::Display for FaultDetection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timeout = self.timeout_ms.map(|millis| format!("timeout {} ms", rough(millis)));
        let detector = self.detector.map(|detector| match detector {
            Detector::Perfect => "perfect detector".to_owned(),
            Detector::Timeout(timeout) => format!("detector {} ms", rough(timeout.millis())),
        });
        f.pad(&Vec::from_iter(timeout.into_iter().chain(detector)).join(", "))
    }
}

/// A way of detecting faults, whatever the lengths of its timeouts. Recovery times are ranked only
/// within a class: a perfect detector beats any timer, and that says nothing of the algorithms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DetectionClass {
    timeouts: bool,
    detector: Option<DetectorKind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum DetectorKind {
    Perfect,
    Timeout,
}

impl fmt::Display for DetectionClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match (self.timeouts, self.detector) {
            (false, None) => "neither timeouts nor the detector",
            (true, None) => "timeouts",
            (false, Some(DetectorKind::Perfect)) => "the perfect detector",
            (false, Some(DetectorKind::Timeout)) => "the timeout detector",
            (true, Some(DetectorKind::Perfect)) => "timeouts and the perfect detector",
            (true, Some(DetectorKind::Timeout)) => "timeouts and the timeout detector",
        })
    }
}

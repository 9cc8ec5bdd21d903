//! The one list of what an experiment can say. Flags, files and `--help` are all made from it.

use mutexlab_harness::{BadInput, names};

/// The value of `entries`, `duration` and `runs` that leaves them to the engine.
pub const AUTO: &str = "auto";

/// How a key's values are written, and whether there can be several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Whole numbers, which can be swept, and given as ranges.
    Counts,
    /// Times or rates, which can be swept, and given as ranges.
    Times,
    /// Words, which can be swept.
    Words,
    /// `true` or `false`, which can be swept. The bare flag means `true`.
    Switch,
    /// One value for a sweep.
    OnePerSweep,
    /// One value for the whole experiment.
    One,
}

macro_rules! keys {
    ($($heading:literal { $($key:ident $name:literal $shape:ident $value:literal $default:literal $help:literal,)* })*) => {
        /// Something that an experiment can set. In a sweep, later keys vary faster.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Key { $($($key,)*)* }

        impl Key {
            pub const ALL: &'static [Self] = &[$($(Self::$key,)*)*];

            pub fn about(self) -> KeyAbout {
                match self {
                    $($(Self::$key => KeyAbout {
                        name: $name,
                        shape: Shape::$shape,
                        value_name: $value,
                        default: Some($default).filter(|default: &&str| !default.is_empty()),
                        help: $help,
                        heading: $heading,
                    },)*)*
                }
            }
        }
    };
}

/// A row of the list.
pub struct KeyAbout {
    pub name: &'static str,
    pub shape: Shape,
    pub value_name: &'static str,
    pub default: Option<&'static str>,
    pub help: &'static str,
    pub heading: &'static str,
}

keys! {
    "Setting" {
        Engine "engine" Words "ENGINE" "threads,sim" "threads, in real time, or sim, in virtual time",
        Nodes "nodes" Counts "N" "8" "Requesting nodes, 2 or more",
        Load "load" Times "LOAD" "light,saturated"
            "light, saturated, a think time from exit to next request, or poisson:100/s over all nodes",
        Cs "cs" Times "TIME" "5ms" "Time inside the critical section",
        Latency "latency" Times "TIME" "1ms" "One-way delay of a message",
        Network "network" Words "ORDER" "fifo" "fifo or unordered",
    }
    "Workload" {
        Demand "demand" Words "SKEW" "uniform" "uniform, zipf:1.2, or hot:2:90% (2 nodes make 90% of it)",
        Idle "idle" Counts "N" "0" "Nodes that never request: those with the highest ids",
        Resources "resources" Counts "LOCKS" "1" "How many locks, or their names: printer/disk",
    }
    "Network" {
        SendCost "send-cost" Times "TIME" "0" "A process's time to send one message",
        HandleCost "handle-cost" Times "TIME" "0" "A process's time to handle one message",
        Multicast "multicast" Switch "BOOL" "false" "Count a multicast, and charge its sender, as one message",
        Clusters "clusters" Counts "N" "" "Group the nodes in clusters, --latency apart within one",
        FarLatency "far-latency" Times "TIME" "" "One-way delay between clusters",
        LatencyMatrix "latency-matrix" One "FILE" "" "Milliseconds between regions, as CSV or nested JSON",
        MatrixIs "matrix-is" One "KIND" "" "What the matrix holds: rtt or one-way",
        Regions "regions" One "A/B/C" "" "The regions that the nodes are dealt round [default: all]",
        ServerRegion "server-region" Words "REGION" "" "Where a dedicated server stands [default: the first]",
    }
    "Faults" {
        Fault "fault" Words "FAULT" "none"
            "crash:3@50ms, pause:holder@50ms..2s, restart:3@50ms..400ms, partition:0+1/2+3@50ms..2s, \
             cut:0/1@50ms..2s, loss:1%, join:5@1s or leave:2@1s. Repeat the flag for several in one run",
        Detector "detector" Words "KIND" "perfect" "perfect, or timeout:200ms",
    }
    "Runs" {
        Entries "entries" Counts "N" "auto"
            "Requests in one run, over all nodes; auto is 100 on threads, 20000 in the simulator, and at least 10 a node; with faults, a duration",
        Duration "duration" Times "TIME" "auto"
            "How long the load stays on, in place of --entries; with faults, auto lasts well past the last",
        Runs "runs" OnePerSweep "N" "auto" "Runs of each setting; auto is 1 on threads and 5 in the simulator",
        Seed "seed" One "N" "1" "The seed of the first run, from which the others' follow",
    }
    "Report" {
        Title "title" One "TEXT" "" "The heading of the report",
        Baseline "baseline" One "ALGORITHM" "" "The algorithm or label that the others are compared with",
    }
}

impl Key {
    /// The key of the list of algorithms, which holds more than text and so stands apart.
    pub const ALGORITHMS: &'static str = "algorithms";

    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// The key that a file calls `name`. `others` are the further names that are valid in that place.
    pub fn named(name: &str, others: &[&str]) -> Result<Self, BadInput> {
        let wanted = names::normalize(name);
        let is_wanted =
            |key: &Self| [wanted.as_str(), wanted.trim_end_matches('s')].contains(&key.name());
        Self::ALL.iter().copied().find(is_wanted).ok_or_else(|| {
            let known: Vec<&str> =
                Self::ALL.iter().map(|key| key.name()).chain(others.iter().copied()).collect();
            names::unknown("key", name, &known)
        })
    }

    pub fn can_sweep(self) -> bool {
        !matches!(self.about().shape, Shape::One | Shape::OnePerSweep)
    }
}

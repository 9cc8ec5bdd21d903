//! Settings and faults drawn from a seed.

use mutexlab_core::{About, NodeId};
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::{Distribution, Geography, Setting};
use mutexlab_harness::{Network, Time};

pub const ENTRIES: u64 = 40;
pub const MOST_FAULTS: usize = 4;

const LOADS: &[&str] = &["light", "saturated", "saturated", "0.5ms", "exp:10ms", "poisson:100/s"];
const CS_TIMES: &[&str] = &["100us", "1ms", "5ms", "exp:2ms"];
const LATENCIES: &[&str] = &["1ms", "exp:1ms", "uniform:0.1ms..3ms", "lognormal:1ms:0.7"];
const COSTS: &[&str] = &["0", "0", "20us", "500us"];

/// The random choices of one run.
pub struct Generator(Stream);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(Stream::new(seed, Purpose::Faults, NodeId::new(0), 1))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn setting(&mut self, about: &About) -> Setting {
        let weakest = if about.needs_fifo { Network::Fifo } else { Network::Unordered };
        Setting {
            nodes: 2 + self.below(7),
            entries: ENTRIES,
            load: self.pick(LOADS).parse().unwrap(),
            cs: self.pick(CS_TIMES).parse().unwrap(),
            latency: self.pick(LATENCIES).parse().unwrap(),
            network: self.pick(&[Network::Fifo, weakest]),
            send_cost: self.pick(COSTS).parse().unwrap(),
            handle_cost: self.pick(COSTS).parse().unwrap(),
            multicast: self.pick(&[false, true]),
            resources: self.pick(&["1", "1", "1", "3"]).parse().unwrap(),
            in_lockstep: self.pick(&[false, true]),
            ..Setting::default()
        }
    }

    /// A setting that also draws its length, demand, idle nodes, geography and detector.
    pub fn varied_setting(&mut self, about: &About) -> Setting {
        let mut setting = self.setting(about);
        setting.entries = self.pick(&[5, ENTRIES, ENTRIES, 90]);
        if self.below(3) == 0 {
            setting.duration = Some(setting.planned_time() + Time::from_millis(150));
        }
        if self.below(8) == 0 {
            setting.load = "poisson:400/s".parse().unwrap();
        }
        setting.idle = self.pick(&[0, 0, 1, 2]).min(setting.nodes - 2);
        setting.demand =
            self.pick(&["uniform", "uniform", "zipf:1.5", "hot:1:80%"]).parse().unwrap();
        setting.multicast &= self.below(2) == 0;
        let detectors = ["perfect", "perfect", "timeout:4ms", "timeout:30ms"];
        setting.detector = self.pick(&detectors).parse().unwrap();
        let near = setting.latency;
        let far: Distribution = self.pick(&["4ms", "uniform:2ms..6ms"]).parse().unwrap();
        let names = vec!["east".into(), "west".into()];
        setting.geography = match self.below(5) {
            0 => Some(Geography::clusters(2, near, far)),
            1 => Some(Geography::regions(names, vec![vec![near, far], vec![near, near]])),
            _ => None,
        };
        if let Some(places) = &mut setting.geography {
            places.server_region = self.below(2);
        }
        setting
    }

    /// At times moves the faults past warm-up, or onto whole milliseconds, where they tie with other
    /// events, or crashes every node.
    pub fn vary_faults(&mut self, setting: &mut Setting) {
        if self.below(40) == 0 {
            let crash = |node| format!("crash:{node}@{}ms", 20 + node).parse().unwrap();
            setting.faults.extend((0..setting.nodes).map(crash));
        }
        let delay = setting.planned_time().scaled(self.pick(&[0.0, 0.0, 0.3, 0.8]));
        let grain = self.pick(&[1, 1_000_000]);
        let moved = |at: Time| Time::from_nanos((at + delay).nanos() / grain * grain);
        for fault in &mut setting.faults {
            fault.from = moved(fault.from);
            if fault.until != Time::NEVER {
                fault.until = moved(fault.until) + Time::from_nanos(grain);
            }
        }
    }

    /// Up to `most` faults, each written by `write` from a node of its own, a start and an end.
    /// They come early and close together, so that one falls in the recovery from another.
    pub fn faults(
        &mut self,
        setting: &mut Setting,
        most: usize,
        write: impl Fn(&mut Self, usize, String, String) -> String,
    ) {
        let mut spared: Vec<usize> = (0..setting.nodes).collect();
        let mut from_us = self.below(15_000);
        for _ in 0..=self.below(most.min(MOST_FAULTS).min(setting.nodes - 1)) {
            let node = spared.swap_remove(self.below(spared.len()));
            let longest_us = self.pick(&[500, 10_000, 100_000]);
            let until_us = from_us + 1 + self.below(longest_us);
            let fault = write(self, node, format!("{from_us}us"), format!("{until_us}us"));
            setting.faults.push(fault.parse().unwrap());
            from_us += self.below(4_000);
        }
    }

    pub fn node_or_holder(&mut self, node: usize) -> String {
        self.pick(&[node.to_string().as_str(), "holder"]).to_owned()
    }

    pub fn any_fault(&mut self, node: usize, from: &str, until: &str) -> String {
        let target = if self.below(4) == 0 { "server".into() } else { self.node_or_holder(node) };
        match self.below(10) {
            0 => format!("crash:{target}@{from}"),
            1 => format!("restart:{target}@{from}..{until}"),
            2 => format!("pause:{target}@{from}..{until}"),
            3 => format!("partition:{target}@{from}..{until}"),
            4 => format!("partition:{target}@{from}"),
            5 => format!("cut:{}/{}@{from}", node, usize::from(node == 0)),
            6 => format!("loss:{}%", self.pick(&[1, 10, 50])),
            7 => format!("loss:{}%@{from}..{until}", self.pick(&[30, 100])),
            8 => format!("leave:{target}@{from}"),
            _ => format!("join:{node}@{from}"),
        }
    }
}

//! One combination of the values of a sweep: a value for each key, and the setting that they spell.

use std::collections::BTreeMap;
use std::str::FromStr;

use mutexlab_harness::rows::{Engine, SettingRow};
use mutexlab_harness::setting::{Demand, Detector, Distribution, Geography, Load, Setting};
use mutexlab_harness::{BadInput, Time, bad_input, names, refuse};

use super::definition::Choices;
use super::key::{AUTO, Key};
use super::regions::Regions;

const MAX_RUNS_OF_A_SETTING: u64 = 100_000;

/// Each key's text, with its origin.
#[derive(Clone, Debug, Default)]
pub struct Combination<'a>(BTreeMap<Key, (&'a str, &'a str)>);

impl<'a> Combination<'a> {
    /// Every combination of the values in `choices`, with the later keys varying faster.
    pub fn all(choices: &'a Choices) -> Vec<Self> {
        choices.values.iter().fold(vec![Self::default()], |combinations, (&key, values)| {
            let with_each = |combination: Self| {
                values.texts.iter().map(move |text| {
                    let mut combination = combination.clone();
                    combination.0.insert(key, (text, &values.origin));
                    combination
                })
            };
            combinations.into_iter().flat_map(with_each).collect()
        })
    }

    /// Each key that is set, with its text.
    pub fn texts(&self) -> impl Iterator<Item = (Key, &'a str)> + '_ {
        self.0.iter().map(|(&key, &(text, _))| (key, text))
    }

    fn text(&self, key: Key) -> &'a str {
        self.0.get(&key).map_or("", |&(text, _)| text)
    }

    /// The value of `key` as `read` reads it, unless the key is unset or left to the engine.
    fn read<T>(
        &self,
        key: Key,
        read: impl FnOnce(&str) -> Result<T, BadInput>,
    ) -> Result<Option<T>, BadInput> {
        let is_auto =
            |text: &str| key.about().default == Some(AUTO) && text.eq_ignore_ascii_case(AUTO);
        let given = self.0.get(&key).filter(|(text, _)| !is_auto(text));
        given.map(|(text, origin)| read(text).map_err(|error| error.within(origin))).transpose()
    }

    /// The value of a key that has a default.
    fn value<T>(
        &self,
        key: Key,
        read: impl FnOnce(&str) -> Result<T, BadInput>,
    ) -> Result<T, BadInput> {
        Ok(self.read(key, read)?.expect("defaults have been filled in"))
    }

    fn parse<T: FromStr<Err = BadInput>>(&self, key: Key) -> Result<T, BadInput> {
        self.value(key, str::parse)
    }

    pub fn setting(&self, regions: Option<&Regions>) -> Result<Setting, BadInput> {
        let engine = self.parse(Key::Engine)?;
        let nodes = self.value(Key::Nodes, node_count)?;
        let latency = self.parse(Key::Latency)?;
        let faults = |text: &str| {
            text.split_whitespace().filter(|&fault| fault != "none").map(str::parse).collect()
        };
        let (entries, duration) =
            (self.read(Key::Entries, count)?, self.read(Key::Duration, str::parse)?);
        let setting = Setting {
            engine,
            nodes,
            entries: entries.unwrap_or(Setting::default_entries(engine, nodes)),
            duration,
            load: self.parse(Key::Load)?,
            demand: self.parse(Key::Demand)?,
            idle: self.value(Key::Idle, size)?,
            resources: self.parse(Key::Resources)?,
            cs: self.parse(Key::Cs)?,
            latency,
            geography: self.geography(nodes, latency, regions)?,
            network: self.parse(Key::Network)?,
            send_cost: self.parse(Key::SendCost)?,
            handle_cost: self.parse(Key::HandleCost)?,
            multicast: self.value(Key::Multicast, truth)?,
            faults: self.value(Key::Fault, faults)?,
            detector: self.parse(Key::Detector)?,
        };
        match (entries, duration) {
            (Some(_), Some(_)) => refuse!(
                "{} and {} both say how long a run lasts; keep one",
                self.0[&Key::Entries].1,
                self.0[&Key::Duration].1
            ),
            (None, None) => Ok(setting.with_default_length()),
            _ => Ok(setting),
        }
    }

    fn geography(
        &self,
        nodes: usize,
        near: Distribution,
        regions: Option<&Regions>,
    ) -> Result<Option<Geography>, BadInput> {
        let origin = |key| self.0[&key].1;
        let most = nodes.min(Geography::MAX_REGIONS);
        let clusters = self.read(Key::Clusters, |text| match size(text)? {
            clusters if (1..=most).contains(&clusters) => Ok(clusters),
            clusters => refuse!("{nodes} nodes make from 1 to {most} clusters, not {clusters}; change one or the other"),
        })?;
        let mut geography = match (clusters, self.read(Key::FarLatency, str::parse)?, regions) {
            (Some(_), _, Some(_)) => {
                refuse!("{}: cannot go with a latency matrix; keep one", origin(Key::Clusters))
            }
            (Some(_), None, _) => {
                refuse!("{}: how far apart? Add --far-latency, such as 20ms", origin(Key::Clusters))
            }
            (None, Some(_), _) => refuse!(
                "{}: is the delay between clusters; add --clusters N",
                origin(Key::FarLatency)
            ),
            (Some(clusters), Some(far), None) => Geography::clusters(clusters, near, far),
            (None, None, Some(regions)) => regions.geography(near),
            (None, None, None) if self.0.contains_key(&Key::ServerRegion) => {
                refuse!(
                    "{}: there are no regions; add --latency-matrix or --clusters",
                    origin(Key::ServerRegion)
                )
            }
            (None, None, None) => return Ok(None),
        };
        let server_region =
            self.read(Key::ServerRegion, |name| names::find("region", name, geography.names()))?;
        geography.server_region = server_region.unwrap_or(0);
        Ok(Some(geography))
    }

    pub fn seed(&self) -> Result<u64, BadInput> {
        self.value(Key::Seed, count)
    }

    pub fn runs(&self, engine: Engine) -> Result<usize, BadInput> {
        let runs = self.read(Key::Runs, |text| match count(text)? {
            runs @ 1..=MAX_RUNS_OF_A_SETTING => Ok(runs as usize),
            runs => refuse!("a setting has from 1 to {MAX_RUNS_OF_A_SETTING} runs, not {runs}"),
        })?;
        Ok(runs.unwrap_or(match engine {
            Engine::Threads => 1,
            Engine::Sim => 5,
        }))
    }

    /// The columns of `setting`, which this point spells, with no algorithm or sweep yet.
    pub fn row(&self, setting: &Setting) -> Result<SettingRow, BadInput> {
        let text_if =
            |in_use: bool, key| if in_use { self.text(key).to_owned() } else { String::new() };
        let clusters = self.read(Key::Clusters, size)?;
        let far_latency: Option<Distribution> = self.read(Key::FarLatency, str::parse)?;
        let places = setting.geography.as_ref();
        let has_faults = !setting.faults.is_empty();
        Ok(SettingRow {
            algorithm: String::new(),
            label: String::new(),
            sweep: String::new(),
            engine: setting.engine,
            nodes: setting.nodes,
            load: self.text(Key::Load).to_lowercase(),
            cs: self.text(Key::Cs).to_owned(),
            latency: self.text(Key::Latency).to_owned(),
            network: setting.network,
            demand: text_if(setting.demand != Demand::Uniform, Key::Demand),
            idle: setting.idle,
            resources: text_if(setting.resources.count() > 1, Key::Resources),
            send_cost: text_if(setting.send_cost > Time::ZERO, Key::SendCost),
            handle_cost: text_if(setting.handle_cost > Time::ZERO, Key::HandleCost),
            multicast: setting.multicast,
            clusters,
            far_latency: self.text(Key::FarLatency).to_owned(),
            regions: places
                .filter(|_| clusters.is_none())
                .map(|places| places.names().join("/"))
                .unwrap_or_default(),
            server_region: places
                .map(|places| places.names()[places.server_region].clone())
                .unwrap_or_default(),
            faults: text_if(has_faults, Key::Fault),
            detector: text_if(has_faults || setting.detector != Detector::Perfect, Key::Detector),
            planned_entries: setting.duration.is_none().then_some(setting.entries),
            duration: setting.duration.map(|time| time.to_string()).unwrap_or_default(),
            think_mean_ms: match setting.load {
                Load::Think(think) => Some(think.mean().millis()),
                Load::Light | Load::Poisson { .. } => None,
            },
            cs_mean_ms: setting.cs.mean().millis(),
            latency_mean_ms: setting.mean_latency().millis(),
            arrivals_per_s: setting.load.rate(),
            send_cost_ms: setting.send_cost.millis(),
            handle_cost_ms: setting.handle_cost.millis(),
            far_latency_mean_ms: far_latency.map(|far| far.mean().millis()),
        })
    }
}

/// A whole number, written as `20000`, `20_000` or `2e4`.
pub(super) fn count(text: &str) -> Result<u64, BadInput> {
    let digits = text.replace('_', "");
    let whole = |number: &f64| number.fract() == 0.0 && (0.0..=1e15).contains(number);
    let in_other_notation = || digits.parse().ok().filter(whole).map(|number: f64| number as u64);
    let count = digits.parse().ok().or_else(in_other_notation);
    count.ok_or_else(|| bad_input!("`{text}` is not a count; write one whole number of 0 or more"))
}

fn size(text: &str) -> Result<usize, BadInput> {
    count(text).map(|count| count.try_into().unwrap_or(usize::MAX))
}

fn node_count(text: &str) -> Result<usize, BadInput> {
    match size(text)? {
        nodes @ ..2 => refuse!("mutual exclusion needs 2 nodes or more, not {nodes}; give more"),
        nodes => Ok(nodes),
    }
}

fn truth(text: &str) -> Result<bool, BadInput> {
    Ok(names::find("value", text, &["false", "true", "no", "yes"])? % 2 == 1)
}

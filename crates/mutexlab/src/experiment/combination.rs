//! One combination of the values of a sweep: a value for each key, and the setting that they spell.

use std::collections::BTreeMap;

use mutexlab_harness::rows::Engine;
use mutexlab_harness::setting::{Geography, Setting};
use mutexlab_harness::{BadInput, names, refuse};
use mutexlab_results::keys::{self, Key, SettingRow, count};

use super::definition::Choices;
use super::programs;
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

    /// The text of `key`; empty if it is unset, or left to mutexlab.
    fn text(&self, key: Key) -> &'a str {
        if key == Key::Latency && !self.0.contains_key(&key) {
            let is_real = self.text(Key::Engine).parse() == Ok(Engine::Processes);
            return if is_real { "0" } else { key.about().default.unwrap_or_default() };
        }
        self.0
            .get(&key)
            .map(|&(text, _)| text)
            .filter(|text| !key.is_auto(text))
            .unwrap_or_default()
    }

    fn origin(&self, key: Key) -> &'a str {
        self.0[&key].1
    }

    fn count(&self, key: Key) -> Result<u64, BadInput> {
        count(self.text(key)).map_err(|error| error.within(self.origin(key)))
    }

    /// The setting that it spells, and the row for that, which has no algorithm or sweep yet.
    pub fn read(
        &self,
        regions: Option<&Regions>,
        has_programs: bool,
    ) -> Result<(Setting, SettingRow), BadInput> {
        let mut row = keys::read_row(|factor| self.text(factor.key()))
            .map_err(|(factor, error)| error.within(self.origin(factor.key())))?;
        let setting = self.setting(&row, regions, has_programs)?;

        // The row also records what followed from the keys.
        row.load.make_lowercase();
        row.mean_latency = setting.mean_latency();
        row.duration = setting.duration;
        row.planned_entries = setting.duration.is_none().then_some(setting.entries);
        row.regions = regions.map(|regions| regions.names().join("/"));
        row.server_region =
            setting.geography.as_ref().map(|places| places.names()[places.server_region].clone());
        Ok((setting, row))
    }

    fn setting(
        &self,
        row: &SettingRow,
        regions: Option<&Regions>,
        has_programs: bool,
    ) -> Result<Setting, BadInput> {
        if let nodes @ ..2 = row.nodes {
            let origin = self.origin(Key::Nodes);
            refuse!("{origin}: mutual exclusion needs 2 nodes or more, not {nodes}; give more");
        }
        let mut setting = Setting {
            entries: row.planned_entries.unwrap_or(Setting::default_entries(row.engine, row.nodes)),
            geography: self.geography(row, regions)?,
            ..Setting::default()
        };
        keys::apply(row, &mut setting);
        if let Some((text, origin)) = self.0.get(&Key::StuckAfter) {
            setting.stuck_after =
                Some(text.parse().map_err(|error: BadInput| error.within(origin))?);
        }
        match (row.planned_entries, row.duration) {
            (Some(_), Some(_)) => refuse!(
                "{} and {} both say how long a run lasts; keep one",
                self.origin(Key::Entries),
                self.origin(Key::Duration)
            ),
            (None, None) if has_programs => Ok(programs::shortened(setting.with_default_length())),
            (None, None) => Ok(setting.with_default_length()),
            _ => Ok(setting),
        }
    }

    fn geography(
        &self,
        row: &SettingRow,
        regions: Option<&Regions>,
    ) -> Result<Option<Geography>, BadInput> {
        let refuse = |key, cause: &str| refuse!("{}: {cause}", self.origin(key));
        let (nodes, near) = (row.nodes, *row.latency);
        let most = nodes.min(Geography::MAX_REGIONS);
        let mut geography = match (row.clusters, row.far_latency.as_deref(), regions) {
            (Some(clusters), ..) if !(1..=most).contains(&clusters) => {
                let cause = format!("{nodes} nodes make from 1 to {most} clusters, not {clusters}");
                return refuse(Key::Clusters, &format!("{cause}; change one or the other"));
            }
            (Some(_), _, Some(_)) => {
                return refuse(Key::Clusters, "cannot go with a latency matrix; keep one");
            }
            (Some(_), None, _) => {
                return refuse(Key::Clusters, "how far apart? Add --far-latency, such as 20ms");
            }
            (None, Some(_), _) => {
                return refuse(Key::FarLatency, "is the delay between clusters; add --clusters N");
            }
            (None, None, None) if row.server_region.is_some() => {
                let cause = "there are no regions; add --latency-matrix or --clusters";
                return refuse(Key::ServerRegion, cause);
            }
            (None, None, None) => return Ok(None),
            (Some(clusters), Some(&far), None) => Geography::clusters(clusters, near, far),
            (None, None, Some(regions)) => regions.geography(near),
        };
        if let Some(name) = &row.server_region {
            geography.server_region = names::find("region", name, geography.names())
                .map_err(|error| error.within(self.origin(Key::ServerRegion)))?;
        }
        Ok(Some(geography))
    }

    pub fn seed(&self) -> Result<u64, BadInput> {
        self.count(Key::Seed)
    }

    pub fn runs(&self, engine: Engine) -> Result<usize, BadInput> {
        if self.text(Key::Runs).is_empty() {
            return Ok(if engine == Engine::Sim { 5 } else { 1 });
        }
        match self.count(Key::Runs)? {
            runs @ 1..=MAX_RUNS_OF_A_SETTING => Ok(runs as usize),
            runs => refuse!(
                "{}: a setting has from 1 to {MAX_RUNS_OF_A_SETTING} runs, not {runs}",
                self.origin(Key::Runs)
            ),
        }
    }
}

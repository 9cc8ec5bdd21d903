//! The figures of each node, region and resource.

use mutexlab_core::NodeId;

use super::{Entered, Monitor, Resource, Samples, Traffic, add_waits};
use crate::Time;
use crate::rows::{MAX_PROCESSES_LISTED, Measurement, Metric, Metrics, Part};
use crate::setting::Setting;

/// Entries and waits, split three ways. A list is empty where its split does not apply.
#[derive(Clone)]
pub(super) struct Parts {
    nodes: Vec<PartTotals>,
    regions: Vec<PartTotals>,
    resources: Vec<PartTotals>,
}

#[derive(Clone, Default)]
struct PartTotals {
    entries: u64,
    waits: Samples,
    longest_wait: Time,
}

impl Parts {
    pub fn new(setting: &Setting, processes: usize) -> Self {
        let tallies =
            |count, apply: bool| vec![PartTotals::default(); if apply { count } else { 0 }];
        let regions = setting.geography.as_ref().map_or(0, |geography| geography.names().len());
        Self {
            nodes: tallies(processes, processes <= MAX_PROCESSES_LISTED),
            regions: tallies(regions, true),
            resources: tallies(setting.listed_locks(), true),
        }
    }

    #[inline(always)]
    pub fn entered(
        &mut self,
        setting: &Setting,
        node: NodeId,
        resource: Resource,
        entry: &Entered,
    ) {
        let add = |tally: &mut PartTotals| tally.add(entry.wait, entry.measured_wait);
        self.nodes.get_mut(node.index()).map(add);
        self.resources.get_mut(resource.index()).map(add);
        if let Some(geography) = &setting.geography {
            add(&mut self.regions[geography.region_of(node, setting.nodes)]);
        }
    }

    pub fn add_to(
        &self,
        run: &mut Measurement,
        setting: &Setting,
        monitor: &Monitor,
        traffic: &Traffic,
    ) {
        let place_of = |process| {
            let geography = setting.geography.as_ref()?;
            Some(geography.names()[geography.region_of(process, setting.nodes)].clone())
        };
        for (process, tally) in NodeId::all(self.nodes.len()).zip(&self.nodes) {
            let name = match process.index().checked_sub(setting.nodes) {
                None => process.to_string(),
                Some(0) => "server".to_owned(),
                Some(spare) => format!("server {}", spare + 1),
            };
            let mut part =
                tally.part(&name, Metric::Messages, Some(traffic.sent_by(process) as f64));
            part.region = place_of(process).unwrap_or_default();
            run.by_node.push(part);
        }

        if let Some(geography) = &setting.geography {
            let mut sent = vec![0; self.regions.len()];
            for process in NodeId::all(traffic.processes()) {
                sent[geography.region_of(process, setting.nodes)] += traffic.sent_by(process);
            }
            for ((name, tally), sent) in geography.names().iter().zip(&self.regions).zip(sent) {
                run.by_region.push(tally.part(name, Metric::Messages, Some(sent as f64)));
            }
        }

        let utilizations = monitor.rates().map(|rates| rates.utilizations).unwrap_or_default();
        for (index, tally) in self.resources.iter().enumerate() {
            run.by_resource.push(tally.part(
                &setting.resources.name(index),
                Metric::Utilization,
                utilizations.get(index).copied(),
            ));
        }
    }
}

impl PartTotals {
    #[inline(always)]
    fn add(&mut self, wait: Time, measured_wait: Option<Time>) {
        self.entries += 1;
        self.longest_wait = self.longest_wait.max(wait);
        if let Some(wait) = measured_wait {
            self.waits.record(wait);
        }
    }

    /// The tally as a row, with one more metric that is kept elsewhere.
    fn part(&self, name: &str, other: Metric, value: Option<f64>) -> Part {
        let mut metrics = Metrics::default();
        metrics[Metric::Entries] = Some(self.entries as f64);
        metrics[Metric::WaitMax] = (self.entries > 0).then(|| self.longest_wait.millis());
        metrics[other] = value;
        add_waits(&mut metrics, &self.waits);
        Part { name: name.to_owned(), region: String::new(), metrics }
    }
}

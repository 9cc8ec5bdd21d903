//! The report of a made-up experiment.

use mutexlab_harness::rows::{Measurement, Metric};
use mutexlab_results::{ChartFiles, ReportFiles, SettingRow};

use crate::made_up::{Experiment, runs};

pub struct Rendered(pub ReportFiles);

impl Rendered {
    pub fn new(settings: impl IntoIterator<Item = (SettingRow, Vec<Measurement>)>) -> Self {
        Self(mutexlab_report::render(&Experiment::new(settings).results()))
    }

    /// The names of the charts, in alphabetical order.
    pub fn charts(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.0.charts.iter().map(|chart| &*chart.name).collect();
        names.sort_unstable();
        names
    }

    pub fn chart(&self, name: &str) -> &ChartFiles {
        self.0.charts.iter().find(|chart| chart.name == name).expect(name)
    }

    #[track_caller]
    pub fn says(&self, sentence: &str) {
        assert!(self.0.markdown.contains(sentence), "{}", self.0.markdown);
    }
}

/// Enough runs to name a winner, all with the same figure.
pub fn steady(metric: Metric, value: f64) -> Vec<Measurement> {
    runs(metric, &[value; 5])
}

/// The lines of text in a chart.
pub fn texts(svg: &str) -> Vec<&str> {
    let elements = svg.split("</text>").filter(|part| part.contains("<text "));
    elements.filter_map(|part| Some(part.rsplit_once('>')?.1.trim())).collect()
}

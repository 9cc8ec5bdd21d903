//! One run as a space-time diagram, a page that steps through it, and a log for ShiViz.

mod account;
mod arrows;
mod geometry;
mod history;
mod journey;
mod key;
mod labels;
mod lanes;
mod page;
mod palette;
mod scene;
mod shiviz;
mod status;
mod story;
mod svg;
mod timeline;
mod timers;
mod transcript;
mod violation;
mod window;
mod words;

use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, refuse};

use account::Account;
pub use page::{Extension, Source};
use scene::Scene;
pub use transcript::transcript;
pub use window::MOST_STEPS;
use window::{check_count, check_length};

/// The most lanes that a diagram has.
const MOST_PROCESSES: usize = 32;

/// A run, ready to be written in each form.
pub struct Diagram<'a>(Account<'a>);

impl<'a> Diagram<'a> {
    /// Takes `trace`, if it passes [`check_size`](Self::check_size).
    pub fn new(trace: &'a Trace) -> Result<Self, BadInput> {
        Self::check_size(trace)?;
        Self::of_any_length(trace)
    }

    /// Takes a longer run too, and shows only the steps round its violation.
    pub fn of_any_length(trace: &'a Trace) -> Result<Self, BadInput> {
        Self::check_processes(trace)?;
        let account = Account::of(trace);
        let messages = arrows::shown(&account.history, &account.window).count();
        if messages > MOST_STEPS {
            refuse!(
                "even a part of the run has {messages} messages, and a diagram shows at most {MOST_STEPS}"
            );
        }
        Ok(Self(account))
    }

    /// Refuses a run with more processes, steps or messages than a diagram shows whole.
    pub fn check_size(trace: &Trace) -> Result<(), BadInput> {
        Self::check_processes(trace)?;
        check_length(trace)
    }

    /// Refuses a run with more processes than a diagram has lanes.
    pub fn check_processes(trace: &Trace) -> Result<(), BadInput> {
        check_count("processes", trace.processes(), MOST_PROCESSES)
    }

    /// The number that readers see for the last step.
    pub fn last_step(&self) -> usize {
        self.0.story.last_number()
    }

    /// The space-time diagram as an SVG file, with its title, verdict and key.
    pub fn svg(&self) -> String {
        svg::figure(&Scene::for_figure(&self.0)).into_string()
    }

    /// One self-contained HTML page that steps through the run, and holds its `source`.
    pub fn html(&self, source: &Source) -> String {
        page::saved(&Scene::for_page(&self.0), source).into_string()
    }

    /// The same page with an `extension`, which may replace the run by the [`json`](Self::json) of
    /// another with the same processes.
    pub fn extended_html(&self, extension: &Extension) -> String {
        page::extended(&Scene::for_page(&self.0), extension).into_string()
    }

    /// The run as the page's script reads it.
    pub fn json(&self) -> String {
        page::json(&Scene::for_page(&self.0))
    }

    /// The whole run as a log with vector clocks, in the form that ShiViz opens.
    pub fn shiviz(&self) -> String {
        shiviz::log(self.0.history.trace, &self.0.story)
    }
}

#[cfg(test)]
mod tests;

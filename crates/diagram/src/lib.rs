//! One run as a space-time diagram, a page that steps through it, and a log for ShiViz.

mod arrows;
mod geometry;
mod key;
mod labels;
mod lanes;
mod page;
mod scene;
mod shiviz;
mod story;
mod svg;
mod timeline;
mod transcript;

use mutexlab_harness::trace::Trace;
use mutexlab_harness::{BadInput, refuse};

use scene::Scene;
pub use transcript::transcript;

/// The most steps that a diagram shows, and the most messages.
const MOST_STEPS: usize = 2_000;
/// The most lanes that a diagram has.
const MOST_PROCESSES: usize = 32;

/// A run, laid out and ready to be written in each form.
pub struct Diagram<'a> {
    scene: Scene<'a>,
}

impl<'a> Diagram<'a> {
    /// Lays out `trace`, if it passes [`check_size`](Self::check_size).
    pub fn new(trace: &'a Trace) -> Result<Self, BadInput> {
        Self::check_size(trace)?;
        Ok(Self { scene: Scene::new(trace) })
    }

    /// Refuses a run with more processes, steps or messages than anyone could read.
    pub fn check_size(trace: &Trace) -> Result<(), BadInput> {
        let sizes = [
            ("processes", trace.initial_states.len(), MOST_PROCESSES),
            ("steps", trace.steps.len(), MOST_STEPS),
            ("messages", trace.messages.len(), MOST_STEPS),
        ];
        for (what, count, most) in sizes {
            if count > most {
                refuse!("the run has {count} {what}, and a diagram shows at most {most}");
            }
        }
        Ok(())
    }

    /// The space-time diagram as an SVG file, with its title, verdict and key.
    pub fn svg(&self) -> String {
        svg::figure(&self.scene).into_string()
    }

    /// One self-contained HTML page that steps through the run.
    pub fn html(&self) -> String {
        page::page(&self.scene).into_string()
    }

    /// The run as a log with vector clocks, in the form that ShiViz opens.
    pub fn shiviz(&self) -> String {
        shiviz::log(self.scene.trace)
    }
}

#[cfg(test)]
mod tests;

//! The charts of an experiment.

mod bars;
mod canvas;
mod choice;
mod details;
mod lines;
mod map;
mod rows;
mod scale;
mod series;
mod style;

use canvas::Canvas;
use mutexlab_harness::rows::Metric;
use rayon::prelude::*;
use style::Styles;

use crate::contest::Sweep;
use crate::picture::Picture;
use mutexlab_text::figure::capitalized;

/// The most charts that an experiment gets, however large it is.
pub(crate) const MOST_CHARTS: usize = 48;

const INTERVAL_NOTE: &str =
    "Error bars are 95% intervals over runs, where they are wide enough to see.";

/// The part of the report that a chart belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Figures,
    Map,
    Waits,
    Kinds,
    Timeline,
}

/// A finished chart.
pub(crate) struct Chart {
    /// The name of its files, less their endings.
    pub name: String,
    pub section: Section,
    pub svg: String,
    pub png: Vec<u8>,
}

/// The charts that were drawn, and how many were over the limit.
pub(crate) struct Gallery {
    pub charts: Vec<Chart>,
    pub left_out: usize,
}

type Draw<'s> = Box<dyn Fn(Canvas) -> Picture + Send + Sync + 's>;

/// What a chart is about.
#[derive(Clone)]
struct Outline {
    section: Section,
    name: String,
    title: String,
    /// The higher, the sooner it gives way when there are too many.
    rank: usize,
}

/// A chart that is yet to be drawn.
struct Draft<'s> {
    outline: Outline,
    /// What it leaves out.
    caveat: String,
    draw: Draw<'s>,
}

impl Outline {
    fn new(section: Section, name: String, title: String) -> Self {
        Self { section, name, title, rank: 0 }
    }
}

impl Gallery {
    pub fn draw(sweeps: &[Sweep], catalogue: &[String]) -> Self {
        let names = sweeps.iter().flat_map(Sweep::entrants).map(|entrant| entrant.name.as_str());
        let styles = Styles::new(names, catalogue);
        let courses: Vec<_> = sweeps.iter().map(Sweep::courses).collect();
        let mut drafts = Vec::new();
        for ((sweep, courses), prefix) in sweeps.iter().zip(&courses).zip(prefixes(sweeps)) {
            let own = choice::drafts(sweep, courses).into_iter().enumerate();
            drafts.extend(own.map(|(place, draft)| (place, sweep, prefix.clone(), draft)));
        }
        // Sweeps give up their charts evenly.
        let mut order: Vec<usize> = (0..drafts.len()).collect();
        order.sort_by_key(|&index| (drafts[index].3.outline.rank, drafts[index].0));
        order.truncate(MOST_CHARTS);
        order.sort_unstable();
        let charts = order.par_iter().map(|&index| {
            let (_, sweep, prefix, draft) = &drafts[index];
            draft.finish(sweep, prefix, &styles)
        });
        Self { charts: charts.collect(), left_out: drafts.len() - order.len() }
    }
}

impl Draft<'_> {
    fn finish(&self, sweep: &Sweep, prefix: &str, styles: &Styles) -> Chart {
        let Outline { section, name, title, .. } = &self.outline;
        let subtitle = format!("{}. {}", sweep.caption(), self.caveat);
        let picture = (self.draw)(Canvas::new(title, &subtitle, styles));
        Chart {
            name: format!("{prefix}{name}"),
            section: *section,
            svg: picture.to_svg(&format!("{title}. {}", subtitle.trim_end())),
            png: picture.to_png(),
        }
    }
}

/// What the file names of each sweep start with: nothing for a sole sweep, else its name in
/// letters that any file system takes, with its number if that is needed to tell it apart.
fn prefixes(sweeps: &[Sweep]) -> Vec<String> {
    let slug = |sweep: &Sweep| {
        let words = sweep.name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        words.join("-").to_lowercase().chars().take(40).collect::<String>()
    };
    let slugs: Vec<String> = sweeps.iter().map(slug).collect();
    let prefix =
        |(slug, number): (&String, usize)| match slugs.iter().filter(|s| *s == slug).count() {
            _ if slugs.len() == 1 => String::new(),
            1 if !slug.is_empty() => format!("{slug}_"),
            _ => format!("{slug}_{number}_"),
        };
    slugs.iter().zip(1..).map(prefix).collect()
}

/// A metric as the title of an axis.
fn titled(metric: Metric) -> String {
    let name = match metric {
        Metric::SyncDelayMean => "Mean sync delay".to_owned(),
        Metric::WaitP99 => "p99 wait".to_owned(),
        _ => capitalized(metric.title()),
    };
    if metric.unit().is_empty() { name } else { format!("{name} ({})", metric.unit()) }
}

//! Draws the charts of an experiment, up to a limit.

use mutexlab_results::{ChartFiles, Sweep};
use rayon::prelude::*;

use super::canvas::Canvas;
use super::choice;
use super::draft::{Draft, Outline, Section};
use super::style::Styles;
use crate::axis::AxisView;

/// The most charts that an experiment gets, however large it is.
pub(crate) const MOST_CHARTS: usize = 48;

/// A finished chart.
pub(crate) struct Chart {
    pub section: Section,
    pub files: ChartFiles,
}

/// The charts that were drawn, and how many were over the limit.
pub(crate) struct Gallery {
    pub charts: Vec<Chart>,
    pub left_out: usize,
}

impl Gallery {
    pub fn draw(sweeps: &[Sweep], catalogue: &[String]) -> Self {
        let names =
            sweeps.iter().flat_map(Sweep::candidates).map(|candidate| candidate.name.as_str());
        let styles = Styles::new(names, catalogue);
        let views: Vec<_> = sweeps.iter().map(AxisView::all).collect();
        let mut drafts = Vec::new();
        for ((sweep, views), prefix) in sweeps.iter().zip(&views).zip(prefixes(sweeps)) {
            let own = choice::drafts(sweep, views).into_iter().enumerate();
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
        let files = ChartFiles {
            name: format!("{prefix}{name}"),
            svg: picture.to_svg(&format!("{title}. {}", subtitle.trim_end())),
            png: picture.to_png(),
        };
        Chart { section: *section, files }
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

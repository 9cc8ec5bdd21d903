//! The regions that an experiment takes from a latency matrix.

use std::collections::HashSet;

use mutexlab_harness::setting::{Distribution, Geography};
use mutexlab_harness::{BadInput, Error, Time, names, refuse};
use mutexlab_results::keys::Key;

use super::definition::{Choices, Definition, Values};
use crate::matrix::LatencyMatrix;

/// The chosen regions, and the latencies between them.
pub struct Regions {
    names: Vec<String>,
    /// From row to column, as the matrix has them. Only the diagonal can be missing.
    millis: Vec<Vec<Option<f64>>>,
    round_trips: bool,
    /// Whether some name in the matrix, chosen or not, holds the `/` that separates names.
    has_slashes: bool,
}

/// The regions of `definition`, if it names a matrix. Splits its lists of regions into names.
pub fn resolve(definition: &mut Definition) -> Result<Option<Regions>, Error> {
    let regions = Regions::chosen_by(&definition.base)?;
    // However many lines they took, they are one value and no sweep.
    if let Some((values, regions)) =
        definition.base.values.get_mut(&Key::Regions).zip(regions.as_ref())
    {
        values.texts = vec![regions.names.join("/")];
    }
    for choices in definition.all_choices() {
        let Some(places) = choices.values.get_mut(&Key::ServerRegion) else { continue };
        let names = match &regions {
            Some(regions) => names_in(places, ',', &regions.names)?,
            None => places.texts.join(",").split(',').map(String::from).collect(),
        };
        *places = Values::new(Key::ServerRegion, &names, places.origin.clone())?;
    }
    Ok(regions)
}

/// The regions that `values` list, as they were typed.
fn names_in(values: &Values, separator: char, known: &[String]) -> Result<Vec<String>, BadInput> {
    let lines = values.texts.iter().map(|line| names::split("region", line, separator, known));
    let lines = lines.collect::<Result<Vec<_>, _>>();
    Ok(lines.map_err(|error| error.within(&values.origin))?.concat())
}

impl Regions {
    /// The regions that `choices` ask for, if they name a matrix.
    fn chosen_by(choices: &Choices) -> Result<Option<Self>, Error> {
        let Some((source, origin)) = choices.single(Key::LatencyMatrix) else {
            return match choices.single(Key::Regions).or(choices.single(Key::MatrixIs)) {
                Some((_, origin)) => refuse!("{origin}: needs a matrix; add --latency-matrix FILE"),
                None => Ok(None),
            };
        };
        let Some((kind, kind_origin)) = choices.single(Key::MatrixIs) else {
            refuse!(
                "{origin}: does it hold round trips? Add --matrix-is rtt or --matrix-is one-way"
            );
        };
        let kind = names::find("kind of matrix", kind, &["rtt", "one-way"])
            .map_err(|e| e.within(kind_origin))?;
        let matrix = match is_inline(source) {
            true => LatencyMatrix::parse(source).map_err(|error| error.within(origin))?,
            false => LatencyMatrix::read(source)?,
        };
        let known = matrix.names();
        let names = match choices.values.get(&Key::Regions) {
            Some(values) => names_in(values, '/', &known)?,
            None => matrix.regions(),
        };
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(names::normalize(name))) {
            refuse!("the region `{name}` is named twice; keep one");
        }
        if !(2..=Geography::MAX_REGIONS).contains(&names.len()) {
            let (most, given) = (Geography::MAX_REGIONS, names.len());
            refuse!(
                "a run has from 2 to {most} regions, not {given}; list them as --regions A/B/C"
            );
        }
        let has_slashes = known.iter().any(|name| name.contains('/'));
        Ok(Some(Self {
            millis: matrix.select(&names)?,
            names,
            round_trips: kind == 0,
            has_slashes,
        }))
    }

    /// What to type after each `--regions` to choose these, in a way that has only one reading.
    pub fn lines(&self) -> Vec<String> {
        if self.has_slashes { self.names.clone() } else { vec![self.names.join("/")] }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The one-way delays. Within a region that has no figure of its own, the delay is `near`.
    pub fn geography(&self, near: Distribution) -> Geography {
        let share = if self.round_trips { 0.5 } else { 1.0 };
        let delay = |cell: &Option<f64>| {
            cell.map_or(near, |ms| Distribution::Constant(Time::from_millis_f64(ms * share)))
        };
        Geography::regions(
            self.names.clone(),
            self.millis.iter().map(|row| row.iter().map(delay).collect()).collect(),
        )
    }

    /// The matrix as it stands in an experiment file.
    pub fn to_table(&self) -> toml::Table {
        let row = |(from, row): (&String, &Vec<Option<f64>>)| {
            // Two regions with no figure between them are one site.
            let cell = |(to, ms): (&String, &Option<f64>)| {
                let value = ms.map(toml::Value::from).or((to != from).then(|| "0ms".into()));
                Some((to.clone(), value?))
            };
            (
                from.clone(),
                toml::Value::Table(self.names.iter().zip(row).filter_map(cell).collect()),
            )
        };
        self.names.iter().zip(&self.millis).map(row).collect()
    }
}

/// Whether the value of `latency-matrix` is the matrix itself, and not the name of a file.
pub fn is_inline(source: &str) -> bool {
    source.starts_with("{\"")
}

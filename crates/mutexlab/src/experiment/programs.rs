//! What changes in an experiment that names a program: paths, labels and the length of runs.

use std::collections::{HashMap, HashSet};
use std::path::{self, Path};

use mutexlab_harness::Time;
use mutexlab_harness::options::{is_path, split_name};
use mutexlab_harness::rows::Engine;
use mutexlab_harness::setting::Setting;

use super::definition::{Definition, Variant};

/// The usual length of a simulation, when each step takes a round trip to another process.
const ENTRIES: u64 = 1_000;

/// `spec` with its path changed, if it has one.
fn with_path(spec: &str, change: impl FnOnce(&Path) -> Option<String>) -> String {
    let (name, options) = split_name(spec);
    let changed = is_path(name).then(|| change(Path::new(name.trim()))).flatten();
    changed.unwrap_or_else(|| name.to_owned()) + options
}

/// Makes a path that stands in the experiment `file` start from that file's folder.
pub fn place_beside(file: &Path, variant: &mut Variant) {
    variant.spec = with_path(&variant.spec, |path| {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty())?;
        let placed = Path::new(".").join(folder).join(path);
        Some(placed.components().collect::<path::PathBuf>().display().to_string())
    });
}

/// `spec` as it means the same from any folder.
pub fn with_absolute_path(spec: &str) -> String {
    with_path(spec, |path| Some(path::absolute(path).ok()?.display().to_string()))
}

/// `spec` with only the name of its program's file.
pub fn without_folder(spec: &str) -> String {
    with_path(spec, |path| Some(path.file_name()?.display().to_string()))
}

/// The programs of an experiment. One goes by its file's name, unless another algorithm does too.
pub struct Programs {
    /// The algorithms that have each name, by their own names or absolute paths.
    namesakes: HashMap<String, HashSet<String>>,
}

impl Programs {
    /// Finds the programs, if there are any, and labels those that have no label.
    pub fn label(definition: &mut Definition) -> Option<Self> {
        let lists = definition.all_choices().filter_map(|choices| choices.algorithms.as_mut());
        let mut variants: Vec<&mut Variant> = lists.flatten().collect();
        let mut programs = Self { namesakes: HashMap::new() };
        for variant in &variants {
            let (name, _) = split_name(&variant.spec);
            let label = variant.label.as_deref().map(|label| split_name(label).0.to_owned());
            for taken in label.into_iter().chain([without_folder(name)]) {
                programs.namesakes.entry(taken).or_default().insert(with_absolute_path(name));
            }
        }
        variants.retain(|variant| is_path(split_name(&variant.spec).0) && !variant.is_lock());
        for Variant { spec, label, .. } in variants.iter_mut().map(|variant| &mut **variant) {
            label.get_or_insert_with(|| programs.short_name(spec).unwrap_or_else(|| spec.clone()));
        }
        (!variants.is_empty()).then_some(programs)
    }

    /// `spec` as result files name it, from whichever folder the experiment is run.
    pub fn name(&self, spec: &str) -> String {
        self.short_name(spec).unwrap_or_else(|| with_absolute_path(spec))
    }

    fn short_name(&self, spec: &str) -> Option<String> {
        let namesakes = &self.namesakes[&without_folder(split_name(spec).0)];
        (namesakes.len() == 1).then(|| without_folder(spec))
    }
}

/// The `usual` setting, with the shorter default length of an experiment that has a program. All
/// algorithms get this length, so that their rows compare.
pub fn shortened(usual: Setting) -> Setting {
    if usual.engine != Engine::Sim {
        return usual;
    }
    // Warm-up is a tenth of a run. It has to cover a request of each node, and the first message.
    let warm_up = usual.entries_before_first_message().max(usual.nodes as u64);
    let entries = warm_up.saturating_mul(10).max(ENTRIES).min(usual.entries);
    let has_duration = usual.duration.is_some();
    let shorter = Setting { entries, duration: None, ..usual };
    let duration = shorter.planned_time().max(shorter.last_fault() * 2);
    let duration = Time::from_millis(duration.nanos().div_ceil(1_000_000));
    Setting { duration: has_duration.then_some(duration), ..shorter }
}

//! What changes in an experiment that names a real lock, or that runs on processes.

use mutexlab_harness::BadInput;
use mutexlab_harness::options::{is_path, split_name};
use mutexlab_harness::rows::Engine;
use mutexlab_results::keys::Key;

use super::definition::{Choices, Definition, Values, Variant};
use crate::algorithm::Protocol;

/// The flag, and the key in a file.
pub const KEY: &str = "lock";

/// The variants of what was typed after `--lock`, or written after its key.
pub fn named(typed: Vec<Variant>) -> Vec<Variant> {
    let mut locks: Vec<Variant> = Vec::new();
    for variant in typed {
        let is_program = is_path(split_name(&variant.spec).0);
        match locks.last_mut() {
            // After an option and a comma, whatever is no path is a further value.
            Some(lock) if !is_program && !split_name(&lock.spec).1.is_empty() => {
                lock.spec += &format!(",{}", variant.spec);
            }
            _ => {
                let spec = format!("{}{}", if is_program { "" } else { "./" }, variant.spec.trim());
                locks.push(Variant { spec, protocol: Protocol::Lock, ..variant });
            }
        }
    }
    locks
}

fn has_lock(choices: &Choices) -> bool {
    choices.algorithms.iter().flatten().any(Variant::is_lock)
}

fn has_processes(choices: &Choices) -> bool {
    let engines = choices.values.get(&Key::Engine).into_iter().flat_map(|values| &values.texts);
    engines.map(|engine| engine.parse()).any(|engine| engine == Ok(Engine::Processes))
}

/// Writes every default into `definition`. A lock asks for processes, unless an engine is chosen.
/// The default latency is left out where they are used, since it then depends on the engine.
pub fn fill_defaults(definition: &mut Definition) -> Result<(), BadInput> {
    if !definition.base.values.contains_key(&Key::Engine) {
        let processes =
            Values::new(Key::Engine, &[Engine::Processes.to_string()], format!("--{KEY}"))?;
        for choices in definition.all_choices().filter(|choices| has_lock(choices)) {
            choices.values.entry(Key::Engine).or_insert_with(|| processes.clone());
        }
    }
    let has_latency = definition.base.values.contains_key(&Key::Latency);
    definition.fill_defaults();
    if !has_latency && definition.all_choices().any(|choices| has_processes(choices)) {
        definition.base.values.remove(&Key::Latency);
    }
    Ok(())
}

/// Whether the locks of a sweep sit out its settings on `engine`. Where it never uses processes they
/// do not, and are refused.
pub fn sit_out(sweep: &Choices, engine: Engine) -> bool {
    engine != Engine::Processes && has_processes(sweep)
}

//! Replays a scenario, with the header that the flags give it.

use std::path::Path;

use mutexlab_check::Scenario;
use mutexlab_harness::{BadInput, Error, bad_input, refuse};

use super::flags::RunFlags;
use super::run::Run;
use super::source;
use crate::experiment::Key;
use crate::lab::Lab;

pub fn replay(lab: &Lab, path: &Path, flags: &RunFlags) -> Result<Run, Error> {
    let (mut scenario, text) = source::read(path)?;
    if let Some(typed) = &flags.algorithm {
        scenario.algorithm = Some(typed.parse().map_err(|e: BadInput| e.within("--algorithms"))?);
    }
    for (&key, value) in &flags.typed {
        override_header(&mut scenario, key, value)
            .map_err(|e| e.within(format!("--{}", key.name())))?;
    }
    let replayed = || {
        let algorithm = source::algorithm_of(lab, &scenario, flags.algorithm.as_deref())?;
        let mut trace = scenario.replay(&algorithm.subject())?;
        algorithm.verify(&mut trace.finding);
        Ok(Run { trace, scenario: scenario.rewrite(&text), replay: None, algorithm })
    };
    replayed().map_err(|error: Error| error.within(source::name_of(path)))
}

fn override_header(scenario: &mut Scenario, key: Key, value: &str) -> Result<(), BadInput> {
    let not_a_count = |_| bad_input!("`{value}` is not a count; write one whole number");
    match key {
        Key::Nodes => scenario.nodes = Some(value.trim().parse().map_err(not_a_count)?),
        Key::Network => scenario.network = Some(value.parse()?),
        Key::StuckAfter => scenario.stuck_after = Some(value.parse()?),
        Key::Title => scenario.title = Some(value.to_owned()),
        _ => {
            refuse!("is for a simulated run, and a scenario spells out its steps; drop one of them")
        }
    }
    Ok(())
}

//! What `compare` says besides its figures.

use std::collections::BTreeSet;

use mutexlab_harness::Network;
use mutexlab_harness::rows::Engine;
use mutexlab_harness::setting::Demand;
use mutexlab_results::Results;

use crate::commands::output;
use crate::experiment::{Case, Experiment};

const FAILURES_SHOWN: usize = 8;

/// Points out settings that will run, but will not show what the user probably expects.
pub fn warn_before(experiment: &Experiment) {
    let warnings: BTreeSet<String> = experiment.cases.iter().flat_map(warnings).collect();
    for warning in warnings {
        output::note(format_args!("warning: {warning}"));
    }
}

fn warnings(Case { algorithm, setting, .. }: &Case) -> Vec<String> {
    let mut warnings = Vec::new();
    if cfg!(debug_assertions) && setting.engine != Engine::Sim {
        warnings
            .push("this is a debug build, so real times run long; build with --release".to_owned());
    }
    if algorithm.program().is_some() && setting.engine == Engine::Threads {
        warnings.push(
            "on threads, a program's times include what it takes to compute each step; compare \
             algorithms by the simulator's rows"
                .to_owned(),
        );
    }
    if setting.network == Network::Unordered && setting.has_constant_delays() {
        warnings.push(
            "no message overtakes another at a constant latency, so unordered links act as FIFO ones; \
             give a random one, such as --latency exp:1ms"
                .to_owned(),
        );
    } else if algorithm.about().needs_fifo && setting.network == Network::Unordered {
        let name = algorithm.about().name;
        warnings.push(format!("{name} needs FIFO links and may fail on these; use --network fifo"));
    }
    if setting.demand != Demand::Uniform && setting.load.is_saturated() {
        warnings.push(
            "--demand scales think times, so it has no effect at saturation; give --load a time"
                .to_owned(),
        );
    }
    // A default length avoids both of these, unless that would take millions of entries.
    if setting.entries_before_first_message() * 10 > setting.planned_entries() {
        warnings.push(
            "a node that can enter again by itself may use up the warm-up before any message arrives, \
             which flatters token algorithms; make the run longer"
                .to_owned(),
        );
    }
    if setting.planned_entries() <= setting.warm_up().requests + 1 {
        warnings.push(
            "warm-up takes a request for each node, which leaves none to measure; make the run longer"
                .to_owned(),
        );
    }
    warnings
}

/// Points out times that say more of the machine than of the algorithm.
pub fn warn_after(results: &Results) {
    let late = results.summaries().iter().filter(|summary| summary.ran_late()).count();
    if late > 0 {
        output::note(format_args!(
            "warning: in {late} of the settings, nodes ran late, so their times are over 5% too long; \
             use a quieter machine, fewer nodes, or a longer --latency (on processes, --cs)"
        ));
    }
}

/// Says, for each setting that failed, what happened in its worst run and how to see that again.
pub fn explain_failures(experiment: &Experiment, results: &Results) {
    let mut failures: Vec<_> = results.failures().collect();
    // Those that no fault provoked matter most.
    failures.sort_by_key(|failure| {
        (!failure.row.faults.is_empty(), failure.setting, std::cmp::Reverse(failure.verdict))
    });
    failures.dedup_by_key(|failure| failure.setting);
    for failure in failures.iter().take(FAILURES_SHOWN) {
        output::note(format_args!(
            "{}: {} on {}: {}",
            failure.verdict, failure.row.label, failure.row.engine, failure.story
        ));
        output::note(format_args!(
            "  repeat: {}",
            experiment.command_to_repeat(failure.setting, failure.seed)
        ));
    }
    if let Some(more @ 1..) = failures.len().checked_sub(FAILURES_SHOWN) {
        output::note(format_args!(
            "{more} more settings did not end in ok; runs.csv has each run's finding and seed."
        ));
    }
}

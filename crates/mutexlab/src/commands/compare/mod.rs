//! `mutexlab compare`

mod advice;
mod code;
mod machine;
mod runner;

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mutexlab_harness::{Error, Verdict};
use mutexlab_results::{Folder, Results, Shard};

use self::runner::Runner;
use super::logs::Logs;
use super::output::{self, Format};
use crate::Lab;
use crate::experiment::{Experiment, Flags};

const SYNTAX: &str = "\
Commas sweep: -n 4,8,16. So do ranges: -n 2..10, -n 2..64:log=6, --cs 1ms..9ms:step=2ms.
A time is 0, 1ms, exp:20ms, uniform:0.5ms..1.5ms or lognormal:1ms:0.5 (median, sigma).

Examples:
  mutexlab compare
  mutexlab compare -a central,raymond:tree=star -n 2..64:log=6 --load saturated --engine sim
  mutexlab compare -a all --fault crash:holder@50ms --load saturated --engine sim";

#[derive(clap::Args)]
#[command(after_help = SYNTAX)]
pub struct Args {
    /// An experiment file; flags override what it says
    #[arg(value_name = "EXPERIMENT.toml")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
    /// Simulated runs at once; runs on threads always go one at a time [default: every core]
    #[arg(short, long, value_name = "N", help_heading = "Runs")]
    jobs: Option<NonZeroUsize>,
    /// Run only the Ith of N shares of the settings; `report` joins them
    #[arg(long, value_name = "I/N", help_heading = "Runs")]
    shard: Option<Shard>,
    /// Where results go; an unfinished run there is resumed [default: a new folder in results/runs]
    #[arg(short, long, value_name = "DIR", help_heading = "Report")]
    out: Option<PathBuf>,
    /// Replace the results that --out holds
    #[arg(long, requires = "out", help_heading = "Report")]
    overwrite: bool,
    /// Write no files
    #[arg(long, conflicts_with_all = ["out", "logs"], help_heading = "Report")]
    no_save: bool,
    /// Also save each run's requests, entries and exits, in the form that `audit` reads
    #[arg(long, help_heading = "Report")]
    logs: bool,
    /// What stdout gets
    #[arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Report")]
    format: Format,
}

pub fn run(lab: &Lab, args: &Args) -> Result<Verdict, Error> {
    let mut experiment = Experiment::resolve(lab, args.experiment.as_deref(), &args.flags)?;
    experiment.plan.shard = args.shard;
    experiment.plan.tool_version = env!("CARGO_PKG_VERSION").to_owned();
    experiment.plan.code = code::checksum(lab, &experiment);
    experiment.plan.machine = machine::describe();
    if args.logs {
        Logs::validate(&experiment)?;
    }

    let folder = match &args.out {
        None if !args.no_save => Some(output::new_folder("compare")?),
        out => out.clone(),
    };
    let results = match &folder {
        Some(path) => run_into(path, &experiment, args)?,
        None => {
            advice::warn_before(&experiment);
            let mut records = Vec::new();
            Runner::new(&experiment, args.jobs, None).run(
                |_, _| false,
                |record| {
                    records.push(record);
                    Ok(())
                },
            )?;
            Results::from_runs(&experiment.plan, records)
        }
    };

    output::print_summary(&results, args.format)?;
    advice::warn_after(&results);
    advice::explain_failures(&experiment, &results);
    if let Some(path) = folder {
        let next = match args.shard {
            Some(_) => "join them with the other shards by `report DIR... --out DIR`",
            None => "open report.html there",
        };
        output::note(format_args!("Results are in {}; {next}.", path.display()));
    }
    Ok(results.verdict())
}

/// Makes the runs that the folder at `path` lacks, saving each as it finishes.
fn run_into(path: &Path, experiment: &Experiment, args: &Args) -> Result<Results, Error> {
    let mut folder =
        Folder::open(path, &experiment.plan, args.overwrite).map_err(output::with_remedy)?;
    if args.overwrite {
        Logs::of(path).remove()?;
    }
    let logs = args.logs.then(|| Logs::of(path));
    let runner = Runner::new(experiment, args.jobs, logs.as_ref());
    let saved: HashSet<_> = runner.runs().filter(|&(case, run)| folder.has(case, run)).collect();
    if let Some(logs) = &logs {
        logs.require(experiment, &saved)?;
    }
    match (folder.was_finished(), saved.len()) {
        (true, _) => {
            output::note("These results were complete already; --overwrite measures them again.")
        }
        (false, 0) => advice::warn_before(experiment),
        (false, done) => output::note(format_args!(
            "Resuming: {done} of {} runs are saved.",
            runner.runs().count()
        )),
    }
    runner.run(
        |case, run| saved.contains(&(case, run)),
        |record| folder.save(record).map_err(output::with_remedy),
    )?;
    folder.finish(mutexlab_report::render).map_err(output::with_remedy)
}

//! The command line. Data goes to stdout, and progress and messages to stderr.

mod audit;
mod check;
mod compare;
mod jobs;
mod list;
mod logs;
mod memory;
mod output;
mod report;
mod trace;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::{Parser, Subcommand};
use mutexlab_harness::{Error, Verdict};

use crate::Lab;

const EXIT_ERROR: u8 = 2;

/// Measures, simulates and checks distributed mutual exclusion algorithms.
#[derive(Parser)]
#[command(
    name = "mutexlab",
    version,
    max_term_width = 100,
    after_help = "Exit codes: 0 all held; 1 a property was violated; 2 bad input; 3 a limit was reached."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show the algorithms, with their assumptions and options
    List,
    /// Measure algorithms on threads and in the simulator
    Compare(compare::Args),
    /// Draw saved results again, or join the shards of an experiment
    Report(report::Args),
    /// Try every order of steps, random schedules and long runs, and show any violation
    Check(check::Args),
    /// Replay a scenario, or simulate one short run, and draw it
    Trace(trace::Args),
    /// Judge and measure the log of a program in any language
    Audit(audit::Args),
}

pub fn main(lab: &Lab) -> ExitCode {
    report_each_panic_once();
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        // clap's own printing would pass on whatever the faulty argument holds.
        Err(mistake) if mistake.use_stderr() => {
            output::note(mistake.to_string().trim_end());
            return ExitCode::from(EXIT_ERROR);
        }
        Err(help) => help.exit(),
    };
    ExitCode::from(match run(lab, command) {
        Ok(verdict) => verdict.exit_code(),
        Err(error) => {
            output::note(format_args!("error: {error}"));
            EXIT_ERROR
        }
    })
}

fn run(lab: &Lab, command: Command) -> Result<Verdict, Error> {
    lab.validate_names()?;
    match command {
        Command::List => list::run(lab),
        Command::Compare(args) => compare::run(lab, &args),
        Command::Report(args) => report::run(&args),
        Command::Check(args) => check::run(lab, &args),
        Command::Trace(args) => trace::run(lab, &args),
        Command::Audit(args) => audit::run(&args),
    }
}

/// What the user typed to start this program, which may be their own with a lab inside.
pub fn program_name() -> String {
    let path = std::env::args_os().next().unwrap_or_default();
    Path::new(&path)
        .file_stem()
        .map_or("mutexlab".into(), |name| name.to_string_lossy().into_owned())
}

/// A handler's panic is a finding, and a search may meet it thousands of times. Its place in the
/// source is worth printing, but only once.
fn report_each_panic_once() {
    let reported = Mutex::new(BTreeSet::new());
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string);
        if reported.lock().is_ok_and(|mut reported| reported.insert(place)) {
            output::note(panic);
            let backtrace = Backtrace::capture();
            if backtrace.status() == BacktraceStatus::Captured {
                output::note(backtrace);
            }
        }
    }));
}

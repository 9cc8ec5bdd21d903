//! `mutexlab trace`

mod flags;
mod replay;
mod run;
mod simulate;
pub(super) mod source;

use std::path::PathBuf;

use mutexlab_diagram::{Diagram, Source, transcript};
use mutexlab_harness::{Error, Verdict};

use self::flags::RunFlags;
use self::run::Run;
use super::output;
use crate::lab::Lab;

const BRIEFLY: &str = "\
Examples:
  mutexlab trace                       list the scenarios that ship with mutexlab
  mutexlab trace -a token-ring --fault crash:holder@10ms";
const EXAMPLES: &str = "\
Examples:
  mutexlab trace                       list the scenarios that ship with mutexlab
  mutexlab trace raymond-edges-turn
  mutexlab trace my.scenario --out figures
  mutexlab trace -a suzuki-kasami -n 4 --latency uniform:1ms..3ms
  mutexlab trace -a token-ring --fault crash:holder@10ms";
const PAGE: &str = "trace.html";

#[derive(clap::Args)]
#[command(after_help = BRIEFLY, after_long_help = EXAMPLES)]
pub struct Args {
    /// A scenario's file or name, or - for standard input; -a, -n and --network override its header.
    /// Without one, the flags describe a run to simulate
    scenario: Option<PathBuf>,
    #[command(flatten)]
    flags: RunFlags,
    /// The folder for the diagrams [default: a new folder in results/runs]
    ///
    /// It gets trace.svg, trace.html, trace.scenario and shiviz.log
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the diagrams that --out holds
    #[arg(long, requires = "out", help_heading = "Report", hide_short_help = true)]
    overwrite: bool,
    /// Write no files
    #[arg(long, conflicts_with = "out", help_heading = "Report", hide_short_help = true)]
    no_save: bool,
}

pub fn run(lab: &Lab, args: &Args) -> Result<Verdict, Error> {
    let run = match &args.scenario {
        Some(scenario) => replay::replay(lab, scenario, &args.flags)?,
        None if args.flags.compare.is_empty() => {
            return output::print(&format!("{}\n", source::shipped_list("trace")))
                .map(|()| Verdict::Ok);
        }
        None => simulate::simulate(lab, &args.flags)?,
    };
    let saved = if args.no_save { None } else { Some(save(&run, args)?) };
    output::print(&transcript(&run.trace))?;
    if let Some(outcome) = saved {
        output::note(outcome);
    }
    Ok(run.trace.verdict())
}

/// Writes the diagrams and the scenario, and says where.
fn save(run: &Run, args: &Args) -> Result<String, Error> {
    let diagram = match Diagram::of_any_length(&run.trace) {
        Ok(diagram) => diagram,
        // The verdict stands without a picture.
        Err(too_large) => return Ok(format!("warning: nothing was drawn: {too_large}")),
    };
    let folder = args.out.clone().map_or_else(|| output::new_folder("trace"), Ok)?;
    let command = source::play_command(&run.algorithm);
    let source = Source { scenario: &run.scenario, command: &command, replay: run.replay.as_ref() };
    let files = [
        ("trace.svg", diagram.svg()),
        (PAGE, diagram.html(&source)),
        ("shiviz.log", diagram.shiviz()),
        ("trace.scenario", run.scenario.clone()),
    ];
    output::save(&files.map(|(name, text)| (folder.join(name), text)), args.overwrite)?;
    Ok(format!("Diagrams are in {}; open {PAGE} there.", folder.display()))
}

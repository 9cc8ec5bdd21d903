//! `mutexlab play`

use std::path::PathBuf;

use mutexlab_check::Scenario;
use mutexlab_harness::{Error, Network, Time, Verdict, refuse};
use mutexlab_play::{Server, Session, Verifier};

use super::output;
use super::trace::source;
use crate::lab::Lab;

const DEFAULT_NODES: usize = 3;
const EXAMPLES: &str = "\
Examples:
  mutexlab play -a raymond -n 7
  mutexlab play -a lamport -n 2 --network unordered
  mutexlab play raymond-edges-turn
  mutexlab play trace.scenario --step 5
  mutexlab play -a ./my_lock.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scenario's file or name, or - for standard input; -a, -n and --network override its header.
    /// Without one, the run has no steps yet
    scenario: Option<PathBuf>,
    /// One algorithm, as `list` names it, or the path of a program
    #[arg(short, long, value_name = "NAME")]
    algorithm: Option<String>,
    /// The number of nodes [default: 3]
    #[arg(short, long, value_name = "N")]
    nodes: Option<usize>,
    /// fifo or unordered [default: unordered, unless the algorithm needs fifo]
    #[arg(long, value_name = "ORDER")]
    network: Option<Network>,
    /// Where nothing can be proved, how long nobody may enter before the run is stuck [default:
    /// the time of a fixed number of steps]
    #[arg(long, value_name = "TIME", hide_short_help = true)]
    stuck_after: Option<Time>,
    /// Open the scenario at this step [default: its start]
    #[arg(long, value_name = "K", requires = "scenario")]
    step: Option<usize>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "P", hide_short_help = true)]
    port: Option<u16>,
    /// Only print the address, and do not start a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(lab: &Lab, args: &Args) -> Result<Verdict, Error> {
    let session = session(lab, args)?;
    let (step, last) = (args.step.unwrap_or(0), session.last_step());
    if step > last {
        refuse!("--step: the run has {last} steps; give a number up to that");
    }
    let server = Server::start(session, args.port.unwrap_or(0), step)?;
    output::print(&format!("{}\n", server.address()))?;
    output::note("The page is at this address until you press Ctrl-C.");
    if !args.no_open
        && let Err(error) = server.open_browser()
    {
        output::note(format_args!(
            "No browser could be started ({error}); open the address in one."
        ));
    }
    server.wait().map(|()| Verdict::Ok)
}

fn session(lab: &Lab, args: &Args) -> Result<Session, Error> {
    let mut scenario = match &args.scenario {
        Some(path) => source::read(path)?.0,
        None if args.algorithm.is_some() => Scenario::default(),
        None => {
            refuse!("name an algorithm with -a, or a scenario.\n{}", source::shipped_list("play"))
        }
    };
    scenario.algorithm =
        args.algorithm.as_deref().map(str::parse).transpose()?.or(scenario.algorithm);
    scenario.nodes = args.nodes.or(scenario.nodes).or(Some(DEFAULT_NODES));
    scenario.network = args.network.or(scenario.network);
    scenario.stuck_after = args.stuck_after.or(scenario.stuck_after);
    let located = |error: Error| match &args.scenario {
        Some(path) => error.within(source::name_of(path)),
        None => error,
    };
    let algorithm = source::algorithm_of(lab, &scenario, args.algorithm.as_deref());
    let algorithm = algorithm.map_err(|error| located(error.into()))?;
    let (subject, command) = (algorithm.subject(), source::play_command(&algorithm));
    let verify: Verifier = Box::new(move |finding| algorithm.verify(finding));
    Session::new(subject, verify, &scenario, command).map_err(located)
}

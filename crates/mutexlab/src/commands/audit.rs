//! `mutexlab audit`

use std::path::PathBuf;

use mutexlab_audit::{Log, audit};
use mutexlab_harness::{Error, Verdict};

use super::output::{self, Format};

const SYNTAX: &str = "\
A log is CSV with a row for each request, entry and exit, in any order:

  node,event,time_ms
  a,request,0
  a,enter,2
  a,exit,10

The time may also be time_s, time_us or time_ns, and all nodes must count it from the same moment.
If there is a column `resource`, each resource is checked separately.";

#[derive(clap::Args)]
#[command(after_help = SYNTAX)]
pub struct Args {
    /// The log of one run, in one file or in one file for each node. - means standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// The format of what is printed
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Verdict, Error> {
    let audit = audit(&Log::read(&args.logs)?)?;
    output::print(&match args.format {
        Format::Table => audit.to_table(),
        Format::Csv => audit.to_csv(),
        Format::Json => audit.to_json(),
    })?;
    Ok(audit.verdict())
}

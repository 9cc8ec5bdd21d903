//! How long `audit` takes for a log of three million rows beside `sort`, and how much memory.
//!
//! It should take at most 1.5 times the processor time of `sort`, in twice the size of the file. The
//! benchmark fails otherwise. Each is run as a process of its own, and measured through Linux's /proc.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use mutexlab_audit::{Log, Reading, Tolerance, audit};
use mutexlab_harness::Verdict;
use mutexlab_harness::rows::Metric;

const SECTIONS: u64 = 1_000_000;
const NODES: u64 = 16;
const ROUNDS: usize = 5;
const MOST_TIME: f64 = 1.5;
const MOST_MEMORY: f64 = 2.0;
/// The first argument of the process that makes one audit.
const ONE_AUDIT: &str = "--one-audit";
/// /proc counts processor time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

fn main() -> ExitCode {
    if let [_, flag, log] = &Vec::from_iter(std::env::args())[..]
        && flag == ONE_AUDIT
    {
        return audit_once(log.into());
    }
    if !mutexlab_benches::is_selected("audit") || !cfg!(target_os = "linux") {
        return ExitCode::SUCCESS;
    }
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let log = folder.path().join("log.csv");
    write_log(&log).expect("the log can be written");
    let size = mebibytes(fs::metadata(&log).expect("the log is there").len());

    let mut auditing = Command::new(std::env::current_exe().expect("the benchmark has a path"));
    auditing.arg(ONE_AUDIT).arg(&log).stderr(Stdio::inherit());
    // `sort` is fastest when it compares plain bytes.
    let mut sorting = Command::new("sort");
    sorting.arg(&log).env("LC_ALL", "C").stdout(Stdio::null());
    let (mut audit_time, mut sort_time, mut peak) = (f64::MAX, f64::MAX, 0.0_f64);
    for _ in 0..ROUNDS {
        let (seconds, printed) = run(&mut auditing);
        audit_time = audit_time.min(seconds);
        peak = peak.max(mebibytes(printed.trim().parse().expect("an audit prints its peak")));
        sort_time = sort_time.min(run(&mut sorting).0);
    }

    let (time, memory) = (audit_time / sort_time, peak / size);
    println!("audit of {} rows, {size:.1} MiB; the best of {ROUNDS} rounds", 3 * SECTIONS);
    println!(
        "  processor time {audit_time:6.2} s    {time:.2} times sort's {sort_time:.2} s (at most {MOST_TIME})"
    );
    println!("  peak memory    {peak:6.1} MiB  {memory:.2} times the file (at most {MOST_MEMORY})");
    if time <= MOST_TIME && memory <= MOST_MEMORY { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Does what the command does, and prints the peak of its memory in bytes.
fn audit_once(path: PathBuf) -> ExitCode {
    let log = Log::read(&[path], &Reading::default()).expect("the log is valid");
    let audit = audit(&log, Tolerance::default()).expect("there is no skew");
    assert_eq!(audit.verdict(), Verdict::Ok);
    assert_eq!(audit.resources[0].metrics[Metric::Entries], Some(SECTIONS as f64));
    let status = fs::read_to_string("/proc/self/status").expect("this is Linux");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes: u64 = peak.and_then(|it| it.trim().parse().ok()).expect("the peak is there");
    println!("{}", kibibytes * 1024);
    ExitCode::SUCCESS
}

/// Nodes take turns, and each asks again soon after its exit. The rows are in the order of time.
fn write_log(path: &Path) -> std::io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "node,event,time_ms")?;
    let mut row = |node, event, micros: u64| {
        writeln!(file, "{node},{event},{}.{:03}", micros / 1_000, micros % 1_000)
    };
    (0..NODES).try_for_each(|node| row(node, "request", node))?;
    let mut now = NODES;
    for section in 0..SECTIONS {
        let (node, scatter) = (section % NODES, section.wrapping_mul(2_654_435_761) % 4_001);
        now += 500 + scatter / 4;
        row(node, "enter", now)?;
        now += 1_000 + scatter;
        row(node, "exit", now)?;
        if section + NODES < SECTIONS {
            row(node, "request", now + scatter / 10)?;
        }
    }
    file.flush()
}

/// The processor time that `command` takes, and what it prints.
fn run(command: &mut Command) -> (f64, String) {
    let before = ticks_of_children();
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?} failed");
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    ((ticks_of_children() - before) / TICKS_PER_SECOND, printed)
}

/// The fields `cutime` and `cstime`, which are the 14th and 15th after the program's name.
fn ticks_of_children() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").expect("this is Linux");
    let (_, fields) = stat.rsplit_once(')').expect("the name is in brackets");
    fields.split_whitespace().skip(13).take(2).flat_map(str::parse::<f64>).sum()
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

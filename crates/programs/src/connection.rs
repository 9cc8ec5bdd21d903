//! A running program, and the exchange of lines with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use mutexlab_harness::Error;

use crate::children::Child;
use crate::launch;
use crate::processor::Companion;

const MAX_ANSWER_MIB: usize = 16;
/// How much is kept of the end of what it writes to its standard error.
const ERROR_BYTES: usize = 4_000;
/// How many lines it may print before its first answer.
const MAX_OPENING_LINES: usize = 10_000;
/// Time is counted in ticks, so that a machine which sleeps uses none of it up.
const TICK: Duration = Duration::from_millis(50);

/// Why there is no answer. The program is of no further use.
pub struct Breakdown {
    /// What it did, unless it was silent, and then the end of its standard error.
    pub story: String,
    pub was_silent: bool,
    /// Whether it ended with a status other than success.
    pub has_failed: bool,
}

pub struct Connection {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    companion: Companion,
    watched: Arc<Mutex<Watched>>,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: JoinHandle<()>,
}

/// What is shared with the thread that ends a silent program, and so ends the wait for it.
struct Watched {
    child: Child,
    /// How much longer the answer may take, if one is awaited.
    time_left: Option<Duration>,
}

impl Connection {
    pub fn open(mut command: Command) -> Result<Self, Error> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = launch::spawn(&mut command)?;
        let (Some(input), Some(output), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let (output, companion) = (BufReader::new(output), Companion::new(child.id()));
        let watched = Arc::new(Mutex::new(Watched { child, time_left: None }));
        let errors = Arc::default();
        let (weak, kept) = (Arc::downgrade(&watched), Arc::clone(&errors));
        thread::spawn(move || watch(&weak));
        let error_reader = thread::spawn(move || keep_the_end(stderr, &kept));
        Ok(Self { input, output, companion, watched, errors, error_reader })
    }

    /// The answer to the first question. Lines before it that are no JSON objects are passed over,
    /// since a program or its runtime may print as it starts.
    pub fn greet(&mut self, question: &str, patience: Duration) -> Result<String, Breakdown> {
        let mut last = String::new();
        let answer = self.within(patience, |connection| {
            connection.write(question);
            for _ in 0..MAX_OPENING_LINES {
                let Some(line) = connection.read()? else { return Ok(None) };
                if serde_json::from_str::<serde_json::Map<_, _>>(&line).is_ok() {
                    return Ok(Some(line));
                } else if !line.trim().is_empty() {
                    last = line;
                }
            }
            Err(format!("printed {MAX_OPENING_LINES} lines and no answer"))
        });
        answer.map_err(|mut breakdown| {
            if !last.is_empty() {
                breakdown.story +=
                    &format!("\nIt printed what is no JSON object: {}", brief(&last));
            }
            breakdown
        })
    }

    /// Writes `questions`, which are `count` lines, and reads as many. Several must fit a pipe.
    pub fn ask(
        &mut self,
        questions: &str,
        count: usize,
        patience: Duration,
    ) -> Result<Vec<String>, Breakdown> {
        // Not in `greet`, so that a runtime sees all processors as it starts.
        let _stay = self.companion.bring_here();
        self.within(patience, |connection| {
            connection.write(questions);
            (0..count).map(|_| connection.read()).collect()
        })
    }

    fn write(&mut self, line: &str) {
        // A program that has gone is found out by the read that follows.
        let _ = self.input.write_all([line, "\n"].concat().as_bytes());
    }

    /// The next line, or `None` at the end of the output.
    fn read(&mut self) -> Result<Option<String>, String> {
        let (mut line, most) = (Vec::new(), MAX_ANSWER_MIB << 20);
        let read = self.output.by_ref().take(most as u64).read_until(b'\n', &mut line);
        read.map_err(|error| format!("could not be read: {error}"))?;
        if line.len() == most {
            return Err(format!("wrote {MAX_ANSWER_MIB} MiB without ending its line"));
        } else if line.pop() != Some(b'\n') {
            return Ok(None);
        }
        String::from_utf8(line).map(Some).map_err(|_| "wrote a line that is not UTF-8".to_owned())
    }

    fn within<T>(
        &mut self,
        patience: Duration,
        exchange: impl FnOnce(&mut Self) -> Result<Option<T>, String>,
    ) -> Result<T, Breakdown> {
        lock(&self.watched).time_left = Some(patience);
        let answer = exchange(self);
        let was_silent = lock(&self.watched).time_left.take().is_none();
        let mut status = None;
        let story = match answer {
            _ if was_silent => String::new(),
            Ok(Some(answer)) => return Ok(answer),
            Ok(None) => {
                status = soon(|| lock(&self.watched).child.try_wait().ok().flatten());
                match status {
                    Some(status) => format!("ended without an answer ({status})"),
                    None => "closed its output without an answer".to_owned(),
                }
            }
            Err(story) => story,
        };
        let has_failed = status.is_some_and(|status| !status.success());
        Err(Breakdown { story: story + &self.last_errors(), was_silent, has_failed })
    }

    fn last_errors(&self) -> String {
        let _ = lock(&self.watched).child.kill();
        soon(|| self.error_reader.is_finished().then_some(()));
        match String::from_utf8_lossy(&lock(&self.errors)).trim_end() {
            "" => String::new(),
            errors => format!("\n{errors}"),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = lock(&self.watched).child.kill();
    }
}

fn watch(watched: &Weak<Mutex<Watched>>) {
    loop {
        thread::sleep(TICK);
        let Some(watched) = watched.upgrade() else { return };
        let mut watched = lock(&watched);
        if let Some(time_left) = watched.time_left {
            watched.time_left = time_left.checked_sub(TICK);
            if watched.time_left.is_none() {
                let _ = watched.child.kill();
            }
        }
    }
}

fn keep_the_end(mut stderr: ChildStderr, kept: &Mutex<Vec<u8>>) {
    let mut chunk = [0; ERROR_BYTES];
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        let mut kept = lock(kept);
        kept.extend(&chunk[..length]);
        let excess = kept.len().saturating_sub(ERROR_BYTES);
        kept.drain(..excess);
    }
}

/// What `look` finds within about a second.
fn soon<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    (0..500).find_map(|_| {
        look().or_else(|| {
            thread::sleep(Duration::from_millis(2));
            None
        })
    })
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds a lock")
}

/// As much of `line` as a message should hold.
pub fn brief(line: &str) -> String {
    match line.char_indices().nth(400) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

//! Asks a program questions, some of them twice, and starts it again after a breakdown.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use mutexlab_harness::{Error, refuse};
use rustc_hash::FxHashMap;

use crate::connection::{Breakdown, Connection, brief};
use crate::protocol::{Answer, Question, SHARED_REQUEST};
use crate::sources::Sources;
use crate::{deadline, launch, numbers, python, wrapping};

/// A search meets an endless loop in many states, and must not wait that long in each.
const PATIENCE_DIVISOR_AFTER_A_SILENCE: u32 = 40;
const MAX_SILENCES: u32 = 20;

/// So many first questions are all asked twice, and after them one in so many.
const ALL_ASKED_TWICE: u64 = 2_000;
const ONE_ASKED_TWICE_IN: u64 = 32;
/// So many short questions are kept, to be asked again after each run or check.
const SAMPLES: usize = 256;
const MAX_SAMPLE_BYTES: usize = 10_000;
/// Of the latest questions. It is prime, so that it meets every step of a cycle.
const ONE_KEPT_IN: u64 = 13;

/// The smallest pipe of any system. With more, each side could wait for the other to read.
const PIPE_BYTES: usize = 4_096;
/// Steps that take longer gain nothing from being asked together.
const PATIENCE_AHEAD: Duration = Duration::from_secs(1);
/// Beyond this, most are for steps that were never taken.
const MAX_ANSWERS_AHEAD: usize = 4_096;

const ABOUT: &str = r#"{"op":"about"}"#;

pub struct Session {
    path: PathBuf,
    sources: Arc<Sources>,
    patience: Duration,
    /// `None` after a breakdown, until the next question starts the program again.
    connection: Option<Connection>,
    asked: u64,
    silences: u32,
    /// The longest wait for an answer, and the `op` of its question.
    slowest: (Duration, &'static str),
    /// Early questions, with their answers as read and as written.
    samples: Vec<(Question, Arc<Answer>, String)>,
    /// How many samples there were, and how many questions, when the samples were last asked.
    verified: (usize, u64),
    /// Some of the latest questions, with their answers as written.
    latest: VecDeque<(Question, String)>,
    asks_ahead: bool,
    /// The answers to questions that were asked ahead, as written.
    ahead: FxHashMap<String, String>,
}

/// Each error is a sentence that says what the program did.
impl Session {
    pub fn new(
        path: PathBuf,
        sources: Arc<Sources>,
        patience: Duration,
        connection: Connection,
    ) -> Self {
        let (connection, samples) = (Some(connection), Vec::new());
        Self {
            path,
            sources,
            patience,
            connection,
            asked: 0,
            silences: 0,
            slowest: (Duration::ZERO, "about"),
            samples,
            verified: (0, 0),
            latest: VecDeque::new(),
            asks_ahead: true,
            ahead: FxHashMap::default(),
        }
    }

    /// Asks the samples again, if enough is new. A check makes hundreds of short runs.
    pub fn verify(&mut self) -> Result<(), String> {
        let (samples, asked) = self.verified;
        let is_due = self.samples.len() > samples
            || self.asked >= asked + ONE_ASKED_TWICE_IN * SAMPLES as u64;
        if !is_due || self.silences > 0 {
            return Ok(());
        }
        self.verified = (self.samples.len(), self.asked);
        let samples = self.samples.clone();
        let mut repeats = samples.iter().cycle().take(SAMPLES);
        repeats.try_for_each(|(question, answer, line)| self.ask_again(question, answer, line))
    }

    pub fn may_wrap_a_counter(&mut self) -> bool {
        let steps = Vec::from(std::mem::take(&mut self.latest));
        wrapping::is_suspected(&steps, &mut |question| self.exchange(question).ok())
    }

    pub fn slowest_step(&self) -> String {
        let (time, op) = self.slowest;
        format!("its longest step, in {}, ran for {time:.0?}", self.handler(op))
    }

    /// The answer to a new question, and the memory that it holds.
    pub fn ask(&mut self, question: &Question) -> Result<(Arc<Answer>, usize), String> {
        let (answer, line) = self.answer(question)?;
        let (bytes, answer) = (answer.bytes(&line), Arc::new(answer));
        self.asked += 1;
        if self.asked <= ALL_ASKED_TWICE || self.asked.is_multiple_of(ONE_ASKED_TWICE_IN) {
            self.ask_again(question, &answer, &line)?;
        }
        let is_short_step = answer.states.is_none() && bytes <= MAX_SAMPLE_BYTES;
        if is_short_step && self.asked.is_multiple_of(ONE_KEPT_IN) {
            self.latest.truncate(SAMPLES - 1);
            self.latest.push_front((question.clone(), line.clone()));
        }
        if is_short_step && self.samples.len() < SAMPLES {
            self.samples.push((question.clone(), answer.clone(), line));
        }
        Ok((answer, bytes))
    }

    fn ask_again(
        &mut self,
        question: &Question,
        first: &Answer,
        first_line: &str,
    ) -> Result<(), String> {
        let second = match self.answer(question) {
            Ok((second, _)) if second == *first => return Ok(()),
            Ok((_, line)) => brief(&line),
            Err(story) => story,
        };
        Err(format!(
            "{} is not a function of its state: asked twice, it gave two answers. Keep all that \
             changes in the state, and use no global, clock or random number\n\
             question: {}\nfirst:    {}\nsecond:   {second}",
            self.handler(question.op),
            brief(&question.line),
            brief(first_line),
        ))
    }

    fn answer(&mut self, question: &Question) -> Result<(Answer, String), String> {
        let line = self.exchange(question)?;
        // serde would read a list as a struct, too.
        let answer = if !is_object(&line) {
            Err("it is no JSON object; print all else to standard error".to_owned())
        } else if let Some(number) = numbers::first_rounded(&line) {
            Err(format!("{} would be rounded; write it as a string", brief(number)))
        } else {
            serde_json::from_str::<Answer>(&line).map_err(|error| error.to_string())
        };
        match answer {
            Ok(Answer { exception: Some(trace), .. }) => {
                let handler = self.handler(python::raiser(&trace).unwrap_or(question.op));
                Err(format!("{handler} raised an exception\n{}", trace.trim_end()))
            }
            Ok(answer) => Ok((answer, line)),
            Err(why) => {
                // More lines may follow, which would be taken for the next answers.
                self.connection = None;
                let op = question.op;
                Err(format!("the answer of `{op}` is malformed: {why}\n{}", brief(&line)))
            }
        }
    }

    /// Asks `questions` together, and keeps each answer until it is needed. If that goes wrong in any
    /// way, all questions are asked alone from then on, so that the right one gets the blame.
    pub fn ask_ahead(&mut self, mut questions: Vec<String>) {
        questions.retain(|question| !self.ahead.contains_key(question));
        if self.ahead.len() > MAX_ANSWERS_AHEAD {
            self.ahead.clear();
        }
        let longest = questions.iter().map(String::len).max().unwrap_or(0);
        let at_once = PIPE_BYTES / (longest + 1);
        for questions in questions.chunks(at_once.max(1)).filter(|questions| questions.len() > 1) {
            let Some(connection) = self.connection.as_mut().filter(|_| self.asks_ahead) else {
                return;
            };
            match connection.ask(&questions.join("\n"), questions.len(), PATIENCE_AHEAD) {
                Ok(lines) if lines.iter().all(|line| is_object(line)) => {
                    self.ahead.extend(questions.iter().cloned().zip(lines));
                }
                _ => (self.connection, self.asks_ahead) = (None, false),
            }
        }
    }

    pub fn has_ahead(&self, question: &str) -> bool {
        self.ahead.contains_key(question)
    }

    pub fn exchange(&mut self, question: &Question) -> Result<String, String> {
        if let Some(line) = self.ahead.remove(&question.line) {
            return Ok(line);
        }
        let patience = match self.silences {
            _ if deadline::has_passed() => return Err("the time is up".into()),
            0 => self.patience,
            MAX_SILENCES.. => return Err(format!("the program has hung in {MAX_SILENCES} steps")),
            _ => self.patience / PATIENCE_DIVISOR_AFTER_A_SILENCE,
        };
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None if !self.sources.are_unchanged() => {
                return Err("the program was edited as it ran".into());
            }
            None => connect(&self.path, self.patience).map_err(|error| error.to_string())?.0,
        };
        let began = Instant::now();
        let answer = connection.ask(&question.line, 1, patience.min(deadline::time_left()));
        self.slowest = self.slowest.max((began.elapsed(), question.op));
        let mut lines = answer.map_err(|breakdown| {
            self.silences += u32::from(breakdown.was_silent && !deadline::has_passed());
            format!(
                "in {}, {}",
                self.handler(question.op),
                story(&breakdown, self.patience, patience)
            )
        })?;
        self.connection = Some(connection);
        Ok(lines.remove(0))
    }

    /// What answers `op`, by the name that the program's author knows.
    fn handler(&self, op: &str) -> String {
        match op {
            _ if launch::extension(&self.path) != "py" => format!("`{op}`"),
            "cluster" => "`__init__` or `servers`".to_owned(),
            SHARED_REQUEST => "`on_request_shared`".to_owned(),
            "start" | "request" | "message" | "release" | "withdraw" | "timer" | "peer_down"
            | "peer_up" | "restart" => format!("`on_{op}`"),
            _ => format!("`{op}`"),
        }
    }
}

/// The running program, and its answer to `about`.
pub fn connect(path: &Path, patience: Duration) -> Result<(Connection, String), Error> {
    let mut connection = Connection::open(launch::command(path)?)?;
    match connection.greet(ABOUT, patience) {
        Ok(about) => Ok((connection, about)),
        Err(breakdown) => {
            let ran_to_its_end = !breakdown.has_failed && !breakdown.was_silent;
            let may_not_serve = launch::extension(path) == "py" && ran_to_its_end;
            let hint =
                if may_not_serve { "\nIts last line should be serve(YourClass)." } else { "" };
            refuse!("asked {ABOUT}, {}{hint}", story(&breakdown, patience, patience))
        }
    }
}

fn is_object(line: &str) -> bool {
    line.trim_start().starts_with('{')
}

fn story(
    Breakdown { story, was_silent, .. }: &Breakdown,
    usual: Duration,
    patience: Duration,
) -> String {
    if *was_silent {
        let cause = "it may be in an endless loop, or not flush its output";
        let earlier = match patience < usual {
            true => format!(", as it had not within {usual:?} in an earlier step"),
            false => String::new(),
        };
        format!("the program gave no answer within {patience:?}{earlier}; {cause}{story}")
    } else {
        format!("the program {story}")
    }
}

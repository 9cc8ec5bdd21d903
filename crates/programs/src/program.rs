//! A program that answers questions, and the answers that it has given.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use mutexlab_harness::{BadInput, Error, Finding, Verdict};
use serde_json::{Map, Value, json};

use crate::about::Description;
use crate::cache::Cache;
use crate::connection::lock;
use crate::protocol::{Answer, Question};
use crate::session::{Session, connect};
use crate::sources::Sources;
use crate::{deadline, launch};

const PATIENCE: Duration = Duration::from_secs(10);
const CACHE_BYTES: usize = 128 << 20;

/// An answer, or what went wrong as a sentence.
pub(crate) type Outcome = Result<Arc<Answer>, Arc<str>>;

/// An algorithm's program, which runs until this is dropped.
pub struct Program {
    path: PathBuf,
    description: Description,
    sources: Arc<Sources>,
    cache: Mutex<Cache<Outcome>>,
    session: Mutex<Session>,
    /// The first failure that no step could be blamed for.
    failure: OnceLock<Arc<str>>,
}

impl Program {
    /// Starts the program at `path`, and asks it about itself.
    pub fn start(path: &Path) -> Result<Self, Error> {
        Self::start_with(path, PATIENCE)
    }

    pub(crate) fn start_with(path: &Path, patience: Duration) -> Result<Self, Error> {
        launch::command(path)?;
        let within = |error: Error| error.within(path.display());
        let absolute =
            std::path::absolute(path).map_err(|error| within(Error::io("find it", error, "")))?;
        let (connection, about) = connect(&absolute, patience).map_err(within)?;
        let description = Description::read(&about).map_err(|error| within(error.into()))?;
        let sources = Arc::new(Sources::new(&absolute, description.files.as_deref()));
        let session = Session::new(absolute.clone(), sources.clone(), patience, connection);
        Ok(Self {
            path: absolute,
            description,
            sources,
            cache: Mutex::new(Cache::new(CACHE_BYTES)),
            session: Mutex::new(session),
            failure: OnceLock::new(),
        })
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A checksum that changes whenever its code may have.
    pub fn checksum(&self) -> String {
        self.sources.label()
    }

    /// Whether its files are as they were when it started.
    pub fn is_current(&self) -> bool {
        self.sources.are_unchanged()
    }

    /// A misuse that no step can be blamed for: it has failed outside a step, or it now gives another
    /// answer to an early question. That finds a clock, or a global that changes slowly.
    pub fn lapse(&self) -> Option<Finding> {
        if self.failure.get().is_none()
            && let Err(story) = lock(&self.session).verify()
        {
            self.fail(story.into());
        }
        let story = with_margin(self.failure.get()?);
        Some(Finding::new(Verdict::Misuse, Vec::new(), story))
    }

    /// Whether its latest steps hint at a counter of 16 bits or fewer, which a longer run would wrap.
    pub fn may_wrap_a_counter(&self) -> bool {
        lock(&self.session).may_wrap_a_counter()
    }

    /// The handler that it has spent longest in, and for how long, as a clause.
    pub fn slowest_step(&self) -> String {
        lock(&self.session).slowest_step()
    }

    pub(crate) fn description(&self) -> &Description {
        &self.description
    }

    /// What it says about itself with these options.
    pub(crate) fn describe(&self, options: &Map<String, Value>) -> Result<Description, BadInput> {
        let question = Question::new("about", json!({"options": options}));
        Description::read(&lock(&self.session).exchange(&question).map_err(BadInput)?)
    }

    /// The answer to a question outside a step. A failure is kept for [`lapse`](Self::lapse).
    pub(crate) fn inquire(&self, question: &Question) -> Outcome {
        match self.failure.get() {
            Some(story) => Err(story.clone()),
            None => self.ask(question).inspect_err(|story| self.fail(story.clone())),
        }
    }

    fn fail(&self, story: Arc<str>) {
        if !deadline::has_passed() {
            self.failure.get_or_init(|| story);
        }
    }

    /// It gains nothing while its answers are remembered.
    pub(crate) fn gains_by_foresight(&self) -> bool {
        self.description.reads_ahead == Some(true) && lock(&self.cache).has_missed
    }

    /// Prepares for these questions to be asked, in this order. If the first needs no asking, the others
    /// have been seen to as well.
    pub(crate) fn foresee(&self, questions: impl Iterator<Item = Question>) {
        let is_new = |line: &String| !lock(&self.cache).has(line);
        let mut lines = questions.map(|question| question.line).peekable();
        if lines.peek().is_some_and(|line| is_new(line) && !lock(&self.session).has_ahead(line)) {
            let lines = lines.filter(is_new).collect();
            lock(&self.session).ask_ahead(lines);
        }
    }

    /// Failures are remembered too, so that a counterexample ends in the same way when it is replayed.
    pub(crate) fn ask(&self, question: &Question) -> Outcome {
        if let Some(outcome) = lock(&self.cache).get(&question.line) {
            return outcome;
        }
        let mut session = lock(&self.session);
        // Another thread may have asked in the meantime.
        if let Some(outcome) = lock(&self.cache).get(&question.line) {
            return outcome;
        }
        let (outcome, bytes) = match session.ask(question) {
            Ok((answer, bytes)) => (Ok(answer), bytes),
            Err(story) if deadline::has_passed() => return Err(story.into()),
            Err(story) => (Err(story.as_str().into()), story.len()),
        };
        lock(&self.cache).insert(&question.line, outcome.clone(), bytes);
        outcome
    }
}

pub(crate) fn with_margin(story: &str) -> String {
    story.replace('\n', Finding::MARGIN)
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Program({})", self.path.display())
    }
}

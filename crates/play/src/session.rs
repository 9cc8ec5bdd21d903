//! What the page can ask. The algorithm and the header are fixed, so a request can choose only steps.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use mutexlab_check::{AnyAlgorithm, Outlook, Scenario, Unfolded};
use mutexlab_diagram::{Diagram, Extension, MOST_STEPS, Source};
use mutexlab_harness::trace::Trace;
use mutexlab_harness::{Error, Finding, bad_input, refuse};
use serde::Deserialize;
use serde_json::json;

use crate::offers::Offer;
use crate::questions::{Question, questions};

/// How long the checker looks for a way to go wrong.
const SEARCH_TIME: Duration = Duration::from_secs(4);

/// Replaces a finding, or its absence, by a misuse if the algorithm is a program that has failed
/// outside a step or does not repeat its answers.
pub type Verifier = Box<dyn Fn(&mut Option<Finding>) + Send + Sync>;

/// One algorithm in one cluster, and the steps with which its page opens.
pub struct Session {
    algorithm: AnyAlgorithm,
    verify: Verifier,
    opening: Unfolded,
    command: String,
    questions: Vec<Question>,
    page: String,
    last_step: usize,
    /// Searches take turns, so that their memory does not add up.
    searching: Mutex<()>,
}

/// What the page asks for.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Want {
    /// The run as the page draws it, with no search for a way to serve its waiters.
    Run,
    /// The same with its full verdict.
    JudgedRun,
    Offers,
    /// The answer to the question at this position.
    Outlook(usize),
    Scenario,
    Page,
    Figure,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    want: Want,
    steps: Vec<String>,
}

impl Session {
    /// Replays `scenario` on `algorithm`. Saved pages name `command` as the one that opens their
    /// `trace.scenario`.
    pub fn new(
        algorithm: AnyAlgorithm,
        verify: Verifier,
        scenario: &Scenario,
        command: String,
    ) -> Result<Self, Error> {
        let opening = scenario.unfold(&algorithm)?;
        let mut trace = scenario.replay(&algorithm)?;
        verify(&mut trace.finding);
        let diagram = Diagram::new(&trace)?;
        let questions = questions(trace.processes() > trace.nodes);
        let page = diagram.extended_html(&Extension {
            controls: include_str!("controls.html"),
            script: concat!(include_str!("menus.js"), include_str!("play.js")),
            setting: json!({
                "steps": opening.steps,
                "scenario": opening.text_with(&opening.steps),
                "questions": questions.iter().map(|it| it.allowing).collect::<Vec<_>>(),
            }),
        });
        let (last_step, searching) = (diagram.last_step(), Mutex::new(()));
        Ok(Self { algorithm, verify, opening, command, questions, page, last_step, searching })
    }

    /// The number of the last step of the run with which the page opens.
    pub fn last_step(&self) -> usize {
        self.last_step
    }

    pub(crate) fn page(&self) -> &str {
        &self.page
    }

    /// The answer to a `request` in JSON.
    pub(crate) fn answer(&self, request: &[u8]) -> Result<String, Error> {
        let Request { want, steps } = serde_json::from_slice(request)
            .map_err(|error| bad_input!("this is not a request of the page: {error}"))?;
        if steps.len() > MOST_STEPS {
            refuse!("the run has {} steps, and a diagram shows at most {MOST_STEPS}", steps.len());
        }
        let (scenario, algorithm) = (self.opening.scenario_with(&steps)?, &self.algorithm);
        Ok(match want {
            Want::Run => {
                Diagram::new(&self.verified(scenario.replay_for_safety(algorithm)?))?.json()
            }
            Want::JudgedRun => Diagram::new(&self.judged(&scenario)?)?.json(),
            Want::Offers => {
                let offers = scenario.next_steps(algorithm)?.into_iter().map(Offer::from);
                let usual = scenario.usual_step(algorithm)?.map(|step| step.line);
                json!({ "all": offers.collect::<Vec<_>>(), "usual": usual }).to_string()
            }
            Want::Outlook(index) => {
                let Some(question) = self.questions.get(index) else {
                    refuse!("there is no question {index}");
                };
                let outlook =
                    self.in_turn(|| scenario.outlook(algorithm, question.faults, SEARCH_TIME))?;
                json!(question.answer(self.verified_outlook(outlook))).to_string()
            }
            Want::Scenario => self.opening.text_with(&steps),
            Want::Page => {
                let text = self.opening.text_with(&steps);
                let source = Source { scenario: &text, command: &self.command, replay: None };
                Diagram::new(&self.judged(&scenario)?)?.html(&source)
            }
            Want::Figure => Diagram::new(&self.judged(&scenario)?)?.svg(),
        })
    }

    fn judged(&self, scenario: &Scenario) -> Result<Trace, Error> {
        Ok(self.verified(self.in_turn(|| scenario.replay(&self.algorithm))?))
    }

    fn verified(&self, mut trace: Trace) -> Trace {
        (self.verify)(&mut trace.finding);
        trace
    }

    fn verified_outlook(&self, outlook: Outlook) -> Outlook {
        let mut lapse = None;
        (self.verify)(&mut lapse);
        lapse.map_or(outlook, |finding| Outlook::GoesWrong { finding, lines: Vec::new() })
    }

    fn in_turn<T>(&self, search: impl FnOnce() -> T) -> T {
        let _turn = self.searching.lock().unwrap_or_else(PoisonError::into_inner);
        search()
    }
}

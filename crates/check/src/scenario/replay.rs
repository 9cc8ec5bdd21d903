//! Runs a scenario on an algorithm.

use mutexlab_harness::trace::{Step, Trace};
use mutexlab_harness::{BadInput, Error, bad_input, refuse};

use super::interpreter::Interpreter;
use super::script::{NumberedStatement, Scenario};
use super::statement::{Command, Expectation, Statement};
use crate::erased::{AnyAlgorithm, AnyProcess};
use crate::model::Setup;

impl Scenario {
    /// Takes the steps on `algorithm`, and judges the run. A violation is the trace's finding.
    ///
    /// # Errors
    ///
    /// [`Error::Expectation`] if an expectation does not hold, and [`Error::Input`] if the scenario
    /// cannot be replayed, as when a step is not possible. Both name the line.
    pub fn replay(&self, algorithm: &AnyAlgorithm) -> Result<Trace, Error> {
        let setup = self.setup(algorithm)?;
        let mut interpreter = Interpreter::new(&setup, &self.absent);
        for NumberedStatement { line, statement } in &self.statements {
            play(&mut interpreter, statement).map_err(|error| on_line(*line, error))?;
        }
        let finding = interpreter.finding();
        let recorder = interpreter.world.observer;
        let name = algorithm.spec().to_string();
        Ok(Trace {
            title: self.title.clone().unwrap_or_else(|| format!("A run of {name}")),
            algorithm: name,
            nodes: setup.nodes,
            initial_states: setup.initial.iter().map(AnyProcess::describe).collect(),
            steps: recorder.steps,
            messages: recorder.messages,
            schedule: Vec::new(),
            finding,
        })
    }

    fn setup(&self, algorithm: &AnyAlgorithm) -> Result<Setup, BadInput> {
        let Some(nodes) = self.nodes else {
            refuse!(
                "the scenario does not say how many nodes it has; add a line such as `nodes 3`"
            );
        };
        let network = self.network.unwrap_or_else(|| algorithm.weakest_network());
        let setup = Setup::new(algorithm, nodes, network)?;
        if let Some(node) = self.absent.iter().find(|node| node.index() >= setup.processes()) {
            refuse!("`absent {node}`: the ids go from 0 to {}", setup.processes() - 1);
        }
        Ok(setup)
    }
}

fn on_line(line: usize, error: Error) -> Error {
    match error {
        Error::Input(mistake) => mistake.within(format_args!("line {line}")).into(),
        Error::Expectation(unmet) => Error::Expectation(format!("line {line}: {unmet}")),
        other => other,
    }
}

fn play(interpreter: &mut Interpreter, statement: &Statement) -> Result<(), Error> {
    interpreter.check_length()?;
    match statement {
        Statement::Expect(verdict @ Expectation::Verdict(_)) => interpreter.verify(verdict),
        // After a misuse the process is of no use, and the finding says so.
        _ if interpreter.misuse.is_some() => Ok(()),
        Statement::Expect(expectation) => interpreter.verify(expectation),
        Statement::Do(step) => {
            interpreter.perform(step).map_err(|why| impossible(interpreter, step, &why).into())
        }
        Statement::Note(note) => {
            let last = interpreter.world.observer.steps.last_mut();
            annotate(last.expect("every process starts or is absent"), note);
            Ok(())
        }
    }
}

fn impossible(interpreter: &Interpreter, step: &Command, why: &BadInput) -> BadInput {
    const SHOWN: usize = 20;
    let possible = interpreter.possible();
    let mut lines: Vec<String> = possible.iter().take(SHOWN).map(Command::to_string).collect();
    if possible.len() > SHOWN {
        lines.push(format!("and {} more", possible.len() - SHOWN));
    }
    if lines.is_empty() {
        return bad_input!("`{step}` is not possible: {why}. No step but a fault is.");
    }
    bad_input!("`{step}` is not possible: {why}. These steps are:\n  {}", lines.join("\n  "))
}

fn annotate(step: &mut Step, note: &str) {
    let text = step.note.get_or_insert_default();
    if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(note);
}

//! Runs a check's simulations, and writes a finding among them as a scenario.

use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Setting;
use mutexlab_harness::trace::{Action, Trace};
use mutexlab_harness::{BadInput, Finding, Verdict};

use super::Checker;
use crate::fault::Fault;
use crate::plan::Plan;
use crate::report::{Coverage, Method};
use crate::scenario::Scenario;
use crate::scope::Faults;
use crate::simulation::{Simulation, simulations, simulations_with};

/// How much is shown of a run that is `starved`. A diagram has room for a little more.
const STEPS_OF_STARVATION: usize = 1_500;
const NOTE_ON_STARVATION: &str = "note These are its first steps. They replay as ok, because the \
                                  wait ends once the other nodes stop asking.\n";

impl Checker<'_> {
    pub(super) fn simulate(&mut self, sizes: &[usize]) -> Result<(), BadInput> {
        if self.report.is_final() {
            return Ok(());
        }
        let all = simulations(self.plan, self.report.network, sizes);
        let entries = Plan::default().steps;
        let shortened = all.last().filter(|(longest, _)| longest.entries < entries).cloned();
        self.simulate_each(all, Faults::default())?;
        if let Some((longest, seed)) = shortened
            && self.report.verdict == Verdict::Ok
            && self.simulator.is_some_and(|simulator| simulator.may_wrap_a_counter())
        {
            self.simulate_each(vec![(Setting { entries, ..longest }, seed)], Faults::default())?;
        }
        Ok(())
    }

    /// Simulates each kind of `faults` by itself. Starvation does not keep it from that, since it
    /// would hide what they show.
    pub(super) fn simulate_faults(
        &mut self,
        sizes: &[usize],
        faults: Faults,
    ) -> Result<(), BadInput> {
        for fault in faults.kinds() {
            let kind = (fault, faults.victims);
            if self.report.verdict <= Verdict::Starved
                && !self.report.is_flooded()
                && let Some(all) = simulations_with(kind, self.plan, self.report.network, sizes)
            {
                let count = if fault == Fault::Loss { faults.losses } else { 1 };
                self.simulate_each(all, Faults::of(fault, count, faults.victims))?;
            }
        }
        Ok(())
    }

    fn simulate_each(&mut self, all: Vec<Simulation>, faults: Faults) -> Result<(), BadInput> {
        let Some(simulator) = self.simulator else { return Ok(()) };
        let (mut nodes, mut runs, mut entries, mut verdict) = (Vec::new(), 0, 0, Verdict::Ok);
        for (setting, seed) in all {
            (self.watcher)(&format!("{} nodes, simulating", setting.nodes));
            let run = simulator.run(&setting, seed)?;
            let shown = run.finding.as_ref().and_then(|it| self.scenario_of(&setting, seed, it));
            let (scenario, losses) = shown.unzip();
            // Chance decides how many messages are lost, and a run with too many proves nothing.
            let losses =
                losses.unwrap_or(run.metrics[Metric::MessagesLost].unwrap_or_default() as usize);
            if run.finding.is_some() && faults.losses > 0 && losses > faults.losses {
                continue;
            }
            nodes.push(setting.nodes);
            runs += 1;
            entries += run.metrics[Metric::Entries].unwrap_or_default() as u64;
            if let Some(finding) = run.finding {
                verdict = finding.verdict;
                if self.report.note(finding) {
                    self.report.command = simulator.command(&setting, seed);
                    self.report.scenario = scenario;
                }
                break;
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        let faults = match faults.losses {
            0 => faults.any().then(|| faults.to_string()),
            _ => Some("random losses".to_owned()),
        };
        let method = Method::Simulated { runs, entries };
        self.report.covered.push(Coverage { method, nodes, faults, verdict });
        Ok(())
    }

    /// The run with as few entries as show `finding`, unless that is too long for a scenario, and how
    /// many messages it loses by chance.
    fn scenario_of(
        &self,
        setting: &Setting,
        seed: u64,
        finding: &Finding,
    ) -> Option<(String, usize)> {
        let is_starved = finding.verdict == Verdict::Starved;
        let mut short = Setting { entries: setting.nodes as u64, ..setting.clone() };
        let trace = loop {
            short.entries = (short.entries + short.entries.div_ceil(2)).min(setting.entries);
            let trace = self.simulator?.trace(&short, seed).ok()?;
            let is_whole = short.entries == setting.entries;
            if is_starved && (is_whole || trace.steps.len() > 2 * STEPS_OF_STARVATION) {
                break Trace { finding: Some(finding.clone()), ..trace };
            } else if !is_starved && trace.verdict() == finding.verdict {
                break trace;
            } else if is_whole {
                return None;
            }
        };
        let title =
            format!("A counterexample to {}: {}", self.algorithm.about().name, finding.verdict);
        let trace = Trace { title, ..trace };
        let (text, taken) =
            Scenario::transcribe_finding(self.algorithm, &short, &trace, STEPS_OF_STARVATION)
                .ok()?;
        let losses = taken.iter().filter(|action| matches!(action, Action::Lose(_))).count();
        Some((text + if is_starved { NOTE_ON_STARVATION } else { "" }, losses))
    }
}

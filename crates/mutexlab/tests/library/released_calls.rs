//! The calls that the docs of version 0.1 showed. They must keep working as they are written here.

use mutexlab::Verdict;

#[test]
fn a_run_from_code() -> Result<(), mutexlab::BadInput> {
    use mutexlab::{Lab, Metric, Setting};

    let setting = Setting { nodes: 5, cs: "exp:5ms".parse()?, ..Setting::default() };
    let run = Lab::builtin().algorithm("ricart-agrawala")?.run(&setting, 1)?;
    assert_eq!(run.metrics[Metric::MessagesPerEntry], Some(8.0));
    Ok(())
}

#[test]
fn a_scenario_in_a_test() -> Result<(), Box<dyn std::error::Error>> {
    let scenario: mutexlab::checking::Scenario = include_str!("crossing.scenario").parse()?;
    let algorithm = mutexlab::Lab::builtin().algorithm("ricart-agrawala")?;
    let trace = scenario.replay(&algorithm.subject())?;
    assert_eq!((trace.verdict(), trace.messages.len()), (Verdict::Ok, 4));
    Ok(())
}

#[test]
fn a_check_with_a_plan() -> Result<(), mutexlab::BadInput> {
    let plan = mutexlab::checking::Plan { requests: Some(vec![1, 1]), ..Default::default() };
    let report = mutexlab::Lab::builtin().algorithm("ricart-agrawala")?.check(&plan)?;
    assert_eq!(report.verdict, Verdict::Ok);
    Ok(())
}

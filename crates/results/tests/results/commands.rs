//! The commands that repeat a run.

use mutexlab_harness::rows::Engine;
use mutexlab_harness::{Time, Verdict};
use mutexlab_results::{Commands, SettingRow};

use crate::made_up::{Experiment, failed, row, run};

const DEFINITION: &str = r#"
algorithms = [{ label = "mine", name = "/locks/mine.py" }]
stuck-after = "1s"

[[sweep]]
name = "model"

[[sweep]]
name = "real"
algorithms = ["central", { label = "mine", name = "/locks/real one.py:protocol=lock" }]
stuck-after = "30s"
"#;

#[test]
fn a_command_has_the_path_of_its_program_and_the_patience_of_its_sweep() {
    let model = SettingRow { sweep: "model".to_owned(), ..row("mine") };
    let real = SettingRow {
        sweep: "real".to_owned(),
        engine: Engine::Processes,
        mean_latency: Time::ZERO,
        ..row("mine")
    };
    let mut study =
        Experiment::new([model, real].map(|it| (it, vec![failed(Verdict::Stuck, run(&[]))])));
    study.plan.definition = DEFINITION.to_owned();
    let results = study.results();
    let [model, real] = [0, 1].map(|place| {
        let summary = &results.summaries()[place];
        Commands::new(&results).of_run(&summary.row, &summary.runs[0])
    });
    let flags = "--load saturated --entries 1000";
    let repeat = format!(
        "compare -a /locks/mine.py --engine sim {flags} --stuck-after 1s --seed 1 --runs 1"
    );
    assert!(model.repeat.ends_with(&repeat), "{model:?}");
    assert!(model.trace.unwrap().contains(" trace -a /locks/mine.py "));
    let lock = "-a '/locks/real one.py:protocol=lock' --engine processes";
    assert!(real.repeat.contains(&format!("{lock} {flags} --stuck-after 30s ")), "{real:?}");
    assert_eq!(real.trace, None);
}

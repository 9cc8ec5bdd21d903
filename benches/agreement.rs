//! Whether the simulator and the threads agree at `compare`'s defaults, given the same seed and entries.
//!
//! They should count the same messages to within a hundredth, since an idle token makes more or
//! fewer hops in real time. Their median synchronization delays should be within a tenth of each
//! other. The benchmark fails otherwise, unless a busy machine made the threads late.

use std::process::ExitCode;

use mutexlab::setting::Load;
use mutexlab::{Engine, Lab, Metric, Setting};

fn main() -> ExitCode {
    if !mutexlab_benches::is_selected("agreement") {
        return ExitCode::SUCCESS;
    }
    let mut all_agree = true;
    println!("{:33}{:>18}{:>32}", "agreement of the engines", "messages", "median sync delay, ms");
    println!("{:33}{:>9}{:>9}{:>12}{:>10}{:>10}", "", "threads", "sim", "threads", "sim", "ratio");
    for (name, load) in [("light", Load::Light), ("saturated", Load::SATURATED)] {
        for algorithm in Lab::builtin().algorithms("core").expect("`core` is a group") {
            let entries = Setting::default_entries(Engine::Threads, Setting::default().nodes);
            let runs = [Engine::Threads, Engine::Sim].map(|engine| {
                let setting = Setting { engine, load, entries, ..Setting::default() };
                algorithm.run(&setting, 1).expect("the setting is valid").metrics
            });
            let both = |metric| runs[0][metric].zip(runs[1][metric]);
            let (counted, simulated) = both(Metric::Messages).expect("messages are always counted");
            print!("{:23}{name:10}{counted:9}{simulated:9}", algorithm.about().name);
            let mut agree = (counted / simulated - 1.0).abs() <= 0.01;
            if let Some((measured, simulated)) = both(Metric::SyncDelayP50) {
                print!("{measured:12.3}{simulated:10.3}{:10.3}", measured / simulated);
                agree &= (measured / simulated - 1.0).abs() <= 0.1;
            }
            let is_late = runs[0][Metric::LateShare] > Some(Metric::MOST_LATE_SHARE);
            match (agree, is_late) {
                (true, _) => println!(),
                (false, true) => println!("  not compared, since the threads ran late"),
                (false, false) => println!("  they differ"),
            }
            all_agree &= agree || is_late;
        }
    }
    if all_agree { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

//! Whatever an algorithm declares as a closed form is what the simulator measures.

use mutexlab_harness::rows::Metric;
use mutexlab_harness::setting::Setting;

use crate::support::{LONG, Run, SHORT, all_and_variants};

/// Compares every declared form with its measurement, and returns how many there were.
fn compare_declared(algorithm: &str, setting: &Setting) -> usize {
    // A run of one request shows whether the long one is worth making.
    let probe = Run::new(algorithm, &Setting { entries: 1, ..setting.clone() }, 1);
    let declared =
        |&metric: &Metric| Some((metric, probe.measurement.metrics[metric.closed_form()?]?));
    let forms: Vec<(Metric, f64)> = Metric::ALL.iter().filter_map(declared).collect();
    if !forms.is_empty() {
        let run = Run::new(algorithm, setting, 1);
        for &(metric, value) in &forms {
            run.near(metric, value);
        }
    }
    forms.len()
}

fn compare_all(settings: &[Setting]) {
    let mut compared = 0;
    for setting in settings {
        let of_one = |algorithm| compare_declared(algorithm, setting);
        compared += all_and_variants().into_iter().map(of_one).sum::<usize>();
    }
    assert!(compared > settings.len(), "only {compared} forms were declared");
}

fn setting(nodes: usize, load: &str, cs: &str, entries: u64) -> Setting {
    let (load, cs) = (load.parse().unwrap(), cs.parse().unwrap());
    Setting { nodes, load, cs, entries, ..Setting::default() }
}

#[test]
fn at_light_load() {
    compare_all(&[setting(3, "light", "5ms", LONG / 4), setting(6, "light", "exp:1ms", LONG / 4)]);
}

#[test]
fn at_saturation_down_to_a_critical_section_just_over_a_round_trip() {
    for cs in ["2.01ms", "5ms"] {
        compare_all(&[2, 3, 8, 17].map(|nodes| setting(nodes, "saturated", cs, 2 * SHORT)));
    }
}

#[test]
fn at_any_load_and_with_any_delays() {
    let latency = "exp:1ms".parse().unwrap();
    let uneven = |load| Setting { latency, ..setting(5, load, "exp:1ms", SHORT) };
    compare_all(&["light", "saturated", "exp:10ms"].map(uneven));
}

#[test]
fn with_quorums_of_unequal_size_or_without_their_own_node() {
    for quorums in ["0/0/0/0", "1/1+2/1+3/0+1+2+3"] {
        let algorithm = format!("maekawa:quorums={quorums}");
        assert_eq!(compare_declared(&algorithm, &setting(4, "light", "5ms", LONG / 4)), 2);
    }
}

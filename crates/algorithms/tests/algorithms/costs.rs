//! What each algorithm costs in the simulator, against the formulas of its paper.

use mutexlab_harness::rows::Metric::{
    self, Fairness, MessagesPerEntry as Messages, SyncDelayMean, SyncDelayP99, Throughput,
    WaitMean as Wait,
};
use mutexlab_harness::setting::{Load, Setting};

use crate::support::{E, LONG, Run, SHORT};

const SIZES: [usize; 3] = [2, 5, 12];

/// Each size, as a count and as the N of a formula.
pub fn sizes<const COUNT: usize>(sizes: [usize; COUNT]) -> [(usize, f64); COUNT] {
    sizes.map(|nodes| (nodes, nodes as f64))
}

pub fn light(algorithm: &str, nodes: usize, entries: u64) -> Run {
    under("light", algorithm, nodes, entries)
}

pub fn saturated(algorithm: &str, nodes: usize, entries: u64) -> Run {
    under("saturated", algorithm, nodes, entries)
}

pub fn under(load: &str, algorithm: &str, nodes: usize, entries: u64) -> Run {
    let load: Load = load.parse().unwrap();
    Run::new(algorithm, &Setting { nodes, entries, load, ..Setting::default() }, 1)
}

/// The mean distance between two nodes of a tree, counted pair by pair. A parent must have a lower
/// id than its child.
pub fn mean_distance(nodes: usize, parent: fn(usize) -> usize) -> f64 {
    let distance = |(mut a, mut b): (usize, usize)| {
        let mut edges = 0.0;
        while a != b {
            (a, b) = (a.min(b), parent(a.max(b)));
            edges += 1.0;
        }
        edges
    };
    let pairs = (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b)));
    pairs.map(distance).sum::<f64>() / (nodes * nodes) as f64
}

#[test]
fn central_costs_three_messages_and_hands_over_in_two_delays() {
    for nodes in SIZES {
        light("central", nodes, SHORT).exactly(Messages, 3.0).gives(Wait, 2.0);
        saturated("central", nodes, SHORT).exactly(Messages, 3.0).hands_over_in(2.0);
    }
}

#[test]
fn a_coordinator_that_is_a_client_too_enters_for_free() {
    for (nodes, n) in sizes(SIZES) {
        let remote = (n - 1.0) / n;
        let run = saturated("central:server=1", nodes, SHORT);
        run.gives(Messages, 3.0 * remote).hands_over_in(2.0 * remote);
        assert_eq!(run.measurement.by_node.len(), nodes, "no dedicated server");
    }
}

/// Entries a millisecond in an M/D/1//N queue, by Takács's formula for the machine repair problem.
fn finite_source_throughput(nodes: usize, think: f64, service: f64) -> f64 {
    let (mut term, mut sum) = (1.0, 1.0);
    for k in 1..nodes {
        term *= (nodes - k) as f64 / k as f64 * (k as f64 * service / think).exp_m1();
        sum += term;
    }
    let idle = 1.0 / (1.0 + nodes as f64 * service / think * sum);
    (1.0 - idle) / service
}

#[test]
fn central_is_a_finite_source_queue_under_exponential_think_times() {
    for (nodes, think) in [(3, 20.0), (8, 50.0), (8, 200.0)] {
        let per_ms = finite_source_throughput(nodes, think, E + 2.0);
        under(&format!("exp:{think}ms"), "central", nodes, LONG)
            .near(Throughput, 1000.0 * per_ms)
            .near(Metric::ResponseMean, nodes as f64 / per_ms - think);
    }
}

#[test]
fn the_token_ring_pays_for_idle_time_and_is_cheapest_at_saturation() {
    for (nodes, n) in sizes(SIZES) {
        // The request finds the token anywhere on its way round.
        let hops_away = n / 2.0;
        light("token-ring", nodes, LONG).gives(Messages, 10.0 + hops_away).gives(Wait, hops_away);
        saturated("token-ring", nodes, SHORT).gives(Messages, 1.0).hands_over_in(1.0);
    }
}

#[test]
fn the_token_ring_sends_a_message_for_every_delay_that_nobody_is_inside() {
    for load in ["exp:5ms", "exp:100ms", "30ms"] {
        let run = under(load, "token-ring", 6, LONG / 5);
        run.near(Messages, 1000.0 / run.get(Throughput) - E);
    }
}

#[test]
fn ricart_agrawala_costs_a_request_and_a_reply_for_each_other_node() {
    for (nodes, n) in sizes(SIZES) {
        let messages = 2.0 * (n - 1.0);
        light("ricart-agrawala", nodes, SHORT).exactly(Messages, messages).gives(Wait, 2.0);
        saturated("ricart-agrawala", nodes, SHORT).exactly(Messages, messages).hands_over_in(1.0);
    }
}

#[test]
fn a_broadcast_token_costs_n_messages_unless_it_is_already_there() {
    for algorithm in ["ricart-agrawala-token", "suzuki-kasami"] {
        for (nodes, n) in sizes(SIZES) {
            let run = light(algorithm, nodes, LONG);
            run.gives(Messages, n - 1.0).gives(Wait, 2.0 * (n - 1.0) / n);
            assert_eq!(run.get(Metric::Messages) % n, 0.0, "each entry costs 0 or N");
            saturated(algorithm, nodes, SHORT).gives(Messages, n).hands_over_in(1.0);
        }
    }
}

#[test]
fn a_request_round_the_ring_costs_n_messages() {
    for (nodes, n) in sizes(SIZES) {
        light("ricart-agrawala-ring", nodes, SHORT).exactly(Messages, n).gives(Wait, n);
        saturated("ricart-agrawala-ring", nodes, SHORT).exactly(Messages, n);
    }
}

#[test]
fn a_request_round_the_ring_hands_over_in_one_hop_only_in_the_order_of_the_ring() {
    let delay = |in_lockstep, seed| {
        let setting = Setting { nodes: 16, entries: 400, in_lockstep, ..Setting::default() };
        Run::new("ricart-agrawala-ring", &setting, seed).get(SyncDelayMean)
    };
    assert_eq!(delay(true, 1), 1.0);
    // The next holder's request waits at the last holder or beyond, N/2 hops from home at most on average.
    let mean = (0..20).map(|seed| delay(false, seed)).sum::<f64>() / 20.0;
    assert!((3.0..=8.0).contains(&mean), "{mean}");
}

#[test]
fn a_request_round_the_ring_hands_over_slowly_below_saturation() {
    // A request that was held back has at most N − 1 hops to go. The tail is longer: a new request
    // has N, and can be stopped on its way by a still newer one that goes first.
    let (nodes, n) = (8, 8.0);
    under("exp:60ms", "ricart-agrawala-ring", nodes, SHORT)
        .exactly(Messages, n)
        .within(SyncDelayMean, 2.0..=n - 1.0)
        .within(SyncDelayP99, n - 1.0..=2.0 * n);
}

#[test]
fn raymond_at_light_load_goes_to_the_holder_and_back() {
    for (nodes, n) in sizes([2, 5, 10]) {
        for (tree, messages) in [
            ("binary", 2.0 * mean_distance(nodes, |node| (node - 1) / 2)),
            ("line", 2.0 * (n * n - 1.0) / (3.0 * n)),
            ("star", 4.0 * (n - 1.0).powi(2) / (n * n)),
        ] {
            let run = light(&format!("raymond:tree={tree}"), nodes, LONG);
            run.gives(Messages, messages).gives(Wait, messages);
        }
    }
}

#[test]
fn raymond_at_saturation_costs_the_same_on_any_tree() {
    for (nodes, n) in sizes(SIZES) {
        for tree in ["binary", "line", "star"] {
            saturated(&format!("raymond:tree={tree}"), nodes, SHORT)
                .gives(Messages, 4.0 * (n - 1.0) / n)
                .hands_over_in(2.0 * (n - 1.0) / n);
        }
    }
}

#[test]
fn greedy_raymond_costs_two_messages_and_serves_nodes_by_their_degree() {
    for (tree, degrees) in
        [("line", [1, 2, 2, 2, 1]), ("star", [4, 1, 1, 1, 1]), ("binary", [2, 3, 1, 1, 1])]
    {
        let run = saturated(&format!("raymond:tree={tree}:greedy=true"), 5, SHORT);
        run.gives(Messages, 2.0).hands_over_in(1.0);
        for (node, degree) in run.measurement.by_node.iter().zip(degrees) {
            let share = node.metrics[Metric::Entries].unwrap() / SHORT as f64;
            assert!((share * 8.0 / f64::from(degree) - 1.0).abs() < 0.02, "{tree}: {node:?}");
        }
    }
}

#[test]
fn with_piggyback_only_the_leaves_of_raymonds_tree_send_requests() {
    for (tree, nodes, leaves) in
        [("0", 2, 2.0), ("line", 9, 2.0), ("star", 9, 8.0), ("binary", 15, 8.0)]
    {
        let n = nodes as f64;
        saturated(&format!("raymond:tree={tree}:piggyback=true"), nodes, SHORT)
            .gives(Messages, (2.0 * (n - 1.0) + leaves) / n);
    }
}

#[test]
fn raymonds_own_ten_node_tree() {
    let tree = "raymond:tree=0/0/0/1/1/2/2/3/3";
    light(tree, 10, LONG).gives(Messages, 4.68);
    saturated(tree, 10, SHORT).gives(Messages, 3.6);
    saturated(&format!("{tree}:piggyback=true"), 10, SHORT).gives(Messages, 2.4);
}

#[test]
fn lamport_costs_three_messages_for_each_other_node() {
    for (nodes, n) in sizes(SIZES) {
        let messages = 3.0 * (n - 1.0);
        light("lamport", nodes, SHORT).exactly(Messages, messages).gives(Wait, 2.0);
        saturated("lamport", nodes, SHORT).exactly(Messages, messages).hands_over_in(1.0);
    }
}

#[test]
fn carvalho_roucairol_halves_the_messages_at_light_load_only() {
    for (nodes, n) in sizes(SIZES) {
        light("carvalho-roucairol", nodes, LONG).gives(Messages, n - 1.0);
        saturated("carvalho-roucairol", nodes, SHORT)
            .gives(Messages, 2.0 * (n - 1.0))
            .hands_over_in(1.0);
    }
}

#[test]
fn maekawa_costs_three_to_five_messages_for_each_other_member() {
    for (quorums, nodes, k) in [
        ("0+1/1+2/2+0", 3, 2.0),
        ("plane", 7, 3.0),
        ("plane", 13, 4.0),
        ("plane", 21, 5.0),
        ("grid", 4, 3.0),
        ("grid", 9, 5.0),
        ("grid", 25, 9.0),
    ] {
        let algorithm = format!("maekawa:quorums={quorums}");
        light(&algorithm, nodes, SHORT).gives(Messages, 3.0 * (k - 1.0));
        saturated(&algorithm, nodes, SHORT)
            .within(Messages, 3.0 * (k - 1.0)..=5.0 * (k - 1.0))
            .within(SyncDelayMean, 1.0..=2.0);
    }
}

#[test]
fn agrawal_el_abbadi_costs_three_messages_for_each_other_level_of_the_tree() {
    for (nodes, n) in sizes([3, 7, 31]) {
        // A path has log₂(N + 1) nodes, and one of them is the requester.
        let others = (n + 1.0).log2() - 1.0;
        light("agrawal-el-abbadi", nodes, SHORT).gives(Messages, 3.0 * others);
        // A new request is the last in every queue, so no vote is asked back.
        saturated("agrawal-el-abbadi", nodes, SHORT)
            .near(Messages, 3.0 * others)
            .within(SyncDelayMean, 1.0..=2.0);
    }
    let run = under("exp:100ms", "agrawal-el-abbadi", 15, SHORT);
    assert!(run.sent("failed") == 0 && run.sent("yield") > 0);
}

#[test]
fn nodes_that_few_others_ask_for_a_vote_get_no_more_than_their_share() {
    for (algorithm, nodes) in [("agrawal-el-abbadi", 15), ("maekawa:quorums=0/0/0/0", 4)] {
        saturated(algorithm, nodes, SHORT).within(Fairness, 0.999..=1.0);
    }
}

#[test]
fn path_reversal_costs_a_harmonic_number_of_messages_at_light_load() {
    for algorithm in ["naimi-trehel", "naimi-raymond"] {
        for (nodes, harmonic) in [(2, 1.0), (10, 2.829), (100, 5.177)] {
            light(algorithm, nodes, LONG).near(Messages, harmonic);
        }
    }
}

#[test]
fn neilsen_mizuno_goes_to_the_holder_by_the_tree_and_comes_back_direct() {
    for (nodes, n) in sizes([2, 5, 10]) {
        let token = (n - 1.0) / n;
        for (tree, messages) in [
            ("binary", mean_distance(nodes, |node| (node - 1) / 2) + token),
            ("line", (n * n - 1.0) / (3.0 * n) + token),
            ("star", 3.0 - 5.0 / n + 2.0 / (n * n)),
        ] {
            light(&format!("neilsen-mizuno:tree={tree}"), nodes, LONG).gives(Messages, messages);
        }
    }
}

#[test]
fn a_token_sent_direct_hands_over_in_one_delay_and_a_touring_one_in_up_to_two() {
    for nodes in SIZES {
        saturated("naimi-trehel", nodes, SHORT).hands_over_in(1.0);
        saturated("neilsen-mizuno", nodes, SHORT).hands_over_in(1.0);
        saturated("naimi-raymond", nodes, SHORT).within(SyncDelayMean, 1.0..=2.0);
    }
}

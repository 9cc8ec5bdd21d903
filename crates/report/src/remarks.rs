//! Warnings that go with every form of the results.

use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_results::{Results, Summary};

pub(crate) const UNFAIR: &str = "A lock that is marked unfair kept some nodes out for much of a \
    run. That flatters its figures, so it is not ranked by any of them.";
pub(crate) const BOUND: &str = "A recovery time “under” a figure could not be told from an \
    ordinary gap between entries in some run. The figure is only an upper bound.";

/// What a reader of the figures must know, each with its subject.
pub(crate) fn remarks(
    results: &Results,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let any = |test: fn(&Summary) -> bool| results.summaries().iter().any(test);
    let faulty = || results.summaries().iter().filter(|summary| !summary.row.faults.is_empty());
    let has_allowance =
        faulty().any(|it| it.row.engine != Engine::Sim && it.get(Metric::Timeout).is_some());
    let remarks = [
        has_allowance.then_some((
            "Timeouts",
            "In real time, a timeout that follows from the setting includes 100 ms for a busy machine.",
        )),
        results.summaries().iter().any(Summary::gave_up).then_some((
            "Giving up",
            "Where requests were given up, waits and response times are only those of the requests \
             that were served. Such a row is not ranked by them.",
        )),
        any(Summary::is_unfair).then_some(("Unfair", UNFAIR)),
        any(|it| it.detailed_status().has_bad_fencing).then_some((
            "Fencing",
            "Where fencing is out of order, a node entered with a number that was not above that \
             of the entry before it.",
        )),
        any(|it| it.is_bound(Metric::Recovery) && it.get(Metric::Recovery).is_some())
            .then_some(("Recovery", BOUND)),
        results.manifest().is_outdated().then_some((
            "Older results",
            "These results are in an older format. Their nodes all started together, so a figure \
             can rest on that one order. They have no recovery time or availability as those are \
             defined now. Run the experiment again to measure them.",
        )),
    ];
    remarks.into_iter().flatten()
}

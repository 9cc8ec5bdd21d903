//! Warnings that go with every form of the results.

use mutexlab_harness::options::split_name;
use mutexlab_harness::rows::{Engine, Metric};
use mutexlab_results::{Results, Summary};

/// What a reader of the figures must know, each with its subject.
pub(crate) fn remarks(
    results: &Results,
) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let faulty = || results.summaries().iter().filter(|summary| !summary.row.faults.is_empty());
    let timed = |engine| {
        faulty().filter(move |it| it.row.engine == engine && it.get(Metric::Timeout).is_some())
    };
    // A real lock is in no catalogue, and nothing is added to its timeouts.
    let is_algorithm = |it: &Summary| {
        results.manifest().catalogue.iter().any(|name| name == split_name(&it.row.algorithm).0)
    };
    let remarks = [
        timed(Engine::Threads).next().is_some().then_some((
            "Timeouts on threads",
            "On threads, a timeout that follows from the setting includes 100 ms for a busy machine.",
        )),
        timed(Engine::Processes).any(is_algorithm).then_some((
            "Timeouts on processes",
            "On processes, an algorithm's timeout that follows from the setting includes 50 ms for \
             each message and each critical section that it waits for.",
        )),
        results.summaries().iter().any(Summary::gave_up).then_some((
            "Giving up",
            "Where requests were given up, waits and response times are only those of the requests \
             that were served. Such a row is not ranked by them.",
        )),
        (results.manifest().is_format_1() && faulty().next().is_some()).then_some((
            "Faults",
            "These results are in format 1, which has no recovery time or availability as they are \
             defined now. It has the time from a fault to the next entry by any node, and the share \
             of time in which the lock was not stalled. Run the experiment again to measure them.",
        )),
    ];
    remarks.into_iter().flatten()
}

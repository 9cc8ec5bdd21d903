//! Tells whether messages multiply.
//!
//! No search of such a cluster can end, so this plays one fair order on a copy of it: the oldest
//! pending step comes first, and nobody makes a request. What it finds is evidence, not proof.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mutexlab_harness::{Finding, Verdict};

use crate::finding::untimed;
use crate::model::{Move, Observer, World};

/// The most steps that are kept to show how it begins.
const FIRST_STEPS: usize = 16;

/// Messages that were still growing in number when the probe ended.
pub(crate) struct Flood {
    pub first_steps: Vec<Move>,
    before: usize,
    after: usize,
    steps: usize,
    commonest: Option<&'static str>,
}

impl Flood {
    pub fn finding(&self) -> Finding {
        let Self { before, after, steps, .. } = self;
        let mut story = match steps {
            0 => format!("messages pile up: {after} are in flight at once"),
            _ => format!(
                "messages multiply: with no new request, the number in flight grows from {before} \
                 to {after} in {steps} steps"
            ),
        };
        story.extend(self.commonest.map(|kind| format!(", and the commonest is `{kind}`")));
        untimed(Verdict::Limit, vec![], story)
    }
}

/// How far to follow the messages.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    /// The run is doubled this many times, and each new half must bring a new peak.
    doublings: u32,
    /// Whether a node that is inside leaves in its turn.
    releases: bool,
}

impl Probe {
    /// For a verdict.
    pub const THOROUGH: Self = Self { doublings: 8, releases: true };
    /// For a question that is asked again and again, and whose last answer is confirmed.
    pub const QUICK: Self = Self { doublings: 3, releases: true };
    /// For a run that only delivers.
    pub const DELIVERIES: Self = Self { releases: false, ..Self::THOROUGH };

    /// The flood that lies ahead of `world`, if any. The steps that it takes are added to `spent`.
    pub fn run(self, world: &World<impl Observer>, spent: &mut usize) -> Option<Flood> {
        let mut world = world.fork(());
        let first_look = 320 + world.processes().pow(3) / 8;
        let last_look = first_look << self.doublings;
        // A verdict leaves room for every node's request to be relayed by every node to every node.
        let most = last_look / 8;
        let before = world.in_flight();
        let (mut steps, mut look, mut peak, mut earlier_peak) = (0, first_look, before, 0);
        // A holder leaves when the messages below this number, which came before it, have arrived.
        let (mut first_steps, mut stays_until) = (Vec::new(), None);
        while steps < last_look && world.in_flight() <= most {
            let release = world.release().filter(|_| self.releases);
            stays_until = release.and(stays_until.or(Some(world.sent())));
            let arrival = world.oldest_arrival();
            let action =
                match arrival.filter(|&it| release.is_none() || world.index_of(it) < stays_until) {
                    Some(place) => world.arrival(place),
                    None => stays_until.take().and(release)?,
                };
            let is_shown = steps == first_steps.len() && steps < FIRST_STEPS;
            let shown = is_shown.then(|| world.written(action).into());
            world.apply(action).ok()?;
            first_steps.extend(shown.filter(|_| world.in_flight() < first_look));
            (steps, *spent, peak) = (steps + 1, *spent + 1, peak.max(world.in_flight()));
            if steps == look {
                if peak == earlier_peak {
                    return None;
                }
                (look, earlier_peak) = (2 * look, peak);
            }
        }
        let (after, commonest) = (world.in_flight(), commonest_kind(&world));
        Some(Flood { first_steps, before, after, steps, commonest })
    }
}

fn commonest_kind(world: &World<()>) -> Option<&'static str> {
    let mut counts = BTreeMap::new();
    for sent in world.oldest_first().into_iter().filter_map(|place| world.envelope(place).message())
    {
        *counts.entry(sent.message.kind()).or_insert(0) += 1;
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map(|(kind, _)| kind)
}

//! Plays a cluster on with a clock, to see who is served when timers have their true lengths.

use std::collections::BTreeMap;

use mutexlab_core::{NodeId, Phase, Timer, TimerChange};
use mutexlab_harness::Time;
use mutexlab_harness::faults::Link;
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::Setting;
use mutexlab_harness::trace::Action;

use crate::model::{Observer, Rules, Timing, World};
use crate::waiters::Liveness;

enum Event {
    Arrival { from: NodeId, to: NodeId },
    Release(NodeId),
    Timeout(NodeId, Timer),
}

/// When something happens. The count keeps the events of one moment in their order.
type Moment = (Time, usize);

struct Agenda {
    setting: Setting,
    rng: Stream,
    now: Time,
    added: usize,
    longest_timer: Time,
    events: BTreeMap<Moment, Event>,
    deadlines: BTreeMap<(NodeId, Timer), Moment>,
}

impl Agenda {
    fn add(&mut self, after: Time, event: Event) -> Moment {
        self.added += 1;
        let moment = (self.now + after, self.added);
        self.events.insert(moment, event);
        moment
    }

    fn entered(&mut self, node: NodeId) {
        let stay = self.setting.cs.sample(&mut self.rng);
        self.add(stay, Event::Release(node));
    }
}

impl Observer for Agenda {
    fn in_flight(&mut self, from: NodeId, to: NodeId) {
        let delay = self.setting.latency.sample(&mut self.rng);
        self.add(delay, Event::Arrival { from, to });
    }

    fn timer_changed(&mut self, node: NodeId, change: TimerChange) {
        let timer = change.timer();
        if let Some(moment) = self.deadlines.remove(&(node, timer)) {
            self.events.remove(&moment);
        }
        if let TimerChange::Set(_, timeout) = change {
            let extra = self.rng.fraction() * f64::from(timeout.random_percent) / 100.0;
            let length = self.setting.timer_length(timeout);
            let length = length + length.scaled(extra);
            self.longest_timer = self.longest_timer.max(length);
            let moment = self.add(length, Event::Timeout(node, timer));
            self.deadlines.insert((node, timer), moment);
        }
    }
}

/// All that is pending must come due this many times over before a wait times out by its steps.
const ROUNDS: u32 = 8;
/// A run that waits for a long timer may take this many times the steps of a long wait.
const LONG_WAITS_TO_GIVE_UP: usize = 64;

/// What becomes of the waiters if the run goes on without a new request. The timers that run now
/// start afresh. Unless the setup has a time for it, a wait times out after `long_wait` steps.
pub(crate) fn play_on(
    world: &World<impl Observer>,
    Timing { latency, cs }: Timing,
    long_wait: usize,
) -> Liveness {
    let mut agenda = Agenda {
        setting: Setting { latency, cs, ..Setting::default() },
        rng: Stream::new(0, Purpose::Latency, NodeId::new(0), 0),
        now: Time::ZERO,
        added: 0,
        longest_timer: Time::ZERO,
        events: BTreeMap::new(),
        deadlines: BTreeMap::new(),
    };
    for place @ (to, _) in world.oldest_first() {
        agenda.in_flight(world.envelope(place).from, to);
    }
    for running in world.timers().running() {
        agenda.timer_changed(running.node, TimerChange::Set(running.timer, running.timeout));
    }
    world.nodes_that_are(Phase::Inside).for_each(|node| agenda.entered(node));

    let mut world = world.fork(agenda);
    let waiters = |world: &World<Agenda>| world.nodes_that_are(Phase::Waiting).collect();
    let (mut last_entry, mut rounds, mut round_ends) = (Time::ZERO, 0, Time::ZERO);
    for steps in 0..long_wait * LONG_WAITS_TO_GIVE_UP {
        if world.count(Phase::Waiting) == 0 {
            return Liveness::Served;
        }
        let Agenda { events, longest_timer, .. } = &mut world.observer;
        let Some(((now, _), event)) = events.pop_first() else {
            return Liveness::Stuck(waiters(&world), None);
        };
        if now >= round_ends {
            (rounds, round_ends) =
                (rounds + 1, events.keys().next_back().map_or(now, |last| last.0));
        }
        let timeout = match world.setup.stuck_after.map(|time| time + *longest_timer * 2) {
            Some(patience) => (now - last_entry > patience).then_some(patience),
            None => (steps >= long_wait && rounds > ROUNDS).then_some(now - last_entry),
        };
        if timeout.is_some() {
            return Liveness::Stuck(waiters(&world), timeout);
        }
        world.observer.now = now;
        let (Event::Arrival { to: node, .. } | Event::Release(node) | Event::Timeout(node, _)) =
            event;
        let was_inside = world.phase(node) == Phase::Inside;
        let outcome = world.apply(match event {
            Event::Arrival { from, to } => world.arrival(world.head_of(Link { from, to })),
            Event::Release(_) => Action::Release(node),
            Event::Timeout(_, timer) => Action::Timer(node, timer),
        });
        if outcome.is_err() {
            return Liveness::Served;
        }
        if !was_inside && world.phase(node) == Phase::Inside {
            world.observer.entered(node);
            (last_entry, rounds) = (now, 0);
        }
    }
    Liveness::Unknown(waiters(&world))
}

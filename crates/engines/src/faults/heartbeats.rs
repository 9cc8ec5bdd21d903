//! The heartbeats of a timeout detector.
//!
//! Each running process sends one to each peer at every tenth of the timeout. They meet the link's
//! delay, order, loss and cuts, but are not counted and hold up no message. A peer is suspected
//! while none has come from it for the whole timeout.
//!
//! A link's heartbeats are drawn only when its receiver looks at them. Where no delay or loss can
//! make them late, it looks only around a fault.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use mutexlab_harness::faults::{FaultState, Link, Notice, Status};
use mutexlab_harness::random::{Purpose, Stream};
use mutexlab_harness::setting::{Detector, Distribution, Setting};
use mutexlab_harness::{Network, Time};
use rustc_hash::FxHashMap;

use super::loss::Losses;

#[derive(Clone)]
pub struct Heartbeats<'a> {
    rules: Rules<'a>,
    links: FxHashMap<Link, LinkHeartbeats>,
}

#[derive(Clone)]
struct Rules<'a> {
    setting: &'a Setting,
    seed: u64,
    timeout: Time,
    interval: Time,
    losses: Losses,
}

/// The heartbeats on one link.
#[derive(Clone)]
struct LinkHeartbeats {
    delay: Distribution,
    stream: Stream,
    /// Whether they are always in time, as long as they are sent and the link is whole.
    is_reliable: bool,
    is_silent: bool,
    /// When the first is due.
    first: Time,
    /// How many are behind us, whether they were sent or not.
    count: u64,
    in_flight: BinaryHeap<Reverse<Time>>,
    last_arrival: Time,
    last_heard: Time,
    /// From when a reliable link is back to normal.
    calm_from: Time,
    /// The number of the latest check that was asked for.
    generation: u32,
}

/// When a link's receiver must next look at its heartbeats.
pub struct Check {
    pub link: Link,
    pub generation: u32,
    pub at: Time,
}

impl<'a> Heartbeats<'a> {
    /// The heartbeats of the setting's detector, if it has any.
    pub fn new(setting: &'a Setting, seed: u64, losses: &Losses) -> Option<Self> {
        let Detector::Timeout(timeout) = setting.detector else { return None };
        let interval = setting.detector.heartbeat_interval()?;
        let rules = Rules { setting, seed, timeout, interval, losses: losses.clone() };
        Some(Self { rules, links: FxHashMap::default() })
    }

    /// The receiver has started, or has heard that the sender is back. It allows the first
    /// heartbeat the time to come.
    pub fn connect(&mut self, link: Link, state: &FaultState, now: Time) -> Option<Check> {
        let is_untouched = !self.links.contains_key(&link) && !is_silent(link, state);
        if is_untouched && self.rules.is_reliable(link) {
            return None;
        }
        let beats = self.links.entry(link).or_insert_with(|| self.rules.for_link(link));
        beats.last_heard = beats.last_heard.max(now + beats.delay.mean());
        self.follow(link, state, now)
    }

    /// The sender's status has changed, or the link has been cut or healed.
    pub fn follow(&mut self, link: Link, state: &FaultState, now: Time) -> Option<Check> {
        let beats = self.links.entry(link).or_insert_with(|| self.rules.for_link(link));
        beats.catch_up(&self.rules, now);
        beats.is_silent = is_silent(link, state);
        beats.calm_from = now + self.rules.interval + beats.delay.high_quantile();
        Some(beats.check_at(link, now))
    }

    /// Looks at the heartbeats. Returns what the receiver must now be told, and its next look.
    pub fn check(
        &mut self,
        link: Link,
        generation: u32,
        state: &FaultState,
        now: Time,
    ) -> (Option<Notice>, Option<Check>) {
        let Some(beats) = self.links.get_mut(&link).filter(|it| it.generation == generation) else {
            return (None, None);
        };
        beats.catch_up(&self.rules, now);
        let deadline = beats.last_heard + self.rules.timeout;
        // After a restart, only the notice of it clears the peer, since only that mends the connection.
        let was_suspected = state.is_suspected(link);
        let is_suspected = now >= deadline || (was_suspected && state.awaits_return(link));
        let is_calm = beats.is_reliable && !beats.is_silent && now >= beats.calm_from;
        let next = match is_suspected {
            true => beats.earliest_arrival(&self.rules),
            false => (!is_calm).then_some(deadline),
        };
        let notice = if is_suspected { Notice::Suspect } else { Notice::Trust };
        ((is_suspected != was_suspected).then_some(notice), next.map(|at| beats.check_at(link, at)))
    }
}

fn is_silent(link: Link, state: &FaultState) -> bool {
    state.status(link.from) != Status::Running || state.is_cut(link)
}

impl Rules<'_> {
    fn is_reliable(&self, link: Link) -> bool {
        let spread = self.setting.delay(link.from, link.to).spread();
        self.losses.count() == 0 && self.setting.detector.outlasts(spread)
    }

    fn for_link(&self, link: Link) -> LinkHeartbeats {
        let delay = *self.setting.delay(link.from, link.to);
        let phase = Stream::new(self.seed, Purpose::Start, link.from, 2).fraction();
        LinkHeartbeats {
            first: self.interval.scaled(if self.setting.in_lockstep { 0.0 } else { phase }),
            delay,
            stream: Stream::new(self.seed, Purpose::Heartbeats, link.from, link.to.index() as u64),
            is_reliable: self.is_reliable(link),
            is_silent: false,
            count: 0,
            in_flight: BinaryHeap::new(),
            last_arrival: Time::ZERO,
            last_heard: delay.mean(),
            calm_from: Time::ZERO,
            generation: 0,
        }
    }
}

impl LinkHeartbeats {
    /// Sends the heartbeats that were due before `now`, and hears those that have arrived.
    fn catch_up(&mut self, rules: &Rules, now: Time) {
        let (first, interval) = (self.first, rules.interval.nanos());
        let count_before = |time: Time| (time - first.min(time)).nanos().div_ceil(interval);
        if self.is_silent {
            self.count = count_before(now);
        } else if self.is_reliable {
            // Older heartbeats than these can no longer be the latest that was heard.
            let memory = self.delay.high_quantile() + rules.timeout;
            self.count = self.count.max(count_before(now - memory.min(now)));
        }
        while self.count < count_before(now) {
            let sent = self.next_sent(rules);
            self.count += 1;
            if rules.losses.draw(sent, &mut self.stream).is_none() {
                let arrival = sent + self.delay.sample(&mut self.stream);
                self.last_arrival = self.last_arrival.max(arrival);
                let is_fifo = rules.setting.network == Network::Fifo;
                self.in_flight.push(Reverse(if is_fifo { self.last_arrival } else { arrival }));
            }
            self.hear(now);
        }
        self.hear(now);
    }

    fn next_sent(&self, rules: &Rules) -> Time {
        self.first + rules.interval * self.count
    }

    fn hear(&mut self, now: Time) {
        while let Some(&Reverse(arrival)) = self.in_flight.peek().filter(|next| next.0 <= now) {
            self.last_heard = self.last_heard.max(arrival);
            self.in_flight.pop();
        }
    }

    /// No heartbeat arrives before this, unless the link's silence ends.
    fn earliest_arrival(&self, rules: &Rules) -> Option<Time> {
        let next = self.next_sent(rules) + self.delay.shortest().max(Time::from_nanos(1));
        let on_its_way = self.in_flight.peek().map(|arrival| arrival.0);
        on_its_way.into_iter().chain((!self.is_silent).then_some(next)).min()
    }

    fn check_at(&mut self, link: Link, at: Time) -> Check {
        self.generation = self.generation.wrapping_add(1);
        Check { link, generation: self.generation, at }
    }
}

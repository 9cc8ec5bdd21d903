//! The timers that run in a cluster, and which of them may run out next.

use mutexlab_core::{NodeId, Timeout, Timer, TimerChange};

/// The running timers of all processes, in the order in which they were set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Timers(Vec<RunningTimer>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RunningTimer {
    pub node: NodeId,
    pub timer: Timer,
    pub timeout: Timeout,
}

impl RunningTimer {
    fn id(&self) -> (NodeId, Timer) {
        (self.node, self.timer)
    }

    fn outlasts_a_section(&self) -> bool {
        self.timeout.sections > 0 || !self.timeout.fixed.is_zero()
    }

    /// Whether it is the shorter in every setting, whatever is drawn for the random parts.
    fn is_shorter_than(&self, other: &Self) -> bool {
        let parts = |timeout: Timeout, percent: u32| {
            [timeout.delays.into(), timeout.sections.into(), timeout.fixed.as_nanos()]
                .map(|part| part.saturating_mul(100 + u128::from(percent)))
        };
        let longest = parts(self.timeout, self.timeout.random_percent);
        let shortest = parts(other.timeout, 0);
        longest != shortest && longest.iter().zip(&shortest).all(|(own, other)| own <= other)
    }
}

impl Timers {
    pub fn running(&self) -> &[RunningTimer] {
        &self.0
    }

    /// The timers of one process, by their numbers.
    pub fn of(&self, node: NodeId) -> Vec<Timer> {
        let own = self.0.iter().filter(|running| running.node == node);
        let mut timers: Vec<Timer> = own.map(|running| running.timer).collect();
        timers.sort_unstable();
        timers
    }

    /// Makes the changes of one step of `node`.
    pub fn change(&mut self, node: NodeId, changes: &[TimerChange]) {
        let names = |changes: &[TimerChange], timer| changes.iter().any(|it| it.timer() == timer);
        self.0.retain(|running| running.node != node || !names(changes, running.timer));
        let earlier = self.0.len();
        for (index, &change) in changes.iter().enumerate() {
            if let TimerChange::Set(timer, timeout) = change
                && !names(&changes[index + 1..], timer)
            {
                // The timers of one step start together, so the shorter counts as the earlier.
                let new = RunningTimer { node, timer, timeout };
                let longer = (earlier..self.0.len()).find(|&at| new.is_shorter_than(&self.0[at]));
                self.0.insert(longer.unwrap_or(self.0.len()), new);
            }
        }
    }

    pub fn cancel_all(&mut self, node: NodeId) {
        self.0.retain(|running| running.node != node);
    }

    /// The timers that may run out once nothing is in flight. This is the timing assumption: a
    /// timeout outlasts the messages and the critical section that it was set to outlast, and every
    /// shorter timer that was set before it.
    pub fn due(&self, someone_is_inside: bool) -> Vec<(NodeId, Timer)> {
        let is_due = |&(place, running): &(usize, &RunningTimer)| {
            let outlasts_the_holder = someone_is_inside && running.outlasts_a_section();
            !outlasts_the_holder && !self.0[..place].iter().any(|it| it.is_shorter_than(running))
        };
        let mut due: Vec<_> =
            self.0.iter().enumerate().filter(is_due).map(|it| it.1.id()).collect();
        due.sort_unstable();
        due
    }

    /// Sorts the timers as far as their order says nothing, so that equal sets are equal values.
    pub fn forget_order(&mut self) {
        for sorted in 0..self.0.len() {
            let rest = &mut self.0[sorted..];
            let is_free = |&place: &usize| {
                let own = &rest[place];
                !rest[..place].iter().any(|it| it.is_shorter_than(own) || own.is_shorter_than(it))
            };
            let least = (0..rest.len()).filter(is_free).min_by_key(|&place| rest[place].id());
            rest[..=least.expect("the first has none before it")].rotate_right(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The nodes whose timers are due, after each in turn has set one.
    fn due(timeouts: &[Timeout]) -> Vec<usize> {
        let mut timers = Timers::default();
        for (node, &timeout) in NodeId::all(timeouts.len()).zip(timeouts) {
            timers.change(node, &[TimerChange::Set(Timer(0), timeout)]);
        }
        let due = timers.due(false);
        timers.forget_order();
        assert_eq!(timers.due(false), due);
        due.into_iter().map(|(node, _)| node.index()).collect()
    }

    #[test]
    fn a_timer_waits_only_for_those_that_are_surely_shorter_and_older() {
        let [short, long] = [2, 4].map(Timeout::delays);
        assert_eq!(due(&[short, long]), [0]);
        assert_eq!(due(&[long, short]), [0, 1]);
        assert_eq!(due(&[short, short]), [0, 1]);
        assert_eq!(due(&[short, Timeout::sections(9)]), [0, 1]);
        assert_eq!(due(&[short.plus_random_percent(50), long]), [0]);
        assert_eq!(due(&[short.plus_random_percent(150), long]), [0, 1]);
    }
}

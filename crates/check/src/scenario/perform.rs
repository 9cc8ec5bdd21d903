//! Carries out a scenario's commands.

use mutexlab_core::{NodeId, Timer};
use mutexlab_harness::faults::{Change, Link, Notice};
use mutexlab_harness::setting::Target;
use mutexlab_harness::trace::Cause;
use mutexlab_harness::{BadInput, Network, bad_input, names, refuse};

use super::drain::Drain;
use super::interpreter::Interpreter;
use super::statement::{Command, Selector, Verb};
use crate::model::{
    Cluster, Disruption, Envelope, InboxPosition, ProcessMisuse, SentMessage, Side, is_split,
};

impl Interpreter<'_> {
    pub fn perform(&mut self, step: &Command) -> Result<(), BadInput> {
        if step.is_single() {
            self.world.observer.taken.push(step.to_string());
        }
        match *step {
            Command::At(verb, node) => self.act(verb, self.resolve(node)?),
            Command::Deliver(ref selector) if selector.is_single() => {
                self.deliver(self.oldest(selector)?)
            }
            Command::Lose(ref selector) if selector.is_single() => {
                let (to, position) = self.oldest(selector)?;
                self.world.lose(to, position);
                Ok(())
            }
            Command::Deliver(ref selector) => self.each_selected(selector, Command::Deliver),
            Command::Lose(ref selector) => self.each_selected(selector, Command::Lose),
            Command::DeliverAll => self.follow(Drain::deliver_all()),
            Command::Settle => self.follow(Drain::settle()),
            Command::Timer(node, timer) => self.fire(self.resolve(node)?, timer),
            Command::Notify { node, about } => self.notify(self.resolve(node)?, about),
            Command::Suspect { peer, by } => self.suspect(self.link(peer, by)?, Notice::Suspect),
            Command::Trust { peer, by } => self.suspect(self.link(peer, by)?, Notice::Trust),
            Command::Cut(from, to) => self.link(from, to).map(|link| self.apply(Change::Cut(link))),
            Command::Heal(from, to) => self.heal(self.link(from, to)?),
            Command::HealAll => Vec::from_iter(self.world.faults().cuts())
                .into_iter()
                .try_for_each(|it| self.heal(it)),
            Command::Partition(ref sides) => self.partition(sides),
            Command::Split(ref members) => self.split(&self.resolve_all(members)?),
            Command::Reunite if is_split(self.world.faults()) => {
                self.disrupt(Disruption::Reunite);
                Ok(())
            }
            Command::Reunite => refuse!("no link is cut"),
        }
    }

    fn record(&mut self, outcome: Result<(), ProcessMisuse>) {
        self.misuse = self.misuse.take().or(outcome.err());
    }

    fn happen(&mut self, node: NodeId, cause: Cause) {
        let outcome = self.world.happen(node, cause);
        self.record(outcome);
    }

    fn apply(&mut self, change: Change) {
        self.disrupt(Disruption::Change(change));
    }

    fn disrupt(&mut self, disruption: Disruption) {
        let outcome = self.world.disrupt(disruption);
        self.record(outcome);
    }

    fn act(&mut self, verb: Verb, node: NodeId) -> Result<(), BadInput> {
        self.allow(verb, node)?;
        match verb {
            Verb::Request => self.happen(node, Cause::Request),
            Verb::Release => self.happen(node, Cause::Release),
            Verb::Withdraw => self.happen(node, Cause::Withdraw),
            Verb::Transit(transition) => self.apply(Change::Process(node, transition)),
        }
        Ok(())
    }

    fn oldest(&self, selector: &Selector) -> Result<InboxPosition, BadInput> {
        let oldest = self.select(selector)?.first().copied();
        oldest.ok_or_else(|| bad_input!("no such message is in flight"))
    }

    /// Takes `step` for each message that fits `selector` now.
    fn each_selected(
        &mut self,
        selector: &Selector,
        step: fn(Selector) -> Command,
    ) -> Result<(), BadInput> {
        self.oldest(selector)?;
        for _ in 0..self.select(selector)?.len() {
            // Positions shift, but what a step sends is younger than all that was there before.
            match self.select(selector)?.first() {
                Some(&oldest) if self.misuse.is_none() => {
                    self.perform(&step(self.selector(oldest)))?
                }
                _ => break,
            }
        }
        Ok(())
    }

    fn deliver(&mut self, place @ (to, position): InboxPosition) -> Result<(), BadInput> {
        self.require_running(to)?;
        if !self.can_arrive(place) {
            let from = self.world.envelope(place).from;
            let first = (to, self.world.inbox(to).link(from).start);
            let fifo = self.world.setup.network == Network::Fifo;
            let rule = if fifo { "the link is FIFO" } else { "notices keep their place" };
            refuse!("{rule}, so `{}` comes first", self.name(first));
        }
        let outcome = self.world.deliver(to, position);
        self.record(outcome);
        Ok(())
    }

    fn notify(&mut self, node: NodeId, about: Option<Target>) -> Result<(), BadInput> {
        let about = about.map(|peer| self.resolve(peer)).transpose()?;
        let fits = |envelope: &Envelope<SentMessage>| {
            envelope.is_notice() && about.is_none_or(|peer| peer == envelope.from)
        };
        let held_up = || self.world.inbox(node).envelopes().iter().position(fits);
        match self.world.find_arrival(node, fits).or_else(held_up) {
            Some(position) => self.deliver((node, position)),
            None => refuse!("the detector has no such notice for node {node}"),
        }
    }

    fn fire(&mut self, node: NodeId, timer: Option<Timer>) -> Result<(), BadInput> {
        self.require_running(node)?;
        let running = self.world.timers().of(node).into_iter();
        let fitting: Vec<Timer> = running.filter(|&it| timer.is_none_or(|t| t == it)).collect();
        match fitting[..] {
            [] => refuse!("node {node} has no such timer running"),
            [timer] => {
                let step = self.world.observer.steps.len();
                let is_early = !self.world.due_timers_despite_pauses().contains(&(node, timer));
                self.happen(node, Cause::Timer(timer));
                self.world.observer.steps[step].is_early = is_early;
            }
            _ => {
                let numbers = names::in_words(fitting.iter().map(|timer| timer.0));
                refuse!("node {node} has timers {numbers} running; say which");
            }
        }
        Ok(())
    }

    fn suspect(
        &mut self,
        link @ Link { from: peer, to: by }: Link,
        notice: Notice,
    ) -> Result<(), BadInput> {
        self.require_running(by)?;
        match (self.world.faults().is_suspected(link), notice) {
            (true, Notice::Suspect) => refuse!("node {by} already suspects node {peer}"),
            (false, Notice::Trust) => refuse!("node {by} does not suspect node {peer}"),
            _ => {}
        }
        let outcome = self.world.hear(link, notice);
        self.record(outcome);
        Ok(())
    }

    fn heal(&mut self, link: Link) -> Result<(), BadInput> {
        if !self.world.faults().is_cut(link) {
            refuse!("the link from {} to {} is not cut", link.from, link.to);
        }
        self.apply(Change::Heal(link));
        Ok(())
    }

    fn partition(&mut self, sides: &[Vec<Target>]) -> Result<(), BadInput> {
        let sides =
            sides.iter().map(|side| self.resolve_all(side)).collect::<Result<Vec<_>, _>>()?;
        for (index, side) in sides.iter().enumerate() {
            if let Some(node) = sides[..index].iter().flatten().find(|node| side.contains(node)) {
                refuse!("it names node {node} twice");
            }
        }
        let links = Link::across(&sides, self.world.processes());
        links.into_iter().for_each(|link| self.apply(Change::Cut(link)));
        Ok(())
    }

    fn split(&mut self, members: &[NodeId]) -> Result<(), BadInput> {
        if NodeId::all(self.world.processes()).all(|node| members.contains(&node)) {
            refuse!("it leaves nobody on the other side");
        }
        self.disrupt(Disruption::Split(Side::of(members.iter().copied())));
        Ok(())
    }

    fn follow(&mut self, mut drain: Drain) -> Result<(), BadInput> {
        while let Some(step) = drain.next_step(self) {
            self.check_length()?;
            self.perform(&step)?;
        }
        Ok(())
    }
}

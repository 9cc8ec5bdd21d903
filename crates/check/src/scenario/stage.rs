//! Carries out the steps of a scenario, and says why one is not possible.

use mutexlab_core::{NodeId, Phase, Timer};
use mutexlab_harness::faults::{Change, Link, Notice, Status, Transition};
use mutexlab_harness::setting::Target;
use mutexlab_harness::trace::Cause;
use mutexlab_harness::{BadInput, Network, bad_input, names, refuse};

use super::course::Course;
use super::recorder::Recorder;
use super::statement::{Move, Selector, Verb, kind_word};
use crate::model::{Broken, Cluster, Envelope, Posted, Setup, World};

/// The most steps in one replay.
const MAX_STEPS: usize = 100_000;
/// The most text in one replay. States that keep growing would fill the memory in fewer steps.
const MAX_TEXT_MIB: usize = 128;

/// A world in which a scenario picks the steps.
pub(super) struct Stage<'a> {
    pub world: World<'a, Recorder>,
    /// The misuse that ended the run.
    pub broken: Option<Broken>,
}

/// Where an envelope is: in whose inbox, and at which position.
pub(super) type Place = (NodeId, usize);

impl<'a> Stage<'a> {
    /// A cluster that has started.
    pub fn new(setup: &'a Setup, absent: &[NodeId]) -> Self {
        let mut world = World::new(setup, absent, Recorder::default());
        let broken = world.start().err();
        Self { world, broken }
    }

    pub fn perform(&mut self, step: &Move) -> Result<(), BadInput> {
        match *step {
            Move::At(verb, node) => self.act(verb, self.resolve(node)?),
            Move::Deliver(ref selector) => self.each_selected(selector, Self::deliver),
            Move::Lose(ref selector) => self.each_selected(selector, |stage, (to, position)| {
                stage.world.lose(to, position);
                Ok(())
            }),
            Move::DeliverAll => self.follow(Course::deliver_all()),
            Move::Settle => self.follow(Course::settle()),
            Move::Timer(node, timer) => self.fire(self.resolve(node)?, timer),
            Move::Notify { node, about } => self.notify(self.resolve(node)?, about),
            Move::Suspect { peer, by } => self.suspect(self.link(peer, by)?, Notice::Suspect),
            Move::Trust { peer, by } => self.suspect(self.link(peer, by)?, Notice::Trust),
            Move::Cut(from, to) => self.link(from, to).map(|link| self.apply(Change::Cut(link))),
            Move::Heal(from, to) => self.heal(self.link(from, to)?),
            Move::HealAll => Vec::from_iter(self.world.faults().cuts())
                .into_iter()
                .try_for_each(|it| self.heal(it)),
            Move::Partition(ref sides) => self.partition(sides),
        }
    }

    pub fn check_length(&self) -> Result<(), BadInput> {
        let Recorder { steps, messages, .. } = &self.world.observer;
        if steps.len().max(messages.len()) > MAX_STEPS {
            refuse!("the run goes on past {MAX_STEPS} steps or messages, the most in a scenario");
        }
        if self.world.observer.text_bytes > MAX_TEXT_MIB << 20 {
            refuse!(
                "the run's states and messages pass {MAX_TEXT_MIB} MiB, the most in a scenario"
            );
        }
        Ok(())
    }

    pub fn resolve(&self, target: Target) -> Result<NodeId, BadInput> {
        let world = &self.world;
        let serves = |&node: &NodeId| world.site(node).process.is_server(world.setup.nodes);
        let mut all = NodeId::all(world.processes());
        match target {
            Target::Node(node) if node.index() < world.processes() => Ok(node),
            Target::Node(node) => {
                refuse!("there is no node {node}; the ids go from 0 to {}", world.processes() - 1)
            }
            Target::Holder => {
                let mut latest_first = world.observer.entries.iter().rev().copied();
                let holder = latest_first.find(|&node| world.phase(node) == Phase::Inside);
                holder.ok_or_else(|| bad_input!("nobody is inside, so there is no holder"))
            }
            Target::Server => {
                let live = all.clone().filter(|&node| world.is_up(node)).find(serves);
                live.or_else(|| all.find(serves)).ok_or_else(|| bad_input!("there is no server"))
            }
        }
    }

    fn link(&self, from: Target, to: Target) -> Result<Link, BadInput> {
        let link = Link { from: self.resolve(from)?, to: self.resolve(to)? };
        if link.from == link.to {
            refuse!("it names node {} twice", link.to);
        }
        Ok(link)
    }

    fn record(&mut self, outcome: Result<(), Broken>) {
        self.broken = self.broken.take().or(outcome.err());
    }

    fn happen(&mut self, node: NodeId, cause: Cause) {
        let outcome = self.world.happen(node, cause);
        self.record(outcome);
    }

    fn apply(&mut self, change: Change) {
        let outcome = self.world.apply(change);
        self.record(outcome);
    }

    /// How `node` stands, as the reason why a step is not possible.
    fn standing(&self, node: NodeId) -> BadInput {
        match self.world.status(node) {
            Status::Running => bad_input!("node {node} is {}", self.world.phase(node)),
            Status::Paused => bad_input!("node {node} is paused"),
            Status::Absent => bad_input!("node {node} has not joined"),
            Status::Crashed => bad_input!("node {node} has crashed"),
            Status::Gone => bad_input!("node {node} has left"),
        }
    }

    fn require_running(&self, node: NodeId) -> Result<(), BadInput> {
        if self.world.status(node) == Status::Running { Ok(()) } else { Err(self.standing(node)) }
    }

    fn allow(&self, verb: Verb, node: NodeId) -> Result<(), BadInput> {
        let is =
            |phase| self.world.status(node) == Status::Running && self.world.phase(node) == phase;
        match verb {
            Verb::Request if node.index() >= self.world.setup.nodes => {
                refuse!("process {node} is a server, and servers never request")
            }
            Verb::Request if is(Phase::Idle) => Ok(()),
            Verb::Release if is(Phase::Inside) => Ok(()),
            Verb::Transit(transition) if self.world.allows(node, transition) => Ok(()),
            Verb::Transit(Transition::Restart) if self.world.is_up(node) => {
                refuse!("node {node} is up")
            }
            Verb::Transit(Transition::Join) if self.world.is_up(node) => {
                refuse!("node {node} is up; a joiner needs the header line `absent {node}`")
            }
            Verb::Transit(Transition::Resume) => refuse!("node {node} is not paused"),
            _ => Err(self.standing(node)),
        }
    }

    fn act(&mut self, verb: Verb, node: NodeId) -> Result<(), BadInput> {
        self.allow(verb, node)?;
        match verb {
            Verb::Request => self.happen(node, Cause::Request),
            Verb::Release => self.happen(node, Cause::Release),
            Verb::Transit(transition) => self.apply(Change::Process(node, transition)),
        }
        Ok(())
    }

    fn envelope(&self, (to, position): Place) -> &Envelope<Posted> {
        &self.world.inbox(to).envelopes()[position]
    }

    /// Everything in flight: the notices, and then the messages from the oldest on.
    pub fn places(&self) -> Vec<Place> {
        let inbox = |to| (0..self.world.inbox(to).envelopes().len()).map(move |at| (to, at));
        let mut places: Vec<Place> = NodeId::all(self.world.processes()).flat_map(inbox).collect();
        places.sort_by_key(|&place| self.envelope(place).message().map(|posted| posted.index));
        places
    }

    /// The messages in flight that fit, oldest first.
    pub fn select(&self, selector: &Selector) -> Result<Vec<Place>, BadInput> {
        let from = selector.from.map(|end| self.resolve(end)).transpose()?;
        let to = selector.to.map(|end| self.resolve(end)).transpose()?;
        let fits = |&place: &Place| {
            let envelope = self.envelope(place);
            let is_of_kind = |posted: &Posted| {
                selector.kind.as_ref().is_none_or(|kind| *kind == kind_word(posted.message.kind()))
            };
            to.is_none_or(|to| to == place.0)
                && from.is_none_or(|from| from == envelope.from)
                && envelope.message().is_some_and(is_of_kind)
        };
        Ok(self.places().into_iter().filter(fits).skip(selector.skip).collect())
    }

    /// Acts on the one message that `selector` names or, if it says `all`, on each that fits now.
    fn each_selected(
        &mut self,
        selector: &Selector,
        act: impl Fn(&mut Self, Place) -> Result<(), BadInput>,
    ) -> Result<(), BadInput> {
        let fitting = self.select(selector)?.len();
        if fitting == 0 {
            refuse!("no such message is in flight");
        }
        let count = if selector.from.is_some() && selector.to.is_some() { 1 } else { fitting };
        for _ in 0..count {
            // Positions shift, but what a step sends is younger than all that was there before.
            match self.select(selector)?.first() {
                Some(&oldest) if self.broken.is_none() => act(self, oldest)?,
                _ => break,
            }
        }
        Ok(())
    }

    fn can_arrive(&self, (to, position): Place) -> bool {
        let inbox = self.world.inbox(to);
        !self.is_paused(to) && inbox.can_arrive(position, self.world.setup.network)
    }

    fn deliver(&mut self, place @ (to, position): Place) -> Result<(), BadInput> {
        self.require_running(to)?;
        if !self.can_arrive(place) {
            let from = self.envelope(place).from;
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
        let fits = |envelope: &Envelope<Posted>| {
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
        let running = self.world.site(node).timers();
        let fitting: Vec<Timer> = running.filter(|&it| timer.is_none_or(|t| t == it)).collect();
        match fitting[..] {
            [] => refuse!("node {node} has no such timer running"),
            [timer] => self.happen(node, Cause::Timer(timer)),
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

    fn follow(&mut self, mut course: Course) -> Result<(), BadInput> {
        while let Some(step) = course.next_step(self) {
            self.check_length()?;
            self.perform(&step)?;
        }
        Ok(())
    }

    pub fn is_paused(&self, node: NodeId) -> bool {
        self.world.status(node) == Status::Paused
    }

    /// What can arrive now, in the order of [`places`](Self::places).
    pub fn arrivals(&self) -> impl Iterator<Item = Place> {
        self.places().into_iter().filter(|&place| self.can_arrive(place))
    }

    /// The step that delivers the envelope at `place`.
    pub fn name(&self, place @ (to, _): Place) -> Move {
        match self.envelope(place) {
            notice if notice.is_notice() => {
                Move::Notify { node: to.into(), about: Some(notice.from.into()) }
            }
            _ => Move::Deliver(self.selector(place)),
        }
    }

    /// What picks the message at `place`, and no other.
    pub fn selector(&self, place @ (to, position): Place) -> Selector {
        let kind_of =
            |it: &Envelope<Posted>| it.message().map(|posted| kind_word(posted.message.kind()));
        let (envelope, inbox) = (self.envelope(place), self.world.inbox(to));
        let kind = kind_of(envelope);
        let older = &inbox.envelopes()[inbox.link(envelope.from).start..position];
        let skip = older.iter().filter(|older| kind_of(older) == kind).count();
        Selector { from: Some(envelope.from.into()), to: Some(to.into()), kind, skip }
    }

    /// The steps that are possible now, other than new faults.
    pub fn possible(&self) -> Vec<Move> {
        let mut steps: Vec<Move> = self.arrivals().map(|place| self.name(place)).collect();
        let all = NodeId::all(self.world.processes());
        let ways_on =
            [Transition::Resume, Transition::Restart, Transition::Join].map(Verb::Transit);
        for verb in [Verb::Release, Verb::Request].into_iter().chain(ways_on) {
            let allowed = all.clone().filter(|&node| self.allow(verb, node).is_ok());
            steps.extend(allowed.map(|node| Move::At(verb, node.into())));
        }
        for node in all.filter(|&node| !self.is_paused(node)) {
            let timers = self.world.site(node).timers();
            steps.extend(timers.map(|timer| Move::Timer(node.into(), Some(timer))));
        }
        steps
    }
}

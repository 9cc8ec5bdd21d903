//! Carries out the steps of a scenario, and says why one is not possible.

use mutexlab_core::{NodeId, Phase, Timer};
use mutexlab_harness::faults::{Change, Link, Notice, Status, Transition};
use mutexlab_harness::setting::Target;
use mutexlab_harness::trace::Cause;
use mutexlab_harness::{BadInput, Network, bad_input, names, refuse};

use super::drain::Drain;
use super::recorder::Recorder;
use super::statement::{Command, Selector, Verb, kind_word};
use crate::model::{Cluster, Envelope, ProcessMisuse, SentMessage, Setup, World};

/// The most steps in one replay.
const MAX_STEPS: usize = 100_000;
/// The most text in one replay. States that keep growing would fill the memory in fewer steps.
const MAX_TEXT_MIB: usize = 128;

/// A world in which a scenario picks the steps.
pub(super) struct Interpreter<'a> {
    pub world: World<'a, Recorder>,
    /// The misuse that ended the run.
    pub misuse: Option<ProcessMisuse>,
}

/// Where an envelope is: in whose inbox, and at which position.
pub(super) type InboxPosition = (NodeId, usize);

impl<'a> Interpreter<'a> {
    /// A cluster that has started.
    pub fn new(setup: &'a Setup, absent: &[NodeId]) -> Self {
        let mut world = World::new(setup, absent, Recorder::default());
        let misuse = world.start().err();
        Self { world, misuse }
    }

    pub fn perform(&mut self, step: &Command) -> Result<(), BadInput> {
        match *step {
            Command::At(verb, node) => self.act(verb, self.resolve(node)?),
            Command::Deliver(ref selector) => self.each_selected(selector, Self::deliver),
            Command::Lose(ref selector) => {
                self.each_selected(selector, |interpreter, (to, position)| {
                    interpreter.world.lose(to, position);
                    Ok(())
                })
            }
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
        let serves = |&node: &NodeId| world.local_state(node).process.is_server(world.setup.nodes);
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

    fn record(&mut self, outcome: Result<(), ProcessMisuse>) {
        self.misuse = self.misuse.take().or(outcome.err());
    }

    fn happen(&mut self, node: NodeId, cause: Cause) {
        let outcome = self.world.happen(node, cause);
        self.record(outcome);
    }

    fn apply(&mut self, change: Change) {
        let outcome = self.world.apply(change);
        self.record(outcome);
    }

    /// The status of `node`, as the reason why a step is not possible.
    fn status_as_reason(&self, node: NodeId) -> BadInput {
        match self.world.status(node) {
            Status::Running => bad_input!("node {node} is {}", self.world.phase(node)),
            Status::Paused => bad_input!("node {node} is paused"),
            Status::Absent => bad_input!("node {node} has not joined"),
            Status::Crashed => bad_input!("node {node} has crashed"),
            Status::Gone => bad_input!("node {node} has left"),
        }
    }

    fn require_running(&self, node: NodeId) -> Result<(), BadInput> {
        if self.world.status(node) == Status::Running {
            Ok(())
        } else {
            Err(self.status_as_reason(node))
        }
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
            _ => Err(self.status_as_reason(node)),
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

    fn envelope(&self, (to, position): InboxPosition) -> &Envelope<SentMessage> {
        &self.world.inbox(to).envelopes()[position]
    }

    /// Everything in flight: the notices, and then the messages from the oldest on.
    pub fn places(&self) -> Vec<InboxPosition> {
        let inbox = |to| (0..self.world.inbox(to).envelopes().len()).map(move |at| (to, at));
        let mut places: Vec<InboxPosition> =
            NodeId::all(self.world.processes()).flat_map(inbox).collect();
        places.sort_by_key(|&place| self.envelope(place).message().map(|sent| sent.index));
        places
    }

    /// The messages in flight that fit, oldest first.
    pub fn select(&self, selector: &Selector) -> Result<Vec<InboxPosition>, BadInput> {
        let from = selector.from.map(|end| self.resolve(end)).transpose()?;
        let to = selector.to.map(|end| self.resolve(end)).transpose()?;
        let fits = |&place: &InboxPosition| {
            let envelope = self.envelope(place);
            let is_of_kind = |sent: &SentMessage| {
                selector.kind.as_ref().is_none_or(|kind| *kind == kind_word(sent.message.kind()))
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
        act: impl Fn(&mut Self, InboxPosition) -> Result<(), BadInput>,
    ) -> Result<(), BadInput> {
        let fitting = self.select(selector)?.len();
        if fitting == 0 {
            refuse!("no such message is in flight");
        }
        let count = if selector.from.is_some() && selector.to.is_some() { 1 } else { fitting };
        for _ in 0..count {
            // Positions shift, but what a step sends is younger than all that was there before.
            match self.select(selector)?.first() {
                Some(&oldest) if self.misuse.is_none() => act(self, oldest)?,
                _ => break,
            }
        }
        Ok(())
    }

    fn can_arrive(&self, (to, position): InboxPosition) -> bool {
        let inbox = self.world.inbox(to);
        !self.is_paused(to) && inbox.can_arrive(position, self.world.setup.network)
    }

    fn deliver(&mut self, place @ (to, position): InboxPosition) -> Result<(), BadInput> {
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
        let running = self.world.local_state(node).timers();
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

    fn follow(&mut self, mut drain: Drain) -> Result<(), BadInput> {
        while let Some(step) = drain.next_step(self) {
            self.check_length()?;
            self.perform(&step)?;
        }
        Ok(())
    }

    pub fn is_paused(&self, node: NodeId) -> bool {
        self.world.status(node) == Status::Paused
    }

    /// What can arrive now, in the order of [`places`](Self::places).
    pub fn arrivals(&self) -> impl Iterator<Item = InboxPosition> {
        self.places().into_iter().filter(|&place| self.can_arrive(place))
    }

    /// The step that delivers the envelope at `place`.
    pub fn name(&self, place @ (to, _): InboxPosition) -> Command {
        match self.envelope(place) {
            notice if notice.is_notice() => {
                Command::Notify { node: to.into(), about: Some(notice.from.into()) }
            }
            _ => Command::Deliver(self.selector(place)),
        }
    }

    /// What picks the message at `place`, and no other.
    pub fn selector(&self, place @ (to, position): InboxPosition) -> Selector {
        let kind_of =
            |it: &Envelope<SentMessage>| it.message().map(|sent| kind_word(sent.message.kind()));
        let (envelope, inbox) = (self.envelope(place), self.world.inbox(to));
        let kind = kind_of(envelope);
        let older = &inbox.envelopes()[inbox.link(envelope.from).start..position];
        let skip = older.iter().filter(|older| kind_of(older) == kind).count();
        Selector { from: Some(envelope.from.into()), to: Some(to.into()), kind, skip }
    }

    /// The steps that are possible now, other than new faults.
    pub fn possible(&self) -> Vec<Command> {
        let mut steps: Vec<Command> = self.arrivals().map(|place| self.name(place)).collect();
        let all = NodeId::all(self.world.processes());
        let ways_on =
            [Transition::Resume, Transition::Restart, Transition::Join].map(Verb::Transit);
        for verb in [Verb::Release, Verb::Request].into_iter().chain(ways_on) {
            let allowed = all.clone().filter(|&node| self.allow(verb, node).is_ok());
            steps.extend(allowed.map(|node| Command::At(verb, node.into())));
        }
        for node in all.filter(|&node| !self.is_paused(node)) {
            let timers = self.world.local_state(node).timers();
            steps.extend(timers.map(|timer| Command::Timer(node.into(), Some(timer))));
        }
        steps
    }
}

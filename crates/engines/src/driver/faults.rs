//! Carries out at a driver's processes what the model of faults asks for.

use mutexlab_core::{NodeId, Phase};
use mutexlab_harness::Time;
use mutexlab_harness::faults::{Effect, Link, Notice, Status};
use mutexlab_harness::monitor::Resource;
use mutexlab_harness::rows::Engine;
use mutexlab_harness::trace::{Action, Cause};

use super::{Driver, report};
use crate::faults::Candidate;
use crate::host::Host;
use crate::run::AppliedChanges;
use crate::task::{Incarnation, Task, TaskKind, Work};

impl Driver<'_> {
    /// The status of this incarnation of `node`.
    #[inline]
    pub(super) fn status(
        &self,
        host: &mut impl Host,
        node: NodeId,
        incarnation: Option<Incarnation>,
    ) -> Status {
        match incarnation.filter(|_| self.has_faults) {
            Some(incarnation) => host.with_run(|run, _| run.status(node, incarnation)),
            None => Status::Running,
        }
    }

    /// Keeps `work` until the pause of `node` ends.
    pub(super) fn hold(&mut self, node: NodeId, work: Work) {
        self.held.entry(node).or_default().push(work);
    }

    /// Lets every fault occur that is due and that `node` is now a target for.
    #[inline]
    pub(super) fn begin_due_faults(&mut self, host: &mut impl Host, node: NodeId) {
        while self.has_faults_to_come
            && host.now() >= self.network.calm.during.end
            && self.begin_fault(host, node)
        {}
    }

    #[inline(never)]
    fn begin_fault(&mut self, host: &mut impl Host, node: NodeId) -> bool {
        let phases = self.locks().map(|lock| self.cluster.phase(self.slots.of(node, lock)));
        let phase = phases.max().unwrap_or(Phase::Idle);
        let is_server = self.is_server(node);
        let (applied, more_to_come) = host.with_run(|run, now| {
            let candidate =
                Candidate { id: node, phase, is_holder: run.monitor.is_holder(node), is_server };
            (run.begin_fault(candidate, now), run.has_faults_to_come())
        });
        self.has_faults_to_come = more_to_come;
        applied.map(|applied| self.follow_changes(host, applied)).is_some()
    }

    pub(super) fn is_server(&self, node: NodeId) -> bool {
        self.cluster.is_server(self.slots.of(node, Resource::FIRST), self.setting.nodes)
    }

    pub(super) fn follow_changes(&mut self, host: &mut impl Host, applied: AppliedChanges) {
        applied.changes.into_iter().for_each(|change| self.note_choice(Action::Change(change)));
        self.look_for_calm(host);
        self.follow_effects(host, applied.effects);
    }

    /// Only the simulator can rely on a calm, since a thread may handle a message late.
    pub(super) fn look_for_calm(&mut self, host: &mut impl Host) {
        if self.setting.engine == Engine::Sim {
            let calm = host.with_run(|run, now| run.calm(now));
            // What costs its receiver time, a notice too, may be handled long after it arrives.
            let may_outlast = self.setting.handle_cost > Time::ZERO;
            self.network.calm =
                if may_outlast || self.tracer.is_some() { calm.without_messages() } else { calm };
        }
    }

    pub(super) fn follow_effects(&mut self, host: &mut impl Host, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Reset(node, cause) => {
                    self.reset(host, node);
                    self.trace(host.now(), node, cause);
                    self.release_held(host, node);
                }
                Effect::Step(node, cause) => {
                    self.tell_every_lock(host, node, cause);
                    if cause == Cause::Resume {
                        self.release_held(host, node);
                    }
                }
                Effect::Notify(..) => unreachable!("the injector sends the notices"),
            }
        }
    }

    /// What is on its way to `node` is meant for an incarnation that is gone, and so is lost.
    fn reset(&mut self, host: &mut impl Host, node: NodeId) {
        for lock in self.locks() {
            let (slot, index) = (self.slots.of(node, lock), self.slots.of(node, Resource::FIRST));
            if let Err(misuse) = self.cluster.crash(slot, &*self.initial, index) {
                report(host, node, &misuse);
            }
        }
        self.timers.retain(|&(owner, ..), _| owner != node);
        self.network.wire.forget_work(node);
    }

    fn release_held(&mut self, host: &mut impl Host, node: NodeId) {
        for work in self.held.remove(&node).unwrap_or_default() {
            self.handle(host, work);
        }
    }

    /// A notice waits its turn behind the messages that arrived before it.
    pub(super) fn receive_notice(&mut self, host: &mut impl Host, task: Task) {
        let TaskKind::Notice { peer, notice, paid } = task.kind else { return };
        if paid || self.setting.handle_cost == Time::ZERO {
            return self.hear(host, Link { from: peer, to: task.node }, notice);
        }
        let at = self.network.wire.spend(task.node, self.setting.handle_cost, host.now());
        host.schedule(at, Task { kind: TaskKind::Notice { peer, notice, paid: true }, ..task });
    }

    pub(super) fn hear(&mut self, host: &mut impl Host, link: Link, notice: Notice) {
        self.note_choice(Action::Hear(link, notice));
        if let Some(cause) = host.with_run(|run, now| run.hear(link, notice, now)) {
            self.tell_every_lock(host, link.to, cause);
        }
    }
}

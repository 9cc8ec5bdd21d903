//! One process of an algorithm whose steps a program takes.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::resume_unwind;
use std::sync::Arc;

use mutexlab_core::{
    About, Dispatch, Expected, MutexAlgorithm, NodeId, Outbox, Regime, Regions, Saved, SetupError,
    Timer, View, Withdrawal,
};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use crate::about::Extra;
use crate::json::{Json, Shown, show_fields};
use crate::message::Message;
use crate::options::{Configured, Options};
use crate::program::with_margin;
use crate::protocol::{Answer, Question, SHARED_REQUEST};

/// Looking further ahead would cost more than it saves.
const MOST_FORESEEN: usize = 256;

/// A process whose state is JSON, and whose handlers are in a [`Program`](crate::Program).
#[derive(Clone)]
pub struct Node {
    me: NodeId,
    state: Json,
    cluster: Arc<Cluster>,
}

struct Cluster {
    configured: Arc<Configured>,
    nodes: usize,
    processes: usize,
    /// What went wrong when the program was asked for this cluster. It is a misuse in the first step.
    failure: Option<Arc<str>>,
}

impl Node {
    fn all(
        nodes: usize,
        regions: Option<Value>,
        options: &Options,
    ) -> Result<Vec<Self>, SetupError> {
        let configured = options.configured.clone().ok_or("no program was given")?;
        let mut fields = json!({ "nodes": nodes, "options": options.values()});
        if let Some(regions) = regions {
            fields["regions"] = regions;
        }
        let outcome = configured.program.ask(&Question::new("cluster", fields));
        if let Some(refusal) = outcome.as_ref().ok().and_then(|answer| answer.error.as_deref()) {
            return Err(refusal.into());
        }
        let states = outcome.and_then(|answer| {
            let states = answer.states.clone().filter(|states| states.len() >= nodes);
            states.ok_or_else(|| "the answer of `cluster` needs `states`, one for each node".into())
        });
        let failure = states.as_ref().err().cloned();
        let states = states.unwrap_or_else(|_| vec![Json::null(); nodes]);
        let cluster = Arc::new(Cluster { configured, nodes, processes: states.len(), failure });
        let node = |(me, state)| Self { me, state, cluster: cluster.clone() };
        Ok(NodeId::all(states.len()).zip(states).map(node).collect())
    }

    /// `more` is further fields, each after a comma.
    fn question(&self, op: &'static str, more: fmt::Arguments<'_>) -> Question {
        let (me, state, Cluster { nodes, processes, .. }) =
            (self.me, self.state.text(), &*self.cluster);
        let word = if op == SHARED_REQUEST { "request" } else { op };
        let line = format!(
            r#"{{"op":"{word}","me":{me},"nodes":{nodes},"processes":{processes},"state":{state}{more}}}"#
        );
        Question { op, line }
    }

    fn arrival(&self, from: NodeId, message: &Message) -> Question {
        self.question("message", format_args!(r#","from":{from},"message":{}"#, message.text()))
    }

    fn ask(&self, question: &Question) -> Arc<Answer> {
        if let Some(story) = &self.cluster.failure {
            misuse(story.to_string());
        }
        let outcome = self.cluster.configured.program.ask(question);
        let answer = outcome.unwrap_or_else(|story| misuse(story.to_string()));
        match &answer.error {
            Some(error) => misuse(format!("`{}` failed: {error}", question.op)),
            None => answer,
        }
    }

    fn change_state(&mut self, op: &'static str, more: fmt::Arguments<'_>) -> Arc<Answer> {
        self.take_step(&self.question(op, more))
    }

    fn take_step(&mut self, question: &Question) -> Arc<Answer> {
        let (answer, op) = (self.ask(question), question.op);
        let state = answer.state.clone();
        self.state =
            state.unwrap_or_else(|| misuse(format!("the answer of `{op}` has no `state`")));
        answer
    }

    fn answers(&self, extra: Extra) -> bool {
        self.cluster.failure.is_none() && self.cluster.configured.description.answers(extra)
    }

    /// Asks what no step depends on, if the program has an answer to it.
    fn inquire(&self, extra: Extra, op: &'static str) -> Option<Arc<Answer>> {
        let question = self.answers(extra).then(|| self.question(op, format_args!("")))?;
        self.cluster.configured.program.inquire(&question).ok()
    }
}

/// Leaves the handler as a panic does, which `Process` turns into a finding. No panic is printed.
fn misuse(story: String) -> ! {
    resume_unwind(Box::new(mutexlab_core::Misuse::Failed(with_margin(&story))))
}

impl MutexAlgorithm for Node {
    type Message = Message;
    type Options = Options;

    const ABOUT: About = About::new("program", "An algorithm in another language");

    fn about(options: &Options) -> About {
        options.configured.as_ref().map_or(Self::ABOUT, |configured| configured.about)
    }

    fn cluster(nodes: usize, options: &Options) -> Result<Vec<Self>, SetupError> {
        Self::all(nodes, None, options)
    }

    fn cluster_in(regions: &Regions, options: &Options) -> Result<Vec<Self>, SetupError> {
        let of_nodes: Vec<_> = NodeId::all(regions.nodes()).map(|node| regions.of(node)).collect();
        let (count, server) = (regions.count(), regions.server_region());
        let described = json!({"count": count, "of_nodes": of_nodes, "server_region": server});
        Self::all(regions.nodes(), Some(described), options)
    }

    fn region(&self) -> Option<usize> {
        self.inquire(Extra::Region, "region")?.region
    }

    fn on_start(&mut self, out: &mut Outbox<Message>) {
        self.change_state("start", format_args!("")).carry_out(out);
    }

    fn on_request(&mut self, out: &mut Outbox<Message>) {
        self.change_state("request", format_args!("")).carry_out(out);
    }

    fn on_request_shared(&mut self, out: &mut Outbox<Message>) {
        self.change_state(SHARED_REQUEST, format_args!(r#","shared":true"#)).carry_out(out);
    }

    fn on_message(&mut self, from: NodeId, message: Message, out: &mut Outbox<Message>) {
        self.take_step(&self.arrival(from, &message)).carry_out(out);
    }

    /// A process's state is known only for the first message that it gets.
    fn foresee<'a>(arrivals: impl Iterator<Item = (&'a Self, NodeId, &'a Message)>) {
        let mut arrivals = arrivals.take(MOST_FORESEEN).peekable();
        let Some(&(Self { cluster, .. }, ..)) = arrivals.peek() else { return };
        if cluster.configured.program.gains_by_foresight() {
            let mut seen = FxHashSet::default();
            let firsts = arrivals.filter(|(node, ..)| seen.insert(node.me));
            let questions = firsts.map(|(node, from, message)| node.arrival(from, message));
            cluster.configured.program.foresee(questions);
        }
    }

    fn on_release(&mut self, out: &mut Outbox<Message>) {
        self.change_state("release", format_args!("")).carry_out(out);
    }

    fn on_withdraw(&mut self, out: &mut Outbox<Message>) -> Withdrawal {
        if self.cluster.configured.description.handles_withdrawals == Some(false) {
            out.leave_unhandled();
            return Withdrawal::Pending;
        }
        let answer = self.change_state("withdraw", format_args!(""));
        answer.carry_out(out);
        if answer.cancelled == Some(true) { Withdrawal::Cancelled } else { Withdrawal::Pending }
    }

    fn on_timer(&mut self, Timer(timer): Timer, out: &mut Outbox<Message>) {
        self.change_state("timer", format_args!(r#","timer":{timer}"#)).carry_out(out);
    }

    fn on_peer_down(&mut self, peer: NodeId, out: &mut Outbox<Message>) {
        if self.cluster.configured.description.uses_detector == Some(false) {
            return out.leave_unhandled();
        }
        self.change_state("peer_down", format_args!(r#","peer":{peer}"#)).carry_out(out);
    }

    fn on_peer_up(&mut self, peer: NodeId, out: &mut Outbox<Message>) {
        self.change_state("peer_up", format_args!(r#","peer":{peer}"#)).carry_out(out);
    }

    fn on_restart(&mut self, out: &mut Outbox<Message>) {
        self.change_state("restart", format_args!("")).carry_out(out);
    }

    fn save(&self) -> Saved {
        let answer =
            self.answers(Extra::Save).then(|| self.ask(&self.question("save", format_args!(""))));
        let saved = answer.and_then(|answer| Some(Saved::new(&answer.saved.as_ref()?.text())));
        saved.unwrap_or_default()
    }

    fn restore(&mut self, saved: &Saved) {
        self.change_state("restore", format_args!(r#","saved":{}"#, saved.get::<String>()));
    }

    fn view(&self, _: NodeId) -> View {
        if let Some(answer) = self.inquire(Extra::View, "view") {
            return answer.view();
        }
        // With a field for each part of the state, a page can mark the part that a step changed.
        let Value::Object(fields) = self.state.value() else { return View::default() };
        fields.iter().fold(View::default(), |view, (name, it)| view.field(name, Shown(it)))
    }

    fn is_server(&self) -> Option<bool> {
        self.inquire(Extra::IsServer, "is_server")?.is_server
    }

    fn expected(nodes: usize, regime: Regime, options: &Options) -> Expected {
        let regime = match regime {
            Regime::Light => "light",
            Regime::Saturated => "saturated",
            Regime::General => "general",
        };
        let fields = json!({"nodes": nodes, "regime": regime, "options": options.values()});
        let configured = options.configured.as_ref();
        let configured = configured.filter(|it| it.description.answers(Extra::Expected));
        let answer =
            configured.and_then(|it| it.program.inquire(&Question::new("expected", fields)).ok());
        answer.map(|answer| answer.expected()).unwrap_or_default()
    }
}

/// `Process` compares the ids, and nodes of different clusters never meet.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.state.value() {
            Value::Object(fields) => show_fields("Node", &fields, f),
            other => Shown(&other).fmt(f),
        }
    }
}

//! Small locks, each with something that a check has to cope with.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};

use mutexlab_core::{
    About, Message, MutexAlgorithm, NoOptions, NodeId, Outbox, SetupError, Tolerates,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Note {
    Request,
    Token,
    Release,
    Echo,
}

impl Message for Note {
    fn kind(&self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Token => "token",
            Self::Release => "release",
            Self::Echo => "echo",
        }
    }
}

/// Raymond's algorithm without its `asked` flag: it asks once more for each request that it queues.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Forgetful {
    holder: NodeId,
    queue: VecDeque<NodeId>,
    using: bool,
}

impl MutexAlgorithm for Forgetful {
    type Message = Note;
    type Options = NoOptions;
    const ABOUT: About = About::new("forgetful", "");

    fn cluster(nodes: usize, _: &NoOptions) -> Result<Vec<Self>, SetupError> {
        let parents = (0..nodes).map(|me| NodeId::new(me.saturating_sub(1) / 2));
        Ok(parents.map(|holder| Self { holder, queue: VecDeque::new(), using: false }).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Note>) {
        self.queue.push_back(out.me());
        self.serve(out);
    }

    fn on_message(&mut self, from: NodeId, note: Note, out: &mut Outbox<Note>) {
        match note {
            Note::Token => self.holder = out.me(),
            _ => self.queue.push_back(from),
        }
        self.serve(out);
    }

    fn on_release(&mut self, out: &mut Outbox<Note>) {
        self.using = false;
        self.serve(out);
    }
}

impl Forgetful {
    fn serve(&mut self, out: &mut Outbox<Note>) {
        if self.holder == out.me()
            && !self.using
            && let Some(head) = self.queue.pop_front()
        {
            (self.holder, self.using) = (head, head == out.me());
            if self.using { out.enter() } else { out.send(head, Note::Token) }
        }
        if self.holder != out.me() && !self.queue.is_empty() {
            out.send(self.holder, Note::Request);
        }
    }
}

/// Node 0 grants the lock, and nothing recovers from its crash. It claims the opposite if `CLAIMS`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chair<const CLAIMS: bool> {
    habits: Habits,
    is_chair: bool,
    queue: VecDeque<NodeId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Habits {
    /// Whether `is_server` names node 0.
    pub owns_up: bool,
    /// Whether it does so only while somebody has the lock.
    pub only_when_busy: bool,
    /// How many dedicated servers stand by and do nothing.
    pub spares: usize,
    /// Upon its release, this node sends so many echoes to node 0.
    pub shouts: Option<(usize, usize)>,
    /// How many echoes answer an echo.
    pub echoes: usize,
}

impl<const CLAIMS: bool> MutexAlgorithm for Chair<CLAIMS> {
    type Message = Note;
    type Options = Habits;
    const ABOUT: About =
        About::new("chair", "").tolerates(CLAIMS as usize, &[Tolerates::ServerCrash]);

    fn cluster(nodes: usize, &habits: &Habits) -> Result<Vec<Self>, SetupError> {
        let process = |me| Self { habits, is_chair: me == 0, queue: VecDeque::new() };
        Ok((0..nodes + habits.spares).map(process).collect())
    }

    fn on_request(&mut self, out: &mut Outbox<Note>) {
        out.send(NodeId::new(0), Note::Request);
    }

    fn on_message(&mut self, from: NodeId, note: Note, out: &mut Outbox<Note>) {
        let next = match note {
            Note::Token => return out.enter(),
            Note::Echo => return (0..self.habits.echoes).for_each(|_| out.send(from, note)),
            Note::Request => {
                self.queue.push_back(from);
                (self.queue.len() == 1).then_some(from)
            }
            Note::Release => {
                self.queue.pop_front();
                self.queue.front().copied()
            }
        };
        next.into_iter().for_each(|next| out.send(next, Note::Token));
    }

    fn on_release(&mut self, out: &mut Outbox<Note>) {
        out.send(NodeId::new(0), Note::Release);
        if let Some((_, count)) = self.habits.shouts.filter(|it| it.0 == out.me().index()) {
            (0..count).for_each(|_| out.send(NodeId::new(0), Note::Echo));
        }
    }

    fn is_server(&self) -> Option<bool> {
        let is_in_office = !self.habits.only_when_busy || !self.queue.is_empty();
        self.habits.owns_up.then_some(self.is_chair && is_in_office)
    }
}

/// The first four requests that the program ever sees enter at once, whatever the state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fickle;

impl MutexAlgorithm for Fickle {
    type Message = Note;
    type Options = NoOptions;
    const ABOUT: About = About::new("fickle", "");

    fn cluster(nodes: usize, _: &NoOptions) -> Result<Vec<Self>, SetupError> {
        Ok(vec![Self; nodes])
    }

    fn on_request(&mut self, out: &mut Outbox<Note>) {
        // Two for the sweep, and two for the search for a shortest run.
        static REQUESTS: AtomicUsize = AtomicUsize::new(0);
        if REQUESTS.fetch_add(1, Ordering::Relaxed) < 4 {
            out.enter();
        }
    }

    fn on_message(&mut self, _: NodeId, _: Note, _: &mut Outbox<Note>) {}

    fn on_release(&mut self, _: &mut Outbox<Note>) {}
}

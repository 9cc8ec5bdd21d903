//! The guard on one critical section.

use std::collections::VecDeque;

use mutexlab_core::{NodeId, Request, Sharing};

use crate::{Overlap, Time};

/// One of a run's locks, by its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource(u32);

impl Resource {
    /// The only one, in most runs.
    pub const FIRST: Self = Self(0);

    /// The resource at `index`.
    pub fn new(index: usize) -> Self {
        Self(index.try_into().expect("the number of resources is limited"))
    }

    /// Its position.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A number of requests, by their modes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally([u32; 2]);

impl Tally {
    /// No number of entries exceeds this rank.
    pub const UNKNOWN: Self = Self([u32::MAX; 2]);

    /// The number of those like `request`.
    #[inline]
    pub fn of(&mut self, request: Request) -> &mut u32 {
        &mut self.0[request.mode as usize]
    }

    /// The number of those that conflict with `request`.
    #[inline]
    pub fn rivals(self, sharing: Sharing, request: Request) -> u64 {
        let of = |other| if sharing.conflict(request, other) { self.count(other) } else { 0 };
        of(Request::EXCLUSIVE) + of(Request::SHARED)
    }

    #[inline]
    fn count(self, request: Request) -> u64 {
        self.0[request.mode as usize].into()
    }

    #[inline]
    fn total(self) -> u64 {
        self.count(Request::EXCLUSIVE) + self.count(Request::SHARED)
    }
}

/// Who is inside one critical section, and who made room for whom.
#[derive(Clone, Debug, Default)]
pub(super) struct Lock {
    /// Those that have entered or still wait.
    pub requests: Tally,
    pub entries: Tally,
    waiting: Tally,
    inside: Vec<(NodeId, Request)>,
    /// The oldest first. Only a semaphore has several.
    hand_overs: VecDeque<HandOver>,
    /// The times of its exits less those of its entries.
    balance: Usage,
}

/// An exit that made room for a waiter, which no entry has taken yet.
#[derive(Clone, Copy, Debug)]
struct HandOver {
    leaver: NodeId,
    request: Request,
    at: Time,
    /// The number of the entry that takes this room. Permits are taken in the order that they came free.
    entry: u64,
}

/// How much a lock has been used.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    /// The times for which its permits were taken, added up. Readers take the one permit together.
    pub permit_nanos: i128,
    /// The same for the holders that had no permit of their own.
    pub company_nanos: i128,
}

/// What an entry found.
pub(super) struct EntryOutcome {
    pub overlap: Option<Overlap>,
    pub sync_delay: Option<Time>,
}

impl Lock {
    #[inline]
    pub fn request(&mut self, request: Request) {
        *self.requests.of(request) += 1;
        *self.waiting.of(request) += 1;
    }

    #[inline(always)]
    pub fn enter(
        &mut self,
        sharing: Sharing,
        node: NodeId,
        request: Request,
        now: Time,
    ) -> EntryOutcome {
        *self.balance_of_next(sharing) -= i128::from(now.nanos());
        self.inside.push((node, request));
        *self.entries.of(request) += 1;
        *self.waiting.of(request) -= 1;
        let is_due = self.hand_overs.front().is_some_and(|it| it.entry == self.entries.total());
        // Nothing is handed over to the leaver itself, or from one reader to another. The entrant's
        // exit starts the clock anew.
        let hand_over = (is_due.then(|| self.hand_overs.pop_front()).flatten())
            .filter(|it| it.leaver != node && sharing.conflict(it.request, request));
        let overlap = match self.inside[..] {
            [_] => None,
            _ => Overlap::among(sharing, self.inside.iter().copied()),
        };
        EntryOutcome { overlap, sync_delay: hand_over.map(|it| now - it.at) }
    }

    #[inline(always)]
    pub fn exit(&mut self, sharing: Sharing, leaver: NodeId, request: Request, now: Time) {
        self.vacate(sharing, leaver, now);
        // The permits that were free already would have served all but the last of this many waiters.
        let free = sharing.permits().saturating_sub(self.inside.len()) as u64;
        if (1..=self.waiting.rivals(sharing, request)).contains(&free) {
            let entry = self.entries.total() + free;
            self.hand_overs.push_back(HandOver { leaver, request, at: now, entry });
        }
    }

    /// `node` is no longer inside, whether it left or crashed.
    #[inline]
    pub fn vacate(&mut self, sharing: Sharing, node: NodeId, now: Time) {
        self.inside.retain(|&(holder, _)| holder != node);
        *self.balance_of_next(sharing) += i128::from(now.nanos());
    }

    /// Where the time of one more holder counts.
    #[inline]
    fn balance_of_next(&mut self, sharing: Sharing) -> &mut i128 {
        let Usage { permit_nanos, company_nanos } = &mut self.balance;
        if self.inside.len() < sharing.permits() { permit_nanos } else { company_nanos }
    }

    /// A waiting node has given up or crashed.
    pub fn withdraw(&mut self, sharing: Sharing, request: Request) {
        *self.requests.of(request) -= 1;
        *self.waiting.of(request) -= 1;
        let (entries, waiting) = (self.entries.total(), self.waiting);
        self.hand_overs.retain(|it| it.entry <= entries + waiting.rivals(sharing, it.request));
    }

    /// How many nodes wait, if one is inside.
    pub fn waiters_behind_holder(&self) -> Option<u64> {
        (!self.inside.is_empty()).then_some(self.waiting.total())
    }

    /// Whether a node waits although there is room for it.
    pub fn is_stalled(&self, sharing: Sharing) -> bool {
        let mut wanted = [Request::EXCLUSIVE, Request::SHARED]
            .into_iter()
            .filter(|&it| self.waiting.count(it) > 0);
        wanted.any(|request| sharing.admits(request, self.inside.iter().map(|&(_, held)| held)))
    }

    /// How much it has been used, up to `now`.
    pub fn usage(&self, sharing: Sharing, now: Time) -> Usage {
        let (taken, now) = (self.inside.len().min(sharing.permits()), i128::from(now.nanos()));
        Usage {
            permit_nanos: self.balance.permit_nanos + now * taken as i128,
            company_nanos: self.balance.company_nanos + now * (self.inside.len() - taken) as i128,
        }
    }
}

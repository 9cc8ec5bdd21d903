//! Counts messages as they are sent.

use std::collections::BTreeMap;
use std::ops::Range;

use mutexlab_core::{Message, NodeId};
use postcard::ser_flavors::Size;

use crate::rows::{Measurement, Metric};
use crate::setting::Setting;

/// Above this, a bit for each pair of processes is too much memory.
const MAX_PROCESSES_WITH_LINKS: usize = 4_096;

/// How many bytes `message` counts for.
#[inline]
pub fn encoded_size(message: &impl Message) -> usize {
    postcard::serialize_with_flavor(message, Size::default())
        .expect("a message must know the lengths of its sequences and maps; drop #[serde(flatten)]")
}

/// The part of a run in which a message is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Before the first request after the warm-up.
    #[default]
    WarmUp,
    /// From there until the load goes off.
    Window,
    /// While the remaining requests are served.
    Drain,
    /// From the [last requests](crate::Event::LastRequests) on. These messages count for nothing.
    LastRequests,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 4] = [Self::WarmUp, Self::Window, Self::Drain, Self::LastRequests];
}

/// The messages of a run. Each thread counts its own, and the counts are merged at the end.
#[derive(Clone, Debug)]
pub struct Traffic {
    totals: Totals,
    stage: Stage,
    /// The totals at the two ends of the window, once they have passed.
    window: [Totals; 2],
    /// A bit for each sender and receiver; empty in large clusters.
    links: Vec<u64>,
    lost: u64,
    /// All of this as it was when the last requests began, if there are any.
    ended: Option<Box<Self>>,
}

#[derive(Clone, Debug, Default)]
struct Totals {
    bytes: u64,
    by_kind: Vec<(&'static str, u64)>,
    between_regions: u64,
    /// There is one more of these than there are processes.
    by_process: Vec<Counts>,
}

/// They lie together since a process that receives soon sends, and there may be a million.
#[derive(Clone, Copy, Debug, Default)]
struct Counts {
    sent: u64,
    /// How many more messages it received than the process before it, so that a message to a range
    /// of ids changes two numbers.
    receipt_step: i64,
}

impl Totals {
    fn new(processes: usize) -> Self {
        Self { by_process: vec![Counts::default(); processes + 1], ..Self::default() }
    }

    /// How many messages each process has sent and received.
    fn loads(&self) -> impl Iterator<Item = u64> + Clone {
        self.by_process.iter().scan(0, |received, counts| {
            *received += counts.receipt_step;
            Some(counts.sent + *received as u64)
        })
    }

    fn busiest_share(&self, before: &Self) -> Option<f64> {
        let loads = self.loads().zip(before.loads()).map(|(until, before)| until - before);
        let total: u64 = loads.clone().sum();
        loads.max().filter(|_| total > 0).map(|busiest| busiest as f64 / total as f64)
    }

    fn merge(&mut self, other: &Self) {
        for (ours, theirs) in self.by_process.iter_mut().zip(&other.by_process) {
            ours.sent += theirs.sent;
            ours.receipt_step += theirs.receipt_step;
        }
        self.bytes += other.bytes;
        self.between_regions += other.between_regions;
        self.by_kind.extend(&other.by_kind);
    }

    fn messages(&self) -> u64 {
        self.by_kind.iter().map(|(_, count)| count).sum()
    }

    fn kinds(&self) -> BTreeMap<&'static str, u64> {
        let mut counts = BTreeMap::new();
        for &(kind, count) in &self.by_kind {
            *counts.entry(kind).or_default() += count;
        }
        counts
    }
}

impl Traffic {
    /// No messages yet, among this many processes.
    pub fn new(processes: usize) -> Self {
        let pairs = if processes <= MAX_PROCESSES_WITH_LINKS { processes * processes } else { 0 };
        Self {
            totals: Totals::new(processes),
            stage: Stage::WarmUp,
            window: [Totals::new(processes), Totals::new(processes)],
            links: vec![0; pairs.div_ceil(64)],
            lost: 0,
            ended: None,
        }
    }

    /// Counts `copies` of a message of this `kind` and `size` as sent by `from`.
    #[inline(always)]
    pub fn sent(&mut self, from: NodeId, kind: &'static str, size: usize, copies: u64) {
        self.totals.bytes += size as u64 * copies;
        self.totals.by_process[from.index()].sent += copies;
        // Comparing addresses is enough here: the same name at two addresses is merged at the end.
        match self.totals.by_kind.iter_mut().find(|(known, _)| std::ptr::eq(*known, kind)) {
            Some((_, count)) => *count += copies,
            None => self.totals.by_kind.push((kind, copies)),
        }
    }

    /// Counts a message from `from` as received by each of the processes at `receivers`.
    #[inline(always)]
    pub fn addressed(&mut self, from: NodeId, receivers: Range<usize>) {
        self.totals.by_process[receivers.start].receipt_step += 1;
        self.totals.by_process[receivers.end].receipt_step -= 1;
        let row = from.index() * self.processes();
        let (link, count) = (row + receivers.start, receivers.end - receivers.start);
        match self.links.get_mut(link / 64) {
            Some(word) if count == 1 => *word |= 1 << (link % 64),
            Some(word) if link % 64 + count < 64 => *word |= ((1 << count) - 1) << (link % 64),
            Some(_) => self.use_links(link..link + count),
            None => {}
        }
    }

    fn use_links(&mut self, Range { start: mut link, end }: Range<usize>) {
        while link < end {
            let bits = (end - link).min(64 - link % 64);
            self.links[link / 64] |= u64::MAX >> (64 - bits) << (link % 64);
            link += bits;
        }
    }

    /// Marks one message that was counted as sent as leaving its region.
    pub fn left_region(&mut self) {
        self.totals.between_regions += 1;
    }

    /// Counts a message that will never be handled.
    pub fn lost(&mut self) {
        self.lost += 1;
    }

    /// The messages from here on are sent in `stage`, or in a later one that it knows of.
    #[inline]
    pub fn follow(&mut self, stage: Stage) {
        if stage > self.stage {
            self.advance_to(stage);
        }
    }

    #[cold]
    fn advance_to(&mut self, stage: Stage) {
        for (totals, begins) in self.window.iter_mut().zip([Stage::Window, Stage::Drain]) {
            if self.stage < begins && begins <= stage {
                *totals = self.totals.clone();
            }
        }
        self.stage = stage;
        self.ended = (stage == Stage::LastRequests).then(|| Box::new(self.clone()));
    }

    /// The messages up to the end of the count.
    pub(crate) fn counted(&self) -> &Self {
        self.ended.as_deref().unwrap_or(self)
    }

    /// Adds another thread's counts.
    pub fn merge(&mut self, other: &Self) {
        let other = other.counted();
        self.totals.merge(&other.totals);
        self.window.iter_mut().zip(&other.window).for_each(|(ours, theirs)| ours.merge(theirs));
        self.stage = self.stage.max(other.stage);
        self.lost += other.lost;
        self.links.iter_mut().zip(&other.links).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// How many processes there are, servers included.
    #[inline]
    pub(crate) fn processes(&self) -> usize {
        self.totals.by_process.len() - 1
    }

    pub(crate) fn sent_by(&self, process: NodeId) -> u64 {
        self.totals.by_process[process.index()].sent
    }

    /// `in_window` is how many of the run's `entries` were made in the window, if it had both ends.
    pub(crate) fn add_to(
        &self,
        run: &mut Measurement,
        setting: &Setting,
        entries: u64,
        in_window: Option<u64>,
    ) {
        let (all, nothing) = (&self.totals, Totals::new(self.processes()));
        let whole_run = ([&nothing, all], entries);
        // The count of a run that is stuck may end before its load does.
        let closed = if self.stage < Stage::Drain { all } else { &self.window[1] };
        let window =
            in_window.filter(|&it| it > 0).map_or(whole_run, |it| ([&self.window[0], closed], it));
        run.metrics[Metric::BusiestShare] = window.0[1].busiest_share(window.0[0]);
        // The window leaves out what the start costs, but its ends cut through the requests that
        // are pending. Where every entry costs the same, that would only blur an exact count.
        let is_exact = all.messages().is_multiple_of(entries);
        let ([before, until], entries) = if is_exact { whole_run } else { window };
        let per_entry = |count: u64| (entries > 0).then(|| count as f64 / entries as f64);
        let (kinds_before, kinds_until) = (before.kinds(), until.kinds());
        for (kind, count) in all.kinds() {
            let counted =
                kinds_until.get(kind).unwrap_or(&0) - kinds_before.get(kind).unwrap_or(&0);
            run.messages_by_kind.push((kind.to_owned(), count));
            run.messages_per_entry_by_kind
                .extend(per_entry(counted).map(|it| (kind.to_owned(), it)));
        }
        let (metrics, messages) = (&mut run.metrics, until.messages() - before.messages());
        metrics[Metric::Messages] = Some(all.messages() as f64);
        metrics[Metric::MessagesPerEntry] = per_entry(messages);
        metrics[Metric::BytesPerEntry] = per_entry(until.bytes - before.bytes);
        metrics[Metric::LinksUsed] = self.links_used().map(|links| links as f64);
        if setting.geography.is_some() {
            let remote = until.between_regions - before.between_regions;
            metrics[Metric::LocalMessagesPerEntry] = per_entry(messages - remote);
            metrics[Metric::RemoteMessagesPerEntry] = per_entry(remote);
        }
        if !setting.faults.is_empty() {
            metrics[Metric::MessagesLost] = Some(self.lost as f64);
        }
    }

    fn links_used(&self) -> Option<usize> {
        let processes = self.processes();
        let used = |from: usize, to: usize| {
            let link = from * processes + to;
            self.links[link / 64] >> (link % 64) & 1 == 1
        };
        let pairs = (0..processes).flat_map(|a| (0..a).map(move |b| (a, b)));
        (!self.links.is_empty()).then(|| pairs.filter(|&(a, b)| used(a, b) || used(b, a)).count())
    }
}

//! Finds the messages that a command names, and the command that names a message.

use mutexlab_harness::BadInput;

use super::interpreter::Interpreter;
use super::statement::{Selector, kind_word};
use crate::model::{Envelope, InboxPosition, Next, SentMessage};

impl Interpreter<'_> {
    /// The messages in flight that fit, oldest first.
    pub fn select(&self, selector: &Selector) -> Result<Vec<InboxPosition>, BadInput> {
        let from = selector.from.map(|end| self.resolve(end)).transpose()?;
        let to = selector.to.map(|end| self.resolve(end)).transpose()?;
        let fits = |&place: &InboxPosition| {
            let envelope = self.world.envelope(place);
            let is_of_kind = |sent: &SentMessage| {
                selector.kind.as_ref().is_none_or(|kind| *kind == kind_word(sent.message.kind()))
            };
            to.is_none_or(|to| to == place.0)
                && from.is_none_or(|from| from == envelope.from)
                && envelope.message().is_some_and(is_of_kind)
        };
        Ok(self.world.oldest_first().into_iter().filter(fits).skip(selector.skip).collect())
    }

    /// The line that stands for `action`.
    pub fn line(&self, action: Next) -> String {
        action.map(|place| self.selector(place)).to_string()
    }

    /// What picks the message at `place`, and no other.
    fn selector(&self, place @ (to, position): InboxPosition) -> Selector {
        let kind_of =
            |it: &Envelope<SentMessage>| it.message().map(|sent| kind_word(sent.message.kind()));
        let (envelope, inbox) = (self.world.envelope(place), self.world.inbox(to));
        let kind = kind_of(envelope);
        let older = &inbox.envelopes()[inbox.link(envelope.from).start..position];
        let skip = older.iter().filter(|older| kind_of(older) == kind).count();
        Selector { from: Some(envelope.from.into()), to: Some(to.into()), kind, skip }
    }
}

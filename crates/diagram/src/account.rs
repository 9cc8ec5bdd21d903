//! All that is worked out from a trace before anything is written or drawn.

use mutexlab_harness::trace::Trace;

use super::history::History;
use super::story::Story;
use super::violation::Violation;
use super::window::Window;

pub(super) struct Account<'a> {
    pub history: History<'a>,
    pub story: Story,
    pub violation: Option<Violation>,
    pub window: Window,
}

impl<'a> Account<'a> {
    pub fn of(trace: &'a Trace) -> Self {
        let history = History::of(trace);
        let story = Story::of(&history);
        let violation = Violation::of(&history, &story);
        let window = Window::of(&history, &story, violation.as_ref());
        Self { history, story, violation, window }
    }
}

//! A run as numbered lines of plain text.

use mutexlab_harness::trace::Trace;
use mutexlab_text::figure::printable;
use mutexlab_text::layout::WIDTH;

use super::account::Account;

/// The title, the numbered steps with their notes, and the verdict. Of a long run it has the steps
/// that a diagram shows.
pub fn transcript(trace: &Trace) -> String {
    let Account { story, window, .. } = Account::of(trace);
    let shown = &story.lines[window.steps];
    let times: Vec<String> =
        shown.iter().map(|line| line.at.map_or(String::new(), |at| format!("{at}  "))).collect();
    let time_width = times.iter().map(String::len).max().unwrap_or(0);
    let number_width = window.last.to_string().len();

    let mut lines = vec![printable(&trace.title), story.cluster.clone()];
    lines.extend(window.notice);
    lines.push(String::new());
    for (line, time) in shown.iter().zip(&times) {
        let margin = format!("  {:>number_width$}. {time:>time_width$}", line.number);
        if !line.silent {
            lines.push(format!("{margin}{}", line.text));
        }
        if let Some(note) = &line.note {
            let indent = format!("{:1$}# ", "", margin.len());
            let options = textwrap::Options::new(WIDTH).initial_indent(&indent);
            lines.push(textwrap::fill(&printable(note), options.subsequent_indent(&indent)));
        }
    }
    lines.extend([String::new(), story.ending]);
    lines.extend(story.details);
    lines.join("\n") + "\n"
}

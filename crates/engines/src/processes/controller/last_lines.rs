//! What the programs printed last, which often tells why a run went wrong.

use mutexlab_core::NodeId;

use super::Controller;
use crate::processes::program::last_lines;
use crate::processes::protocol::Answer;

const INDENT: &str = "\n    ";

impl Controller<'_> {
    /// The end of each node's log, to follow the story of a run that is stuck. A node that does not
    /// wait is among them, since it may be the one that the others wait for.
    pub(super) fn ends_of_logs(&self) -> String {
        let mut ends: Vec<(Vec<String>, String)> = Vec::new();
        for node in NodeId::all(self.spec.setting.nodes) {
            let Some(end) = self.end_of_log(node) else { continue };
            match ends.iter_mut().find(|(_, earlier)| *earlier == end) {
                Some((names, _)) => names.push(self.site.name(node)),
                None => ends.push((vec![self.site.name(node)], end)),
            }
        }
        ends.iter().map(|(names, end)| format!("\n  {}: {end}", names.join(", "))).collect()
    }

    /// The end of the log of `process` as a clause, if it is up and has printed anything.
    pub(super) fn end_of_log(&self, process: NodeId) -> Option<String> {
        let (member, log) = (self.member(process), self.site.log(process));
        let asked_at = member.program.as_ref()?.log_length_when_asked;
        let lines = Some(last_lines(&log, 0)).filter(|lines| !lines.is_empty())?;
        let is_answer = |line: &&String| {
            let word = Answer::at_the_end_of(line).and_then(Answer::reply);
            word.is_some_and(|word| member.turn.replies().contains(&word))
        };
        let cause = last_lines(&log, asked_at).iter().rfind(is_answer).map(|line| {
            format!(
                "`{line}` was not taken for an answer, which must be a whole line of its own on \
                 the standard output; "
            )
        });
        Some(format!(
            "{}its log ends with:{INDENT}{}",
            cause.unwrap_or_default(),
            lines.join(INDENT)
        ))
    }
}

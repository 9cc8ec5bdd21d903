//! `mutexlab list`

use mutexlab_core::{About, Timeout};
use mutexlab_harness::{Error, Verdict};
use mutexlab_text::layout::{self, Align, WIDTH};
use serde::Deserialize;
use serde_json::{Map, Value};
use textwrap::Options;

use super::output;
use crate::lab::Lab;

const GAP: usize = 2;

pub fn run(lab: &Lab) -> Result<Verdict, Error> {
    let mut rows = vec![["algorithm", "family", "links"].map(String::from)];
    rows.extend(lab.abouts().map(|about| {
        let links = if about.needs_fifo { "FIFO" } else { "any" };
        [about.name.to_owned(), about.family.to_string(), links.to_owned()]
    }));
    let lines = layout::lines(&rows, &[Align::Left; 3], GAP);
    let margin = layout::widest(&lines) + GAP;
    // The last column is a paragraph, whose lines after the first hang by `hang` spaces.
    let beside = |line: &str, paragraph: &str, hang: usize| {
        let (first, rest) = (Align::Left.pad(line, margin), " ".repeat(margin + hang));
        textwrap::fill(
            paragraph,
            Options::new(WIDTH).initial_indent(&first).subsequent_indent(&rest),
        ) + "\n"
    };

    let mut text = beside(&lines[0], "idea, claims and options", 0);
    for ((about, options), line) in lab.abouts().zip(lab.default_options()).zip(&lines[1..]) {
        text += &beside(line, about.summary, 0);
        for detail in details(about, &options) {
            text += &beside("", &format!("  {detail}"), 4);
        }
    }
    text += "\nOptions follow the name: raymond:tree=line:greedy=true. An algorithm that says nothing of\n\
             faults tolerates none, and assumes nothing of timing. The path of a program, such as\n\
             ./my_lock.py, works wherever a name does.\n";
    output::print(&text)?;
    Ok(Verdict::Ok)
}

fn details(about: &About, options: &Map<String, Value>) -> Vec<String> {
    let mut details = Vec::new();
    if !about.tolerates.is_empty() {
        let faults: Vec<String> = about.tolerates.iter().map(ToString::to_string).collect();
        let limit = match about.max_faults {
            usize::MAX => "any number".to_owned(),
            most => format!("up to {most} in a run"),
        };
        details.push(format!("tolerates: {} ({limit})", faults.join(", ")));
    }
    details.extend(about.assumes.map(|assumption| format!("assumes: {assumption}")));
    details.extend(options.iter().map(|(name, default)| {
        match about.options.iter().find(|(described, _)| described == name) {
            Some((_, help)) => format!("{name}= {help}"),
            None => match Timeout::deserialize(default) {
                Ok(timeout) if default.is_object() => format!("{name}= {timeout} by default"),
                _ => format!("{name}= {default} by default"),
            },
        }
    }));
    details
}

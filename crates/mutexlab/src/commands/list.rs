//! `mutexlab list`

use mutexlab_core::About;
use mutexlab_harness::{Error, Verdict};
use serde_json::{Map, Value};
use textwrap::Options;

use super::output;
use crate::Lab;

const WIDTH: usize = 100;

pub fn run(lab: &Lab) -> Result<Verdict, Error> {
    let names = lab.abouts().map(|about| about.name.chars().count()).max().unwrap_or(0);
    let columns =
        |name: &str, family: &str, links: &str| format!("{name:names$}  {family:10}  {links:5}  ");
    let blank = columns("", "", "");

    let mut text = columns("algorithm", "family", "links") + "idea, claims and options\n";
    for (about, options) in lab.abouts().zip(lab.default_options()) {
        let first = columns(
            about.name,
            &about.family.to_string(),
            if about.needs_fifo { "FIFO" } else { "any" },
        );
        text += &textwrap::fill(
            about.summary,
            Options::new(WIDTH).initial_indent(&first).subsequent_indent(&blank),
        );
        let (indent, hanging) = (format!("{blank}  "), format!("{blank}    "));
        for detail in details(about, &options) {
            text.push('\n');
            text += &textwrap::fill(
                &detail,
                Options::new(WIDTH).initial_indent(&indent).subsequent_indent(&hanging),
            );
        }
        text.push('\n');
    }
    text += "\nOptions follow the name: raymond:tree=line:greedy=true. An algorithm that says nothing of\n\
             faults tolerates none, and assumes nothing of timing.\n";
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
            None => format!("{name}= {default} by default"),
        }
    }));
    details
}

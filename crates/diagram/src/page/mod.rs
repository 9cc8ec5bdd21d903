//! The page that steps through a run. It is one file, and needs no network.

mod cards;
mod data;
mod follow;
mod places;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use mutexlab_harness::Network;
use mutexlab_harness::trace::Trace;
use serde_json::{Value, json};

use super::history::History;
use super::palette;
use super::scene::Scene;
use super::story::Story;
use super::svg::shapes::FONTS;
use super::window::check_length;

const STYLE: &str = concat!(include_str!("page.css"), include_str!("pictures.css"));
/// The files share one scope, and each uses only those before it.
const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("cluster.js"),
    include_str!("spacetime.js"),
    include_str!("panels.js"),
    include_str!("page.js"),
);

/// What a saved page needs so that its reader can go on by hand.
pub struct Source<'a> {
    /// The text of the run's scenario.
    pub scenario: &'a str,
    /// The command that opens `trace.scenario` in `play`, without `--step`.
    pub command: &'a str,
    /// The replay of the scenario, if the page shows a simulation. That loses messages at other
    /// moments, so its steps have other numbers.
    pub replay: Option<&'a Trace>,
}

/// What another crate adds to the page.
pub struct Extension<'a> {
    /// HTML for the bar of controls.
    pub controls: &'a str,
    /// Runs in the scope of the page's own script, and calls its `start`.
    pub script: &'a str,
    /// What the script finds in `setting`.
    pub setting: Value,
}

pub(super) fn saved(scene: &Scene, source: &Source) -> Markup {
    // `play` takes only a run that it can draw whole.
    let can_be_played =
        [scene.trace].into_iter().chain(source.replay).all(|it| check_length(it).is_ok());
    let setting = json!({
        "scenario": source.scenario,
        "command": can_be_played.then_some(source.command),
        "replayedSteps": source.replay.map(|replay| replayed_steps(scene, replay)),
    });
    let controls = html! {
        @if can_be_played { button #branch aria-haspopup="menu" { "Try another order" } }
    };
    extended(scene, &Extension { controls: &controls.0, script: include_str!("saved.js"), setting })
}

/// For each step's number, that of the step in `replay` which has made the same choices.
fn replayed_steps(scene: &Scene, replay: &Trace) -> Vec<usize> {
    let story = Story::of(&History::of(replay));
    let mut numbers = vec![0; scene.story.last_number() + 1];
    for (step, line) in scene.trace.steps.iter().zip(&scene.story.lines) {
        let reached = replay.steps.partition_point(|other| other.choices <= step.choices);
        numbers[line.number] = story.lines[..reached].last().map_or(0, |line| line.number);
    }
    numbers
}

pub(super) fn json(scene: &Scene) -> String {
    serde_json::to_string(&data::Run::of(scene)).expect("the data has only strings as keys")
}

pub(super) fn extended(scene: &Scene, extension: &Extension) -> Markup {
    // With `<` escaped, no text in the data can close the element that holds it.
    let embedded = |json: String| PreEscaped(json.replace('<', "\\u003c"));
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (scene.trace.title) " · mutexlab" }
                link rel="icon" href="data:,";
                style { (PreEscaped(palette::style_sheet())) (PreEscaped(STYLE)) }
            }
            body {
                (header(scene))
                main {
                    (narration())
                    (cluster())
                    (diagram(scene))
                    section #cards aria-label="States" {}
                }
                (controls(extension))
                div #menu popover role="menu" {}
                script #run type="application/json" { (embedded(json(scene))) }
                script #setting type="application/json" { (embedded(extension.setting.to_string())) }
                script type="module" { (PreEscaped(SCRIPT)) (PreEscaped(extension.script)) }
            }
        }
    }
}

fn header(scene: &Scene) -> Markup {
    let trace = scene.trace;
    html! {
        header {
            div.heading {
                h1 title=(trace.title) { (trace.title) }
                p #premises title=(trace.about.summary) {
                    (scene.story.cluster)
                    @match trace.network {
                        Network::Fifo => ", FIFO links",
                        Network::Unordered if trace.about.needs_fifo => {
                            ", " strong { "unordered links, but it needs FIFO" }
                        }
                        Network::Unordered => ", unordered links",
                    }
                }
            }
            button #verdict {}
            button #save aria-haspopup="menu" { "Save" }
            button #theme.icon title="Light or dark" aria-label="Light or dark" {
                (icon("M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1zm0 1.5v11a5.5 5.5 0 0 1 0-11z"))
            }
            button #help.icon aria-haspopup="menu" title="Keys" aria-label="Keys" { "?" }
        }
    }
}

fn narration() -> Markup {
    html! {
        section #narration.panel tabindex="0" aria-label="This step" {
            div aria-live="polite" { p #notice {} p #text {} p #changes {} p #note {} div #why {} }
        }
    }
}

fn cluster() -> Markup {
    html! {
        section.panel.cluster aria-label="The cluster" {
            svg #cluster font-family=(FONTS) { g #edges {} g #processes {} g #packets {} }
            ul #legend.key {}
            ul #in-flight aria-label="On the way" {}
        }
    }
}

fn diagram(scene: &Scene) -> Markup {
    html! {
        section.panel.diagram aria-label="The run" {
            @if let Some(notice) = &scene.window.notice { p #left-out { (notice) } }
            div #spacetime {
                svg #names font-family=(FONTS) {}
                div #scroller {
                    svg #plot font-family=(FONTS) role="img" aria-label="Space-time diagram of the run" {
                        g #lanes {}
                        rect #veil height="100%" {}
                        rect #followed-lane width="100%" rx="6" {}
                        line #now y1="8" {}
                        g #events {}
                        g #dots {}
                        circle #cursor r="9" {}
                    }
                }
            }
            ol #steps hidden {}
            div.foot { ul #key.key {} button #list aria-pressed="false" { "List of steps" } }
        }
    }
}

fn controls(extension: &Extension) -> Markup {
    html! {
        nav aria-label="Controls" {
            div.group {
                button #first.icon title="First step (Home)" aria-label="First step" { (icon("M3 3h2v10H3zm10 0v10L6 8z")) }
                button #back title="Previous step (←)" { "← Back" }
                button #next title="Next step (→)" { "Next →" }
                button #last.icon title="Last step (End)" aria-label="Last step" { (icon("M11 3h2v10h-2zM3 3l7 5-7 5z")) }
                button #run-on title="Run on, or stop (Space)" aria-pressed="false" { "Run" }
            }
            div.group.progress {
                div #track { input #slider type="range" min="0" value="0" aria-label="Step" autocomplete="off"; }
                span #position {}
            }
            div.group.extension { (PreEscaped(extension.controls)) }
        }
    }
}

fn icon(path: &str) -> Markup {
    html! { svg viewBox="0 0 16 16" aria-hidden="true" { path d=(path) fill-rule="evenodd" {} } }
}

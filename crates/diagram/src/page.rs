//! The page that steps through a run. It is one file, and needs no network.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::geometry::px;
use super::key::{self, SAMPLE_WIDTH};
use super::lanes::{Condition, Status, lane_y};
use super::scene::Scene;
use super::story;
use super::svg::plot::{self, NAMES_WIDTH};
use super::svg::shapes::FONTS;

pub(super) fn page(scene: &Scene) -> Markup {
    let trace = scene.trace;
    // With `<` escaped, no text in the data can close the element that holds it.
    let data = data(scene).to_string().replace('<', "\\u003c");
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (trace.title) " · mutexlab" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { (trace.title) }
                    p { (scene.story.cluster) }
                    p #verdict .violated[trace.finding.is_some()] { (scene.story.ending) }
                }
                main {
                    section.panel.stage { (controls()) (diagram(scene)) (narration()) }
                    section.panel.processes { h2 { "State" } (processes(scene)) }
                    section.panel.flight { h2 { "In flight" } ul #in-flight {} }
                    section.panel.steps { h2 { "Steps" } ol #steps {} }
                }
                script #run type="application/json" { (PreEscaped(data)) }
                script type="module" { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn controls() -> Markup {
    html! {
        nav aria-label="Steps" {
            button #first title="First step (Home)" aria-label="First step" { "⇤" }
            button #back title="Previous step (←)" { "← Back" }
            button #next title="Next step (→)" { "Next →" }
            button #last title="Last step (End)" aria-label="Last step" { "⇥" }
            input #slider type="range" min="0" value="0" aria-label="Step";
            span.hint { kbd { "←" } " " kbd { "→" } " " kbd { "Home" } " " kbd { "End" } }
        }
    }
}

fn narration() -> Markup {
    html! { div.narration aria-live="polite" { p #position {} p #text {} p #note {} } }
}

fn diagram(scene: &Scene) -> Markup {
    html! {
        div.diagram {
            svg width=(NAMES_WIDTH) height=(scene.height()) font-family=(FONTS) { (plot::names(scene)) }
            div #scroller {
                svg #plot width=(scene.width().ceil()) height=(scene.height()) font-family=(FONTS)
                    role="img" aria-label="Space-time diagram of the run" {
                    (plot::plot(scene))
                    clipPath #so-far { rect #past height="100%" {} }
                    g #packets {}
                    circle #cursor r="9" {}
                }
            }
        }
        ul.key {
            @for entry in key::entries(scene) {
                li {
                    svg width=(SAMPLE_WIDTH + 2.0) height="20" {
                        g transform="translate(1 10)" { (entry.sample) }
                    }
                    (entry.meaning)
                }
            }
        }
    }
}

fn processes(scene: &Scene) -> Markup {
    html! {
        @for node in scene.nodes() {
            div.process { b { (story::name(scene.trace, node)) } span.conditions {} code.state {} }
        }
    }
}

/// What the script needs to show any moment of the run.
fn data(scene: &Scene) -> Value {
    let trace = scene.trace;
    let mut statuses = vec![Status::default(); trace.initial_states.len()];
    let mut steps = Vec::new();
    for (index, (step, line)) in trace.steps.iter().zip(&scene.story.lines).enumerate() {
        let status = &mut statuses[step.node.index()];
        status.apply(step);
        let conditions = Condition::ALL.into_iter().filter(|&condition| status.is(condition));
        steps.push(json!({
            "node": step.node,
            "x": px(scene.x(index)),
            "y": lane_y(step.node),
            "at": line.at.map(|at| at.to_string()),
            "text": line.text,
            "note": line.note,
            "silent": line.silent,
            "state": step.state,
            "conditions": conditions.map(Condition::name).collect::<Vec<_>>(),
        }));
    }
    let mut messages = Vec::new();
    for (message, arrow) in trace.messages.iter().zip(&scene.arrows) {
        messages.push(json!({
            "route": format!("{} → {}", message.from, message.to),
            "text": message.text,
            "sent": arrow.journey.sent,
            "ended": arrow.journey.ended,
            "colour": arrow.colour,
            "line": ([arrow.start.x, arrow.start.y, arrow.end.x, arrow.end.y].map(px)),
        }));
    }
    json!({
        "setUp": story::set_up_steps(trace),
        "initialStates": trace.initial_states,
        "steps": steps,
        "messages": messages,
    })
}

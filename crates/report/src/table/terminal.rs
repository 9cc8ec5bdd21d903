//! Lays tables out in a hundred columns of plain text.

use textwrap::core::display_width;

use super::{Cell, Column, RESTS_ON, Table, tables};
use crate::Results;
use crate::summary::DID_NOT_OCCUR;
use mutexlab_text::figure::printable;

const WIDTH: usize = 100;
/// A longer name stands on a line of its own.
const LONGEST_NAME: usize = 32;
/// The space between columns, from the roomiest that is tried to the tightest.
const GAPS: [usize; 3] = [4, 3, 2];

/// A column of text: two lines of heading and a line for each row, all of one width.
#[derive(Clone)]
struct Strip {
    lines: Vec<String>,
    optional: bool,
}

pub(crate) fn terminal(results: &Results) -> String {
    let mut paragraphs = Vec::new();
    let mut all_tables = Vec::new();
    for sweep in results.sweeps() {
        paragraphs.push(wrapped(&sweep.caption()));
        let tables = tables(&sweep, results.manifest.shard.is_none());
        paragraphs.extend(tables.iter().map(lay_out));
        all_tables.extend(tables);
    }
    paragraphs.push(wrapped(&key(&all_tables)));
    paragraphs.extend(results.remarks_on_faults().map(wrapped));
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.iter().map(|paragraph| format!("{paragraph}\n")).collect::<Vec<_>>().join("\n")
}

/// What the marks in `tables` mean.
pub(crate) fn key(tables: &[Table]) -> String {
    let cells = || tables.iter().flat_map(|table| &table.columns).flat_map(|column| &column.cells);
    let statuses = || tables.iter().flat_map(|table| table.statuses.iter().flatten());
    let marks = [
        (cells().any(|cell| !cell.closed_form.is_empty()), "( ) closed form"),
        (cells().any(|cell| !cell.interval.is_empty()), "± 95% interval, where it shows"),
        (cells().any(|cell| cell.best), "* significantly the best"),
        (cells().any(|cell| cell.value.is_empty()), "– no figure"),
        (statuses().any(|status| status == "overloaded"), "overloaded: waits grow without end"),
        (statuses().any(|status| status == DID_NOT_OCCUR), "did not occur: no fault took place"),
        (
            statuses().any(|status| status.contains(" of ")),
            "stuck: K of N nodes were left unserved",
        ),
    ];
    marks.iter().filter(|(used, _)| *used).map(|(_, mark)| *mark).collect::<Vec<_>>().join("   ")
}

fn lay_out(table: &Table) -> String {
    let names: Vec<String> = table.names.iter().map(|name| printable(name)).collect();
    let widths = names.iter().map(|name| display_width(name));
    let name_width =
        widths.filter(|&width| width <= LONGEST_NAME).fold(table.corner.len(), usize::max);
    let verdicts: Vec<Strip> =
        table.statuses.iter().map(|statuses| verdict_strip(statuses)).collect();
    let (blocks, gap) =
        fit(&verdicts, table.columns.iter().map(figure_strip).collect(), WIDTH - name_width);
    let blocks = blocks.iter().map(|strips| block(table.corner, &names, name_width, strips, gap));
    format!("{}\n{}", wrapped(&table.caption()), blocks.collect::<Vec<_>>().join("\n\n"))
}

/// Fits `strips` into `room` by closing the gaps, then by dropping optional ones, and at last by
/// going on in a second block. Each block opens with `opening`. Gives the blocks and the gap.
fn fit(opening: &[Strip], mut strips: Vec<Strip>, room: usize) -> (Vec<Vec<Strip>>, usize) {
    let fits = |strips: &[Strip], gap: usize| {
        let widths = opening.iter().chain(strips).map(|strip| gap + display_width(&strip.lines[0]));
        widths.sum::<usize>() <= room
    };
    let needed: Vec<Strip> = strips.iter().filter(|strip| !strip.optional).cloned().collect();
    for choice in [&strips, &needed] {
        if let Some(gap) = GAPS.into_iter().find(|&gap| fits(choice, gap)) {
            return (vec![[opening, choice].concat()], gap);
        }
    }
    let mut blocks = Vec::new();
    while !strips.is_empty() {
        let count = (1..=strips.len()).rfind(|&count| fits(&strips[..count], GAPS[1])).unwrap_or(1);
        blocks.push(opening.iter().cloned().chain(strips.drain(..count)).collect());
    }
    (blocks, GAPS[1])
}

fn block(
    corner: &str,
    names: &[String],
    name_width: usize,
    strips: &[Strip],
    gap: usize,
) -> String {
    let line = |name: &str, place: usize| {
        let cells = strips.iter().map(|strip| " ".repeat(gap) + &strip.lines[place]);
        left(name, name_width) + &cells.collect::<String>()
    };
    let rule = "─".repeat(display_width(&line("", 0)));
    let mut lines = vec![line("", 0), line(corner, 1), rule];
    for (name, place) in names.iter().zip(2..) {
        if display_width(name) > name_width {
            lines.extend([wrapped(name), line("", place)]);
        } else {
            lines.push(line(name, place));
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

fn verdict_strip(statuses: &[String]) -> Strip {
    let lines = ["", "verdict"].into_iter().chain(statuses.iter().map(String::as_str));
    let width = widest(lines.clone());
    Strip { lines: lines.map(|line| left(line, width)).collect(), optional: false }
}

/// Values, stars, intervals and closed forms each line up under their own kind.
fn figure_strip(column: &Column) -> Strip {
    let part_width = |part: fn(&Cell) -> &str| widest(column.cells.iter().map(part));
    let value_width = part_width(|cell| &cell.value);
    let star_width = usize::from(column.cells.iter().any(|cell| cell.best));
    let spaced = |width: usize| if width == 0 { 0 } else { width + 1 };
    let interval_width = spaced(part_width(|cell| &cell.interval)).max(star_width);
    let form_width = spaced(part_width(|cell| &cell.closed_form));
    let cells = column.cells.iter().map(|cell| {
        let align = if column.heading == RESTS_ON { left } else { right };
        let value = align(cell.shown(), value_width);
        let star = if cell.best { "*" } else { " " };
        let interval = left(format!("{star}{}", cell.interval).trim_end(), interval_width);
        let closed_form = left(format!(" {}", cell.closed_form).trim_end(), form_width);
        value + &interval + &closed_form
    });
    let cell_width = value_width + interval_width + form_width;
    let width = cell_width.max(widest(column.heading.into_iter()));
    let lines = column.heading.map(String::from).into_iter().chain(cells);
    Strip { lines: lines.map(|line| left(&line, width)).collect(), optional: column.optional }
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(display_width).max().unwrap_or(0)
}

fn left(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(display_width(text)))
}

fn right(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(display_width(text))) + text
}

fn wrapped(text: &str) -> String {
    textwrap::fill(&printable(text), WIDTH)
}

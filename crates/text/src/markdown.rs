//! The tables of a Markdown page.

use mutexlab_harness::{BadInput, refuse};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::file::line_starts;
use crate::number::is_number;
use crate::table::Row;

/// One table, without its markup.
pub struct MarkdownTable {
    /// The line of its header.
    pub line: usize,
    /// Its header and the rows below.
    pub rows: Vec<Row>,
}

/// The tables in `page`, also those that were copied with a code fence round them.
pub fn tables(page: &str) -> Result<Vec<MarkdownTable>, BadInput> {
    let is_rule = |line: &str| {
        line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
    };
    if !page.contains('|') || !page.lines().any(is_rule) {
        return Ok(Vec::new());
    }
    let lines: Vec<&str> = page
        .lines()
        .map(str::trim)
        .map(|line| if line.starts_with("```") { "" } else { line })
        .collect();
    let page = lines.join("\n");
    let starts: Vec<usize> = line_starts(&page).collect();

    let mut tables: Vec<MarkdownTable> = Vec::new();
    let mut cells: Vec<String> = Vec::new();
    // The raised mark of a footnote must not become a digit of the number before it.
    let mut is_footnote = false;
    for (event, range) in Parser::new_ext(&page, Options::ENABLE_TABLES).into_offset_iter() {
        let line = starts.partition_point(|&start| start <= range.start);
        match (event, cells.last_mut()) {
            (Event::Start(Tag::Table(_)), _) => {
                tables.push(MarkdownTable { line, rows: Vec::new() });
            }
            (Event::Start(Tag::TableCell), _) => cells.push(String::new()),
            (Event::End(TagEnd::TableCell), _) => is_footnote = false,
            (Event::Text(text) | Event::Code(text), Some(cell)) if !is_footnote => {
                // `&nbsp;` keeps a name on one line, and is no part of it.
                *cell += &text.replace('\u{a0}', " ");
            }
            (Event::InlineHtml(tag), Some(cell)) => match tag.to_lowercase() {
                // A space could join two numbers into one with thousands.
                tag if tag.starts_with("<br") && is_number(cell) => *cell += " / ",
                tag if tag.starts_with("<br") => cell.push(' '),
                tag if tag.starts_with("<sup") => is_footnote = true,
                tag if tag.starts_with("</sup") => is_footnote = false,
                _ => {}
            },
            (Event::End(TagEnd::TableHead | TagEnd::TableRow), _) => {
                // The parser drops surplus cells and adds missing ones, which would hide a slip.
                let typed = count_cells(lines[line - 1]);
                if typed > cells.len() {
                    refuse!(
                        "line {line}: {typed} cells under a header of {}; name every column",
                        cells.len()
                    );
                }
                let table = tables.last_mut().expect("a row is in a table");
                table.rows.push(Row::new(line, cells.drain(..).take(typed)));
            }
            _ => {}
        }
    }
    Ok(tables)
}

fn count_cells(line: &str) -> usize {
    let line = line.trim_start_matches(['>', ' ']).replace("\\|", "");
    let line = line.strip_prefix('|').unwrap_or(&line);
    line.strip_suffix('|').unwrap_or(line).split('|').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(page: &str) -> Vec<String> {
        let [table] = &tables(page).unwrap()[..] else { panic!("there is one table") };
        let shown = |row: &Row| format!("{}: {}", row.line, Vec::from_iter(row.cells()).join(";"));
        table.rows.iter().map(shown).collect()
    }

    #[test]
    fn a_table_loses_its_markup_and_keeps_its_lines() {
        let page = "# Title\n\n| | `a` |\n|--|:-:|\n| **[b](x)** | 1\\|2 |\n| c |\n\nThe end.\n";
        assert_eq!(rows(page), ["3: ;a", "5: b;1|2", "6: c"]);
    }

    #[test]
    fn markup_never_joins_two_numbers() {
        let page = "a<br>b | c\n--|--\n10<sup>1</sup> ms | 10<br>120\n";
        assert_eq!(rows(page), ["1: a b;c", "3: 10 ms;10 / 120"]);
    }

    #[test]
    fn a_surplus_cell_is_refused() {
        let error = tables("a | b\n--|--\n1 | 2 | 3\n").err().unwrap();
        assert!(error.0.starts_with("line 3: 3 cells under a header of 2"));
    }
}

use super::*;

fn read(text: &str) -> Vec<(usize, String)> {
    let table = Table::find(&Split::all(text), |row, _| usize::from(row.cell(1) == "b")).unwrap();
    table.rows().map(|row| (row.line, row.cells().collect::<Vec<_>>().join("/"))).collect()
}

#[test]
fn rows_keep_their_line_numbers_past_titles_blanks_and_repeated_headers() {
    let rows = read("Times, in ms\n\n;\na;b\n\n\n1,5; \"x\"\n ; \n\"two\nlines\";y\na;b\n3;z");
    let expected = [(7, "1,5/x"), (9, "two\nlines/y"), (12, "3/z")];
    assert_eq!(rows, expected.map(|(line, cells)| (line, cells.to_owned())));
}

fn table(text: &str) -> Table<'_> {
    Table::under(text, |row| row.cell(0) == "a").unwrap()
}

#[test]
fn a_header_that_is_known_by_name_is_found_under_any_number_of_notes() {
    let text = "a note\n".repeat(2 * HEADER_SEARCH_ROWS) + "a;b\n1;2\n";
    assert_eq!(table(&text).rows().next().unwrap().cell(1), "2");
}

#[test]
fn any_line_end_gives_the_same_rows() {
    assert_eq!(read("a,b\r\n\r\n1,2\r\n"), [(3, "1/2".to_owned())]);
    assert_eq!(read("title\ra,b\r1,2\r")[0].1, "1/2");
}

#[test]
fn a_verbatim_cell_keeps_its_spaces_and_quotes() {
    let row = Split::Csv("\"say \"\"x\"\" \"", b',').rows().next().unwrap();
    assert_eq!(row.verbatim(0), "say \"x\" ");
}

#[test]
fn a_lost_or_stray_separator_changes_the_length_of_a_row() {
    let lengths = |text| {
        let table = table(text);
        table.rows().map(|row| table.compare_length(&row)).collect::<Vec<_>>()
    };
    assert_eq!(
        lengths("a,b,c\n1,2,\n1,2\n1,2,5,\n"),
        [Ordering::Equal, Ordering::Less, Ordering::Greater]
    );
    assert_eq!(lengths("a,b\n1,2,\n1,2,5\n"), [Ordering::Equal, Ordering::Greater]);
}

#[test]
fn a_decimal_comma_that_spills_into_an_empty_column_does_not_fit() {
    let table = table("a,b,c\nx,1,\nx,1,5,\n");
    let fits: Vec<bool> = table.rows().map(|row| table.fit(&row, 3).is_ok()).collect();
    assert_eq!(fits, [true, false]);
}

#[test]
fn a_quote_that_takes_in_rows_is_refused_with_its_line() {
    assert!(table("a,b\n\"two\nlines\",1\n").split.check_quotes().is_ok());
    assert!(table("a,b\n\"x,1\ny,2\n").split.check_quotes().unwrap_err().0.starts_with("line 2:"));
}

#[test]
fn every_separator_gives_the_same_rows() {
    for separator in [",", ";", "\t", "|"] {
        assert_eq!(read(&"a,b\n1,2\n".replace(',', separator)), [(2, "1/2".to_owned())]);
    }
}

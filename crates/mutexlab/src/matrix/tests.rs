use super::*;

const CLEAN: &str =
    "from,Oslo,Lima,Cape Town\nOslo,,210.5,160\nLima,212,3,300\nCape Town,161,301,\n";

fn select(text: &str, regions: &[&str]) -> Result<Vec<Vec<Option<f64>>>, String> {
    LatencyMatrix::parse(text).and_then(|matrix| matrix.select(regions)).map_err(|error| error.0)
}

#[test]
fn every_form_of_one_matrix_gives_its_values_in_the_order_asked() {
    let forms = [
        CLEAN,
        // A spreadsheet, with a title, a margin and a footnote.
        "Ping, in ms;;;;\n;;;;\n;;OSLO;LIMA;CAPE TOWN\n;Oslo;-;210,5;160\n;Lima;212;3,0;300\n\
         ;Cape Town;161;301;n/a\n;;;;\n;Measured in May;;;\n",
        // Rows and columns in different orders, and not the same ones.
        "from,Cape Town,Moon,Lima,Oslo\nLima,300,0,3,212\nMars,1,0,1,1\nOslo,160,0,210.5,0\n\
         Cape Town,,0,301,161\n",
        // Names on the right, and a column of remarks.
        "Oslo,Lima,Cape Town,from,notes\n,210.5,160,Oslo,\n212,3,300,Lima,new\n161,301,,Cape Town,\n",
        // A page with prose, another table, and the matrix in two parts.
        "# Latency\n\nUnit | Name\n--|--\nms | time\n\n| ms | Oslo |\n|:--|--:|\n| **Oslo** | - |\n\
         | [Lima](l.md) | 212 |\n| `Cape\u{a0}Town` | 161 |\n\n| ms | Lima | Cape Town |\n|-|-|-|\n\
         | Oslo | 210.5 | 160 |\n| Lima | 3 | 300 |\n| Cape Town | 301 ms | |\n",
        // No corner cell.
        "Oslo\tLima\tCape Town\nOslo\tNA\t210.5 ms\t160\nLima\t212\t3\t300\nCape Town\t161\t301\n",
        r#"{"about": {"unit": "ms"}, "data": {"Oslo": {"Lima": 210.5, "Cape Town": 160, "Oslo": null},
            "Lima": {"Oslo": "212", "Lima": 3, "Cape Town": 3e2},
            "Cape Town": {"Oslo": 161, "Lima": 301}}}"#,
    ];
    let expected = vec![
        vec![Some(3.0), Some(300.0), Some(212.0)],
        vec![Some(301.0), None, Some(161.0)],
        vec![Some(210.5), Some(160.0), None],
    ];
    for form in forms {
        assert_eq!(select(form, &["lima", "cape-town", "Oslo"]), Ok(expected.clone()), "{form}");
    }
}

#[test]
fn regions_are_the_rows_in_file_order_and_may_be_numbers() {
    assert_eq!(LatencyMatrix::parse(CLEAN).unwrap().regions(), ["Oslo", "Lima", "Cape Town"]);
    let expected = vec![vec![None, Some(2.0)], vec![Some(1.0), None]];
    assert_eq!(select(",1,2\n1,0,2\n2,1,0\n", &["1", "2"]), Ok(expected));
}

#[test]
fn a_missing_pair_is_refused_by_name() {
    let ragged = "from,a,b,no row,zero\na,,5,7,0\nb,,,7,1\nno column,1,1,1,1\nzero,1,1,1,\n";
    let error = |other| select(ragged, &["a", other]).unwrap_err();
    assert!(error("b").contains("from `b` to `a`: its cell is empty or 0"));
    assert!(error("zero").contains("from `a` to `zero`: its cell is empty or 0"));
    assert!(error("no row").contains("from `no row` to `a`: `no row` has no row"));
    assert!(error("no column").contains("from `a` to `no column`: `no column` has no column"));
    assert!(select(CLEAN, &["Olso"]).unwrap_err().contains("did you mean `Oslo`?"));
}

#[test]
fn a_zero_with_its_unit_puts_two_regions_at_one_site() {
    let pairs = "a b 40ms\na c 40ms\nb c 0ms\n";
    let between = |text: &str| select(text, &["b", "c"]).map(|millis| [millis[0][1], millis[1][0]]);
    assert_eq!(between(pairs), Ok([None, None]));
    assert_eq!(between(&format!("{pairs}b b 2ms\nc c 2ms\n")), Ok([Some(2.0); 2]));
    assert!(between(&pairs.replace("ms", "")).unwrap_err().contains("write `0ms`"));
}

#[test]
fn mistakes_are_refused_with_their_place() {
    let error = |text: &str| select(text, &["Oslo"]).unwrap_err();
    assert!(error(&CLEAN.replace("212", "fast")).starts_with("line 3: column `Oslo`: `fast`"));
    assert!(error(&CLEAN.replace("212", "-212")).contains("`-212` is no latency"));
    assert!(error(&CLEAN.replace("210.5", "210,5")).starts_with("line 2: 5 cells"));
    assert!(error(&format!("{CLEAN}oslo,1,2,3")).starts_with("line 5: `oslo` has a second row"));
    assert!(error("").contains("no header"));
    let twice = r#"{"p50": {"a": {"a": 1}}, "p99": {"a": {"a": 2}}}"#;
    assert!(error(twice).contains("`.p50` and `.p99`"));
}

#[test]
fn a_square_of_numbers_is_all_latencies() {
    let expected = vec![
        vec![None, Some(12.0), Some(30.5)],
        vec![Some(12.0), None, Some(44.0)],
        vec![Some(30.5), Some(44.0), None],
    ];
    for form in [
        "0\t12\t30.5\n12\t0\t44\n30.5\t44\t0\n",
        "# round trips\n  0   12 30.5\n 12    0   44\n30.5  44    0\n",
        ",12,30.5\n12,,44\n30.5,44,\n",
        "-;12;30,5\n12;-;44\n30,5;44;-\nMeasured in May\n",
        "[[0, 12, 30.5], [12, null, 44],\n [30.5, 44, 0]]",
        "-1 12 30.5\n12 -1 44\n30.5 44 -1.0\n",
        "inf 12 30.5\n12 inf 44\n30.5 44 inf\n",
        "0 12 30.5\n0 0 44\n0 0 0\n",
        "0 1 12\n0 2 30.5\n1 0 12\n1 2 44\n2 0 30.5\n2 1 44\n",
        // The same with numbers for names.
        "0,1,2\n0,12,30.5\n12,0,44\n30.5,44,0\n",
        ",0,1,2\n0,,12,30.5\n1,12,,44\n2,30.5,44,\n",
        "from,0,1,2\n0,0,12,30.5\n1,12,0,44\n2,30.5,44,0\n",
        "0,1,2\n0,0,12,30.5\n1,12,0,44\n2,30.5,44,0\n",
    ] {
        assert_eq!(select(form, &["0", "1", "2"]), Ok(expected.clone()), "{form}");
    }
    for named in [
        "a,b,c\n0,12,30.5\n12,0,44\n30.5,44,0\n",
        "     a   b     c\na    0  12  30.5\nb   12   0    44\nc 30.5  44     0\n",
        "Ping, May\n  a b c\na 0 12 30,5\nb 12 0 44\nc 30,5 44 0\n",
        r#"[["", "a", "b", "c"], ["a", 0, 12, 30.5], ["b", 12, 0, 44], ["c", 30.5, 44, null]]"#,
        "from,b,c\na,12,30.5\nb,,44\n",
        "| |a|b|c|\n|-|-|-|-|\n|a| | | |\n|b|12<sup>1</sup>| | |\n|c|30500 us|44 ms| |\n",
    ] {
        assert_eq!(select(named, &["a", "b", "c"]), Ok(expected.clone()), "{named}");
    }
}

#[test]
fn what_would_be_misread_is_refused() {
    for (text, cause) in [
        ("0,1,2\n1,0,7\n2,7,0\n", "line 1: these numbers could be names or latencies"),
        ("0,5,6,9\n5,0,7,9\n6,7,0,9\n", "line 1: 4 cells in one of 3 rows"),
        ("0,5,6\n5,0,7\n6,slow,0\n", "line 1: these numbers could be names"),
        ("inf,5,9\n5,0,7\n9,7,0\n", "line 1: these numbers could be names"),
        ("NA,5,9\n5,0,7\n9,7,0\n", "line 1: these numbers could be names"),
        ("0,5,slow\n5,0,7\n6,7,0\n", "line 1: this row of numbers has a word"),
        ("0,1,10\n0,2,20\n1,2,30\n", "line 3: a region would be further"),
        ("0,1,10\n1,0,20\n", "needs the header `from,to,latency`"),
        ("src,dst,min,avg,max,mdev\na,b,1,2,3,4\n", "columns `min`, `avg` and `max` could be"),
        ("from,to,cost_eur\na,b,4\nb,a,4\n", "and `cost_eur` is known to hold latencies"),
        ("from,to,Price (US$)\na,b,4\nb,a,4\n", "none of the columns"),
        ("from,to,avg_km\na,b,4\nb,a,4\n", "none of the columns"),
        ("src,dst,loss\na,b,1\n", "none of the columns"),
        ("src,dst,ms\na,b,10\nb,a,9\nA,b,12\n", "lines 2 and 4 both give"),
        ("src,dst,ms\na,b,10,5\n", "line 2: 4 cells"),
        ("src,dst,ms\na,b,10\nb,a,slow\n", "line 3: `slow`"),
        ("RTT (s),a,b\na,,0.1\nb,0.1,\n", "names another unit"),
        ("| |a|b|\n|-|-|-|\n|a||5|\n|b|5||\n\n| |a|b|\n|-|-|-|\n|a||9|\n|b|9||\n", "lines 1 and 6"),
        ("| |a|b|c|\n|-|-|-|-|\n|a|5|6|\n|b|5||7|\n|c|6|7||\n", "line 3: 3 cells"),
        ("a,,5,6\nfrom,a,x,y\nx,5,,7\ny,6,7,\n", "line 1: this row stands above the header"),
        ("from,a,b,c\na,5,6\nb,5,7\nc,6,7\n", "line 2: 3 cells under a header of 4"),
        ("from,a,b\na,,5\nb,5,5,\n", "line 3: 4 cells under a header of 3"),
        ("from,a,b,note\na,,5,\nb,5,,\"old\nc,1,1,\n", "line 3: a quote opens"),
        ("from,a,b\na,,\"1,200\"\nb,\"1,300\",\n", "decimals or thousands"),
        (r#"{"a": {"b": 1, "b": 2}, "b": {"a": 1}}"#, "`b` is given twice"),
        (r#"{"a": {"b": 1, "B": 2}, "b": {"a": 1}}"#, "`B` has a second column"),
        (r#"{"a": {"b": 1, "c": 2}, "b": {"a": 1}, "c": [2, 3]}"#, "row of `c` is no object"),
    ] {
        let error = LatencyMatrix::parse(text).expect_err(text).0;
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_list_of_pairs_gives_each_direction_or_one_value_for_both() {
    for form in [
        "src,dst,mean,std\na,b,10,1\nb,a,12.5,1\n",
        "Pings\n\nTo region;From region;RTT (us);Samples\nb;a;10000;5\na;b;12500;5\n",
        "from,to,price,p50\na,b,3,10\nb,a,3,12.5\n",
        "a,b,10\nsrc,dst,ms\nb,a,12.5\n",
        "city 1,city 2,p99,latency_ms\na,b,70,10\nb,a,80,12.5\n",
        "src_cloud,src_region,dst_cloud,dst_region,rtt\nx1,a,x1,b,0.01 s\nx1,b,x1,a,12500us\n",
        "# no header\na b 10\nb a 12.5\n",
        "| From | To | Ping |\n|---|---|---|\n| a | b | 10 ms |\n| b | a | 12.5 ms |\n",
        r#"[{"from": "a", "to": "b", "rtt": 10}, {"from": "b", "to": "a", "rtt": 12.5}]"#,
    ] {
        let expected = vec![vec![None, Some(10.0)], vec![Some(12.5), None]];
        assert_eq!(select(form, &["a", "b"]), Ok(expected), "{form}");
    }
    let once = select("src,dst,ms\n0,1,10\n0,2,20\n1,2,30\n", &["2", "0"]);
    assert_eq!(once, Ok(vec![vec![None, Some(20.0)], vec![Some(20.0), None]]));
    let gap = select("src,dst,ms\na,b,1\nb,a,2\na,c,3\n", &["a", "c"]);
    assert!(gap.unwrap_err().contains("from `c` to `a`"));
}

#[test]
fn any_matrix_comes_back_from_any_form() {
    let mut state = 1_u64;
    let mut draw = |below: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % below
    };
    for _ in 0..50 {
        let names =
            &["Oslo", "us-east-1", "Asia/Tokyo", "São Paulo", "to", "eu 2"][..2 + draw(5) as usize];
        let mut cell = |from, to| (from != to).then(|| (1 + draw(1_000)) as f64 / 4.0);
        let millis: Vec<Vec<_>> =
            names.iter().map(|from| names.iter().map(|to| cell(from, to)).collect()).collect();
        let text = |ms: &Option<f64>| ms.map_or(String::new(), |ms| ms.to_string());
        let (mut grid, mut pairs) =
            (format!("ms,{}\n", names.join(",")), "src,dst,rtt\n".to_owned());
        for (from, row) in names.iter().zip(&millis) {
            grid += &format!("{from},{}\n", Vec::from_iter(row.iter().map(text)).join(","));
            pairs.extend(
                names.iter().zip(row).map(|(to, ms)| format!("{from},{to},{}\n", text(ms))),
            );
        }
        let as_markdown = |csv: &str| {
            let mut lines =
                Vec::from_iter(csv.lines().map(|it| format!("| {} |", it.replace(',', " | "))));
            lines.insert(1, "|---".repeat(lines[0].matches('|').count() - 1) + "|");
            lines.join("\n")
        };
        for form in [
            as_markdown(&grid),
            as_markdown(&pairs),
            pairs.replace(',', ";").replace('.', ","),
            grid,
            pairs,
        ] {
            assert_eq!(select(&form, names), Ok(millis.clone()), "{form}");
        }
    }
}

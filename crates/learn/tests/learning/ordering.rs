//! The order of a case's events, by their times.

use crate::examples::{log, recipe, spelled};

fn read(ending: &str, text: &str) -> Result<Vec<String>, String> {
    let log = log(ending, text, &[]).map_err(|error| error.message)?;
    Ok(spelled(&recipe(&[]).apply(&[log]).unwrap()))
}

/// One case, whose rows are parted by bars. Each is an event and its time.
fn order(rows: &str) -> Result<String, String> {
    let rows: String = rows.split('|').map(|row| format!("1,{}\n", row.replacen(' ', ",", 1))).collect();
    read("csv", &format!("case,event,time\n{rows}")).map(|traces| traces.concat())
}

#[test]
fn times_with_no_date_or_year_go_on_past_midnight_and_new_year() {
    for rows in [
        "a 23:59:00|b 00:01:00|c 00:02:00",
        "a 22:00|b 06:00|c 21:00",
        "a 11:50 PM|b 12:10 AM|c 1:00 AM",
        "a Dec 31 23:59:00|b Jan  1 00:01:00|c Jan  2 00:00:00",
        "a Nov 3|b Feb 1|c Dec 1",
        "b 23:59:58|a 23:59:57|c 00:00:01",
        "c 00:01|b 23:59|a 23:58",
    ] {
        assert_eq!(order(rows).as_deref(), Ok("a b c"), "{rows}");
    }
}

#[test]
fn times_that_could_mean_two_orders_are_refused() {
    for (rows, said) in [
        ("a 18:00|b 08:00", "in the next day"),
        ("a Jun 5|b Feb 1", "in the next year"),
        ("a 2024-01-01 10:00|b 10:05", "cannot be compared"),
        ("a 24-12-31|b 25-01-01", "--dates year-first"),
    ] {
        let refusal = order(rows).expect_err(rows);
        assert!(refusal.contains(said), "{rows}: {refusal}");
    }
    let newest_first = "case,event,date\n3,b,2024-01-03\n3,a,2024-01-03\n2,a,2024-01-02\n1,a,2024-01-01\n";
    assert!(read("csv", newest_first).unwrap_err().contains("newest trace comes first"));
}

#[test]
fn a_log_that_runs_backwards_has_its_ties_backwards_too() {
    let rows =
        ["1,a,2024-01-01", "1,b,2024-01-01", "2,x,2024-01-01", "2,y,2024-01-01", "1,c,2024-01-02", "1,d,"];
    let backwards: Vec<_> = rows.into_iter().rev().collect();
    for rows in [rows.join("\n"), backwards.join("\n")] {
        assert_eq!(read("csv", &format!("case,event,time\n{rows}")).unwrap(), ["a b c d", "x y"]);
    }
    assert_eq!(order("b 2024-01-02|c 2024-01-02|a 2024-01-01|d 2024-01-03").unwrap(), "a b c d");
    assert_eq!(order("b 01.02.2024|a 02.01.2024").unwrap(), "a b");
}

#[test]
fn a_day_and_its_time_in_two_columns_count_together() {
    for header in ["Datum,Uhrzeit", "Start date,Start time", "day,time"] {
        let text = format!(
            "case,event,{header}\n1,b,2024-01-01,10:05\n1,a,2024-01-01,10:04\n1,c,2024-01-02,10:03\n"
        );
        assert_eq!(read("csv", &text).unwrap(), ["a b c"], "{header}");
    }
}

#[test]
fn xes_and_json_are_put_in_order_as_a_table_is() {
    for days in [[("a", 1), ("c", 3), ("b", 2)], [("c", 2), ("b", 1), ("a", 1)]] {
        let xes = days.map(|(name, day)| {
            format!(
                r#"<event><string key="concept:name" value="{name}"/>
                   <date key="time:timestamp" value="2024-01-0{day}T09:00:00Z"/></event>"#
            )
        });
        assert_eq!(read("xes", &format!("<log><trace>{}</trace></log>", xes.concat())).unwrap(), ["a b c"]);
        let json = days.map(|(name, day)| format!(r#"{{"event": "{name}", "timestamp": {day}}}"#));
        assert_eq!(read("json", &format!(r#"{{"events": [{}]}}"#, json.join(","))).unwrap(), ["a b c"]);
    }
    let calls =
        r#"{"calls": [{"call": "book", "date": "2024-05-01"}, {"call": "move", "date": "2024-04-01"}]}"#;
    assert_eq!(read("json", calls).unwrap(), ["book move"]);
}

use statewalk_learn::logs::formats::{LogFormat, read_matching};
use statewalk_learn::{DateOrder, EventLog};

use crate::examples::{log, recipe, spelled};

fn traces(ending: &str, text: &str) -> Vec<String> {
    let mut all = spelled(&recipe(&[]).apply(&[log(ending, text, &[]).unwrap()]).unwrap());
    all.sort();
    all
}

#[track_caller]
fn refuses(ending: &str, text: &str, line: Option<usize>, cause: &str) {
    let error = log(ending, text, &[]).err().expect("a fault");
    assert!(error.line == line && error.message.contains(cause), "{error:?}");
}

const CLEAN: [&str; 2] = ["open pay close", "open quit"];

#[test]
fn every_format_gives_the_same_traces() {
    let event = |name: &str| format!(r#"<event><string key="concept:name" value="{name}"/></event>"#);
    let trace = |names: &str| {
        format!(
            r#"<trace><string key="concept:name" value="x"/>{}</trace>"#,
            names.split(' ').map(event).collect::<String>()
        )
    };
    let xes = format!(
        r#"<log><global scope="event"><string key="concept:name" value="no"/></global>{}</log>"#,
        CLEAN.map(trace).concat()
    );
    for text in [
        "open pay close\n\n# a remark\nopen quit",
        "open, pay, close\nopen, quit",
        "open -> pay -> close\nopen -> quit",
        "open\npay\nclose\n--\nopen\nquit\n--",
        "2 4\n1 3 open pay close\n1 2 open quit",
        "case\tevent\n1\topen\n1\tpay\n2\topen\n1\tclose\n2\tquit",
        "web, open, 1\nweb, pay, 1\nweb, close, 1\nweb, open, 2\nweb, quit, 2",
        r#"{"session":1,"action":"open"} {"session":2,"action":"open"} {"session":1,"action":"pay"}
           {"session":1,"action":"close"} {"session":2,"action":"quit","state":{"size":1}}"#,
        "[\"open\",\"pay\",\"close\"]\n[\"open\",\"quit\"]",
        r#"[{"id":"a","events":[{"name":"open"},{"name":"pay"},{"name":"close"}]},{"id":"b","events":[{"name":"open"},{"name":"quit"}]}]"#,
        &xes,
    ] {
        assert_eq!(traces("log", text), CLEAN, "{text}");
    }
}

#[test]
fn a_table_as_people_save_it_reads_like_the_clean_one() {
    for text in [
        "Export of 3 May;;\n;;\nCase ID;Activity;Cost\n1;open;1,5\n;;\n1;pay;2,5\n1;close;0\n2;open;1\n2;quit;1\n",
        "sep=;\nCase;Event\n1;open\n1;pay\n1;close\nCase;Event\n2;open\n2;quit\n",
        "Orders, second quarter\n\n\"case\", \"event\"\n1, \"open\"\n1, \"pay\"\n1, close \n2,open,,\n2,quit\n",
        "Vorgang|Schritt\nA-1|open\nA-1|pay\nA-1|close\nA-2|open\nA-2|quit\n",
        "case,event,time\n2,quit,5 March 2024\n1,close,13/03/2024 1:00 PM\n1,open,2024-03-01\n2,open,4.3.2024\n1,pay,13/03/2024 11:00 AM\n",
        "case,date,time,event\n1,3/4/24,9:00,open\n1,3/13/24,8:00,close\n1,3/4/24,10:00,pay\n2,1/1/24,1:00,open\n2,1/1/24,2:00,quit\n",
        "case,event,timestamp\n1,pay,\"45000,5\"\n1,open,45000\n1,close,45001\n2,open,7\n2,quit,\n",
    ] {
        assert_eq!(traces("csv", text), CLEAN, "{text}");
    }
}

#[test]
fn dates_that_read_both_ways_are_asked_about_only_where_the_order_depends_on_it() {
    let sorted = "case,event,date\n1,a,02/01/2024\n1,b,01/03/2024\n";
    assert_eq!(traces("csv", sorted), ["a b"]);
    let unsure = "case,event,date\n1,c,05/05/2024\n1,a,02/01/2024\n1,b,01/03/2024\n";
    refuses("csv", unsure, None, "--dates day-first");
    let told = EventLog::new(LogFormat::Csv.read(unsure).unwrap(), &[], Some(DateOrder::MonthFirst)).unwrap();
    assert_eq!(spelled(&recipe(&[]).apply(&[told]).unwrap()), ["b a c"]);
}

#[test]
fn full_width_digits_and_loose_accents_make_no_new_case_or_event() {
    assert_eq!(traces("csv", "case,event\n12,café\n１２,cafe\u{301}\n"), ["café café"]);
}

#[test]
fn flags_override_the_guess() {
    let text = "user,order,event,page\nann,1,a,x\nann,2,b,y\n";
    let read = |columns| spelled(&recipe(&[]).apply(&[log("csv", text, columns).unwrap()]).unwrap());
    assert_eq!(read(&[]), ["a", "b"]);
    assert_eq!(read(&["case=user", "event=event,4"]), ["a x b y"]);
    assert_eq!(read(&["case="]), ["a b"]);
    assert!(log("csv", text, &["event=evnt"]).err().unwrap().message.contains(r#"are "user", "order""#));
}

#[test]
fn a_text_log_is_read_by_its_pattern_and_other_lines_are_counted() {
    let text =
        "starting\n10.0.0.1 [06/Jan/2011:07:24:19] GET /pay\n10.0.0.1 [06/Jan/2011:07:24:13] GET /open\n";
    let (table, unmatched) =
        read_matching(text, &r"(?<ip>\S+) \[(?<time>.*)\] GET /(?<event>\w+)".parse().unwrap()).unwrap();
    let corpus = recipe(&[]).apply(&[EventLog::new(table, &[], None).unwrap()]).unwrap();
    assert_eq!((spelled(&corpus), unmatched), (vec!["open pay".to_owned()], 1));
    refuses("log", &text[9..], Some(1), "--pattern");
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    refuses("csv", "case,event\n1,a\n\n,b\n", Some(4), "has no \"case\"");
    refuses("csv", "case,event\n1,a\n1,\"b\n1,c\n", Some(3), "never closes");
    refuses("csv", "case,event\n1,a\n1,b,c\n1,d\n", Some(3), "needs quotes");
    refuses("csv", "case,event,time\n1,a,10:00\n1,b,soon\n1,c,11:00\n", Some(3), "\"soon\" is not a date");
    refuses("csv", "case,event\n", None, "no events");
    refuses("csv", "case,cost\n1,2\n", None, "--column event=");
    refuses("jsonl", "{\"event\":\"a\"}\n{\"event\":}\n", Some(2), "not JSON");
    refuses("xes", "<log>\n<trace><event>", Some(2), "cut off");
    refuses("train", "3 2\n1 1 a\n", Some(1), "promises 3 traces, and 1 follow");
    refuses("train", "1 2\n1 2 a\n", Some(2), "that many symbols");
    refuses("xes", "<log><trace/>\n<event/></log>", Some(2), "belongs to no <trace>");
}

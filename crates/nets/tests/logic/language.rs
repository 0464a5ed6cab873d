use statewalk_nets::fill::FillModel;

use crate::after;

const HEAD: &str = "enum Mode { off, slow } enum Door { off, open } record Dose { whole: int, mode: Mode }
    widgets { go: button  other: button  n: input int when n > 0  shown: output int }
    system { a: int  b: int }\n";

fn run(processes: &str, events: &str) -> String {
    after(&FillModel::read(&format!("{HEAD}{processes}")).unwrap(), events)
}

#[test]
fn expressions_have_the_values_that_smt_lib_gives_them() {
    for (kind, expression, value) in [
        ("int", "1 + 2 * 3 - -4", "11"),
        ("int", "-7 / 2", "-4"),
        ("int", "-7 mod -2", "1"),
        ("int", "7 / 0 + 7 % 0", "7"),
        ("int", "9223372036854775807 + 1", "9223372036854775808"),
        ("real", "0.1 + 0.2", "0.3"),
        ("real", "1 / -3.0", "-1.0 / 3"),
        ("real", "min(1, 0.05) - abs(-1)", "-0.95"),
        ("int", "floor(-0.5)", "-1"),
        ("bool", "not 1 = 2 and 3 in 1..3 -> false or true", "true"),
        ("string", r#"slice("dosé", 2, 9) + text(-5) + "\"\n""#, r#""sé-5\"\u{a}""#),
        ("int", r#"number("007") + number("") + number("1.5") + len("é")"#, "6"),
        ("Door", "if false then open else if true then off else open", "off"),
        ("Dose", "Dose(mode: off, whole: Dose(whole: 2, mode: slow).whole)", "Dose(whole: 2, mode: off)"),
    ] {
        assert_eq!(
            run(&format!("system {{ x: {kind} = {expression} }}"), ""),
            format!("0 0 0 {value}"),
            "{expression}"
        );
    }
}

#[test]
fn elements_fire_in_the_order_in_which_they_are_written() {
    assert_eq!(
        run("process P { on n  old = read a  write a = n  write b = 10 * old + a }", "n = 1, n = 2"),
        "0 2 12"
    );
}

#[test]
fn an_event_whose_condition_fails_is_not_taken() {
    assert_eq!(run("process P { on n  write a = n }", "n = 4, n = -1"), "0 4 0");
}

#[test]
fn xor_takes_the_first_branch_that_holds_and_or_takes_each() {
    let branching = |word| {
        format!("process P {{ on n  {word} n {{ x if n > 1, y if n > 2 }}  write a = x  write b = y }}")
    };
    assert_eq!(run(&branching("xor"), "n = 3"), "0 3 0");
    assert_eq!(run(&branching("or"), "n = 3, n = 2, n = 1"), "0 2 3");
}

#[test]
fn a_token_lasts_for_one_event_except_at_an_and_join() {
    let passing = "process P { on n  xor n { x if n = 1, y }  write a = x + y }";
    assert_eq!(run(passing, "n = 1, n = 2"), "0 0 0");
    let waiting = "process P { on n  on go  both = and n, go  write a = a + both }";
    assert_eq!(run(waiting, "n = 1, n = 20"), "0 0 0");
    assert_eq!(run(waiting, "n = 1, n = 20, go, go"), "0 20 0");
}

#[test]
fn a_channel_runs_each_receiver_before_the_sender_goes_on() {
    let model = "channel c: int
        process P { on go  send c = 1  send c = 2  show shown = a }
        process Q { receive c  write a = 10 * a + c }
        process R { receive c  write b = b + a }";
    assert_eq!(run(model, "go"), "12 12 13");
}

#[test]
fn a_merge_passes_on_one_token() {
    let model = "process P { on n  or n { x if n > 1, y }  z = 7 after y  m = or x, z  write a = a + m }";
    assert_eq!((run(model, "n = 1"), run(model, "n = 2")), ("0 7 0".to_owned(), "0 2 0".to_owned()));
}

#[test]
fn an_error_points_at_its_place() {
    for (text, place, said) in [
        ("process P { on n  write a = n + 0.5 }", "n + 0.5", "floor"),
        ("process P { on n  write a = \"x\" }", "\"x\"", "of type string, where int"),
        ("process P { on og }", "og", "did you mean `go`"),
        ("process P { on go  write shown = 1 }", "shown", "no variable of the system"),
        ("process P { on go  write a = go }", "go", "after go"),
        ("process P { on go  a = a + 1 }", "a", "`write` it"),
        ("process P { on go  on other  write a = 1 }", "write a = 1", "several starts"),
        ("process P { on go  on n  write a = n after go }", "write a = n after go", "`and`, which waits"),
        ("process P { on go  xor go { x, y } }", "y", "never taken"),
        ("channel c  process P { receive c  send c }", "receive c", "circle: P -> P"),
        ("invariant a + 1", "a + 1", "where bool"),
        ("invariant 0 < a < 3", "<", "do not chain"),
        ("invariant n > 0", "n", "is an input"),
        ("const C = off", "off", "`Door.off` or `Mode.off`"),
        ("const C = Dose(whole: 1)", "Dose(whole: 1)", "lacks `mode"),
        ("system { go: int }", "go", "a button already"),
        ("system { c: integer }", "integer", "did you mean `int`"),
        ("process P { on go", "", "the text ends"),
    ] {
        let whole = format!("{HEAD}{text}");
        let error = FillModel::read(&whole).unwrap_err();
        assert!(error.span.start >= HEAD.len() && error.message.contains(said), "{text}: {error}");
        assert_eq!(&whole[error.span], place, "{text}");
    }
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let doubling = |line: fn(usize) -> String| (1..60).map(line).collect::<String>();
    for (text, said) in [
        (format!("const C = {}1", "(".repeat(100_000)), "nested"),
        (format!("const C = 1{}", " + 1".repeat(100_000)), "nested"),
        (format!("const C0 = 9 {}", doubling(|n| format!("const C{n} = C{0} * C{0} ", n - 1))), "bytes"),
        (
            format!(
                "record R0 {{ x: int }} {}",
                doubling(|n| format!("record R{n} {{ x: R{0}, y: R{0} }}", n - 1))
            ),
            "fields",
        ),
        (
            format!(
                "channel c0 {}",
                doubling(|n| format!(
                    "channel c{n} process P{n} {{ receive c{} send c{n} send c{n} }}",
                    n - 1
                ))
            ),
            "firings",
        ),
    ] {
        let error = FillModel::read(&text).unwrap_err();
        assert!(error.message.contains(said), "{error}");
    }
}

//! What the constructs of SMV mean, and how those that are not supported are refused.

use statewalk_ctl::smv::SmvProgram;
use statewalk_diagnostic::Diagnostic;

pub fn verdicts(source: &str) -> Result<Vec<bool>, Diagnostic> {
    let program = SmvProgram::read(source)?;
    let mut machine = program.model()?;
    let (fairness, all) = (machine.fairness()?, machine.specifications()?);
    Ok(all.iter().map(|(_, formula)| machine.structure.check(formula, &fairness).holds).collect())
}

#[track_caller]
fn assert_all_hold(source: &str, states: usize) {
    let all = verdicts(source).unwrap();
    assert!(!all.is_empty() && !all.contains(&false), "{all:?}");
    assert_eq!(SmvProgram::read(source).unwrap().model().unwrap().states(), states);
}

#[test]
fn modules_variables_and_fairness_mean_what_they_do_in_smv() {
    let source = "MODULE cell(carry_in)
        VAR value: boolean;
        ASSIGN init(value) := FALSE; next(value) := value xor carry_in;
        DEFINE carry := value & carry_in;
        MODULE main
        VAR go: boolean; low: cell(go); high: cell(low.carry); mode: {idle, full}; copy: 0..3;
        DEFINE count := (low.value ? 1 : 0) + 2 * (high.value ? 1 : 0);
        ASSIGN mode := case count = 3: full; TRUE: idle; esac; init(copy) := count; next(copy) := next(count);
        FAIRNESS go
        SPEC AG AF mode = full -- only as `go` is fair
        CTLSPEC NAME same := AG copy = count;
        SPEC AG (count = 1 -> AX count in {1, 2})
        SPEC EBF 0..2 mode = full
        SPEC go";
    assert_eq!(verdicts(source).unwrap(), [true, true, true, false, false]);
}

#[test]
fn constraints_narrow_what_assignments_leave_open() {
    let source = "MODULE main VAR floor: 0..1000000000; door: {open, shut};
        INIT floor = 0 & door = shut
        ASSIGN next(door) := {open, shut};
        TRANS next(floor) = floor | (door = shut & next(door) = shut & next(floor) in {floor - 1, floor + 1})
        INVAR floor <= 3 & !(floor = 2 & door = open)
        SPEC AG EF floor = 3
        SPEC AG (door = open & floor = 1 -> AX floor = 1)
        SPEC !EF (floor = 2 & door = open)";
    assert_all_hold(source, 7);
}

#[test]
fn a_path_into_a_state_with_no_successor_does_not_count() {
    let source = "MODULE main VAR x: 0..2; INIT x = 0 TRANS x = 0 & next(x) in {0, 1} | x = 1 & next(x) = 2 SPEC AG x = 0";
    assert_all_hold(source, 3);
    assert_eq!(SmvProgram::read(source).unwrap().model().unwrap().dead_ends(), 1);
}

#[test]
fn an_input_is_no_part_of_a_state_and_may_be_fair() {
    let source = "MODULE main IVAR key: {up, reset, none}; VAR count: 0..2;
        ASSIGN init(count) := 0; next(count) := case key = up: min(count + 1, 2); key = reset: 0; TRUE: count; esac;
        SPEC AG AF count > 0";
    assert_eq!(verdicts(source).unwrap(), [false]);
    assert_all_hold(&format!("{source} FAIRNESS key = up"), 3);
}

#[test]
fn one_process_takes_each_step_and_only_fairness_makes_it() {
    let source = |fairness: &str| {
        format!(
            "MODULE worker(shared) VAR done: boolean;
            ASSIGN init(done) := FALSE; next(done) := TRUE; next(shared) := !shared; {fairness}
            MODULE main VAR lamp: boolean; one: process worker(lamp); two: process worker(lamp);
            ASSIGN init(lamp) := FALSE;
            SPEC AX !(one.done & two.done) SPEC AX (lamp <-> one.done | two.done) SPEC AF (one.done & two.done)"
        )
    };
    assert_eq!(verdicts(&source("")).unwrap(), [true, true, false]);
    assert_all_hold(&source("FAIRNESS running"), 7);
}

#[test]
fn an_array_takes_any_index_and_may_hold_modules() {
    let source = "MODULE slot VAR full: boolean;
        MODULE ring(slots, size) VAR head: 0..size - 1;
        ASSIGN init(head) := 0; next(head) := (head + 1) mod size;
        INVAR slots[head].full & count(slots[0].full, slots[1].full, slots[2].full) = 1
        MODULE main VAR slots: array 0..2 of slot; reader: ring(slots, 3); FROZENVAR grid: array 1..2 of array 1..2 of 0..1;
        INIT grid[1][1] + grid[1][2] + grid[2][1] = 0
        SPEC AG (slots[2].full -> AX slots[0].full) SPEC AG (grid[2][2] = 1 -> AG grid[2][2] = 1)";
    assert_all_hold(source, 6);
}

#[test]
fn a_module_may_define_a_name_in_another_and_take_in_the_sections_of_a_third() {
    let source = "MODULE base VAR on: boolean; ASSIGN on := given;
        MODULE relay(after) ISA base DEFINE after.given := !on;
        MODULE main VAR first: relay(second); second: relay(self); DEFINE first.given := TRUE;
        SPEC AG (first.on & !second.on & given)";
    assert_all_hold(source, 1);
}

#[test]
fn a_query_of_another_kind_is_skipped_by_name() {
    let source = "MODULE main VAR x: boolean;
        LTLSPEC G (x -> F !x) -- SPEC in a comment
        COMPUTE MIN[x, !x] PSLSPEC always {x; x[*]} |=> x@1 SPEC EF x INVARSPEC x";
    assert_all_hold(source, 2);
    let skipped = SmvProgram::read(source).unwrap().skipped_queries();
    assert_eq!(
        (skipped.len(), &skipped[0][..], &skipped[3][..]),
        (4, "LTLSPEC G (x -> F !x)", "INVARSPEC x")
    );
}

#[test]
fn what_smv_cannot_mean_here_is_named() {
    for (rest, said) in [
        ("COMPASSION (x = 1, x = 2)", "COMPASSION is not supported"),
        ("VAR w: word[4];", "`word` is not supported"),
        ("SPEC x[1:0] = 1", "bit selections are not supported"),
        ("VAR m: main;", "holds itself"),
        ("ISA main", "a part of `main` already"),
        ("DEFINE x.b := TRUE;", "no instance of a module"),
        ("SPEC sizeof(x) = 1", "`sizeof` is not supported"),
        ("SPEC xx = 1", "did you mean `x`?"),
        ("ASSIGN init(xx) := 1;", "did you mean `x`?"),
        ("SPEC x", "neither TRUE nor FALSE"),
        ("IVAR i: boolean; SPEC i", "an input stand only in TRANS"),
        ("IVAR i: boolean; INVAR i", "an input stand only in TRANS"),
        ("IVAR i: boolean; ASSIGN next(i) := TRUE;", "takes no assignment"),
        ("VAR a: array 1..2 of boolean; SPEC a[x]", "has no element 3"),
        ("VAR a: array 1..2 of boolean; ASSIGN init(a[x]) := TRUE;", "must be a fixed number"),
        ("VAR a: array 1..x of boolean;", "must be a fixed number"),
        ("TRANS next(x) = TRUE", "compares TRUE or FALSE"),
        ("ASSIGN next(x) := x + 1;", "`x` cannot be 4 (where x = 3)"),
        ("ASSIGN next(x) := case x = 1: 2; esac;", "no condition of this case is true (where x = 2)"),
        ("ASSIGN x := 1; init(x) := 1;", "assigned twice"),
        ("ASSIGN next(x) := next(x);", "rests on itself"),
        ("DEFINE a := b; b := !a; SPEC a", "defined by itself"),
        ("DEFINE a := b.c; b := a.c; SPEC a", "nested more than"),
        ("FAIRNESS AG x = 1", "no temporal operator"),
        ("VAR y: 0..1000000;", "too large for a search that lists its states"),
    ] {
        let error = verdicts(&format!("MODULE main VAR x: 1..3; {rest}")).unwrap_err();
        assert!(error.message.contains(said), "{rest}: {error:?}");
    }
}

#[test]
fn constraints_whose_branches_overlap_do_not_multiply_the_search() {
    let latches: String = (0..40).map(|number| format!("l{number}: process latch; ")).collect();
    let model = format!(
        "MODULE latch VAR a: boolean; b: boolean; ASSIGN init(a) := FALSE; init(b) := FALSE; next(a) := a; next(b) := b;
        TRANS !(next(a) & next(b))
        MODULE main VAR {latches} SPEC AG !l0.a"
    );
    assert_eq!(verdicts(&model).unwrap(), [true]);
}

use statewalk_learn::passive::PassiveAlgorithm::Equivalence;
use statewalk_learn::traces::sequence_diagram;

use crate::examples::{corpus, edges, learn, log, recipe, spelled};

const LIST: &str = "case,event,state.size,state.top,observer.isEmpty,branch
1,,0,,true,none
1,add(5),1,5,false,first
1,add(7),2,7,false,later
1,drop,1,5,false,later
";

fn states(abstractions: &[&str]) -> Vec<String> {
    let corpus = corpus(LIST, &recipe(abstractions));
    learn(Equivalence, &corpus)
        .automaton
        .diagram(&corpus)
        .states
        .into_iter()
        .map(|place| place.name)
        .collect()
}

#[test]
fn each_abstraction_of_states_keeps_its_own_part_and_several_give_their_product() {
    assert_eq!(states(&[]), ["size=0", "size=1, top=5", "size=2, top=7"]);
    assert_eq!(states(&["slice:size"]), ["size=0", "size=1", "size=2"]);
    assert_eq!(states(&["observers"]), ["isEmpty=true", "isEmpty=false"]);
    assert_eq!(states(&["branches"]), ["none", "first", "later"]);
    assert_eq!(
        states(&["slice:size", "branches"]),
        ["size=0, none", "size=1, first", "size=2, later", "size=1, later"]
    );
    assert!(matches!(&states(&["hash"])[..], [one, _, _] if one.len() == 16));
}

#[test]
fn an_abstraction_without_its_column_says_which_it_needs() {
    let (_, error) = recipe(&["roles"]).apply(&[log("csv", LIST, &[]).unwrap()]).err().unwrap();
    assert!(error.message.contains("--column reference="), "{error}");
}

#[test]
fn a_role_is_the_references_that_an_object_holds_and_that_hold_it() {
    let text = "case,object,event,ref.next\nb,b,new,null\na,a,link,b\nb,b,visit,null\nb,b,link,c\na,a,unlink,null\nb,b,free,null\n";
    let corpus = corpus(text, &recipe(&["roles"]));
    let edges = edges(&learn(Equivalence, &corpus), &corpus);
    for edge in [
        "alone -visit-> is a next",
        "is a next -link-> has next, is a next",
        "has next, is a next -free-> garbage",
    ] {
        assert!(edges.contains(&edge.to_owned()), "{edges:?}");
    }
}

/// Two sockets' calls, interleaved, as in "Mining specifications".
const SOCKETS: &str = "case,event,fd,result
1,socket,,7
1,accept,7,8
1,accept,7,9
1,read,9,
1,log,,
1,write,8,
1,close,8,
1,close,9,
";

#[test]
fn each_abstraction_of_events_renames_or_drops_them() {
    let events = |abstractions| spelled(&corpus(SOCKETS, &recipe(abstractions)));
    assert_eq!(spelled(&corpus(LIST, &recipe(&["signature"]))), ["add add drop"]);
    assert_eq!(events(&["filter:^(accept|close)", "calls"]), ["accept(7) accept(7) close(8) close(9)"]);
    assert_eq!(events(&["drop:[wlr]", "outputs"]), ["socket / 7 accept / 8 accept / 9"]);
    assert_eq!(
        events(&["depends:read|write", "standardise"]),
        ["socket accept(x1) accept(x1) read(x3) close(x3)", "socket accept(x1) write(x2) close(x2)"]
    );
    assert_eq!(events(&["depends:read:1"]), ["accept read close"]);
    assert_eq!(
        events(&["origins", "filter:socket|accept|read"]),
        ["socket accept(from socket) accept(from socket) read(from accept)"]
    );
}

#[test]
fn a_sequence_diagram_folds_loops_within_loops_and_keeps_text_as_text() {
    let corpus = corpus("a a b a a b <x#>", &recipe(&[]));
    let lines = [
        "loop 2 times",
        "  loop 2 times",
        "    User->>System: a",
        "  end",
        "  User->>System: b",
        "end",
        "User->>System: #60;x#35;#62;",
    ];
    assert_eq!(
        sequence_diagram::draw(&corpus, &corpus.traces[0])
            .lines()
            .skip(3)
            .map(|line| &line[2..])
            .collect::<Vec<_>>(),
        lines
    );
}

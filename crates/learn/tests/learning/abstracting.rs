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
fn each_object_has_its_own_trace() {
    let text =
        "case,object,event,size\n1,a,,0\n1,a,Push,1\n1,a,Push,2\n1,b,,0\n1,b,Push,1\n1,a,Pop,1\n1,b,Pop,0\n";
    let corpus = recipe(&[]).apply(&[log("csv", text, &["state=size"]).unwrap()]).unwrap();
    assert_eq!(corpus.traces.iter().map(|trace| &trace.name).collect::<Vec<_>>(), ["1 (a)", "1 (b)"]);
    assert_eq!(
        edges(&learn(Equivalence, &corpus), &corpus),
        ["size=0 -Push-> size=1", "size=1 -Pop-> size=0", "size=1 -Push-> size=2", "size=2 -Pop-> size=1"]
    );
}

#[test]
fn an_impossible_case_is_so_only_for_the_object_of_its_last_event() {
    let corpus = corpus("case,object,event,label\n1,a,Push,\n1,b,Pop,rejected\n", &recipe(&[]));
    assert_eq!(
        corpus.traces.iter().map(|trace| corpus.is_possible(trace)).collect::<Vec<_>>(),
        [None, Some(false)]
    );
}

#[test]
fn the_role_of_an_object_also_changes_by_the_events_of_those_that_hold_it() {
    let text = "case,object,event,ref.next,ref.prev\n1,n1,new,,\n1,n2,new,,\n1,n1,link,n2,\n1,n2,link,,n1\n1,n1,unlink,,\n1,n2,unlink,,\n";
    let corpus = corpus(text, &recipe(&["roles"]));
    assert_eq!(
        edges(&learn(Equivalence, &corpus), &corpus),
        [
            "alone -link-> has next",
            "alone -link-> is a next",
            "has next -link-> has next, is a prev",
            "has next, is a prev -unlink-> is a prev",
            "has prev -unlink-> garbage",
            "has prev, is a next -unlink-> has prev",
            "is a next -link-> has prev, is a next",
            "is a prev -unlink-> garbage",
            "start -new-> alone",
        ]
    );
}

/// The server of "Mining specifications", with two connections. Reading returns a count, which may equal a descriptor.
const SERVER: &str = "case,event,fd,result
1,socket,,7\n1,bind,7,\n1,accept,7,8\n1,accept,7,9\n1,read,8,COUNT\n1,read,9,\n1,write,8,\n1,close,8,\n1,write,9,\n1,close,9,\n1,close,7,\n";

#[test]
fn dependencies_separate_the_two_connections_of_a_server() {
    let scenarios = |count: &str, relation: &[&str]| {
        spelled(&corpus(
            &SERVER.replace("COUNT", count),
            &recipe(&[&["depends:accept", "calls"], relation].concat()),
        ))
    };
    let wanted = [8, 9].map(|fd| format!("socket bind(7) accept(7) read({fd}) write({fd}) close({fd})"));
    assert_eq!(scenarios("", &[]), wanted);
    assert_ne!(scenarios("9", &[]), wanted);
    assert_eq!(scenarios("9", &["defines:socket.return,bind.fd,accept.result,close.fd"]), wanted);
    assert_eq!(scenarios("", &["uses:accept.fd,close.fd"])[0], "bind(7) accept(7)");
}

#[test]
fn a_misspelt_define_use_relation_is_refused() {
    for (relation, said) in
        [("defines:bind.so", "it may have fd, return"), ("uses:acept.fd", "no event is named")]
    {
        let (_, error) =
            recipe(&["depends:accept", relation]).apply(&[log("csv", SERVER, &[]).unwrap()]).err().unwrap();
        assert!(error.message.contains(said), "{error}");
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
        ["socket accept(x1) read(x2) close(x2)", "socket accept(x1) write(x2) close(x2)"]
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

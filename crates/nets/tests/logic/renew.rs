use statewalk_nets::fill::FillModel;
use statewalk_nets::pnml::{read_model, write_model};

use crate::after;

const MODEL: &str = r#"const LIMIT = 3
    widgets { go: button when sum < 50  n: input int  said: output string = "<a & b>" }
    system { sum: real = 0.5 }
    channel c: int
    process P { on go  on n  both = and n, go  xor both { small if both <= LIMIT, large }  send c = small + 1 }
    process Q { receive c  write sum = sum + c  show said = text(c) }
    invariant "positive": sum > 0"#;

fn written() -> String {
    write_model(&FillModel::read(MODEL).unwrap())
}

#[test]
fn reference_nets_behave_the_same_after_being_written_and_read() {
    let (model, again) = (FillModel::read(MODEL).unwrap(), read_model(&written()).unwrap());
    for events in ["", "n = 2, go", "go, n = 9, go, n = 1, n = 3, go"] {
        assert_eq!(after(&again, events), after(&model, events));
    }
    assert_eq!(after(&again, "n = 2, go"), "\"3\" 3.5");
    assert_eq!(again.declarations.properties[0].name, "positive");
}

#[test]
fn an_edited_inscription_takes_effect() {
    assert_eq!(
        after(&read_model(&written().replace("= small + 1", "= small + 2")).unwrap(), "n = 2, go"),
        "\"4\" 4.5"
    );
}

#[test]
fn nets_that_could_not_be_run_are_refused() {
    for (old, new, said) in [
        ("= small + 1", "= small + other", "nothing is named `other`"),
        ("= small + 1", "= result_ + 1", "bound once"),
        ("system:read_sum(sum)", "system:read_all(sum)", "names no uplink"),
        ("system:show_said(value)", "system:write_sum(value)", "one type"),
        ("system:write_sum(value)", "system:user_n(value)", "only a user"),
        ("</uplink>", "</uplink><uplink><text>:more()</text></uplink>", "one uplink"),
        ("</uplink>", "</uplink><priority><text>1</text></priority>", "<priority>"),
        ("Q: new Q", "Q: new P", "new Net"),
        ("<text>test</text>", "<text>ordinary</text>", "always holds one"),
    ] {
        assert!(written().contains(old), "{old}");
        let error = read_model(&written().replace(old, new)).unwrap_err();
        assert!(error.message.contains(said), "{new}: {error}");
    }
}

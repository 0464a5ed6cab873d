//! `$PARSER` names the target. A parser may refuse any text, but must not panic, hang, or point outside it.

#![no_main]

use std::sync::LazyLock;

use statewalk_ctl::{dot, parse, smv};
use statewalk_diagnostic::Diagnostic;
use statewalk_learn::EventLog;
use statewalk_learn::logs::formats::LogFormat;
use statewalk_nets::{fill, pnml};
use statewalk_pddl::{Domain, Problem};

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").expect("$PARSER names a parser"));

fn checked<T>(text: &str, read: Result<T, Diagnostic>) -> Option<T> {
    read.inspect_err(|error| assert!(text.get(error.span.clone()).is_some(), "{error:?}")).ok()
}

fn feed(text: &str) -> Option<()> {
    match PARSER.as_str() {
        "ctl" => drop(checked(text, parse(text))),
        "smv" => drop(checked(text, smv::SmvProgram::read(text))),
        "dot" => drop(checked(text, dot::DotGraph::read(text))),
        "pddl" => {
            let (domain, problem) = text.split_once("\n\n").unwrap_or((text, ""));
            checked(problem, Problem::read(problem, &checked(domain, Domain::read(domain))?));
        }
        "fill" => drop(pnml::write_model(&checked(text, fill::FillModel::read(text))?)),
        "pnml" => drop((checked(text, pnml::read_net(text)), checked(text, pnml::read_model(text)))),
        "logs" => drop(EventLog::new(LogFormat::of("", text).read(text).ok()?, &[], None)),
        other => panic!("there is no parser {other}"),
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    feed(&String::from_utf8_lossy(bytes));
});

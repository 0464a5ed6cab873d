//! Parses the modules of an SMV file, section by section.

use std::ops::Range;

use itertools::Itertools;
use statewalk_diagnostic::{Identifier, Result};

use crate::syntax::{SmvParser, Token};
use crate::{Expr, ExprKind};

const SECTIONS: [&str; 8] = ["MODULE", "VAR", "ASSIGN", "DEFINE", "SPEC", "CTLSPEC", "FAIRNESS", "JUSTICE"];
const OTHER_SECTIONS: &str = "IVAR FROZENVAR INIT INVAR TRANS COMPASSION LTLSPEC INVARSPEC PSLSPEC COMPUTE \
    CONSTANTS ISA MDEFINE PRED MIRROR FUN";
const OTHER_TYPES: [&str; 8] = ["process", "array", "word", "unsigned", "signed", "integer", "real", "clock"];

pub enum VariableType {
    Boolean,
    Range(i64, i64),
    Enumeration(Vec<Expr>),
    Instance(Identifier, Vec<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AssignmentKind {
    Init,
    Next,
    Always,
}

#[derive(Default)]
pub struct SmvModule {
    pub name: Identifier,
    pub parameters: Vec<Identifier>,
    pub variables: Vec<(Identifier, VariableType)>,
    pub definitions: Vec<(Identifier, Expr)>,
    pub assignments: Vec<(AssignmentKind, Identifier, Expr)>,
    /// Each comes with its span, which includes any outer brackets.
    pub specifications: Vec<(Expr, Range<usize>)>,
    pub fairness: Vec<Expr>,
}

pub fn read(source: &str) -> Result<Vec<SmvModule>> {
    let (mut parser, mut modules) = (SmvParser::new(source)?, Vec::new());
    while modules.is_empty() || parser.token != Token::End {
        parser.expect("MODULE")?;
        let mut module = SmvModule { name: name(&mut parser)?, ..SmvModule::default() };
        if parser.eat("(")? {
            while !parser.eat(")")? {
                if !module.parameters.is_empty() {
                    parser.expect(",")?;
                }
                module.parameters.push(name(&mut parser)?);
            }
        }
        while parser.token != Token::End && !parser.is_at("MODULE") {
            section(&mut parser, &mut module)?;
        }
        modules.push(module);
    }
    Ok(modules)
}

fn name(parser: &mut SmvParser<'_>) -> Result<Identifier> {
    let Token::Word(text) = parser.token else { return Err(parser.unexpected("a name")) };
    let name = Identifier { text: text.to_owned(), span: parser.span.clone() };
    parser.advance().map(|()| name)
}

fn section(parser: &mut SmvParser<'_>, module: &mut SmvModule) -> Result<()> {
    let heading = match parser.token {
        Token::Word(word) if SECTIONS.contains(&word) => word,
        Token::Word(word) if OTHER_SECTIONS.split(' ').contains(word) => {
            let supported = SECTIONS[1..].join(", ");
            return Err(parser.error(format!("{word} is not supported; a module may have {supported}")));
        }
        _ => return Err(parser.unexpected("a section, such as VAR, ASSIGN or SPEC")),
    };
    parser.advance()?;
    let has_entry = |parser: &SmvParser<'_>| match parser.token {
        Token::Word(word) => !SECTIONS.contains(&word) && !OTHER_SECTIONS.split(' ').contains(word),
        _ => parser.token != Token::End,
    };
    match heading {
        "VAR" | "DEFINE" | "ASSIGN" => {
            while has_entry(parser) {
                entry(parser, heading, module)?;
                parser.expect(";")?;
            }
        }
        "FAIRNESS" | "JUSTICE" => module.fairness.push(parser.expression()?),
        _ => {
            if parser.eat("NAME")? {
                name(parser)?;
                parser.expect(":=")?;
            }
            let start = parser.span.start;
            module.specifications.push((parser.expression()?, start..parser.end));
        }
    }
    parser.eat(";").map(drop)
}

fn entry(parser: &mut SmvParser<'_>, heading: &str, module: &mut SmvModule) -> Result<()> {
    let mut named = name(parser)?;
    if heading != "ASSIGN" && named.text.contains('.') {
        let cause = format!("a {heading} with a dotted name, such as `{}`, is not supported", named.text);
        return Err(named.error(format!("{cause}; pass the value to that module as a parameter")));
    }
    if heading == "VAR" {
        parser.expect(":")?;
        module.variables.push((named, type_of(parser)?));
        return Ok(());
    }
    let mut when = AssignmentKind::Always;
    if heading == "ASSIGN" && ["init", "next"].contains(&named.text.as_str()) && parser.eat("(")? {
        when = if named.text == "init" { AssignmentKind::Init } else { AssignmentKind::Next };
        named = name(parser)?;
        parser.expect(")")?;
    }
    parser.expect(":=")?;
    let value = parser.expression()?;
    if heading == "DEFINE" {
        module.definitions.push((named, value));
    } else {
        module.assignments.push((when, named, value));
    }
    Ok(())
}

fn type_of(parser: &mut SmvParser<'_>) -> Result<VariableType> {
    match parser.token {
        Token::Word("boolean") => parser.advance().map(|()| VariableType::Boolean),
        Token::Word(word) if OTHER_TYPES.contains(&word) => Err(parser.error(format!(
            "`{word}` is not supported; a variable is a boolean, a range, an enumeration or a module"
        ))),
        Token::Word(_) => {
            let module = name(parser)?;
            Ok(VariableType::Instance(module, if parser.eat("(")? { parser.list(")")? } else { Vec::new() }))
        }
        _ => {
            let expr = parser.expression()?;
            match expr.kind {
                ExprKind::Range(min, max) if min <= max => Ok(VariableType::Range(min, max)),
                ExprKind::Set(values) if !values.is_empty() => Ok(VariableType::Enumeration(values)),
                _ => Err(expr.error("expected a type with values: boolean, a range such as 1..9, or {a, b}")),
            }
        }
    }
}

//! Parses the modules of an SMV file, section by section.

use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, Identifier, Result};

use crate::syntax::{MAX_DEPTH, SmvParser, Token};
use crate::{BinaryOperator, Expr, ExprKind};

const SECTIONS: [&str; 15] = [
    "MODULE",
    "VAR",
    "IVAR",
    "FROZENVAR",
    "ASSIGN",
    "DEFINE",
    "CONSTANTS",
    "INIT",
    "INVAR",
    "TRANS",
    "ISA",
    "SPEC",
    "CTLSPEC",
    "FAIRNESS",
    "JUSTICE",
];
/// These only ask something, so the rest of the file means the same without them.
const SKIPPED_QUERIES: [&str; 4] = ["LTLSPEC", "INVARSPEC", "PSLSPEC", "COMPUTE"];
const OTHER_SECTIONS: [&str; 5] = ["COMPASSION", "MDEFINE", "PRED", "MIRROR", "FUN"];
const OTHER_TYPES: [&str; 6] = ["word", "unsigned", "signed", "integer", "real", "clock"];

#[derive(Clone)]
pub enum VariableType {
    Boolean,
    Range(Box<[Expr; 2]>),
    Enumeration(Vec<Expr>),
    /// The first and the last index, and the type of the elements.
    Array(Box<[Expr; 2]>, Box<Self>),
    Instance {
        module: Identifier,
        arguments: Vec<Expr>,
        is_process: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VariableKind {
    State,
    /// It keeps its first value.
    Frozen,
    /// It has a value in each step, and none in a state.
    Input,
}

/// The states that an assignment or a constraint is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Init,
    Next,
    Always,
}

#[derive(Clone)]
pub struct Assignment {
    pub timing: Timing,
    pub variable: Expr,
    pub value: Expr,
}

#[derive(Clone)]
pub struct Definition {
    /// The instance to which a dotted name adds its last part.
    pub owner: Option<Expr>,
    pub name: Identifier,
    pub value: Expr,
}

#[derive(Clone, Default)]
pub struct SmvModule {
    pub name: Identifier,
    pub parameters: Vec<Identifier>,
    pub variables: Vec<(Identifier, VariableKind, VariableType)>,
    pub constants: Vec<Identifier>,
    pub definitions: Vec<Definition>,
    pub assignments: Vec<Assignment>,
    /// Those of `INIT`, `TRANS` and `INVAR`.
    pub constraints: Vec<(Timing, Expr)>,
    /// Each comes with its span, which includes any outer brackets.
    pub specifications: Vec<(Expr, Range<usize>)>,
    pub fairness: Vec<Expr>,
    /// The queries that are not checked, each with its heading.
    pub skipped: Vec<Range<usize>>,
    /// The modules that `ISA` names, until their sections have been copied in.
    included: Vec<Identifier>,
}

pub fn read(source: &str) -> Result<Vec<SmvModule>> {
    let (mut parser, mut modules) = (SmvParser::new(source)?, Vec::new());
    while modules.is_empty() || parser.token != Token::End {
        parser.expect("MODULE")?;
        let mut module = SmvModule { name: name(&mut parser)?, ..SmvModule::default() };
        if parser.eat("(")? && !parser.eat(")")? {
            module.parameters = names(&mut parser)?;
            parser.expect(")")?;
        }
        while parser.token != Token::End && !parser.is_at("MODULE") {
            section(&mut parser, &mut module)?;
        }
        modules.push(module);
    }
    for index in 0..modules.len() {
        if !modules[index].included.is_empty() {
            modules[index] = with_included(modules[index].clone(), &modules)?;
        }
    }
    Ok(modules)
}

fn with_included(mut module: SmvModule, all: &[SmvModule]) -> Result<SmvModule> {
    let mut copied = vec![module.name.text.clone()];
    while let Some(name) = module.included.pop() {
        let Some(other) = all.iter().find(|other| other.name.text == name.text).cloned() else {
            return Err(name.error(format!("there is no module `{name}`")));
        };
        if copied.contains(&name.text) {
            return Err(name.error(format!("`{name}` is a part of `{}` already", module.name)));
        }
        copied.push(name.text);
        module.variables.extend(other.variables);
        module.constants.extend(other.constants);
        module.definitions.extend(other.definitions);
        module.assignments.extend(other.assignments);
        module.constraints.extend(other.constraints);
        module.specifications.extend(other.specifications);
        module.fairness.extend(other.fairness);
        module.included.extend(other.included);
    }
    Ok(module)
}

fn name(parser: &mut SmvParser<'_>) -> Result<Identifier> {
    let Token::Word(text) = parser.token else { return Err(parser.unexpected("a name")) };
    let name = Identifier { text: text.to_owned(), span: parser.span.clone() };
    parser.advance().map(|()| name)
}

fn names(parser: &mut SmvParser<'_>) -> Result<Vec<Identifier>> {
    let mut names = vec![name(parser)?];
    while parser.eat(",")? {
        names.push(name(parser)?);
    }
    Ok(names)
}

fn is_heading(word: &str) -> bool {
    SECTIONS.contains(&word) || SKIPPED_QUERIES.contains(&word) || OTHER_SECTIONS.contains(&word)
}

fn section(parser: &mut SmvParser<'_>, module: &mut SmvModule) -> Result<()> {
    let heading = match parser.token {
        Token::Word(word) if SECTIONS.contains(&word) => word,
        Token::Word(word) if SKIPPED_QUERIES.contains(&word) => {
            let start = parser.span.start;
            parser.skip_to(is_heading)?;
            module.skipped.push(start..parser.end);
            return Ok(());
        }
        Token::Word(word) if OTHER_SECTIONS.contains(&word) => {
            let supported = SECTIONS[1..].join(", ");
            return Err(parser.error(format!("{word} is not supported; a module may have {supported}")));
        }
        _ => return Err(parser.unexpected("a section, such as VAR, ASSIGN or SPEC")),
    };
    parser.advance()?;
    match heading {
        "INIT" => module.constraints.push((Timing::Init, parser.expression()?)),
        "TRANS" => module.constraints.push((Timing::Next, parser.expression()?)),
        "INVAR" => module.constraints.push((Timing::Always, parser.expression()?)),
        "FAIRNESS" | "JUSTICE" => module.fairness.push(parser.expression()?),
        "CONSTANTS" => module.constants.extend(names(parser)?),
        "ISA" => module.included.push(name(parser)?),
        "SPEC" | "CTLSPEC" => {
            if parser.eat("NAME")? {
                name(parser)?;
                parser.expect(":=")?;
            }
            let start = parser.span.start;
            module.specifications.push((parser.expression()?, start..parser.end));
        }
        _ => {
            while parser.token != Token::End && !matches!(parser.token, Token::Word(word) if is_heading(word))
            {
                entry(parser, heading, module)?;
                parser.expect(";")?;
            }
        }
    }
    parser.eat(";").map(drop)
}

fn entry(parser: &mut SmvParser<'_>, heading: &str, module: &mut SmvModule) -> Result<()> {
    let kind = match heading {
        "ASSIGN" => return assignment(parser).map(|each| module.assignments.push(each)),
        "DEFINE" => return definition(parser).map(|each| module.definitions.push(each)),
        "IVAR" => VariableKind::Input,
        "FROZENVAR" => VariableKind::Frozen,
        _ => VariableKind::State,
    };
    let named = name(parser)?;
    if named.text.contains('.') || parser.is_at("[") {
        return Err(named.error("a variable with a dot or an index in its name is not supported"));
    }
    parser.expect(":")?;
    module.variables.push((named, kind, type_of(parser, MAX_DEPTH)?));
    Ok(())
}

fn assignment(parser: &mut SmvParser<'_>) -> Result<Assignment> {
    let left = parser.expression()?;
    let (timing, variable) = match &left.kind {
        ExprKind::Call(name, inner) if name == "init" && inner.len() == 1 => (Timing::Init, inner[0].clone()),
        ExprKind::Call(name, inner) if name == "next" && inner.len() == 1 => (Timing::Next, inner[0].clone()),
        _ => (Timing::Always, left),
    };
    parser.expect(":=")?;
    Ok(Assignment { timing, variable, value: parser.expression()? })
}

fn definition(parser: &mut SmvParser<'_>) -> Result<Definition> {
    let left = parser.expression()?;
    parser.expect(":=")?;
    let (owner, text) =
        left.split_last_name().ok_or_else(|| left.error("DEFINE takes a name, such as `a` or `m.a`"))?;
    Ok(Definition { owner, name: Identifier { text, span: left.span }, value: parser.expression()? })
}

fn type_of(parser: &mut SmvParser<'_>, depth_left: usize) -> Result<VariableType> {
    const EXPECTED: &str = "expected a type with values: boolean, a range such as 1..9, or {a, b}";
    if let Token::Word(word) = parser.token
        && OTHER_TYPES.contains(&word)
    {
        let supported = "a variable is a boolean, a range, an enumeration, an array or a module";
        return Err(parser.error(format!("`{word}` is not supported; {supported}")));
    } else if parser.eat("boolean")? {
        return Ok(VariableType::Boolean);
    }
    let (is_array, is_process) = (parser.eat("array")?, parser.eat("process")?);
    let Expr { kind, span, .. } = parser.expression()?;
    let instance = |text: String, arguments| {
        let module = Identifier { span: span.start..span.start + text.len(), text };
        Ok(VariableType::Instance { module, arguments, is_process })
    };
    match kind {
        ExprKind::Binary(BinaryOperator::Range, bounds) if is_array && depth_left > 0 => {
            parser.expect("of")?;
            Ok(VariableType::Array(bounds, Box::new(type_of(parser, depth_left - 1)?)))
        }
        _ if is_array => Err(Diagnostic::new(span, "expected the indices of the array, such as 0..3")),
        ExprKind::Name(module) => instance(module, Vec::new()),
        ExprKind::Call(module, arguments) => instance(module, arguments),
        _ if is_process => Err(Diagnostic::new(span, "expected the module of the process")),
        ExprKind::Binary(BinaryOperator::Range, bounds) => Ok(VariableType::Range(bounds)),
        ExprKind::Set(values) if !values.is_empty() => Ok(VariableType::Enumeration(values)),
        _ => Err(Diagnostic::new(span, EXPECTED)),
    }
}

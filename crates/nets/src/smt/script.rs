//! Writes SMT-LIB commands. An expression is a string, and connectives fold their constants.
//!
//! `easy-smt` (0.3) would not make this smaller. It sends commands only to a process that it has started itself, and
//! its parser of answers is private. It neither folds constants nor knows the theory of strings. All that it could
//! take over is each `format!` of one line, for which every caller would have to hold its arena.

use std::collections::HashMap;

use itertools::Itertools;
use num_traits::Signed;

use crate::fill::{Scalar, SmtSort, ValueType};

pub const TRUE: &str = "true";
pub const FALSE: &str = "false";

#[derive(Default)]
pub struct SmtScript {
    /// The commands that have not been sent yet.
    pub text: String,
    /// Whether it uses more than booleans and linear arithmetic on ints.
    pub needs_full_logic: bool,
    uses: HashMap<String, usize>,
}

fn sort_name(sort: SmtSort) -> &'static str {
    match sort {
        SmtSort::Bool => "Bool",
        SmtSort::Int | SmtSort::Below(_) => "Int",
        SmtSort::Real => "Real",
        SmtSort::Text => "String",
    }
}

impl SmtScript {
    pub fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    pub fn comment(&mut self, text: &str) {
        self.line(&format!("; {}", text.replace(|c: char| c != ' ' && !c.is_ascii_graphic(), "?")));
    }

    pub fn assert(&mut self, formula: &str) {
        if formula != TRUE {
            self.line(&format!("(assert {formula})"));
        }
    }

    /// Makes a new symbol such as `rate@3`, which cannot clash with one of a theory.
    fn symbol(&mut self, name: &str, scope: &str) -> String {
        let name: String =
            name.chars().take(40).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let symbol =
            format!("{}{name}@{scope}", if name.starts_with(char::is_alphabetic) { "" } else { "_" });
        match *self.uses.entry(symbol.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => symbol,
            uses => format!("{symbol}.{uses}"),
        }
    }

    pub fn declare(&mut self, name: &str, scope: &str, sort: SmtSort) -> String {
        let symbol = self.symbol(name, scope);
        self.needs_full_logic |= matches!(sort, SmtSort::Real | SmtSort::Text);
        self.line(&format!("(declare-const {symbol} {})", sort_name(sort)));
        if let SmtSort::Below(count) = sort {
            self.assert(&format!("(and (<= 0 {symbol}) (< {symbol} {count}))"));
        }
        symbol
    }

    pub fn declare_value(&mut self, name: &str, scope: &str, kind: &ValueType) -> Vec<String> {
        kind.sorts().into_iter().map(|sort| self.declare(name, scope, sort)).collect()
    }

    /// Gives a name to an expression that is used more than once.
    pub fn define(&mut self, name: &str, scope: &str, sort: SmtSort, expression: String) -> String {
        if !expression.starts_with('(') {
            return expression;
        }
        let symbol = self.symbol(name, scope);
        self.line(&format!("(define-fun {symbol} () {} {expression})", sort_name(sort)));
        symbol
    }
}

pub fn literal(scalar: &Scalar, sort: SmtSort) -> String {
    match scalar {
        Scalar::Bool(truth) => truth.to_string(),
        Scalar::Number(number) if number.is_negative() => {
            format!("(- {})", literal(&Scalar::Number(-number), sort))
        }
        Scalar::Number(number) if sort != SmtSort::Real => number.to_string(),
        Scalar::Number(number) if number.is_integer() => format!("{number}.0"),
        Scalar::Number(number) => format!("(/ {}.0 {}.0)", number.numer(), number.denom()),
        Scalar::Text(text) => {
            let is_plain = |c: char| (c == ' ' || c.is_ascii_graphic()) && !matches!(c, '"' | '\\');
            let escaped = |c: char| if is_plain(c) { c.to_string() } else { c.escape_unicode().to_string() };
            format!("\"{}\"", text.chars().map(escaped).join(""))
        }
    }
}

pub fn literals(value: &[Scalar], kind: &ValueType) -> Vec<String> {
    value.iter().zip(kind.sorts()).map(|(scalar, sort)| literal(scalar, sort)).collect()
}

fn joined(word: &str, [neutral, deciding]: [&str; 2], parts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let parts: Vec<_> = parts.into_iter().collect();
    let mut kept: Vec<&str> = parts.iter().map(AsRef::as_ref).filter(|part| *part != neutral).collect();
    kept.dedup();
    match kept[..] {
        _ if kept.contains(&deciding) => deciding.to_owned(),
        [] => neutral.to_owned(),
        [one] => one.to_owned(),
        _ => format!("({word} {})", kept.join(" ")),
    }
}

pub fn all<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> String {
    joined("and", [TRUE, FALSE], parts)
}

pub fn any<S: AsRef<str>>(parts: impl IntoIterator<Item = S>) -> String {
    joined("or", [FALSE, TRUE], parts)
}

pub fn not(formula: &str) -> String {
    match formula {
        TRUE => FALSE.to_owned(),
        FALSE => TRUE.to_owned(),
        _ => format!("(not {formula})"),
    }
}

pub fn choice(condition: &str, then: &str, otherwise: &str) -> String {
    match condition {
        _ if condition == TRUE || then == otherwise => then.to_owned(),
        FALSE => otherwise.to_owned(),
        _ => format!("(ite {condition} {then} {otherwise})"),
    }
}

pub fn equal(left: &[String], right: &[String]) -> String {
    let differing = left.iter().zip(right).filter(|(left, right)| left != right);
    all(differing.map(|(left, right)| format!("(= {left} {right})")))
}

//! Encodes a typed expression in SMT-LIB, as one expression for each of its scalars.

use num_traits::Zero;

use super::script::{SmtScript, all, any, choice, equal, literal, literals, not};
use crate::fill::{Builtin, Rational, Scalar, SmtSort, TypedExpr, TypedExprKind, ValueType};

pub struct ExprEncoder<'s> {
    pub script: &'s mut SmtScript,
    /// The suffix for the symbols that get defined.
    pub scope: &'s str,
    pub variable: &'s dyn Fn(&str) -> Vec<String>,
}

/// Whether its own operation is beyond linear arithmetic on ints.
fn needs_full_logic(term: &TypedExpr) -> bool {
    let varies = |term: &&TypedExpr| !term.variables().is_empty();
    term.kind.sorts().iter().any(|sort| matches!(sort, SmtSort::Real | SmtSort::Text))
        || match &term.form {
            TypedExprKind::Apply(Builtin::Times, factors) => factors.iter().filter(varies).count() > 1,
            TypedExprKind::Apply(Builtin::Divide | Builtin::Modulo, sides) => varies(&&sides[1]),
            _ => false,
        }
}

impl ExprEncoder<'_> {
    pub fn formula(&mut self, term: &TypedExpr) -> String {
        self.value(term).concat()
    }

    pub fn value(&mut self, term: &TypedExpr) -> Vec<String> {
        self.script.needs_full_logic |= needs_full_logic(term);
        match &term.form {
            TypedExprKind::Variable(name) => (self.variable)(name),
            // A solver takes only a literal for a constant factor.
            _ if term.variables().is_empty() => literals(&term.value(&|_| Vec::new()), &term.kind),
            TypedExprKind::Literal(value) => literals(value, &term.kind),
            TypedExprKind::Record(fields) => fields.iter().flat_map(|field| self.value(field)).collect(),
            TypedExprKind::Field(record, range) => self.value(record)[range.clone()].to_vec(),
            TypedExprKind::Apply(Builtin::If, parts) => {
                let mut value = self.value(&parts[parts.len() - 1]);
                for pair in parts.chunks_exact(2).rev() {
                    let (condition, then) = (self.shared(&pair[0]), self.value(&pair[1]));
                    let chosen = then.iter().zip(&value).zip(term.kind.sorts());
                    let define = |((then, otherwise), sort): ((&String, &String), SmtSort)| {
                        self.script.define("if", self.scope, sort, choice(&condition, then, otherwise))
                    };
                    value = chosen.map(define).collect();
                }
                value
            }
            TypedExprKind::Apply(function, arguments) => vec![self.scalar(*function, &term.kind, arguments)],
        }
    }

    /// Encodes a scalar that is used more than once.
    fn shared(&mut self, term: &TypedExpr) -> String {
        let expression = self.formula(term);
        self.script.define("part", self.scope, term.kind.sorts()[0], expression)
    }

    fn each(&mut self, terms: &[TypedExpr]) -> Vec<String> {
        terms.iter().map(|term| self.formula(term)).collect()
    }

    fn scalar(&mut self, function: Builtin, kind: &ValueType, arguments: &[TypedExpr]) -> String {
        let first = &arguments[0];
        let zero = literal(&Scalar::Number(Rational::zero()), kind.sorts()[0]);
        let word = match function {
            Builtin::Not => return not(&self.formula(first)),
            Builtin::And => return all(self.each(arguments)),
            Builtin::Or => return any(self.each(arguments)),
            Builtin::Equal => return equal(&self.value(first), &self.value(&arguments[1])),
            Builtin::Unequal => return not(&equal(&self.value(first), &self.value(&arguments[1]))),
            Builtin::Within => {
                let (value, bounds) = (self.shared(first), self.each(&arguments[1..]));
                return format!("(and (<= {} {value}) (<= {value} {}))", bounds[0], bounds[1]);
            }
            Builtin::Min | Builtin::Max => {
                let (one, other) = (self.shared(first), self.shared(&arguments[1]));
                let sign = if function == Builtin::Min { "<=" } else { ">=" };
                return choice(&format!("({sign} {one} {other})"), &one, &other);
            }
            Builtin::Abs => {
                let value = self.shared(first);
                return format!("(ite (< {value} {zero}) (- {value}) {value})");
            }
            Builtin::Text => {
                let value = self.shared(first);
                return format!(
                    "(ite (< {value} 0) (str.++ \"-\" (str.from_int (- {value}))) (str.from_int {value}))"
                );
            }
            Builtin::Divide | Builtin::Modulo => return self.division(function, kind, arguments, &zero),
            Builtin::StartsWith | Builtin::EndsWith => {
                let texts = self.each(arguments);
                let word = if function == Builtin::StartsWith { "prefixof" } else { "suffixof" };
                return format!("(str.{word} {} {})", texts[1], texts[0]);
            }
            Builtin::Implies => "=>",
            Builtin::Less => "<",
            Builtin::AtMost => "<=",
            Builtin::Greater => ">",
            Builtin::AtLeast => ">=",
            Builtin::Plus if *kind == ValueType::Text => "str.++",
            Builtin::Plus => "+",
            Builtin::Minus | Builtin::Negative => "-",
            Builtin::Times => "*",
            Builtin::Floor => "to_int",
            Builtin::Real => "to_real",
            Builtin::Len => "str.len",
            Builtin::Contains => "str.contains",
            Builtin::Slice => "str.substr",
            Builtin::Number => "str.to_int",
            Builtin::If => unreachable!("it takes whole values"),
        };
        format!("({word} {})", self.each(arguments).join(" "))
    }

    /// SMT-LIB leaves division by zero open.
    fn division(&mut self, function: Builtin, kind: &ValueType, sides: &[TypedExpr], zero: &str) -> String {
        let dividend = self.shared(&sides[0]);
        let (word, by_zero) = match (function, kind) {
            (Builtin::Modulo, _) => ("mod", dividend.as_str()),
            (_, ValueType::Real) => ("/", zero),
            _ => ("div", zero),
        };
        let is_constant = sides[1].variables().is_empty();
        let divisor = if is_constant { self.formula(&sides[1]) } else { self.shared(&sides[1]) };
        let is_zero =
            if is_constant { (divisor == zero).to_string() } else { format!("(= {divisor} {zero})") };
        choice(&is_zero, by_zero, &format!("({word} {dividend} {divisor})"))
    }
}

//! A term in SMT-LIB: one expression for each of its scalars.

use num_traits::Zero;

use super::script::{Script, all, any, choice, equal, literal, literals, not};
use crate::fill::{Form, Function, Number, Scalar, Sort, Term, Type};

pub struct Speller<'s> {
    pub script: &'s mut Script,
    /// For the names of what is defined.
    pub scope: &'s str,
    pub variable: &'s dyn Fn(&str) -> Vec<String>,
}

/// Whether its own operation is beyond linear arithmetic on ints.
fn is_rich(term: &Term) -> bool {
    let varies = |term: &&Term| !term.variables().is_empty();
    term.kind.sorts().iter().any(|sort| matches!(sort, Sort::Real | Sort::Text))
        || match &term.form {
            Form::Apply(Function::Times, factors) => factors.iter().filter(varies).count() > 1,
            Form::Apply(Function::Divide | Function::Modulo, sides) => varies(&&sides[1]),
            _ => false,
        }
}

impl Speller<'_> {
    pub fn formula(&mut self, term: &Term) -> String {
        self.value(term).concat()
    }

    pub fn value(&mut self, term: &Term) -> Vec<String> {
        self.script.is_rich |= is_rich(term);
        match &term.form {
            Form::Variable(name) => (self.variable)(name),
            // A solver takes only a literal for a constant factor.
            _ if term.variables().is_empty() => literals(&term.value(&|_| Vec::new()), &term.kind),
            Form::Literal(value) => literals(value, &term.kind),
            Form::Record(fields) => fields.iter().flat_map(|field| self.value(field)).collect(),
            Form::Field(record, range) => self.value(record)[range.clone()].to_vec(),
            Form::Apply(Function::If, parts) => {
                let mut value = self.value(&parts[parts.len() - 1]);
                for pair in parts.chunks_exact(2).rev() {
                    let (condition, then) = (self.shared(&pair[0]), self.value(&pair[1]));
                    let chosen = then.iter().zip(&value).zip(term.kind.sorts());
                    let define = |((then, otherwise), sort): ((&String, &String), Sort)| {
                        self.script.define("if", self.scope, sort, choice(&condition, then, otherwise))
                    };
                    value = chosen.map(define).collect();
                }
                value
            }
            Form::Apply(function, arguments) => vec![self.scalar(*function, &term.kind, arguments)],
        }
    }

    /// A scalar that is used more than once.
    fn shared(&mut self, term: &Term) -> String {
        let expression = self.formula(term);
        self.script.define("part", self.scope, term.kind.sorts()[0], expression)
    }

    fn each(&mut self, terms: &[Term]) -> Vec<String> {
        terms.iter().map(|term| self.formula(term)).collect()
    }

    fn scalar(&mut self, function: Function, kind: &Type, arguments: &[Term]) -> String {
        let first = &arguments[0];
        let zero = literal(&Scalar::Number(Number::zero()), kind.sorts()[0]);
        let word = match function {
            Function::Not => return not(&self.formula(first)),
            Function::And => return all(self.each(arguments)),
            Function::Or => return any(self.each(arguments)),
            Function::Equal => return equal(&self.value(first), &self.value(&arguments[1])),
            Function::Unequal => return not(&equal(&self.value(first), &self.value(&arguments[1]))),
            Function::Within => {
                let (own, bounds) = (self.shared(first), self.each(&arguments[1..]));
                return format!("(and (<= {} {own}) (<= {own} {}))", bounds[0], bounds[1]);
            }
            Function::Min | Function::Max => {
                let (one, other) = (self.shared(first), self.shared(&arguments[1]));
                return choice(
                    &format!("({} {one} {other})", if function == Function::Min { "<=" } else { ">=" }),
                    &one,
                    &other,
                );
            }
            Function::Abs => {
                let own = self.shared(first);
                return format!("(ite (< {own} {zero}) (- {own}) {own})");
            }
            Function::Text => {
                let own = self.shared(first);
                return format!(
                    "(ite (< {own} 0) (str.++ \"-\" (str.from_int (- {own}))) (str.from_int {own}))"
                );
            }
            Function::Divide | Function::Modulo => return self.division(function, kind, arguments, &zero),
            Function::StartsWith | Function::EndsWith => {
                let (texts, word) = (
                    self.each(arguments),
                    if function == Function::StartsWith { "prefixof" } else { "suffixof" },
                );
                return format!("(str.{word} {} {})", texts[1], texts[0]);
            }
            Function::Implies => "=>",
            Function::Less => "<",
            Function::AtMost => "<=",
            Function::Greater => ">",
            Function::AtLeast => ">=",
            Function::Plus if *kind == Type::Text => "str.++",
            Function::Plus => "+",
            Function::Minus | Function::Negative => "-",
            Function::Times => "*",
            Function::Floor => "to_int",
            Function::Real => "to_real",
            Function::Len => "str.len",
            Function::Contains => "str.contains",
            Function::Slice => "str.substr",
            Function::Number => "str.to_int",
            Function::If => unreachable!("it takes whole values"),
        };
        format!("({word} {})", self.each(arguments).join(" "))
    }

    /// SMT-LIB leaves division by zero open.
    fn division(&mut self, function: Function, kind: &Type, sides: &[Term], zero: &str) -> String {
        let dividend = self.shared(&sides[0]);
        let (word, by_zero) = match (function, kind) {
            (Function::Modulo, _) => ("mod", dividend.as_str()),
            (_, Type::Real) => ("/", zero),
            _ => ("div", zero),
        };
        let is_constant = sides[1].variables().is_empty();
        let divisor = if is_constant { self.formula(&sides[1]) } else { self.shared(&sides[1]) };
        let is_zero =
            if is_constant { (divisor == zero).to_string() } else { format!("(= {divisor} {zero})") };
        choice(&is_zero, by_zero, &format!("({word} {dividend} {divisor})"))
    }
}

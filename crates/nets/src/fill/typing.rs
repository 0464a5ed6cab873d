//! Gives an expression its type. An int stands wherever a real is wanted, and nothing else is converted.

use std::collections::BTreeMap;

use statewalk_diagnostic::{Fault, did_you_mean};

use super::syntax::{Expr, Name, Shape};
use super::{Declarations, Form, Function, Scalar, Term, Type};

const FUNCTIONS: [(&str, Function); 12] = [
    ("min", Function::Min),
    ("max", Function::Max),
    ("abs", Function::Abs),
    ("floor", Function::Floor),
    ("real", Function::Real),
    ("len", Function::Len),
    ("contains", Function::Contains),
    ("starts_with", Function::StartsWith),
    ("ends_with", Function::EndsWith),
    ("slice", Function::Slice),
    ("text", Function::Text),
    ("number", Function::Number),
];

pub struct Scope<'s> {
    pub declarations: &'s Declarations,
    pub variables: &'s BTreeMap<String, Type>,
}

type Typed = Result<Term, Fault>;

fn converted(term: Term, wanted: &Type, expr: &Expr) -> Typed {
    match (&term.kind, wanted) {
        (own, _) if own == wanted => Ok(term),
        (Type::Int, Type::Real) => Ok(Term::apply(Type::Real, Function::Real, vec![term])),
        (Type::Real, Type::Int) => {
            Err(expr.fault("this is a real, where an int is needed; floor(..) makes one"))
        }
        (own, _) => Err(expr.fault(format!("this is of type {own}, where {wanted} is needed"))),
    }
}

impl Scope<'_> {
    pub fn as_a(&self, expr: &Expr, wanted: &Type) -> Typed {
        converted(self.term(expr, Some(wanted))?, wanted, expr)
    }

    /// `hint` tells apart two enums that share a variant.
    pub fn term(&self, expr: &Expr, hint: Option<&Type>) -> Typed {
        match &expr.shape {
            Shape::Literal(kind, value) => {
                Ok(Term { kind: kind.clone(), form: Form::Literal(value.clone()) })
            }
            Shape::Name(name) => self.named(name, hint),
            Shape::Field(owner, field) => self.field(owner, field),
            Shape::Call(name, arguments) => match self.declarations.types.get(&name.text) {
                Some(kind @ Type::Record(..)) => self.record(expr, kind, arguments),
                _ => self.call(expr, name, arguments),
            },
            Shape::Apply(function, parts) => {
                self.apply(expr, *function, &parts.iter().collect::<Vec<_>>(), hint)
            }
        }
    }

    fn named(&self, name: &Name, hint: Option<&Type>) -> Typed {
        let declared = self.declarations;
        match self.variables.get(&name.text) {
            Some(Type::Signal) => {
                return Err(
                    name.fault(format!("`{name}` carries no value; to wait for it, write `after {name}`"))
                );
            }
            Some(kind) => return Ok(Term { kind: kind.clone(), form: Form::Variable(name.text.clone()) }),
            None => {}
        }
        if let Some((kind, value)) = declared.constants.get(&name.text) {
            return Ok(Term { kind: kind.clone(), form: Form::Literal(value.clone()) });
        }
        let mut variants = declared.types.values().filter_map(|kind| variant(kind, name));
        match (hint.and_then(|kind| variant(kind, name)), variants.next(), variants.next()) {
            (Some(term), ..) | (_, Some(term), None) => Ok(term),
            (_, Some(one), Some(other)) => {
                Err(name.fault(format!("write `{}.{name}` or `{}.{name}`", one.kind, other.kind)))
            }
            _ => Err(name.fault(declared.what_is(&name.text).map_or_else(
                || {
                    let known = self.variables.keys().chain(declared.constants.keys());
                    let known =
                        known.chain(declared.types.values().flat_map(variants_of)).map(String::as_str);
                    format!("nothing is named `{name}` here{}", did_you_mean(&name.text, known, '`'))
                },
                |what| format!("`{name}` is {what}, and has no value here"),
            ))),
        }
    }

    fn field(&self, owner: &Expr, field: &Name) -> Typed {
        let lacking = |kind: &Type, known: Vec<&str>| {
            field.fault(format!("{kind} has no `{field}`{}", did_you_mean(&field.text, known, '`')))
        };
        if let Shape::Name(name) = &owner.shape
            && let Some(kind @ Type::Enum(_, variants)) = self.declarations.types.get(&name.text)
        {
            return variant(kind, field)
                .ok_or_else(|| lacking(kind, variants.iter().map(String::as_str).collect()));
        }
        let record = self.term(owner, None)?;
        let found = record.kind.fields().find(|(name, ..)| *name == field.text);
        let Some((kind, range)) = found.map(|(_, kind, range)| (kind.clone(), range)) else {
            return Err(lacking(&record.kind, record.kind.fields().map(|(name, ..)| name).collect()));
        };
        Ok(Term { kind, form: Form::Field(Box::new(record), range) })
    }

    fn record(&self, whole: &Expr, kind: &Type, arguments: &[(Option<Name>, Expr)]) -> Typed {
        let field = |(field, own, _): (&str, &Type, _)| {
            let given =
                arguments.iter().find(|(name, _)| name.as_ref().is_some_and(|name| name.text == field));
            self.as_a(&given.ok_or_else(|| whole.fault(format!("this {kind} lacks `{field}: ...`")))?.1, own)
        };
        let fields = kind.fields().map(field).collect::<Result<Vec<_>, _>>()?;
        if arguments.len() > fields.len() {
            return Err(whole.fault(format!("{kind} has only {} fields", fields.len())));
        }
        Ok(Term { kind: kind.clone(), form: Form::Record(fields) })
    }

    fn call(&self, whole: &Expr, name: &Name, arguments: &[(Option<Name>, Expr)]) -> Typed {
        let Some(&(_, function)) = FUNCTIONS.iter().find(|(own, _)| *own == name.text) else {
            let hint = did_you_mean(&name.text, FUNCTIONS.map(|(name, _)| name), '`');
            return Err(name.fault(format!("no function or record is named `{name}`{hint}")));
        };
        if let Some(label) = arguments.iter().find_map(|(label, _)| label.as_ref()) {
            return Err(label.fault("a function's arguments have no names"));
        }
        self.apply(whole, function, &arguments.iter().map(|(_, argument)| argument).collect::<Vec<_>>(), None)
    }

    /// Expressions that must have one type.
    fn alike(&self, parts: &[&Expr], hint: Option<&Type>) -> Result<(Type, Vec<Term>), Fault> {
        let mut terms: Vec<Term> = Vec::new();
        for part in parts {
            terms.push(self.term(part, terms.first().map(|first| &first.kind).or(hint))?);
        }
        let is_real = terms[0].kind == Type::Int && terms.iter().any(|term| term.kind == Type::Real);
        let kind = if is_real { Type::Real } else { terms[0].kind.clone() };
        let terms = terms.into_iter().zip(parts).map(|(term, part)| converted(term, &kind, part));
        terms.collect::<Result<_, _>>().map(|terms| (kind.clone(), terms))
    }

    fn apply(&self, whole: &Expr, function: Function, parts: &[&Expr], hint: Option<&Type>) -> Typed {
        use Function as F;
        let counted = |wanted: usize| match parts.len() == wanted {
            true => Ok(()),
            false => Err(whole.fault(format!("this takes {wanted} arguments, and has {}", parts.len()))),
        };
        let fixed = |wanted: &[Type], result: Type| {
            counted(wanted.len())?;
            let terms = parts.iter().zip(wanted).map(|(part, kind)| self.as_a(part, kind));
            Ok(Term::apply(result, function, terms.collect::<Result<_, _>>()?))
        };
        let numeric = |wanted: usize, result: Option<Type>| match counted(wanted)
            .and_then(|()| self.alike(parts, None))?
        {
            (kind, terms) if kind.is_number() || (function, &kind) == (F::Plus, &Type::Text) => {
                Ok(Term::apply(result.unwrap_or(kind), function, terms))
            }
            (kind, _) => Err(parts[0].fault(format!("this is of type {kind}, where a number is needed"))),
        };
        match function {
            F::Not | F::And | F::Or | F::Implies => fixed(&vec![Type::Bool; parts.len()], Type::Bool),
            F::Equal | F::Unequal => Ok(Term::apply(Type::Bool, function, self.alike(parts, None)?.1)),
            F::Less | F::AtMost | F::Greater | F::AtLeast | F::Within => {
                numeric(parts.len(), Some(Type::Bool))
            }
            F::Plus | F::Minus | F::Times | F::Divide | F::Min | F::Max => numeric(2, None),
            F::Negative | F::Abs => numeric(1, None),
            F::Modulo => fixed(&[Type::Int, Type::Int], Type::Int),
            F::Floor => fixed(&[Type::Real], Type::Int),
            F::Real => fixed(&[Type::Int], Type::Real),
            F::Len | F::Number => fixed(&[Type::Text], Type::Int),
            F::Contains | F::StartsWith | F::EndsWith => fixed(&[Type::Text, Type::Text], Type::Bool),
            F::Slice => fixed(&[Type::Text, Type::Int, Type::Int], Type::Text),
            F::Text => fixed(&[Type::Int], Type::Text),
            F::If => {
                let values: Vec<_> = parts.chunks(2).filter_map(|pair| pair.last().copied()).collect();
                let ((kind, values), mut terms) = (self.alike(&values, hint)?, Vec::new());
                for (pair, value) in parts.chunks(2).zip(values) {
                    terms.extend((pair.len() == 2).then(|| self.as_a(pair[0], &Type::Bool)).transpose()?);
                    terms.push(value);
                }
                Ok(Term::apply(kind, function, terms))
            }
        }
    }
}

pub fn variants_of(kind: &Type) -> &[String] {
    if let Type::Enum(_, variants) = kind { variants } else { &[] }
}

fn variant(kind: &Type, name: &Name) -> Option<Term> {
    let place = variants_of(kind).iter().position(|variant| *variant == name.text)?;
    Some(Term { kind: kind.clone(), form: Form::Literal(vec![Scalar::whole(place)]) })
}

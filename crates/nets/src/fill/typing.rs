//! Gives an expression its type. An int stands wherever a real is wanted, and nothing else is converted.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};
use statewalk_diagnostic::{Result, did_you_mean};

use super::ValueType::{Bool, Int, Real, Text};
use super::syntax::{CallArgument, Expr, ExprKind, Identifier};
use super::{Builtin, Declarations, Scalar, TypedExpr, TypedExprKind, ValueType};

const FUNCTIONS: [(&str, Builtin); 12] = [
    ("min", Builtin::Min),
    ("max", Builtin::Max),
    ("abs", Builtin::Abs),
    ("floor", Builtin::Floor),
    ("real", Builtin::Real),
    ("len", Builtin::Len),
    ("contains", Builtin::Contains),
    ("starts_with", Builtin::StartsWith),
    ("ends_with", Builtin::EndsWith),
    ("slice", Builtin::Slice),
    ("text", Builtin::Text),
    ("number", Builtin::Number),
];

pub struct TypeChecker<'s> {
    pub declarations: &'s Declarations,
    pub variables: &'s BTreeMap<String, ValueType>,
}

fn converted(term: TypedExpr, wanted: &ValueType, expr: &Expr) -> Result<TypedExpr> {
    match (&term.kind, wanted) {
        (actual, _) if actual == wanted => Ok(term),
        (Int, Real) => Ok(TypedExpr::apply(Real, Builtin::Real, vec![term])),
        (Real, Int) => Err(expr.error("this is a real, where an int is needed; floor(..) makes one")),
        (actual, _) => Err(expr.error(format!("this is of type {actual}, where {wanted} is needed"))),
    }
}

impl TypeChecker<'_> {
    pub fn check_as(&self, expr: &Expr, wanted: &ValueType) -> Result<TypedExpr> {
        converted(self.term(expr, Some(wanted))?, wanted, expr)
    }

    /// `hint` tells apart two enums that share a variant.
    pub fn term(&self, expr: &Expr, hint: Option<&ValueType>) -> Result<TypedExpr> {
        match &expr.kind {
            ExprKind::Literal(kind, value) => {
                Ok(TypedExpr { kind: kind.clone(), form: TypedExprKind::Literal(value.clone()) })
            }
            ExprKind::Name(name) => self.named(name, hint),
            ExprKind::Field(owner, field) => self.field(owner, field),
            ExprKind::Call(name, arguments) => match self.declarations.types.get(&name.text) {
                Some(kind @ ValueType::Record(..)) => self.record(expr, kind, arguments),
                _ => self.call(expr, name, arguments),
            },
            ExprKind::Apply(function, parts) => {
                self.apply(expr, *function, &parts.iter().collect_vec(), hint)
            }
        }
    }

    fn named(&self, name: &Identifier, hint: Option<&ValueType>) -> Result<TypedExpr> {
        let declared = self.declarations;
        if let Some(kind) = self.variables.get(&name.text) {
            if *kind == ValueType::Signal {
                let message = format!("`{name}` carries no value; to wait for it, write `after {name}`");
                return Err(name.error(message));
            }
            return Ok(TypedExpr { kind: kind.clone(), form: TypedExprKind::Variable(name.text.clone()) });
        }
        if let Some((kind, value)) = declared.constants.get(&name.text) {
            return Ok(TypedExpr { kind: kind.clone(), form: TypedExprKind::Literal(value.clone()) });
        }
        let mut variants = declared.types.values().filter_map(|kind| variant(kind, name));
        match (hint.and_then(|kind| variant(kind, name)), variants.next(), variants.next()) {
            (Some(term), ..) | (_, Some(term), None) => Ok(term),
            (_, Some(one), Some(other)) => {
                Err(name.error(format!("write `{}.{name}` or `{}.{name}`", one.kind, other.kind)))
            }
            _ => Err(name.error(match declared.names.get(&name.text) {
                Some(what) => format!("`{name}` is {what}, and has no value here"),
                None => {
                    let variants = declared.types.values().flat_map(variants_of);
                    let known = chain!(self.variables.keys(), declared.constants.keys(), variants);
                    let hint = did_you_mean(&name.text, known.map(String::as_str), '`');
                    format!("nothing is named `{name}` here{hint}")
                }
            })),
        }
    }

    fn field(&self, owner: &Expr, field: &Identifier) -> Result<TypedExpr> {
        let missing = |kind: &ValueType, known: Vec<&str>| {
            field.error(format!("{kind} has no `{field}`{}", did_you_mean(&field.text, known, '`')))
        };
        if let ExprKind::Name(name) = &owner.kind
            && let Some(kind @ ValueType::Enum(_, variants)) = self.declarations.types.get(&name.text)
        {
            return variant(kind, field)
                .ok_or_else(|| missing(kind, variants.iter().map(String::as_str).collect()));
        }
        let record = self.term(owner, None)?;
        let found = record.kind.fields().find(|(name, ..)| *name == field.text);
        let Some((kind, range)) = found.map(|(_, kind, range)| (kind.clone(), range)) else {
            return Err(missing(&record.kind, record.kind.fields().map(|(name, ..)| name).collect()));
        };
        Ok(TypedExpr { kind, form: TypedExprKind::Field(Box::new(record), range) })
    }

    fn record(&self, whole: &Expr, kind: &ValueType, arguments: &[CallArgument]) -> Result<TypedExpr> {
        let field = |(field, wanted, _): (&str, &ValueType, _)| {
            let given =
                arguments.iter().find(|(name, _)| name.as_ref().is_some_and(|name| name.text == field));
            let (_, value) = given.ok_or_else(|| whole.error(format!("this {kind} lacks `{field}: ...`")))?;
            self.check_as(value, wanted)
        };
        let fields = kind.fields().map(field).collect::<Result<Vec<_>>>()?;
        if arguments.len() > fields.len() {
            return Err(whole.error(format!("{kind} has only {} fields", fields.len())));
        }
        Ok(TypedExpr { kind: kind.clone(), form: TypedExprKind::Record(fields) })
    }

    fn call(&self, whole: &Expr, name: &Identifier, arguments: &[CallArgument]) -> Result<TypedExpr> {
        let Some(&(_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name.text) else {
            let hint = did_you_mean(&name.text, FUNCTIONS.map(|(name, _)| name), '`');
            return Err(name.error(format!("no function or record is named `{name}`{hint}")));
        };
        if let Some(label) = arguments.iter().find_map(|(label, _)| label.as_ref()) {
            return Err(label.error("a function's arguments have no names"));
        }
        self.apply(whole, function, &arguments.iter().map(|(_, argument)| argument).collect::<Vec<_>>(), None)
    }

    /// Types several expressions that must all have the same type.
    fn unify(&self, parts: &[&Expr], hint: Option<&ValueType>) -> Result<(ValueType, Vec<TypedExpr>)> {
        let mut terms: Vec<TypedExpr> = Vec::new();
        for part in parts {
            terms.push(self.term(part, terms.first().map(|first| &first.kind).or(hint))?);
        }
        let is_real = terms[0].kind == Int && terms.iter().any(|term| term.kind == Real);
        let kind = if is_real { Real } else { terms[0].kind.clone() };
        let terms = terms.into_iter().zip(parts).map(|(term, part)| converted(term, &kind, part));
        terms.collect::<Result<_, _>>().map(|terms| (kind.clone(), terms))
    }

    fn apply(
        &self,
        whole: &Expr,
        function: Builtin,
        parts: &[&Expr],
        hint: Option<&ValueType>,
    ) -> Result<TypedExpr> {
        use Builtin as F;
        let counted = |wanted: usize| match parts.len() == wanted {
            true => Ok(()),
            false => Err(whole.error(format!("this takes {wanted} arguments, and has {}", parts.len()))),
        };
        let fixed = |wanted: &[ValueType], result: ValueType| {
            counted(wanted.len())?;
            let terms = parts.iter().zip(wanted).map(|(part, kind)| self.check_as(part, kind));
            Ok(TypedExpr::apply(result, function, terms.collect::<Result<_, _>>()?))
        };
        let numeric = |wanted: usize, result: Option<ValueType>| {
            counted(wanted)?;
            let (kind, terms) = self.unify(parts, None)?;
            if !(matches!(kind, Int | Real) || (function, &kind) == (F::Plus, &Text)) {
                return Err(parts[0].error(format!("this is of type {kind}, where a number is needed")));
            }
            Ok(TypedExpr::apply(result.unwrap_or(kind), function, terms))
        };
        match function {
            F::Not | F::And | F::Or | F::Implies => fixed(&vec![Bool; parts.len()], Bool),
            F::Equal | F::Unequal => Ok(TypedExpr::apply(Bool, function, self.unify(parts, None)?.1)),
            F::Less | F::AtMost | F::Greater | F::AtLeast | F::Within => numeric(parts.len(), Some(Bool)),
            F::Plus | F::Minus | F::Times | F::Divide | F::Min | F::Max => numeric(2, None),
            F::Negative | F::Abs => numeric(1, None),
            F::Modulo => fixed(&[Int, Int], Int),
            F::Floor => fixed(&[Real], Int),
            F::Real => fixed(&[Int], Real),
            F::Len | F::Number => fixed(&[Text], Int),
            F::Contains | F::StartsWith | F::EndsWith => fixed(&[Text, Text], Bool),
            F::Slice => fixed(&[Text, Int, Int], Text),
            F::Text => fixed(&[Int], Text),
            F::If => {
                let values: Vec<_> = parts.chunks(2).filter_map(|pair| pair.last().copied()).collect();
                let ((kind, values), mut terms) = (self.unify(&values, hint)?, Vec::new());
                for (pair, value) in parts.chunks(2).zip(values) {
                    if let [condition, _] = pair {
                        terms.push(self.check_as(condition, &Bool)?);
                    }
                    terms.push(value);
                }
                Ok(TypedExpr::apply(kind, function, terms))
            }
        }
    }
}

pub fn variants_of(kind: &ValueType) -> &[String] {
    if let ValueType::Enum(_, variants) = kind { variants } else { &[] }
}

fn variant(kind: &ValueType, name: &Identifier) -> Option<TypedExpr> {
    let place = variants_of(kind).iter().position(|variant| *variant == name.text)?;
    Some(TypedExpr { kind: kind.clone(), form: TypedExprKind::Literal(vec![Scalar::whole(place)]) })
}

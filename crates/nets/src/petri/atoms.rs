//! Reads the atoms of a formula about a net: `deadlock`, `home`, `fireable(T, ...)`, and sums of `tokens(P, ...)`.

use statewalk_ctl::{BinaryOperator, Expr, ExprKind, Formula, Proposition, StateSet, set_of};
use statewalk_diagnostic::{Result, did_you_mean};

use super::ReachabilityGraph;

const FORMS: &str = "a net's formula speaks of deadlock, home, fireable(T), and comparisons of tokens(P)";

/// A constant, and places, each with its factor.
#[derive(Default)]
struct LinearSum(i128, Vec<(usize, i128)>);

/// Finds the node with this id, or else all nodes with this name.
fn nodes<'n>(expr: &Expr, what: &str, all: impl Iterator<Item = [&'n str; 2]> + Clone) -> Result<Vec<usize>> {
    let wanted = match &expr.kind {
        ExprKind::Name(name) | ExprKind::Text(name) => name.clone(),
        ExprKind::Number(number) => number.to_string(),
        _ => return Err(expr.error(format!("expected the name of a {what}"))),
    };
    let by = |key: usize| {
        all.clone().enumerate().filter(|(_, keys)| keys[key] == wanted).map(|(index, _)| index).collect()
    };
    [by(0), by(1)].into_iter().find(|found: &Vec<_>| !found.is_empty()).ok_or_else(|| {
        expr.error(format!("no {what} is named \"{wanted}\"{}", did_you_mean(&wanted, all.flatten(), '"')))
    })
}

impl ReachabilityGraph<'_> {
    pub fn leaf(&self, expr: &Expr, source: &str) -> Result<Formula<Proposition>> {
        let states = match &expr.kind {
            ExprKind::Name(name) if name == "deadlock" => self.dead.clone(),
            ExprKind::Name(name) if name == "home" => set_of(self.size(), |state| state == 0),
            ExprKind::Call(name, arguments) if name == "fireable" && !arguments.is_empty() => {
                let all = &self.net.transitions;
                let named =
                    |node| nodes(node, "transition", all.iter().map(|node| [node.id.as_str(), &node.name]));
                let named = arguments.iter().map(named).collect::<Result<Vec<_>>>()?.concat();
                let has_priorities = all.iter().any(|transition| transition.priority > 0);
                self.markings_where(|marking| {
                    if !has_priorities {
                        return named.iter().any(|&index| all[index].is_enabled(marking));
                    }
                    self.net.fireable(marking).any(|index| named.contains(&index))
                })
            }
            ExprKind::Binary(operator, sides) if operator.accepts(std::cmp::Ordering::Equal).is_some() => {
                self.comparing(*operator, &[(&sides[0], 1), (&sides[1], -1)])?
            }
            ExprKind::Number(_) => return Err(expr.error(FORMS)),
            _ => self.comparing(BinaryOperator::Greater, &[(expr, 1)])?,
        };
        Ok(Formula::Atom(Proposition::new(&source[expr.span.clone()], states)))
    }

    /// Finds the markings in which the sum of the parts has this relation to zero.
    fn comparing(&self, operator: BinaryOperator, parts: &[(&Expr, i128)]) -> Result<StateSet> {
        let mut sum = LinearSum::default();
        parts.iter().try_for_each(|&(part, factor)| self.add(part, factor, &mut sum))?;
        Ok(self.markings_where(|marking| {
            let total = sum.0
                + sum.1.iter().map(|&(place, factor)| factor * i128::from(marking[place])).sum::<i128>();
            operator.accepts(total.cmp(&0)) == Some(true)
        }))
    }

    fn add(&self, expr: &Expr, factor: i128, sum: &mut LinearSum) -> Result<()> {
        if factor.abs() > i128::from(u32::MAX) {
            return Err(expr.error("its factor is too large"));
        }
        match &expr.kind {
            ExprKind::Number(number) => sum.0 += factor * i128::from(*number),
            ExprKind::Name(_) | ExprKind::Text(_) => self.add_place(expr, factor, sum)?,
            ExprKind::Call(name, places) if name == "tokens" && !places.is_empty() => {
                places.iter().try_for_each(|place| self.add_place(place, factor, sum))?;
            }
            ExprKind::Binary(operator @ (BinaryOperator::Plus | BinaryOperator::Minus), sides) => {
                self.add(&sides[0], factor, sum)?;
                self.add(&sides[1], if *operator == BinaryOperator::Plus { factor } else { -factor }, sum)?;
            }
            ExprKind::Binary(BinaryOperator::Times, sides) => match &**sides {
                [Expr { kind: ExprKind::Number(number), .. }, other]
                | [other, Expr { kind: ExprKind::Number(number), .. }] => {
                    self.add(other, factor * i128::from(*number), sum)?;
                }
                _ => return Err(expr.error("one side of a product must be a number")),
            },
            _ => return Err(expr.error(FORMS)),
        }
        Ok(())
    }

    fn add_place(&self, name: &Expr, factor: i128, sum: &mut LinearSum) -> Result<()> {
        let places = nodes(name, "place", self.net.places.iter().map(|node| [node.id.as_str(), &node.name]))?;
        sum.1.extend(places.into_iter().map(|place| (place, factor)));
        Ok(())
    }
}

//! Reads the value that a solver gives a constant.

use num_traits::Zero;

use crate::fill::{Rational, Scalar, SmtSort};

/// Reads the answer `((symbol value))`. It gives `None` for an irrational number, or for half a surrogate pair.
pub fn scalar(answer: &str, sort: SmtSort) -> Option<Scalar> {
    let inner = answer.trim().strip_prefix("((")?.strip_suffix("))")?;
    let value = inner.split_once(char::is_whitespace)?.1.trim();
    match sort {
        SmtSort::Bool => value.parse().ok().map(Scalar::Bool),
        SmtSort::Text => {
            text(&value.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\"")).map(Scalar::Text)
        }
        _ => number(&mut value.replace(['(', ')'], " ").split_whitespace()).map(Scalar::Number),
    }
}

fn number<'w>(words: &mut impl Iterator<Item = &'w str>) -> Option<Rational> {
    match words.next()? {
        "-" => number(words).map(|number| -number),
        "/" => Some(number(words)? / number(words).filter(|divisor| !divisor.is_zero())?),
        digits => Scalar::decimal(digits),
    }
}

fn text(written: &str) -> Option<String> {
    let mut pieces = written.split("\\u{");
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (code, rest) = piece.split_once('}')?;
        text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        text += rest;
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_solvers_spellings_are_read() {
        let third = Some(Scalar::Number(Rational::new((-1).into(), 3.into())));
        assert_eq!(scalar("((x@1 (- (/ 1.0 3.0))))", SmtSort::Real), third);
        assert_eq!(scalar("((x@1 (/ (- 1) 3)))\n", SmtSort::Real), third);
        assert_eq!(
            scalar(r#"((x@1 "a""\u{e9}))"))"#, SmtSort::Text),
            Some(Scalar::Text("a\"é))".to_owned()))
        );
        assert_eq!(scalar("((x@1 (root-obj (+ (^ x 2) (- 2)) 2)))", SmtSort::Real), None);
    }
}

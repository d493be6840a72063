//! SPARQL's numbers, with its promotion from integer to decimal, float and double.

use ethnum::I256;
use oxigraph::model::{Literal, Term};
use oxsdatatypes::{Decimal, Double, Float, Integer};
use spareval::ExpressionTerm;
use std::cmp::Ordering;

/// A decimal is an integer count of this fraction of one.
const PARTS_OF_ONE: i128 = 10_i128.pow(18);

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i64),
    Decimal(Decimal),
    Float(Float),
    Double(Double),
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Number {
    pub fn of(term: &ExpressionTerm) -> Option<Self> {
        match term {
            ExpressionTerm::IntegerLiteral(number) => Some(Self::Integer((*number).into())),
            ExpressionTerm::DecimalLiteral(number) => Some(Self::Decimal(*number)),
            ExpressionTerm::FloatLiteral(number) => Some(Self::Float(*number)),
            ExpressionTerm::DoubleLiteral(number) => Some(Self::Double(*number)),
            _ => None,
        }
    }

    pub fn as_double(self) -> f64 {
        match self.widened_to(Self::Double(Double::default())) {
            Self::Double(number) => number.into(),
            _ => f64::NAN,
        }
    }

    /// `None` if it is too large, or no number.
    pub fn as_decimal(self) -> Option<Decimal> {
        match self {
            Self::Integer(number) => Some(number.into()),
            Self::Decimal(number) => Some(number),
            other => Double::from(other.as_double()).try_into().ok(),
        }
    }

    /// AVG, given the sum.
    pub fn mean_of(self, count: i64) -> Option<Self> {
        if count == 0 { Some(Self::Integer(0)) } else { self.apply(Arithmetic::Divide, Self::Integer(count)) }
    }

    /// In the type of `other`, if that is the wider.
    fn widened_to(self, other: Self) -> Self {
        match (self, other) {
            (Self::Integer(own), Self::Decimal(_)) => Self::Decimal(own.into()),
            (Self::Integer(own), Self::Float(_)) => Self::Float(Integer::from(own).into()),
            (Self::Integer(own), Self::Double(_)) => Self::Double(Integer::from(own).into()),
            (Self::Decimal(own), Self::Float(_)) => Self::Float(own.into()),
            (Self::Decimal(own), Self::Double(_)) => Self::Double(own.into()),
            (Self::Float(own), Self::Double(_)) => Self::Double(own.into()),
            _ => self,
        }
    }

    /// `None` beside NaN.
    #[inline]
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self.widened_to(other), other.widened_to(self)) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            (Self::Decimal(a), Self::Decimal(b)) => Some(a.cmp(&b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(&b),
            _ => None,
        }
    }

    /// `None` on overflow, and on division of an integer or a decimal by zero.
    pub fn apply(self, operation: Arithmetic, other: Self) -> Option<Self> {
        use Arithmetic::{Add, Divide, Multiply, Subtract};
        macro_rules! floating {
            ($a:ident, $b:ident) => {
                match operation {
                    Add => $a + $b,
                    Subtract => $a - $b,
                    Multiply => $a * $b,
                    Divide => $a / $b,
                }
            };
        }
        match (self.widened_to(other), operation, other.widened_to(self)) {
            (Self::Integer(a), Add, Self::Integer(b)) => a.checked_add(b).map(Self::Integer),
            (Self::Integer(a), Subtract, Self::Integer(b)) => a.checked_sub(b).map(Self::Integer),
            (Self::Integer(a), Multiply, Self::Integer(b)) => a.checked_mul(b).map(Self::Integer),
            (Self::Integer(a), Divide, Self::Integer(b)) => rounded(I256::from(a) * PARTS_OF_ONE, b.into()),
            (Self::Decimal(a), Add, Self::Decimal(b)) => a.checked_add(b).map(Self::Decimal),
            (Self::Decimal(a), Subtract, Self::Decimal(b)) => a.checked_sub(b).map(Self::Decimal),
            (Self::Decimal(a), Multiply, Self::Decimal(b)) => rounded(parts(a) * parts(b), PARTS_OF_ONE.into()),
            (Self::Decimal(a), Divide, Self::Decimal(b)) => rounded(parts(a) * PARTS_OF_ONE, parts(b)),
            (Self::Float(a), _, Self::Float(b)) => Some(Self::Float(floating!(a, b))),
            (Self::Double(a), _, Self::Double(b)) => Some(Self::Double(floating!(a, b))),
            _ => None,
        }
    }
}

fn parts(decimal: Decimal) -> I256 {
    i128::from_be_bytes(decimal.to_be_bytes()).into()
}

/// The decimal with that quotient of parts, rounded half to even. oxsdatatypes fails where it would have to round.
fn rounded(dividend: I256, divisor: I256) -> Option<Number> {
    let mut quotient = dividend.checked_div(divisor)?;
    let twice_the_rest = (dividend - quotient * divisor).abs() * 2;
    if twice_the_rest > divisor.abs() || (twice_the_rest == divisor.abs() && quotient % 2 != 0) {
        quotient += dividend.signum() * divisor.signum();
    }
    Some(Number::Decimal(Decimal::from_be_bytes(i128::try_from(quotient).ok()?.to_be_bytes())))
}

impl From<Number> for Term {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(number) => Literal::from(number),
            Number::Decimal(number) => number.into(),
            Number::Float(number) => number.into(),
            Number::Double(number) => number.into(),
        }
        .into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_round_and_fail_only_on_overflow_and_zero() {
        use Arithmetic::{Divide, Multiply};
        for (a, operation, b, result) in [
            ("0", Divide, "2.5", Some("0")),
            ("-2", Divide, "3", Some("-0.666666666666666667")),
            ("0.333333333333333333", Multiply, "0.5", Some("0.166666666666666666")),
            ("0.333333333333333335", Multiply, "0.5", Some("0.166666666666666668")),
            ("1000", Divide, "3.333333333333333333", Some("300.00000000000000003")),
            ("1", Divide, "0", None),
            ("100000000000", Multiply, "100000000000", None),
        ] {
            let decimal = |text: &str| Number::Decimal(text.parse().unwrap());
            let found = decimal(a).apply(operation, decimal(b)).and_then(Number::as_decimal);
            assert_eq!(found.map(|found| found.to_string()).as_deref(), result, "{a} and {b}");
        }
    }
}

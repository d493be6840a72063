//! SPARQL's numbers, with its promotion from integer to decimal, float and double.

use oxigraph::model::{Literal, Term};
use oxsdatatypes::{Decimal, Double, Float, Integer};
use spareval::ExpressionTerm;
use std::cmp::Ordering;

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

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Decimal(_))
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
            (Self::Integer(a), Divide, Self::Integer(b)) => Decimal::from(a).checked_div(b).map(Self::Decimal),
            (Self::Decimal(a), Add, Self::Decimal(b)) => a.checked_add(b).map(Self::Decimal),
            (Self::Decimal(a), Subtract, Self::Decimal(b)) => a.checked_sub(b).map(Self::Decimal),
            (Self::Decimal(a), Multiply, Self::Decimal(b)) => a.checked_mul(b).map(Self::Decimal),
            (Self::Decimal(a), Divide, Self::Decimal(b)) => a.checked_div(b).map(Self::Decimal),
            (Self::Float(a), _, Self::Float(b)) => Some(Self::Float(floating!(a, b))),
            (Self::Double(a), _, Self::Double(b)) => Some(Self::Double(floating!(a, b))),
            _ => None,
        }
    }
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

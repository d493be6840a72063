//! The value of a tree for one row. `None` is SPARQL's error.

use super::compile::placeholder;
use super::text::{InputRow, Searcher};
use super::{Native, Tree, Value};
use crate::engine::terms::Terms;
use crate::index::{Cursor, TermId, UNBOUND, integer_of, is_inline};
use crate::sparql::number::{Arithmetic, Number};
use crate::term;
use oxigraph::model::Variable;
use oxsdatatypes::Boolean;
use spareval::{ExpressionTerm, QueryEvaluator};
use spargebra::algebra::Function;
use std::ops::Range;
use std::sync::LazyLock;

static REFERENCE: LazyLock<QueryEvaluator> = LazyLock::new(QueryEvaluator::new);
static PLACEHOLDERS: LazyLock<Vec<Variable>> = LazyLock::new(|| (0..4).map(placeholder).collect());

pub struct Context<'a> {
    terms: &'a Terms,
    columns: &'a [&'a [TermId]],
    pub(super) row: usize,
    cursor: Cursor,
    searcher: Searcher,
    /// Ids from this one on are not known to be IRIs or strings in order.
    text_end: TermId,
    /// The ids of the IRIs that are in order.
    iris: Range<TermId>,
}

impl<'a> Context<'a> {
    pub(super) fn new(terms: &'a Terms, columns: &'a [&'a [TermId]]) -> Self {
        let [first_iri, first_string, text_end] =
            [term::IRI, term::STRING, term::TAGGED].map(|kind| terms.index.kind_start(kind));
        Self {
            terms,
            columns,
            row: 0,
            cursor: Cursor::default(),
            searcher: Searcher::default(),
            text_end,
            iris: first_iri..first_string,
        }
    }

    fn inputs(&self) -> InputRow<'a> {
        InputRow { terms: self.terms, columns: self.columns, at: self.row }
    }

    #[inline]
    fn id(&self, tree: &Tree) -> Option<TermId> {
        match tree {
            Tree::Input(at) => Some(self.columns[*at][self.row]).filter(|&id| id != UNBOUND),
            Tree::Constant(id, _) => Some(*id),
            _ => None,
        }
    }

    pub(super) fn evaluate<'e>(&mut self, tree: &'e Tree) -> Option<Value<'e>> {
        Some(match tree {
            Tree::Input(_) => {
                let id = self.id(tree)?;
                match integer_of(id) {
                    Some(integer) => Value::Number(Number::Integer(integer)),
                    None => Value::Id(id),
                }
            }
            Tree::Constant(_, value) => value.borrowed(),
            Tree::Bound(at) => Value::Boolean(self.columns[*at][self.row] != UNBOUND),
            Tree::Error => return None,
            Tree::Lot => Value::Number(Number::Integer(fastrand::i64(-(1 << 30)..1 << 30))),
            Tree::All(trees) => Value::Boolean(self.connective(trees, false)?),
            Tree::Any(trees) => Value::Boolean(self.connective(trees, true)?),
            Tree::Not(inner) => Value::Boolean(!self.test(inner)?),
            Tree::If(trees) => {
                let [condition, if_true, if_false] = &**trees;
                let chosen = if self.test(condition)? { if_true } else { if_false };
                self.evaluate(chosen)?
            }
            Tree::Coalesce(trees) => trees.iter().find_map(|tree| self.evaluate(tree))?,
            Tree::SameTerm(trees) => Value::Boolean(match (self.id(&trees[0]), self.id(&trees[1])) {
                (Some(a), Some(b)) => a == b,
                _ => self.decoded(&trees[0])?.into_term() == self.decoded(&trees[1])?.into_term(),
            }),
            Tree::Among(at, ids) => Value::Boolean(self.among(self.id(&Tree::Input(*at))?, ids)?),
            Tree::Apply { native, operands, reference } => {
                if let Some(verdict) =
                    self.searcher.verdict(self.inputs(), native, operands).or_else(|| self.by_ids(native, operands))
                {
                    Value::Boolean(verdict)
                } else if let Some(integer) = self.integer(tree) {
                    Value::Number(Number::Integer(integer))
                } else if let Some(verdict) = self.by_integers(native, operands) {
                    Value::Boolean(verdict)
                } else if self.has_no_language(tree) {
                    Value::Text("".into())
                } else {
                    self.apply(native, operands, reference)?
                }
            }
        })
    }

    /// `None` unless it is made of integers and lengths alone, which need no values on the way.
    #[inline]
    fn integer(&mut self, tree: &Tree) -> Option<i64> {
        let Tree::Apply { native, operands, .. } = tree else { return integer_of(self.id(tree)?) };
        match (native, &operands[..]) {
            (Native::Arithmetic(Arithmetic::Add), [a, b]) => self.integer(a)?.checked_add(self.integer(b)?),
            (Native::Arithmetic(Arithmetic::Subtract), [a, b]) => self.integer(a)?.checked_sub(self.integer(b)?),
            (Native::Arithmetic(Arithmetic::Multiply), [a, b]) => self.integer(a)?.checked_mul(self.integer(b)?),
            (Native::Function(Function::Abs), [a]) => self.integer(a)?.checked_abs(),
            (Native::Function(Function::StrLen), [subject]) => self.searcher.length(self.inputs(), subject),
            _ => None,
        }
    }

    fn by_integers(&mut self, native: &Native, operands: &[Tree]) -> Option<bool> {
        match (native, operands) {
            (Native::Equal, [a, b]) => Some(self.integer(a)? == self.integer(b)?),
            (Native::Compare(holds), [a, b]) => Some(holds(self.integer(a)?.cmp(&self.integer(b)?))),
            _ => None,
        }
    }

    pub(super) fn test(&mut self, tree: &Tree) -> Option<bool> {
        self.evaluate(tree).and_then(|value| self.truth(value))
    }

    /// One operand with the `deciding` value outweighs any error.
    fn connective(&mut self, trees: &[Tree], deciding: bool) -> Option<bool> {
        let mut failed = false;
        for tree in trees {
            match self.test(tree) {
                Some(value) if value == deciding => return Some(deciding),
                value => failed |= value.is_none(),
            }
        }
        (!failed).then_some(!deciding)
    }

    fn among(&mut self, id: TermId, ids: &[TermId]) -> Option<bool> {
        let is_found = ids.binary_search(&id).is_ok();
        // Whether a literal of an unknown type equals a string is an error, not false.
        let is_doubtful = !is_found
            && integer_of(id).is_none()
            && self.terms.kind(id) == term::TYPED
            && ids.iter().any(|&id| self.terms.kind(id) == term::STRING)
            && matches!(self.terms.term(id, &mut self.cursor)?.into(), ExpressionTerm::OtherTypedLiteral { .. });
        (!is_doubtful).then_some(is_found)
    }

    /// The answers that need no decoding.
    #[inline]
    fn by_ids(&self, native: &Native, operands: &[Tree]) -> Option<bool> {
        use Function::{IsBlank, IsIri, IsLiteral, Str};
        let kind = |id| self.terms.kind(id);
        match (native, operands) {
            (
                Native::Compare(holds),
                [
                    Tree::Apply { native: Native::Function(Str), operands: a, .. },
                    Tree::Apply { native: Native::Function(Str), operands: b, .. },
                ],
            ) => {
                let (a, b) = (self.id(a.first()?)?, self.id(b.first()?)?);
                (self.iris.contains(&a) && self.iris.contains(&b)).then(|| holds(a.cmp(&b)))
            }
            (Native::Compare(holds), [a, b]) => {
                let (a, b) = (self.id(a)?, self.id(b)?);
                let are_integers = is_inline(a) && is_inline(b);
                let are_sorted_strings = a.min(b) >= self.iris.end && a.max(b) < self.text_end;
                (are_integers || are_sorted_strings).then(|| holds(a.cmp(&b)))
            }
            (Native::Equal, [a, b]) => {
                let (a, b) = (self.id(a)?, self.id(b)?);
                let are_integers = is_inline(a) && is_inline(b);
                // A string, an IRI and a blank node each equal only themselves.
                let do_ids_tell = are_integers || a.max(b) < self.text_end || kind(a).min(kind(b)) <= term::IRI;
                do_ids_tell.then_some(a == b)
            }
            (Native::Function(IsIri), [a]) => Some(kind(self.id(a)?) == term::IRI),
            (Native::Function(IsBlank), [a]) => Some(kind(self.id(a)?) == term::BLANK),
            (Native::Function(IsLiteral), [a]) => Some((term::STRING..term::TRIPLE).contains(&kind(self.id(a)?))),
            _ => None,
        }
    }

    /// Whether it is LANG of a literal that has none.
    fn has_no_language(&self, tree: &Tree) -> bool {
        let id = tree.argument_of(&Function::Lang).and_then(|at| self.id(&Tree::Input(at)));
        id.is_some_and(|id| [term::STRING, term::TYPED].contains(&self.terms.kind(id)))
    }

    fn apply(
        &mut self,
        native: &Native,
        operands: &[Tree],
        reference: &sparopt::algebra::Expression,
    ) -> Option<Value<'static>> {
        let by_reference = |values: &[Value<'_>]| {
            let names: Vec<_> = (PLACEHOLDERS.len()..values.len()).map(placeholder).collect();
            let terms = values.iter().filter_map(|value| value.clone().into_term());
            REFERENCE.evaluate_expression(reference, PLACEHOLDERS.iter().chain(&names).zip(terms)).map(Value::from)
        };
        let apply = |values: &[Value<'_>]| native.apply(values).unwrap_or_else(|| by_reference(values));
        match operands {
            [a] => apply(&[self.lent(a)?]),
            [a, b] => {
                let b = self.decoded(b)?;
                apply(&[self.lent(a)?, b])
            }
            _ => apply(&operands.iter().map(|operand| self.decoded(operand)).collect::<Option<Vec<_>>>()?),
        }
    }

    /// A decoded value that lasts until the next is read, so that a stored text is not copied.
    fn lent<'v>(&'v mut self, tree: &'v Tree) -> Option<Value<'v>> {
        let Some(id) = self.inputs().text_id(tree) else { return self.decoded(tree) };
        str::from_utf8(self.terms.bytes(id, &mut self.cursor).get(1..)?).ok().map(|text| Value::Text(text.into()))
    }

    fn decoded<'e>(&mut self, tree: &'e Tree) -> Option<Value<'e>> {
        self.evaluate(tree).and_then(|value| self.decode(value))
    }

    fn decode<'e>(&mut self, value: Value<'e>) -> Option<Value<'e>> {
        let Value::Id(id) = value else { return Some(value) };
        match self.terms.bytes(id, &mut self.cursor) {
            [term::STRING, text @ ..] => Some(Value::Text(str::from_utf8(text).ok()?.to_owned().into())),
            bytes => term::decode(bytes).map(Value::from),
        }
    }

    /// The effective boolean value.
    #[inline]
    pub fn truth(&mut self, value: Value<'_>) -> Option<bool> {
        if let Value::Boolean(value) = value {
            return Some(value);
        }
        match self.decode(value)? {
            Value::Boolean(value) => Some(value),
            Value::Text(text) => Some(!text.is_empty()),
            Value::Number(Number::Integer(number)) => Some(number != 0),
            Value::Number(Number::Decimal(number)) => Some(Boolean::from(number).into()),
            Value::Number(Number::Float(number)) => Some(Boolean::from(number).into()),
            Value::Number(Number::Double(number)) => Some(Boolean::from(number).into()),
            Value::Id(_) | Value::Other(_) => None,
        }
    }

    #[inline]
    pub fn intern(&self, value: Value<'_>) -> TermId {
        match value {
            Value::Id(id) => id,
            Value::Boolean(value) => self.terms.boolean(value),
            Value::Number(Number::Integer(integer)) => self.terms.integer(integer),
            Value::Text(text) => self.terms.intern_bytes([&[term::STRING], text.as_bytes()].concat()),
            other => other.into_term().map_or(UNBOUND, |term| self.terms.intern_canonical(&term)),
        }
    }
}

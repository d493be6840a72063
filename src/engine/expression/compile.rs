//! From SPARQL's expression to our tree.

use super::{Arithmetic, Bounds, Context, Expression, IdTest, Native, Tree, Value};
use crate::engine::Declined;
use crate::engine::terms::Terms;
use crate::engine::variables::Var;
use crate::sparql::{algebra, functions};
use crate::term;
use crate::vocab::xsd;
use memchr::memmem::Finder;
use oxigraph::model::{Literal, Term, Variable};
use oxiri::Iri;
use regex::RegexBuilder;
use spargebra::algebra::{Expression as Source, Function, GraphPattern};
use std::cmp::Ordering;

/// Deeper expressions would overflow the stacks of the threads that share the work.
const DEEPEST: usize = 200;
/// Oxigraph's, so that both refuse the same patterns.
const REGEX_SIZE_LIMIT: usize = 1_000_000;

const CASTS: [&str; 17] = [
    "string",
    "boolean",
    "double",
    "float",
    "integer",
    "decimal",
    "dateTime",
    "date",
    "time",
    "duration",
    "yearMonthDuration",
    "dayTimeDuration",
    "gYear",
    "gYearMonth",
    "gMonth",
    "gMonthDay",
    "gDay",
];

/// What compiling needs from the query around an expression.
pub trait Scope {
    fn terms(&mut self) -> &mut Terms;
    /// `None` if it cannot be bound here.
    fn variable(&mut self, variable: &Variable) -> Result<Option<Var>, Declined>;
    /// The variable that will say whether the pattern matches.
    fn exists(&mut self, pattern: &GraphPattern) -> Result<Var, Declined>;
    fn now(&mut self) -> Term;
    fn base(&self) -> Option<&Iri<String>>;
}

struct Compiler<'s, S> {
    scope: &'s mut S,
    inputs: Vec<Var>,
    is_cheap: bool,
    depth: usize,
}

impl Expression {
    pub fn compile(source: &Source, scope: &mut impl Scope) -> Result<Self, Declined> {
        let mut compiler = Compiler { scope, inputs: Vec::new(), is_cheap: true, depth: 0 };
        let (root, Compiler { inputs, is_cheap, .. }) = (compiler.tree(source)?, compiler);
        let index = &scope.terms().index;
        Ok(Self {
            bounds: Bounds::of(&root, &inputs, index),
            id_test: IdTest::of(&root, index),
            root,
            inputs,
            is_cheap,
        })
    }
}

/// The variable that stands for an operand in a reference expression.
pub fn placeholder(position: usize) -> Variable {
    Variable::new_unchecked(format!("a{position}"))
}

/// sparopt converts only whole patterns.
fn for_oxigraph(expression: Source) -> Result<sparopt::algebra::Expression, Declined> {
    match (&GraphPattern::Extend { inner: Box::default(), variable: Variable::new_unchecked("value"), expression })
        .into()
    {
        sparopt::algebra::GraphPattern::Extend { expression, .. } => Ok(expression),
        _ => Err(Declined::NotCovered("this expression")),
    }
}

fn disjuncts(source: &Source) -> Vec<&Source> {
    if let Source::Or(a, b) = source { [disjuncts(a), disjuncts(b)].concat() } else { vec![source] }
}

impl<S: Scope> Compiler<'_, S> {
    fn input(&mut self, var: Var) -> usize {
        self.inputs.iter().position(|&known| known == var).unwrap_or_else(|| {
            self.inputs.push(var);
            self.inputs.len() - 1
        })
    }

    fn constant(&mut self, term: impl Into<Term>) -> Tree {
        let term = term::canonical(term.into());
        Tree::Constant(self.scope.terms().intern(term.clone()), term.into())
    }

    fn trees<'a>(&mut self, sources: impl IntoIterator<Item = &'a Source>) -> Result<Vec<Tree>, Declined> {
        sources.into_iter().map(|source| self.tree(source)).collect()
    }

    fn tree(&mut self, source: &Source) -> Result<Tree, Declined> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Declined::NotCovered("so deep an expression"));
        }
        let tree = match source {
            Source::NamedNode(iri) => self.constant(iri.clone()),
            Source::Literal(literal) => self.constant(literal.clone()),
            Source::Variable(variable) => {
                self.scope.variable(variable)?.map_or(Tree::Error, |var| Tree::Input(self.input(var)))
            }
            Source::Bound(variable) => match self.scope.variable(variable)? {
                Some(var) => Tree::Bound(self.input(var)),
                None => self.constant(Literal::from(false)),
            },
            Source::Exists(pattern) => self.scope.exists(pattern).map(|mark| Tree::Input(self.input(mark)))?,
            Source::And(..) => self.connective(algebra::conjuncts(source), false, Tree::All)?,
            Source::Or(..) => self.connective(disjuncts(source), true, any)?,
            Source::Not(inner) => match self.tree(inner)? {
                Tree::Constant(_, Value::Boolean(value)) => self.constant(Literal::from(!value)),
                inner => Tree::Not(inner.into()),
            },
            Source::If(test, a, b) => Tree::If([self.tree(test)?, self.tree(a)?, self.tree(b)?].into()),
            Source::Coalesce(list) => Tree::Coalesce(self.trees(list)?),
            Source::SameTerm(a, b) => Tree::SameTerm([self.tree(a)?, self.tree(b)?].into()),
            Source::In(_, list) if list.is_empty() => return Err(Declined::NotCovered("IN with an empty list")),
            Source::In(value, list) => {
                let equalities: Vec<_> =
                    list.iter().map(|item| Source::Equal(value.clone(), item.clone().into())).collect();
                any(self.trees(&equalities)?)
            }
            Source::FunctionCall(Function::Now, _) => {
                let now = self.scope.now();
                self.constant(now)
            }
            _ => self.apply(source)?,
        };
        self.depth -= 1;
        Ok(tree)
    }

    /// `!BOUND(?x) || ...` is how an optional parameter is written, and is often settled before any row is read.
    fn connective(
        &mut self,
        sources: Vec<&Source>,
        deciding: bool,
        combine: fn(Vec<Tree>) -> Tree,
    ) -> Result<Tree, Declined> {
        let mut open = Vec::new();
        for source in sources {
            match self.tree(source)? {
                constant @ Tree::Constant(_, Value::Boolean(value)) if value == deciding => return Ok(constant),
                Tree::Constant(_, Value::Boolean(_)) => {}
                tree => open.push((matches!(source, Source::Exists(_) | Source::Not(_)), tree)),
            }
        }
        // Alone, only what is a boolean already can stand for the whole.
        Ok(if let [(true, _)] = open[..] {
            open.remove(0).1
        } else {
            combine(open.into_iter().map(|(_, tree)| tree).collect())
        })
    }

    fn apply(&mut self, source: &Source) -> Result<Tree, Declined> {
        let mut operands = self.trees(algebra::operands(source))?;
        let native = match source {
            Source::Equal(..) => Native::Equal,
            Source::Less(..) => Native::Compare(Ordering::is_lt),
            Source::LessOrEqual(..) => Native::Compare(Ordering::is_le),
            Source::Greater(..) => Native::Compare(Ordering::is_gt),
            Source::GreaterOrEqual(..) => Native::Compare(Ordering::is_ge),
            Source::Add(..) => Native::Arithmetic(Arithmetic::Add),
            Source::Subtract(..) => Native::Arithmetic(Arithmetic::Subtract),
            Source::Multiply(..) => Native::Arithmetic(Arithmetic::Multiply),
            Source::Divide(..) => Native::Arithmetic(Arithmetic::Divide),
            Source::FunctionCall(function, _) => self.function(function, &operands)?,
            _ => Native::None,
        };
        match (&native, &operands[..]) {
            (Native::Equal, [Tree::Input(at), Tree::Constant(id, _)] | [Tree::Constant(id, _), Tree::Input(at)])
                if [term::IRI, term::STRING].contains(&self.scope.terms().kind(*id)) =>
            {
                return Ok(Tree::Among(*at, vec![*id]));
            }
            (Native::HasWords, [_, Tree::Constant(_, Value::Text(text))]) => {
                let words = Native::Words(functions::Words::of(text));
                operands.truncate(1);
                return Ok(Tree::Apply { native: words, operands, reference: Literal::from(false).into() });
            }
            _ => {}
        }
        let mut reference = source.clone();
        algebra::operands_mut(&mut reference)
            .into_iter()
            .enumerate()
            .for_each(|(position, operand)| *operand = placeholder(position).into());
        let is_constant = operands.iter().all(|operand| matches!(operand, Tree::Constant(..)));
        let tree = Tree::Apply { native, operands, reference: for_oxigraph(reference)? };
        if !is_constant {
            return Ok(tree);
        }
        let value = Context::new(self.scope.terms(), &[]).evaluate(&tree).and_then(Value::into_term);
        Ok(value.map_or(Tree::Error, |term| self.constant(term)))
    }

    fn function(&mut self, function: &Function, operands: &[Tree]) -> Result<Native, Declined> {
        self.is_cheap &= *function == Function::Str;
        let text = |at: usize| {
            if let Some(Tree::Constant(_, Value::Text(text))) = operands.get(at) { Some(text.as_ref()) } else { None }
        };
        Ok(match function {
            Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode => {
                return Err(Declined::NotCovered("RAND, UUID, STRUUID and BNODE"));
            }
            Function::Iri => Native::Iri(self.scope.base().cloned()),
            Function::Custom(name) if *name == functions::FOLD && operands.len() == 1 => Native::Fold,
            Function::Custom(name) if *name == functions::HAS_WORDS && operands.len() == 2 => Native::HasWords,
            Function::Custom(name) => {
                let is_cast = name
                    .as_str()
                    .strip_prefix(xsd::STRING.as_str().trim_end_matches("string"))
                    .is_some_and(|name| CASTS.contains(&name));
                return if is_cast && operands.len() == 1 {
                    Ok(if *name == xsd::INTEGER { Native::Integer } else { Native::None })
                } else {
                    Err(Declined::NotCovered("an unknown function"))
                };
            }
            Function::Regex => text(1)
                .zip(text(2).or((operands.len() == 2).then_some("")))
                .and_then(regex)
                .map_or(Native::None, Native::Regex),
            Function::Replace => {
                let plain_replacement = text(2).is_some_and(|replacement| !replacement.contains(['$', '\\']));
                let pattern = text(1).zip(text(3).or((operands.len() == 3).then_some(""))).and_then(regex);
                pattern
                    .filter(|pattern| plain_replacement && !pattern.is_match(""))
                    .map_or(Native::None, Native::Replace)
            }
            Function::Contains if let Some(part) = text(1) => Native::Contains(Finder::new(part).into_owned().into()),
            other => Native::Function(other.clone()),
        })
    }
}

/// Alternatives for one input become one look-up.
fn any(mut trees: Vec<Tree>) -> Tree {
    let Some(&Tree::Among(input, _)) = trees.first() else { return Tree::Any(trees) };
    if !trees.iter().all(|tree| matches!(tree, Tree::Among(at, _) if *at == input)) {
        return Tree::Any(trees);
    }
    let mut ids: Vec<_> =
        trees.drain(..).flat_map(|tree| if let Tree::Among(_, ids) = tree { ids } else { Vec::new() }).collect();
    ids.sort_unstable();
    ids.dedup();
    Tree::Among(input, ids)
}

/// `None` for flags and patterns that are left to oxigraph.
fn regex((pattern, flags): (&str, &str)) -> Option<regex::Regex> {
    let mut builder = RegexBuilder::new(pattern);
    builder
        .size_limit(REGEX_SIZE_LIMIT)
        .case_insensitive(flags.contains('i'))
        .dot_matches_new_line(flags.contains('s'))
        .multi_line(flags.contains('m'));
    builder.build().ok().filter(|_| flags.chars().all(|flag| "ism".contains(flag)))
}

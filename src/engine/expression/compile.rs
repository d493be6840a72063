//! From SPARQL's expression to our tree.

use super::evaluate::Context;
use super::uniform::uniform_ranges;
use super::{Expression, IdTest, Memo, Native, Tree, Uniform, Value};
use crate::engine::environment::Environment;
use crate::engine::variables::Var;
use crate::engine::{Flow, Halt};
use crate::index::{Cursor, TermId};
use crate::sparql::number::Arithmetic;
use crate::sparql::replace::{Replacer, regex};
use crate::sparql::{algebra, functions};
use crate::term;
use crate::vocab::xsd;
use memchr::memmem::Finder;
use oxigraph::model::{Literal, Term, Variable};
use spargebra::algebra::{Expression as Source, Function, GraphPattern};
use std::cmp::Ordering;

/// Deeper expressions would overflow the stacks of the threads that share the work.
const DEEPEST: usize = 200;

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
    fn environment(&self) -> &Environment;
    fn variable(&mut self, variable: &Variable) -> Flow<Binding>;
    /// Variables of which one will be true if the pattern matches.
    fn exists(&mut self, pattern: &GraphPattern) -> Flow<Vec<Var>>;
}

/// What a variable is where an expression stands.
pub enum Binding {
    Column(Var),
    Given(TermId),
    Unbound,
}

struct Compiler<'s, S> {
    scope: &'s mut S,
    inputs: Vec<Var>,
    is_cheap: bool,
    is_volatile: bool,
    depth: usize,
}

impl Expression {
    pub fn compile(source: &Source, scope: &mut impl Scope) -> Flow<Self> {
        let mut compiler = Compiler { scope, inputs: Vec::new(), is_cheap: true, is_volatile: false, depth: 0 };
        let root = compiler.tree(source)?;
        let Compiler { inputs, is_cheap, is_volatile, .. } = compiler;
        let terms = &scope.environment().terms;
        let mut uniform = Vec::new();
        if inputs.len() == 1 && !is_volatile {
            for ids in uniform_ranges(&root, &terms.index) {
                let holds = Context::new(terms, &[&[*ids.start()]]).test(&root) == Some(true);
                uniform.push(Uniform { ids, holds });
            }
        }
        Ok(Self {
            id_test: IdTest::of(&root, &terms.index),
            root,
            inputs,
            is_cheap,
            is_volatile,
            uniform,
            memo: Memo::default(),
        })
    }
}

/// The variable that stands for an operand in a reference expression.
pub fn placeholder(position: usize) -> Variable {
    Variable::new_unchecked(format!("a{position}"))
}

/// sparopt converts only whole patterns.
fn for_oxigraph(expression: Source) -> Flow<sparopt::algebra::Expression> {
    let pattern =
        GraphPattern::Extend { inner: Box::default(), variable: Variable::new_unchecked("value"), expression };
    match (&pattern).into() {
        sparopt::algebra::GraphPattern::Extend { expression, .. } => Ok(expression),
        _ => Err(Halt::NotCovered("this expression")),
    }
}

fn is_cast(function: &str) -> bool {
    let namespace = xsd::STRING.as_str().trim_end_matches("string");
    function.strip_prefix(namespace).is_some_and(|name| CASTS.contains(&name))
}

fn draws_anew(source: &Source) -> bool {
    matches!(source, Source::FunctionCall(Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode, _))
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
        Tree::Constant(self.scope.environment().terms.intern(term.clone()), term.into())
    }

    fn trees<'a>(&mut self, sources: impl IntoIterator<Item = &'a Source>) -> Flow<Vec<Tree>> {
        sources.into_iter().map(|source| self.tree(source)).collect()
    }

    fn tree(&mut self, source: &Source) -> Flow<Tree> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Halt::NotCovered("so deep an expression"));
        }
        let tree = match source {
            Source::NamedNode(iri) => self.constant(iri.clone()),
            Source::Literal(literal) => self.constant(literal.clone()),
            Source::Variable(variable) => match self.scope.variable(variable)? {
                Binding::Column(var) => Tree::Input(self.input(var)),
                Binding::Given(id) => {
                    let term = self.scope.environment().terms.term(id, &mut Cursor::default());
                    term.map_or(Tree::Error, |term| Tree::Constant(id, term.into()))
                }
                Binding::Unbound => Tree::Error,
            },
            Source::Bound(variable) => match self.scope.variable(variable)? {
                Binding::Column(var) => Tree::Bound(self.input(var)),
                Binding::Given(_) => self.constant(Literal::from(true)),
                Binding::Unbound => self.constant(Literal::from(false)),
            },
            Source::Exists(pattern) => match self.scope.exists(pattern)?[..] {
                [mark] => Tree::Input(self.input(mark)),
                ref marks => Tree::Any(marks.iter().map(|&mark| Tree::Input(self.input(mark))).collect()),
            },
            Source::And(..) => self.connective(algebra::conjuncts(source), false, Tree::All)?,
            Source::Or(..) => self.connective(algebra::disjuncts(source), true, any)?,
            Source::Not(inner) => match self.tree(inner)? {
                Tree::Constant(_, Value::Boolean(value)) => self.constant(Literal::from(!value)),
                inner => Tree::Not(inner.into()),
            },
            Source::If(test, a, b) => Tree::If([self.tree(test)?, self.tree(a)?, self.tree(b)?].into()),
            Source::Coalesce(list) => Tree::Coalesce(self.trees(list)?),
            Source::SameTerm(a, b) => Tree::SameTerm([self.tree(a)?, self.tree(b)?].into()),
            Source::In(_, list) if list.is_empty() => self.constant(Literal::from(false)),
            Source::In(value, list) => {
                let equalities: Vec<_> =
                    list.iter().map(|item| Source::Equal(value.clone(), item.clone().into())).collect();
                any(self.trees(&equalities)?)
            }
            Source::FunctionCall(Function::Now, _) => self.constant(self.scope.environment().now()),
            _ => self.apply(source)?,
        };
        self.depth -= 1;
        Ok(tree)
    }

    /// `!BOUND(?x) || ...` is how an optional parameter is written, and is often settled before any row is read.
    fn connective(&mut self, sources: Vec<&Source>, deciding: bool, combine: fn(Vec<Tree>) -> Tree) -> Flow<Tree> {
        let mut open = Vec::new();
        let mut are_booleans = true;
        for source in sources {
            match self.tree(source)? {
                constant @ Tree::Constant(_, Value::Boolean(value)) if value == deciding => return Ok(constant),
                Tree::Constant(_, Value::Boolean(_)) => {}
                tree => {
                    are_booleans &= matches!(source, Source::Exists(_) | Source::Not(_));
                    open.push(tree);
                }
            }
        }
        // Alone, only what is a boolean already can stand for the whole.
        Ok(if open.len() == 1 && are_booleans { open.remove(0) } else { combine(open) })
    }

    fn apply(&mut self, source: &Source) -> Flow<Tree> {
        let mut operands = self.trees(algebra::operands(source))?;
        self.is_cheap &= !matches!(source, Source::FunctionCall(function, _) if *function != Function::Str);
        self.is_volatile |= draws_anew(source);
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
                if [term::IRI, term::STRING].contains(&self.scope.environment().terms.kind(*id)) =>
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
        for (position, operand) in algebra::operands_mut(&mut reference).into_iter().enumerate() {
            *operand = placeholder(position).into();
        }
        let is_constant = operands.iter().all(|operand| matches!(operand, Tree::Constant(..))) && !draws_anew(source);
        let tree = Tree::Apply { native, operands, reference: for_oxigraph(reference)? };
        if !is_constant {
            return Ok(tree);
        }
        let value = Context::new(&self.scope.environment().terms, &[]).evaluate(&tree).and_then(Value::into_term);
        Ok(value.map_or(Tree::Error, |term| self.constant(term)))
    }

    fn function(&self, function: &Function, operands: &[Tree]) -> Flow<Native> {
        let text = |at: usize| {
            if let Some(Tree::Constant(_, Value::Text(text))) = operands.get(at) { Some(text.as_ref()) } else { None }
        };
        Ok(match function {
            Function::Iri => Native::Iri(self.scope.environment().base.clone()),
            Function::Custom(name) if *name == functions::FOLD && operands.len() == 1 => Native::Own(functions::fold),
            Function::Custom(name) if *name == functions::NODE_OF_ROW => Native::Own(functions::node_of_row),
            Function::Custom(name) if *name == functions::HAS_WORDS && operands.len() == 2 => Native::HasWords,
            Function::Custom(name) if *name == xsd::INTEGER && operands.len() == 1 => Native::Integer,
            Function::Custom(name) if is_cast(name.as_str()) && operands.len() == 1 => Native::None,
            Function::Custom(_) => return Err(Halt::NotCovered("an unknown function")),
            Function::Regex => {
                let flags = if operands.len() == 2 { Some("") } else { text(2) };
                text(1)
                    .zip(flags)
                    .and_then(|(pattern, flags)| regex(pattern, flags))
                    .map_or(Native::Own(functions::matches), Native::Regex)
            }
            Function::Replace => {
                let flags = if operands.len() == 3 { Some("") } else { text(3) };
                let replacer = || Replacer::new(text(1)?, text(2)?, flags?);
                replacer().map_or(Native::Own(functions::replace), Native::Replace)
            }
            Function::Contains if let Some(part) = text(1) => Native::Contains(Finder::new(part).into_owned().into()),
            other => Native::Function(other.clone()),
        })
    }
}

/// Alternatives for one input become one look-up.
fn any(trees: Vec<Tree>) -> Tree {
    let Some(&Tree::Among(input, _)) = trees.first() else { return Tree::Any(trees) };
    let mut ids: Vec<TermId> = Vec::new();
    for tree in &trees {
        match tree {
            Tree::Among(at, own) if *at == input => ids.extend_from_slice(own),
            _ => return Tree::Any(trees),
        }
    }
    ids.sort_unstable();
    ids.dedup();
    Tree::Among(input, ids)
}

//! The library's public items. They use no type of another crate, so that no upgrade of ours breaks a caller.

mod fetch;
mod sets;

pub use fetch::{Fetch, Fetched};
pub use sets::Member;

use crate::export::{self, AnswerFormat, Wish, write_graph};
use crate::ingest::{self, LoadOptions, Observer, Silent, Summary};
use crate::input::Position;
use crate::query::saved::{Arguments, Catalogue, Form, Paging, SavedQuery};
use crate::query::{self, Evaluator, Options};
use crate::store::{Folder, Reader, Snapshot};
use crate::term;
use spareval::QueryResults;
use std::cell::RefCell;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// Why something failed, in words for a person. A failed write, other than a fetch, leaves the store as it was.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

fn error(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error(cause.into())
}

/// A store on disk. Threads may share one, and each query sees the newest commit.
///
/// Queries run in the calling process, without the deadline and the memory ceiling that the server
/// gives them: send text that you do not trust to a server instead.
pub struct Store {
    folder: Folder,
    reader: Mutex<Reader>,
}

/// What a load or a conversion did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The records that were read, with every version of each.
    pub records: u64,
    /// The works of the whole graph afterwards.
    pub works: u64,
    /// The triples of the default graph afterwards.
    pub triples: u64,
    /// The input that was no record. All else was taken.
    pub rejects: Vec<Reject>,
}

/// A document that was no record.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reject {
    /// Its file, with `!` before a member of an archive.
    pub file: String,
    /// Its line, from 1.
    pub line: u64,
    /// What is wrong with it.
    pub cause: String,
}

/// The rows of a SELECT query.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The names of the variables, without `?`.
    pub columns: Vec<String>,
    /// Each cell is an IRI, a literal's value, or `None` where the variable is unbound.
    pub rows: Vec<Vec<Option<String>>>,
    /// Why the rows may be too few, such as that the store lacks an identifier that was asked about.
    pub warnings: Vec<String>,
}

/// A query, with the values of its parameters.
#[derive(Clone, Debug)]
pub struct Query {
    text: Option<String>,
    name: String,
    arguments: Arguments,
    services: Vec<String>,
}

impl Query {
    /// SPARQL text. It may use the predeclared prefixes, and parameters as a saved query does.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::saved("the query") }
    }

    /// One of the saved queries that ship with offprint.
    pub fn saved(name: impl Into<String>) -> Self {
        Self { text: None, name: name.into(), arguments: Vec::new(), services: Vec::new() }
    }

    /// Gives a parameter a value. With several, the query matches any of them.
    #[must_use]
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.arguments.push((name.into(), value.into()));
        self
    }

    /// Allows an endpoint, as `--service IRI[=TARGET]` does. dblp's is allowed already.
    #[must_use]
    pub fn service(mut self, service: impl Into<String>) -> Self {
        self.services.push(service.into());
        self
    }
}

#[derive(Default)]
struct Rejects(RefCell<Vec<Reject>>);

impl Observer for Rejects {
    fn rejected(&self, position: &Position, cause: &str) {
        self.0.borrow_mut().push(Reject { file: position.file.to_string(), line: position.line, cause: cause.into() });
    }
}

impl Rejects {
    fn report(self, summary: &Summary) -> Report {
        Report {
            records: summary.records,
            works: summary.manifest.works,
            triples: summary.manifest.triples,
            rejects: self.0.into_inner(),
        }
    }
}

fn owned(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().map(|path| path.as_ref().into()).collect()
}

impl Store {
    /// Opens the store in a folder.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = Folder::open(folder.as_ref()).map_err(error)?;
        Ok(Self { reader: ingest::open_reader(&folder, &Silent).map_err(error)?.into(), folder })
    }

    /// Opens the store in a folder, or makes an empty one if the folder is missing or empty.
    pub fn open_or_create(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = Folder::open_or_create(folder.as_ref()).map_err(error)?;
        Ok(Self { reader: ingest::ensure_store(&folder, &Silent).map_err(error)?.into(), folder })
    }

    /// Adds or refreshes the records and RDF in these files, folders and archives, as `offprint load` does.
    pub fn load(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Report, Error> {
        self.load_with(&owned(paths), &LoadOptions::default())
    }

    /// Loads, and drops the records that these paths gave before and no longer have, as `offprint load --replace` does.
    pub fn replace(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Report, Error> {
        self.load_with(&owned(paths), &LoadOptions { replace: true, ..LoadOptions::default() })
    }

    fn load_with(&self, paths: &[PathBuf], options: &LoadOptions) -> Result<Report, Error> {
        let rejects = Rejects::default();
        let summary = ingest::load(&self.folder, paths, options, &rejects).map_err(error)?;
        Ok(rejects.report(&summary))
    }

    /// Joins what is surely the same, as `offprint link` does. Returns the number of links.
    pub fn link(&self) -> Result<u64, Error> {
        Ok(ingest::link(&self.folder, &Silent).map_err(error)?.links.values().sum())
    }

    /// The rows of a SELECT query.
    pub fn select(&self, query: &Query) -> Result<Table, Error> {
        let Evaluated { query, results, evaluator } = self.evaluate(query)?;
        if Form::of(&query) != Form::Rows {
            return Err(error("only a SELECT query has rows"));
        }
        let found = query::collect(results).map_err(error)?;
        let mut warnings = std::mem::take(&mut evaluator.notes().warnings);
        warnings.extend(query::hints(&evaluator, &query));
        warnings.extend(query::renamings(&evaluator, &query));
        let mut rows = Vec::new();
        for row in &found.rows {
            rows.push(row.iter().map(|cell| cell.as_ref().map(|value| term::text(value).into_owned())).collect());
        }
        Ok(Table { columns: found.variables.iter().map(|variable| variable.as_str().into()).collect(), rows, warnings })
    }

    /// Writes the answer to any query, in a format that `offprint query --format` takes.
    pub fn query(&self, query: &Query, format: &str, out: impl Write) -> Result<(), Error> {
        let Evaluated { query: bound, results, evaluator } = self.evaluate(query)?;
        let format = Wish::named(format).choose(Form::of(&bound)).map_err(error)?;
        let mut out = BufWriter::new(out);
        let style = query.arguments.iter().find(|(name, _)| name == "style").map(|(_, style)| style.as_str());
        export::write(results, format, style, &evaluator, &mut out).map_err(error)?;
        out.flush().map_err(error)
    }

    fn evaluate(&self, query: &Query) -> Result<Evaluated, Error> {
        let saved = match &query.text {
            Some(text) => Arc::new(SavedQuery::parse(&query.name, text).map_err(error)?),
            None => Catalogue::default().get(&query.name).map_err(error)?,
        };
        let mut options = Options::default();
        options.remote.services = query
            .services
            .iter()
            .map(|service| service.parse().map_err(|cause: String| error(cause)))
            .collect::<Result<_, _>>()?;
        let (snapshot, evaluator) = self.evaluator(options)?;
        let bound = saved.bound(&evaluator, &snapshot.manifest.settings.base, &query.arguments).map_err(error)?;
        let (results, _) =
            saved.answer(&evaluator, bound.clone(), &query.arguments, Paging::OnRequest).map_err(error)?;
        Ok(Evaluated { query: bound, results, evaluator })
    }

    /// On the newest commit.
    fn evaluator(&self, options: Options) -> Result<(Arc<Snapshot>, Evaluator), Error> {
        let snapshot = Arc::new(self.reader.lock().unwrap_or_else(PoisonError::into_inner).snapshot().map_err(error)?);
        Ok((snapshot.clone(), Evaluator::of_snapshot(snapshot, options, None)))
    }
}

struct Evaluated {
    /// With its parameters bound.
    query: spargebra::Query,
    results: QueryResults<'static>,
    evaluator: Evaluator,
}

/// Writes the graph of these files, folders and archives without keeping a store, as `offprint convert` does.
///
/// `format` is `nt`, `ttl`, `nq`, `trig`, `rdf`, `jsonld` or `n3`.
pub fn convert(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
    format: &str,
    out: impl Write,
) -> Result<Report, Error> {
    let Some(AnswerFormat::Rdf(format)) = AnswerFormat::named(format, Form::Graph) else {
        return Err(error(format!("{format:?} is no RDF format")));
    };
    let rejects = Rejects::default();
    let summary =
        ingest::convert(&owned(paths), &LoadOptions::default(), Default::default(), &rejects, |_, generation| {
            write_graph(generation, format, BufWriter::new(out))
        });
    Ok(rejects.report(&summary.map_err(error)?))
}

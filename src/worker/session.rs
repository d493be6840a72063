//! Doing a job, on the store's newest generation.

use super::{Csv, Job, ReplyHead, Setup, Text};
use crate::assistant::Consultation;
use crate::export::{self, AnswerFormat, Wish};
use crate::failure::{Cause, Failure};
use crate::ingest::{Effect, Observer, Phase, SharedCommit};
use crate::query::saved::{Catalogue, Form, SavedQuery};
use crate::query::{self, Evaluator, Notes};
use crate::site::{self, SiteMemory};
use crate::sparql::algebra;
use crate::store::{Folder, Reader, Snapshot};
use oxigraph::model::Triple;
use oxigraph::sparql::results::QueryResultsFormat;
use spareval::{QueryResults, QuerySolutionIter, QueryTripleIter};
use spargebra::Query;
use spargebra::algebra::GraphPattern;
use std::cell::Cell;
use std::io::Write;
use std::sync::Arc;
use std::time::Instant;

/// Where an answer goes.
pub trait Responder: Write {
    fn begin(&mut self, head: ReplyHead);

    /// Tells that a write waits for another process, or no longer does.
    fn locked_out(&self, is_locked_out: bool);
}

pub struct Session {
    setup: Setup,
    reader: Option<Reader>,
    catalogue: Arc<Catalogue>,
    site: Arc<SiteMemory>,
    /// The writes that wait for [`Job::Commit`].
    uncommitted: Option<SharedCommit>,
}

struct LockWatcher<'a, R> {
    out: &'a R,
    has_waited: Cell<bool>,
}

impl<R: Responder> Observer for LockWatcher<'_, R> {
    fn phase(&self, phase: Phase, _total: Option<u64>) {
        if phase == Phase::Waiting {
            self.has_waited.set(true);
            self.out.locked_out(true);
        }
    }
}

fn head(content_type: impl Into<String>) -> ReplyHead {
    ReplyHead { status: 200, content_type: content_type.into(), ..ReplyHead::default() }
}

/// Each becomes a header.
const MOST_WARNINGS: usize = 4;
const TEXT: &str = "text/plain; charset=utf-8";

impl Session {
    pub fn new(setup: Setup) -> Self {
        let catalogue = Arc::new(Catalogue::new(setup.queries.clone()));
        Self { site: SiteMemory::new(catalogue.clone()), catalogue, setup, reader: None, uncommitted: None }
    }

    pub fn perform(&mut self, job: Job, out: &mut impl Responder) -> (Result<(), Failure>, Notes) {
        if job.writes() || matches!(job, Job::Commit) {
            let outcome = if job.writes() { self.write(job, out) } else { self.commit() };
            return outcome.map_or_else(|failure| (Err(failure), Notes::default()), |notes| (Ok(()), notes));
        }
        let deadline = self.deadline();
        let snapshot = match self.snapshot() {
            Ok(snapshot) => Arc::new(snapshot),
            Err(failure) => return (Err(failure), Notes::default()),
        };
        let evaluator = Arc::new(Evaluator::of_snapshot(snapshot.clone(), self.setup.options.clone(), deadline));
        evaluator.notes().explanation = self.setup.explain.then(Vec::new);
        let outcome = self.read(job, snapshot, &evaluator, out);
        (outcome, std::mem::take(&mut evaluator.notes()))
    }

    fn snapshot(&mut self) -> Result<Snapshot, Failure> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            empty => empty.insert(Reader::new(Folder::open(&self.setup.store)?)),
        };
        Ok(reader.snapshot()?)
    }

    fn deadline(&self) -> Option<Instant> {
        self.setup.timeout.map(|timeout| Instant::now() + timeout)
    }

    fn write(&mut self, job: Job, out: &mut impl Responder) -> Result<Notes, Failure> {
        let is_first = self.uncommitted.is_none();
        let mut commit = self.uncommitted.take().map_or_else(|| self.begin_writing(out), Ok)?;
        let outcome = commit.add(|editing| match job {
            Job::Update { text, using, base } => {
                let notes =
                    query::update(editing, &text, base.as_deref(), &using, &self.setup.options, self.deadline())?;
                Ok((notes, false))
            }
            Job::WriteGraph(write) => Ok((Notes::default(), query::write_graph(editing, &write)?)),
            _ => Err(Cause::Internal.because("not a write")),
        });
        self.uncommitted = (outcome.is_ok() || !is_first).then_some(commit);
        let ((notes, is_new), Effect { removed, inserted }) = outcome?;
        out.begin(ReplyHead { status: if is_new { 201 } else { 204 }, ..head(TEXT) });
        writeln!(out, "Removed {removed} and inserted {inserted} triples.")?;
        Ok(notes)
    }

    fn begin_writing(&self, out: &impl Responder) -> Result<SharedCommit, Failure> {
        let watcher = LockWatcher { out, has_waited: Cell::new(false) };
        let commit = SharedCommit::begin(&Folder::open(&self.setup.store)?, &watcher);
        if watcher.has_waited.get() {
            out.locked_out(false);
        }
        Ok(commit?)
    }

    fn commit(&mut self) -> Result<Notes, Failure> {
        // Its own lease would keep the old generation from being swept.
        self.reader = None;
        self.uncommitted.take().map_or(Ok(()), SharedCommit::commit)?;
        Ok(Notes::default())
    }

    fn read(
        &self,
        job: Job,
        snapshot: Arc<Snapshot>,
        evaluator: &Arc<Evaluator>,
        out: &mut impl Responder,
    ) -> Result<(), Failure> {
        let base = snapshot.manifest.settings.base.clone();
        let listed = |triples: Vec<Triple>| QueryTripleIter::new(triples.into_iter().map(Ok));
        let (triples, wish) = match job {
            Job::Query { text, wish, csv } => {
                // The lease keeps the graph; an open transaction would only hold up the reuse of pages.
                drop(snapshot);
                return self.query(text, &wish, csv, &base, evaluator, out);
            }
            Job::ReadGraph { graph, wish } => (query::graph_triples(evaluator, graph.as_deref())?, wish),
            Job::Resource { identifier, wish } => {
                let iri = query::resolve(evaluator, &identifier, &base)?;
                let iri = iri
                    .ok_or_else(|| Cause::Invalid.because(format!("{identifier:?} is not an IRI or an identifier")))?;
                (listed(query::describe_resource(evaluator, &iri, &base)?), wish)
            }
            Job::Ontology { wish } => (listed(query::ontology()?), wish),
            Job::Void { root, wish } => (listed(query::describe_dataset(evaluator, &root)?), wish),
            Job::ServiceDescription { root, writable, wish } => {
                (listed(query::describe_service(evaluator, &root, writable)?), wish)
            }
            Job::OpenApi { root } => {
                out.begin(head("application/json"));
                return Ok(write!(out, "{:#}", export::openapi(&self.catalogue.all().0, evaluator, &root)?)?);
            }
            Job::CheckQueries => {
                out.begin(head(TEXT));
                return Ok(self.catalogue.all().1.iter().try_for_each(|fault| writeln!(out, "{fault}"))?);
            }
            Job::Page(request) => {
                let content_type = request.content_type();
                let (status, html) = site::render(request, snapshot, evaluator.clone(), self.site.clone())?;
                // The page shows those that matter. The rest, such as that a store has no funders, would fill the log.
                evaluator.notes().warnings.clear();
                out.begin(ReplyHead { status, ..head(content_type) });
                return Ok(out.write_all(html.as_bytes())?);
            }
            Job::Report(request) => {
                let format = request.format();
                let bytes = site::report(request, snapshot, evaluator.clone(), self.site.clone())?;
                let hints = evaluator.notes().warnings.iter().take(MOST_WARNINGS).cloned().collect();
                out.begin(ReplyHead { hints, extension: format.extension().into(), ..head(format.content_type()) });
                return Ok(out.write_all(&bytes)?);
            }
            Job::Tool(call) => {
                let consultation = Consultation {
                    snapshot: &snapshot,
                    evaluator,
                    catalogue: &self.catalogue,
                    links: &self.site.links,
                };
                let text = consultation.answer(&call)?;
                out.begin(head(TEXT));
                return Ok(out.write_all(text.as_bytes())?);
            }
            Job::Update { .. } | Job::WriteGraph(_) | Job::Commit => return Err(Cause::Internal.because("not a read")),
        };
        let format = wish.choose(Form::Graph)?;
        out.begin(head(format.content_type()));
        export::write(triples.into(), format, None, evaluator, out)
    }

    fn query(
        &self,
        text: Text,
        wish: &Wish,
        csv: Csv,
        base: &str,
        evaluator: &Evaluator,
        out: &mut impl Responder,
    ) -> Result<(), Failure> {
        let (query, format, (results, page)) = match text {
            Text::Plain { text, dataset, base } => {
                let mut query = query::parse_query(&text, base.as_deref())?;
                if let Some(dataset) = dataset.to_algebra()? {
                    *algebra::dataset_mut(&mut query) = Some(dataset);
                }
                (query.clone(), wish.choose(Form::of(&query))?, (evaluator.evaluate(query)?, None))
            }
            Text::Saved { name, file, arguments, paging } => {
                let parse = |text: String| {
                    SavedQuery::parse(&name, &text)
                        .map(Arc::new)
                        .map_err(|fault| Cause::Invalid.because(format!("{name}: {fault}")))
                };
                let saved = file.map_or_else(|| self.catalogue.get(&name), parse)?;
                let query = saved.bound(evaluator, base, &arguments)?;
                (query.clone(), wish.choose(saved.form)?, saved.answer(evaluator, query, &arguments, paging)?)
            }
        };
        let format = match (format, csv) {
            (AnswerFormat::Results(QueryResultsFormat::Csv), Csv::Defused | Csv::DefusedAndMarked) => {
                AnswerFormat::Spreadsheet { marked: csv == Csv::DefusedAndMarked }
            }
            _ => format,
        };
        let (results, looks_empty) = peek(results, &query)?;
        let mut hints = if looks_empty { query::hints(evaluator, &query) } else { Vec::new() };
        hints.extend(query::renamings(evaluator, &query));
        // A client cannot read the server's log, and has to know that its answer is partial.
        hints.extend(evaluator.notes().warnings.iter().take(MOST_WARNINGS).cloned());
        out.begin(ReplyHead { page, hints, extension: format.extension().into(), ..head(format.content_type()) });
        export::write(results, format, wish.style.as_deref(), evaluator, out)
    }
}

/// The same results, and whether they are none, false, or one row of aggregates such as a count of 0.
fn peek(results: QueryResults<'static>, query: &Query) -> Result<(QueryResults<'static>, bool), Failure> {
    Ok(match results {
        QueryResults::Boolean(answer) => (answer.into(), !answer),
        QueryResults::Graph(mut triples) => {
            let first = triples.next().transpose()?;
            let is_empty = first.is_none();
            (QueryTripleIter::new(first.map(Ok).into_iter().chain(triples)).into(), is_empty)
        }
        QueryResults::Solutions(mut solutions) => {
            let first = solutions.next().transpose()?;
            let is_total =
                |part: &GraphPattern| matches!(part, GraphPattern::Group { variables, .. } if variables.is_empty());
            let is_zero =
                |row: &spareval::QuerySolution| row.iter().all(|(_, value)| crate::term::number(value) == Some(0.0));
            let looks_empty =
                first.as_ref().is_none_or(|row| is_zero(row) && algebra::contains(algebra::root(query), is_total));
            (
                QuerySolutionIter::new(solutions.variables().into(), first.map(Ok).into_iter().chain(solutions)).into(),
                looks_empty,
            )
        }
    })
}

//! Asking dblp about the works that we hold, and keeping each answer as a dblp record.

use super::federation::Endpoint;
use super::{Data, Evaluator, Options, parse_query};
use crate::algebra;
use crate::failure::{Cause, Failure};
use crate::ingest::{self, Observer, Phase, Prepared, Silent};
use crate::model::{Format, Id, Scheme, iri::escape_path};
use crate::remote::DBLP_ENDPOINT;
use crate::replay::Rows;
use crate::source::{self, DBLP_ANSWER_KEY, Syntax};
use crate::store::{Folder, Ledger, StoreError, Table};
use crate::term;
use oxigraph::model::{NamedNode, Variable};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Plain joins only: dblp evaluates an OPTIONAL of several triples over all its data.
const QUESTION: &str = "SELECT * {
    { ?publication dblp:doi ?doi ; ?property ?value }
    UNION { ?publication dblp:doi ?doi ; dblp:hasSignature ?signature . ?signature ?property ?value }
    UNION { ?publication dblp:doi ?doi ; dblp:publishedInStream ?stream . ?stream dblp:primaryStreamTitle ?value } }";
const COLUMNS: [&str; 6] = ["doi", "publication", "signature", "stream", "property", "value"];

/// A publication takes about 60 rows.
const DOIS_PER_REQUEST: usize = 200;
/// What an interruption can lose.
const REQUESTS_PER_COMMIT: usize = 10;

#[derive(Debug, Default)]
pub struct Enriched {
    pub asked: usize,
    pub found: usize,
    /// In this run or an earlier one.
    pub unknown: Vec<Id>,
    /// Answered, or not known, in an earlier run.
    pub skipped: usize,
    pub without_doi: usize,
}

/// Unless `again`, it passes over the DOIs of earlier runs, and so resumes one that was stopped.
pub fn enrich(folder: &Folder, options: &Options, again: bool, observer: &dyn Observer) -> Result<Enriched, Failure> {
    let snapshot = ingest::open_reader(folder, observer)?.snapshot()?;
    let mut report = Enriched::default();
    let dois = unasked(snapshot.ledger()?, again, &mut report)?;
    let evaluator = Evaluator::new(Data::Generation(snapshot.generation.clone()), options.clone(), None);
    drop(snapshot);
    let endpoint = Endpoint::new(&evaluator, &NamedNode::new_unchecked(DBLP_ENDPOINT))?;
    observer.phase(Phase::Asking, Some(dois.len() as u64));
    for stretch in dois.chunks(DOIS_PER_REQUEST * REQUESTS_PER_COMMIT) {
        let (mut records, mut unknown) = (Vec::new(), Vec::new());
        let outcome = stretch.chunks(DOIS_PER_REQUEST).try_for_each(|batch| {
            let answers = ask(&endpoint, batch)?;
            let known: BTreeSet<_> = answers.iter().map(|(doi, _)| doi.clone()).collect();
            unknown.extend(batch.iter().filter(|doi| !known.contains(doi)).cloned());
            records.extend(answers.into_iter().map(|(_, record)| record));
            (report.asked, report.found) = (report.asked + batch.len(), report.found + known.len());
            observer.advance(batch.len() as u64);
            Ok::<_, Failure>(())
        });
        ingest::add_answers(folder, records, &unknown, &Silent)?;
        report.unknown.extend(unknown);
        let kept = |failure: Failure| {
            failure
                .cause
                .because(format!("{failure}\nThe answers for {} DOIs are kept; run it again to go on.", report.asked))
        };
        outcome.map_err(kept)?;
    }
    Ok(report)
}

fn unasked(ledger: Ledger<'_>, again: bool, report: &mut Enriched) -> Result<Vec<Id>, StoreError> {
    let mut dois = Vec::new();
    for work in ledger.subjects(Table::Members)? {
        let is_answered = ledger.members(&work)?.iter().any(|head| head.origin.format == Format::DblpEndpoint);
        if work.scheme() != Scheme::Doi {
            report.without_doi += 1;
        } else if !again && (is_answered || ledger.is_unknown_to_dblp(&work)?) {
            report.skipped += 1;
            report.unknown.extend((!is_answered).then_some(work));
        } else {
            dois.push(work);
        }
    }
    Ok(dois)
}

type Properties = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Answer {
    properties: Properties,
    signatures: BTreeMap<String, Properties>,
    stream_titles: BTreeMap<String, String>,
}

fn ask(endpoint: &Endpoint<'_>, dois: &[Id]) -> Result<Vec<(Id, Prepared)>, Failure> {
    let as_dblp = |doi: &Id| {
        NamedNode::new_unchecked(format!("https://doi.org/{}", escape_path(&doi.as_str().to_ascii_uppercase())))
    };
    let bindings = Rows {
        variables: vec![Variable::new_unchecked("doi")],
        rows: dois.iter().map(|doi| vec![Some(as_dblp(doi).into())]).collect(),
    };
    let mut answers = BTreeMap::<(String, String), Answer>::new();
    for row in
        endpoint.fetch(algebra::root(&parse_query(QUESTION, None)?), &COLUMNS.map(Variable::new_unchecked), bindings)?
    {
        let cells: Vec<_> = row.iter().map(|cell| cell.as_ref().map(|term| term::text(term).into_owned())).collect();
        let [Some(doi), Some(publication), signature, stream, property, Some(value)] = &cells[..] else { continue };
        let answer = answers.entry((doi.clone(), publication.clone())).or_default();
        answer.stream_titles.extend(stream.clone().map(|stream| (stream, value.clone())));
        // The labels of blank nodes differ from reply to reply, and would make every answer look new.
        let name = property.as_deref().and_then(|iri| iri.rsplit('#').next()).filter(|_| !value.starts_with("_:"));
        let properties = signature
            .clone()
            .map_or(&mut answer.properties, |signature| answer.signatures.entry(signature).or_default());
        name.into_iter().for_each(|name| properties.entry(name.into()).or_default().extend([value.clone()]));
    }
    let prepare = |((doi, publication), answer): ((String, String), Answer)| {
        let text = document(&doi, &publication, answer).to_string();
        let (record, _) = source::read(Syntax::Json, &text)
            .map_err(|cause| Cause::Remote.because(format!("dblp's answer <{publication}> is {cause}")))?;
        Ok(Id::doi(&doi).zip(Some(Prepared::new(record, &text)?)))
    };
    answers.into_iter().filter_map(|answer| prepare(answer).transpose()).collect()
}

fn document(doi: &str, publication: &str, answer: Answer) -> Value {
    let streams = answer.properties.get("publishedInStream").into_iter().flatten();
    let streams: Vec<_> =
        streams.map(|iri| json!({ "iri": iri, "primaryStreamTitle": answer.stream_titles.get(iri) })).collect();
    let mut document: Map<_, _> =
        answer.properties.iter().map(|(name, values)| (name.clone(), json!(values))).collect();
    document.extend([
        (DBLP_ANSWER_KEY.into(), json!(publication)),
        // Of a publication's several DOIs, the one that we asked about is its work's.
        ("doi".into(), json!(doi)),
        ("signatures".into(), json!(answer.signatures.into_values().collect::<BTreeSet<_>>())),
        ("streams".into(), json!(streams)),
    ]);
    document.into()
}

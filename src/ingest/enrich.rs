//! Keeping what dblp's endpoint says about the works that we hold, each answer as a dblp record.

use super::intake::Intake;
use super::parsing::Prepared;
use super::{Observer, Phase, Silent, begin, commit, open_reader};
use crate::model::{Id, Scheme};
use crate::source::{self, DBLP_ANSWER_KEY, NotARecord};
use crate::store::{Folder, Generation, Ledger, LedgerTable, StoreError};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::sync::Arc;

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

/// One row of dblp's reply: a value of a publication, of one of its signatures, or the title of one of its streams.
pub struct DblpStatement {
    pub doi: String,
    pub publication: String,
    pub signature: Option<String>,
    pub stream: Option<String>,
    pub property: Option<String>,
    pub value: String,
}

#[derive(Debug, thiserror::Error)]
pub enum EnrichError {
    #[error("{cause}\nThe answers for {kept} DOIs are kept; run it again to go on.")]
    Interrupted { cause: String, kept: usize },
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Unless `again`, it passes over the DOIs of earlier runs, and so resumes one that was stopped.
pub fn enrich<E: Display>(
    folder: &Folder,
    again: bool,
    observer: &dyn Observer,
    ask: impl Fn(&Arc<Generation>, &[Id]) -> Result<Vec<DblpStatement>, E>,
) -> Result<Enriched, EnrichError> {
    let snapshot = open_reader(folder, observer)?.snapshot()?;
    let mut report = Enriched::default();
    let dois = unasked(snapshot.ledger()?, again, &mut report)?;
    let generation = snapshot.generation.clone();
    drop(snapshot);
    observer.phase(Phase::Asking, Some(dois.len() as u64));
    for stretch in dois.chunks(DOIS_PER_REQUEST * REQUESTS_PER_COMMIT) {
        let (mut records, mut unknown) = (Vec::new(), Vec::new());
        let outcome = stretch.chunks(DOIS_PER_REQUEST).try_for_each(|batch| {
            let answers = prepare(ask(&generation, batch).map_err(|cause| cause.to_string())?)?;
            let known: BTreeSet<_> = answers.iter().map(|(doi, _)| doi.clone()).collect();
            unknown.extend(batch.iter().filter(|doi| !known.contains(doi)).cloned());
            records.extend(answers.into_iter().map(|(_, record)| record));
            report.asked += batch.len();
            report.found += known.len();
            observer.advance(batch.len() as u64);
            Ok(())
        });
        keep(folder, records, &unknown)?;
        report.unknown.extend(unknown);
        outcome.map_err(|cause| EnrichError::Interrupted { cause, kept: report.asked })?;
    }
    Ok(report)
}

/// Stores the records that dblp gave, and the DOIs that it did not know.
fn keep(folder: &Folder, records: Vec<Prepared>, unknown: &[Id]) -> Result<(), StoreError> {
    let mut writer = begin(folder, &Silent)?;
    let mut ledger = writer.ledger()?;
    unknown.iter().try_for_each(|doi| ledger.set_unknown_to_dblp(doi, true))?;
    drop(ledger);
    let mut intake = Intake::new(&writer)?;
    records.into_iter().try_for_each(|record| intake.keep(record))?;
    let (change, _, next_serial) = intake.finish()?;
    writer.manifest.next_serial = next_serial;
    commit(writer, change, &Silent).map(drop)
}

fn unasked(ledger: Ledger<'_>, again: bool, report: &mut Enriched) -> Result<Vec<Id>, StoreError> {
    let mut dois = Vec::new();
    for work in ledger.subjects(LedgerTable::Members)? {
        let is_answered = ledger.members(&work)?.iter().any(|head| head.origin.format == source::DBLP_ENDPOINT);
        if work.scheme() != Scheme::Doi {
            report.without_doi += 1;
        } else if !again && (is_answered || ledger.is_unknown_to_dblp(&work)?) {
            report.skipped += 1;
            if !is_answered {
                report.unknown.push(work);
            }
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

/// A record for each publication, with the DOI that it was found by.
fn prepare(statements: Vec<DblpStatement>) -> Result<Vec<(Id, Prepared)>, String> {
    let mut answers = BTreeMap::<(String, String), Answer>::new();
    for DblpStatement { doi, publication, signature, stream, property, value } in statements {
        let answer = answers.entry((doi, publication)).or_default();
        if let Some(stream) = stream {
            answer.stream_titles.insert(stream, value.clone());
        }
        let properties = match signature {
            Some(signature) => answer.signatures.entry(signature).or_default(),
            None => &mut answer.properties,
        };
        // The labels of blank nodes differ from reply to reply, and would make every answer look new.
        if let Some(name) = property.as_deref().and_then(|iri| iri.rsplit('#').next())
            && !value.starts_with("_:")
        {
            properties.entry(name.into()).or_default().insert(value);
        }
    }
    let mut records = Vec::new();
    for ((doi, publication), answer) in answers {
        let text = document(&doi, &publication, answer).to_string();
        let unreadable = |cause: NotARecord| format!("dblp's answer <{publication}> is {cause}");
        let record = source::read(source::DBLP_ENDPOINT, &text).map_err(unreadable)?;
        let record = Prepared::new(record, &text).map_err(|cause| cause.to_string())?;
        records.extend(Id::doi(&doi).map(|doi| (doi, record)));
    }
    Ok(records)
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

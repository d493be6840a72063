//! Which triples change when records, edits or corrections do.

mod census;
mod contradictions;
mod corrections;
mod derive;
mod describe;
mod editing;
mod edits;
mod enrich;
mod evidence;
mod explanation;
mod givers;
mod inspect;
mod intake;
mod linking;
mod observer;
mod parsing;
mod provenance;
mod reach;
mod rebuild;
mod refresh;
mod registers;
mod regrouping;
mod report;
mod sets;
mod spool;
mod succession;
mod survey;
mod unmatched;
mod verify;
mod view;

pub use census::{Census, LinkCensus, census, link_census};
pub use contradictions::{HELD, check_against};
pub use corrections::{CorrectionsError, read_corrections, write_corrections};
pub use editing::{Delta, Editing, Effect, SharedCommit};
pub use enrich::{DblpStatement, enrich};
pub use inspect::{Shown, find_work, show};
pub use linking::{Linked, correct, guesses_in_force, link, unlink};
pub use observer::{Observer, Phase, Silent};
pub use parsing::read_document;
pub use provenance::{LinkMemory, ShownLink, links_of};
pub use report::{reject_entry, warning_entry};
pub use sets::revise_set;
pub use survey::suggest;
pub use unmatched::{CaughtText, catches, unmatched};
pub use verify::{Discrepancy, IndexHealth, Verdict, verify};
pub use view::View;

use crate::identity::Corrections;
use crate::input::{self, Sink};
use crate::mapping::{self, Part, Settings};
use crate::model::{Id, Register};
use crate::source::WarningKind;
use crate::store::{
    Draft, Folder, Generation, LedgerTable, Manifest, Reader, ScratchFolder, StoreError, WritableLedger, Writer,
};
use derive::{Change, Extent};
use encoding_rs::Encoding;
use intake::Intake;
use oxigraph::model::NamedNode;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum IngestError {
    #[error("cannot read {0}: {1}")]
    Unreadable(PathBuf, std::io::Error),
    #[error("{0} is no file, and `load` does not download; save it first")]
    NotDownloaded(String),
    #[error("{0} is no file; `offprint fetch` downloads the records of an identifier")]
    NotFetched(String),
    #[error("nothing was loaded, since --strict allows no rejected input")]
    Strict,
    #[error("what was sent for {0} is not its data, so nothing was loaded")]
    NotTheRegister(&'static str),
    #[error("the store holds no work with the identifier {0}")]
    NoSuchWork(String),
    #[error(
        "{0:?} is not a DOI, a dblp key, or a work's id in OpenAlex, PubMed, arXiv, Scopus, Web of Science or Lens"
    )]
    NotAWorkId(String),
    #[error("the store's base IRI is {0}; to change it for the whole graph, run `offprint rebuild --base-iri IRI`")]
    OtherBase(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<std::io::Error> for IngestError {
    fn from(error: std::io::Error) -> Self {
        Self::Store(error.into())
    }
}

/// Settings to change; the store remembers them.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub base: Option<String>,
    pub omit: Option<BTreeSet<Part>>,
}

impl Shape {
    pub fn applied_to(&self, held: &Settings) -> Settings {
        Settings {
            base: self.base.as_ref().unwrap_or(&held.base).clone(),
            omit: self.omit.as_ref().unwrap_or(&held.omit).clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Where RDF goes that names no graph of its own.
    pub graph: Option<NamedNode>,
    pub encoding: Option<&'static Encoding>,
    pub strict: bool,
    /// Also drop the records that the paths gave before, and that nothing gives any more.
    pub replace: bool,
    /// A file that is being written, and may lie among the input.
    pub report: Option<PathBuf>,
    pub shape: Shape,
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Records read, with every version of each.
    pub records: u64,
    /// How many of those each register gave.
    pub registers: BTreeMap<Register, u64>,
    pub distinct: u64,
    pub added: u64,
    pub refreshed: u64,
    /// Records that their source has deleted, or that `replace` found gone.
    pub dropped: u64,
    /// The files of which `replace` dropped nothing, since they had rejects.
    pub unreplaced: Vec<PathBuf>,
    /// Triples read from RDF files.
    pub statements: u64,
    pub warnings: BTreeMap<WarningKind, u64>,
    pub rejects: u64,
    /// The store afterwards.
    pub manifest: Manifest,
}

fn begin(folder: &Folder, observer: &dyn Observer) -> Result<Writer, StoreError> {
    let writer = Writer::begin(folder, &|| observer.phase(Phase::Waiting, None))?;
    check_mapping(&writer.manifest)?;
    if writer.manifest.is_stale {
        // A rebuild was cut off, and no write can tell what it changes until that is finished.
        commit(writer, Change::default(), observer)?;
        return begin(folder, observer);
    }
    Ok(writer)
}

/// Whether this release may write to the store.
pub fn check_mapping(manifest: &Manifest) -> Result<(), StoreError> {
    if manifest.mapping > mapping::VERSION { Err(StoreError::NewerMapping(manifest.mapping)) } else { Ok(()) }
}

/// A path that is not there is a mistake in the command, not a reject.
pub fn check_paths(paths: &[PathBuf]) -> Result<(), IngestError> {
    for path in paths.iter().filter(|path| path.as_os_str() != "-") {
        let Err(error) = path.metadata() else { continue };
        return Err(match path.to_string_lossy() {
            name if input::fetchable(&name).is_some() => IngestError::NotFetched(name.into()),
            name if name.contains("://") => IngestError::NotDownloaded(name.into()),
            _ => IngestError::Unreadable(path.clone(), error),
        });
    }
    Ok(())
}

/// Reads the paths into the writer's ledger, and says what has to be derived.
fn take_in(
    writer: &mut Writer,
    paths: &[PathBuf],
    options: &LoadOptions,
    observer: &dyn Observer,
) -> Result<(Change, Summary), IngestError> {
    check_paths(paths)?;
    let held = &writer.manifest.settings.base;
    if writer.manifest.works > 0 && options.shape.base.as_ref().is_some_and(|base| base != held) {
        return Err(IngestError::OtherBase(held.clone()));
    }
    let mut intake = Intake::new(writer)?;
    intake.read(paths, options, observer)?;
    let (change, summary, next_serial) = intake.finish()?;
    writer.manifest.next_serial = next_serial;
    Ok((Change { shape: options.shape.clone(), ..change }, summary))
}

fn commit(mut writer: Writer, change: Change, observer: &dyn Observer) -> Result<Manifest, StoreError> {
    let draft = derive::derive(&mut writer, change, observer)?;
    observer.phase(Phase::Finishing, None);
    writer.commit(draft)
}

pub fn load(
    folder: &Folder,
    paths: &[PathBuf],
    options: &LoadOptions,
    observer: &dyn Observer,
) -> Result<Summary, IngestError> {
    let mut writer = begin(folder, observer)?;
    let (change, summary) = take_in(&mut writer, paths, options, observer)?;
    Ok(Summary { manifest: commit(writer, change, observer)?, ..summary })
}

/// Loads what `produce` sends, and lets `note` write to the ledger in the same commit. Also returns the works before.
pub fn load_items(
    folder: &Folder,
    produce: impl FnOnce(&mut Sink<'_>) -> std::io::Result<()> + Send,
    note: impl FnOnce(&mut WritableLedger<'_>) -> Result<(), StoreError>,
    observer: &dyn Observer,
) -> Result<(Summary, u64), IngestError> {
    let mut writer = begin(folder, observer)?;
    let works_before = writer.manifest.works;
    note(&mut writer.ledger()?)?;
    let mut intake = Intake::new(&writer)?;
    let mut produced = Ok(());
    intake.receive(|sink| produced = produce(sink), &LoadOptions::default(), observer)?;
    produced?;
    let (change, summary, next_serial) = intake.finish()?;
    writer.manifest.next_serial = next_serial;
    Ok((Summary { manifest: commit(writer, change, observer)?, ..summary }, works_before))
}

/// Makes a register's records those of a download. `note` is told whether all of it could be read, and writes to the
/// ledger in the same commit.
pub fn load_register(
    folder: &Folder,
    register: Register,
    download: &[u8],
    note: impl FnOnce(&mut WritableLedger<'_>, bool) -> Result<(), StoreError>,
    observer: &dyn Observer,
) -> Result<Summary, IngestError> {
    let mut writer = begin(folder, observer)?;
    let mut intake = Intake::new(&writer)?;
    intake.receive(
        |sink| input::read_bytes(register.title(), download, None, sink),
        &LoadOptions::default(),
        observer,
    )?;
    let read = intake.summary();
    if read.records == 0 || read.registers.get(&register) != Some(&read.records) {
        return Err(IngestError::NotTheRegister(register.title()));
    }
    // What a damaged download seems to lack may be what could not be read.
    if read.rejects == 0 {
        intake.drop_unseen(register)?;
    }
    let (change, summary, next_serial) = intake.finish()?;
    writer.manifest.next_serial = next_serial;
    note(&mut writer.ledger()?, summary.rejects == 0)?;
    Ok(Summary { manifest: commit(writer, Change { rdf: None, ..change }, observer)?, ..summary })
}

/// Gives `write` the generation that loading the paths into a new store would make.
pub fn convert(
    paths: &[PathBuf],
    options: &LoadOptions,
    corrections: Corrections,
    observer: &dyn Observer,
    write: impl FnOnce(&View<'_>, &Generation) -> Result<(), StoreError>,
) -> Result<Summary, IngestError> {
    let scratch = ScratchFolder::new()?;
    let mut writer = begin(&Folder::open_or_create(scratch.path())?, observer)?;
    let (change, summary) = take_in(&mut writer, paths, options, observer)?;
    writer.ledger()?.set_own_corrections(&corrections)?;
    let corrections = std::sync::Arc::new(corrections);
    let generation =
        derive_for_reading(&mut writer, Change { corrections: Some(corrections.clone()), ..change }, observer)?;
    let triples = generation.sound_index()?.len() as u64;
    observer.phase(Phase::Done, None);
    write(&View::with(writer.ledger()?.read(), &writer.manifest.settings, corrections)?, &generation)?;
    Ok(Summary { manifest: Manifest { triples, ..writer.manifest.clone() }, ..summary })
}

/// Derives everything anew into a generation that is never committed, and so needs only its index.
fn derive_for_reading(writer: &mut Writer, change: Change, observer: &dyn Observer) -> Result<Generation, StoreError> {
    let draft: Option<Draft> = derive::derive(writer, Change { extent: Extent::IndexOnly, ..change }, observer)?;
    observer.phase(Phase::Finishing, None);
    Ok(writer.finish(draft.ok_or_else(|| StoreError::Damaged("nothing was derived".into()))?)?.0)
}

/// Drops every record of these works, or none if one is not held. Returns the number of records.
pub fn remove(folder: &Folder, works: &[String], observer: &dyn Observer) -> Result<(usize, Manifest), IngestError> {
    open_reader(folder, observer)?;
    let writer = begin(folder, observer)?;
    let mut ledger = writer.ledger()?;
    let works: BTreeSet<Id> = works
        .iter()
        .map(|text| find_work(ledger.read(), text, &writer.manifest.settings.base))
        .collect::<Result<_, _>>()?;
    let heads = works.iter().map(|work| ledger.read().members(work)).collect::<Result<Vec<_>, _>>()?.concat();
    for head in &heads {
        ledger.remove_record(head)?;
        head.origin.ids().try_for_each(|id| ledger.note_removal(id))?;
    }
    drop(ledger);
    let change = Change { records: heads.iter().map(|head| head.origin.id.clone()).collect(), ..Change::default() };
    Ok((heads.len(), commit(writer, change, observer)?))
}

/// What a rebuild is to leave behind, of the things that only the user can give back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Discard {
    pub edits: bool,
    pub named_graphs: bool,
}

pub fn rebuild(
    folder: &Folder,
    shape: Shape,
    discard: Discard,
    observer: &dyn Observer,
) -> Result<Manifest, StoreError> {
    let mut writer = Writer::begin_checked(folder, discard.edits, &|| observer.phase(Phase::Waiting, None))?;
    if discard.edits {
        writer.clear(&[LedgerTable::Edits])?;
    }
    writer.manifest.has_named_graphs &= !discard.named_graphs;
    commit(writer, Change { shape, extent: Extent::FromRawRecords, is_asked_for: true, ..Change::default() }, observer)
}

/// A reader of the store, whose graph is first rebuilt if an older mapping made it.
pub fn open_reader(folder: &Folder, observer: &dyn Observer) -> Result<Reader, StoreError> {
    let mut reader = Reader::new(folder.clone());
    if reader.snapshot()?.manifest.is_outdated() {
        // Its lease would keep the old generation from being swept.
        reader = Reader::new(folder.clone());
        commit(begin(folder, observer)?, Change::default(), observer)?;
    }
    Ok(reader)
}

/// The same, after giving a store that has no graph yet an empty one.
pub fn ensure_store(folder: &Folder, observer: &dyn Observer) -> Result<Reader, StoreError> {
    match open_reader(folder, observer) {
        Err(StoreError::Missing(_)) => {
            commit(begin(folder, observer)?, Change::default(), observer).map(|_| Reader::new(folder.clone()))
        }
        other => other,
    }
}

#[cfg(test)]
mod tests;

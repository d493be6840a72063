//! Step 1: keeping the newest of each record that is read.

use super::derive::Change;
use super::givers::Replacement;
use super::parsing::{Parsed, Prepared, parse_in_batches};
use super::registers::record_scheme;
use super::spool::Spool;
use super::{IngestError, LoadOptions, Observer, Phase, Summary};
use crate::identity::{Fullness, Recency};
use crate::input::{self, Item, Position, Sink};
use crate::model::{Deletion, Format, Id, Origin, Register};
use crate::source::{Warning, WarningKind};
use crate::store::{Giver, Head, Result, WritableLedger, Writer};
use oxigraph::model::{GraphName, Quad};
use rustc_hash::FxHashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Seek};
use std::path::PathBuf;
use std::sync::mpsc::sync_channel;

/// What this load has seen of a record.
struct Seen {
    /// The hash of its text before this load, and now.
    before: Option<u64>,
    now: u64,
    /// `None` while the version from an earlier load stands.
    fullness: Option<Fullness>,
    title_hash: Option<u64>,
}

pub struct Intake<'w> {
    ledger: WritableLedger<'w>,
    next_serial: u64,
    seen: FxHashMap<(Id, Format), Seen>,
    /// The file that is being read.
    file: Option<PathBuf>,
    replacement: Option<Replacement>,
    spool: Spool,
    /// They wait for the end, since a snapshot lists them before its records; and on disk, since they are millions.
    deletions: BufWriter<File>,
    /// So far, the records that were dropped.
    change: Change,
    summary: Summary,
}

impl<'w> Intake<'w> {
    pub fn new(writer: &'w Writer) -> Result<Self> {
        let spool = Spool::new(writer.folder().path())?;
        Ok(Self {
            ledger: writer.ledger()?,
            next_serial: writer.manifest.next_serial,
            seen: FxHashMap::default(),
            file: None,
            replacement: None,
            spool,
            deletions: BufWriter::new(tempfile::tempfile_in(writer.folder().path())?),
            change: Change::default(),
            summary: Summary::default(),
        })
    }

    pub fn read(
        &mut self,
        paths: &[PathBuf],
        options: &LoadOptions,
        observer: &dyn Observer,
    ) -> Result<(), IngestError> {
        self.replacement = options.replace.then(Replacement::default);
        self.receive(|sink| input::read(paths, options.report.as_deref(), options.encoding, sink), options, observer)?;
        if let Some(replacement) = self.replacement.take() {
            let roots: Vec<_> = paths.iter().map(|path| input::lasting_path(path)).collect();
            for head in replacement.apply(&mut self.ledger, &roots)? {
                self.drop_record(head)?;
            }
            self.summary.unreplaced = replacement.doubtful;
        }
        Ok(())
    }

    /// Takes whatever `produce` sends.
    pub fn receive(
        &mut self,
        produce: impl FnOnce(&mut Sink<'_>) + Send,
        options: &LoadOptions,
        observer: &dyn Observer,
    ) -> Result<(), IngestError> {
        observer.phase(Phase::Reading, None);
        std::thread::scope(|scope| {
            let (sender, batches) = sync_channel(2);
            scope.spawn(move || parse_in_batches(produce, &sender));
            for batch in batches {
                let before = self.summary.records;
                batch?.into_iter().try_for_each(|parsed| self.take(parsed, options, observer))?;
                observer.advance(self.summary.records - before);
            }
            if options.strict && self.summary.rejects > 0 { Err(IngestError::Strict) } else { Ok(()) }
        })?;
        Ok(self.drop_deleted()?)
    }

    /// Drops the records of a register that this load has not seen.
    pub fn drop_unseen(&mut self, register: Register) -> Result<()> {
        for head in self.ledger.read().heads_of_scheme(record_scheme(register))? {
            if !self.seen.contains_key(&(head.origin.id.clone(), head.origin.format)) {
                self.drop_record(head)?;
            }
        }
        Ok(())
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn drop_deleted(&mut self) -> Result<()> {
        self.deletions.rewind()?;
        let file = BufReader::new(self.deletions.get_ref().try_clone()?);
        for deletion in serde_json::Deserializer::from_reader(file).into_iter::<Deletion>() {
            let deletion = deletion.map_err(io::Error::from)?;
            let heads = self.ledger.read().heads(&deletion.id)?.into_iter();
            heads.filter(|head| deletion.drops(&head.origin)).try_for_each(|head| self.drop_record(head))?;
        }
        Ok(())
    }

    fn drop_record(&mut self, head: Head) -> Result<()> {
        self.ledger.remove_record(&head)?;
        self.seen.remove(&(head.origin.id.clone(), head.origin.format));
        self.change.note(head.origin.id, head.origin.format);
        self.summary.dropped += 1;
        Ok(())
    }

    fn take(&mut self, parsed: Parsed, options: &LoadOptions, observer: &dyn Observer) -> Result<()> {
        let mut warn = |position: &Position, record: Option<&str>, warning: &Warning| {
            *self.summary.warnings.entry(warning.kind).or_default() += 1;
            observer.warned(position, record, warning);
        };
        match parsed {
            Parsed::Record(position, record, warnings) => {
                let Origin { id, format, .. } = &record.origin;
                for warning in &warnings {
                    warn(&position, Some(id.as_str()), warning);
                }
                let earlier = record.title_hash.and_then(|_| self.seen.get(&(id.clone(), *format))?.title_hash);
                if earlier.is_some() && earlier != record.title_hash {
                    let detail = format!("an earlier entry has {id} too, under another title; only the fuller is kept");
                    warn(&position, Some(id.as_str()), &Warning { kind: WarningKind::RepeatedIdentifier, detail });
                }
                self.keep(*record)?;
            }
            Parsed::Other(Item::Warning(position, warning)) => warn(&position, None, &warning),
            Parsed::Other(Item::Rejected(position, cause)) => {
                self.summary.rejects += 1;
                observer.rejected(&position, &cause);
                if let Some((replacement, file)) = self.replacement.as_mut().zip(self.file.as_ref()) {
                    replacement.doubt(file);
                }
            }
            Parsed::Other(Item::File(file)) => {
                if let Some(file) = &file {
                    self.ledger.add_file(file)?;
                }
                self.file = file;
            }
            Parsed::Other(Item::Deletion(deletion)) => {
                serde_json::to_writer(&mut self.deletions, &deletion).map_err(io::Error::from)?
            }
            Parsed::Other(Item::Quad(quad)) => match (&quad.graph_name, &options.graph) {
                (GraphName::DefaultGraph, Some(graph)) => {
                    self.spool.push(&Quad { graph_name: graph.clone().into(), ..quad })?
                }
                _ => self.spool.push(&quad)?,
            },
            Parsed::Other(Item::Document(..)) => {}
        }
        Ok(())
    }

    pub fn keep(&mut self, record: Prepared) -> Result<()> {
        self.summary.records += 1;
        let Prepared { origin, packed, text_hash, has_evidence, fullness, title_hash } = record;
        if let Some(register) = origin.format.source.register() {
            *self.summary.registers.entry(register).or_default() += 1;
        }
        let held = self.ledger.read().head(&origin.id, origin.format)?;
        let held_hash = held.as_ref().map(|head| head.text_hash);
        let unseen = Seen { before: held_hash, now: held_hash.unwrap_or_default(), fullness: None, title_hash };
        let seen = self.seen.entry((origin.id.clone(), origin.format)).or_insert(unseen);
        let wins = held
            .as_ref()
            .is_none_or(|head| Recency::of(&origin, Some(fullness)) > Recency::of(&head.origin, seen.fullness));
        if wins {
            seen.now = text_hash;
            seen.fullness = Some(fullness);
        }
        let giver = self.file.as_deref().map_or(Giver::UNKNOWN, Giver::of);
        let serial = held.as_ref().map_or(self.next_serial, |head| head.serial);
        self.next_serial = self.next_serial.max(serial + 1);
        if let Some(replacement) = &mut self.replacement {
            replacement.note(serial, giver);
        }
        let mut givers = held.as_ref().map(|head| head.givers.clone()).unwrap_or_default();
        let is_new_giver = !givers.contains(&giver);
        if is_new_giver {
            givers.push(giver);
        }
        let has_new_text = wins && held_hash != Some(text_hash);
        match held.filter(|_| !has_new_text) {
            Some(kept) if is_new_giver => self.ledger.put_head(&Head { givers, ..kept }),
            Some(_) => Ok(()),
            None => self.ledger.put_record(&Head { origin, serial, text_hash, has_evidence, givers }, &packed),
        }
    }

    /// What changed, the counts so far, and the next serial number.
    pub(super) fn finish(self) -> Result<(Change, Summary, u64)> {
        let mut summary = Summary { distinct: self.seen.len() as u64, statements: self.spool.len, ..self.summary };
        let mut change = self.change;
        for ((id, format), seen) in self.seen.into_iter().filter(|(_, seen)| seen.before != Some(seen.now)) {
            if seen.before.is_none() {
                summary.added += 1;
            } else {
                summary.refreshed += 1;
            }
            change.note(id, format);
        }
        change.rdf = Some(self.spool).filter(|spool| spool.len > 0);
        Ok((change, summary, self.next_serial))
    }
}

//! One question to one registry, and the records that answer it. Tasks run on threads of their own.

use super::journal::Packer;
use super::memory::Pass;
use super::moment::Moment;
use super::registry::{Leaf, Registry, Sighting, escaped, unreadable};
use crate::model::{Id, Years};
use crate::remote::{Api, ApiError, Call};
use serde_json::value::RawValue;
use std::collections::BTreeSet;
use std::io;

#[derive(Clone, Debug)]
pub struct Task {
    pub registry: Registry,
    pub question: Question,
}

#[derive(Clone, Debug)]
pub enum Question {
    Page {
        target: Id,
        years: Years,
        pass: Pass,
    },
    /// With `since`, a DOI that is not answered has not changed.
    Batch {
        dois: Vec<Id>,
        since: Option<Moment>,
    },
    Single(Id),
}

#[derive(Default)]
pub struct Haul {
    pub sightings: Vec<Sighting>,
    /// For the journal.
    pub packed: Vec<u8>,
    /// With those that are not kept.
    pub received: u64,
    pub strays: u64,
    pub total: u64,
    /// `None` after the last page.
    pub cursor: Option<String>,
    pub own_id: Option<String>,
}

impl Task {
    /// As few as the registry's limits allow.
    pub fn batches(registry: Registry, dois: Vec<Id>, since: Option<Moment>) -> Vec<Self> {
        let capacity = registry.dialect().capacity();
        let mut questions = Vec::new();
        let mut batch = Vec::new();
        let mut bytes = 0;
        for doi in dois {
            let size = escaped(doi.as_str()).len() + capacity.joint;
            if doi.as_str().contains(capacity.separators) || size > capacity.bytes {
                questions.push(Question::Single(doi));
                continue;
            }
            if batch.len() == capacity.dois || bytes + size > capacity.bytes {
                questions.push(Question::Batch { dois: std::mem::take(&mut batch), since });
                bytes = 0;
            }
            bytes += size;
            batch.push(doi);
        }
        if !batch.is_empty() {
            questions.push(Question::Batch { dois: batch, since });
        }
        questions.into_iter().map(|question| Self { registry, question }).collect()
    }

    /// What it asks about.
    pub fn subjects(&self) -> &[Id] {
        match &self.question {
            Question::Page { target: id, .. } | Question::Single(id) => std::slice::from_ref(id),
            Question::Batch { dois, .. } => dois,
        }
    }

    /// The records of `unwanted` works are not kept.
    pub fn run(&self, api: &Api, unwanted: &BTreeSet<Id>) -> Result<Haul, ApiError> {
        let dialect = self.registry.dialect();
        let packer = Packer::new().map_err(unpackable)?;
        let mut catch = Catch { registry: self.registry, api, unwanted, packer, haul: Haul::default() };
        match &self.question {
            Question::Single(work) => catch.single(work)?,
            Question::Batch { dois, since } => {
                let body = list(api, &dialect.batch_path(dois, *since))?;
                let leaf = dialect.read_leaf(&body).map_err(|error| unreadable(&error, &body))?;
                // OpenAlex has several records of some DOIs.
                if leaf.total > leaf.records.len() as u64 {
                    return Err(ApiError::TooMuch(format!(
                        "sent only {} of {} records",
                        leaf.records.len(),
                        leaf.total
                    )));
                }
                leaf.records.into_iter().try_for_each(|record| catch.listed(record))?;
            }
            Question::Page { target, years, pass } => catch.page(target, *years, pass.clone())?,
        }
        Ok(Haul { packed: catch.packer.finish().map_err(unpackable)?, ..catch.haul })
    }
}

/// A list that is not found says nothing of its works, and all of the address.
fn list(api: &Api, path: &str) -> Result<Vec<u8>, ApiError> {
    api.get(path, Call::List).map_err(|error| match error {
        ApiError::NotFound(said) => ApiError::Closed(format!("has no lists at this address: it {said}")),
        other => other,
    })
}

fn unpackable(error: io::Error) -> ApiError {
    ApiError::Closed(format!("sent records that cannot be compressed: {error}"))
}

/// A haul in the making.
struct Catch<'a> {
    registry: Registry,
    api: &'a Api,
    unwanted: &'a BTreeSet<Id>,
    packer: Packer,
    haul: Haul,
}

impl Catch<'_> {
    fn page(&mut self, target: &Id, years: Years, mut pass: Pass) -> Result<(), ApiError> {
        let dialect = self.registry.dialect();
        if pass.own_id.is_none() {
            pass.own_id = dialect.own_id(self.api, target)?;
        }
        let rows = (dialect.capacity().rows >> pass.halvings).max(1);
        let body = list(self.api, &dialect.page_path(target, years, &pass, rows))?;
        let Leaf { records, total, cursor } = dialect.read_leaf(&body).map_err(|error| unreadable(&error, &body))?;
        let received = records.len() as u64;
        // Crossref gives a cursor even on its last page.
        let is_last = records.is_empty() || (records.len() < rows && pass.received + received >= total);
        self.haul =
            Haul { received, total, cursor: cursor.filter(|_| !is_last), own_id: pass.own_id, ..Haul::default() };
        for record in records {
            if dialect.is_stray(target, record) {
                self.haul.strays += 1;
            } else {
                self.listed(record)?;
            }
        }
        Ok(())
    }

    fn listed(&mut self, record: &RawValue) -> Result<(), ApiError> {
        // One that names no work is kept too, so that loading rejects it by name.
        let sighting = self.registry.dialect().sight(record).unwrap_or_default();
        if let Some(work) = sighting.openalex_id.as_ref().filter(|_| sighting.may_be_cut) {
            match self.single(work) {
                // Gone since the list was made. What the list gave is marked as cut.
                Err(ApiError::NotFound(_)) => {}
                outcome => return outcome,
            }
        }
        self.keep(sighting, record)
    }

    fn single(&mut self, work: &Id) -> Result<(), ApiError> {
        let dialect = self.registry.dialect();
        let body = self.api.get(&dialect.single_path(work), Call::Single)?;
        let record = dialect.read_single(&body).map_err(|error| unreadable(&error, &body))?;
        let sighting = dialect.sight(record).map_err(|error| unreadable(&error, &body))?;
        self.keep(sighting, record)
    }

    fn keep(&mut self, sighting: Sighting, record: &RawValue) -> Result<(), ApiError> {
        if !sighting.ids().any(|id| self.unwanted.contains(id)) {
            let label = sighting.ids().next().map_or("a work without an identifier", Id::as_str);
            self.packer.push(self.registry, label, record.get()).map_err(unpackable)?;
        }
        self.haul.sightings.push(sighting);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_dois_are_each_asked_once_within_the_request_line() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut dois = BTreeSet::new();
        for _ in 0..3000 {
            let length = if random.u8(..10) == 0 { 200 } else { 8 };
            let suffix: String =
                (0..length).map(|_| if random.u8(..20) == 0 { random.char('!'..='ž') } else { 'a' }).collect();
            dois.extend(Id::doi(&format!("10.5555/{suffix}{}", random.u32(..))));
        }
        // With room for the longest address of mail.
        for (registry, line) in
            [(Registry::Crossref, 4096 - 400), (Registry::OpenAlex, 8190 - 400), (Registry::DataCite, 4096 - 400)]
        {
            let tasks = Task::batches(registry, dois.iter().cloned().collect(), Some(Moment(0)));
            let mut asked: Vec<_> = tasks.iter().flat_map(Task::subjects).collect();
            asked.sort();
            assert!(asked.into_iter().eq(&dois));
            for task in tasks {
                if let Question::Batch { dois, since } = task.question {
                    let path = registry.dialect().batch_path(&dois, since);
                    assert!(path.len() < line && !path.contains("%2C"), "{path}");
                }
            }
        }
    }
}

//! Reading every work for the matchers, under any set of corrections, whichever the store has applied.

use super::describe::STRIDE;
use super::regrouping::unmerged_work;
use super::view::{MergedWork, View, read_record};
use super::{Observer, Phase, Silent};
use crate::identity::{Aliases, Correction, Corrections, RegisterListing, Verdicts};
use crate::mapping::Settings;
use crate::matching::{Holdings, Matcher, Suggestion, WorkProfile};
use crate::model::{Body, Id, Scheme};
use crate::store::{Ledger, LedgerTable, Result};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

impl View<'_> {
    /// The works under this view's corrections, sorted.
    pub(super) fn works(&self) -> Result<Vec<Id>> {
        let mut works = self.ledger.subjects(LedgerTable::Members)?;
        works.extend(self.ledger.merges()?.into_keys());
        for work in &mut works {
            if let Some(merged) = self.settled.get(work) {
                work.clone_from(merged);
            }
        }
        works.par_sort_unstable();
        works.dedup();
        Ok(works)
    }

    /// `None` for a work without records.
    fn profile(&self, id: &Id) -> Result<Option<WorkProfile>> {
        let mut groups = BTreeSet::new();
        for part in self.merged_into.get(id).into_iter().flatten().chain([id]) {
            groups.insert(self.ledger.merged(part.clone())?);
        }
        let mut records = Vec::new();
        for group in groups {
            for head in self.ledger.members(&group)? {
                let unmerged = unmerged_work(self.ledger, &head.origin)?;
                if self.settled.get(&unmerged).unwrap_or(&unmerged) == id {
                    let mut record = read_record(self.ledger, &head)?;
                    // The matchers have no use for these, whose aliases would take most of the time.
                    record.facts.references.retain(|reference| reference.work.is_none());
                    records.push(record);
                }
            }
        }
        if records.is_empty() {
            return Ok(None);
        }
        let MergedWork { work, rules, .. } = self.merge_records(id, records)?;
        let profile = WorkProfile::of(&work, self.resolver(&rules));
        self.registers.check().map(|()| Some(profile))
    }

    pub(super) fn profiles(&self, works: &[Id], observer: &dyn Observer) -> Result<Vec<WorkProfile>> {
        observer.phase(Phase::Surveying, Some(works.len() as u64));
        let mut profiles = Vec::with_capacity(works.len());
        for stride in works.chunks(STRIDE) {
            let read: Result<Vec<_>> = stride.par_iter().map(|work| self.profile(work)).collect();
            profiles.extend(read?.into_iter().flatten());
            observer.advance(stride.len() as u64);
        }
        Ok(profiles)
    }

    /// The user's rows, with their identifiers as this view resolves them.
    pub(super) fn verdicts<'c>(&self, own: &'c Corrections) -> Result<Verdicts<'c>> {
        let mut heads = Aliases::default();
        for id in own.rows().iter().flat_map(|row| row.subject().into_iter().chain([row.object()])) {
            let head = self.resolve(id)?;
            if head != *id {
                heads.insert(id.clone(), head);
            }
        }
        Ok(Verdicts::new(own, heads))
    }

    /// For each rejected `author` row, who the signature is without it, and who it is not.
    pub(super) fn rejected_signers(&self, own: &Corrections) -> Result<Vec<(Id, Id)>> {
        let mut pairs = Vec::new();
        for row in own.rows() {
            let Correction::Rejected(row) = row else { continue };
            let Correction::Author { work, position, person } = &**row else { continue };
            let signers = self.profile(&self.resolve(work)?)?.map(|profile| profile.signers).unwrap_or_default();
            let signer = signers.into_iter().find(|signer| signer.position == Some(*position));
            pairs.extend(signer.map(|signer| (signer.person, person.clone())));
        }
        Ok(pairs)
    }
}

/// All that ROR has, sorted by id.
pub(super) fn bodies(ledger: Ledger<'_>) -> Result<Vec<Arc<Body>>> {
    let listings = ledger.listings(Scheme::Ror)?.into_iter();
    Ok(listings
        .filter_map(|listing| if let RegisterListing::Body(body) = listing { Some(body) } else { None })
        .collect())
}

/// What one matcher proposes for the store as it stands.
pub fn suggest(ledger: Ledger<'_>, settings: &Settings, matcher: Matcher) -> Result<Vec<Suggestion>> {
    let view = View::new(ledger, settings)?;
    let works = view.profiles(&view.works()?, &Silent)?;
    let bodies = if matcher.needs_ror() { bodies(ledger)? } else { Vec::new() };
    let own = ledger.own_corrections()?;
    Ok(matcher.suggestions(&Holdings { works: &works, bodies: &bodies, verdicts: &view.verdicts(&own)? }))
}

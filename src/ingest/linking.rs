//! The two layers of corrections: the user's own, and the guesses of `link` beneath them.

use super::derive::Change;
use super::survey::bodies;
use super::view::View;
use super::{Observer, Phase, begin, commit};
use crate::identity::{Correction, Corrections, Guess};
use crate::mapping::{Settings, owner_of_node};
use crate::matching::{self, Findings, Holdings, Matcher};
use crate::model::{Id, Thing};
use crate::store::{Folder, Ledger, Manifest, Result, Writer};
use crate::term;
use oxigraph::model::Term;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// What `link` wrote.
pub struct Linked {
    /// How many links of each kind are in force.
    pub links: LinkCounts,
    pub doubtful: Vec<(Matcher, usize)>,
    pub has_ror: bool,
}

/// By the words of [`kind_of_link`].
pub type LinkCounts = std::collections::BTreeMap<&'static str, u64>;

pub fn kind_of_link(row: &Correction) -> &'static str {
    match (row, row.object().scheme().thing()) {
        (Correction::Institution { .. }, _) => "affiliations",
        (Correction::Cites { .. }, _) => "references",
        (Correction::Preprint { .. }, _) => "preprints",
        (Correction::Erratum { .. }, _) => "errata",
        (_, Thing::Work) => "duplicates",
        (_, Thing::Person) => "people",
        (_, Thing::Venue) => "venues",
        _ => "organisations",
    }
}

pub fn count_links<'a>(rows: impl IntoIterator<Item = &'a Correction>) -> LinkCounts {
    let mut counts = LinkCounts::new();
    for row in rows {
        *counts.entry(kind_of_link(row)).or_default() += 1;
    }
    counts
}

/// Replaces the guesses with those that the records and the user's corrections alone give.
pub fn link(folder: &Folder, observer: &dyn Observer) -> Result<Linked> {
    let writer = begin(folder, observer)?;
    let ledger = writer.ledger()?;
    let own = Arc::new(ledger.read().own_corrections()?);
    let (Findings { mut guesses, doubtful }, has_ror) = find(ledger.read(), &writer.manifest.settings, &own, observer)?;
    drop(ledger);
    guesses.par_sort_unstable();
    let (links, _) = write_layers(writer, &own, guesses, observer)?;
    Ok(Linked { links, doubtful, has_ror })
}

/// Returns how many guesses there were.
pub fn unlink(folder: &Folder, observer: &dyn Observer) -> Result<usize> {
    let writer = begin(folder, observer)?;
    let ledger = writer.ledger()?;
    let own = Arc::new(ledger.read().own_corrections()?);
    let count = ledger.read().guesses()?.len();
    drop(ledger);
    write_layers(writer, &own, Vec::new(), observer).map(|_| count)
}

/// Replaces the user's corrections with what `revise` makes of them, while no other write can come between.
pub fn correct<E: From<crate::store::StoreError>>(
    folder: &Folder,
    revise: impl FnOnce(Ledger<'_>) -> Result<Corrections, E>,
    observer: &dyn Observer,
) -> Result<Manifest, E> {
    let writer = begin(folder, observer)?;
    let ledger = writer.ledger()?;
    let own = Arc::new(revise(ledger.read())?);
    let guesses = ledger.read().guesses()?;
    drop(ledger);
    Ok(write_layers(writer, &own, guesses, observer)?.1)
}

fn find(
    ledger: Ledger<'_>,
    settings: &Settings,
    own: &Arc<Corrections>,
    observer: &dyn Observer,
) -> Result<(Findings, bool)> {
    let unlinked = View::with(ledger, settings, own.clone())?;
    let mut works = unlinked.profiles(&unlinked.works()?, observer)?;
    let bodies = bodies(ledger)?;
    observer.phase(Phase::Matching, None);
    let holdings = Holdings { works: &works, bodies: &bodies, verdicts: &unlinked.verdicts(own)? };
    let mut findings = matching::link_works(&holdings, &edited_works(ledger, &settings.base)?);

    // The other matchers have to see duplicates as one work, so those are read again.
    let merges: Vec<_> = findings.guesses.iter().map(|guess| &guess.row).filter(|row| row.merges_works()).collect();
    let with_merges: Corrections = own.rows().iter().chain(merges.iter().copied()).cloned().collect();
    let merged = View::with(ledger, settings, Arc::new(with_merges))?;
    let ends: FxHashSet<_> = merges.iter().flat_map(|row| row.subject().into_iter().chain([row.object()])).collect();
    works.retain(|work| !ends.contains(&work.id));
    let heads: Vec<_> = ends.into_iter().filter(|id| !merged.settled.contains_key(id)).cloned().collect();
    works.extend(merged.profiles(&heads, observer)?);
    works.sort_by(|a, b| a.id.cmp(&b.id));

    observer.phase(Phase::Matching, None);
    matching::link_the_rest(
        &Holdings { works: &works, bodies: &bodies, verdicts: &merged.verdicts(own)? },
        &mut findings,
    );
    Ok((findings, !bodies.is_empty()))
}

/// The works that the user's edits name.
fn edited_works(ledger: Ledger<'_>, base: &str) -> Result<FxHashSet<Id>> {
    let mut works = FxHashSet::default();
    ledger.for_each_edits(|subject, edits| {
        let objects = edits.0.values().flat_map(|edit| edit.inserted.iter().chain(&edit.deleted));
        let iris =
            objects.filter(|object| object.first() == Some(&term::IRI)).filter_map(|object| term::decode(object));
        for node in iris.chain([subject.into()]) {
            if let Term::NamedNode(node) = node {
                let ids = owner_of_node(node.as_str(), base).into_iter().chain(Id::candidates(node.as_str(), base));
                works.extend(ids.filter(|id| id.scheme().thing() == Thing::Work));
            }
        }
        Ok(())
    })?;
    Ok(works)
}

/// Stores both layers, and makes the graph follow. `guesses` are sorted.
fn write_layers(
    writer: Writer,
    own: &Arc<Corrections>,
    guesses: Vec<Guess>,
    observer: &dyn Observer,
) -> Result<(LinkCounts, Manifest)> {
    let mut ledger = writer.ledger()?;
    let applied = ledger.read().corrections()?;
    let mut standing = Vec::new();
    if !guesses.is_empty() {
        let view = View::with(ledger.read(), &writer.manifest.settings, own.clone())?;
        let mut verdicts = view.verdicts(own)?;
        for (signer, person) in view.rejected_signers(own)? {
            verdicts.never_join(&signer, &person);
        }
        standing.extend(verdicts.in_force(&guesses).into_iter().map(|guess| &guess.row));
    }
    ledger.set_own_corrections(own)?;
    ledger.set_guesses_in_force(&standing)?;
    if ledger.read().guesses()? != guesses {
        ledger.set_guesses(&guesses)?;
    }
    let counts = count_links(standing.iter().copied());
    let all: Corrections = own.rows().iter().chain(standing).cloned().collect();
    let corrections = (all.rows() != applied.rows()).then(|| Arc::new(all));
    drop((ledger, guesses, applied));
    Ok((counts, commit(writer, Change { corrections, ..Change::default() }, observer)?))
}

/// The guesses that apply, with their evidence.
pub fn guesses_in_force(ledger: Ledger<'_>) -> Result<Vec<Guess>> {
    let mut guesses = ledger.guesses()?;
    let applied = ledger.rows_of_guesses_in_force()?;
    guesses.retain(|guess| applied.binary_search(&guess.row).is_ok());
    Ok(guesses)
}

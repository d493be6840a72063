//! Describing the works that a change touches in the old state and in the new, and writing the difference.

use super::derive::{Change, Derived, is_too_wide};
use super::describe::describe_works;
use super::view::View;
use super::{Observer, edits, evidence, reach, registers, regrouping, sets};
use crate::identity::Correction;
use crate::model::{Id, Thing};
use crate::store::{Draft, Ledger, Result, Writer};
use std::collections::{BTreeMap, BTreeSet};

/// About how many corrections one work has at most.
const ROWS_PER_WORK: usize = 3;

pub enum Refreshed {
    Done(Derived),
    /// The difference is too large. The tables of identity are up to date, and these things have become others.
    TooWide(BTreeMap<Id, Id>),
}

pub fn refresh(writer: &Writer, change: &mut Change, observer: &dyn Observer) -> Result<Refreshed> {
    let settings = &writer.manifest.settings;
    let scratch = writer.folder().path();
    let draft = Draft::from(writer.revision()?);
    let (old_ledger, generation) = writer.before().zip(writer.current()).expect("a revision follows a commit");
    let before = View::new(old_ledger, settings)?;
    let mut ledger = writer.ledger()?;
    let corrections = change.corrections.clone().unwrap_or_else(|| before.corrections.clone());
    let mut changed_rows = Vec::new();
    if change.corrections.is_some() {
        changed_rows.extend(corrections.beyond(&before.corrections).chain(before.corrections.beyond(&corrections)));
    }

    let mut regrouped = regrouping::regroup(Some(old_ledger), &mut ledger, change.records.clone(), &corrections)?;
    let relisted = registers::relist(Some(old_ledger), &mut ledger, &change.registers)?;
    regrouped.moves.extend(relisted.moves);
    let works = count_works(writer.manifest.works, &regrouped.works, old_ledger, ledger.read())?;
    let mut news = evidence::gather(Some(old_ledger), &mut ledger, &regrouped.works, scratch, observer)?;
    for row in &changed_rows {
        if let Correction::Different { subject, object } = row
            && subject.scheme().thing() != Thing::Work
        {
            news.paired.extend([subject.clone(), object.clone()]);
        }
    }
    let elected = evidence::elect(&mut ledger, news.paired, &corrections, true)?;

    // So many rows spare the search for their works.
    if is_too_wide(changed_rows.len() / ROWS_PER_WORK, &writer.manifest) {
        return Ok(Refreshed::TooWide(regrouped.moves));
    }

    sets::follow(&mut ledger, &regrouped.moves)?;
    let after = View::with(ledger.read(), settings, corrections.clone())?;
    let mut touched: BTreeSet<Id> = regrouped.works.into_iter().chain(news.linked).collect();
    // What others say of an identifier goes to the work that it stands for.
    touched.extend(regrouped.realiased.iter().cloned());
    let resettled = reach::resettled(&before, &after)?;
    for id in regrouped.realiased.iter().chain(&elected).chain(&resettled).chain(&relisted.ids) {
        touched.extend(after.ledger.users(id)?);
    }
    touched.extend(reach::described(after.ledger, regrouped.realiased.iter().chain(&relisted.ids))?);
    touched.extend(reach::citers(&before, generation, regrouped.realiased.iter().chain(&relisted.ids))?);
    touched.extend(reach::corrected(&after, generation, &changed_rows)?);
    if is_too_wide(touched.len(), &writer.manifest) {
        return Ok(Refreshed::TooWide(regrouped.moves));
    }
    let touched: Vec<_> = touched.into_iter().collect();
    let described = describe_works(Some(&before), &after, &touched, &draft, scratch, observer)?;
    drop(after);
    described.finish(&mut ledger, settings, &draft, observer)?;
    if draft.is_overfull() {
        return Ok(Refreshed::TooWide(regrouped.moves));
    }

    let moved = edits::follow(&mut ledger, &regrouped.moves, &settings.base, &settings.base)?;
    if !moved.is_empty() {
        let after = View::with(ledger.read(), settings, corrections.clone())?;
        edits::rewrite_subjects(old_ledger, &after, &moved, &draft)?;
    }
    if let Some(rdf) = change.rdf.take() {
        rdf.drain(|quads| {
            edits::keep_inserted(&mut ledger, quads)?;
            quads.iter().try_for_each(|quad| draft.insert(quad.as_ref()))
        })?;
    }
    Ok(Refreshed::Done(Derived { draft, works }))
}

fn count_works(mut count: u64, changed: &[Id], before: Ledger<'_>, after: Ledger<'_>) -> Result<u64> {
    for work in changed {
        count += u64::from(after.has_members(work)?);
        count -= u64::from(before.has_members(work)?);
    }
    Ok(count)
}

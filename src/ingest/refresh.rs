//! Describing the works that a change touches in the old state and in the new, and writing the difference.

use super::derive::{Change, Derived};
use super::describe::describe_works;
use super::view::View;
use super::{Observer, edits, evidence, reach, regrouping};
use crate::identity::Correction;
use crate::model::Id;
use crate::store::{Draft, Ledger, Result, Writer};
use std::collections::BTreeSet;
use std::sync::Arc;

/// `None` if the difference turns out too large for memory. It has then changed only tables that a rebuild sets right.
pub fn refresh(writer: &Writer, change: &mut Change, observer: &dyn Observer) -> Result<Option<Derived>> {
    let (settings, scratch) = (&writer.manifest.settings, writer.folder().path());
    let draft = Draft::from(writer.revision()?);
    let (old_ledger, generation) = writer.before().zip(writer.current()).expect("a revision follows a commit");
    let before = View::new(old_ledger, settings)?;
    let mut ledger = writer.ledger()?;
    if let Some(corrections) = &change.corrections {
        ledger.set_corrections(corrections)?;
    }
    let corrections = change.corrections.clone().map_or_else(|| before.corrections.clone(), Arc::new);
    let changed_rows: Vec<_> = corrections.rows().symmetric_difference(before.corrections.rows()).collect();

    let regrouped = regrouping::regroup(Some(old_ledger), &mut ledger, change.records.clone())?;
    let works = count_works(writer.manifest.works, &regrouped.works, old_ledger, ledger.read())?;
    let mut news = evidence::gather(Some(old_ledger), &mut ledger, &regrouped.works, scratch, observer)?;
    for row in &changed_rows {
        if let Correction::Different { subject, object } = row {
            news.paired.extend([subject.clone(), object.clone()]);
        }
    }
    let elected = evidence::elect(&mut ledger, news.paired, &corrections, true)?;

    let after = View::with(ledger.read(), settings, corrections.clone())?;
    let mut touched: BTreeSet<Id> = regrouped.works.into_iter().chain(news.linked).collect();
    // What others say of an identifier goes to the work that it stands for.
    touched.extend(regrouped.realiased.iter().cloned());
    for id in regrouped.realiased.iter().chain(&elected).chain(&reach::resettled(&before, &after)?) {
        touched.extend(after.ledger.users(id)?);
    }
    touched.extend(reach::citers(&before, generation, &regrouped.realiased)?);
    touched.extend(reach::corrected(&after, generation, &changed_rows)?);
    let touched: Vec<_> = touched.into_iter().collect();
    let described = describe_works(Some(&before), &after, &touched, &draft, scratch, observer)?;
    described.finish(&mut ledger, settings, &draft, observer)?;
    if draft.is_overfull() {
        return Ok(None);
    }

    let moved = edits::follow(&mut ledger, &regrouped.moves, &settings.base, &settings.base)?;
    if !moved.is_empty() {
        edits::rewrite_subjects(
            old_ledger,
            &View::with(ledger.read(), settings, corrections.clone())?,
            &moved,
            &draft,
        )?;
    }
    if let Some(rdf) = change.rdf.take() {
        rdf.drain(|quads| {
            edits::keep_inserted(&mut ledger, quads)?;
            quads.iter().try_for_each(|quad| draft.insert(quad.as_ref()))
        })?;
    }
    Ok(Some(Derived { draft, works }))
}

fn count_works(mut count: u64, changed: &[Id], before: Ledger<'_>, after: Ledger<'_>) -> Result<u64> {
    for work in changed {
        count += u64::from(after.has_members(work)?);
        count -= u64::from(before.has_members(work)?);
    }
    Ok(count)
}

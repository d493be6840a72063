//! Steps 3 to 5: the triples of the works that a change touches, and of what they mention.
//!
//! A refresh describes each such work in the old state and in the new, and writes the difference.
//! A rebuild is the same with no old state.

use super::evidence::{self, BATCH};
use super::spool::{Spool, in_batches};
use super::succession::Succession;
use super::view::View;
use super::{Observer, Phase, Shape, edits, regrouping};
use crate::identity::Corrections;
use crate::mapping::{self, Description, Settings, Tally};
use crate::model::{Id, Scheme, Thing};
use crate::store::{Delta, Draft, Ledger, LedgerTable, Result, StoreError, WritableLedger, Writer};
use crate::vocab::cito;
use oxigraph::model::{GraphNameRef, NamedNode, NamedOrBlankNode, Triple};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const TRIPLES_PER_RECORD: u64 = 100;

/// What a write has put into the ledger, or asks for.
#[derive(Default)]
pub struct Change {
    /// The identifiers of records that came, went or changed.
    pub records: Vec<Id>,
    pub rdf: Option<Spool>,
    pub corrections: Option<Corrections>,
    pub shape: Shape,
    pub extent: Extent,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    /// A refresh, unless so much changes that the bulk loader is quicker.
    #[default]
    AsNeeded,
    /// Trusts nothing but the records' texts, the edits and the corrections.
    FromRawRecords,
    /// The same, but only for the read index.
    IndexOnly,
}

/// `None` when the graph stays as it is.
pub fn derive(writer: &mut Writer, mut change: Change, observer: &dyn Observer) -> Result<Option<Draft>> {
    let old = writer.manifest.clone();
    let settings = change.shape.applied_to(&old.settings);
    if old.mapping != mapping::VERSION && change.extent == Extent::AsNeeded {
        change.extent = Extent::FromRawRecords;
    }
    if let Some(before) = writer.before().filter(|_| change.corrections.is_some()) {
        let held = before.corrections()?;
        change.corrections.take_if(|wanted| wanted.rows() == held.rows());
    }
    let size = change.records.len() as u64 * TRIPLES_PER_RECORD + change.rdf.as_ref().map_or(0, |rdf| rdf.len);
    let is_refresh = change.extent == Extent::AsNeeded
        && writer.current().is_some()
        && settings == old.settings
        && size <= (old.triples / 5).max(200_000);
    if is_refresh && size == 0 && change.corrections.is_none() {
        return Ok(None);
    }
    let (draft, works) =
        if is_refresh { refresh(writer, change, observer)? } else { rebuild(writer, change, &settings, observer)? };
    (writer.manifest.works, writer.manifest.settings, writer.manifest.mapping) = (works, settings, mapping::VERSION);
    Ok(Some(draft))
}

/// Returns the draft and the number of works.
fn refresh(writer: &Writer, change: Change, observer: &dyn Observer) -> Result<(Draft, u64)> {
    let settings = &writer.manifest.settings;
    let before = writer.before().map(|ledger| View::new(ledger, settings)).transpose()?;
    let (mut ledger, mut draft) = (writer.ledger()?, writer.continued_draft()?);
    if let Some(corrections) = &change.corrections {
        ledger.set_corrections(corrections)?;
    }
    let regrouped = regrouping::regroup(writer.before(), &mut ledger, change.records)?;
    let changed: Vec<_> = regrouped.works.iter().cloned().collect();
    let mut count = writer.manifest.works;
    for work in &changed {
        let was_held = writer.before().map_or(Ok(false), |before| before.has_members(work))?;
        count = count + u64::from(ledger.read().has_members(work)?) - u64::from(was_held);
    }
    let (paired, linked) = evidence::gather_evidence(before.as_ref(), &mut ledger, settings, &changed, observer)?;
    let realiased = evidence::elect(&mut ledger, change.corrections.is_none().then_some(paired))?;

    let mut touched = regrouped.works;
    touched.extend(linked);
    for id in regrouped.realiased.iter().chain(&realiased) {
        touched.extend(ledger.read().users(id)?);
    }
    // What others say of an identifier goes to the work that it stands for.
    touched.extend(regrouped.realiased.iter().cloned());
    if let Some(before) = &before {
        touched.extend(citers(before, &draft, &regrouped.realiased)?);
    }
    // No table says which works a correction reaches, so each work is compared.
    let settled = View::new(ledger.read(), settings)?.settled;
    if change.corrections.is_some() || before.as_ref().is_some_and(|before| before.settled != settled) {
        touched.extend(ledger.read().subjects(LedgerTable::Members)?);
    }
    describe(before.as_ref(), &mut ledger, settings, touched, &mut draft, observer)?;
    let moved = edits::follow(&mut ledger, &regrouped.moves, &settings.base, &settings.base)?;
    edits::rewrite_subjects(&View::new(ledger.read(), settings)?, &moved, &mut draft)?;
    if let Some(rdf) = change.rdf {
        rdf.drain(|quads| {
            edits::keep_inserted(&mut ledger, &quads)?;
            draft.apply(Delta { insert: quads, ..Delta::default() })
        })?;
    }
    Ok((draft, count))
}

/// The works that may cite a DOI among these. The graph is the reverse table of citations, but for the user's edits.
fn citers(before: &View<'_>, draft: &Draft, ids: &[Id]) -> Result<Vec<Id>> {
    let base = &before.settings.base;
    let dois: Vec<_> = ids.iter().filter(|id| id.scheme() == Scheme::Doi).collect();
    let mut subjects = Vec::new();
    for doi in &dois {
        let cited = NamedNode::new_unchecked(before.cited(doi)?.iri(base));
        for quad in draft.graph().quads_for_pattern(
            None,
            Some(cito::CITES),
            Some(cited.as_ref().into()),
            Some(GraphNameRef::DefaultGraph),
        ) {
            subjects.push(quad?.subject);
        }
    }
    if !dois.is_empty() {
        before.ledger.for_each_edits(|subject, edits| {
            subjects.extend(edits.0.contains_key(cito::CITES.as_str()).then_some(subject));
            Ok(())
        })?;
    }
    let work = |subject| match subject {
        NamedOrBlankNode::NamedNode(node) => {
            Id::candidates(node.as_str(), base).into_iter().find(|id| id.scheme().thing() == Thing::Work)
        }
        NamedOrBlankNode::BlankNode(_) => None,
    };
    Ok(subjects.into_iter().filter_map(work).collect())
}

fn rebuild(writer: &Writer, mut change: Change, settings: &Settings, observer: &dyn Observer) -> Result<(Draft, u64)> {
    writer.clear(&[
        LedgerTable::Aliases,
        LedgerTable::Pairs,
        LedgerTable::Links,
        LedgerTable::Uses,
        LedgerTable::Tallies,
    ])?;
    if change.extent != Extent::AsNeeded && writer.before().is_some() {
        writer.clear(&[LedgerTable::Members, LedgerTable::Namings, LedgerTable::WorkAliases])?;
        change.records.extend(regrouping::reread_heads(&mut writer.ledger()?)?);
    }
    let (mut ledger, mut draft) = (writer.ledger()?, writer.fresh_draft(change.extent != Extent::IndexOnly)?);
    if let Some(corrections) = &change.corrections {
        ledger.set_corrections(corrections)?;
    }
    let mut moves = regrouping::regroup(writer.before(), &mut ledger, change.records)?.moves;
    let works = ledger.read().subjects(LedgerTable::Members)?;
    let count = works.len() as u64;
    let (_, linked) = evidence::gather_evidence(None, &mut ledger, settings, &works, observer)?;
    evidence::elect(&mut ledger, None)?;
    // A graph that is lost cannot say what its IRIs were.
    let old_graph =
        writer.current().filter(|_| writer.manifest.mapping != mapping::VERSION).and_then(|old| old.graph().ok());
    if let Some(old_graph) = old_graph {
        let corrections = Succession::new(old_graph, ledger.read(), &writer.manifest.settings)?.corrections()?;
        ledger.set_corrections(&corrections)?;
        let succession = Succession::new(old_graph, ledger.read(), &writer.manifest.settings)?;
        moves.extend(succession.moves()?);
        for (subject, edits) in succession.deletions()? {
            ledger.set_edits(subject.as_ref(), &edits)?;
        }
    }
    edits::follow(&mut ledger, &moves, &writer.manifest.settings.base, &settings.base)?;
    describe(None, &mut ledger, settings, works.into_iter().chain(linked).collect(), &mut draft, observer)?;

    if let Some(rdf) = change.rdf {
        rdf.drain(|mut quads| {
            edits::keep_inserted(&mut ledger, &quads)?;
            quads.retain(|quad| !quad.graph_name.is_default_graph());
            draft.apply(Delta { insert: quads, ..Delta::default() })
        })?;
    }
    ledger.read().for_each_edits(|subject, edits| draft.apply(Delta::of_triples([], edits.inserted(&subject))))?;
    if writer.manifest.has_named_graphs && change.extent != Extent::IndexOnly {
        let current =
            writer.current().ok_or_else(|| StoreError::NamedGraphsLost("their generation is missing".into()))?;
        current.graph().and_then(|graph| copy_named_graphs(graph, &mut draft)).map_err(|error| match error {
            StoreError::GraphDamaged(cause) => StoreError::NamedGraphsLost(cause),
            other => other,
        })?;
    }
    Ok((draft, count))
}

fn copy_named_graphs(from: &oxigraph::store::Store, draft: &mut Draft) -> Result<()> {
    for name in from.named_graphs() {
        let name = name?;
        draft.graph().insert_named_graph(&name)?;
        let quads = from.quads_for_pattern(None, None, None, Some(name.as_ref().into()));
        in_batches(quads.map(|quad| Ok(quad?)), |insert| draft.apply(Delta { insert, ..Delta::default() }))?;
    }
    Ok(())
}

/// What to remove and to insert to get from `old` to `new`, leaving alone what the user decided.
fn difference(view: &View<'_>, old: Vec<Triple>, new: Vec<Triple>) -> Result<(Vec<Triple>, Vec<Triple>)> {
    if old.is_empty() {
        return Ok((old, view.unedited(new)?));
    }
    if old == new {
        return Ok(Default::default());
    }
    let (old, new): (FxHashSet<_>, FxHashSet<_>) = (old.into_iter().collect(), new.into_iter().collect());
    Ok((
        view.unedited(old.difference(&new).cloned().collect())?,
        view.unedited(new.difference(&old).cloned().collect())?,
    ))
}

fn apply(draft: &mut Draft, differences: Vec<(Vec<Triple>, Vec<Triple>)>) -> Result<()> {
    let (removed, inserted): (Vec<_>, Vec<_>) = differences.into_iter().unzip();
    draft.apply(Delta::of_triples(removed.into_iter().flatten(), inserted.into_iter().flatten()))
}

fn describe(
    before: Option<&View<'_>>,
    ledger: &mut WritableLedger<'_>,
    settings: &Settings,
    works: BTreeSet<Id>,
    draft: &mut Draft,
    observer: &dyn Observer,
) -> Result<()> {
    let works: Vec<_> = works.into_iter().collect();
    observer.phase(Phase::Mapping, Some(works.len() as u64));
    let view = View::new(ledger.read(), settings)?;
    let mut mentions = FxHashMap::<Id, Tally>::default();
    // An identifier's hash, a position in `works`, and whether that work now depends on it.
    let mut uses: Vec<(u64, u32, bool)> = Vec::new();
    for (number, batch) in works.chunks(BATCH).enumerate() {
        let compare = |work: &Id| {
            let (old, used): (Description, _) = before.map(|view| view.describe(work)).transpose()?.unwrap_or_default();
            let (new, using) = view.describe(work)?;
            let hashes = |ids: &[Id]| ids.iter().map(Ledger::use_hash).collect::<BTreeSet<_>>();
            let (used, using) = (hashes(&used), hashes(&using));
            let uses: Vec<_> = used.symmetric_difference(&using).map(|hash| (*hash, using.contains(hash))).collect();
            let mentions =
                if old.mentions == new.mentions { [Vec::new(), Vec::new()] } else { [old.mentions, new.mentions] };
            Ok((difference(&view, old.triples, new.triples)?, (mentions, uses)))
        };
        let (differences, others): (Vec<_>, Vec<_>) =
            batch.par_iter().map(compare).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        for (position, (mentioned, used)) in (number * BATCH..).zip(others) {
            for (list, count) in mentioned.into_iter().zip([-1, 1]) {
                list.into_iter().for_each(|(entity, facet)| mentions.entry(entity).or_default().add(facet, count));
            }
            uses.extend(used.into_iter().map(|(hash, present)| (hash, position as u32, present)));
        }
        apply(draft, differences)?;
        observer.advance(batch.len() as u64);
    }
    let old_hierarchy = before.map(View::hierarchy).transpose()?.unwrap_or_default();
    apply(draft, vec![difference(&view, old_hierarchy, view.hierarchy()?)?])?;
    uses.par_sort_unstable();
    uses.into_iter()
        .try_for_each(|(hash, position, present)| ledger.set_use(hash, &works[position as usize], present))?;
    describe_entities(ledger, settings, mentions, draft, observer)
}

fn describe_entities(
    ledger: &mut WritableLedger<'_>,
    settings: &Settings,
    mentions: FxHashMap<Id, Tally>,
    draft: &mut Draft,
    observer: &dyn Observer,
) -> Result<()> {
    let mut mentions: Vec<_> = mentions.into_iter().filter(|(_, change)| !change.is_empty()).collect();
    mentions.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    observer.phase(Phase::Entities, Some(mentions.len() as u64));
    in_batches(mentions.into_iter().map(Ok), |mut batch| {
        let view = View::new(ledger.read(), settings)?;
        let update = |(id, change): &mut (Id, Tally)| {
            let held = view.ledger.tally(id)?;
            let old = mapping::describe_entity(id, &held, settings);
            change.absorb(held);
            difference(&view, old, mapping::describe_entity(id, change, settings))
        };
        apply(draft, batch.par_iter_mut().map(update).collect::<Result<_>>()?)?;
        observer.advance(batch.len() as u64);
        batch.iter().try_for_each(|(id, tally)| ledger.set_tally(id, tally))
    })
}

//! Keeping the user's changes to the default graph, so that they outlive refreshes and rebuilds.

use super::view::View;
use crate::mapping::{owner_of_node, rehome_node};
use crate::model::Id;
use crate::store::{Draft, Edit, Edits, Ledger, LedgerTable, Result, WritableLedger};
use crate::term;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Quad, Triple};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Drops the triples that the user has decided about.
pub fn unedited(ledger: Ledger<'_>, triples: Vec<Triple>) -> Result<Vec<Triple>> {
    if ledger.len(LedgerTable::Edits)? == 0 {
        return Ok(triples);
    }
    let mut by_subject = FxHashMap::default();
    let mut kept = Vec::with_capacity(triples.len());
    for triple in triples {
        if !by_subject.contains_key(&triple.subject) {
            by_subject.insert(triple.subject.clone(), ledger.edits(triple.subject.as_ref())?);
        }
        if !by_subject[&triple.subject].decide(&triple) {
            kept.push(triple);
        }
    }
    Ok(kept)
}

/// Keeps loaded RDF that has no graph as the user's insertions.
pub fn keep_inserted(ledger: &mut WritableLedger<'_>, quads: &[Quad]) -> Result<()> {
    let mut by_subject = FxHashMap::<_, Vec<_>>::default();
    for quad in quads.iter().filter(|quad| quad.graph_name.is_default_graph()) {
        by_subject.entry(quad.subject.as_ref()).or_default().push(quad);
    }
    for (subject, quads) in by_subject {
        let mut edits = ledger.read().edits(subject)?;
        if quads.into_iter().fold(false, |changed, quad| edits.insert(&quad.clone().into()) | changed) {
            ledger.set_edits(subject, &edits)?;
        }
    }
    Ok(())
}

/// Renames, in all edits, the works that moved and the IRIs under an old base. Returns the subjects affected.
pub fn follow(
    ledger: &mut WritableLedger<'_>,
    moves: &BTreeMap<Id, Id>,
    old_base: &str,
    base: &str,
) -> Result<Vec<NamedOrBlankNode>> {
    if moves.is_empty() && old_base == base {
        return Ok(Vec::new());
    }
    let by_iri: FxHashMap<_, _> = moves.iter().map(|(from, to)| (from.iri(base), to.iri(base))).collect();
    let rename = |iri: &str| {
        let rebased = iri.strip_prefix(old_base).map_or_else(|| iri.to_owned(), |rest| [base, rest].concat());
        let rehomed = || rehome_node(&rebased, base, moves.get(&owner_of_node(&rebased, base)?)?);
        NamedNode::new_unchecked(by_iri.get(iri).cloned().or_else(rehomed).unwrap_or(rebased))
    };
    let rename_objects = |objects: &BTreeSet<Vec<u8>>| {
        let rename = |object: &Vec<u8>| match object.split_first() {
            Some((&term::IRI, iri)) => term::encode(&rename(&String::from_utf8_lossy(iri))),
            _ => object.clone(),
        };
        objects.iter().map(rename).collect()
    };
    let mut renamed = Vec::new();
    ledger.read().for_each_edits(|subject, edits| {
        let to = if let NamedOrBlankNode::NamedNode(node) = &subject {
            rename(node.as_str()).into()
        } else {
            subject.clone()
        };
        let edit = |edit: &Edit| Edit {
            overrides: edit.overrides,
            inserted: rename_objects(&edit.inserted),
            deleted: rename_objects(&edit.deleted),
        };
        let new = Edits(edits.0.iter().map(|(predicate, old)| (predicate.clone(), edit(old))).collect());
        if to != subject || new != edits {
            renamed.push((subject, to, new));
        }
        Ok(())
    })?;
    renamed.iter().try_for_each(|(from, ..)| ledger.set_edits(from.as_ref(), &Edits::default()))?;
    let mut affected = Vec::new();
    for (from, to, mut edits) in renamed {
        edits.absorb(ledger.read().edits(to.as_ref())?);
        ledger.set_edits(to.as_ref(), &edits)?;
        affected.extend([from, to]);
    }
    Ok(affected)
}

/// Makes the graph say about these subjects what the records and their moved edits now give.
pub fn rewrite_subjects(
    before: Ledger<'_>,
    after: &View<'_>,
    subjects: &[NamedOrBlankNode],
    draft: &Draft,
) -> Result<()> {
    for subject in subjects {
        let derived = after.derived(subject)?;
        let mut new = unedited(after.ledger, derived.clone())?;
        new.extend(after.ledger.edits(subject.as_ref())?.inserted(subject));
        // The draft has some of the derived triples, and what the edits inserted before they moved.
        let mut old = derived;
        old.extend(before.edits(subject.as_ref())?.inserted(subject));
        draft.replace(&old, &new)?;
    }
    Ok(())
}

//! Keeping the user's changes to the default graph, so that they outlive refreshes and rebuilds.

use super::view::View;
use crate::mapping::{owner_of_node, rehome_node};
use crate::model::Id;
use crate::store::{Draft, Edit, Edits, Ledger, LedgerTable, Objects, Result, WritableLedger};
use crate::term;
use oxigraph::model::{NamedNode, NamedOrBlankNode, Quad, Triple};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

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
        if !by_subject[&triple.subject].decides(&triple) {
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
        let mut has_changed = false;
        for quad in quads {
            has_changed |= edits.insert(&quad.clone().into());
        }
        if has_changed {
            ledger.set_edits(subject, &edits)?;
        }
    }
    Ok(())
}

/// Renames, in all edits, the things that moved and the IRIs under an old base. Returns the subjects affected.
pub fn follow(
    ledger: &mut WritableLedger<'_>,
    moves: &BTreeMap<Id, Id>,
    old_base: &str,
    base: &str,
) -> Result<Vec<NamedOrBlankNode>> {
    if moves.is_empty() && old_base == base {
        return Ok(Vec::new());
    }
    let by_iri = moves.iter().map(|(from, to)| (from.iri(base), to.iri(base))).collect();
    let renaming = IriRenaming { moves, by_iri, old_base, base };
    let mut renamed = Vec::new();
    ledger.read().for_each_edits(|subject, edits| {
        let to: NamedOrBlankNode = match &subject {
            NamedOrBlankNode::NamedNode(node) => renaming.iri(node.as_str()).into(),
            blank => blank.clone(),
        };
        let new = renaming.edits(&edits);
        if to != subject || new != edits {
            renamed.push((subject, to, new));
        }
        Ok(())
    })?;
    // All leave first, since one may move to where another was.
    for (from, ..) in &renamed {
        ledger.set_edits(from.as_ref(), &Edits::default())?;
    }
    let mut affected = Vec::new();
    for (from, to, mut edits) in renamed {
        edits.absorb(ledger.read().edits(to.as_ref())?);
        ledger.set_edits(to.as_ref(), &edits)?;
        affected.extend([from, to]);
    }
    Ok(affected)
}

struct IriRenaming<'a> {
    moves: &'a BTreeMap<Id, Id>,
    /// The same, as IRIs under the new base.
    by_iri: FxHashMap<String, String>,
    old_base: &'a str,
    base: &'a str,
}

impl IriRenaming<'_> {
    fn iri(&self, iri: &str) -> NamedNode {
        if let Some(moved) = self.by_iri.get(iri) {
            return NamedNode::new_unchecked(moved.clone());
        }
        let rebased = match iri.strip_prefix(self.old_base) {
            Some(rest) => [self.base, rest].concat(),
            None => iri.to_owned(),
        };
        NamedNode::new_unchecked(self.rehomed(&rebased).unwrap_or(rebased))
    }

    /// A node such as a signature moves with its owner.
    fn rehomed(&self, iri: &str) -> Option<String> {
        let new_owner = self.moves.get(&owner_of_node(iri, self.base)?)?;
        rehome_node(iri, self.base, new_owner)
    }

    fn objects(&self, objects: &Objects) -> Objects {
        let rename = |object: &Vec<u8>| match object.split_first() {
            Some((&term::IRI, iri)) => term::encode(&self.iri(&String::from_utf8_lossy(iri))),
            _ => object.clone(),
        };
        objects.iter().map(rename).collect()
    }

    fn edits(&self, edits: &Edits) -> Edits {
        let mut renamed = Edits::default();
        for (predicate, edit) in &edits.0 {
            let inserted = self.objects(&edit.inserted);
            let deleted = self.objects(&edit.deleted);
            renamed.0.insert(predicate.clone(), Edit { overrides: edit.overrides, inserted, deleted });
        }
        renamed
    }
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

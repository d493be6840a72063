//! Which IRIs a newer mapping has changed, so that the edits and corrections that name them can follow.
//!
//! The older mapping is gone, but its graph is not. A thing's successor is what the works that pointed at it in that
//! graph point at instead, so this needs no knowledge of what was mended.

use super::view::View;
use crate::identity::{Correction, Corrections};
use crate::mapping::{Settings, owner_of_node};
use crate::model::{Id, Thing};
use crate::store::{Edits, Ledger, Result};
use crate::term;
use crate::vocab::owl;
use oxigraph::model::{GraphNameRef, NamedNode, NamedNodeRef, NamedOrBlankNode, Term, TermRef};
use oxigraph::store::Store;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// A subject and a predicate.
type Place = (NamedOrBlankNode, NamedNode);

pub struct Succession<'a> {
    old_graph: &'a Store,
    ledger: Ledger<'a>,
    settings: &'a Settings,
    /// Where the user has deleted each IRI, which the old graph therefore does not show.
    deleted_from: FxHashMap<NamedNode, Vec<Place>>,
    named_by_user: BTreeSet<Id>,
}

impl<'a> Succession<'a> {
    /// `ledger` has the new aliases, and `settings` are those of the old graph.
    pub fn new(old_graph: &'a Store, ledger: Ledger<'a>, settings: &'a Settings) -> Result<Self> {
        let mut found =
            Self { old_graph, ledger, settings, deleted_from: FxHashMap::default(), named_by_user: BTreeSet::new() };
        ledger.for_each_edits(|subject, edits| {
            found.note(&subject.clone().into());
            for (predicate, edit) in &edits.0 {
                for object in edit.inserted.iter().filter_map(|object| term::decode(object)) {
                    found.note(&object);
                }
                for object in edit.deleted.iter().filter_map(|object| term::decode(object)) {
                    found.note(&object);
                    if let Term::NamedNode(object) = object {
                        let place = (subject.clone(), NamedNode::new_unchecked(predicate));
                        found.deleted_from.entry(object).or_default().push(place);
                    }
                }
            }
            Ok(())
        })?;
        found.named_by_user.extend(ledger.sets()?.into_iter().flat_map(|set| set.members).map(|member| member.id));
        Ok(found)
    }

    fn note(&mut self, term: &Term) {
        if let Term::NamedNode(node) = term {
            self.named_by_user.extend(owner_of_node(node.as_str(), &self.settings.base).or_else(|| self.id(node)));
        }
    }

    fn id(&self, node: &NamedNode) -> Option<Id> {
        let base = &self.settings.base;
        Id::candidates(node.as_str(), base).into_iter().find(|id| id.iri(base) == node.as_str())
    }

    fn node(&self, id: &Id) -> NamedNode {
        NamedNode::new_unchecked(id.iri(&self.settings.base))
    }

    /// The things that edits or sets name and that are no more, each with its commonest successor.
    pub fn moves(&self) -> Result<BTreeMap<Id, Id>> {
        let view = View::new(self.ledger, self.settings)?;
        let mut moves = BTreeMap::new();
        for id in &self.named_by_user {
            let successor = if id.scheme().thing() == Thing::Work {
                // Works that have moved are known from their records. This leaves cited DOIs that were mended.
                id.retyped().map(|_| view.cited(id)).transpose()?
            } else {
                self.successors(&view, id, &self.node(id))?.into_iter().next()
            };
            if let Some(successor) = successor
                && successor != *id
            {
                moves.insert(id.clone(), successor);
            }
        }
        Ok(moves)
    }

    /// The corrections, with successors for the things that are no more. A subject that has split has a row for each part.
    pub fn corrections(&self) -> Result<Corrections> {
        let held = self.ledger.own_corrections()?;
        let is_same = |row: &&Correction| matches!(row, Correction::Same { .. }) && !row.merges_works();
        let mut rows: Vec<_> = held.rows().iter().filter(|row| !is_same(row)).cloned().collect();
        let without_same: Corrections = rows.iter().cloned().collect();
        let unjoined = View::with(self.ledger, self.settings, without_same.into())?;
        let follow = |id: &Id| -> Result<Vec<Id>> {
            // A public identifier means what it did, and the rules find what it stands for.
            let is_lasting = (!id.scheme().is_minted() && id.is_sound()) || self.ledger.alias(id)?.is_some();
            let found = if is_lasting { Vec::new() } else { self.successors(&unjoined, id, &self.joined_to(id)?)? };
            Ok(if found.is_empty() { vec![id.clone()] } else { found })
        };
        for row in held.rows().iter().filter(is_same) {
            if let Correction::Same { subject, object } = row {
                let object = follow(object)?.swap_remove(0);
                let subjects = follow(subject)?.into_iter().filter(|subject| *subject != object);
                rows.extend(subjects.map(|subject| Correction::Same { subject, object: object.clone() }));
            }
        }
        Ok(rows.into_iter().collect())
    }

    /// The node that stood for this identifier in the old graph.
    fn joined_to(&self, id: &Id) -> Result<NamedNode> {
        let node = self.node(id);
        let place = self.places(&node, Some(owl::SAME_AS)).next().transpose()?;
        Ok(if let Some((NamedOrBlankNode::NamedNode(joined), _)) = place { joined } else { node })
    }

    fn places(
        &self,
        object: &NamedNode,
        predicate: Option<NamedNodeRef<'_>>,
    ) -> impl Iterator<Item = Result<Place>> + use<> {
        let quads =
            self.old_graph.quads_for_pattern(None, predicate, Some(object.into()), Some(GraphNameRef::DefaultGraph));
        quads.map(|quad| Ok(quad.map(|quad| (quad.subject, quad.predicate))?))
    }

    fn held(&self, subject: &NamedOrBlankNode, predicate: NamedNodeRef<'_>, object: &NamedNode) -> Result<bool> {
        let quad = oxigraph::model::QuadRef::new(subject, predicate, TermRef::from(object), GraphNameRef::DefaultGraph);
        Ok(self.old_graph.contains(quad)?)
    }

    /// What the works that pointed at `stand_in` now point at, the commonest first. Nothing if `id` is still among that.
    fn successors(&self, view: &View<'_>, id: &Id, stand_in: &NamedNode) -> Result<Vec<Id>> {
        let deleted = self.deleted_from.get(stand_in).into_iter().flatten().cloned().map(Ok);
        let mut votes = BTreeMap::<Id, usize>::new();
        for place in self.places(stand_in, None).chain(deleted) {
            match self.successor_in(&place?, view, id, stand_in)? {
                Some(successor) if successor == *id => return Ok(Vec::new()),
                Some(successor) => *votes.entry(successor).or_default() += 1,
                None => {}
            }
        }
        let mut successors: Vec<_> = votes.into_iter().collect();
        successors.sort_by_key(|(_, votes)| std::cmp::Reverse(*votes));
        Ok(successors.into_iter().map(|(successor, _)| successor).collect())
    }

    /// What one subject points at in the place of `id`, which may be `id` still.
    fn successor_in(&self, place: &Place, view: &View<'_>, id: &Id, stand_in: &NamedNode) -> Result<Option<Id>> {
        let (subject, predicate) = place;
        let own = self.node(id);
        let mut fresh = FxHashSet::default();
        for triple in view.derived(subject)?.into_iter().filter(|triple| triple.predicate == *predicate) {
            let Term::NamedNode(object) = triple.object else { continue };
            if object == own {
                return Ok(Some(id.clone()));
            }
            let was_joined = stand_in != &own && self.held(&stand_in.clone().into(), owl::SAME_AS, &object)?;
            if !was_joined && !self.held(subject, predicate.as_ref(), &object)? {
                fresh.insert(object);
            }
        }
        // A work may have several new grants or authors.
        let distance = |object: &NamedNode| (strsim::levenshtein(object.as_str(), own.as_str()), object.clone());
        Ok(fresh.into_iter().min_by_key(distance).and_then(|object| self.id(&object)))
    }

    /// The edits whose deletions name a thing that their subject no longer points at, each with that subject's own
    /// successor. Where a thing has split, the commonest may be another's.
    pub fn deletions(&self) -> Result<Vec<(NamedOrBlankNode, Edits)>> {
        let view = View::new(self.ledger, self.settings)?;
        let mut changed: FxHashMap<NamedOrBlankNode, Edits> = FxHashMap::default();
        for (object, places) in &self.deleted_from {
            let Some(id) = self.id(object).filter(|id| id.scheme().thing() != Thing::Work) else { continue };
            for place @ (subject, predicate) in places {
                let Some(successor) = self.successor_in(place, &view, &id, object)? else { continue };
                let edits = changed.entry(subject.clone()).or_insert(self.ledger.edits(subject.as_ref())?);
                if let Some(edit) = edits.0.get_mut(predicate.as_str()) {
                    edit.deleted.remove(&term::encode(object));
                    edit.deleted.insert(term::encode(&self.node(&successor)));
                }
            }
        }
        Ok(changed.into_iter().collect())
    }
}

//! Keeping the user's changes to the default graph, so that they outlive refreshes and rebuilds.

use super::spool::in_batches;
use super::view::View;
use super::{Observer, begin};
use crate::mapping::{owner_of_node, rehome_node};
use crate::model::Id;
use crate::store::{Delta, Draft, Edit, Edits, Folder, Result, WritableLedger, Writer};
use crate::term;
use oxigraph::model::{GraphName, GraphNameRef, NamedNode, NamedOrBlankNode, Quad, Triple};
use oxigraph::store::Store;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// A write by the user, in any number of steps, each of which sees those before it.
pub struct Editing {
    // The draft is closed before the writer sweeps it.
    draft: Draft,
    writer: Writer,
    touched: FxHashMap<NamedOrBlankNode, FxHashMap<NamedNode, Touch>>,
    /// How many quads were really removed and inserted.
    pub counts: (u64, u64),
}

/// What this write did to one property.
#[derive(Default)]
struct Touch {
    deleted: bool,
    inserted: BTreeSet<Vec<u8>>,
}

impl Editing {
    pub fn begin(folder: &Folder, observer: &dyn Observer) -> Result<Self> {
        let writer = begin(folder, observer)?;
        Ok(Self { draft: writer.continued_draft()?, writer, touched: FxHashMap::default(), counts: (0, 0) })
    }

    /// The graph as it is so far.
    pub fn graph(&self) -> &Store {
        self.draft.graph()
    }

    pub fn index(&self) -> Option<crate::index::Index> {
        self.draft.index()
    }

    pub fn apply(&mut self, delta: Delta) -> Result<()> {
        let distinct = |quads: Vec<Quad>| quads.into_iter().map(term::canonical_quad).collect::<FxHashSet<_>>();
        let (remove, insert) = (distinct(delta.remove), distinct(delta.insert));
        let mut effective = Delta::default();
        for quad in remove {
            if self.graph().contains(&quad)? {
                self.touch(&quad).into_iter().for_each(|touch| touch.deleted = true);
                if !insert.contains(&quad) {
                    effective.remove.push(quad);
                }
            }
        }
        for quad in insert {
            self.touch(&quad).into_iter().for_each(|touch| touch.inserted.extend([term::encode(&quad.object)]));
            if !self.graph().contains(&quad)? {
                effective.insert.push(quad);
            }
        }
        self.counts = (self.counts.0 + effective.remove.len() as u64, self.counts.1 + effective.insert.len() as u64);
        self.draft.apply(effective)
    }

    /// Removes every quad of a graph.
    pub fn clear(&mut self, name: &GraphName) -> Result<()> {
        let quads = self.graph().quads_for_pattern(None, None, None, Some(name.as_ref()));
        in_batches(quads.map(|quad| Ok(quad?)), |remove| self.apply(Delta { remove, ..Delta::default() }))
    }

    fn touch(&mut self, quad: &Quad) -> Option<&mut Touch> {
        let in_default = quad.graph_name.is_default_graph();
        in_default
            .then(|| self.touched.entry(quad.subject.clone()).or_default().entry(quad.predicate.clone()).or_default())
    }

    pub fn commit(self) -> Result<()> {
        let mut ledger = self.writer.ledger()?;
        let view = View::new(
            self.writer.before().unwrap_or_else(|| unreachable!("a draft continues a commit")),
            &self.writer.manifest.settings,
        )?;
        for (subject, touches) in &self.touched {
            let (derived, held) = (view.derived(subject)?, triples_of(self.graph(), subject)?);
            let mut edits = view.ledger.edits(subject.as_ref())?;
            for (predicate, touch) in touches {
                let objects = |triples: &[Triple]| {
                    triples.iter().filter(|t| t.predicate == *predicate).map(|t| term::encode(&t.object)).collect()
                };
                let earlier = edits.0.remove(predicate.as_str()).unwrap_or_default();
                let edit = explain(&objects(&derived), objects(&held), &earlier, touch);
                edits.0.extend((edit != Edit::default()).then(|| (predicate.as_str().to_owned(), edit)));
            }
            ledger.set_edits(subject.as_ref(), &edits)?;
        }
        drop(ledger);
        self.writer.commit(Some(self.draft)).map(drop)
    }
}

/// The edit that turns a property's `derived` values into those now `held`.
fn explain(derived: &BTreeSet<Vec<u8>>, held: BTreeSet<Vec<u8>>, earlier: &Edit, touch: &Touch) -> Edit {
    let is_users = |object: &&Vec<u8>| {
        !derived.contains(*object)
            || earlier.inserted.contains(*object)
            || (touch.inserted.contains(*object) && !earlier.deleted.contains(*object))
    };
    let inserted: BTreeSet<_> = held.iter().filter(is_users).cloned().collect();
    let deleted: BTreeSet<_> =
        derived.union(&earlier.deleted).filter(|object| !held.contains(*object)).cloned().collect();
    let replaced = (touch.deleted && !touch.inserted.is_empty()) || (!deleted.is_empty() && !inserted.is_empty());
    // Once a property of the user's own has no value left, nothing remains to be kept.
    if (earlier.overrides || replaced) && !(held.is_empty() && derived.is_empty()) {
        Edit { overrides: true, inserted: held, deleted: BTreeSet::new() }
    } else {
        Edit { overrides: false, inserted, deleted }
    }
}

fn triples_of(graph: &Store, subject: &NamedOrBlankNode) -> Result<Vec<Triple>> {
    let quads = graph.quads_for_pattern(Some(subject.as_ref()), None, None, Some(GraphNameRef::DefaultGraph));
    quads.map(|quad| Ok(quad?.into())).collect()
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

/// Makes the graph say about these subjects what the records and edits now give.
pub fn rewrite_subjects(view: &View<'_>, subjects: &[NamedOrBlankNode], draft: &mut Draft) -> Result<()> {
    subjects.iter().try_for_each(|subject| {
        let (derived, edits) = (view.unedited(view.derived(subject)?)?, view.ledger.edits(subject.as_ref())?);
        draft.apply(Delta::of_triples(
            triples_of(draft.graph(), subject)?,
            derived.into_iter().chain(edits.inserted(subject)),
        ))
    })
}

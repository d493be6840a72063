//! Which triples describe a work, and the people, venues and organisations that it mentions.

mod assessment;
mod creators;
mod entity;
mod hierarchy;
mod kind;
mod links;
mod place;
mod predictions;
mod set;
mod settings;
mod standing;
mod support;
mod tally;
mod work;
mod writer;

pub use creators::signature_of;
pub use entity::describe_entity;
pub use hierarchy::{editions, hierarchy};
pub use kind::{kind_classes, kind_of};
pub use set::describe_set;
pub use settings::{DEFAULT_BASE, Part, Settings};
pub use tally::{Facet, Tally};
pub use writer::{owner_of_node, rehome_node};

use crate::identity::{Resolver, WorkRows};
use crate::model::{Id, Work};
use oxigraph::model::{NamedNode, Triple};
use rustc_hash::FxHashSet;
use tally::Role;
use writer::TripleWriter;

/// Raise it whenever the same records would give other triples or look-up tables: stores then rebuild themselves.
pub const VERSION: u32 = 4;

/// What one work contributes to the graph.
#[derive(Default)]
pub struct Description {
    /// About the work and the nodes that it owns. One may be repeated.
    pub triples: Vec<Triple>,
    /// Sorted.
    pub mentions: Vec<(Id, Facet)>,
    /// The identifiers that a correction or a register could lead elsewhere, and so change the above.
    pub resolved: Vec<Id>,
}

pub fn describe_work(work: &Work, resolver: Resolver<'_>, settings: &Settings) -> Description {
    let out = TripleWriter::new(settings);
    let mut mapper = Mapper {
        node: out.iri(&work.id),
        out,
        work,
        resolver,
        rows: resolver.corrections.about(work),
        mentions: Vec::new(),
        resolved: Vec::new(),
        looked_up: FxHashSet::default(),
    };
    if work.is_described() {
        mapper.links();
        mapper.standing();
    }
    if !work.origins.is_empty() {
        mapper.work();
        mapper.references();
        mapper.assessment();
        mapper.creators();
        mapper.place();
        mapper.support();
        mapper.predictions();
    }
    let Mapper { out, mut mentions, resolved, .. } = mapper;
    mentions.sort_unstable();
    mentions.dedup();
    Description { triples: out.triples, mentions, resolved }
}

/// The state of mapping one work. Each topic has its file.
struct Mapper<'a> {
    out: TripleWriter<'a>,
    work: &'a Work,
    node: NamedNode,
    resolver: Resolver<'a>,
    rows: WorkRows<'a>,
    mentions: Vec<(Id, Facet)>,
    resolved: Vec<Id>,
    /// The organisations that the register has been asked about.
    looked_up: FxHashSet<Id>,
}

impl Mapper<'_> {
    fn resolve(&mut self, id: &Id) -> Id {
        self.resolved.push(id.clone());
        for step in [self.resolver.by_rule(id), &self.resolver.uncorrected(id)] {
            if step != id {
                self.resolved.push(step.clone());
            }
        }
        self.resolver.resolve(id)
    }

    /// The entity that `id` stands for, which is told its role and which of `others` lead to it.
    fn entity<'i>(&mut self, id: &'i Id, others: impl IntoIterator<Item = &'i Id>, role: Role) -> Id {
        let (entity, resolver) = (self.resolve(id), self.resolver);
        for id in others.into_iter().chain([id]).flat_map(|id| [id, resolver.by_rule(id)]) {
            if *id != entity && self.resolve(id) == entity {
                self.mentions.push((entity.clone(), Facet::Alias(id.clone())));
            }
        }
        self.mention(&entity, Facet::Role(role));
        entity
    }

    fn mention(&mut self, entity: &Id, facet: Facet) {
        self.mentions.push((entity.clone(), facet));
    }
}

#[cfg(test)]
mod tests;

//! Which triples describe a work, and the people, venues and organisations that it mentions.

mod assessment;
mod creators;
mod entity;
mod hierarchy;
mod kind;
mod links;
mod place;
mod predictions;
mod settings;
mod support;
mod tally;
mod work;
mod writer;

pub use creators::signature_of;
pub use entity::describe_entity;
pub use hierarchy::hierarchy;
pub use kind::kind_of;
pub use settings::{DEFAULT_BASE, Part, Settings};
pub use tally::{Facet, Tally};
pub use writer::{owner_of_node, rehome_node};

use crate::identity::Resolver;
use crate::model::{Id, Thing, Work};
use oxigraph::model::{NamedNode, Triple};
use tally::Role;
use writer::TripleWriter;

/// Raise it whenever the same records would give other triples or look-up tables: stores then rebuild themselves.
pub const VERSION: u32 = 3;

/// What one work contributes to the graph.
#[derive(Default)]
pub struct Description {
    /// About the work and the nodes that it owns. One may be repeated.
    pub triples: Vec<Triple>,
    /// Sorted.
    pub mentions: Vec<(Id, Facet)>,
    /// The identifiers that a correction could lead elsewhere, and so change the above.
    pub resolved: Vec<Id>,
}

pub fn describe_work(work: &Work, resolver: Resolver<'_>, settings: &Settings) -> Description {
    let out = TripleWriter::new(settings);
    let mut mapper =
        Mapper { node: out.iri(&work.id), out, work, resolver, mentions: Vec::new(), resolved: Vec::new() };
    mapper.links();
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
    mentions: Vec<(Id, Facet)>,
    resolved: Vec<Id>,
}

impl Mapper<'_> {
    fn resolve(&mut self, id: &Id) -> Id {
        if matches!(id.scheme().thing(), Thing::Person | Thing::Organisation | Thing::Venue) {
            let by_rule = self.resolver.by_rule(id);
            self.resolved.push(id.clone());
            self.resolved.extend((by_rule != id).then(|| by_rule.clone()));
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

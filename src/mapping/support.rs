//! A work's funders, grants and institutions.

use super::Mapper;
use super::tally::{Detail, Facet, Role};
use crate::model::{Id, Organisation, Scheme};
use crate::vocab::{op, schema};

impl Mapper<'_> {
    pub(super) fn support(&mut self) {
        for funding in &self.work.facts.funding {
            let funder = self.organisation(&funding.funder, Role::Funder);
            self.out.add(&self.node, schema::FUNDER, self.out.iri(&funder));
            for award in &funding.awards {
                let grant = Id::minted(Scheme::Grant, &format!("{} {award}", funder.as_str().replace('/', ":")));
                self.mention(&grant, Facet::Role(Role::Grant));
                self.mention(&grant, Facet::Parent(funder.clone()));
                self.detail(&grant, Detail::Award, [award]);
                self.out.add(&self.node, schema::FUNDING, self.out.iri(&grant));
            }
        }
        for institution in &self.work.facts.institutions {
            let institution = self.organisation(institution, Role::Institution);
            self.out.add(&self.node, op::INSTITUTION, self.out.iri(&institution));
        }
    }

    pub(super) fn organisation(&mut self, organisation: &Organisation, role: Role) -> Id {
        let id = self.entity(organisation.best_id(), &organisation.ids, role);
        for ancestor in &organisation.ancestors {
            let ancestor = self.resolve(ancestor);
            if ancestor != id {
                self.mention(&id, Facet::Parent(ancestor));
            }
        }
        if let Some((source, name)) = &organisation.name {
            self.mention(&id, Facet::Name(*source, name.clone()));
        }
        self.detail(&id, Detail::Country, &organisation.country);
        id
    }
}

//! A work's funders, grants and institutions.

use super::Mapper;
use super::tally::{Detail, Facet, Role};
use crate::model::{Body, Id, ListField, Organisation, Scheme};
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
        for text in self.work.facts.list(ListField::Affiliation) {
            for institution in self.institutions_in(text) {
                self.out.add(&self.node, op::INSTITUTION, self.out.iri(&institution));
            }
        }
    }

    /// Those that corrections give an affiliation's text.
    pub(super) fn institutions_in(&mut self, text: &str) -> Vec<Id> {
        let mut institutions = Vec::new();
        for id in self.resolver.corrections.institutions(text) {
            let institution = self.entity(id, [], Role::Institution);
            self.look_up(&institution);
            institutions.push(institution);
        }
        institutions
    }

    /// Mentions what the register says of an organisation, and of each body that it is part of.
    fn look_up(&mut self, id: &Id) {
        if id.scheme() != Scheme::Ror || !self.looked_up.insert(id.clone()) {
            return;
        }
        self.resolved.push(id.clone());
        let Some(body) = self.resolver.registers.body(id) else { return };
        for doi in &body.funder_dois {
            if self.resolve(doi) == *id {
                self.mention(id, Facet::Alias(doi.clone()));
            }
        }
        let mut ancestors = self.parents(&body);
        for parent in &ancestors {
            self.mention(id, Facet::PartOf(parent.clone()));
        }
        let mut visited = 0;
        while let Some(ancestor) = ancestors.get(visited).cloned() {
            visited += 1;
            let above = self.resolver.registers.body(&ancestor).map(|body| self.parents(&body));
            for parent in above.into_iter().flatten() {
                if parent != *id && !ancestors.contains(&parent) {
                    ancestors.push(parent);
                }
            }
            self.look_up(&ancestor);
            self.mention(id, Facet::Parent(ancestor));
        }
        self.mention(id, Facet::Registered(body));
    }

    fn parents(&mut self, body: &Body) -> Vec<Id> {
        body.parents.iter().map(|(parent, _)| self.resolve(parent)).filter(|parent| *parent != body.id).collect()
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
        self.look_up(&id);
        id
    }
}

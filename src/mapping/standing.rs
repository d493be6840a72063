//! Whether a work is retracted, may be, or has been reinstated.
//!
//! A work with records, or one that a record's notice is about, states its own standing. Any other that Retraction Watch
//! lists has it from its tally, and so only while some work cites it.

use super::Mapper;
use super::tally::{Facet, Role, Tally};
use super::writer::TripleWriter;
use crate::model::{Facts, Field, Flag, Id, Link, ListedNotice, Nature, Notice, Source};
use crate::vocab::{cito, op};
use oxigraph::model::{Literal, NamedNode};
use std::collections::BTreeSet;

impl Mapper<'_> {
    pub(super) fn standing(&mut self) {
        let work = self.work;
        let ids: BTreeSet<_> = work.origins.iter().flat_map(|(origin, _)| origin.ids()).chain([&work.id]).collect();
        let mut listed = BTreeSet::new();
        for mut entry in ids.into_iter().filter_map(|id| self.resolver.registers.work(id)) {
            listed.append(&mut entry.notices);
            for paper in entry.retracts.iter().filter(|_| !work.origins.is_empty()) {
                self.out.add(&self.node, cito::RETRACTS, self.out.iri(paper));
            }
        }
        write_standing(&mut self.out, &self.node, &work.facts, &listed.iter().collect::<Vec<_>>());
        if !listed.is_empty() {
            self.mention(&work.id, Facet::Role(Role::SelfDescribed));
        }
    }

    pub(super) fn standing_of_cited(&mut self, cited: &Id) {
        for listed in self.resolver.registers.work(cited).into_iter().flat_map(|entry| entry.notices) {
            self.mention(cited, Facet::Notice(listed.into()));
        }
    }
}

pub(super) fn write_standing_of_cited(out: &mut TripleWriter<'_>, node: &NamedNode, tally: &Tally) {
    if !tally.has(Role::SelfDescribed) {
        let listed =
            tally.facets().filter_map(|facet| if let Facet::Notice(listed) = facet { Some(&**listed) } else { None });
        write_standing(out, node, &Facts::default(), &listed.collect::<Vec<_>>());
    }
}

fn write_standing(out: &mut TripleWriter<'_>, node: &NamedNode, facts: &Facts, listed: &[&ListedNotice]) {
    let mut notices: Vec<_> = listed.iter().map(|listed| listed.notice).collect();
    for (link, _) in &facts.links {
        if let Link::UpdatedBy(notice) = link {
            notices.push(*notice);
        }
    }
    if facts.flags.contains_key(&Flag::WithdrawnInDblp) {
        notices.push(Notice { nature: Nature::Withdrawal, date: None });
    }
    let notice = Notice::in_force(&notices);
    let flagged = facts.flags.get(&Flag::Retracted).copied();
    // Flags and titles stay as they are after a reinstatement, so the notice outranks them.
    let (retracted, is_suspected) = match notice.map(|notice| notice.nature) {
        Some(Nature::Retraction | Nature::Removal) => (Some(true), false),
        Some(Nature::Reinstatement) => (Some(false), false),
        Some(Nature::Withdrawal | Nature::PartialRetraction) => (flagged, true),
        Some(Nature::Concern | Nature::Correction) | None => {
            (flagged, facts.get(Field::Title).is_some_and(announces_retraction))
        }
    };
    if let Some(retracted) = retracted {
        out.add(node, op::RETRACTED, Literal::from(retracted));
    }
    if is_suspected && retracted != Some(true) {
        out.add(node, op::RETRACTION_SUSPECTED, Literal::from(true));
    }
    // A mere concern must not pass for the grounds of a retraction that another source flags.
    let notice = notice.filter(|notice| !notice.nature.is_mild() || retracted != Some(true));
    let entry = notice.and_then(|notice| {
        let alike = listed.iter().filter(|listed| listed.notice.nature == notice.nature);
        alike.min_by_key(|listed| listed.notice != notice)
    });
    let day = notice.and_then(|notice| notice.date).map(|day| day.to_string());
    out.text(node, op::NOTICE_NATURE, notice.map(|notice| notice.nature.name()).or(facts.get(Field::NoticeNature)));
    out.text(node, op::NOTICE_DATE, day.as_deref().or(facts.get(Field::NoticeDate)));
    out.text(
        node,
        op::NOTICE_REASON,
        entry.and_then(|entry| entry.reason.as_deref()).or(facts.get(Field::NoticeReason)),
    );
    out.text(node, op::NOTICE_SOURCE, entry.map(|_| Source::RetractionWatch.name()));
}

/// "RETRACTED: ..." does; "Retracted publications in medicine" does not.
fn announces_retraction(title: &str) -> bool {
    let heading = title.trim_start_matches('[').split([':', ']']).next().unwrap_or_default().to_ascii_lowercase();
    ["RETRACTED ", "WITHDRAWN "].iter().any(|mark| title.starts_with(mark) && title.contains(char::is_lowercase))
        || ["retracted", "retracted article", "retracted chapter", "withdrawn"].contains(&heading.trim())
}

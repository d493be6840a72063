//! The triples of a set.

use super::Settings;
use super::writer::{TripleWriter, checked_iri, integer};
use crate::model::iri::escape_name;
use crate::model::{NamedSet, Years};
use crate::vocab::{op, rdf, rdfs};
use oxigraph::model::Triple;
use std::collections::BTreeSet;

/// Its members have been resolved, so two of them may be one.
pub fn describe_set(set: &NamedSet, settings: &Settings) -> Vec<Triple> {
    let mut out = TripleWriter::new(settings);
    let node = checked_iri(format!("{}set/{}", settings.base, escape_name(&set.name)));
    out.add(&node, rdf::TYPE, op::SET);
    out.text(&node, rdfs::LABEL, set.name.as_str());
    for row in &set.left_out {
        out.text(&node, op::LEFT_OUT, row.as_str());
    }
    let permanent: BTreeSet<_> =
        set.members.iter().filter(|member| member.stay == Years::ALL).map(|member| &member.id).collect();
    let mut stays = 0;
    for member in &set.members {
        let thing = out.iri(&member.id);
        out.add(&node, op::MEMBER, thing.clone());
        if member.is_funder {
            out.add(&node, op::FUNDER_MEMBER, thing.clone());
        }
        if permanent.contains(&member.id) {
            continue;
        }
        stays += 1;
        let stay = checked_iri(format!("{}/{stays}", node.as_str()));
        out.add(&node, op::STAY, stay.clone());
        out.add(&stay, rdf::TYPE, op::STAY_CLASS);
        out.add(&stay, op::STAY_OF, thing);
        for (predicate, year) in [(op::FIRST_YEAR, member.stay.first), (op::LAST_YEAR, member.stay.last)] {
            if let Some(year) = year {
                out.add(&stay, predicate, integer(year));
            }
        }
    }
    out.triples
}

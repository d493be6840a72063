//! Which value wins where the records of one work differ.

mod byline;
mod organisations;

use crate::identity::Resolver;
use crate::model::{Date, Facts, Field, Flag, Id, Kind, Record, Reference, Scheme, Source, Venue, Work};

/// `records` is empty for a work that is known only from what others say about it.
pub fn merge(id: Id, mut records: Vec<Record>, resolver: Resolver<'_>) -> Work {
    records.sort_by(|a, b| a.origin.rank().cmp(&b.origin.rank()));
    let mut merged = Facts {
        date: date(&records),
        cited_by: newest_count(&records),
        references: references(&id, &mut records, resolver),
        authors: byline::merge(records.iter_mut().map(|record| std::mem::take(&mut record.facts.authors)).collect()),
        editors: byline::merge(records.iter_mut().map(|record| std::mem::take(&mut record.facts.editors)).collect()),
        ..Facts::default()
    };
    merged.set(Field::Title, title(&records));
    let mut origins = Vec::new();
    for Record { origin, facts, .. } in records {
        let source = origin.format.source;
        origins.push((origin, facts.get(Field::SourceType).map(str::to_owned)));
        fill_gaps(&mut merged, facts, source);
    }
    organisations::prefer_identified(&mut merged);
    Work { id, origins, facts: merged }
}

/// Takes from a lesser record what the better ones lack, and unites what may repeat.
fn fill_gaps(merged: &mut Facts, mut lesser: Facts, source: Source) {
    merged.kind = merged.kind.or(lesser.kind);
    merged.year_print = merged.year_print.or(lesser.year_print);
    merged.year_online = merged.year_online.or(lesser.year_online);
    if merged.volume.is_none() && (source.is_registry() || merged.kind.is_some_and(Kind::is_part)) {
        merged.volume = lesser.volume;
    }
    merged.event = merged.event.take().or(lesser.event);
    // A mistyped ISSN in somebody's file would join two journals of a registry.
    if source.is_personal()
        && merged.venue.as_ref().is_some_and(|best| best.ids.iter().any(|id| !id.scheme().is_name()))
    {
        lesser.venue = None;
    }
    merged.venue = venue(merged.venue.take(), lesser.venue);
    for (field, text) in lesser.fields {
        merged.fields.entry(field).or_insert(text);
    }
    for (measure, value) in lesser.measures {
        merged.measures.entry(measure).or_insert(value);
    }
    for (flag, value) in lesser.flags {
        let kept = merged.flags.entry(flag).or_insert(value);
        // Any source's word that a work is retracted counts.
        if flag == Flag::Retracted {
            *kept |= value;
        }
    }
    merged.lists.append(&mut lesser.lists);
    merged.links.append(&mut lesser.links);
    merged.licenses.append(&mut lesser.licenses);
    merged.goals.append(&mut lesser.goals);
    merged.statements.append(&mut lesser.statements);
    merged.funding.append(&mut lesser.funding);
    merged.institutions.append(&mut lesser.institutions);
    if merged.topics.is_empty() {
        merged.topics = lesser.topics;
    }
    if merged.predictions.is_empty() {
        merged.predictions = lesser.predictions;
    }
}

/// The best source's, or Crossref's where only punctuation differs.
fn title(records: &[Record]) -> Option<String> {
    let best = records.iter().find_map(|record| record.facts.get(Field::Title))?;
    let letters = |title: &str| title.chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    let crossref = records.iter().find(|record| record.origin.format.source == Source::Crossref);
    let punctuated = crossref.and_then(|record| record.facts.get(Field::Title));
    Some(punctuated.filter(|title| letters(title) == letters(best)).unwrap_or(best).to_owned())
}

/// The best source's year, with the month and day of the best source that has them for it.
fn date(records: &[Record]) -> Option<Date> {
    let dates = records.iter().filter_map(|record| record.facts.date);
    dates.reduce(|best, other| {
        let agrees = best.year() == other.year() && best.month().is_none_or(|month| other.month() == Some(month));
        if agrees && best.day().is_none() { other } else { best }
    })
}

/// The newest registry's, and otherwise the best vendor's.
fn newest_count(records: &[Record]) -> Option<u32> {
    let counted = records.iter().rev().filter(|record| record.facts.cited_by.is_some());
    counted.max_by_key(|record| (record.origin.format.source.is_registry(), &record.origin.version))?.facts.cited_by
}

/// The best list, and those of the others that have a DOI: the rest may be the same works again. Vendors give so
/// few DOIs that, where no registry has a list, each vendor's is kept whole.
fn references(own: &Id, records: &mut [Record], resolver: Resolver<'_>) -> Vec<Reference> {
    let mut whole_lists: Vec<Source> = Vec::new();
    let mut merged = Vec::new();
    for record in records.iter_mut().filter(|record| !record.facts.references.is_empty()) {
        let source = record.origin.format.source;
        let is_kept_whole = whole_lists.iter().all(|kept| !kept.is_registry() && *kept != source);
        if is_kept_whole {
            whole_lists.push(source);
        }
        for Reference { work, text } in std::mem::take(&mut record.facts.references) {
            let work = work.map(|cited| resolver.cited(&cited));
            let has_doi = work.as_ref().is_some_and(|cited| cited.scheme() == Scheme::Doi);
            if work.as_ref() != Some(own) && (is_kept_whole || has_doi) {
                merged.push(Reference { work, text });
            }
        }
    }
    merged
}

/// Sources that differ on the venue's kind mean different things, such as a conference and LNCS.
fn venue(best: Option<Venue>, lesser: Option<Venue>) -> Option<Venue> {
    match (best, lesser) {
        (Some(mut best), Some(lesser)) if best.kind == lesser.kind => {
            best.ids.extend(lesser.ids.into_iter().filter(|id| !id.scheme().is_name()));
            if best.ids.len() > 1 {
                best.ids.retain(|id| !id.scheme().is_name());
            }
            best.names.extend(lesser.names);
            best.abbreviation = best.abbreviation.or(lesser.abbreviation);
            Some(best)
        }
        (best, lesser) => best.or(lesser),
    }
}

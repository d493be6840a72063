//! `stats`.

use super::console::{Outcome, counted, done};
use super::inspect::{count, evaluator, snapshot};
use crate::ingest::{self, Census, LinkCensus, View};
use indicatif::HumanCount;
use serde_json::json;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

/// Each field, and the pattern that a work with it matches.
const FIELDS: [(&str, &str); 16] = [
    ("title", "dblp:title ?any"),
    ("year", "op:year ?any"),
    ("DOI", "op:doi ?any"),
    ("authors", "dblp:authoredBy ?any"),
    ("an author with an ORCID", "dblp:authoredBy/dblp:orcid ?any"),
    ("affiliation text", "dblp:hasSignature/op:affiliation ?any"),
    ("institution", "op:institution ?any"),
    ("venue", "dblp:publishedInStream ?any"),
    ("pages", "dblp:pagination ?any"),
    ("abstract", "swrc:abstract ?any"),
    ("subjects", "dc:subject ?any"),
    ("references", "cito:cites ?any"),
    ("citation count", "op:citedByCount ?any"),
    ("funder", "schema:funder ?any"),
    ("open access status", "op:openAccessStatus ?any"),
    ("retraction status", "op:retracted ?any"),
];

pub fn stats(store: &Path, as_json: bool) -> Outcome {
    let snapshot = snapshot(store)?;
    let (manifest, evaluator) = (&snapshot.manifest, evaluator(&snapshot));
    let view = View::new(snapshot.ledger()?, &manifest.settings)?;
    let census = ingest::census(&view)?;
    let records: u64 = census.records_by_source.values().sum();
    let link_census = ingest::link_census(&view)?;
    let counts = |patterns: &[(&'static str, &str)], prefix: &str| -> anyhow::Result<Vec<_>> {
        patterns.iter().map(|(name, pattern)| Ok((*name, count(&evaluator, &format!("{prefix} {pattern}"))?))).collect()
    };
    let classes = [
        ("people with an identifier", "dblp:Person"),
        ("people known only by name", "dblp:AmbiguousCreator"),
        ("venues", "dblp:Stream"),
        ("funders", "op:Funder"),
        ("institutions", "op:Institution"),
    ];
    let (entities, fields) = (counts(&classes, "a")?, counts(&FIELDS, "prov:wasDerivedFrom ?record ;")?);
    let named_graphs = snapshot.manifest.named_graphs;
    let mut out = io::stdout().lock();
    if as_json {
        let object = |counts: &[(&str, u64)]| {
            counts
                .iter()
                .map(|(name, count)| (name.to_lowercase().replace(' ', "_"), json!(count)))
                .collect::<serde_json::Map<_, _>>()
        };
        let mut all = json!({
            "works": manifest.works, "records": records, "triples": manifest.triples, "named_graphs": named_graphs, "base_iri": manifest.settings.base,
            "omit": manifest.settings.omit, "format": crate::store::FORMAT, "entities": object(&entities), "works_with": object(&fields),
        });
        for part in [json!(census), json!(link_census)] {
            part.as_object().into_iter().flatten().for_each(|(name, value)| all[name] = value.clone());
        }
        return done(writeln!(out, "{all:#}"));
    }
    let Census {
        records_by_source,
        works_by_sources,
        works_from_several_sources,
        disagreements,
        identifier_conflicts,
        edited_subjects,
        corrections,
        registries,
    } = census;
    writeln!(
        out,
        "{} from {}, in {}.",
        counted(manifest.works, "work"),
        counted(records, "record"),
        counted(manifest.triples, "triple")
    )?;
    writeln!(out, "{} from several sources.", counted(works_from_several_sources, "work"))?;
    writeln!(
        out,
        "{}, {}, {}.",
        counted(edited_subjects, "edited subject"),
        counted(corrections, "correction"),
        counted(named_graphs, "named graph")
    )?;
    writeln!(
        out,
        "Base IRI {}; omitted: {}.",
        manifest.settings.base,
        json!(manifest.settings.omit).to_string().replace("[]", "nothing").replace(['[', ']', '"'], "")
    )?;
    for (name, edition) in registries {
        let as_of = edition.as_of.map(|day| format!(", as of {day}")).unwrap_or_default();
        writeln!(out, "The registry {name} has {}{as_of}.", counted(edition.records, "record"))?;
    }
    let mut section = |title: &str, rows: Vec<(&str, u64)>, whole: Option<u64>| {
        writeln!(out, "\n{title}{}", if rows.is_empty() { ": none" } else { "" })?;
        rows.into_iter().try_for_each(|(name, count)| {
            let share = whole.map(|whole| format!("{:>7.1}%", 100.0 * count as f64 / whole.max(1) as f64));
            writeln!(out, "  {name:<38}{:>11}{}", HumanCount(count).to_string(), share.unwrap_or_default())
        })
    };
    section("Records by source", records_by_source.into_iter().collect(), None)?;
    section(
        "Works by their sources",
        works_by_sources.iter().map(|(sources, count)| (sources.as_str(), *count)).collect(),
        Some(manifest.works),
    )?;
    section("Mentioned by the works", entities, None)?;
    let conflicts = [("identifiers with several better ones", identifier_conflicts.len() as u64)];
    section("Conflicts: works whose sources disagree on", disagreements.into_iter().collect(), None)?;
    section("Conflicts of identity (--json lists them)", conflicts.into(), None)?;
    section("Works that have", fields, Some(manifest.works))?;
    let LinkCensus { links, stated_and_linked } = link_census;
    section("Links", links.into_iter().collect(), None)?;
    if !stated_and_linked.is_empty() {
        writeln!(out, "\n{:<40}{:>11}{:>12}", "Stated and linked", "stated", "with links")?;
    }
    for row in stated_and_linked {
        let [stated, with_links] = [row.stated, row.with_links].map(|count| HumanCount(count as u64).to_string());
        writeln!(out, "  {:<38}{stated:>11}{with_links:>12}", row.count)?;
    }
    Ok(ExitCode::SUCCESS)
}

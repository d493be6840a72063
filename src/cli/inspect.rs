//! `dump`, `show` and `stats`.

use super::progress::Progress;
use super::{Outcome, counted, done, load, terminal_width};
use crate::export::grid;
use crate::ingest::{self, Census, Shown, View};
use crate::query::{Data, Evaluator, Options, collect};
use crate::store::{Folder, Snapshot, Table, write_graph};
use crate::term;
use indicatif::HumanCount;
use oxigraph::io::RdfFormat;
use serde_json::json;
use std::io::{self, BufWriter, Write};
use std::path::Path;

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

pub fn snapshot(store: &Path) -> anyhow::Result<Snapshot> {
    Ok(ingest::open_reader(&Folder::open(store)?, &Progress::new())?.snapshot()?)
}

pub fn dump(store: &Path, format: RdfFormat) -> Outcome {
    let Snapshot { generation, manifest, .. } = snapshot(store)?;
    load::note_default_base(&manifest.settings, "`offprint rebuild --base-iri IRI` chooses another");
    done(write_graph(&generation, format, BufWriter::with_capacity(1 << 16, io::stdout().lock())))
}

pub fn show(store: &Path, id: &str, as_json: bool) -> Outcome {
    let snapshot = snapshot(store)?;
    let view = View::new(snapshot.ledger()?, &snapshot.manifest.settings)?;
    let shown = match ingest::find_work(view.ledger, id) {
        Ok(work) => ingest::show(&view, &work)?,
        Err(error) => return show_other(&snapshot, id, as_json).unwrap_or_else(|| Err(error.into())),
    };
    if as_json {
        return done(writeln!(io::stdout(), "{:#}", json!(shown)));
    }
    let Shown { iri, records, fields, edited } = shown;
    let edits = if edited.is_empty() {
        String::new()
    } else {
        format!("\nIn the graph, your edits change: {}.", edited.join(", "))
    };
    let sources = records.iter().map(|record| {
        [Some(record.format), Some(&record.id), record.version.as_deref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    });
    let disputed: Vec<_> = fields.iter().filter(|field| field.disputed).map(|field| field.name).collect();
    let rows = fields.iter().map(|field| {
        let name = format!("{}{}", field.name, if field.disputed { " *" } else { "" });
        [name]
            .into_iter()
            .chain([&field.merged].into_iter().chain(&field.said).map(|text| text.clone().unwrap_or_default()))
            .collect()
    });
    let table = grid([String::new(), "merged".into()].into_iter().chain(sources), rows, terminal_width());
    let verdict = if disputed.is_empty() {
        String::new()
    } else {
        format!("\n* The sources disagree on: {}.", disputed.join(", "))
    };
    done(writeln!(io::stdout(), "{iri}\n{table}{verdict}{edits}"))
}

/// The triples of a person, venue or organisation, by any of its identifiers. `None` if there are none.
fn show_other(snapshot: &Snapshot, id: &str, as_json: bool) -> Option<Outcome> {
    let evaluator = evaluator(snapshot);
    let iri = crate::query::resolve(&evaluator, id, &snapshot.manifest.settings.base).ok()??;
    let query = "SELECT ?property ?value { ?iri op:nameKey ?key ; ?property ?value } ORDER BY ?property ?value";
    let rows = collect(evaluator.run(query, &[("iri", &[iri.clone().into()])]).ok()?)
        .ok()
        .filter(|found| !found.rows.is_empty())?
        .rows;
    let cell = |value| crate::vocab::abbreviate(&term::text(value)).unwrap_or_else(|| term::text(value).into_owned());
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().flatten().map(cell).collect()).collect();
    Some(done(if as_json {
        writeln!(io::stdout(), "{:#}", json!({ "iri": iri.as_str(), "properties": rows }))
    } else {
        writeln!(
            io::stdout(),
            "{}\n{}",
            iri.as_str(),
            grid(["property", "value"].map(String::from), rows, terminal_width())
        )
    }))
}

pub fn evaluator(snapshot: &Snapshot) -> Evaluator {
    Evaluator::new(Data::Generation(snapshot.generation.clone()), Options::default(), None)
}

/// How many things match a pattern about `?it`.
pub fn count(evaluator: &Evaluator, pattern: &str) -> anyhow::Result<u64> {
    let rows =
        collect(evaluator.run(&format!("SELECT (COUNT(DISTINCT ?it) AS ?count) {{ ?it {pattern} }}"), &[])?)?.rows;
    Ok(rows.iter().flatten().flatten().find_map(term::number).unwrap_or_default() as u64)
}

pub fn stats(store: &Path, as_json: bool) -> Outcome {
    let snapshot = snapshot(store)?;
    let (manifest, evaluator) = (&snapshot.manifest, evaluator(&snapshot));
    let view = View::new(snapshot.ledger()?, &manifest.settings)?;
    let (census, records) = (ingest::census(&view)?, view.ledger.len(Table::Heads)?);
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
    let named_graphs = snapshot.generation.graph()?.named_graphs().count();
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
        json!(census).as_object().into_iter().flatten().for_each(|(name, value)| all[name] = value.clone());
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
    done(section("Works that have", fields, Some(manifest.works)))
}

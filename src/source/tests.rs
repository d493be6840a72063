//! Each sample in `tests/formats` gives the records in the `.expected` file beside it, and no damage to it does harm.

use super::{read, recognise};
use crate::input::{self, Item};
use crate::model::{Body, Byline, Facts, Id, NoticeRow, Organisation, Record, RegisterEntry};
use fastrand::Rng;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

fn samples() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension != "expected"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// A line for each fact, warning and reject of a file.
fn reading_of(path: &Path) -> Vec<String> {
    let mut lines = Vec::new();
    input::read(&[path.to_owned()], None, None, &mut |item| {
        match item {
            Item::Document(position, syntax, text) => match recognise(syntax, &text) {
                Ok((record, warnings)) => {
                    let stored = read(record.origin.format, &text).expect("what was recognised is read again");
                    assert_eq!(outline(&stored), outline(&record));
                    lines.push(format!("# {} at line {}", record.origin.format.name, position.line));
                    lines.extend(outline(&record));
                    lines.extend(warnings.iter().map(|warning| format!("warning: {}", warning.kind.name())));
                }
                Err(cause) => lines.push(format!("rejected: {cause}")),
            },
            Item::Rejected(_, cause) => lines.push(format!("rejected: {cause}")),
            Item::Warning(_, warning) => lines.push(format!("warning: {}", warning.detail)),
            Item::File(_) | Item::Deletion(_) | Item::Quad(_) => {}
        }
        ControlFlow::Continue(())
    });
    lines
}

fn paths<'a>(ids: impl IntoIterator<Item = &'a Id>) -> String {
    ids.into_iter().map(Id::path).collect::<Vec<_>>().join(" ")
}

fn outline(Record { origin, facts, entry }: &Record) -> Vec<String> {
    let mut lines = vec![format!("ids: {}", paths(origin.ids()))];
    match entry.as_deref() {
        Some(RegisterEntry::Body(body)) => outline_body(body, &mut lines),
        Some(RegisterEntry::Notice(row)) => outline_notice(row, &mut lines),
        None => {}
    }
    lines.extend(facts.kind.map(|kind| format!("kind: {kind:?}")));
    lines.extend(facts.date.map(|date| format!("date: {date}")));
    lines.extend(facts.fields.iter().map(|(field, text)| format!("{field:?}: {text}")));
    lines.extend(facts.lists.iter().map(|(field, text)| format!("{field:?}: {text}")));
    lines.extend(facts.flags.iter().map(|(flag, value)| format!("{flag:?}: {value}")));
    lines.extend(facts.measures.iter().map(|(measure, value)| format!("{measure:?}: {value}")));
    outline_byline("author", &facts.authors, &mut lines);
    outline_byline("editor", &facts.editors, &mut lines);
    lines.extend(facts.venue.iter().map(|venue| format!("venue: {:?} {}", venue.kind, paths(&venue.ids))));
    outline_ties(facts, &mut lines);
    lines
}

fn outline_body(body: &Body, lines: &mut Vec<String>) {
    lines.push(format!("body: {}", body.names().chain(&body.acronyms).cloned().collect::<Vec<_>>().join("; ")));
    lines.push(format!("  {}, {}", body.kinds.join(" "), body.status.unwrap().name()));
    for site in &body.sites {
        let parts = [&site.city, &site.region, &site.country].map(|part| part.clone().unwrap_or_default());
        lines.push(format!("  at: {}", parts.join(", ")));
    }
    lines.extend(body.parents.iter().map(|(id, name)| format!("  part of: {} {name}", id.path())));
    lines.extend(body.successors.iter().map(|id| format!("  succeeded by: {}", id.path())));
    lines.push(format!("  funder DOIs: {}", paths(&body.funder_dois)));
}

fn outline_notice(NoticeRow { paper, published_as, listed }: &NoticeRow, lines: &mut Vec<String>) {
    let day = listed.notice.date.map(|day| day.to_string()).unwrap_or_default();
    lines.push(format!("notice: {} on {day} of {}", listed.notice.nature.name(), paths(paper)).trim().to_owned());
    lines.extend((!published_as.is_empty()).then(|| format!("  published as: {}", paths(published_as))));
    lines.extend(listed.reason.iter().map(|reason| format!("  for: {reason}")));
}

fn outline_byline(role: &str, byline: &Byline, lines: &mut Vec<String>) {
    for person in &byline.people {
        lines.push(format!("{role}: {}", person.name()));
        lines.extend(person.family.iter().map(|family| format!("  family: {family}")));
        lines.extend(person.is_group.then(|| "  a group".to_owned()));
        lines.extend(person.is_corresponding.then(|| "  corresponding".to_owned()));
        lines.extend(person.ids.iter().map(|id| format!("  {}", id.path())));
        lines.extend(person.affiliations.iter().map(|text| format!("  at: {text}")));
        lines.extend(person.institutions.iter().map(|body| format!("  in: {}", named(body))));
    }
    lines.extend(byline.truncated.then(|| format!("{role}: and others")));
}

fn outline_ties(facts: &Facts, lines: &mut Vec<String>) {
    for funding in &facts.funding {
        lines.push(format!("funder: {} {:?}", named(&funding.funder), funding.awards));
    }
    for license in &facts.licenses {
        let start = license.start.map(|day| day.to_string());
        lines.push(format!("licence: {} for {:?} from {start:?}", license.class, license.applies_to));
    }
    lines.extend(facts.cited_by.map(|count| format!("cited by: {count}")));
    for reference in &facts.references {
        lines.push(format!("cites: [{}] {}", paths(&reference.work), reference.text.as_deref().unwrap_or("-")));
    }
    lines.extend(facts.links.iter().map(|(link, other)| format!("{link:?}: {}", other.path())));
}

fn named(body: &Organisation) -> String {
    format!("{} [{}]", body.name.as_ref().map_or("-", |(_, name)| name), paths(&body.ids))
}

#[test]
fn each_sample_gives_its_expected_records() {
    for sample in samples() {
        let expected = fs::read_to_string(sample.with_added_extension("expected")).unwrap();
        assert_eq!(reading_of(&sample), expected.lines().collect::<Vec<_>>(), "{}", sample.display());
    }
}

/// What has a meaning in one syntax or another.
const MARKS: [&str; 24] = [
    "{", "}", "\"", "\\", "@", "$", "^", "#", ",", ";", "|", "(", ")", "[", "<", ">", "&", "/", "-", "\n", "\t",
    " and ", "é", "北",
];

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..40));
    let mark = MARKS[random.usize(..MARKS.len())];
    let (range, replacement) = match random.u8(..8) {
        0 => (start..end, Vec::new()),
        1 => (start..start, bytes[start..end].repeat(3)),
        2 => (start..start, mark.repeat(300).into_bytes()),
        3 => (start..start, vec![random.u8(..)]),
        4 => (start..end.min(start + 1), mark.into()),
        5 if random.u8(..4) == 0 => (start..bytes.len(), Vec::new()),
        _ => (start..start, mark.into()),
    };
    bytes.splice(range, replacement);
}

#[test]
fn a_damaged_sample_gives_records_or_rejects_and_never_a_panic() {
    let seeds = std::env::var("OFFPRINT_TEST_SEEDS").map_or(60, |count| count.parse().unwrap());
    let scratch = tempfile::tempdir().unwrap();
    let l3s_page = Path::new(env!("CARGO_MANIFEST_DIR")).join("samples/dblp-l3s-HanJKLYKY06.txt");
    for sample in samples().into_iter().chain([l3s_page]) {
        let damaged = scratch.path().join(sample.file_name().unwrap());
        for seed in 0..seeds {
            let (mut bytes, mut random) = (fs::read(&sample).unwrap(), Rng::with_seed(seed));
            for _ in 0..random.u8(1..4) {
                mutate(&mut bytes, &mut random);
            }
            fs::write(&damaged, &bytes).unwrap();
            let outcome = std::panic::catch_unwind(|| reading_of(&damaged));
            assert!(outcome.is_ok(), "seed {seed} of {}:\n{}", sample.display(), String::from_utf8_lossy(&bytes));
        }
    }
}

//! The corrections file: a table of `action,subject,object`, as a spreadsheet saves it.

use super::contradictions::contradictions;
use crate::identity::{Correction, Corrections, Guess};
use crate::input::{self, Row};
use crate::model::text::{defused, fold, tidy};
use crate::model::{Id, Scheme, Thing};
use encoding_rs::Encoding;
use std::io::{self, Read, Write};

const COLUMNS: [&str; 3] = ["action", "subject", "object"];
/// A further column, which makes a row hold only as long as what `link` saw does.
const PROVIDED: &str = "provided";
const ONE_DOI: &str = "at most one DOI";

#[derive(Debug, thiserror::Error)]
pub enum CorrectionsError {
    #[error("no header line with the columns action, subject and object in this CSV file or workbook")]
    NoHeader,
    #[error("{}", .0.iter().map(|(line, fault)| format!("line {line}: {fault}")).collect::<Vec<_>>().join("\n"))]
    Rows(Vec<(u64, String)>),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Each correction with its line, if all of them are sound and agree.
pub fn read_corrections(
    file: impl Read,
    encoding: Option<&'static Encoding>,
    base: &str,
) -> Result<Vec<(u64, Correction)>, CorrectionsError> {
    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    let has_header = input::read_table(file, encoding, &COLUMNS, |row| match read_row(&row, base) {
        Ok(correction) => rows.extend(correction.map(|correction| (row.line, correction))),
        Err(fault) => faults.push((row.line, fault)),
    })?;
    if !has_header {
        return Err(CorrectionsError::NoHeader);
    }
    faults.extend(contradictions(&rows));
    faults.sort();
    if faults.is_empty() { Ok(rows) } else { Err(CorrectionsError::Rows(faults)) }
}

/// `None` for a comment, and for a row with nothing but notes in further columns.
fn read_row(row: &Row, base: &str) -> Result<Option<Correction>, String> {
    let [action, subject, object] = COLUMNS.map(|column| row.cell(column));
    if let Some(fault) = row.fault.as_ref().filter(|_| !action.starts_with('#') || row.swallows_others()) {
        return Err(fault.clone());
    }
    if action.starts_with('#') || [action, subject, object] == [""; 3] {
        return Ok(None);
    }
    let cells = RowCells { subject, object, base };
    let correction = match action.to_lowercase().as_str() {
        "same" => cells.pair(None).map(|[subject, object]| Correction::Same { subject, object })?,
        "different" => cells.different()?,
        "author" => cells.author()?,
        "affiliation" => cells.text().map(|(text, institution)| Correction::Affiliation { text, institution })?,
        "institution" => cells.text().map(|(text, institution)| Correction::Institution { text, institution })?,
        "cites" => cells.cites()?,
        "preprint" => {
            cells.pair(Some(Thing::Work)).map(|[subject, object]| Correction::Preprint { subject, object })?
        }
        "erratum" => cells.pair(Some(Thing::Work)).map(|[subject, object]| Correction::Erratum { subject, object })?,
        _ => {
            return Err(format!(
                "the action {action:?} is not same, different, author, affiliation, institution, cites, preprint or erratum"
            ));
        }
    };
    Ok(Some(match (correction, row.cell(PROVIDED)) {
        (Correction::Same { subject, object }, ONE_DOI) if subject.scheme().thing() == Thing::Work => {
            Correction::Duplicate { subject, object }
        }
        (Correction::Author { work, position, person }, provided) if provided.starts_with("signed ") => {
            Correction::Signed { work, position, name: provided["signed ".len()..].to_owned(), person }
        }
        (correction, _) => correction,
    }))
}

struct RowCells<'a> {
    subject: &'a str,
    object: &'a str,
    base: &'a str,
}

fn noun(thing: Thing) -> &'static str {
    match thing {
        Thing::Work => "a work",
        Thing::Person => "a person",
        Thing::Organisation => "an institution or funder",
        Thing::Venue => "a venue",
        Thing::Other => "a work, person, funder, institution or venue",
    }
}

impl RowCells<'_> {
    fn readings(&self, text: &str) -> Vec<Id> {
        let mut ids = Id::candidates(text, self.base);
        // A DOI is a funder's or a work's, by its prefix.
        let is_funders = ids.iter().any(Id::is_in_funder_registry);
        ids.retain(|id| id.scheme() != if is_funders { Scheme::Doi } else { Scheme::FunderDoi });
        ids.retain(|id| id.scheme().thing() != Thing::Other);
        ids
    }

    fn id(&self, text: &str, column: &str, thing: Thing) -> Result<Id, String> {
        let found = self.readings(text).into_iter().find(|id| id.scheme().thing() == thing);
        found.ok_or_else(|| format!("the {column} {text:?} is not the identifier of {}", noun(thing)))
    }

    /// Two things of one kind.
    fn pair(&self, wanted: Option<Thing>) -> Result<[Id; 2], String> {
        // Where a text is both a PubMed id and an ISSN, or a dblp key and a stream, it is no work.
        let mut things: Vec<_> = self.readings(self.subject).iter().map(|id| id.scheme().thing()).collect();
        things.sort_by_key(|thing| *thing == Thing::Work);
        let shared = things.iter().find(|thing| self.id(self.object, "object", **thing).is_ok());
        let thing = wanted.or(shared.or(things.first()).copied()).unwrap_or(Thing::Other);
        let subject = self.id(self.subject, "subject", thing)?;
        let object = self.id(self.object, "object", thing).map_err(|fault| match wanted {
            None => {
                format!("the object {:?} is not the identifier of the subject's kind ({})", self.object, noun(thing))
            }
            Some(_) => fault,
        })?;
        if subject == object {
            return Err("the subject and the object are one identifier".into());
        }
        Ok([subject, object])
    }

    /// It has the subject of whichever row it rejects.
    fn different(&self) -> Result<Correction, String> {
        let has_place = self.subject.contains('#') && !self.subject.ends_with('#');
        let is_identified = !self.subject.contains(' ') && !self.readings(self.subject).is_empty();
        let rejected = match self.readings(self.object).first().map(|id| id.scheme().thing()) {
            Some(Thing::Person) if has_place => self.author()?,
            Some(Thing::Work) if has_place => self.cites()?,
            Some(Thing::Organisation) if !is_identified && self.pair(None).is_err() => {
                self.text().map(|(text, institution)| Correction::Institution { text, institution })?
            }
            _ => return self.pair(None).map(|[subject, object]| Correction::Different { subject, object }),
        };
        Ok(Correction::Rejected(rejected.into()))
    }

    fn author(&self) -> Result<Correction, String> {
        let subject = self.subject;
        let placed = subject.rsplit_once('#');
        let placed = placed.and_then(|(work, position)| Some((work, position.trim().parse().ok().filter(|&n| n > 0)?)));
        let (work, position) = placed.ok_or_else(|| {
            format!("the subject {subject:?} is not a work, # and a position from 1, as in 10.1145/123#2")
        })?;
        let work = self.id(work, "subject", Thing::Work)?;
        Ok(Correction::Author { work, position, person: self.id(self.object, "object", Thing::Person)? })
    }

    fn cites(&self) -> Result<Correction, String> {
        let subject = self.subject;
        // Some of Wiley's DOIs end in `;2-#`.
        let mark = subject.match_indices('#').map(|(at, _)| at).find(|&at| !subject[..at].ends_with(";2-"));
        let parts =
            mark.map(|at| (&subject[..at], tidy(&subject[at + 1..]))).filter(|(_, text)| !fold(text).is_empty());
        let (work, text) =
            parts.ok_or_else(|| format!("the subject {subject:?} is not a work, # and the text of a reference"))?;
        let work = self.id(work, "subject", Thing::Work)?;
        Ok(Correction::Cites { work, text, cited: self.id(self.object, "object", Thing::Work)? })
    }

    fn text(&self) -> Result<(String, Id), String> {
        if fold(self.subject).is_empty() {
            return Err("the subject has no words to look for".into());
        }
        let text = tidy(self.subject.strip_prefix('\'').unwrap_or(self.subject));
        Ok((text, self.id(self.object, "object", Thing::Organisation)?))
    }
}

/// Writes what [`read_corrections`] reads. The further columns are there only where a row has a use for them.
pub fn write_corrections(own: &Corrections, guesses: &[Guess], base: &str, out: impl Write) -> io::Result<()> {
    let provided = |row: &Correction| match row {
        Correction::Duplicate { .. } => ONE_DOI.to_owned(),
        Correction::Signed { name, .. } => format!("signed {name}"),
        _ => String::new(),
    };
    let has_provisos = own.rows().iter().any(|row| !provided(row).is_empty());
    let width = if guesses.is_empty() { COLUMNS.len() + usize::from(has_provisos) } else { COLUMNS.len() + 2 };
    let mut out = csv::Writer::from_writer(out);
    out.write_record(COLUMNS.into_iter().chain([PROVIDED, "evidence"]).take(width))?;
    let guessed =
        guesses.iter().filter(|guess| !own.has(&guess.row)).map(|guess| (&guess.row, guess.evidence.as_str()));
    for (row, evidence) in own.rows().iter().map(|row| (row, "")).chain(guessed) {
        let subject = row.subject_text(base);
        out.write_record(
            &[row.action(), &defused(&subject), &row.object().iri(base), &provided(row), evidence][..width],
        )?;
    }
    out.flush()
}

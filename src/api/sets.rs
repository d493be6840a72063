//! Named sets, and reports on a selection.

use super::{Error, Store, error};
use crate::ingest::{self, Silent, View};
use crate::model::NamedSet;
use crate::query::Options;
use crate::sets::{self, MemberFinder, RowStatus};
use crate::site::{self, ReportRequest, SiteMemory};
use std::io::Write;
use std::sync::Arc;

/// What became of one identifier or name that was given to [`Store::set`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// As it was given.
    pub given: String,
    /// Whether the store holds just what was meant. A name that several people bear is never guessed at.
    pub is_found: bool,
    /// The IRI of what was found, or those of the candidates.
    pub iris: Vec<String>,
    /// What to look at, in words for a person.
    pub notes: Vec<String>,
}

impl Store {
    /// Makes or replaces a named set of identifiers and names, as `offprint set` does. Queries take it as `set`.
    ///
    /// If none of them gives a member, that is an error, and an existing set stays as it was.
    pub fn set(&self, name: &str, members: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<Member>, Error> {
        let name = NamedSet::checked_name(name).map_err(error)?;
        let rows: Vec<_> = (1..).zip(members).map(|(number, text)| sets::typed_row(text.as_ref(), number)).collect();
        let (snapshot, evaluator) = self.evaluator(Options::default())?;
        let settings = &snapshot.manifest.settings;
        let view = View::new(snapshot.ledger().map_err(error)?, settings).map_err(error)?;
        let finder = MemberFinder { evaluator: &evaluator, view: &view };
        let outcomes = rows.iter().map(|row| finder.identify(row)).collect::<Result<Vec<_>, _>>().map_err(error)?;

        let mut members = Vec::new();
        for (row, outcome) in rows.iter().zip(&outcomes) {
            members.push(Member {
                given: row.as_given(),
                is_found: outcome.status == RowStatus::Found,
                iris: outcome.holders.iter().map(|holder| holder.id.iri(&settings.base)).collect(),
                notes: outcome.notes.clone(),
            });
        }
        let set = sets::gathered(&name, Vec::new(), &rows, &outcomes);
        if set.members.is_empty() {
            return Err(error(format!("the set {name} would have no members: each name is unknown or ambiguous")));
        }
        ingest::revise_set(&self.folder, &name, |_| Some(set), &Silent).map_err(error)?;
        Ok(members)
    }

    /// Writes a report on the works that the parameters select, as `offprint report` does, and returns its warnings.
    ///
    /// `format` is `html` or `xlsx`.
    pub fn report(&self, parameters: &[(&str, &str)], format: &str, mut out: impl Write) -> Result<Vec<String>, Error> {
        if !["html", "xlsx"].contains(&format) {
            return Err(error(format!("a report has no format {format:?}, only html and xlsx")));
        }
        let arguments = parameters.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let request = ReportRequest { arguments, is_workbook: format == "xlsx", is_served: false, template: None };
        let (snapshot, evaluator) = self.evaluator(Options::default())?;
        let evaluator = Arc::new(evaluator);
        let bytes =
            site::report(request, snapshot, evaluator.clone(), SiteMemory::new(Arc::default())).map_err(error)?;
        out.write_all(&bytes).and_then(|()| out.flush()).map_err(error)?;
        Ok(std::mem::take(&mut evaluator.notes().warnings))
    }
}

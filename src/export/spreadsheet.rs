//! CSV that opens rightly in a spreadsheet.

use crate::failure::Failure;
use crate::model::text::defused;
use crate::term;
use spareval::QuerySolutionIter;
use std::io::{self, Write};

pub fn write(solutions: QuerySolutionIter<'_>, marked: bool, out: &mut impl Write) -> Result<(), Failure> {
    if marked {
        out.write_all("\u{FEFF}".as_bytes())?;
    }
    let variables = solutions.variables().to_vec();
    let mut out = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
    out.write_record(variables.iter().map(|variable| variable.as_str())).map_err(io::Error::from)?;
    for solution in solutions {
        let solution = solution?;
        let cells = (0..variables.len()).map(|at| match solution.get(at) {
            Some(number) if term::number(number).is_some() => term::text(number).into_owned(),
            Some(other) => defused(&term::text(other)).into_owned(),
            None => String::new(),
        });
        out.write_record(cells).map_err(io::Error::from)?;
    }
    Ok(out.flush()?)
}

//! Answers as the sheets of an Excel workbook. A number is a number, and text is never a formula.

use crate::failure::{Cause, Failure};
use crate::query::Evaluator;
use crate::term;
use crate::vocab::xsd;
use oxigraph::model::Term;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use spareval::QuerySolutionIter;
use std::io::Write;

// Excel's limits.
const MOST_ROWS: u32 = 1_048_576;
const LONGEST_TEXT: usize = 32_767;
const LONGEST_NAME: usize = 31;
const MOST_DIGITS: usize = 15;

const CUT: &str = " … [cut short]";
const WIDEST_COLUMN: usize = 60;

#[derive(Default)]
pub struct AnswerBook {
    book: Workbook,
    /// Of the sheets, in lower case.
    names: Vec<String>,
}

impl From<XlsxError> for Failure {
    fn from(error: XlsxError) -> Self {
        Cause::Internal.because(format!("the workbook cannot be written: {error}"))
    }
}

pub fn write(solutions: QuerySolutionIter<'_>, evaluator: &Evaluator, out: &mut impl Write) -> Result<(), Failure> {
    let mut book = AnswerBook::default();
    book.add("Answer", solutions, evaluator)?;
    Ok(out.write_all(&book.finish()?)?)
}

impl AnswerBook {
    /// `evaluator` is told of what had to be cut.
    pub fn add(&mut self, title: &str, solutions: QuerySolutionIter<'_>, evaluator: &Evaluator) -> Result<(), Failure> {
        let name = self.free_name(title);
        let sheet = self.book.add_worksheet_with_constant_memory()?.set_name(name)?;
        let variables = solutions.variables().to_vec();
        let bold = Format::new().set_bold();
        let mut widths = Vec::new();
        for (column, variable) in (0..).zip(&variables) {
            sheet.write_string_with_format(0, column, variable.as_str(), &bold)?;
            // With room for the filter's button.
            widths.push(variable.as_str().len() + 2);
        }
        let mut row = 0;
        for solution in solutions {
            let solution = solution?;
            row += 1;
            if row == MOST_ROWS {
                return Err(Cause::Usage
                    .because(format!("a sheet holds {} rows, and this answer has more; ask for CSV", row - 1)));
            }
            for (column, width) in widths.iter_mut().enumerate() {
                let Some(value) = solution.get(column) else { continue };
                *width = term::text(value).len().max(*width);
                if write_cell(sheet, row, column as u16, value)? {
                    let column = variables[column].as_str();
                    evaluator.warn(format!(
                        "a cell holds {LONGEST_TEXT} characters, so longer text in {column} is cut short"
                    ));
                }
            }
        }
        for (column, width) in (0..).zip(&widths) {
            sheet.set_column_width(column, ((*width).min(WIDEST_COLUMN) + 2) as f64)?;
        }
        if let Some(last) = widths.len().checked_sub(1) {
            sheet.set_freeze_panes(1, 0)?.autofilter(0, 0, row, last as u16)?;
        }
        Ok(())
    }

    /// The nearest to a title that Excel takes, and that no other sheet has.
    fn free_name(&mut self, title: &str) -> String {
        let allowed = title.replace(|c: char| c.is_control() || "[]:*?/\\'".contains(c), " ");
        let mut name = String::new();
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!(" {number}") };
            name = start_of(allowed.trim(), LONGEST_NAME - suffix.len()).trim_end().to_owned() + &suffix;
            // Excel keeps that name for itself.
            if !["", "history"].contains(&&*name.to_lowercase()) && !self.names.contains(&name.to_lowercase()) {
                break;
            }
        }
        self.names.push(name.to_lowercase());
        name
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Failure> {
        Ok(self.book.save_to_buffer()?)
    }
}

/// Excel counts in UTF-16.
fn start_of(text: &str, length: usize) -> &str {
    let mut units = 0;
    for (at, c) in text.char_indices() {
        units += c.len_utf16();
        if units > length {
            return &text[..at];
        }
    }
    text
}

/// Returns whether the value was cut short.
fn write_cell(sheet: &mut Worksheet, row: u32, column: u16, value: &Term) -> Result<bool, XlsxError> {
    let text = term::text(value);
    let datatype = if let Term::Literal(literal) = value { Some(literal.datatype()) } else { None };
    let number = match datatype {
        // Excel would round it.
        Some(xsd::INTEGER) if text.trim_start_matches('-').len() > MOST_DIGITS => None,
        Some(xsd::G_YEAR) => text.parse().ok(),
        _ => term::number(value).filter(|number| number.is_finite()),
    };
    if let Some(number) = number {
        sheet.write_number(row, column, number)?;
    } else if datatype == Some(xsd::BOOLEAN)
        && let Ok(truth) = text.parse()
    {
        sheet.write_boolean(row, column, truth)?;
    } else if datatype == Some(xsd::DATE)
        && let Ok(day) = ExcelDateTime::parse_from_str(&text)
    {
        sheet.write_datetime_with_format(row, column, day, &Format::new().set_num_format("yyyy-mm-dd"))?;
    } else if text.len() > LONGEST_TEXT && start_of(&text, LONGEST_TEXT).len() < text.len() {
        sheet.write_string(row, column, [start_of(&text, LONGEST_TEXT - CUT.len()), CUT].concat())?;
        return Ok(true);
    } else {
        sheet.write_string(row, column, text)?;
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sheet_gets_a_name_that_excel_takes() {
        let mut book = AnswerBook::default();
        let long = "Works by year, and by kind of work";
        let names = ["In/out: [a]?", "History", long, long, "WORKS", "works"].map(|title| book.free_name(title));
        let cut = ["Works by year, and by kind of w", "Works by year, and by kind of 2"];
        assert_eq!(names, ["In out   a", "History 2", cut[0], cut[1], "WORKS", "works 2"]);
    }
}

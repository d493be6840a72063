//! A command's own rows on standard output.

use super::console::terminal_width;
use crate::export::grid;
use crate::model::text::defused;
use std::io::{self, IsTerminal, Write};

/// A table on a terminal, else CSV.
pub fn write_listing(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> anyhow::Result<()> {
    if !io::stdout().is_terminal() {
        return write_csv(header, rows);
    }
    let header = header.iter().map(|&name| name.to_owned());
    Ok(writeln!(io::stdout(), "{}", grid(header, rows, terminal_width()))?)
}

/// No cell is a formula to a spreadsheet.
pub fn write_csv(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> anyhow::Result<()> {
    let mut out = csv::Writer::from_writer(Vec::new());
    out.write_record(header)?;
    for row in rows {
        out.write_record(row.iter().map(|cell| defused(cell).into_owned()))?;
    }
    Ok(io::stdout().write_all(&out.into_inner()?)?)
}

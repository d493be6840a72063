//! A table for a terminal.

use crate::sparql::replay::Rows;
use crate::term;
use crate::vocab::abbreviate;
use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use oxigraph::model::Term;
use std::io::{self, Write};

/// Cells wrap to fit `width`. Control characters, which could steer the terminal, become spaces.
pub fn grid(
    header: impl IntoIterator<Item = String>,
    rows: impl IntoIterator<Item = Vec<String>>,
    width: Option<u16>,
) -> Table {
    let harmless = |text: String| text.replace(|c: char| c.is_control() && c != '\n', " ");
    let mut table = Table::new();
    table.load_style(presets::UTF8_FULL_CONDENSED).set_header(header.into_iter().map(harmless));
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(harmless)));
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    table
}

pub fn write(rows: &Rows, width: Option<u16>, out: &mut impl Write) -> io::Result<()> {
    let cell = |value: &Option<Term>| match value {
        Some(Term::NamedNode(iri)) => abbreviate(iri.as_str()).unwrap_or_else(|| iri.as_str().into()),
        Some(other) => term::text(other).into_owned(),
        None => String::new(),
    };
    let header = rows.variables.iter().map(|variable| variable.as_str().to_owned());
    let mut table = grid(header, rows.rows.iter().map(|row| row.iter().map(cell).collect()), width);
    for (at, column) in table.column_iter_mut().enumerate() {
        if rows.rows.iter().filter_map(|row| row[at].as_ref()).all(|value| term::number(value).is_some()) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    writeln!(out, "{table}\n{} row{}", rows.rows.len(), if rows.rows.len() == 1 { "" } else { "s" })
}

//! DISTINCT: the first of each kind of row.

use crate::engine::classes::first_rows;
use crate::engine::table::IdTable;
use crate::engine::variables::Vars;

pub fn distinct(table: &IdTable, vars: Vars) -> IdTable {
    let table = table.only(vars).unweighted();
    let columns: Vec<_> = table.columns().map(|(_, column)| column).collect();
    table.gather(&first_rows(&columns, table.len()))
}

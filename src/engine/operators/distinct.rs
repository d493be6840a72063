//! DISTINCT: the first of each kind of row.

use crate::engine::classes::Classes;
use crate::engine::table::Table;
use crate::engine::variables::Vars;

pub fn distinct(table: &Table, vars: Vars) -> Table {
    let table = table.only(vars);
    let columns: Vec<_> = table.columns().map(|(_, column)| column).collect();
    table.gather(&Classes::of(&columns, table.len()).first_rows())
}

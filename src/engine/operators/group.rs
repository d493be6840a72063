//! GROUP BY. Groups come in no particular order.

use super::aggregate::{Members, aggregate};
use crate::engine::Declined;
use crate::engine::classes::{Classes, first_rows};
use crate::engine::execution::Evaluated;
use crate::engine::planning::Grouping;
use crate::engine::table::{IdTable, gather};
use crate::engine::terms::Terms;

pub fn group(terms: &mut Terms, table: &IdTable, grouping: &Grouping) -> Evaluated {
    if i64::try_from(table.solutions()).is_err() {
        return Err(Declined::TooLarge);
    }
    let keys = table.only(grouping.keys.iter().copied().collect()).unweighted();
    let columns: Vec<_> = keys.columns().map(|(_, column)| column).collect();
    // Without keys there is one group, even of no rows.
    let classes = (!grouping.keys.is_empty()).then(|| Classes::of(&columns, table.len()));
    let mut groups = classes.as_ref().map_or_else(IdTable::unit, |classes| keys.gather(&classes.firsts));
    let of_row = classes.as_ref().map(|classes| &classes.of_row[..]);
    for wanted in &grouping.aggregates {
        let values = wanted.input.map(|var| table.column(var));
        let all = Members {
            groups: groups.len(),
            rows: table.len(),
            of_row,
            values: values.as_deref(),
            weights: table.weights(),
        };
        let column = if let Some(vars) = wanted.distinct {
            let telling: Vec<_> = vars.iter().filter_map(|var| table.get(var)).chain(of_row).collect();
            let rows = first_rows(&telling, table.len());
            let (of_row, values) =
                (of_row.map(|groups| gather(groups, &rows)), all.values.map(|values| gather(values, &rows)));
            aggregate(
                terms,
                &wanted.function,
                Members {
                    rows: rows.len(),
                    of_row: of_row.as_deref(),
                    values: values.as_deref(),
                    weights: None,
                    ..all
                },
            )
        } else {
            aggregate(terms, &wanted.function, all)
        };
        groups = groups.with(wanted.var, column);
    }
    Ok(groups)
}

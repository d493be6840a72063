//! Oxigraph's tables, which RocksDB calls column families.

use std::ffi::CStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// The storage version.
    Default,
    /// A text's hash to the text.
    Strings,
    /// The names of the named graphs.
    Graphs,
    Dspo,
    Dpos,
    Dosp,
    Spog,
    Posg,
    Ospg,
    Gspo,
    Gpos,
    Gosp,
}

use Family::{Default, Dosp, Dpos, Dspo, Gosp, Gpos, Graphs, Gspo, Ospg, Posg, Spog, Strings};

impl Family {
    pub const ALL: [Self; 12] = [Default, Strings, Graphs, Dspo, Dpos, Dosp, Spog, Posg, Ospg, Gspo, Gpos, Gosp];

    pub fn name(self) -> &'static CStr {
        [
            c"default", c"id2str", c"graphs", c"dspo", c"dpos", c"dosp", c"spog", c"posg", c"ospg", c"gspo", c"gpos",
            c"gosp",
        ][self as usize]
    }
}

/// A table whose keys are quads.
#[derive(Clone, Copy)]
pub struct KeyOrder {
    pub family: Family,
    /// Positions within subject, predicate, object and graph. The default graph's key is empty.
    pub positions: [usize; 4],
}

pub const DEFAULT_ORDERS: [KeyOrder; 3] = [
    KeyOrder { family: Dspo, positions: [0, 1, 2, 3] },
    KeyOrder { family: Dpos, positions: [1, 2, 0, 3] },
    KeyOrder { family: Dosp, positions: [2, 0, 1, 3] },
];

pub const NAMED_ORDERS: [KeyOrder; 6] = [
    KeyOrder { family: Spog, positions: [0, 1, 2, 3] },
    KeyOrder { family: Posg, positions: [1, 2, 0, 3] },
    KeyOrder { family: Ospg, positions: [2, 0, 1, 3] },
    KeyOrder { family: Gspo, positions: [3, 0, 1, 2] },
    KeyOrder { family: Gpos, positions: [3, 1, 2, 0] },
    KeyOrder { family: Gosp, positions: [3, 2, 0, 1] },
];

//! Saved queries: files in grlc's conventions, whose parameters are bound in the algebra.

mod arguments;
mod bind;
mod catalogue;
mod file;
mod listing;
mod paging;
mod parameter;
mod placeholders;
mod selecting;

pub use arguments::{Arguments, RESERVED};
pub use bind::bind;
pub use catalogue::Catalogue;
pub use file::{Form, SavedQuery};
pub use listing::{Arrangement, count_rows};
pub use paging::{Page, Paging};
pub use parameter::{Parameter, ValueKind};

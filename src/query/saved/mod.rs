//! Saved queries: files in grlc's conventions, whose parameters are bound in the algebra.

mod arguments;
mod bind;
mod catalogue;
mod file;
mod parameter;
mod placeholders;
mod selecting;

pub use arguments::{Arguments, Page, Paging};
pub use bind::bind;
pub use catalogue::Catalogue;
pub use file::{Form, SavedQuery};
pub use parameter::{Parameter, ValueKind};

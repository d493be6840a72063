use std::sync::Arc;
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Declined {
    #[error("the read index is missing or damaged")]
    Damaged,
    #[error("our operators do not cover {0}")]
    NotCovered(&'static str),
}
pub fn evaluate(
    _: Arc<crate::index::Index>,
    _: &spargebra::Query,
    _: &crate::replay::Replays,
    _: bool,
) -> Result<(spareval::QueryResults<'static>, String), Declined> {
    Err(Declined::NotCovered("it"))
}

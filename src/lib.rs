//! offprint

#[doc(hidden)]
pub mod cli;

mod algebra;
mod engine;
mod export;
mod failure;
mod functions;
mod identity;
mod index;
mod ingest;
mod input;
mod mapping;
mod merge;
mod model;
mod order;
mod query;
mod remote;
mod replay;
mod server;
mod site;
mod source;
mod store;
mod term;
mod vocab;
mod worker;

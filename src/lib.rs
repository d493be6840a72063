//! Turns scholarly records and reference libraries into one RDF graph, and answers SPARQL over it.
//!
//! This library opens the same stores as the `offprint` program, and may do so beside it.
//!
//! ```
//! use offprint::{Query, Store};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let folder = scratch.path().join("store");
//! let store = Store::open_or_create(&folder)?;
//! let report = store.load(["samples"])?;
//! assert_eq!((report.works, report.rejects.len()), (5, 0));
//!
//! let table = store.select(&Query::saved("per-year"))?;
//! assert_eq!(table.columns[..2], ["year", "works"]);
//! assert_eq!(table.rows[0][0].as_deref(), Some("2006"));
//!
//! let mut bibtex = Vec::new();
//! let query = Query::text("SELECT ?work { ?work op:year ?_year_integer }").parameter("year", "2008");
//! store.query(&query, "bibtex", &mut bibtex)?;
//! assert!(bibtex.starts_with(b"@inproceedings{casas2008prediction,"));
//!
//! store.link()?;
//! let members = store.set("pair", ["Ryan E. Grant", "Jesus Labarta"])?;
//! assert!(members.iter().all(|member| member.is_found));
//! let mut page = Vec::new();
//! store.report(&[("set", "pair")], "html", &mut page)?;
//! assert!(String::from_utf8(page)?.contains("Overtime"));
//!
//! let mut turtle = Vec::new();
//! assert_eq!(offprint::convert(["samples"], "ttl", &mut turtle)?.triples, report.triples);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use api::{Error, Fetch, Fetched, Member, Query, Reject, Report, Store, Table, convert};

/// The program's own entry point; no part of the library's interface.
#[doc(hidden)]
pub mod cli;

// Each group imports only from those above it.

mod term;
mod vocab;

mod identity;
mod mapping;
mod matching;
mod merge;
mod model;
mod source;

mod fulltext;
mod index;
mod ingest;
mod input;
mod spill;
mod store;

mod engine;
mod failure;
mod query;
mod remote;
mod sparql;

mod assistant;
mod export;
mod fetch;
mod sets;
mod site;
mod worker;

mod api;
mod distributed;
mod server;

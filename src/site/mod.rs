//! The pages and the report. Templates in `web/templates` ask saved queries for all that they show, and escape it.

mod answers;
mod forms;
mod functions;
mod links;
mod network;
mod report;
mod things;

pub use report::{ReportRequest, report, shipped_report};

use crate::failure::{Cause, Failure};
use crate::ingest::LinkMemory;
use crate::query::Evaluator;
use crate::query::saved::{Arguments, Catalogue};
use crate::store::Snapshot;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Output, State, Value};
use rust_embed::Embed;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, OnceLock};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Embed)]
#[folder = "web/templates"]
struct Templates;

#[derive(Embed)]
#[folder = "web/static"]
struct Assets;

/// What `build.rs` took from npm. All are empty if it could not.
const LIBRARIES: [(&str, &[u8]); 3] = [
    ("yasqe.min.js", include_bytes!(concat!(env!("OUT_DIR"), "/yasqe.min.js"))),
    ("yasqe.min.css", include_bytes!(concat!(env!("OUT_DIR"), "/yasqe.min.css"))),
    ("d3-force.min.js", include_bytes!(concat!(env!("OUT_DIR"), "/d3-force.min.js"))),
];

pub fn asset(name: &str) -> Option<Cow<'static, [u8]>> {
    let library = LIBRARIES.iter().find(|(known, bytes)| *known == name && !bytes.is_empty());
    library.map(|(_, bytes)| Cow::Borrowed(*bytes)).or_else(|| Some(Assets::get(name)?.data))
}

/// What a template sees as `request`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PageRequest {
    pub template: String,
    /// The way from the page's address back to the site's, such as `../../`, which holds behind any proxy.
    pub root: String,
    /// The site's address, for the few places that need a whole one.
    pub public_root: String,
    /// What the page is about: an identifier, or the name of a saved query or of a view.
    pub subject: Option<String>,
    pub arguments: Arguments,
    /// Whether a form was sent, without which no other endpoint is called.
    pub submitted: bool,
    /// Why the first try at this page, or a download from it, failed.
    pub failure: Option<String>,
}

impl PageRequest {
    pub fn content_type(&self) -> &'static str {
        match self.template.rsplit('.').next() {
            Some("xml") => "application/xml",
            Some("txt") => "text/plain; charset=utf-8",
            _ => "text/html; charset=utf-8",
        }
    }
}

/// What lasts from one page to the next.
pub struct SiteMemory {
    catalogue: Arc<Catalogue>,
    pub links: LinkMemory,
}

impl SiteMemory {
    pub fn new(catalogue: Arc<Catalogue>) -> Arc<Self> {
        Arc::new(Self { catalogue, links: LinkMemory::default() })
    }
}

/// One page while it is rendered.
struct Visit {
    request: PageRequest,
    snapshot: Arc<Snapshot>,
    evaluator: Arc<Evaluator>,
    site: Arc<SiteMemory>,
    status: AtomicU16,
}

/// MiniJinja's own also escapes each slash, which makes addresses longer and hard to read.
fn write_escaped(out: &mut Output, state: &mut State, value: &Value) -> Result<(), minijinja::Error> {
    match value.as_str() {
        Some(text) if *state.auto_escape() == AutoEscape::Html && !value.is_safe() => {
            Ok(out.write_str(&html_escape::encode_quoted_attribute(text))?)
        }
        _ => minijinja::escape_formatter(out, state, value),
    }
}

fn environment() -> Result<Environment<'static>, minijinja::Error> {
    static COMPILED: OnceLock<Environment<'static>> = OnceLock::new();
    if let Some(environment) = COMPILED.get().filter(|_| !cfg!(debug_assertions)) {
        return Ok(environment.clone());
    }
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|name| if name == "robots.txt" { AutoEscape::None } else { AutoEscape::Html });
    environment.set_formatter(write_escaped);
    for (name, file) in Templates::iter().filter_map(|name| Some((name.clone(), Templates::get(&name)?))) {
        environment.add_template_owned(name, String::from_utf8_lossy(&file.data).into_owned())?;
    }
    COMPILED.get_or_init(|| environment.clone());
    Ok(environment)
}

impl Visit {
    fn new(
        request: PageRequest,
        snapshot: Arc<Snapshot>,
        evaluator: Arc<Evaluator>,
        site: Arc<SiteMemory>,
    ) -> Arc<Self> {
        Arc::new(Self { request, snapshot, evaluator, site, status: AtomicU16::new(200) })
    }

    fn base(&self) -> &str {
        &self.snapshot.manifest.settings.base
    }

    /// The templates, with all that they may ask.
    fn environment(self: &Arc<Self>) -> Result<Environment<'static>, minijinja::Error> {
        let mut environment = environment()?;
        let manifest = &self.snapshot.manifest;
        let first_values: BTreeMap<_, _> = self.request.arguments.iter().rev().cloned().collect();
        environment.add_global("request", Value::from(Serde(&self.request)));
        environment.add_global("args", Value::from(Serde(first_values)));
        environment.add_global("store", Value::from(Serde(manifest)));
        environment.add_global("prefixes", Value::from(Serde(BTreeMap::from(crate::vocab::PREFIXES))));
        environment.add_global("has_libraries", !LIBRARIES[0].1.is_empty());
        environment.add_global("version", env!("CARGO_PKG_VERSION"));
        // Stores that are served in turn at one address share the browser's storage.
        let folder = self.snapshot.generation.parent_folder().unwrap_or_default();
        environment.add_global("store_key", format!("{:x}", xxh3_64(folder.as_os_str().as_encoded_bytes()) as u32));
        functions::register(&mut environment, self);
        links::register(&mut environment, &self.request.root, &manifest.settings.base);
        Ok(environment)
    }
}

/// A page's status and HTML.
pub fn render(
    request: PageRequest,
    snapshot: Arc<Snapshot>,
    evaluator: Arc<Evaluator>,
    site: Arc<SiteMemory>,
) -> Result<(u16, String), Failure> {
    let visit = Visit::new(request, snapshot, evaluator, site);
    let render = || visit.environment()?.get_template(&visit.request.template)?.render(());
    // The error of an included template is the source of its includer's.
    let html = render()
        .map_err(|error| Cause::Internal.because(format!("the page failed: {:#}", anyhow::Error::new(error))))?;
    Ok((visit.status.load(Ordering::Relaxed), html))
}

//! The arguments and flags that commands have. The comments here are the text of `--help`.

use super::values::{ApiBase, api_base, base_iri, encoding, folder, origin, parameter, rdf_format, seconds};
use crate::distributed::SparkStep;
use crate::fetch::Registry;
use crate::ingest::{LoadOptions, Shape};
use crate::mapping::Part;
use crate::model::{NamedSet, Years};
use crate::query::Options;
use crate::remote::{Policy, Service};
use crate::worker::Limits;
use clap::builder::UnknownArgumentValueParser;
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use oxigraph::io::RdfFormat;
use oxigraph::model::NamedNode;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub const SERVED: Limits = Limits { workers: 16, queue: 128 };

#[derive(Args)]
pub struct FetchArguments {
    /// A DOI, an ORCID, a ROR id, an ISSN, a funder DOI, a list or sheet of those, missing-references, ror or
    /// retractions; - is standard input
    #[arg(value_name = "TARGET")]
    pub targets: Vec<String>,
    /// Ask only these [default: Crossref and OpenAlex, and DataCite for the DOIs that Crossref does not know]
    #[arg(long, value_name = "SOURCE", value_delimiter = ',', ignore_case = true)]
    pub from: Vec<Registry>,
    /// Of a person, institution, journal or funder, only the works of these years: 2024, 2020-2024, 2020-, -2024 or all
    #[arg(long, value_name = "YEARS", allow_hyphen_values = true, requires = "targets")]
    pub years: Option<Years>,
    /// How many works missing-references fetches, the most cited first [default: 100]
    #[arg(long, value_name = "N", requires = "targets")]
    pub limit: Option<NonZeroUsize>,
    /// Read this column of a sheet [default: those that say what each row is]
    #[arg(long, value_name = "NAME")]
    pub column: Vec<String>,
    /// The files' encoding, such as utf-16le [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Send a source's requests elsewhere, as in crossref=http://127.0.0.1:8000
    #[arg(long, value_name = "SOURCE=URL", value_parser = api_base)]
    pub api: Vec<ApiBase>,
    /// Show the targets that the store remembers
    #[arg(long, conflicts_with_all = ["targets", "forget"])]
    pub list: bool,
    /// Stop bringing a target, or those of a file, up to date; the works stay
    #[arg(long, value_name = "TARGET", num_args = 1.., conflicts_with = "targets")]
    pub forget: Vec<String>,
    /// Then run `link`
    #[arg(long, conflicts_with_all = ["list", "forget"])]
    pub link: bool,
    /// Then add the targets to this set
    #[arg(long, value_name = "NAME", value_parser = NamedSet::checked_name, requires = "targets")]
    pub set: Option<String>,
}

#[derive(Args)]
pub struct SetArguments {
    /// The set, which what follows replaces
    #[arg(value_parser = NamedSet::checked_name)]
    pub name: Option<String>,
    /// An identifier, a list or sheet of identifiers or names, or a library; - is standard input
    #[arg(value_name = "ID|FILE")]
    pub members: Vec<String>,
    /// The works that now have all these words
    #[arg(long = "match", value_name = "TEXT", requires = "name", allow_hyphen_values = true)]
    pub search: Option<String>,
    /// Add to the set instead of replacing it
    #[arg(long, requires = "name")]
    pub add: bool,
    /// Drop the set; its works and people stay in the store
    #[arg(long, requires = "name", conflicts_with_all = ["members", "search", "add"])]
    pub drop: bool,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

#[derive(Args)]
pub struct ReportArguments {
    /// set, match, author, institution, funder, venue, kind, from, to or parts; also title, and the references' style
    #[arg(long, short, value_name = "K=V", value_parser = parameter)]
    pub param: Vec<(String, String)>,
    /// A name that ends in .html or .xlsx
    #[arg(long, short, value_name = "FILE", required_unless_present = "show_template")]
    pub output: Option<PathBuf>,
    /// Your own template [default: report.html in the folder of --queries, or else the shipped one]
    #[arg(long, value_name = "FILE")]
    pub template: Option<PathBuf>,
    /// Write the shipped template instead, to start your own from
    #[arg(long, conflicts_with_all = ["output", "param", "template"])]
    pub show_template: bool,
    /// A folder of your own .rq files, which add to the shipped ones
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub queries: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArguments,
}

#[derive(Args)]
pub struct CorrectArguments {
    /// The corrections, or - for standard input
    #[arg(required_unless_present = "show")]
    pub file: Option<PathBuf>,
    /// Add the file's rows to the current ones
    #[arg(long, requires = "file")]
    pub add: bool,
    /// Check the file, list the affiliations that its rows would catch, and change nothing
    #[arg(long, requires = "file")]
    pub dry_run: bool,
    /// Write your current corrections instead, without the links
    #[arg(long, conflicts_with = "file")]
    pub show: bool,
    /// The file's encoding, such as windows-1252 [default: UTF-8, or as its byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

#[derive(Args)]
pub struct LoadArguments {
    /// Files, folders and archives; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Args)]
pub struct ConvertArguments {
    #[command(flatten)]
    pub load: LoadArguments,
    /// nt, ttl, nq, trig, rdf, jsonld or n3
    #[arg(long, default_value = "nt", value_parser = rdf_format)]
    pub format: RdfFormat,
    /// Apply identity corrections, as `correct` does
    #[arg(long, value_name = "FILE")]
    pub corrections: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputArguments {
    /// The named graph for RDF that names none [default: the default graph, as your edit]
    #[arg(long, value_name = "IRI", value_parser = |text: &str| NamedNode::new(text))]
    graph: Option<NamedNode>,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Load nothing if any input is rejected
    #[arg(long)]
    strict: bool,
    /// Write every reject and warning to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub shape: ShapeArguments,
}

impl From<&InputArguments> for LoadOptions {
    fn from(input: &InputArguments) -> Self {
        Self {
            graph: input.graph.clone(),
            encoding: input.encoding,
            strict: input.strict,
            replace: false,
            report: input.report.clone(),
            shape: input.shape.clone().into(),
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "The graph (a store remembers these)")]
pub struct ShapeArguments {
    /// Where minted IRIs lie: the server's public address and /id/ [default: http://localhost:7878/id/]
    #[arg(long, value_name = "IRI", value_parser = base_iri)]
    base_iri: Option<String>,
    /// Parts to leave out, joined by commas; `none` brings all back
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = ["legacy", "scores", "abstracts", "reference-text", "none"])]
    omit: Option<Vec<String>>,
}

impl From<ShapeArguments> for Shape {
    fn from(shape: ShapeArguments) -> Self {
        let parts = |names: Vec<String>| {
            Part::NAMES
                .into_iter()
                .filter(|(name, _)| names.iter().any(|given| given == name))
                .map(|(_, part)| part)
                .collect()
        };
        Self { base: shape.base_iri, omit: shape.omit.map(parts) }
    }
}

#[derive(Args)]
pub struct ServeArguments {
    /// Files, folders and archives to load first
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Run `link` before serving
    #[arg(long)]
    pub link: bool,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7878")]
    pub bind: String,
    #[arg(long, hide = true, value_parser = UnknownArgumentValueParser::suggest("write --bind 127.0.0.1:PORT"))]
    port: Option<String>,
    /// A folder of your own .rq files; changes are seen without a restart
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub queries: Option<PathBuf>,
    /// Let pages of this origin, or of any with '*', call the server
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    pub cors: Vec<String>,
    /// Log the text of a query that takes this long
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    pub slow_query: Duration,
    /// How many queries run at once
    #[arg(long, value_name = "N", default_value_t = SERVED.workers as u16, value_parser = clap::value_parser!(u16).range(1..), help_heading = "Limits")]
    pub workers: u16,
    /// How many requests may wait for a worker; further ones get 503
    #[arg(long, value_name = "N", default_value_t = SERVED.queue, help_heading = "Limits")]
    pub queue: usize,
    /// The largest body of a request
    #[arg(long, value_name = "MB", default_value_t = 8, help_heading = "Limits")]
    pub max_request_size: usize,
    #[command(flatten)]
    pub engine: EngineArguments,
    #[command(flatten)]
    pub input: InputArguments,
}

#[derive(Args)]
pub struct McpArguments {
    /// A folder of your own .rq files, which add to the shipped ones
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub queries: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArguments,
}

#[derive(Args)]
pub struct QueryArguments {
    /// SPARQL text, a file, a saved query's name, or - for standard input
    #[arg(value_name = "TEXT|FILE|NAME")]
    pub query: String,
    /// table, csv, excel, xlsx, tsv, json, xml, bibtex, csl, ris, references, references-html, graphml; for a graph ttl, nt, rdf, jsonld...
    /// [default: table on a terminal, else csv; ttl for a graph]
    #[arg(long, value_name = "F")]
    pub format: Option<String>,
    /// A value for a parameter of a saved query; repeat a name to match any of its values. For references, style=NAME or
    /// style=FILE.csl
    #[arg(long, short, value_name = "K=V", value_parser = parameter)]
    pub param: Vec<(String, String)>,
    /// A folder of your own .rq files, which add to the shipped ones
    #[arg(long, value_name = "DIR", value_parser = folder)]
    pub queries: Option<PathBuf>,
    /// Also report, on standard error, the engine, the plan and the requests to other endpoints
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub engine: EngineArguments,
}

#[derive(Args)]
pub struct StepArguments {
    pub step: SparkStep,
    /// Which run of a repeated step this is, from 0
    #[arg(long, default_value_t = 0)]
    pub round: u8,
    /// The lines that every partition gets whole
    #[arg(long, value_name = "FILE")]
    pub shared: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    pub corrections: Option<PathBuf>,
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    #[command(flatten)]
    pub shape: ShapeArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Engine {
    Auto,
    Oxigraph,
}

#[derive(Args)]
pub struct EngineArguments {
    /// auto uses the read index where its operators cover a query; oxigraph never does
    #[arg(long, value_enum, default_value = "auto")]
    engine: Engine,
    /// Stop a query after this long; 0 for never [default: 30 for serve and mcp, else never]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// Stop a query that needs more memory; 0 for no limit [default: 1024 for serve and mcp, else 4096]
    #[arg(long, value_name = "MB", help_heading = "Limits")]
    pub max_memory: Option<u64>,
    #[command(flatten)]
    remote: RemoteArguments,
}

impl From<&EngineArguments> for Options {
    fn from(arguments: &EngineArguments) -> Self {
        Self {
            reference_only: arguments.engine == Engine::Oxigraph,
            remote: arguments.remote.clone().into(),
            max_megabytes: None,
        }
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Other endpoints")]
pub struct RemoteArguments {
    /// Allow an endpoint besides dblp's. IRI=URL sends its requests to URL; IRI=graph:G answers them from a named graph
    #[arg(long, value_name = "IRI[=TARGET]")]
    service: Vec<Service>,
    /// The largest reply that is read from another endpoint
    #[arg(long, value_name = "MB", default_value_t = Policy::default().max_reply_megabytes)]
    max_reply_size: u64,
}

impl From<RemoteArguments> for Policy {
    fn from(remote: RemoteArguments) -> Self {
        Self { services: remote.service, max_reply_megabytes: remote.max_reply_size, turnstile: None }
    }
}

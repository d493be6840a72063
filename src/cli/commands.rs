//! The commands. The comments here are the text of `--help`.

use super::arguments::{
    ConvertArguments, CorrectArguments, EngineArguments, FetchArguments, LoadArguments, McpArguments, QueryArguments,
    RemoteArguments, ReportArguments, ServeArguments, SetArguments, ShapeArguments, StepArguments,
};
use super::help::{EXAMPLES, FETCH_EXAMPLES, MCP_EXAMPLES, REPORT_EXAMPLES, SET_EXAMPLES};
use super::values::{folder, rdf_format};
use clap::{CommandFactory, Parser, Subcommand};
use oxigraph::io::RdfFormat;
use std::path::PathBuf;

pub const STORE_VARIABLE: &str = "OFFPRINT_STORE";
pub const DEFAULT_STORE: &str = "offprint-data";

/// Turns scholarly records into one RDF graph, and answers questions about it
#[derive(Parser)]
#[command(name = "offprint", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    /// The store's folder
    #[arg(long, global = true, value_name = "DIR", env = STORE_VARIABLE, default_value = DEFAULT_STORE)]
    pub store: PathBuf,
    #[command(subcommand)]
    pub command: Command,
}

/// Without the hidden commands, which completion scripts would offer.
pub fn public_command() -> clap::Command {
    let all = Cli::command();
    clap::Command::new("offprint")
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
}

#[derive(Subcommand)]
pub enum Command {
    /// Download the records of DOIs, people, institutions or journals
    ///
    /// Without a target, it brings all earlier ones up to date. It can be stopped at any time. What has come is kept, and the same command goes on from there.
    #[command(after_help = FETCH_EXAMPLES)]
    Fetch(FetchArguments),
    /// Add or refresh records from files: a library, an export, RDF
    ///
    /// A file is known by its content: Crossref, OpenAlex, DataCite, PubMed, dblp and MetaCan records; exports of Scopus,
    /// Web of Science and Lens; BibTeX, RIS and CSL-JSON; ROR's dump and Retraction Watch's table; and RDF.
    Load {
        /// Also drop the records that these paths gave before and no longer have, unless another path gave them too
        #[arg(long)]
        replace: bool,
        /// Then run `link`
        #[arg(long)]
        link: bool,
        #[command(flatten)]
        load: LoadArguments,
    },
    /// Join duplicates, people, affiliations, references and funders
    ///
    /// It joins only what is surely the same. The links are kept apart from your corrections, which override them. Each run starts again from the unlinked graph.
    /// What is doubtful is left to the suggest-* queries.
    Link {
        /// Write the links and your own corrections instead, as one corrections file with the evidence
        #[arg(long, conflicts_with = "undo")]
        show: bool,
        /// Drop all links instead
        #[arg(long)]
        undo: bool,
    },
    /// Keep a named set of people, works, organisations or venues
    ///
    /// Without a name, it lists the sets. Each row is reported as found, ambiguous or unknown. A name that several people bear is never guessed at.
    #[command(after_help = SET_EXAMPLES)]
    Set(SetArguments),
    /// Write a report on some works, as a page or a workbook
    #[command(after_help = REPORT_EXAMPLES)]
    Report(ReportArguments),
    /// Serve the site, SPARQL and the saved queries
    ///
    /// Any paths are loaded first. The server is read-only unless OFFPRINT_WRITE_TOKEN is set; a write then has to send it as a bearer token.
    Serve(ServeArguments),
    /// Answer an AI assistant, by the Model Context Protocol
    ///
    /// The assistant's program starts this command, and talks to it on standard input and output. Its tools only read,
    /// within the limits that `serve` has.
    #[command(after_help = MCP_EXAMPLES)]
    Mcp(McpArguments),
    /// Run a saved query by its name, or SPARQL as text or in a file
    Query(QueryArguments),
    /// List the saved queries, or show one's parameters and text
    Queries {
        /// The saved query to show
        name: Option<String>,
        /// A folder of your own .rq files, which add to the shipped ones
        #[arg(long, value_name = "DIR", value_parser = folder)]
        queries: Option<PathBuf>,
    },
    /// Write what `load` and then `dump` would, without keeping a store
    Convert(ConvertArguments),
    /// Write the default graph, or every graph in nq and trig
    Dump {
        /// nt, ttl, nq, trig, rdf, jsonld or n3
        #[arg(long, default_value = "nt", value_parser = rdf_format)]
        format: RdfFormat,
    },
    /// Show a work beside its sources, or a person, venue or body
    Show {
        /// A DOI in any spelling, an ORCID, a ROR, an ISSN, or an id of dblp, OpenAlex, PubMed, arXiv or a vendor
        id: String,
        /// Write JSON instead of a table
        #[arg(long)]
        json: bool,
    },
    /// Count works, sources and conflicts, and what the works lack
    Stats {
        /// Write JSON instead of tables
        #[arg(long)]
        json: bool,
    },
    /// Drop works, with the records of every source
    Remove {
        /// DOIs in any spelling, or ids of dblp, OpenAlex, PubMed, arXiv or a vendor
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Run a SPARQL Update; its edits outlive refreshes and rebuilds
    Update {
        /// The update, a file that holds it, or - for standard input
        #[arg(value_name = "TEXT|FILE")]
        update: String,
        #[command(flatten)]
        engine: EngineArguments,
    },
    /// Add dblp's record for each work that the store holds, by DOI
    ///
    /// It can be stopped at any time; the next run goes on with the DOIs that are left.
    Enrich {
        #[command(flatten)]
        remote: RemoteArguments,
        /// Also ask about the DOIs of earlier runs
        #[arg(long)]
        again: bool,
        /// Write the DOIs that dblp did not know to this file, instead of to standard output
        #[arg(long, value_name = "FILE")]
        report: Option<PathBuf>,
    },
    /// Replace your corrections with those in a file, or add to them
    ///
    /// The file is CSV or a workbook with the columns action, subject and object. The actions are same, different, author,
    /// affiliation, institution, cites, preprint and erratum. Without --add it is the whole set, so taking a row out undoes it.
    Correct(CorrectArguments),
    /// Test every checksum, and that the graph follows from the records
    Verify,
    /// Derive the graph anew from the records, edits and corrections
    Rebuild {
        /// Give up all your edits of the default graph, and the RDF that was loaded into it
        #[arg(long)]
        drop_edits: bool,
        /// Give up all named graphs
        #[arg(long)]
        drop_named_graphs: bool,
        #[command(flatten)]
        shape: ShapeArguments,
    },
    /// Copy the store into a new folder, which is then a store itself
    Backup {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Write a completion script for a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
    /// Answer the jobs of the process that started this one
    #[command(hide = true)]
    Worker,
    /// Run one step of a conversion on Spark
    #[command(hide = true)]
    Step(StepArguments),
}

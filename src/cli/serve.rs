//! `serve`.

use super::arguments::{EngineArguments, ServeArguments};
use super::console::{Outcome, counted, done, say};
use super::progress::Progress;
use super::{link, load, next_step, query};
use crate::ingest::{self, LoadOptions};
use crate::server::{self, Config};
use crate::store::Folder;
use crate::worker::{Limits, Setup};
use anyhow::anyhow;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

const TIMEOUT: Duration = Duration::from_secs(30);
const MEGABYTES: u64 = 1024;

pub fn serve(store: &Path, arguments: ServeArguments) -> Outcome {
    let bind = || {
        TcpListener::bind(&arguments.bind).map_err(|error| {
            anyhow!("cannot listen on {}: {error}; name another HOST:PORT with --bind", arguments.bind)
        })
    };
    // A port that is taken should be known before a long load, and not seem open during it.
    drop(bind()?);
    let shape = LoadOptions::from(&arguments.input).shape;
    if !arguments.paths.is_empty() || shape.base.is_some() || shape.omit.is_some() {
        load::load(store, &arguments.paths, &arguments.input, false, arguments.link)?;
    } else if arguments.link {
        link::link(store)?;
    }
    let folder = Folder::open_or_create(store)?;
    let manifest = ingest::ensure_store(&folder, &Progress::new())?.snapshot()?.manifest;

    // Each connection is a file, and the usual soft limit is a thousand or fewer.
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(
        Resource::Nofile,
        Rlimit { current: Some(files.maximum.unwrap_or(10_240).min(65_536)).max(files.current), ..files },
    );
    start_log();
    let socket = bind()?;
    let mut address = socket.local_addr()?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let write_token = std::env::var("OFFPRINT_WRITE_TOKEN")
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty());
    let access = if write_token.is_some() { "writes need the token" } else { "read-only" };
    let config = Config {
        limits: Limits { workers: arguments.workers.into(), queue: arguments.queue },
        cors: arguments.cors,
        write_token,
        max_request_megabytes: arguments.max_request_size,
        slow: arguments.slow_query,
        setup: setup(store, arguments.queries, &arguments.engine),
    };
    let greet = || {
        let works = counted(manifest.works, "work");
        say(format_args!("Serving {works} at http://{address}/ ({access}). Ctrl-C stops it."));
        next_step::suggest("open that address in a browser. Programs ask at /sparql, and assistants at /mcp", store);
    };
    done(server::serve(socket, folder, manifest.settings.base, config, greet))
}

/// With a server's limits, where the flags name none.
pub fn setup(store: &Path, queries: Option<PathBuf>, engine: &EngineArguments) -> Setup {
    Setup { queries, ..query::setup(store, engine, TIMEOUT, MEGABYTES) }
}

/// Libraries' lines are left out, since the protocol's has several for every request.
pub fn start_log() {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    log.finish().with(Targets::new().with_target("offprint", Level::INFO)).init();
}

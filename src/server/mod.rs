//! The door for HTTP and for assistants. It reads requests and hands them to workers; it never parses or runs a query.

mod api;
mod budget;
mod dispatch;
mod graph_store;
mod guard;
mod linked_data;
mod listener;
mod mcp;
mod monitor;
mod pages;
mod request;
mod sparql;

use crate::store::{Folder, Reader, ScratchFolder};
use crate::worker::{Job, Limits, Pool, Setup};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderName, HeaderValue, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use monitor::Metrics;
use std::io;
use std::net::TcpListener;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tower_http::compression::predicate::SizeAbove;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, CorsLayer};

const HINT: HeaderName = HeaderName::from_static("offprint-hint");
const IDLE_WORKER_LIFE: Duration = Duration::from_secs(120);

pub struct Config {
    pub setup: Setup,
    pub limits: Limits,
    /// Origins, or `*`.
    pub cors: Vec<String>,
    pub write_token: Option<String>,
    pub max_request_megabytes: usize,
    pub slow: Duration,
}

struct Server {
    config: Config,
    pool: Arc<Pool>,
    bodies: Arc<budget::BodyBudget>,
    reader: Mutex<Reader>,
    base: String,
    is_loopback: bool,
    metrics: Metrics,
    is_repairing: AtomicBool,
}

type State = axum::extract::State<Arc<Server>>;

/// Serves until SIGTERM or Ctrl-C. `on_ready` is called once those would be heard.
pub fn serve(
    socket: TcpListener,
    folder: Folder,
    base: String,
    config: Config,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    let is_loopback = socket.local_addr()?.ip().to_canonical().is_loopback();
    run(folder, base, config, is_loopback, async |server| {
        listener::accept(socket, router(&server), server.config.limits, on_ready).await
    })
}

/// Serves one assistant on the standard streams, until its input ends.
pub fn serve_assistant(folder: Folder, base: String, config: Config) -> io::Result<()> {
    run(folder, base, config, true, mcp::on_standard_streams)
}

/// Keeps a pool of workers for as long as `listen` runs.
fn run(
    folder: Folder,
    base: String,
    mut config: Config,
    is_loopback: bool,
    listen: impl AsyncFnOnce(Arc<Server>) -> io::Result<()>,
) -> io::Result<()> {
    let turnstile = ScratchFolder::new().ok();
    config.setup.options.remote.turnstile = turnstile.as_ref().map(|folder| folder.path().into());
    let server = Arc::new(Server {
        pool: Pool::new(config.setup.clone(), config.limits)?,
        bodies: budget::BodyBudget::of(&config),
        config,
        reader: Mutex::new(Reader::new(folder)),
        base,
        is_loopback,
        metrics: Metrics::new(),
        is_repairing: AtomicBool::new(false),
    });
    // The workers need the cores more.
    let threads = std::thread::available_parallelism()?.get().div_ceil(2);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let outcome = runtime.block_on(async {
        report_faulty_queries(&server).await;
        let pool = server.pool.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(IDLE_WORKER_LIFE / 4).await;
                pool.retire(IDLE_WORKER_LIFE);
            }
        });
        listen(server.clone()).await
    });
    server.pool.retire(Duration::ZERO);
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}

async fn report_faulty_queries(server: &Server) {
    let faults = async {
        let mut answer = server.pool.start(&Job::CheckQueries).await?;
        answer.head().await?;
        answer.whole_body().await
    };
    let faults = faults.await.unwrap_or_else(|failure| failure.message.into_bytes());
    for fault in String::from_utf8_lossy(&faults).lines() {
        tracing::warn!("saved query {fault}");
    }
}

fn router(server: &Arc<Server>) -> Router {
    let mut router = Router::new()
        .route("/sparql", get(sparql::endpoint).post(sparql::endpoint))
        .route("/mcp", any(mcp::endpoint))
        .route("/store", any(graph_store::endpoint))
        .route("/store/{*graph}", any(graph_store::endpoint))
        .route("/api/{name}", get(api::saved_query).post(api::saved_query))
        .route("/download/{name}", get(api::download).post(api::download))
        .route("/report", get(api::report).post(api::report))
        .route("/report.html", get(api::report))
        .route("/report.xlsx", get(api::report))
        .route("/openapi.json", get(api::openapi))
        .route("/resource", get(linked_data::resource))
        .route("/doi/{*doi}", get(linked_data::doi))
        .route("/id/{*path}", get(linked_data::minted))
        .route("/ontology", get(linked_data::ontology))
        .route("/.well-known/void", get(linked_data::void))
        .route("/", get(pages::plain))
        .route("/search", get(pages::plain))
        .route("/selection/{view}", get(pages::selection))
        .route("/sets", get(pages::plain))
        .route("/review", get(pages::plain))
        .route("/complete", get(pages::plain))
        .route("/sitemap.xml", get(pages::plain))
        .route("/robots.txt", get(pages::plain))
        .route("/editor", get(pages::plain))
        .route("/queries", get(pages::plain))
        .route("/queries/{name}", get(pages::form).post(pages::form))
        .route("/static/{name}", get(pages::asset))
        .route("/health", get(monitor::health))
        .route("/metrics", get(monitor::metrics))
        .fallback(linked_data::elsewhere)
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(server.clone(), guard::guard))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(SizeAbove::new(1024)));
    if !server.config.cors.is_empty() {
        router = router.layer(cors(&server.config.cors));
    }
    router.layer(from_fn_with_state(server.clone(), monitor::observe)).with_state(server.clone())
}

fn cors(origins: &[String]) -> CorsLayer {
    let listed = || AllowOrigin::list(origins.iter().filter_map(|origin| HeaderValue::from_str(origin).ok()));
    CorsLayer::new()
        .allow_origin(if origins.iter().any(|origin| origin == "*") { AllowOrigin::any() } else { listed() })
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::LINK, header::RETRY_AFTER, header::LOCATION, header::CONTENT_DISPOSITION, HINT])
        .max_age(Duration::from_secs(3600))
}

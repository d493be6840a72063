//! For the operator: the log, `/health` and `/metrics`.

use super::request::Refusal;
use super::{Server, State};
use crate::failure::Failure;
use crate::query::Notes;
use crate::store::Manifest;
use axum::extract::{MatchedPath, Request};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use std::sync::{Arc, PoisonError};
use std::time::Instant;

type MetricLabels<const N: usize> = [(&'static str, String); N];

const GAUGES: [(&str, &str); 5] = [
    ("workers_busy", "Workers that are answering a request"),
    ("requests_waiting", "Requests that wait for a worker"),
    ("generation", "The number of the store's current generation"),
    ("works", "Works in the store"),
    ("triples", "Triples in the default graph"),
];

pub struct Metrics {
    registry: Registry,
    requests: Family<MetricLabels<2>, Counter>,
    durations: Family<MetricLabels<1>, Histogram>,
    jobs: Family<MetricLabels<1>, Counter>,
    fallbacks: Counter,
    gauges: [Gauge; 5],
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("offprint"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9))),
            jobs: Family::default(),
            fallbacks: Counter::default(),
            gauges: Default::default(),
        };
        metrics.registry.register("requests", "Requests, by route and status", metrics.requests.clone());
        metrics.registry.register(
            "request_duration_seconds",
            "Time until a response starts, by route",
            metrics.durations.clone(),
        );
        metrics.registry.register("jobs", "Jobs for workers, by outcome", metrics.jobs.clone());
        metrics.registry.register(
            "oxigraph_evaluations",
            "Jobs that needed oxigraph's evaluator",
            metrics.fallbacks.clone(),
        );
        for ((name, help), gauge) in GAUGES.into_iter().zip(&metrics.gauges) {
            metrics.registry.register(name, help, gauge.clone());
        }
        metrics
    }

    pub fn count_job(&self, notes: &Notes, failure: Option<&Failure>) {
        let outcome = failure.map_or("ok".into(), |failure| format!("{:?}", failure.cause).to_lowercase());
        self.jobs.get_or_create(&[("outcome", outcome)]).inc();
        self.fallbacks.inc_by(notes.used_reference.into());
    }
}

/// Logs when dropped, so that a request whose client left has its line too.
struct Line {
    server: Arc<Server>,
    route: String,
    request: String,
    started: Instant,
    status: u16,
}

/// nginx's status for a client that left.
const CLIENT_LEFT: u16 = 499;

impl Drop for Line {
    fn drop(&mut self) {
        let (metrics, elapsed) = (&self.server.metrics, self.started.elapsed().as_secs_f64());
        metrics.requests.get_or_create(&[("route", self.route.clone()), ("status", self.status.to_string())]).inc();
        metrics.durations.get_or_create(&[("route", self.route.clone())]).observe(elapsed);
        tracing::info!("{} {} {:.1} ms", self.request, self.status, elapsed * 1000.0);
    }
}

pub async fn observe(server: State, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let said = format!("{} {}", request.method(), request.uri().path());
    let mut line = Line { server: server.0, route, request: said, started: Instant::now(), status: CLIENT_LEFT };
    let response = next.run(request).await;
    line.status = response.status().as_u16();
    drop(line);
    response
}

async fn manifest(server: &Arc<Server>) -> Result<Manifest, Refusal> {
    let server = server.clone();
    let read = move || {
        server
            .reader
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .snapshot()
            .map(|snapshot| snapshot.manifest)
            .map_err(|error| error.to_string())
    };
    tokio::task::spawn_blocking(read)
        .await
        .unwrap_or_else(|error| Err(error.to_string()))
        .map_err(|error| Refusal(StatusCode::SERVICE_UNAVAILABLE, error))
}

/// Ready means that the store can be read; busy workers do not change that.
pub async fn health(server: State) -> Result<Response, Refusal> {
    let Manifest { generation, works, triples, .. } = manifest(&server).await?;
    let body = serde_json::json!({ "status": "ok", "generation": generation, "works": works, "triples": triples });
    Ok(([(header::CONTENT_TYPE, "application/json")], format!("{body}\n")).into_response())
}

pub async fn metrics(server: State) -> Result<Response, Refusal> {
    let (manifest, (busy, waiting)) = (manifest(&server).await.unwrap_or_default(), server.pool.load());
    for (gauge, value) in server.metrics.gauges.iter().zip([
        busy as u64,
        waiting as u64,
        manifest.generation,
        manifest.works,
        manifest.triples,
    ]) {
        gauge.set(value.cast_signed());
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &server.metrics.registry)
        .map_err(|error| Refusal(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text).into_response())
}

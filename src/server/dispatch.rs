//! From a job to an HTTP response.

use super::guard::DOCUMENT_POLICY;
use super::request::Refusal;
use super::{HINT, Server};
use crate::failure::{Cause, Failure};
use crate::query::Notes;
use crate::worker::{Job, ReplyHead, RunningJob, Written};
use axum::body::Body;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, PoisonError};
use std::time::Instant;
use tokio::sync::mpsc;

const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b'%');

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(StatusCode::from_u16(failure.cause.http_status()).unwrap_or_default(), failure.message)
    }
}

/// A job under way. However it ends, even by its client leaving, a slow one is logged.
struct Run {
    server: Arc<Server>,
    job: Arc<Job>,
    started: Instant,
}

impl Drop for Run {
    fn drop(&mut self) {
        let elapsed = self.started.elapsed();
        if elapsed >= self.server.config.slow {
            tracing::warn!(ms = elapsed.as_millis(), query = ?self.job.summary().chars().take(10_000).collect::<String>(), "slow");
        }
    }
}

impl Run {
    fn conclude(&self, notes: &Notes, failure: Option<&Failure>) {
        notes.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        if let Some(failure) =
            failure.filter(|failure| matches!(failure.cause, Cause::Internal | Cause::DiskFull | Cause::Remote))
        {
            tracing::error!(error = ?failure.message, "failed");
        }
        self.server.metrics.count_job(notes, failure);
        if notes.index_unusable && !self.server.is_repairing.swap(true, Relaxed) {
            let server = self.server.clone();
            tokio::task::spawn_blocking(move || server.repair_index());
        }
    }

    async fn respond(self) -> Result<(Response, ReplyHead), Failure> {
        if self.job.writes() {
            let Written { outcome, notes } = self.server.pool.write(self.job.clone(), || ()).await;
            self.conclude(&notes, outcome.as_ref().err());
            let (head, body) = outcome?;
            return Ok(response(head, body.into()));
        }
        let mut answer = self
            .server
            .pool
            .start(&self.job)
            .await
            .inspect_err(|failure| self.conclude(&Notes::default(), Some(failure)))?;
        let head = answer.head().await.inspect_err(|failure| self.conclude(&answer.notes, Some(failure)))?;
        let body = if head.is_whole {
            let body = answer.whole_body().await;
            self.conclude(&answer.notes, body.as_ref().err());
            Body::from(body?)
        } else {
            self.stream(answer)
        };
        Ok(response(head, body))
    }

    /// A task of its own moves the body, so that a client that stops reading cannot outstay the deadline.
    fn stream(self, mut answer: RunningJob) -> Body {
        let (sender, chunks) = mpsc::channel::<Option<Vec<u8>>>(2);
        tokio::spawn(async move {
            let deadline = answer.deadline;
            let pump = async {
                loop {
                    let chunk = answer.chunk().await?;
                    let is_last = chunk.is_none();
                    if sender.send(chunk).await.is_err() || is_last {
                        return Ok(());
                    }
                }
            };
            let expiry = async {
                match deadline {
                    Some(deadline) => tokio::time::sleep_until(deadline).await,
                    None => std::future::pending().await,
                }
            };
            let outcome: Result<(), Failure> = tokio::select! {
                outcome = pump => outcome,
                () = expiry => Err(self.server.pool.timed_out()),
                () = sender.closed() => Ok(()),
            };
            if let Err(failure) = &outcome {
                tracing::warn!(error = ?failure.message, "transfer broken off");
            }
            self.conclude(&answer.notes, outcome.as_ref().err());
        });
        // Without its end mark the body fails, which breaks the transfer.
        let body = futures_util::stream::unfold(Some(chunks), async |chunks| {
            let mut chunks = chunks?;
            match chunks.recv().await {
                Some(chunk) => Some((Ok(chunk?), Some(chunks))),
                None => Some((Err(io::Error::other("the answer was cut short")), None)),
            }
        });
        Body::from_stream(body.fuse())
    }
}

fn response(head: ReplyHead, body: Body) -> (Response, ReplyHead) {
    let status = StatusCode::from_u16(head.status).unwrap_or_default();
    if status == StatusCode::NO_CONTENT {
        return (status.into_response(), head);
    }
    let mut response =
        (status, [(header::CONTENT_TYPE, head.content_type.as_str()), (header::VARY, "accept")], body).into_response();
    for hint in &head.hints {
        let ascii = percent_encoding::utf8_percent_encode(hint, ESCAPED).to_string();
        if let Ok(value) = HeaderValue::from_str(&ascii) {
            response.headers_mut().append(HINT, value);
        }
    }
    if head.extension == "html" {
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(DOCUMENT_POLICY));
    }
    (response, head)
}

impl Server {
    /// Also gives what the worker said of its answer.
    pub(super) async fn dispatch_with_head(self: &Arc<Self>, job: Job) -> Result<(Response, ReplyHead), Refusal> {
        Ok(Run { server: self.clone(), job: job.into(), started: Instant::now() }.respond().await?)
    }

    pub(super) async fn dispatch(self: &Arc<Self>, job: Job) -> Result<Response, Refusal> {
        Ok(self.dispatch_with_head(job).await?.0)
    }

    fn repair_index(&self) {
        let generation =
            self.reader.lock().unwrap_or_else(PoisonError::into_inner).snapshot().map(|snapshot| snapshot.generation);
        tracing::warn!(
            "the read index is missing or damaged, or the text index; queries go to oxigraph, and searches wait, until it is rebuilt"
        );
        match generation.and_then(|generation| generation.sound_index().and_then(|_| generation.mend_text())) {
            Ok(_) => tracing::info!("the read index is rebuilt"),
            Err(error) => {
                tracing::error!("cannot rebuild the read index, and will try again in a minute: {error}");
                std::thread::sleep(std::time::Duration::from_secs(60));
            }
        }
        self.is_repairing.store(false, Relaxed);
    }
}

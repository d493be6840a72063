//! Accepting connections, and stopping cleanly.

use crate::worker::Limits;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;

/// For a request's headers, and so also for an idle connection.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// How long requests under way may take to finish, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(10);
/// How many connections there may be, beside one for each worker and each place of the queue.
const SPARE_CONNECTIONS: usize = 1024;
/// What one connection may buffer, and so the limit of a request's line and headers.
const BUFFER_BYTES: usize = 128 << 10;

pub async fn accept(
    socket: std::net::TcpListener,
    router: Router,
    limits: Limits,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    socket.set_nonblocking(true)?;
    let listener = TcpListener::from_std(socket)?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let connections = GracefulShutdown::new();
    let most =
        limits.workers.saturating_add(limits.queue).saturating_add(SPARE_CONNECTIONS).min(Semaphore::MAX_PERMITS);
    let places = Arc::new(Semaphore::new(most));
    on_ready();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
        };
        match accepted.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
            Ok(stream) => {
                let Ok(place) = places.clone().try_acquire_owned() else {
                    tokio::spawn(tokio::time::timeout(Duration::from_secs(1), turn_away(stream, most)));
                    continue;
                };
                let mut http = http1::Builder::new();
                http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT).max_buf_size(BUFFER_BYTES);
                let service = TowerToHyperService::new(router.clone());
                let connection = connections.watch(http.serve_connection(TokioIo::new(stream), service));
                tokio::spawn(async move {
                    // A client that breaks its connection has had its line in the log.
                    let _ = connection.await;
                    drop(place);
                });
            }
            // Such as too many open files, which passes as connections close.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    tracing::info!("stopping");
    tokio::select! {
        () = connections.shutdown() => {}
        () = tokio::time::sleep(GRACE) => tracing::warn!("ending the requests that are still under way"),
        _ = interrupt.recv() => {}
    }
    Ok(())
}

async fn turn_away(mut stream: TcpStream, most: usize) -> io::Result<()> {
    let message = format!("the server is busy: all its {most} connections are open, which --queue raises\n");
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-type: text/plain";
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{message}", message.len()).as_bytes()).await?;
    // Closing with the request unread would reset the connection, and the client might not see the answer.
    while stream.read(&mut [0; 1024]).await? > 0 {}
    Ok(())
}

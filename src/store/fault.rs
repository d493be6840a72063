//! Points in a write at which tests make it fail.

use std::io;

#[cfg(test)]
thread_local! {
    /// How many points this thread passes before one fails.
    pub static COUNTDOWN: std::cell::Cell<Option<usize>> = const { std::cell::Cell::new(None) };
}

#[cfg(test)]
pub(super) fn point(name: &str) -> io::Result<()> {
    let left = COUNTDOWN.get();
    COUNTDOWN.set(left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) { Err(io::Error::other(format!("injected at {name}"))) } else { Ok(()) }
}

#[cfg(not(test))]
#[expect(clippy::unnecessary_wraps, reason = "it can fail in tests")]
pub(super) fn point(_name: &str) -> io::Result<()> {
    Ok(())
}

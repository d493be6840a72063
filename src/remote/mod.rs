//! How we talk to another host: the only HTTP client, and the list of whom it may call.

mod client;
mod reply;
mod services;

pub use client::{Client, RemoteError};
pub use services::{DBLP_ENDPOINT, Policy, Service, Target};

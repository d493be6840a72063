//! How we talk to another host: the only HTTP clients, and the list of whom a query may call.

mod api;
mod client;
mod headers;
mod pace;
mod reply;
mod route;
mod services;

pub use api::{Api, ApiError, ApiSettings, Metering};
pub use client::{Client, RemoteError};
pub use pace::{Call, Quota, Rate};
pub use reply::Results;
pub use services::{DBLP_ENDPOINT, Policy, Service, Target};

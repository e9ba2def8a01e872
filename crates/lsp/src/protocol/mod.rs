//! The Language Server Protocol: messages in and out, and what the two sides have agreed on.

mod capabilities;
mod params;
mod server;
mod transport;
pub(crate) mod uri;

pub(crate) use capabilities::Client;
pub(crate) use params::{Failure, Params, Reply};
pub(crate) use server::Session;
pub use server::serve;

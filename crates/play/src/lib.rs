//! Runs an algorithm by hand, in a browser.
//!
//! The server keeps no run. The page sends the steps so far, a [`Session`] replays them as a
//! scenario, and the page draws what comes back.

mod offers;
mod questions;
mod server;
mod session;

pub use server::Server;
pub use session::{Session, Verifier};

#[cfg(test)]
mod tests;

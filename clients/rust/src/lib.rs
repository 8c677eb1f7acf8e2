//! Follows an Eddy database: its tables' change events ([`Client::subscribe_changes`]) and the
//! results of queries ([`Client::live`]). For ordinary statements, use `tokio_postgres` itself.
//!
//! Each subscription has a connection of its own. When that is lost it connects again, for as long
//! as it takes, and goes on from where it was. Each retry is a warning to the `log` crate.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod changes;
mod client;
mod error;
mod link;
mod live;
mod result;
mod subscription;

pub use changes::{Cdc, Changes, Event, Op};
pub use client::Client;
pub use error::Error;
pub use live::{Diff, LiveQuery};
pub use tokio_postgres::NoTls;

//! Tables' change events.

use std::{
    pin::Pin,
    task::{Context, Poll},
    time::SystemTime,
};

use futures_util::{Stream, StreamExt};
use serde_json::value::RawValue;
use tokio_postgres::{
    types::{FromSql, Json, Type},
    Row,
};

use crate::link::{Connector, Params};
use crate::subscription::{temporary, Kind, Subscription};
use crate::Error;

/// What an [`Event`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Op {
    /// There is a new row.
    Insert,
    /// There is an old row and a new one.
    Update,
    /// There is an old row.
    Delete,
    /// All of the table's rows went, and none is given.
    Truncate,
}

impl FromSql<'_> for Op {
    fn from_sql(_: &Type, text: &[u8]) -> Result<Self, Box<dyn std::error::Error + Sync + Send>> {
        match text {
            b"insert" => Ok(Self::Insert),
            b"update" => Ok(Self::Update),
            b"delete" => Ok(Self::Delete),
            b"truncate" => Ok(Self::Truncate),
            _ => Err("unknown kind of change".into()),
        }
    }

    fn accepts(ty: &Type) -> bool {
        *ty == Type::TEXT
    }
}

/// A change to one row. Rows are JSON objects keyed by column name, kept as text so that no number
/// is rounded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// The event's position in the database's log.
    pub seq: i64,
    /// The number of its transaction's commit.
    pub commit_seq: i64,
    /// The time of that commit.
    pub committed_at: SystemTime,
    /// With its schema, unless that is `public`.
    pub table: String,
    /// What happened.
    pub op: Op,
    /// The primary key before the change, or after an insert.
    pub key: Option<Box<RawValue>>,
    /// The row as it was.
    pub old: Option<Box<RawValue>>,
    /// The row as it is.
    pub new: Option<Box<RawValue>>,
    /// The role that made the change.
    pub role: String,
    /// Its setting `eddy.actor`.
    pub actor: Option<String>,
    /// Marks the subscription's last event of a transaction.
    pub last_in_commit: bool,
}

impl Event {
    fn read(row: &Row) -> Result<Self, Error> {
        let json = |column| {
            row.try_get(column)
                .map(|value: Option<_>| value.map(|Json(text)| text))
        };
        Ok(Self {
            seq: row.try_get("seq")?,
            commit_seq: row.try_get("commit_seq")?,
            committed_at: row.try_get("committed_at")?,
            table: row.try_get("table_name")?,
            op: row.try_get("op")?,
            key: json("key")?,
            old: json("old_row")?,
            new: json("new_row")?,
            role: row.try_get("role_name")?,
            actor: row.try_get("actor")?,
            last_in_commit: row.try_get("last_in_commit")?,
        })
    }
}

/// Builds a subscription to change events, which by default starts with the next commit and ends
/// with its reader.
#[must_use]
pub struct Cdc {
    connector: Connector,
    name: Option<String>,
    after: Option<i64>,
}

impl Cdc {
    pub(crate) fn new(connector: &Connector) -> Self {
        Self {
            connector: connector.clone(),
            name: None,
            after: None,
        }
    }

    /// Makes the subscription outlive its reader and the program. The next of that name goes on
    /// after the last event from which the reader came back for more.
    pub fn named(self, name: &str) -> Self {
        Self {
            name: Some(name.to_owned()),
            ..self
        }
    }

    /// Starts after the event `seq`.
    pub fn after(self, seq: i64) -> Self {
        Self {
            after: Some(seq),
            ..self
        }
    }

    /// Subscribes to tables, which are written as in [`Event::table`], without quotes.
    pub async fn subscribe(self, tables: &[&str]) -> Result<Changes, Error> {
        let named;
        let (kind, options, params): (_, _, Params) = match &self.name {
            Some(name) => {
                named = [name as _];
                (Kind::DurableChanges, "name = $1".to_owned(), &named)
            }
            None => (Kind::Changes, temporary(), &[]),
        };
        let tables: Vec<_> = tables.iter().map(|table| quote(table)).collect();
        let after = self
            .after
            .map(|seq| format!(" AFTER {seq}"))
            .unwrap_or_default();
        let statement = format!("SUBSCRIBE ({options}) TO {}{after}", tables.join(", "));
        Subscription::start(
            &self.connector,
            kind,
            &statement,
            params,
            self.after.unwrap_or(0),
        )
        .await
        .map(Changes)
    }
}

fn quote(table: &str) -> String {
    format!(
        "\"{}\"",
        table.replace('"', "\"\"").replacen('.', "\".\"", 1)
    )
}

/// A [`Stream`] of events, each once and in order. It ends only after an error.
///
/// Dropping it ends the subscription in a task of its own.
pub struct Changes(Subscription);

impl Changes {
    /// Waits for the next event. It is cancel safe.
    pub async fn next(&mut self) -> Option<Result<Event, Error>> {
        StreamExt::next(self).await
    }

    /// Ends the subscription and waits for that, as a program that is about to exit should.
    pub async fn close(mut self) {
        self.0.release().await;
    }
}

impl Stream for Changes {
    type Item = Result<Event, Error>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_item(cx, |row| Event::read(row).map(Some))
    }
}

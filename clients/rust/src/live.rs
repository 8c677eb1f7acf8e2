//! Queries that keep their current rows.

use std::{
    mem,
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::{Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio_postgres::{types::Json, Row};

use crate::link::{Connector, Params};
use crate::result::{Change, Rows};
use crate::subscription::{temporary, Kind, Subscription};
use crate::Error;

/// How a query's result has changed. An updated row is in both lists, as it is and as it was.
/// One that has only moved is in neither.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diff<R> {
    /// The number of the commit as of which the result now stands.
    pub seq: i64,
    /// The rows that have come.
    pub added: Vec<R>,
    /// The rows that have gone.
    pub removed: Vec<R>,
}

/// A [`Stream`] of diffs that keeps the current result of a query. The first diff adds the whole
/// result, even if that is empty. Each later one changes it. It ends only after an error.
///
/// Dropping it ends the subscription in a task of its own.
pub struct LiveQuery<R> {
    subscription: Subscription,
    rows: Rows<R>,
    first: bool,
}

impl<R: DeserializeOwned + Clone> LiveQuery<R> {
    pub(crate) async fn start(
        connector: &Connector,
        query: &str,
        params: Params<'_>,
    ) -> Result<Self, Error> {
        let statement = format!(
            "SUBSCRIBE ({}, format = objects, positions = on) {query}",
            temporary()
        );
        let subscription =
            Subscription::start(connector, Kind::Query, &statement, params, 0).await?;
        Ok(Self {
            subscription,
            rows: Rows::new(),
            first: true,
        })
    }

    /// Waits for the next diff, and applies it. It is cancel safe.
    pub async fn next(&mut self) -> Option<Result<Diff<R>, Error>> {
        StreamExt::next(self).await
    }

    /// Returns the result as of the latest diff, in the query's order.
    pub fn rows(&self) -> impl Iterator<Item = &R> {
        self.rows.iter()
    }

    /// Ends the subscription and waits for that, as a program that is about to exit should.
    pub async fn close(mut self) {
        self.subscription.release().await;
    }
}

// No row is ever pinned.
impl<R> Unpin for LiveQuery<R> {}

impl<R: DeserializeOwned + Clone> Stream for LiveQuery<R> {
    type Item = Result<Diff<R>, Error>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self {
            subscription,
            rows,
            first,
        } = self.get_mut();
        subscription.poll_item(cx, |row| {
            let effect = rows.apply(&read_change(row, rows)?)?;
            let seq = row.try_get("seq")?;
            let news = mem::take(first) || effect.changed;
            Ok(news.then_some(Diff {
                seq,
                added: effect.added,
                removed: effect.removed,
            }))
        })
    }
}

fn read_change<'a, R>(row: &'a Row, held: &Rows<R>) -> Result<Change<'a>, Error> {
    let Json::<Vec<&RawValue>>(added) = row.try_get("added_rows")?;
    let Json(added_at) = row.try_get("added_positions")?;
    let Json(removed_at) = match row.try_get("kind")? {
        "diff" => row.try_get("removed_positions")?,
        _ => Json(held.indexes()),
    };
    Ok(Change {
        added: added.into_iter().map(RawValue::get).collect(),
        added_at,
        removed_at,
    })
}

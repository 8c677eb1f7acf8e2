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

use crate::bag::{Bag, Change};
use crate::link::{Connector, Params};
use crate::subscription::{temporary, Kind, Subscription};
use crate::Error;

/// How a query's result has changed. An updated row is in both lists, as it is and as it was.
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
    bag: Bag<R>,
    first: bool,
}

impl<R: DeserializeOwned + Clone> LiveQuery<R> {
    pub(crate) async fn start(
        connector: &Connector,
        query: &str,
        params: Params<'_>,
    ) -> Result<Self, Error> {
        let statement = format!("SUBSCRIBE ({}, format = objects) {query}", temporary());
        let subscription =
            Subscription::start(connector, Kind::Query, &statement, params, 0).await?;
        Ok(Self {
            subscription,
            bag: Bag::new(),
            first: true,
        })
    }

    /// Waits for the next diff, and applies it. It is cancel safe.
    pub async fn next(&mut self) -> Option<Result<Diff<R>, Error>> {
        StreamExt::next(self).await
    }

    /// Returns the result as of the latest diff, in no particular order.
    pub fn rows(&self) -> impl Iterator<Item = &R> {
        self.bag.rows()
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
            bag,
            first,
        } = self.get_mut();
        subscription.poll_item(cx, |row| {
            let (added, removed) = bag.apply(&read_change(row, bag)?)?;
            let seq = row.try_get("seq")?;
            let news = mem::take(first) || !added.is_empty() || !removed.is_empty();
            Ok(news.then_some(Diff {
                seq,
                added,
                removed,
            }))
        })
    }
}

fn read_change<'a, R>(row: &'a Row, held: &Bag<R>) -> Result<Change<'a>, Error> {
    let texts = |column| {
        row.try_get(column)
            .map(|Json::<Vec<&RawValue>>(rows)| rows.into_iter().map(RawValue::get))
    };
    let added = texts("added_rows")?.collect();
    Ok(match row.try_get("kind")? {
        "diff" => Change {
            added,
            removed: texts("removed_rows")?.map(Box::from).collect(),
        },
        _ => held.change_to(added),
    })
}

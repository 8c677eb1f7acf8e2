//! What change events and live queries share: a position in a stream, and its beginning and end.

use std::{
    future::Future,
    task::{Context, Poll},
    time::Duration,
    vec,
};

use futures_util::{future::BoxFuture, ready, FutureExt};
use tokio::{runtime::Handle, time};
use tokio_postgres::Row;

use crate::link::{Connector, Link, Params};
use crate::Error;

/// Bounds the one attempt to tell the server that a subscription has ended.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(5);

/// Returns the options of a subscription that ends with its reader. The name makes `SUBSCRIBE` safe
/// to repeat, and the ttl tidies up after a reader that crashes.
pub fn temporary() -> String {
    format!(
        "name = 'client-{:032x}', ttl = '1 hour'",
        rand::random::<u128>()
    )
}

/// What a subscription is to, and whether it stays on the server when it is closed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Query,
    Changes,
    DurableChanges,
}

type Fetch = BoxFuture<'static, (Link, Result<Vec<Row>, tokio_postgres::Error>)>;

pub struct Subscription {
    connector: Connector,
    kind: Kind,
    id: i64,
    /// The reader has been given everything up to this seq.
    delivered: i64,
    /// The reader has come back for more after this one.
    handled: i64,
    fetched: vec::IntoIter<Row>,
    /// The fetch that follows `fetched`, or `None` once the subscription has ended. It is first
    /// polled when those rows have been handled, as sending it acknowledges them.
    next_fetch: Option<Fetch>,
    released: bool,
}

impl Subscription {
    pub async fn start(
        connector: &Connector,
        kind: Kind,
        statement: &str,
        params: Params<'_>,
        after: i64,
    ) -> Result<Self, Error> {
        let mut link = Link::new(connector);
        let id = link.retry(statement, params).await?[0].try_get("subscription_id")?;
        Ok(Self {
            connector: connector.clone(),
            kind,
            id,
            delivered: after,
            handled: after,
            fetched: Vec::new().into_iter(),
            next_fetch: Some(fetch(link, kind, id, after)),
            released: false,
        })
    }

    /// Gives the next item that `read` makes of a fetched row. An error is the last.
    pub fn poll_item<T>(
        &mut self,
        cx: &mut Context<'_>,
        mut read: impl FnMut(&Row) -> Result<Option<T>, Error>,
    ) -> Poll<Option<Result<T, Error>>> {
        while let Some(next_fetch) = &mut self.next_fetch {
            self.handled = self.delivered;
            let item = match self.fetched.next() {
                Some(row) => {
                    self.delivered = row.get("seq");
                    read(&row)
                }
                None => {
                    let (link, rows) = ready!(next_fetch.poll_unpin(cx));
                    rows.map(|rows| self.refill(link, rows))
                        .map(|()| None)
                        .map_err(Error::from)
                }
            };
            if item.is_err() {
                self.next_fetch = None;
            }
            if let Some(item) = item.transpose() {
                return Poll::Ready(Some(item));
            }
        }
        Poll::Ready(None)
    }

    fn refill(&mut self, link: Link, rows: Vec<Row>) {
        let after = rows.last().map_or(self.delivered, |row| row.get("seq"));
        self.next_fetch = Some(fetch(link, self.kind, self.id, after));
        self.fetched = rows.into_iter();
    }

    /// Drops a temporary subscription, and acknowledges what a durable one's reader has handled.
    pub fn release(&mut self) -> impl Future<Output = ()> {
        self.next_fetch = None;
        self.released = true;
        let (id, mut link) = (self.id, Link::new(&self.connector));
        let statement = match self.kind {
            Kind::DurableChanges => {
                format!("FETCH SUBSCRIPTION {id} AFTER {} LIMIT 1", self.handled)
            }
            Kind::Query | Kind::Changes => format!("UNSUBSCRIBE IF EXISTS {id}"),
        };
        async move {
            match time::timeout(RELEASE_TIMEOUT, link.run(&statement, &[])).await {
                Ok(Ok(_)) => {}
                Ok(Err(error)) => log::warn!("could not release subscription {id}: {error}"),
                Err(error) => log::warn!("could not release subscription {id}: {error}"),
            }
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let (false, Ok(runtime)) = (self.released, Handle::try_current()) {
            runtime.spawn(self.release());
        }
    }
}

fn fetch(mut link: Link, kind: Kind, id: i64, after: i64) -> Fetch {
    let statement = match kind {
        Kind::Query => "FETCH SUBSCRIPTION $1 AFTER $2 WAIT '10 seconds' AS POSITIONS",
        _ => "FETCH SUBSCRIPTION $1 AFTER $2 WAIT '10 seconds' AS CHANGES",
    };
    Box::pin(async move {
        let rows = link.retry(statement, &[&id, &after]).await;
        (link, rows)
    })
}

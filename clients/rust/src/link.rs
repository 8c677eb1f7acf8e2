//! A connection that is made again whenever it is lost.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use rand::Rng;
use tokio::{task::JoinHandle, time};
use tokio_postgres::{types::ToSql, Error, Row, Statement};

/// How long a server may stay silent. It doubles each time that it runs out, so that a result that
/// is merely slow arrives in the end.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);
/// The pause before a retry doubles from this to `MAX_BACKOFF`.
const MIN_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(5);
/// The SQLSTATEs, or their beginnings, that blame the connection or the node and not the statement.
const INTERRUPTIONS: [&str; 3] = ["08", "57P", "40003"];

pub type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Opens connections, and hides which kind of TLS they have.
pub type Connector = Arc<dyn Fn() -> BoxFuture<'static, Result<Connection, Error>> + Send + Sync>;

pub struct Connection {
    client: tokio_postgres::Client,
    io: JoinHandle<Result<(), Error>>,
    /// The last statement, which a subscription repeats.
    prepared: Option<(String, Statement)>,
}

impl Connection {
    pub fn new(client: tokio_postgres::Client, io: JoinHandle<Result<(), Error>>) -> Self {
        Self {
            client,
            io,
            prepared: None,
        }
    }

    async fn query(&mut self, text: &str, params: Params<'_>) -> Result<Vec<Row>, Error> {
        let statement = match &self.prepared {
            Some((last, statement)) if last == text => statement,
            _ => {
                let statement = self.client.prepare(text).await?;
                &self.prepared.insert((text.to_owned(), statement)).1
            }
        };
        self.client.query(statement, params).await
    }
}

impl Drop for Connection {
    /// Closes the socket, which would otherwise wait for the answer to an abandoned request.
    fn drop(&mut self) {
        self.io.abort();
    }
}

pub struct Link {
    connector: Connector,
    connection: Option<Connection>,
}

impl Link {
    pub fn new(connector: &Connector) -> Self {
        Self {
            connector: connector.clone(),
            connection: None,
        }
    }

    pub async fn run(&mut self, text: &str, params: Params<'_>) -> Result<Vec<Row>, Error> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            none => none.insert((self.connector)().await?),
        };
        connection.query(text, params).await
    }

    /// Repeats a statement, which must be idempotent, until the server has accepted or refused it.
    pub async fn retry(&mut self, text: &str, params: Params<'_>) -> Result<Vec<Row>, Error> {
        let (mut patience, mut backoff) = (FIRST_PATIENCE, MIN_BACKOFF);
        loop {
            match time::timeout(patience, self.run(text, params)).await {
                Ok(Err(error)) if self.interrupted_by(&error) => {
                    log::warn!("reconnecting: {error}")
                }
                Ok(result) => return result,
                Err(_) => {
                    log::warn!("reconnecting: no answer in {patience:?}");
                    patience *= 2;
                }
            }
            self.connection = None;
            let pause = rand::thread_rng().gen_range(backoff / 2..backoff);
            time::sleep(pause).await;
            backoff = MAX_BACKOFF.min(2 * backoff);
        }
    }

    fn interrupted_by(&self, error: &Error) -> bool {
        match (&self.connection, error.code()) {
            (None, _) => true,
            (_, Some(state)) => INTERRUPTIONS
                .iter()
                .any(|class| state.code().starts_with(class)),
            _ => error.is_closed(),
        }
    }
}

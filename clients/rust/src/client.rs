use std::{sync::Arc, time::Duration};

use serde::de::DeserializeOwned;
use tokio_postgres::{
    tls::{MakeTlsConnect, TlsConnect},
    types::ToSql,
    Config, Socket,
};

use crate::link::{Connection, Connector};
use crate::{Cdc, Changes, Error, LiveQuery};

/// For each host, unless the connection string sets `connect_timeout`.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Makes subscriptions. It is cheap to clone, and they do not borrow it.
#[derive(Clone)]
pub struct Client {
    connector: Connector,
}

impl Client {
    /// Takes the arguments of [`tokio_postgres::connect`], so the string may list several hosts. It
    /// fails at once if it cannot log in.
    pub async fn connect<T>(config: &str, tls: T) -> Result<Self, Error>
    where
        T: MakeTlsConnect<Socket> + Clone + Send + Sync + 'static,
        T::Stream: Send,
        T::TlsConnect: Send,
        <T::TlsConnect as TlsConnect<Socket>>::Future: Send,
    {
        let mut config: Config = config.parse()?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        let connector: Connector = Arc::new(move || {
            let (config, tls) = (config.clone(), tls.clone());
            Box::pin(async move {
                let (client, io) = config.connect(tls).await?;
                Ok(Connection::new(client, tokio::spawn(io)))
            })
        });
        connector().await?;
        Ok(Self { connector })
    }

    /// Subscribes to a table's events from the next commit. [`Self::cdc`] has more choices.
    pub async fn subscribe_changes(&self, table: &str) -> Result<Changes, Error> {
        self.cdc().subscribe(&[table]).await
    }

    /// Begins a subscription to change events.
    pub fn cdc(&self) -> Cdc {
        Cdc::new(&self.connector)
    }

    /// Subscribes to a `SELECT`. Each row is an object keyed by column name, which `serde_json`
    /// decodes into an `R`.
    pub async fn live<R: DeserializeOwned + Clone>(
        &self,
        query: &str,
        params: &[&(dyn ToSql + Sync)],
    ) -> Result<LiveQuery<R>, Error> {
        LiveQuery::start(&self.connector, query, params).await
    }
}

//! A blocking connection on which nothing waits for ever. The blocking client library has no limit on a reply.

use std::error::Error as _;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio_postgres::error::Severity;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Address, Error};

/// Unless the URL has a `connect_timeout`.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Long enough for one page on a slow link.
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Connection {
    client: Client,
    driver: Driver,
}

struct Driver {
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
    password: String,
}

impl Connection {
    pub(crate) fn open(address: &Address) -> Result<Self, Error> {
        let tls = MakeRustlsConnect::new(address.trust.client_config()?);
        let runtime = Builder::new_current_thread().enable_all().build();
        let driver = Driver {
            runtime: Some(runtime.map_err(|error| Error::Unreachable(error.to_string()))?),
            password: String::from_utf8_lossy(address.config.get_password().unwrap_or_default()).into_owned(),
        };
        let timeout = address.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        let client = driver.wait(timeout, async {
            let (client, connection) = address.config.connect(tls).await?;
            tokio::spawn(connection);
            Ok(client)
        })?;
        Ok(Self { client, driver })
    }

    /// Several statements are one transaction.
    pub(crate) fn run(&self, sql: &str) -> Result<(), Error> {
        self.driver.wait(REPLY_TIMEOUT, self.client.batch_execute(sql))
    }

    pub(crate) fn query<T>(
        &self,
        sql: &str,
        parameters: &[&(dyn ToSql + Sync)],
        read: impl Fn(&Row) -> Result<T, tokio_postgres::Error>,
    ) -> Result<Vec<T>, Error> {
        self.driver.wait(REPLY_TIMEOUT, async { self.client.query(sql, parameters).await?.iter().map(read).collect() })
    }
}

impl Driver {
    fn wait<T>(
        &self,
        limit: Duration,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T, Error> {
        let limited = async { tokio::time::timeout(limit, work).await.ok() };
        match self.runtime.as_ref().and_then(|runtime| runtime.block_on(limited)) {
            Some(result) => result.map_err(|error| self.describe(&error)),
            None => Err(Error::Unreachable(format!("it did not answer within {} s", limit.as_secs()))),
        }
    }

    fn describe(&self, error: &tokio_postgres::Error) -> Error {
        // A server quotes the user's and the database's name, and people reuse those as passwords.
        let hidden =
            |text: &str| if self.password.is_empty() { text.to_owned() } else { text.replace(&self.password, "***") };
        match (error.as_db_error(), error.source()) {
            (Some(refusal), _) if !is_going_down(refusal) => Error::Refused(hidden(refusal.message())),
            (_, Some(cause)) => Error::Unreachable(hidden(&format!("{error}: {cause}"))),
            (_, None) => Error::Unreachable(hidden(&error.to_string())),
        }
    }
}

/// Class 57 is a server that is starting or stopping.
fn is_going_down(refusal: &tokio_postgres::error::DbError) -> bool {
    refusal.code().code().starts_with("57") || refusal.parsed_severity() == Some(Severity::Panic)
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            // The client is already dropped. This lets its task tell the server that the connection is closing.
            runtime.block_on(tokio::task::yield_now());
            // A plain drop would wait for a name lookup that hangs.
            runtime.shutdown_background();
        }
    }
}

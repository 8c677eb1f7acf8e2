use std::fmt;

use tokio_postgres::error::SqlState;

/// Why a subscription could not start, or has ended.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The server or the driver refused.
    Postgres(tokio_postgres::Error),
    /// A row does not fit the type that was asked for.
    Decode(serde_json::Error),
    /// A diff removes a row that the result does not have.
    UnknownRow,
}

impl Error {
    /// Returns the SQLSTATE, if the error is the server's.
    pub fn code(&self) -> Option<&SqlState> {
        match self {
            Self::Postgres(error) => error.code(),
            _ => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Postgres(error) => error.fmt(f),
            Self::Decode(error) => write!(f, "decoding a row: {error}"),
            Self::UnknownRow => f.write_str("a diff removes a row that the result does not have"),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Postgres(error) => error.source(),
            Self::Decode(error) => error.source(),
            Self::UnknownRow => None,
        }
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Postgres(error)
    }
}

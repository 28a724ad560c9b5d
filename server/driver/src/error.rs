//! Why a job has no result.

use std::fmt;

use ll_llvm::Failure;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Nobody wants the answer any more: the text has changed, or the user has stopped the job.
#[derive(Debug)]
pub struct Cancelled;

#[derive(Debug)]
pub enum Error {
    Cancelled,
    /// LLVM has crashed, has run out of time, or cannot be started.
    Llvm(Failure),
    /// The job cannot be done as it was asked for. The reason is for the user.
    Refused(String),
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Error {
        Error::Cancelled
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure {
            Failure::Cancelled => Error::Cancelled,
            failure => Error::Llvm(failure),
        }
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cancelled")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Cancelled => Cancelled.fmt(f),
            Error::Llvm(failure) => failure.fmt(f),
            Error::Refused(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Cancelled {}

impl std::error::Error for Error {}

//! Why a job has no result.

use ll_llvm::Failure;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Nobody wants the answer any more: the text has changed, or the user has stopped the job.
#[derive(Debug, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    /// LLVM has crashed, has run out of time, or cannot be started.
    #[error(transparent)]
    Llvm(Failure),
    /// The job cannot be done as it was asked for. The reason is for the user.
    #[error("{0}")]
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

//! Problems that are written in Rust and run in this process: the library's builder, and the
//! adapters from its functions to a [`Problem`](super::Problem)'s parts.

mod builder;
mod checker;
mod generator;
mod solver;
mod validator;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

pub use builder::{DefinitionError, ProblemBuilder};
pub use generator::ParamValues;
pub(crate) use solver::function;
pub use solver::{ReferenceSolver, SolveError};

use super::{Instance, ProblemError};
use crate::model::Digest;

/// Gives an input as the type that the problem's functions take.
type View<I> = for<'a> fn(&'a Instance<'_>) -> Result<&'a I, ProblemError>;

fn as_text<'a>(instance: &'a Instance<'_>) -> Result<&'a str, ProblemError> {
    str::from_utf8(instance.text())
        .map_err(|error| ProblemError::Malformed(format!("the input is not text: {error}")))
}

/// Calls a user's function. If it panics, the message names its `role` and the cause.
pub(super) fn catch_panic<T>(role: &str, call: impl FnOnce() -> T) -> Result<T, ProblemError> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or_default();
        ProblemError::Judge(format!("the {role} panicked: {cause}"))
    })
}

/// What stands for Rust code in a row's fingerprints: the version that it states, or else the
/// running executable's content. Version 1 adds nothing, as in runs stored before there were versions.
pub(crate) fn code_digest(version: Option<u32>) -> Digest {
    static EXECUTABLE: LazyLock<Digest> = LazyLock::new(|| {
        // The link stays with the running code when a build replaces the file.
        let path = match cfg!(target_os = "linux") {
            true => Ok("/proc/self/exe".into()),
            false => std::env::current_exe(),
        };
        // Code that cannot be read matches no stored row.
        let unique = |_| Digest::of(&(std::process::id(), std::time::SystemTime::now()));
        (path.and_then(|path| crate::files::hash(&path))).map_or_else(unique, Digest::from)
    });
    match version {
        Some(1) => Digest::default(),
        Some(version) => Digest::of(&("version", version)),
        None => *EXECUTABLE,
    }
}

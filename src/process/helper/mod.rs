//! The processes that this binary becomes in order to run other programs.

mod connector;
mod keeper;
mod launcher;
mod referee;
mod relay;
mod stderr;
mod streams;
mod watch;

use std::path::Path;
use std::{env, process};

use super::wire::{CONNECTOR_FLAG, KEEPER_NAME};

/// Serves and exits if this process was started as a helper. The first call in `main`.
pub(crate) fn serve_if_launcher() {
    match &Vec::from_iter(env::args_os().take(4))[..] {
        [name] if name == KEEPER_NAME => process::exit(i32::from(keeper::serve().is_err())),
        [_, flag, folder, ..] if flag == CONNECTOR_FLAG => {
            process::exit(connector::serve(Path::new(folder)))
        }
        _ => {}
    }
}

//! Where things are kept that can be made again: tables, builds and measured time limits.

use std::env;
use std::path::PathBuf;

/// Where builds are kept. Sandboxed programs never see it.
pub(crate) fn builds() -> PathBuf {
    folder().join("builds")
}

pub(crate) fn folder() -> PathBuf {
    let set = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let usual = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    set("GRADEBENCH_CACHE").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(usual);
        set("XDG_CACHE_HOME")
            .unwrap_or_else(home)
            .join("gradebench")
    })
}

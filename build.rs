//! Chooses the back end of `src/process`, and stops a build that has none.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(linux_backend)");
    let system = env::var("CARGO_CFG_TARGET_OS").unwrap_or_default();
    if system == "windows" {
        println!("cargo::error=on Windows, build gradebench in WSL: https://aka.ms/wsl");
    }
    if system == "linux" && env::var_os("CARGO_FEATURE_PORTABLE").is_none() {
        println!("cargo::rustc-cfg=linux_backend");
    }
}

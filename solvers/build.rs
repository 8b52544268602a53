//! Stops a build for Windows here, at the first crate that needs Unix, before its errors pile up.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        println!("cargo::error=on Windows, build gradebench in WSL: https://aka.ms/wsl");
    }
}

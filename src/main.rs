//! The `gradebench` command.

fn main() {}

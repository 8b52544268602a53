//! The `gradebench` command.

fn main() -> std::process::ExitCode {
    gradebench::main()
}

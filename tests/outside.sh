#!/usr/bin/env bash
# Builds examples/own_problem.rs as a crate outside the workspace, which depends on this
# repository's HEAD by a git URL, and uses it both as a library and as a command line.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The workspace's target folder, versions, profile and test dependencies leave only our own crates to compile.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target} CARGO_INCREMENTAL=0 GRADEBENCH_CACHE=$scratch/cache

mkdir "$scratch/src" "$scratch/tests"
cd "$scratch"
cp "$root/Cargo.lock" .
cp "$root/examples/own_problem.rs" src/main.rs
{
    cat <<END
[package]
name = "outside"
edition = "2024"

[dependencies]
gradebench = { git = "file://$root", rev = "$(git -C "$root" rev-parse HEAD)" }
rand = "0.9"
rand_chacha = "0.9"

[[bin]]
name = "outside"
test = false

END
    sed -n -e '/^\[profile\.dev\]/,/^$/p' -e '/^\[dev-dependencies\]/,/^$/p' "$root/Cargo.toml"
} >Cargo.toml
cat >tests/runner.rs <<'END'
use gradebench::{Dataset, Judgement, Problem, Runner};

#[test]
fn a_test_starts_programs() {
    let echo = Problem::builder("echo").generator(|seed, _| format!("{seed}\n"));
    let echo = echo.checker(|input, output| match input == output {
        true => Judgement::accepted(1.0),
        false => Judgement::wrong(output),
    });
    let runner = Runner::new(Dataset::seeds(&echo.build().unwrap(), 0..5));
    assert_eq!(runner.command("cat", "cat").run().unwrap().leaderboard()[0].accepted, 5);
}
END
cargo test --quiet
outside=$CARGO_TARGET_DIR/debug/outside

# Runs the program with the arguments after the first, which is text that it must print.
says() {
    local said
    said=$("$outside" "${@:2}" 2>&1) || true
    grep -qF -- "$1" <<<"$said" || {
        printf 'outside %s did not say: %s\n%s\n' "${*:2}" "$1" "$said" >&2
        exit 1
    }
}

says 'tour: 1. nearest: 100 AC'
says 'tour: 3. as given: 100 AC'
says 'how many points [default: 20]' gen --help
says 'must be of type u16' gen tour n=many
"$outside" gen tour n=3 >three.in
"$outside" solve tour three.in >three.out
says 'AC, score' check tour three.in three.out
"$outside" run tour --seeds 0-9 --solver builtin --solver 'seq 0 19' --out run
"$outside" run smoke --problem jigsaw --out jigsaws

# A problem that states no version rests on the executable's content.
again=(run tour --seeds 0-9 --solver builtin --solver 'seq 0 19' --out run --resume)
says '20 of 20' "${again[@]}"
cp "$outside" rebuilt
echo >>rebuilt
outside=./rebuilt
says 'cannot resume' "${again[@]}"
echo 'the outside crate works'

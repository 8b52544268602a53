#!/usr/bin/env bash
# Breaks runs at random, resumes them, and compares each with an unbroken run:
# by SIGKILL, and by a disk that fills up.
#
# Usage: tests/soak.sh GRADEBENCH [RUNS]
set -euo pipefail

# The small disk is a tmpfs, which needs a mount namespace of its own.
if [[ ${1:-} != --inside ]]; then
    exec unshare --map-root-user --mount "$0" --inside "$@"
fi
gradebench=$(realpath "$2")
runs=${3:-200}
work=$(mktemp -d)
trap 'cd /; umount -q "$work/disk" || true; rm -rf "$work"' EXIT
cd "$work"
RANDOM=1

cat >spec.toml <<'SPEC'
[[group]]
name = "boards"
problem = "jigsaw"
count = 1500
params = { rows = [3, 8], cols = 8, letters = 14 }

[[group]]
name = "presses"
problem = "stamps"
count = 1500
params = { n = [4, 50] }
SPEC
run=("$gradebench" run spec.toml --solver builtin --solver 'other=builtin --method 2sat' --resume)

# All but the measured columns.
rows() { cut -d, -f1-7,11- "$1/results.csv"; }

finish_and_compare() {
    "${run[@]}" --out "$1" >log 2>&1 || { cat log; exit 1; }
    rows "$1" | cmp - expected
    if grep -q '^resuming' log; then resumed=$((resumed + 1)); fi
    rm -rf "$1"
}

start=$(date +%s%3N)
"${run[@]}" --out whole >/dev/null
span=$(($(date +%s%3N) - start))
rows whole >expected

resumed=0
for ((number = 0; number < runs; number++)); do
    # A run counts only if a kill reached it before its end.
    status=0
    while ((status != 137)); do
        rm -rf killed
        "${run[@]}" --out killed >/dev/null 2>&1 &
        sleep "$((RANDOM % span))e-3"
        kill -KILL $! 2>/dev/null || true
        status=0
        wait $! 2>/dev/null || status=$?
    done
    finish_and_compare killed
done
echo "killed: $runs of $runs runs ended with the rows of an unbroken one; $resumed had rows to keep"

resumed=0
size=$(du -sk whole | cut -f1)
mkdir disk
mount -t tmpfs tmpfs disk
for ((number = 0; number < runs; number++)); do
    mount -o "remount,size=$((4 + RANDOM % (size * 9 / 10)))k" disk
    status=0
    "${run[@]}" --out disk/run >log 2>&1 || status=$?
    if ((status != 2)) || ! grep -q 'No space left' log; then cat log; exit 1; fi
    mount -o "remount,size=$((size * 3))k" disk
    finish_and_compare disk/run
done
echo "disk full: $runs of $runs runs ended with the rows of an unbroken one; $resumed had rows to keep"
